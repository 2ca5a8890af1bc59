"""Runs a user's `program`, and writes down each call of torch or NumPy with its operands.

It is run by its path, with the file and a folder. A call is written before it is made, so that
the one which crashes is there too.
"""

from __future__ import annotations

import hashlib
import json
import os
import runpy
import sys
import traceback
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

MOST_CALLS, MOST_BYTES = 500, 4 << 30
VIEWS = ("T", "mT", "H", "mH", "real", "imag")  # The properties that give an array.
QUESTIONS = ("size", "dim", "ndim", "shape", "numel", "stride", "is_contiguous", "__len__")


class Refusal(BaseException):
    """The program must not catch it."""


class Recorder:
    def __init__(self, path: Path, folder: Path, torch: Any) -> None:
        self.path, self.folder, self.torch = path, folder, torch
        self.kept: dict[int, Any] = {}  # So that no two tensors get one id.
        self.calls = self.bytes = 0

    def call(self, name: str, via: str, function: Any, args: Any, keywords: Any) -> Any:
        self.calls += 1
        if self.calls > MOST_CALLS:
            raise Refusal(f"it makes more than the limit of {MOST_CALLS} calls")
        lines = [x.lineno for x in traceback.extract_stack() if x.filename == str(self.path)]
        given = [self.encoded(x) for x in args], {k: self.encoded(x) for k, x in keywords.items()}
        write(self.folder, "call", name, via, lines[-1] if lines else 0, *given)
        result = function(*args, **keywords)
        result = np.asarray(result) if isinstance(result, np.generic) else result
        write(self.folder, "result", self.results(result))
        return result

    def results(self, result: Any) -> list[Any]:
        parts = result if isinstance(result, (tuple, list)) else [result]
        return [self.described(x) for x in map(bare, parts) if self.is_tensor(x)]

    def is_tensor(self, x: Any) -> bool:
        return isinstance(x, self.torch.Tensor if self.torch else (np.ndarray, np.floating))

    def described(self, x: Any) -> list[Any]:
        self.kept[id(x)] = x
        return [id(x), list(x.shape), str(x.dtype).rpartition(".")[2]]

    def encoded(self, x: Any) -> Any:
        x = bare(x)
        if self.is_tensor(x):
            try:
                return ["tensor", *self.described(x), *self.stored(x)]
            except (TypeError, RuntimeError, ValueError):  # Sparse, quantized, or of objects.
                return ["other", "such a tensor"]
        if isinstance(x, (tuple, list, slice)):
            parts = [x.start, x.stop, x.step] if isinstance(x, slice) else x
            kind = "tuple" if isinstance(x, tuple) else "list" if isinstance(x, list) else "slice"
            return [kind, *map(self.encoded, parts)]
        if isinstance(x, (np.generic, np.ndarray)):
            return self.encoded(x.tolist())
        if x is None or isinstance(x, (int, float, str)):
            return x
        if isinstance(x, (type, np.dtype)):
            return np.dtype(x).name
        if self.torch and isinstance(x, self.torch.dtype):
            return str(x).rpartition(".")[2]
        return ["ellipsis"] if x is Ellipsis else ["other", f"a {type(x).__name__}"]

    def stored(self, x: Any) -> list[Any]:
        """Its file, strides and offset, and whether its gradient is wanted."""
        if self.torch:
            array = (x.float() if x.dtype == self.torch.bfloat16 else x).numpy(force=True)
            memory = [list(x.stride()), x.storage_offset(), x.requires_grad]
        else:
            array, first = np.asarray(x), getattr(x.base, "ctypes", None)
            offset = first is not None and first.data != array.ctypes.data
            memory = [[step // x.itemsize for step in x.strides], int(offset), False]
        digest = hashlib.sha1(f"{array.shape}{array.dtype}".encode() + array.tobytes())
        path = self.folder / f"{digest.hexdigest()}.npy"
        if not path.exists():
            self.bytes += array.nbytes
            if self.bytes > MOST_BYTES:
                raise Refusal(f"its tensors are past the limit of {MOST_BYTES >> 30} GiB in all")
            np.save(path, array, allow_pickle=False)
        return [path.name, *memory]


def write(folder: Path, *event: Any) -> None:
    with open(folder / "trace", "a", encoding="utf-8") as file:
        file.write(json.dumps(event) + "\n")


def bare(x: Any) -> Any:
    if type(x) in (tuple, list):
        return type(x)(map(bare, x))
    return x.array if isinstance(x, Watched) else x


class Watched(NDArrayOperatorsMixin):
    """Stands in for a NumPy array. It is no subclass, or `np.asarray` would leave unseen."""

    recorder: Recorder

    def __init__(self, array: Any) -> None:
        self.array = array

    def _call(self, name: str, function: Any, *args: Any, **keywords: Any) -> Any:
        keywords = {key: bare(x) for key, x in keywords.items()}
        return watched(self.recorder.call(name, "", function, bare(args), keywords))

    def __array_ufunc__(self, ufunc: Any, method: str, *args: Any, **keywords: Any) -> Any:
        name = ufunc.__name__ + f".{method}" * (method != "__call__")
        return self._call(name, getattr(ufunc, method), *args, **keywords)

    def __array_function__(self, function: Any, _: Any, args: Any, keywords: Any) -> Any:
        return self._call(function.__name__, function, *args, **keywords)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return bare(self._call("asarray", lambda x: np.array(x, dtype), self))

    def __getitem__(self, key: Any) -> Any:
        return self._call("__getitem__", np.ndarray.__getitem__, self, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        self._call("__setitem__", np.ndarray.__setitem__, self, key, value)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name in VIEWS:
            return self._call(name, lambda x: getattr(x, name), self)
        if not callable(found := getattr(self.array, name)):
            return found
        label = name + "_" * (name in ("sort", "partition"))  # These methods work in place.
        return lambda *args, **more: self._call(
            label, getattr(np.ndarray, name), self, *args, **more
        )


for _name in ("__len__", "__bool__", "__int__", "__float__", "__index__", "__repr__", "__format__"):
    setattr(Watched, _name, lambda self, *args, name=_name: getattr(self.array, name)(*args))


def watched(x: Any) -> Any:
    if type(x) in (tuple, list):
        return type(x)(map(watched, x))
    return Watched(x) if isinstance(x, np.ndarray) else x


def watching_torch(recorder: Recorder) -> Any:
    def handle(_: Any, function: Any, types: Any, args: Any = (), keywords: Any = None) -> Any:
        name = getattr(function, "__name__", str(function))
        via = "method" * getattr(function, "__qualname__", "").startswith(("Tensor", "_Tensor"))
        if name == "__get__":
            name = getattr(function.__self__, "__name__", "")
            name = name if name in VIEWS else QUESTIONS[0]
        if name in QUESTIONS:
            return function(*args, **(keywords or {}))
        return recorder.call(name, via, function, args, keywords or {})

    return type(
        "Mode", (recorder.torch.overrides.TorchFunctionMode,), {"__torch_function__": handle}
    )()


def record(path: Path, folder: Path) -> None:
    names = runpy.run_path(str(path), run_name=path.stem)
    program, inputs = names.get("program"), names.get("inputs")
    if not callable(program) or not isinstance(inputs, (list, tuple)):
        raise Refusal(
            "it has to define `program`, a function, and `inputs`, a list of its arguments"
        )
    torch = sys.modules.get("torch")
    if torch and any(isinstance(x, np.ndarray) for x in inputs):
        used = getattr(getattr(program, "__code__", None), "co_names", ())
        torch = torch if "torch" in used or any(map(torch.is_tensor, inputs)) else None

    def loaded(x: Any) -> Any:
        if not (isinstance(x, (str, Path)) and str(x).lower().endswith(".npy")):
            return x
        array = np.load(path.parent / x)
        return torch.from_numpy(array) if torch else array

    recorder = Watched.recorder = Recorder(path, folder, torch)
    inputs = [loaded(x) for x in inputs]
    write(folder, "library", "torch" if torch else "numpy")
    if torch:
        with watching_torch(recorder):
            result = program(*inputs)
    else:
        result = program(*watched(inputs))
    write(folder, "returned", recorder.results(result))


def main() -> None:
    path, folder = Path(sys.argv[1]), Path(sys.argv[2])
    sys.path[0] = str(path.parent)
    sys.dont_write_bytecode = True
    os.environ["TORCHDYNAMO_DISABLE"] = "1"  # Whether to compile is up to the target.
    try:
        record(path, folder)
    except Refusal as refusal:
        write(folder, "refused", str(refusal))
    except BaseException as error:
        frames = traceback.extract_tb(error.__traceback__)
        places = [f"line {x.lineno} raises " for x in frames if x.filename == str(path)]
        write(folder, "raised", f"{''.join(places[-1:])}{type(error).__name__}: {error}"[:2000])


if __name__ == "__main__":
    main()
