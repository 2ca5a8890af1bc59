"""Ops that read or write a part of an array."""

from collections.abc import Callable
from typing import Any

import numpy as np
from hypothesis.strategies import DrawFn, sampled_from

from fuzzspec.errors import Unchecked
from fuzzspec.model.lengths import Shape
from fuzzspec.model.wiring import Malformed, Wiring, one_axis, one_each
from fuzzspec.ops.parts.axis_options import Axis
from fuzzspec.ops.parts.call import Call
from fuzzspec.ops.parts.declaration import Aliasing, Op, Undefined
from fuzzspec.ops.parts.domains import ANY, ANY_OR_NUMBER, Index
from fuzzspec.ops.parts.drawing import Room, below, chance, narrower, pick, ranks_among
from fuzzspec.ops.parts.index import IndexOption, Subscript, array_count, key_of, part_wiring
from fuzzspec.ops.parts.number_options import Position
from fuzzspec.ops.parts.options import Choice, Ranks
from fuzzspec.ops.parts.shape_rules import KEEP_SHAPE, Draft, ShapeRule

PARTS = {
    "first": slice(None, 1),
    "last": slice(-1, None),
    "rest": slice(1, None),
    "alternate": slice(None, None, 2),
}


def _in_range(reference: Callable[..., Any]) -> Callable[..., Any]:
    def checked(*args: Any, **options: Any) -> Any:
        try:
            return reference(*args, **options)
        except IndexError:
            raise Unchecked("an index is out of range, which some frameworks allow") from None

    return checked


def _take(x: Any, indices: Any, axis: int | None = None) -> Any:
    if axis is not None and not x.shape[axis]:  # NumPy lets it pass if the result is empty.
        raise Unchecked("an empty axis has no element to take")
    return np.take(x, indices, axis)


def _getitem(x: Any, *arrays: Any, index: str) -> Any:
    return x[key_of(index, arrays)]


def _setitem(x: Any, value: Any, *arrays: Any, index: str) -> Any:
    out = np.copy(x)
    out[key_of(index, arrays)] = value
    return out


def _add_at(x: Any, value: Any, *arrays: Any, index: str) -> Any:
    out = np.copy(x)
    np.add.at(out, key_of(index, arrays), value)
    return out


def _part(x: Any, axis: int, part: str) -> tuple[slice, ...]:
    return (slice(None),) * (axis % x.ndim) + (PARTS[part],)


def _set_part(x: Any, value: Any, axis: int, part: str) -> Any:
    out = np.copy(x)
    out[_part(x, axis, part)] = value
    return out


def _add_part(x: Any, value: Any, axis: int, part: str) -> Any:
    out = np.copy(x)
    out[_part(x, axis, part)] += value
    return out


def _taken(ranks: Ranks, indices: int | None = None, axis: int | None = None) -> Wiring:
    if (indices is None) != (len(ranks) == 2):
        raise Malformed("the indices are an operand or an option")
    labels, own = tuple(range(ranks[0])), tuple(range(ranks[0], sum(ranks)))
    at = 0 if axis is None else one_axis(axis, ranks[0])
    result = own if axis is None else labels[:at] + own + labels[at + 1 :]
    return Wiring((labels, own)[: len(ranks)], one_each(result))


def _gathered(ranks: Ranks, axis: int) -> Wiring:
    labels, at = tuple(range(ranks[0])), one_axis(axis, ranks[0])
    own = (*labels[:at], ranks[0], *labels[at + 1 :])
    return Wiring((labels, own), one_each(own), frozenset(labels) - {at}, written=labels)


def _written(ranks: Ranks, index: str) -> Wiring:
    part = part_wiring((ranks[0], *ranks[2:]), index)
    if ranks[1] > len(part.result) * (not part.ragged):
        raise Malformed("the value does not fit the part")
    whole, *arrays = part.operands
    spare = range(sum(ranks), sum(ranks) + len(part.result))
    value = tuple(axis[0] if axis else n for axis, n in zip(part.result, spare, strict=True))
    # Its lengths follow from those of the array, which the shrinker must keep.
    same = {0: lambda length: length} if part.resized and whole else {}
    operands = (whole, value[len(value) - ranks[1] :], *arrays)
    return Wiring(operands, one_each(whole), resized=same, written=part.kept if arrays else ())


class _Reading(ShapeRule):
    """The index says how many operands there are."""

    def draft(self, draw: DrawFn, room: Room, op: Op, result: Shape | None) -> Draft | None:
        rank = draw(ranks_among(room.ranks, 1)) if result is None else max(len(result), 1)
        options = self._options(draw, room, op, (rank,))
        index = options["index"]
        arrays = [pick(draw, (1, 1, 1, 1, 1, 1, 1, 2, 2, 0)) for _ in range(array_count(index))]
        if "m" in index:
            arrays = [1 + draw(below(rank - index.count(",")))]
        return self._fitted(draw, room, options, (rank, *arrays), result)


_READ = _Reading(part_wiring)


class _Writing(ShapeRule):
    def draft(self, draw: DrawFn, room: Room, op: Op, result: Shape | None) -> Draft | None:
        read = _READ.draft(draw, room, op, None)
        if read is None or (result is not None and len(result) != len(read.shapes[0])):
            return None
        names = dict(zip(read.shapes[0], result or (), strict=False))
        whole, *arrays = (tuple(names.get(n, n) for n in shape) for shape in read.shapes)
        wiring = _READ.wiring(tuple(map(len, read.shapes)), read.options)
        value = () if wiring.ragged or draw(chance(0.2)) else wiring.result_shape([whole, *arrays])
        return Draft(
            read.options, [whole, narrower(draw, value) if draw(chance(0.2)) else value, *arrays]
        )


def _aliasing(call: Call) -> Aliasing:
    """NumPy gives a single element as a scalar, and torch takes a 0-d index for an integer."""
    if call.operands[1:]:
        return "never" if all(call.ranks[1:]) else "on some targets"
    return "always" if call.shape else "on some targets"


def _write(name: str, reference: Callable[..., Any], shapes: ShapeRule, **rest: Any) -> Op:
    one_dtype = Undefined("a write has no agreed cast", lambda call: len(call.dtypes) > 1)
    return Op(name, "write", reference, shapes, dtype="first", undefined=(one_dtype,), **rest)


def _part_write(name: str, reference: Callable[..., Any], **rest: Any) -> Op:
    options = {"axis": Axis(required=True), "part": Choice(PARTS, required=True)}
    return _write(
        name,
        reference,
        KEEP_SHAPE,
        operands=(ANY, ANY_OR_NUMBER),
        options=options,
        kin="write",
        feeds=2,
        **rest,
    )


def _indexed_write(name: str, reference: Callable[..., Any], arrays: float, **rest: Any) -> Op:
    return _write(
        name,
        _in_range(reference),
        _Writing(_written),
        operands=(ANY, ANY_OR_NUMBER, *_SUBSCRIPTS),
        options={"index": IndexOption(arrays=arrays)},
        fewest_operands=2,
        reads="getitem",
        **rest,
    )


_SUBSCRIPTS = Subscript(nth=0), Subscript(nth=1)
_TAKING = [
    (1, 1),
    (2, 1),
    (2, 1),
    (3, 1),
    (1, 2),
    (2, 2),
    (2, 0),
    (4, 1),
    (1,),
    (2,),
    (2,),
    (3,),
    (4,),
]

DECLARED = [
    _part_write("set_part", _set_part, exact=True),
    _part_write("add_part", _add_part),
    Op(
        "take",
        "view",
        _in_range(_take),
        ShapeRule(_taken, sampled_from(_TAKING)),
        (ANY, Index()),
        {"indices": Position(), "axis": Axis()},
        fewest_operands=1,
        released=("indices", "axis"),
        signs_zeros=True,
        aliases="on some targets",
        feeds=3,
        leaves="step",
    ),
    Op(
        "take_along_axis",
        "copy",
        _in_range(np.take_along_axis),
        ShapeRule(_gathered, lowest=1),
        (ANY, Index()),
        {"axis": Axis(required=True)},
        signs_zeros=True,
    ),
    Op(
        "getitem",
        "view",
        _in_range(_getitem),
        _READ,
        (ANY, *_SUBSCRIPTS),
        {"index": IndexOption(arrays=0.35)},
        fewest_operands=1,
        signs_zeros=True,
        aliases=_aliasing,
        feeds=6,
        undoes=("setitem", "pad", "concatenate"),
        leaves="step",
    ),
    _indexed_write("setitem", _setitem, 0.3, exact=True, signs_zeros=True, feeds=2),
    _indexed_write("add_at", _add_at, 0.9),
]
