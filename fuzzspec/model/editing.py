"""Edits that keep a case's names and positions consistent."""

from collections.abc import Callable, Mapping
from typing import Any

from msgspec.structs import replace

from fuzzspec.model.arrays import input_arrays
from fuzzspec.model.case import (
    INPUT_NAMES,
    SIZE_INDEX,
    STEP_NAMES,
    Case,
    Input,
    Length,
    Shape,
    Step,
    factors_of,
    product_of,
    size_names,
)
from fuzzspec.model.recipes import literals_of


def with_input(case: Case, at: int, **changes: Any) -> Case:
    changed = replace(case.inputs[at], **changes)
    return replace(case, inputs=(*case.inputs[:at], changed, *case.inputs[at + 1 :]))


def with_inputs(case: Case, **changes: Any) -> Case:
    return replace(case, inputs=tuple(replace(operand, **changes) for operand in case.inputs))


def with_step(case: Case, at: int, **changes: Any) -> Case:
    steps = list(case.steps)
    steps[at] = replace(steps[at], **changes)
    return replace(case, steps=tuple(steps))


def with_sizes(case: Case, lengths: Mapping[int, int]) -> Case:
    return replace(case, sizes=tuple(lengths.get(at, old) for at, old in enumerate(case.sizes)))


def with_shapes(case: Case, change: Callable[[Shape], Shape]) -> Case:
    inputs = tuple(replace(x, shape=change(x.shape)) for x in case.inputs)
    steps = tuple(s if s.shape is None else replace(s, shape=change(s.shape)) for s in case.steps)
    return replace(case, inputs=inputs, steps=steps)


def with_lengths_replaced(case: Case, new: Mapping[Any, Length]) -> Case:
    def replaced(length: Length) -> Length:
        return new.get(length) or product_of(new.get(part, part) for part in factors_of(length))

    return with_shapes(case, lambda shape: tuple(map(replaced, shape)))


def with_compact_sizes(case: Case) -> Case:
    """Only the sizes in use, numbered in order of appearance."""
    shapes = [x.shape for x in case.inputs] + [step.shape or () for step in case.steps]
    used = list(dict.fromkeys(name for shape in shapes for name in size_names(shape)))
    new = dict(zip(used, SIZE_INDEX, strict=False))
    sizes = tuple(case.sizes[SIZE_INDEX[name]] for name in used)
    if any(old != name for old, name in new.items()):
        case = with_lengths_replaced(case, new)
    return replace(case, sizes=sizes)


def with_concrete_sizes(case: Case) -> Case:
    return replace(with_shapes(case, case.concrete), sizes=())


def with_literals(case: Case, most: int) -> Case:
    """The values of each input of at most `most` elements written out."""
    inputs = tuple(
        replace(operand, values=literals_of(array))
        if array.size <= most and not operand.overlaps
        else operand
        for operand, array in zip(case.inputs, input_arrays(case).values, strict=True)
    )
    return replace(case, inputs=inputs)


def rebuilt(case: Case, inputs: Mapping[str, Input], steps: Mapping[str, Step]) -> Case:
    """The case from parts under any names, without those that the last step does not need."""
    needed = {list(steps)[-1]}
    for name, step in reversed(list(steps.items())):
        if name in needed:
            needed.update(arg for arg in step.args if isinstance(arg, str))
    steps = {name: step for name, step in steps.items() if name in needed}
    used = [arg for step in steps.values() for arg in step.args if isinstance(arg, str)]
    order = sorted(set(used) & set(inputs), key=lambda n: (bool(inputs[n].overlaps), used.index(n)))
    new: dict[Any, Any] = dict(zip(order, INPUT_NAMES, strict=False))
    new.update(zip(steps, STEP_NAMES, strict=False))
    return with_compact_sizes(
        replace(
            case,
            inputs=tuple(replace(inputs[n], overlaps=new.get(inputs[n].overlaps)) for n in order),
            steps=tuple(
                replace(step, args=tuple(new.get(arg, arg) for arg in step.args))
                for step in steps.values()
            ),
        )
    )


def prefix(case: Case, length: int) -> Case:
    """The case that ends at its step number `length`."""
    steps = dict(zip(STEP_NAMES[:length], case.steps, strict=False))
    return rebuilt(case, case.named_inputs(), steps)
