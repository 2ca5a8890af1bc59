"""Ops that combine the elements along axes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fuzzspec.ops.parts.axis_options import Axis
from fuzzspec.ops.parts.declaration import Op, Result
from fuzzspec.ops.parts.domains import ORDERED
from fuzzspec.ops.parts.options import Count, Dtype, Flag
from fuzzspec.ops.parts.shape_rules import REDUCE, SCAN

_AXES = {"axis": Axis(several=True), "keepdims": Flag()}
_TOTAL = {**_AXES, "dtype": Dtype()}
_SPREAD = {**_AXES, "ddof": Count()}
_SCAN = {"axis": Axis(), "dtype": Dtype()}
_REAL = (Result(dtype="real"),)
# A long product of ordinary numbers overflows, and then nothing is judged.
_FACTORS = ("signs", "near_one")


def _reduction(name: str, reference: Callable[..., Any], **rest: Any) -> Op:
    return Op(name, "reduction", reference, rest.pop("shapes", REDUCE), **rest)


def _moments(x: Any, ddof: int = 0, **options: Any) -> tuple[Any, Any]:
    return np.mean(x, **options), np.var(x, ddof=ddof, **options)


_AVERAGE: dict[str, Any] = {"dtype": "average", "kin": "mean"}
_EXTREME: dict[str, Any] = {"operands": (ORDERED,), "options": _AXES, "kin": "max", "feeds": 1}
_INDEX_OF_EXTREME: dict[str, Any] = {
    "operands": (ORDERED,),
    "options": {"axis": Axis(), "keepdims": Flag()},
    "results": (Result(dtype="int64"),),
    "differentiable": False,
    "final": True,
    "kin": "argmax",
}

SUM = _reduction(
    "sum", np.sum, options=_TOTAL, dtype="total", kin="sum", feeds=2, plain_consumer=()
)
DECLARED = [
    SUM,
    _reduction(
        "mean",
        np.mean,
        options={**_AXES, "dtype": Dtype(inexact=True)},
        dtype="average",
        kin="sum mean",
        feeds=1,
    ),
    _reduction("var", np.var, options=_SPREAD, results=_REAL, feeds=1, **_AVERAGE),
    _reduction("std", np.std, options=_SPREAD, results=_REAL, **_AVERAGE),
    _reduction(
        "moments",
        _moments,
        options=_SPREAD,
        results=(Result("mean", "mean"), Result("var", "variance", "real")),
        running_means=True,
        **_AVERAGE,
    ),
    _reduction("prod", np.prod, options=_TOTAL, dtype="total", recipes=_FACTORS, feeds=1),
    _reduction("max", np.max, **_EXTREME),
    _reduction("min", np.min, **_EXTREME),
    _reduction("argmax", np.argmax, **_INDEX_OF_EXTREME),
    _reduction("argmin", np.argmin, **_INDEX_OF_EXTREME),
    _reduction("cumsum", np.cumsum, shapes=SCAN, options=_SCAN, dtype="total", feeds=1),
    _reduction(
        "cumprod", np.cumprod, shapes=SCAN, options=_SCAN, dtype="total", recipes=_FACTORS, feeds=1
    ),
]
