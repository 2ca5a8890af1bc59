"""Ops that sort, search and count values."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from fuzzspec.model.wiring import Malformed, Wiring, normal_axes, one_each
from fuzzspec.ops.parts.axis_options import Axis
from fuzzspec.ops.parts.declaration import Arguments, Op, Result, Undefined
from fuzzspec.ops.parts.domains import ANY, ORDERED, Domain, Sorted, Weights, WholeRange
from fuzzspec.ops.parts.number_options import Number
from fuzzspec.ops.parts.options import Flag, Mode, Ranks
from fuzzspec.ops.parts.shape_rules import ShapeRule, operand_ranks, unchanged

_BINS = 300
_POSITIONS: dict[str, Any] = {"results": (Result(dtype="int64"),), "differentiable": False}
_SORTING = {"axis": Axis(default=-1), "stable": Flag()}


def _sorted(ranks: Ranks, axis: int = -1) -> Wiring:
    return replace(unchanged(ranks), scanned=normal_axes(axis, ranks[0]))


def _searched(ranks: Ranks) -> Wiring:
    needles = tuple(range(1, ranks[1] + 1))
    return Wiring(((0,), needles), one_each(needles))


def _distinct(ranks: Ranks) -> Wiring:
    labels = tuple(range(ranks[0]))
    return Wiring((labels,), (labels,), ragged=True)


def _located(ranks: Ranks) -> Wiring:
    if not ranks[0]:
        raise Malformed("a 0-d array has no positions")
    labels = tuple(range(ranks[0]))
    return Wiring((labels,), ((), labels), resized={0: lambda: ranks[0]}, ragged=True)


def _binned(ranks: Ranks, minlength: int = 0) -> Wiring:
    most = {0: lambda: max(_BINS, minlength)}
    return Wiring(((0,),) * len(ranks), ((),), resized=most, ragged=True)


def _nonzero(x: Any) -> Any:
    """The arrays of NumPy's tuple, as rows."""
    return np.stack(np.nonzero(x))


def _named_weights(args: list[Any], options: dict[str, Any]) -> Arguments:
    return args[:1], dict(zip(["weights"], args[1:], strict=False)) | options


def _op(
    name: str, reference: Callable[..., Any], shapes: ShapeRule, *operands: Domain, **rest: Any
) -> Op:
    rest = {"exact": True, "recipes": ("ties", "whole"), "final": True, **rest}
    fits = Undefined("the axes do not fit the operand", lambda call: not call.wiring)
    return Op(name, "ordering", reference, shapes, operands, undefined=(fits,), **rest)


_SORT = ShapeRule(_sorted, lowest=1)
DECLARED = [
    _op("sort", np.sort, _SORT, ORDERED, options=_SORTING, kin="sort", final=False),
    _op("argsort", np.argsort, _SORT, ORDERED, options=_SORTING, kin="sort", **_POSITIONS),
    _op(
        "searchsorted",
        np.searchsorted,
        ShapeRule(_searched, operand_ranks((1, 1, 1, 2, 0, 3))),
        Sorted(kinds="iuf", ordered=True),
        Domain(number=True, kinds="iuf", ordered=True),
        options={"side": Mode("left", "right")},
        **_POSITIONS,
    ),
    _op("unique", np.unique, ShapeRule(_distinct), ORDERED, differentiable=False),
    _op("nonzero", _nonzero, ShapeRule(_located, lowest=1), ANY, **_POSITIONS),
    _op(
        "bincount",
        np.bincount,
        ShapeRule(_binned, operand_ranks((1,), counts=(1, 2))),
        WholeRange(low=0, high=_BINS),
        Weights(),
        options={"minlength": Number(0, 1, 3, 200, lowest=0)},
        fewest_operands=1,
        arrange=_named_weights,
        dtype="count",
        differentiable=False,
        exact=False,
    ),
]
