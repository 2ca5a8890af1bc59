"""Ops that combine the elements along axes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from fuzzspec.errors import Unchecked
from fuzzspec.model.lengths import sliced
from fuzzspec.model.wiring import Malformed, Wiring, normal_axes, one_axis
from fuzzspec.ops.logic import TRUTH
from fuzzspec.ops.parts.axis_options import Axis
from fuzzspec.ops.parts.declaration import Op, Result, Undefined
from fuzzspec.ops.parts.domains import ORDERED, Domain
from fuzzspec.ops.parts.number_options import Count, Number, Order
from fuzzspec.ops.parts.options import Dtype, Flag, Mode, Ranks
from fuzzspec.ops.parts.shape_rules import REDUCE, SCAN, ShapeRule, reduced, unchanged
from fuzzspec.ops.shapes import DIAGONAL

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


def _shifted(x: Any, axis: Any) -> Any:
    """Less its maximum, so that no exponential overflows."""
    axes = range(x.ndim) if axis is None else normalize_axis_tuple(axis, x.ndim)
    if not all(x.shape[at] for at in axes):
        raise Unchecked("nothing has no agreed softmax")
    return x - np.max(x, axis, keepdims=True)


def _logsumexp(x: Any, axis: Any = None, keepdims: Any = False) -> Any:
    return np.logaddexp.reduce(x, axis=axis, keepdims=keepdims)


def softmax(x: Any, axis: Any = None) -> Any:
    powers = np.exp(_shifted(x, axis))
    return powers / np.sum(powers, axis, keepdims=True)


def log_softmax(x: Any, axis: Any = None) -> Any:
    shifted = _shifted(x, axis)
    return shifted - np.log(np.sum(np.exp(shifted), axis, keepdims=True))


def _median(x: Any, axis: Any = None, keepdims: bool = False, middle: str = "mean") -> Any:
    if middle == "mean":
        return np.median(x, axis, keepdims=keepdims)
    return np.quantile(x, 0.5, axis, method="lower", keepdims=keepdims)


class _Restated(Mode):
    """It is never drawn. A target that means the op otherwise than NumPy puts it in."""

    for_numpy = False

    def draw(self, *_: Any) -> str:
        return self.default

    def others(self, *_: Any) -> tuple[str, ...]:
        return ()

    def undefined(self, *_: Any) -> str:
        return "NumPy has no such option"


def _normalised(ranks: Ranks, axis: Any = None) -> Wiring:
    return replace(unchanged(ranks), scanned=normal_axes(axis, ranks[0]))


def _differenced(ranks: Ranks, n: int = 1, axis: int = -1) -> Wiring:
    shorter = {one_axis(axis, ranks[0]): lambda length: sliced(length, slice(n, None))}
    return replace(unchanged(ranks), resized=shorter)


def _traced(ranks: Ranks, axis1: int = 0, axis2: int = 1) -> Wiring:
    return reduced(ranks, (axis1, axis2))


def _normed(ranks: Ranks, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Wiring:
    count = len(normal_axes(axis, ranks[0]))
    orders = {1: ord != "fro", 2: ord in (None, 1, -1, "inf", "-inf", "fro")}
    if not (orders.get(count) or (ord, axis) == (None, None)):
        raise Malformed("no such norm of that many axes, or one that needs singular values")
    return reduced(ranks, axis, keepdims)


def _exponential(name: str, reference: Callable[..., Any], **rest: Any) -> Op:
    operands, recipes = (Domain(kinds="f"),), ("floats", "whole", "positive")
    return _reduction(name, reference, operands=operands, fractions=True, recipes=recipes, **rest)


_NORMALISING: dict[str, Any] = {
    "shapes": ShapeRule(_normalised, lowest=1),
    "options": {"axis": Axis()},
    "kin": "softmax",
}
_COUNTING: dict[str, Any] = {
    "options": _AXES,
    "differentiable": False,
    "exact": True,
    "recipes": ("sparse", "zeros", "counting"),
}
_WITH_NAN: dict[str, Any] = {"options": _AXES, "recipes": ("edges", "whole"), "kin": "nan"}
_AVERAGE: dict[str, Any] = {"dtype": "average", "kin": "mean"}
_EXTREME: dict[str, Any] = {"operands": (ORDERED,), "options": _AXES, "kin": "max", "exact": True}
_INDEX_OF_EXTREME: dict[str, Any] = {
    "operands": (ORDERED,),
    "options": {"axis": Axis(), "keepdims": Flag()},
    "results": (Result(dtype="int64"),),
    "differentiable": False,
    "exact": True,
    "final": True,
    "kin": "argmax",
}

SUM = _reduction(
    "sum", np.sum, options=_TOTAL, dtype="total", kin="sum", feeds=6, plain_consumer=()
)
DECLARED = [
    SUM,
    _reduction(
        "mean",
        np.mean,
        options={**_AXES, "dtype": Dtype(inexact=True)},
        dtype="average",
        kin="sum mean",
        feeds=3,
    ),
    _reduction("var", np.var, options=_SPREAD, results=_REAL, **_AVERAGE),
    _reduction("std", np.std, options=_SPREAD, results=_REAL, **_AVERAGE),
    _reduction(
        "moments",
        _moments,
        options=_SPREAD,
        results=(Result("mean", "mean"), Result("var", "variance", "real")),
        running_means=True,
        **_AVERAGE,
    ),
    _reduction("prod", np.prod, options=_TOTAL, dtype="total", recipes=_FACTORS),
    _reduction("max", np.max, feeds=3, **_EXTREME),
    _reduction("min", np.min, **_EXTREME),
    _reduction("argmax", np.argmax, **_INDEX_OF_EXTREME),
    _reduction("argmin", np.argmin, **_INDEX_OF_EXTREME),
    _reduction("cumsum", np.cumsum, shapes=SCAN, options=_SCAN, dtype="total"),
    _reduction("cumprod", np.cumprod, shapes=SCAN, options=_SCAN, dtype="total", recipes=_FACTORS),
    _reduction("all", np.all, results=TRUTH, kin="all", **_COUNTING),
    _reduction("any", np.any, results=TRUTH, kin="all", **_COUNTING),
    _reduction("count_nonzero", np.count_nonzero, results=(Result(dtype="int64"),), **_COUNTING),
    _reduction("nansum", np.nansum, dtype="total", **_WITH_NAN),
    _reduction("nanmean", np.nanmean, dtype="average", **_WITH_NAN),
    _reduction("nanmax", np.nanmax, operands=(ORDERED,), exact=True, **_WITH_NAN),
    _reduction(
        "median",
        _median,
        operands=(Domain(kinds="iuf", ordered=True),),
        options={**_AXES, "middle": _Restated("mean", "lower")},
        dtype="average",
    ),
    _reduction(
        "trace",
        np.trace,
        shapes=ShapeRule(_traced, lowest=2, loses=2),
        options=DIAGONAL,
        dtype="total",
    ),
    _reduction(
        "diff",
        np.diff,
        shapes=ShapeRule(_differenced, lowest=1),
        options={"n": Number(1, 2, 3, 0, lowest=0, most=64), "axis": Axis(default=-1)},
        aliases="on some targets",
        undoes=("cumsum",),
        subtracts_its_parts=True,
    ),
    _reduction(
        "norm",
        np.linalg.norm,
        shapes=ShapeRule(_normed, lowest=1, loses=1),
        options={"ord": Order(), **_AXES},
        results=_REAL,
        dtype="average",
        undefined=(Undefined("the norm does not fit its axes", lambda call: not call.wiring),),
        operands=(Domain(kinds="fc"),),
    ),
    _exponential("logsumexp", _logsumexp, options=_AXES),
    _exponential("softmax", softmax, **_NORMALISING),
    _exponential("log_softmax", log_softmax, **_NORMALISING),
]
