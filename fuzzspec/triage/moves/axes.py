"""Fewer or more axes. Axes that steps connect to each other come and go together."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from fuzzspec.model.case import Case, Input, Layout
from fuzzspec.model.lengths import SIZE_INDEX, Length, Shape
from fuzzspec.model.step import Step
from fuzzspec.ops.parts.call import Call
from fuzzspec.ops.parts.options import Kept
from fuzzspec.program.calls import stated_shapes
from fuzzspec.program.editing import (
    edited,
    with_compact_sizes,
    with_input,
    with_lengths_replaced,
    with_step,
    written_shapes,
)

Axis = tuple[str, int]  # A value's name, and a position in its shape.


def connected_axes(case: Case, calls: Sequence[Call]) -> list[frozenset[Axis]]:
    groups = [
        {(name, axis)} for name, x in case.named_inputs().items() for axis in range(len(x.shape))
    ]
    for name, operand in case.named_inputs().items():
        if operand.overlaps:
            groups += [{(name, at), (operand.overlaps, at)} for at in range(len(operand.shape))]
    for call in calls:
        results = [*call.names, *filter(None, [call.step.into])]
        members: dict[int, set[Axis]] = {}
        operands = call.wiring.operands if call.wiring else ()
        for arg, labels in zip(call.step.args, operands, strict=False):
            for axis, label in enumerate(labels):
                members.setdefault(label, set()).add((str(arg), axis))
        for axis, labels in enumerate(call.wiring.result if call.wiring else ()):
            owner = labels[0] if len(labels) == 1 else -1 - axis
            members.setdefault(owner, set()).update((name, axis) for name in results)
        groups += members.values()
    merged: list[set[Axis]] = []
    for group in groups:
        touching = [other for other in merged if other & group]
        merged = [other for other in merged if not other & group] + [group.union(*touching)]
    return sorted(map(frozenset, merged), key=min)


def with_named_lengths(case: Case, calls: Sequence[Call]) -> Case:
    """So that each length can change, and those that have to agree still do."""
    if _has_hidden_ties(case, calls):
        shapes = written_shapes(case)
        literal = sorted({n for shape in shapes for n in shape if isinstance(n, int) and n != 1})
        free = list(SIZE_INDEX)[len(case.sizes) :]
        case = with_lengths_replaced(case, dict(zip(literal, free, strict=False)))
        return replace(case, sizes=(*case.sizes, *literal))
    return untied(case, calls)


def untied(case: Case, calls: Sequence[Call]) -> Case:
    """One size for each set of lengths that a label connects, whatever formula they had."""
    group_of = {axis: group for group in connected_axes(case, calls) for axis in group}
    names: dict[tuple[Any, int], str] = {}

    def named(value: str, shape: Shape) -> Shape:
        return tuple(
            1 if old == 1 else names.setdefault((group_of.get((value, at)), n), f"n{len(names)}")
            for at, (old, n) in enumerate(zip(shape, case.concrete(shape), strict=True))
        )

    inputs = tuple(replace(x, shape=named(n, x.shape)) for n, x in case.named_inputs().items())
    by_length = {length: name for (_, length), name in reversed(names.items())}
    inputs = tuple(_with_range_in(x, case, by_length) for x in inputs)
    steps = tuple(
        edited(c.step, **{key: named(c.names[0], x) for key, x in stated_shapes(c.step).items()})
        for c in calls
    )
    if len(names) > len(SIZE_INDEX):
        return case
    return replace(case, inputs=inputs, steps=steps, sizes=tuple(length for _, length in names))


def _with_range_in(operand: Input, case: Case, names: dict[int, str]) -> Input:
    if not operand.within or isinstance(operand.within[1], float):
        return operand
    (length,) = case.concrete((operand.within[1],))
    return replace(operand, within=(operand.within[0], names.get(length, length)))


def _has_hidden_ties(case: Case, calls: Sequence[Call]) -> bool:
    """Whether lengths have to agree in ways that no label shows."""
    if len(case.inputs) == 1 and not any(map(stated_shapes, case.steps)):
        return False
    ranged = any(x.within and not isinstance(x.within[1], float) for x in case.inputs)
    return ranged or any(call.wiring and call.wiring.regroups for call in calls)


def fewer_axes(case: Case, calls: Sequence[Call]) -> Iterator[Case]:
    groups = connected_axes(case, calls)
    pairs = [a | b for at, a in enumerate(groups[:8]) for b in groups[:at]]
    leading = [frozenset([(name, 0)]) for name, x in case.named_inputs().items() if x.shape]
    for dropped in groups + leading + pairs * (len(case.inputs) > 1):
        smaller = _without(case, calls, dropped)
        if written_shapes(smaller) != written_shapes(case):
            yield with_compact_sizes(smaller)


def _without(case: Case, calls: Sequence[Call], dropped: frozenset[Axis]) -> Case:
    def kept(value: object, rank: int) -> list[int]:
        return [axis for axis in range(rank) if (value, axis) not in dropped]

    inputs = tuple(_input(x, kept(n, len(x.shape))) for n, x in case.named_inputs().items())
    steps = tuple(
        _step(c, Kept(list(map(kept, c.step.args, c.ranks)), kept(c.names[0], len(c.shape))))
        for c in calls
    )
    return replace(case, inputs=inputs, steps=steps)


def _input(operand: Input, kept: list[int]) -> Input:
    order = tuple(kept.index(axis) for axis in operand.layout.order if axis in kept)
    strides = tuple(stride for at, stride in enumerate(operand.layout.strides) if at in kept)
    shape = tuple(operand.shape[axis] for axis in kept)
    return replace(operand, shape=shape, layout=Layout(order, strides))


def _step(call: Call, kept: Kept) -> Step:
    declared, given = call.op.options, call.options
    # An option that is left out may still stand for some axes, as tensordot's does.
    named = [name for name in given if name in call.step.options or declared[name].names_axes]
    return edited(call.step, **{n: declared[n].with_axes(given[n], call, kept) for n in named})


def more_axes(case: Case, calls: Sequence[Call]) -> Iterator[Case]:
    """One more axis, of length 2, before or after those of an input."""
    call = calls[-1]
    for at, operand in enumerate(case.inputs):
        if any(x.overlaps for x in case.inputs):
            return
        order, strides = operand.layout.order, operand.layout.strides
        size: Length = f"n{len(case.sizes)}"
        grown = replace(case, sizes=(*case.sizes, 2))
        behind = Layout(order and (*order, len(order)), strides and (*strides, "dense"))
        yield with_input(grown, at, shape=(*operand.shape, size), layout=behind)
        ahead = Layout(order and (0, *(n + 1 for n in order)), strides and ("dense", *strides))
        grown = with_input(grown, at, shape=(size, *operand.shape), layout=ahead)
        if call.wiring:
            given, declared = call.step.options, call.op.options
            moved = {name: declared[name].with_leading_axis(x) for name, x in given.items()}
            grown = with_step(grown, -1, **moved)
        yield grown
