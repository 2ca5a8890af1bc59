"""Fewer steps, and fewer ties between them."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice, takewhile

import numpy as np
from msgspec.structs import replace

from fuzzspec.execution.prepared import PreparedCase
from fuzzspec.model.case import PHASES, STEP_NAMES, Case, Input, Layout, step_behind
from fuzzspec.model.dtypes import Array, rounded_to
from fuzzspec.model.limits import MOST_INPUTS
from fuzzspec.model.recipes import literals_of
from fuzzspec.model.step import Step
from fuzzspec.ops import OPS
from fuzzspec.ops.parts.call import Call
from fuzzspec.program.calls import steering_values
from fuzzspec.program.editing import prefix, rebuilt, with_input, with_step

MOST_LITERALS = 4096
PLAIN_NUMBERS = (2, 1, 0, -1, 0.5)


def earlier_ends(case: Case) -> Iterator[Case]:
    """The case cut short, earliest cut first: the first one that fails is to blame."""
    for phase in PHASES[: PHASES.index(case.phase) + 1]:
        for length in range(1, len(case.steps) + (phase != case.phase)):
            yield replace(prefix(case, length), phase=phase)


def fewer_programs(case: Case) -> Iterator[Case]:
    """Of those in the same graph. An error of the whole graph may be due to any of them."""
    others, chunk = case.beside, len(case.beside)
    while chunk:
        for start in range(0, len(others), chunk):
            yield replace(case, beside=others[:start] + others[start + chunk :])
        chunk //= 2
    if others:
        yield replace(others[0], phase=case.phase, beside=others[1:])


def fewer_steps(prepared: PreparedCase, *, same_values: bool = False) -> Iterator[Case]:
    """With `same_values`, the steps that are left get the operands that they had."""
    case = prepared.case
    inputs, steps, calls = case.named_inputs(), case.named_steps(), prepared.program.calls[:-1]
    for call in reversed(calls):
        others = {name: step for name, step in steps.items() if name != step_behind(call.names[0])}
        if len(inputs) + len(call.names) <= MOST_INPUTS:
            results = zip(call.names, call.result_dtypes, strict=True)
            each = [_stand_ins(prepared, call, name, dtype) for name, dtype in results]
            for stand_ins in islice(zip(*each, strict=True), int(same_values), None):
                yield rebuilt(case, inputs | dict(zip(call.names, stand_ins, strict=True)), others)
        for arg in dict.fromkeys(
            name for name in call.step.names if name not in steering_values(case)
        ):
            if same_values and not _changes_nothing(prepared, call):
                break
            bypass = dict.fromkeys(call.names, arg)
            yield rebuilt(case, inputs, {name: x.renamed(bypass) for name, x in others.items()})


def _changes_nothing(prepared: PreparedCase, call: Call) -> bool:
    forward = prepared.expectation.forward
    operands = forward.operands[prepared.program.calls.index(call)]
    result = forward.values[call.names[0]].estimate.value
    return len(operands) == 1 and np.array_equal(operands[0].value, result, equal_nan=True)


def _stand_ins(prepared: PreparedCase, call: Call, name: str, dtype: str) -> Iterator[Input]:
    """Inputs that could take the place of a result: plain, with its values, and in its layout."""
    exact = plain = Input(call.shape, dtype)
    yield plain
    value = prepared.expectation.forward.values[name].estimate.value
    if value.size <= MOST_LITERALS:
        exact = replace(plain, values=literals_of(rounded_to(value, dtype)))
        yield exact
    layouts = dict.fromkeys(_layouts_left_by(call, prepared.case, value))
    yield from (replace(exact, layout=layout) for layout in layouts)


def _layouts_left_by(call: Call, case: Case, reference: Array) -> Iterator[Layout]:
    rank = len(call.shape)
    for name, operand in case.named_inputs().items():
        # Libraries lay a new tensor out in the order of an operand.
        if name in call.step.names and operand.layout.order and len(operand.shape) == rank:
            yield Layout(operand.layout.order)
    permuted = call.op.family == "contraction" or any(x.layout.order for x in case.inputs)
    if rank > 1 and permuted:
        yield Layout(tuple(reversed(range(rank))))
    if not reference.flags.c_contiguous:  # As NumPy left it.
        yield Layout(tuple(np.argsort(-np.abs(reference.strides), stable=True).tolist()))
    if call.aliases == "always" and call.wiring and len(call.wiring.kept) == rank:
        yield Layout(tuple(np.argsort(call.wiring.kept).tolist()))  # Axes of length 1 move too.
    strides = [call.op.leaves]
    if call.aliases != "never":  # A view passes on the strides that it is given.
        strides += [OPS[step.op].leaves for step in case.steps[:-1]]
        strides += [stride for x in case.inputs for stride in x.layout.strides]
        if any("index" in OPS[step.op].options for step in case.steps[:-1]):
            strides += ["offset", "step", "reversed"]  # A slice can leave any of them.
    for stride in dict.fromkeys(x for x in strides if x and x != "dense"):
        for axis in range(rank):
            yield Layout((), tuple(stride if at == axis else "dense" for at in range(rank)))
    if call.op.family == "broadcast" and rank:
        source = (1,) * (rank - call.ranks[0]) + call.operands[0].shape
        yield Layout((), tuple("zero" if length == 1 else "dense" for length in source))


def with_plain_consumers(case: Case) -> Iterator[Case]:
    """A step can go wrong in a way that any later step reveals, and none is to blame for."""
    *_, last = steps = case.named_steps()
    feeders = [name for name in case.steps[-1].names if step_behind(name) in steps]
    for op in OPS.values():
        for feeder in feeders if op.plain_consumer is not None else ():
            consumer = op.step((feeder, *(op.plain_consumer or ())))
            yield rebuilt(case, case.named_inputs(), {**steps, last: consumer})


def plainer_consumers(case: Case, among: Iterable[str]) -> Iterator[Case]:
    plainer = takewhile(lambda other: other.op != case.op, with_plain_consumers(case))
    return (other for other in plainer if other.op in among)


def swapped_operands(case: Case) -> Iterator[Case]:
    if len(args := case.steps[-1].args) == 2 and _commutes_in_form(case.steps[-1]):
        yield with_step(case, -1, args=args[::-1])


def _commutes_in_form(step: Step) -> bool:
    first, second = OPS[step.op].operands[:2]
    return (first.number, first.steering_dtype) == (second.number, second.steering_dtype)


def plainer_numbers(case: Case) -> Iterator[Case]:
    return _with_numbers(
        case, lambda old: takewhile(lambda new: repr(new) != repr(old), PLAIN_NUMBERS)
    )


def other_numbers(case: Case) -> Iterator[Case]:
    return _with_numbers(case, lambda old: (3, *PLAIN_NUMBERS))


def _with_numbers(case: Case, choices: Callable[[float], Iterable[float]]) -> Iterator[Case]:
    for at, step in enumerate(case.steps):
        for place, arg in enumerate(step.args):
            for number in () if isinstance(arg, str) else choices(arg):
                yield with_step(
                    case, at, args=(*step.args[:place], number, *step.args[place + 1 :])
                )


def numbers_as_inputs(prepared: PreparedCase) -> Iterator[Case]:
    """A Python number becomes a 0-d tensor, with the dtype of the other operand."""
    case = prepared.case
    inputs, steps = case.named_inputs(), case.named_steps()
    for (name, step), call in zip(steps.items(), prepared.program.calls, strict=True):
        dtype = min(call.dtypes, default=call.dtype)
        for at, arg in enumerate(step.args):
            if not isinstance(arg, str) and len(inputs) < MOST_INPUTS:
                with np.errstate(all="ignore"):
                    tensor = Input((), dtype, literals_of(rounded_to(np.array(arg), dtype)))
                edit = step.with_args((*step.args[:at], "number", *step.args[at + 1 :]))
                yield rebuilt(case, {**inputs, "number": tensor}, {**steps, name: edit})


def not_written(case: Case) -> Iterator[Case]:
    """With the last result in a new array."""
    if case.steps[-1].into:
        yield _tidied(with_step(case, -1, into=None))


def _tidied(case: Case) -> Case:
    return rebuilt(case, case.named_inputs(), case.named_steps())


def plainer_effects(case: Case) -> Iterator[Case]:
    """Fewer results and writes, every gradient, and a number after its tensor."""
    edits = [
        replace(case, returns=tuple(other for other in case.returns if other != name))
        for name in case.returns
    ]
    if len(edits) > 1:
        edits.insert(0, replace(case, returns=()))
    for at, step in enumerate(case.steps):
        if step.into:
            edits.append(with_step(case, at, into=None))
            if later := case.steps[at + 1 :]:  # They read its result in place of what it wrote to.
                later = tuple(x.renamed({step.into: STEP_NAMES[at]}) for x in later)
                edits.append(replace(case, steps=edits[-1].steps[: at + 1] + later))
        if len(step.args) == 2 and not isinstance(step.args[0], str):
            edits.append(with_step(case, at, args=step.args[::-1]))
    edits += [
        with_input(case, at, constant=False) for at, x in enumerate(case.inputs) if x.constant
    ]
    return map(_tidied, edits)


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
                copy = step.with_args((*step.args[:at], "copy", *step.args[at + 1 :]))
                yield rebuilt(case, {**inputs, "copy": inputs[arg]}, {**steps, name: copy})
            if arg in inputs:
                seen.add(arg)
