"""Runs rendered cases. It needs only the standard library and NumPy, in any interpreter."""

from __future__ import annotations

import contextlib
import linecache
import re
import sys
import traceback
import warnings
from collections import OrderedDict
from typing import Any

import numpy as np

GRAPHS_KEPT = 32
FUNCTIONS_KEPT = 512
MOST_PENDING_ERRORS = 16
MOST_ELEMENTS_SENT = 1 << 24  # No right result is larger.
LONGEST_ERROR = 100_000
SOURCE = "<fuzzspec"  # How the file name of all rendered source starts.
Packed = Any  # An array as its bytes, its dtype's code and its shape.


def pack(array: Any) -> Packed:
    return array.tobytes(), array.dtype.str, array.shape


def unpack(packed: Packed) -> Any:
    return np.ndarray(packed[2], packed[1], packed[0])


def differs(array: Any, packed: Packed) -> bool:
    """The bytes nearly always settle it. A round trip through bfloat16 may change a NaN's."""
    return pack(array) != packed and not np.array_equal(array, unpack(packed), equal_nan=True)


def describe(error: BaseException) -> str:
    text = f"{type(error).__name__}: {str(error).strip()[:LONGEST_ERROR]}"
    return text.encode(errors="backslashreplace").decode()


def raised_in_source(error: BaseException) -> bool:
    """Whether the rendered source went wrong by itself, before it reached the framework."""
    if isinstance(error, SyntaxError):
        return (error.filename or "").startswith(SOURCE)
    codes = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)]
    while isinstance(error, AttributeError) and codes[-1].co_name == "__getattr__":
        codes.pop()
    return codes[-1].co_filename.startswith(SOURCE)


def place_of(error: BaseException) -> str:
    """A file or a line would change with every release."""
    code = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)][-1]
    return "" if code.co_filename.startswith(SOURCE) else code.co_name


def line_of(error: BaseException, graph: str, run: str) -> str:
    """A compiler that only reads the source has no frame in it, and names the line in its text."""
    frames = traceback.walk_tb(error.__traceback__)
    places = [(frame.f_code.co_filename, number) for frame, number in frames]
    places += re.findall(rf'File "({SOURCE} graph \d+>)", line (\d+)', describe(error))
    for name, number in reversed(places):
        if name.startswith((f"{SOURCE} graph", f"{SOURCE} run")):
            lines = (run if name == f"{SOURCE} run>" else graph).split("\n")
            return lines[int(number) - 1].strip() if 0 < int(number or 0) <= len(lines) else ""
    return ""


def program_of(error: BaseException) -> int:
    """Which one of a graph with several it names, or -1."""
    frames = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)]
    names = "".join(f", in {x.co_name}" for x in frames if x.co_filename.startswith(SOURCE))
    found = re.search(r", in program(\d{1,3})\b", names + describe(error))
    return int(found[1]) if found else -1


class Runner:
    def __init__(
        self, header: str, poison: str, poison_interval: int, audit: str, settle: str, wake: str
    ) -> None:
        self.namespace: dict[str, Any] = {"__name__": "__main__"}
        exec("\n".join([header, wake, poison]), self.namespace)
        self.poison = self.namespace["poison"] if poison else None
        self.poison_interval, self.since_poison = poison_interval, 0
        self.audit = compile(audit, "<audit>", "eval") if audit else None
        self.settle, self.wake, self.spent = settle, wake, False
        self.graphs: OrderedDict[str, dict[str, Any]] = OrderedDict()
        self.functions: dict[tuple[str, str], Any] = {}
        self.converters: dict[str, Any] = {}
        self.dtype_names: dict[Any, str] = {}
        self.compiled = 0

    def probe(self, source: str, ops: list[str]) -> list[Any]:
        namespace = dict(self.namespace, ops=ops)
        exec(source, namespace)
        version, device = (str(namespace.get(name, "")) for name in ("version", "device"))
        gaps = list(namespace.get("gaps", []))
        return ["facts", version, device, list(namespace["ops"]), gaps, np.__version__]

    def start_batch(self) -> None:
        self.since_poison = 0

    def call(self, source: Any, arrays: list[Packed], sizes: list[int]) -> tuple[list[Any], bytes]:
        """The fields of a reply, and the bytes of its arrays."""
        graph, run, loads, read = source
        function = None
        try:
            namespace, function = self._function(graph, run)
            reader = self._converter(read)
            tensors = [self._converter(load)(unpack(x).copy()) for load, x in zip(loads, arrays)]
            if self.poison and self.since_poison % self.poison_interval == 0:
                self.poison()
            self.since_poison += 1
            results = function(*tensors, *sizes)
            described = [self._described(x, np.asarray(reader(x))) for x in results]
            after = [reader(tensor) for tensor in tensors]
            changed = [at for at, x in enumerate(after) if differs(x, arrays[at])]
            fallback = self.audit and eval(self.audit, dict(namespace, results=results))
        except Exception as error:
            self._drop_pending_errors()
            self.spent = not self._device_answers()
            origin = raised_in_source(error), place_of(error), line_of(error, graph, run)
            return ["raised", describe(error), function is None, *origin, program_of(error)], b""
        fallback = str(fallback or namespace.get("fuzzspec_fallback", ""))
        fields = ["returned", [entry for entry, _ in described], changed, fallback]
        return fields, b"".join(data for _, data in described)

    def _described(self, tensor: Any, array: Any) -> tuple[tuple[Any, ...], bytes]:
        if array.dtype.kind not in "biufc":  # Its bytes could be pointers.
            what = "None" if tensor is None else f"a {type(tensor).__name__}"
            if hasattr(tensor, "dtype"):
                what = f"an array of {array.dtype.name}"
            return (what, "", ()), b""
        data = array.tobytes() if array.size <= MOST_ELEMENTS_SENT else b""
        return (self._dtype_name(tensor), array.dtype.str, array.shape), data

    def _drop_pending_errors(self) -> None:
        for _ in range(MOST_PENDING_ERRORS):
            with contextlib.suppress(Exception):
                exec(self.settle, self.namespace)
                return

    def _device_answers(self) -> bool:
        """After an illegal access or a failed assertion on a GPU, every later call raises."""
        try:
            exec(self.wake, self.namespace)
        except Exception:
            return False
        return True

    def _function(self, graph: str, run: str) -> tuple[dict[str, Any], Any]:
        if graph not in self.graphs:
            self.graphs[graph] = self._built(graph)
            if len(self.graphs) > GRAPHS_KEPT:
                self.graphs.popitem(last=False)
                self.functions.clear()
        namespace = self.graphs[graph]
        if (graph, run) not in self.functions:
            if len(self.functions) > FUNCTIONS_KEPT:
                self.functions.clear()
            exec(compile(run, f"{SOURCE} run>", "exec"), namespace)
            self.functions[graph, run] = namespace["run"]
        return namespace, self.functions[graph, run]

    def _built(self, graph: str) -> dict[str, Any]:
        namespace = dict(self.namespace)
        # Tracing compilers read their function's source, and remember what they saw by file name.
        self.compiled += 1
        name = f"{SOURCE} graph {self.compiled}>"
        linecache.cache[name] = (len(graph), None, graph.splitlines(True), name)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            exec(compile(graph, name, "exec"), namespace)
        sys.path[:] = dict.fromkeys(sys.path)  # Each graph of a user's kernel adds its folders.
        for warning in caught:
            if "object mode" in str(warning.message):
                namespace["fuzzspec_fallback"] = "part of the graph ran in Numba's object mode"
            if not issubclass(warning.category, DeprecationWarning):
                warnings.warn(warning.message, stacklevel=1)
        return namespace

    def _converter(self, template: str) -> Any:
        if template not in self.converters:
            source = "lambda x: " + template.format(array="x", tensor="x")
            self.converters[template] = eval(compile(source, f"{SOURCE}>", "eval"), self.namespace)
        return self.converters[template]

    def _dtype_name(self, tensor: Any) -> str:
        dtype = getattr(tensor, "dtype", None)
        if dtype is None:
            dtype = np.asarray(tensor).dtype
        if dtype not in self.dtype_names:
            name = np.dtype(dtype).name if isinstance(dtype, type) else str(dtype)
            self.dtype_names[dtype] = name.rpartition(".")[2]
        return self.dtype_names[dtype]
