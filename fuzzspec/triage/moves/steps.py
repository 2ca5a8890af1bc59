"""Fewer steps, plainer options, and other ops."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from msgspec.structs import replace

from fuzzspec.execution.prepared import PreparedCase
from fuzzspec.model.calls import Call
from fuzzspec.model.case import PARTS, PHASES, STEP_NAMES, Case, Input, Layout, Step, Stride
from fuzzspec.model.dtypes import rounded_to
from fuzzspec.model.editing import prefix, rebuilt, with_step
from fuzzspec.model.limits import MOST_INPUTS
from fuzzspec.model.ops import BLANK_STEP, OPS, given_options
from fuzzspec.model.recipes import literals_of
from fuzzspec.model.wiring import normal_axes, paired_axes

MOST_LITERALS = 4096
CONSUMERS: dict[str, tuple[int, ...]] = {"sum": (), "add": (2,)}  # With their other operands.


def earlier_ends(case: Case) -> Iterator[Case]:
    """The case cut short, earliest cut first: the first one that fails is to blame."""
    for phase in PHASES[: PHASES.index(case.phase) + 1]:
        for length in range(1, len(case.steps) + (phase != case.phase)):
            yield replace(prefix(case, length), phase=phase)


def fewer_steps(prepared: PreparedCase) -> Iterator[Case]:
    case = prepared.case
    inputs, steps = case.named_inputs(), case.named_steps()
    feeders = list(zip(STEP_NAMES, prepared.program.calls[:-1], strict=False))
    for name, call in reversed(feeders):
        others = {other: step for other, step in steps.items() if other != name}
        for stand_in in _stand_ins(prepared, name, call) if len(inputs) < MOST_INPUTS else ():
            yield rebuilt(case, {**inputs, name: stand_in}, others)
        for arg in dict.fromkeys(arg for arg in call.step.args if isinstance(arg, str)):
            bypassed = {
                other: replace(step, args=tuple(arg if old == name else old for old in step.args))
                for other, step in others.items()
            }
            yield rebuilt(case, inputs, bypassed)


def _stand_ins(prepared: PreparedCase, name: str, call: Call) -> Iterator[Input]:
    """Inputs that could take the place of a step: plain, with its values, and in its layout."""
    plain = Input(call.shape, call.result.dtype)
    yield plain
    value = prepared.expectation.forward.values[name].value
    exact = plain
    if value.size <= MOST_LITERALS:
        exact = replace(plain, values=literals_of(rounded_to(value, plain.dtype)))
        yield exact
    rank = len(call.shape)
    if call.step.op == "transpose" and call.wiring and rank > 1:
        yield replace(exact, layout=Layout(tuple(map(int, np.argsort(call.wiring.kept)))))
    if call.step.op in ("flip", "take"):
        stride: Stride = "reversed" if call.step.op == "flip" else "step"
        for axis in range(rank):
            strides = tuple(stride if at == axis else "dense" for at in range(rank))
            yield replace(exact, layout=Layout((), strides))
    if call.step.op == "broadcast_to" and rank:
        source = (1,) * (rank - call.ranks[0]) + call.operands[0].shape
        yield replace(
            exact, layout=Layout((), tuple("zero" if n == 1 else "dense" for n in source))
        )


def plainer_consumers(case: Case, among: Iterable[str]) -> Iterator[Case]:
    """A step can go wrong in a way that any later step reveals, and none is to blame for."""
    *_, last = steps = case.named_steps()
    feeders = [arg for arg in case.steps[-1].args if arg in steps]
    for op, others in CONSUMERS.items():
        if op == case.op:
            return
        for feeder in feeders if op in among else ():
            consumer = Step(op, (feeder, *others))
            yield rebuilt(case, case.named_inputs(), {**steps, last: consumer})


def unshared(case: Case) -> Iterator[Case]:
    """Give each use of an input a tensor of its own."""
    inputs, steps = case.named_inputs(), case.named_steps()
    for name, operand in inputs.items():
        if operand.overlaps:
            yield rebuilt(case, {**inputs, name: replace(operand, overlaps=None)}, steps)
    seen = set()
    for name, step in steps.items():
        for at, arg in enumerate(step.args):
            if arg in seen and isinstance(arg, str) and len(inputs) < MOST_INPUTS:
                copy = replace(step, args=(*step.args[:at], "copy", *step.args[at + 1 :]))
                yield rebuilt(case, {**inputs, "copy": inputs[arg]}, {**steps, name: copy})
            if arg in inputs:
                seen.add(arg)


def plainer_options(prepared: PreparedCase) -> Iterator[Case]:
    for at, call in reversed(list(enumerate(prepared.program.calls))):
        step = call.step
        for name in given_options(step):
            if name not in OPS[step.op].required and step.op != "tensordot":
                yield with_step(prepared.case, at, **{name: getattr(BLANK_STEP, name)})
        for change in _plainer(call):
            if any(getattr(step, name) != value for name, value in change.items()):
                yield with_step(prepared.case, at, **change)
        if step.op == "einsum" and call.wiring and len(step.args) > 1:
            yield from _without_an_operand(prepared.case, at, call)


def _plainer(call: Call) -> Iterator[dict[str, Any]]:
    step, wiring = call.step, call.wiring
    if step.ddof > 1:
        yield {"ddof": 1}
    if step.part:
        yield {"part": next(iter(PARTS))}
    if isinstance(step.axis, tuple):
        yield from ({"axis": axis} for axis in step.axis)
        for at in range(len(step.axis)) if len(step.axis) > 2 else ():
            yield {"axis": step.axis[:at] + step.axis[at + 1 :]}
    if wiring is None:
        return
    if step.axis is not None:
        axes = normal_axes(step.axis, call.ranks[0])
        yield {"axis": axes if isinstance(step.axis, tuple) else axes[0]}
        if isinstance(step.axis, tuple):
            yield {"axis": tuple(sorted(step.axis, key=lambda axis: axis % call.ranks[0]))}
    if step.op == "tensordot" and not isinstance(step.axes, int):
        left, right = paired_axes(step, call.ranks)
        yield {"axes": len(left)}
        if step.axes is not None:
            pairs = sorted(zip(left, right, strict=True))
            yield {"axes": (tuple(a for a, _ in pairs), tuple(b for _, b in pairs))}
    if step.op == "einsum":
        yield {"subscripts": wiring.subscripts}


def _without_an_operand(case: Case, at: int, call: Call) -> Iterator[Case]:
    assert call.wiring is not None
    terms, _, output = call.wiring.subscripts.partition("->")
    for drop in range(len(call.step.args)):
        kept = ",".join(term for index, term in enumerate(terms.split(",")) if index != drop)
        subscripts = f"{kept}->{''.join(letter for letter in output if letter in kept)}"
        args = call.step.args[:drop] + call.step.args[drop + 1 :]
        smaller = with_step(case, at, args=args, subscripts=subscripts)
        yield rebuilt(smaller, smaller.named_inputs(), smaller.named_steps())


def other_options(prepared: PreparedCase) -> Iterator[Case]:
    call, declared = prepared.program.calls[-1], OPS[prepared.case.op]
    changes: list[dict[str, Any]] = [{"keepdims": not call.step.keepdims}, {"ddof": 1}]
    if declared.family == "reduction":
        rank = call.ranks[0]
        changes += [{"axis": axis} for axis in (None, *range(rank), -1, -rank)]
        changes += [{"axis": tuple(range(rank))}] * (not declared.one_axis)
    if call.step.op == "tensordot" and call.wiring:
        changes.append({"axes": paired_axes(call.step, call.ranks)})
    for change in changes:
        if set(change) <= set(declared.options):
            yield with_step(prepared.case, -1, **change)


def with_op(prepared: PreparedCase, ops: Iterable[str]) -> Iterator[Case]:
    """The same operands under other ops."""
    case, call = prepared.case, prepared.program.calls[-1]
    for name in ops:
        op, options = OPS[name], given_options(call.step)
        if name == case.op or len(call.step.args) not in op.operands:
            continue
        variants = [{key: value for key, value in options.items() if key in op.options}]
        if name == "einsum" and call.wiring:
            variants = [{"subscripts": call.wiring.subscripts}]
        elif name == "tensordot":
            variants = [{"axes": 1}, {"axes": 0}]
            if case.op in ("dot", "inner"):
                variants.append({"axes": paired_axes(call.step, call.ranks)})
        for chosen in variants:
            tuple_axis = op.one_axis and isinstance(chosen.get("axis"), tuple)
            if set(op.required) <= set(chosen) and not tuple_axis:
                yield replace(case, steps=(*case.steps[:-1], Step(name, call.step.args, **chosen)))
