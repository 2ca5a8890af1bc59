"""Runs rendered cases. It needs only the standard library and NumPy, in any interpreter."""

from __future__ import annotations

import contextlib
import linecache
import warnings
from collections import OrderedDict
from typing import Any

import numpy as np

GRAPHS_KEPT = 32
FUNCTIONS_KEPT = 512
MOST_PENDING_ERRORS = 16
Packed = Any  # An array as its bytes, its dtype's code and its shape.


def pack(array: Any) -> Packed:
    return array.tobytes(), array.dtype.str, array.shape


def unpack(packed: Packed) -> Any:
    return np.ndarray(packed[2], packed[1], packed[0])


def differs(array: Any, packed: Packed) -> bool:
    """The bytes nearly always settle it. A round trip through bfloat16 may change a NaN's."""
    return pack(array) != packed and not np.array_equal(array, unpack(packed), equal_nan=True)


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".encode(errors="backslashreplace").decode()


class Runner:
    def __init__(
        self, header: str, poison: str, poison_interval: int, audit: str, settle: str
    ) -> None:
        self.namespace: dict[str, Any] = {"__name__": "fuzzspec_case"}
        exec(header + "\n" + poison, self.namespace)
        self.poison = self.namespace["poison"] if poison else None
        self.poison_interval, self.since_poison = poison_interval, 0
        self.audit = compile(audit, "<audit>", "eval") if audit else None
        self.settle = settle
        self.graphs: OrderedDict[str, dict[str, Any]] = OrderedDict()
        self.functions: dict[tuple[str, str], Any] = {}
        self.converters: dict[str, Any] = {}
        self.dtype_names: dict[Any, str] = {}
        self.compiled = 0

    def probe(self, source: str, ops: list[str]) -> dict[str, Any]:
        namespace = dict(self.namespace, ops=ops)
        exec(source, namespace)
        facts = {name: str(namespace.get(name, "")) for name in ("version", "device")}
        return dict(
            facts, ops=list(namespace["ops"]), gaps=namespace.get("gaps", []), numpy=np.__version__
        )

    def start_batch(self) -> None:
        self.since_poison = 0

    def call(self, source: Any, arrays: list[Packed], sizes: list[int]) -> tuple[Any, ...]:
        """Either ("raised", message) or ("returned", results, changed inputs, fallback)."""
        graph, run, loads, read = source
        try:
            namespace, function = self._function(graph, run)
            reader = self._converter(read)
            tensors = [self._converter(load)(unpack(x).copy()) for load, x in zip(loads, arrays)]
            if self.poison and self.since_poison % self.poison_interval == 0:
                self.poison()
            self.since_poison += 1
            results = function(*tensors, *sizes)
            packed = [(self._dtype_name(x), pack(np.asarray(reader(x)))) for x in results]
            after = [reader(tensor) for tensor in tensors]
            changed = [at for at, x in enumerate(after) if differs(x, arrays[at])]
            fallback = self.audit and eval(self.audit, dict(namespace, results=results))
        except Exception as error:
            self._drop_pending_errors()
            return "raised", describe(error)
        return "returned", packed, changed, fallback or namespace.get("fuzzspec_fallback", "")

    def _drop_pending_errors(self) -> None:
        for _ in range(MOST_PENDING_ERRORS):
            with contextlib.suppress(Exception):
                exec(self.settle, self.namespace)
                return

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
            exec(run, namespace)
            self.functions[graph, run] = namespace["run"]
        return namespace, self.functions[graph, run]

    def _built(self, graph: str) -> dict[str, Any]:
        namespace = dict(self.namespace)
        # Tracing compilers read their function's source, and remember what they saw by file name.
        self.compiled += 1
        name = f"<graph {self.compiled}>"
        linecache.cache[name] = (len(graph), None, graph.splitlines(True), name)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            exec(compile(graph, name, "exec"), namespace)
        for warning in caught:
            if "object mode" in str(warning.message):
                namespace["fuzzspec_fallback"] = "part of the graph ran in Numba's object mode"
            if not issubclass(warning.category, DeprecationWarning):
                warnings.warn(warning.message, stacklevel=1)
        return namespace

    def _converter(self, template: str) -> Any:
        if template not in self.converters:
            source = "lambda x: " + template.format(array="x", tensor="x")
            self.converters[template] = eval(source, self.namespace)
        return self.converters[template]

    def _dtype_name(self, tensor: Any) -> str:
        dtype = getattr(tensor, "dtype", None)
        if dtype is None:
            dtype = np.asarray(tensor).dtype
        if dtype not in self.dtype_names:
            name = np.dtype(dtype).name if isinstance(dtype, type) else str(dtype)
            self.dtype_names[dtype] = name.rpartition(".")[2]
        return self.dtype_names[dtype]
