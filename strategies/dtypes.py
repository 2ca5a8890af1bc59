"""The dtypes of operands, and of `dtype=` arguments."""

from functools import cache

from fuzzspec.model.calls import KIND_ORDER
from fuzzspec.model.dtypes import INEXACT, KIND
from fuzzspec.strategies.chooser import Chooser, weighted

WEIGHTS = {"float32": 10, "float64": 6, "int32": 2, "int64": 2, "float16": 2, "int8": 2, "uint8": 2}


@cache
def _table(dtypes: tuple[str, ...]) -> tuple[str, ...]:
    return weighted(*((dtype, WEIGHTS.get(dtype, 1)) for dtype in dtypes))


def real_floats(dtypes: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dtype for dtype in dtypes if KIND[dtype] == "f")


def draw_dtype(choose: Chooser, dtypes: tuple[str, ...]) -> str:
    return choose.pick(_table(dtypes))


def draw_cast(choose: Chooser, dtypes: tuple[str, ...], source: str, op: str) -> str | None:
    """A `dtype=` argument: wider or narrower than the operand, but of no lower kind."""
    options = tuple(
        dtype
        for dtype in dtypes
        if KIND_ORDER[KIND[dtype]] >= max(KIND_ORDER[KIND[source]], 1)
        and (dtype in INEXACT or op != "mean")
    )
    return draw_dtype(choose, options) if options else None
