"""Fewer or more axes. Axes that steps connect to each other come and go together."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from fuzzspec.model.calls import Call
from fuzzspec.model.case import SIZE_INDEX, STEP_NAMES, Case, Input, Layout, Length, Shape, Step
from fuzzspec.model.editing import with_compact_sizes, with_input, with_lengths_replaced, with_step
from fuzzspec.model.ops import OPS
from fuzzspec.model.wiring import normal_axes, paired_axes, spelled

Axis = tuple[str, int]  # A value's name, and a position in its shape.


def connected_axes(case: Case, calls: Sequence[Call]) -> list[frozenset[Axis]]:
    groups = [
        {(name, axis)} for name, x in case.named_inputs().items() for axis in range(len(x.shape))
    ]
    for name, operand in case.named_inputs().items():
        if operand.overlaps:
            groups += [{(name, at), (operand.overlaps, at)} for at in range(len(operand.shape))]
    for name, call in zip(STEP_NAMES, calls, strict=False):
        members: dict[int, set[Axis]] = {}
        operands = call.wiring.operands if call.wiring else ()
        for arg, labels in zip(call.step.args, operands, strict=False):
            for axis, label in enumerate(labels):
                members.setdefault(label, set()).add((str(arg), axis))
        for axis, labels in enumerate(call.wiring.result if call.wiring else ()):
            owner = labels[0] if len(labels) == 1 else -1 - axis
            members.setdefault(owner, set()).add((name, axis))
        groups += members.values()
    merged: list[set[Axis]] = []
    for group in groups:
        touching = [other for other in merged if other & group]
        merged = [other for other in merged if not other & group] + [group.union(*touching)]
    return sorted(map(frozenset, merged), key=min)


def with_named_lengths(case: Case, calls: Sequence[Call]) -> Case:
    """One size for each set of lengths that have to agree, so that each can change alone."""
    if any(step.op == "reshape" for step in case.steps):  # It ties lengths that no label shows.
        shapes = [x.shape for x in case.inputs] + [step.shape or () for step in case.steps]
        literal = sorted({n for shape in shapes for n in shape if isinstance(n, int) and n != 1})
        free = list(SIZE_INDEX)[len(case.sizes) :]
        case = with_lengths_replaced(case, dict(zip(literal, free, strict=False)))
        return replace(case, sizes=(*case.sizes, *literal))
    group_of = {axis: group for group in connected_axes(case, calls) for axis in group}
    names: dict[tuple[Any, int], str] = {}

    def named(value: str, shape: Shape) -> Shape:
        return tuple(
            1 if old == 1 else names.setdefault((group_of.get((value, at)), n), f"n{len(names)}")
            for at, (old, n) in enumerate(zip(shape, case.concrete(shape), strict=True))
        )

    inputs = tuple(replace(x, shape=named(n, x.shape)) for n, x in case.named_inputs().items())
    steps = tuple(
        step if step.shape is None else replace(step, shape=named(name, step.shape))
        for name, step in case.named_steps().items()
    )
    if len(names) > len(SIZE_INDEX):
        return case
    return replace(case, inputs=inputs, steps=steps, sizes=tuple(length for _, length in names))


def fewer_axes(case: Case, calls: Sequence[Call]) -> Iterator[Case]:
    groups = connected_axes(case, calls)
    pairs = [a | b for at, a in enumerate(groups[:8]) for b in groups[:at]]
    leading = [frozenset([(name, 0)]) for name, x in case.named_inputs().items() if x.shape]
    for dropped in groups + leading + pairs * (len(case.inputs) > 1):
        smaller = _without(case, calls, dropped)
        if smaller.inputs != case.inputs or _shapes(smaller) != _shapes(case):
            yield with_compact_sizes(smaller)


def _shapes(case: Case) -> list[Shape | None]:
    return [step.shape for step in case.steps]


def _without(case: Case, calls: Sequence[Call], dropped: frozenset[Axis]) -> Case:
    def kept(value: object, rank: int) -> list[int]:
        return [axis for axis in range(rank) if (value, axis) not in dropped]

    inputs = tuple(_input(x, kept(n, len(x.shape))) for n, x in case.named_inputs().items())
    steps = tuple(
        _step(call, list(map(kept, call.step.args, call.ranks)), kept(name, len(call.shape)))
        for name, call in zip(STEP_NAMES, calls, strict=False)
    )
    return replace(case, inputs=inputs, steps=steps)


def _input(operand: Input, kept: list[int]) -> Input:
    order = tuple(kept.index(axis) for axis in operand.layout.order if axis in kept)
    strides = tuple(stride for at, stride in enumerate(operand.layout.strides) if at in kept)
    layout = Layout(
        () if list(order) == sorted(order) else order, () if set(strides) == {"dense"} else strides
    )
    return replace(operand, shape=tuple(operand.shape[axis] for axis in kept), layout=layout)


def _step(call: Call, kept: list[list[int]], kept_result: list[int]) -> Step:
    step, wiring = call.step, call.wiring
    if wiring is None:  # An axis out of range stays so.
        lost = call.ranks[0] - len(kept[0]) if kept else 0
        if isinstance(step.axis, int):
            return replace(step, axis=step.axis + (lost if step.axis < 0 else -lost))
        return step
    if step.shape is not None:
        return replace(step, shape=tuple(step.shape[axis] for axis in kept_result))
    if step.op == "einsum":
        terms = [
            tuple(labels[at] for at in k) for labels, k in zip(wiring.operands, kept, strict=True)
        ]
        output = tuple(label for label in wiring.kept if any(label in term for term in terms))
        return replace(step, subscripts=f"{','.join(map(spelled, terms))}->{spelled(output)}")
    if step.op == "tensordot":
        left, right = map(_renumbered, paired_axes(step, call.ranks), call.ranks, kept)
        return replace(step, axes=(left, right) if isinstance(step.axes, tuple) else len(left))
    if step.op == "transpose" and step.axes is not None:
        return replace(step, axes=_renumbered(wiring.kept, call.ranks[0], kept[0]))
    if isinstance(step.axis, tuple):
        return replace(step, axis=_renumbered(step.axis, call.ranks[0], kept[0]))
    if step.axis is not None:
        axes = _renumbered((step.axis,), call.ranks[0], kept[0])
        if axes or "axis" not in OPS[step.op].required:
            return replace(step, axis=axes[0] if axes else None)
    return step


def _renumbered(axes: tuple[int, ...], rank: int, kept: list[int]) -> tuple[int, ...]:
    return tuple(
        kept.index(axis % rank) - len(kept) * (axis < 0) for axis in axes if axis % rank in kept
    )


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
        if call.wiring and call.step.axis is not None:
            axes = tuple(axis + 1 for axis in normal_axes(call.step.axis, call.ranks[0]))
            written = call.step.axis if isinstance(call.step.axis, tuple) else (call.step.axis,)
            axes = tuple(old if old < 0 else new for old, new in zip(written, axes, strict=True))
            grown = with_step(
                grown, -1, axis=axes if isinstance(call.step.axis, tuple) else axes[0]
            )
        yield grown
