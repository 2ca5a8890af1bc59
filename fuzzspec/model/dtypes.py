"""The dtypes that cases use, by name."""

import importlib
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Plainest first: the shrinker moves a case as far up this list as it can.
DTYPES = (
    *("float32", "float64", "int32", "int64", "float16", "bfloat16", "complex64", "complex128"),
    *("int8", "int16", "uint8", "uint16", "uint32", "uint64", "bool"),
)
HALVES = ("float16", "bfloat16")
KIND = {name: "f" if name in HALVES else np.dtype(name).kind for name in DTYPES}
INEXACT = frozenset(name for name in DTYPES if KIND[name] in "fc")
KIND_ORDER = {"b": 0, "u": 1, "i": 1, "f": 2, "c": 3}
REAL_PART = {"complex64": "float32", "complex128": "float64"}

# Not every interpreter has bfloat16, so its values travel in float32, which holds them exactly.
CARRIER = {name: np.dtype("float32" if name == "bfloat16" else name) for name in DTYPES}


@dataclass(frozen=True)
class FloatFormat:
    eps: float
    largest: float
    smallest_normal: float
    smallest_subnormal: float


@cache
def _ml_dtypes() -> ModuleType:
    """Imported on first use, since its release 0.7.0 takes over a second."""
    return importlib.import_module("ml_dtypes")


@cache
def float_format(dtype: str) -> FloatFormat:
    info = _ml_dtypes().finfo(_ml_dtypes().bfloat16) if dtype == "bfloat16" else np.finfo(dtype)
    return FloatFormat(
        float(info.eps),
        float(info.max),
        float(info.smallest_normal),
        float(info.smallest_subnormal),
    )


@cache
def extremes(dtype: str) -> tuple[float, float]:
    """The lowest and the highest finite value."""
    if dtype in INEXACT:
        return -float_format(dtype).largest, float_format(dtype).largest
    if dtype == "bool":
        return 0, 1
    return int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)


def bits(dtype: str) -> int:
    return 16 if dtype in HALVES else CARRIER[dtype].itemsize * 8


def rounded_to(values: Array, dtype: str) -> Array:
    """`values` as `dtype` holds them, in its carrier."""
    if dtype == "bfloat16":
        values = values.astype(np.float32).astype(_ml_dtypes().bfloat16)
    return values.astype(CARRIER[dtype], copy=False)


def next_after(start: Array, goal: Array, dtype: str) -> Array:
    own = _ml_dtypes().bfloat16 if dtype == "bfloat16" else dtype
    return np.asarray(np.nextafter(start.astype(own), goal.astype(own)), CARRIER[dtype])
