"""Ops that put the elements of arrays in other places."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fuzzspec.model.lengths import Length, product_of, sliced, sum_of, worked_out
from fuzzspec.model.wiring import Malformed, Wiring, normal_axes, one_axis, one_each
from fuzzspec.ops.parts import shape_rules
from fuzzspec.ops.parts.axis_options import Axis, NewAxis, Permutation
from fuzzspec.ops.parts.declaration import Arguments, Family, Op
from fuzzspec.ops.parts.domains import ANY
from fuzzspec.ops.parts.number_options import Element, Number, Repetitions, Widths
from fuzzspec.ops.parts.options import Lengths, Mode, Ranks
from fuzzspec.ops.parts.shape_rules import KEEP_SHAPE, ShapeRule, reduced, unchanged

SHAPE = {"shape": Lengths(required=True)}
OFFSET = Number(0, 1, -1, 2, -2, 5, -9)
DIAGONAL = {"offset": OFFSET, "axis1": Axis(default=0), "axis2": Axis(default=1)}


def _squeezed(ranks: Ranks, axis: Any) -> Wiring:
    return replace(reduced(ranks, axis), fixed=dict.fromkeys(normal_axes(axis, ranks[0]), 1))


def _stacked(ranks: Ranks, axis: int = 0) -> Wiring:
    labels, at = tuple(range(ranks[0])), one_axis(axis, ranks[0] + 1)
    result = (*one_each(labels[:at]), (), *one_each(labels[at:]))
    count = {at: lambda: len(ranks)} if ranks[1:] else {}
    return Wiring((labels,) * len(ranks), result, resized=count)


def _joined(ranks: Ranks, axis: int = 0) -> Wiring:
    labels, at = tuple(range(ranks[0])), one_axis(axis, ranks[0])
    own = tuple(range(ranks[0], ranks[0] + len(ranks)))
    operands = tuple((*labels[:at], label, *labels[at + 1 :]) for label in own)
    return Wiring(operands, (*one_each(labels[:at]), own, *one_each(labels[at + 1 :])), joined=at)


def _moved(ranks: Ranks, source: int, destination: int) -> Wiring:
    order = list(range(ranks[0]))
    order.insert(one_axis(destination, ranks[0]), order.pop(one_axis(source, ranks[0])))
    return Wiring((tuple(range(ranks[0])),), one_each(order))


def _times(count: int, *lengths: Length) -> Length:
    return product_of([count, *lengths])


def _repeated(ranks: Ranks, repeats: int, axis: int | None = None) -> Wiring:
    labels = tuple(range(ranks[0]))
    if axis is None:
        return Wiring((labels,), (labels,), resized={0: partial(_times, repeats)})
    return replace(unchanged(ranks), resized={one_axis(axis, ranks[0]): partial(_times, repeats)})


def _tiled(ranks: Ranks, reps: tuple[int, ...]) -> Wiring:
    labels = tuple(range(ranks[0]))
    result = ((),) * (len(reps) - ranks[0]) + one_each(labels)
    counts = enumerate(reps, len(result) - len(reps))
    return Wiring((labels,), result, resized={at: partial(_times, n) for at, n in counts if n != 1})


def _padded(ranks: Ranks, pad_width: tuple[tuple[int, int], ...]) -> Wiring:
    if len(pad_width) != ranks[0] or not pad_width:
        raise Malformed("pad_width has a pair for each axis")
    longer = {
        at: partial(lambda extra, length: sum_of([length, extra]), sum(pair))
        for at, pair in enumerate(pad_width)
        if any(pair)
    }
    return replace(unchanged(ranks), resized=longer)


def _matrices(ranks: Ranks) -> Wiring:
    if ranks[0] < 2:
        raise Malformed("it takes matrices")
    return unchanged(ranks)


def _diagonal(ranks: Ranks, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Wiring:
    def length(rows: Length, columns: Length) -> Length:
        rows, columns = (
            sliced(rows, slice(max(-offset, 0), None)),
            sliced(columns, slice(max(offset, 0), None)),
        )
        return worked_out(f"min({rows},{columns})")

    others = reduced(ranks, (axis1, axis2))
    result = (*others.result, normal_axes((axis1, axis2), ranks[0]))
    return Wiring(others.operands, result, resized={len(result) - 1: length})


def _in_a_list(args: list[Any], options: dict[str, Any]) -> Arguments:
    return [args], options


class _Padding(Element):
    def undefined(self, value: Any, call: Any) -> str | None:
        stray = "mode" in call.step.options
        return "only constant padding has a value" if stray else super().undefined(value, call)


def _op(family: Family, reference: Callable[..., Any], shapes: ShapeRule, **rest: Any) -> Op:
    return Op(reference.__name__, family, reference, shapes, signs_zeros=True, **rest)


def _joining(reference: Callable[..., Any], shapes: ShapeRule, axis: Any, feeds: int) -> Op:
    rest: dict[str, Any] = {"fewest_operands": 1, "arrange": _in_a_list, "kin": "join"}
    return _op(
        "copy", reference, shapes, operands=(ANY,) * 4, options={"axis": axis}, feeds=feeds, **rest
    )


TRANSPOSE = _op(
    "view",
    np.transpose,
    shape_rules.PERMUTE,
    options={"axes": Permutation()},
    aliases="always",
    feeds=12,
    undoes=("transpose",),
)
COPY = _op("copy", np.copy, ShapeRule(unchanged), feeds=2)
DECLARED = [
    _op(
        "broadcast",
        np.broadcast_to,
        shape_rules.BROADCAST_TO_SHAPE,
        options=SHAPE,
        aliases="on some targets",
        feeds=14,
    ),
    _op(
        "view",
        np.reshape,
        shape_rules.REGROUP_TO_SHAPE,
        options=SHAPE,
        aliases="on some targets",
        feeds=14,
        undoes=("reshape",),
    ),
    TRANSPOSE,
    _op(
        "view",
        np.flip,
        KEEP_SHAPE,
        options={"axis": Axis(several=True)},
        released=("axis",),
        aliases="on some targets",
        leaves="reversed",
        feeds=3,
        undoes=("flip",),
    ),
    _op(
        "view",
        np.squeeze,
        ShapeRule(_squeezed, lowest=1, loses=1),
        options={"axis": Axis(several=True, required=True)},
        aliases="always",
        undoes=("expand_dims",),
    ),
    _op(
        "view",
        np.expand_dims,
        ShapeRule(_stacked, loses=-1),
        options={"axis": NewAxis(required=True)},
        aliases="always",
        feeds=2,
    ),
    _op(
        "view",
        np.moveaxis,
        ShapeRule(_moved, lowest=1),
        options={"source": Axis(required=True), "destination": Axis(required=True)},
        aliases="always",
    ),
    _joining(np.concatenate, ShapeRule(_joined, lowest=1), Axis(default=0), 4),
    _joining(np.stack, ShapeRule(_stacked, loses=-1), NewAxis(), 2),
    _op(
        "copy",
        np.roll,
        KEEP_SHAPE,
        options={
            "shift": Number(1, -1, 0, 2, -2, 3, -5, 8, 17, -33, required=True),
            "axis": Axis(),
        },
        feeds=2,
        undoes=("roll",),
    ),
    _op(
        "copy",
        np.repeat,
        ShapeRule(_repeated),
        options={"repeats": Number(2, 1, 3, 2, 3, 4, 0, required=True, lowest=0), "axis": Axis()},
        feeds=4,
    ),
    _op("copy", np.tile, ShapeRule(_tiled), options={"reps": Repetitions()}, feeds=3),
    _op(
        "copy",
        np.pad,
        ShapeRule(_padded, lowest=1),
        options={
            "pad_width": Widths(),
            "mode": Mode("constant", "edge", "reflect", "symmetric", "wrap"),
            "constant_values": _Padding(0, 0, 0, 0, 0, 0, 1, -2, 0.1),
        },
        feeds=3,
    ),
    *(
        _op("copy", function, ShapeRule(_matrices, lowest=2), options={"k": OFFSET}, kin="tri")
        for function in (np.tril, np.triu)
    ),
    _op(
        "view",
        np.diagonal,
        ShapeRule(_diagonal, lowest=2, loses=1),
        options=DIAGONAL,
        aliases="on some targets",
        leaves="step",
    ),
    COPY,
]
