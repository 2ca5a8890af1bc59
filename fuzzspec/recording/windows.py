"""A run of recorded steps as a case. What came before it is given as inputs, as it really was."""

from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np
from msgspec.structs import replace

from fuzzspec.errors import Unchecked, UsageError
from fuzzspec.model.case import Case, Input, Phase, step_behind
from fuzzspec.model.dtypes import Array
from fuzzspec.model.lengths import Length
from fuzzspec.model.limits import MOST_INPUTS
from fuzzspec.program.calls import calls_of, excess_of
from fuzzspec.program.editing import cropped, rebuilt, with_input, with_sizes
from fuzzspec.program.validation import validate
from fuzzspec.recording.lengths import with_related_lengths
from fuzzspec.recording.steps import Program


class Window:
    def __init__(
        self, program: Program, last: str, width: int, returns: Sequence[str] = ()
    ) -> None:
        self.names = _needed(program, last, returns)[-width:]
        steps = {name: program.steps[name].step for name in self.names}
        self.tensors = {
            value: tensor
            for name in reversed(self.names)
            for value, tensor in program.steps[name].operands.items()
            if step_behind(value) not in steps
        }
        self.returns = tuple(dict.fromkeys(x for x in returns if step_behind(x) in self.names[:-1]))
        if len(self.tensors) > MOST_INPUTS:
            raise Unchecked(f"it has more than {MOST_INPUTS} inputs")
        inputs = {
            name: Input(x.array.shape, x.dtype, layout=x.layout, constant=not x.wants_gradient)
            for name, x in self.tensors.items()
        }
        used = dict.fromkeys(name for step in steps.values() for name in step.names)
        self._arrays = [self.tensors[name].array for name in used if name in inputs]
        case = rebuilt(Case((), (), returns=self.returns), inputs, steps)
        self._case = _with_domains(with_related_lengths(case), self._arrays)

    @property
    def is_too_large(self) -> bool:
        return bool(excess_of(self._case, calls_of(self._case)))

    def case(self, phase: Phase, static: bool, *, scaled: bool) -> Case:
        inputs = (replace(x, constant=x.constant and phase != "forward") for x in self._case.inputs)
        case = replace(self._case, inputs=tuple(inputs), phase=phase, static=static)
        if scaled:
            case = next((x for x in _halved(case) if not excess_of(x, calls_of(x))), case)
        case = replace(case, large=bool(excess_of(case, calls_of(case))))
        try:
            validate(case)
        except UsageError as problem:
            raise Unchecked(str(problem).rstrip(".")) from None
        return cropped(case, self._arrays)


def _needed(program: Program, last: str, returns: Sequence[str]) -> list[str]:
    """With every write before it, since one may reach it through a view."""
    names = list(program.steps)
    wanted, needed = {last, *map(step_behind, returns)}, []
    for name in reversed(names[: names.index(last) + 1]):
        step = program.steps[name].step
        if name in wanted or step.into:
            needed.append(name)
            wanted.update(map(step_behind, step.names))
    return needed[::-1]


def _halved(case: Case) -> Iterator[Case]:
    yield case
    while (longest := max(case.sizes, default=0)) > 1:
        yield (case := with_sizes(case, {case.sizes.index(longest): (longest + 1) // 2}))


def _with_domains(case: Case, arrays: list[Array]) -> Case:
    """So that an index stays in range when its axis shrinks, and sorted values stay sorted."""
    inputs = list(case.named_inputs())
    for call in filter(lambda call: call.wiring, calls_of(case)):
        shapes = [operand.shape for operand in call.operands]
        for arg, domain in zip(call.step.args, call.op.operands, strict=False):
            if arg in inputs:
                at = inputs.index(str(arg))
                held = domain.holding(call.options, shapes, case.inputs[at].dtype)
                if held and held.made == "sorted":
                    case = with_input(case, at, made=held.made)
                elif held and held.within and held.made == "signed" and arrays[at].size:
                    (length,) = case.concrete((cast(Length, held.within[1]),))
                    if -length <= np.min(arrays[at]) and np.max(arrays[at]) < length:
                        case = with_input(case, at, within=held.within, made=held.made)
    return case
