"""Sums of products."""

from dataclasses import replace
from typing import Any

import numpy as np

from fuzzspec.model.lengths import worked_out
from fuzzspec.model.wiring import Labels, Malformed, Wiring, one_each
from fuzzspec.ops.parts.axis_options import AxisPairs, TrailingAxis, paired_axes
from fuzzspec.ops.parts.declaration import Op, Undefined
from fuzzspec.ops.parts.domains import ANY, Domain
from fuzzspec.ops.parts.options import Mode, Ranks
from fuzzspec.ops.parts.shape_rules import ShapeRule, aligned, operand_ranks
from fuzzspec.ops.parts.subscripts import Subscripts, formula_wiring


def _sides(ranks: Ranks) -> tuple[Labels, Labels]:
    return tuple(range(ranks[0])), tuple(range(ranks[0], sum(ranks)))


def _tensordot(ranks: Ranks, axes: Any = None) -> Wiring:
    left, right = _sides(ranks)
    partner = dict(zip(*reversed(paired_axes(axes, ranks)), strict=True))
    right = tuple(partner.get(axis, label) for axis, label in enumerate(right))
    free = [label for label in left + right if label not in partner.values()]
    return Wiring((left, right), one_each(free))


def _dot(ranks: Ranks) -> Wiring:
    return _tensordot(ranks, (-1, max(ranks[1] - 2, 0)) if all(ranks) else 0)


def _inner(ranks: Ranks) -> Wiring:
    return _tensordot(ranks, (-1, -1) if all(ranks) else 0)


def _outer(ranks: Ranks) -> Wiring:
    return Wiring(_sides(ranks), _sides(ranks))


def _kron(ranks: Ranks) -> Wiring:
    sides, axes = _sides(ranks), range(-max(ranks), 0)
    return Wiring(sides, tuple(tuple(x[axis] for x in sides if len(x) >= -axis) for axis in axes))


def _matmul(ranks: Ranks) -> Wiring:
    if not all(ranks):
        raise Malformed("matmul takes no 0-d operand")
    batch = tuple(range(3, max(*ranks, 2) + 1))
    row, inner, column = 0, 1, 2
    left = (*batch, row, inner)[-ranks[0] :]
    right = (*batch, inner, column)[-ranks[1] :] if ranks[1] > 1 else (inner,)
    result = [label for label in (*batch, row, column) if label in left + right]
    return Wiring((left, right), one_each(result), frozenset(batch))


def _paired(ranks: Ranks, axis: int) -> Wiring:
    """Operands that broadcast, but for one axis."""
    if not -min(ranks) <= axis < 0:
        raise Malformed("the axis is counted from the end, and both operands have it")
    wiring = aligned(ranks)
    return replace(wiring, stretchy=wiring.stretchy - {max(ranks) + axis})


def _vecdot(ranks: Ranks, axis: int = -1) -> Wiring:
    wiring = _paired(ranks, axis)
    return replace(wiring, result=one_each(sorted(wiring.stretchy)))


def _cross(ranks: Ranks, axis: int = -1) -> Wiring:
    return replace(_paired(ranks, axis), fixed={max(ranks) + axis: 3})


def _convolve(ranks: Ranks, mode: str = "full") -> Wiring:
    text = {"full": "max({0}+{1}-1,0)", "same": "max({0},{1})"}.get(
        mode, "max(max({0},{1})-min({0},{1})+1,0)"
    )
    return Wiring(((0,), (1,)), ((0, 1),), resized={0: lambda *xs: worked_out(text.format(*xs))})


_TWO = ANY, ANY
_DOT_RANKS = operand_ranks((1, 1, 1, 2, 2, 2, 2, 3, 0, 4))

TENSORDOT = Op(
    "tensordot",
    "contraction",
    np.tensordot,
    ShapeRule(_tensordot, operand_ranks((2, 2, 2, 2, 2, 1, 1, 1, 3, 3, 3, 3, 4, 4, 5, 0))),
    _TWO,
    {"axes": AxisPairs()},
    kin="dot",
    feeds=4,
)
DOT = Op("dot", "contraction", np.dot, ShapeRule(_dot, _DOT_RANKS), _TWO, kin="dot")
INNER = Op("inner", "contraction", np.inner, ShapeRule(_inner, _DOT_RANKS), _TWO, kin="dot")
KRON = Op(
    "kron",
    "contraction",
    np.kron,
    ShapeRule(_kron, operand_ranks((1, 2, 2, 2, 3, 3, 0, 4), 0.45)),
    _TWO,
)
MATMUL = Op(
    "matmul",
    "contraction",
    np.matmul,
    ShapeRule(_matmul, operand_ranks((2, 2, 2, 2, 1, 1, 3, 3, 3, 4, 5), 0.5)),
    _TWO,
    kin="dot",
    feeds=6,
)
OUTER = Op(
    "outer",
    "contraction",
    np.outer,
    ShapeRule(_outer, operand_ranks((1, 1, 1, 1, 2, 0))),
    _TWO,
    kin="dot",
)
EINSUM = Op(
    "einsum",
    "contraction",
    np.einsum,
    ShapeRule(
        formula_wiring, operand_ranks((1, 1, 2, 2, 2, 2, 3, 3, 0, 4), counts=(2, 2, 2, 2, 1, 3))
    ),
    (ANY, ANY, ANY),
    {"subscripts": Subscripts(required=True)},
    fewest_operands=1,
    undefined=(
        Undefined(
            "an einsum in stages has no agreed point at which dtypes are promoted",
            lambda call: (
                len(call.dtypes) > 1
                and call.wiring
                and call.wiring.has_stages([operand.shape for operand in call.operands])
            ),
        ),
    ),
    aliases="on some targets",
    kin="dot",
)

_VECTORS = operand_ranks((1, 1, 2, 2, 2, 3, 3, 4), 0.6)
_SIGNED = Domain(kinds="iufc"), Domain(kinds="iufc")

# Those whose wiring says all about their terms.
LABELLED = [TENSORDOT, DOT, KRON, MATMUL, INNER, OUTER, EINSUM]
VECDOT = Op(
    "vecdot",
    "contraction",
    np.vecdot,
    ShapeRule(_vecdot, _VECTORS),
    _SIGNED,
    {"axis": TrailingAxis()},
)
DECLARED = [
    *LABELLED,
    VECDOT,
    Op(
        "cross",
        "contraction",
        np.cross,
        ShapeRule(_cross, _VECTORS),
        _SIGNED,
        {"axis": TrailingAxis()},
    ),
    Op(
        "convolve",
        "contraction",
        np.convolve,
        ShapeRule(_convolve, operand_ranks((1,))),
        _SIGNED,
        {"mode": Mode("full", "same", "valid")},
    ),
]
