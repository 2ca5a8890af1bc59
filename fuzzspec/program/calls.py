"""The shapes and dtypes that flow through a case, worked out without any values."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from fuzzspec.errors import Unchecked
from fuzzspec.model import limits
from fuzzspec.model.case import STEP_NAMES, Case, Phase
from fuzzspec.model.lengths import Shape
from fuzzspec.model.step import Step
from fuzzspec.model.wiring import Malformed
from fuzzspec.ops import OPS
from fuzzspec.ops.parts.call import Call, Operand
from fuzzspec.ops.parts.options import Lengths
from fuzzspec.program.semantics import NUMPY, Semantics


def calls_of(
    case: Case, semantics: Semantics = NUMPY, retyped: Mapping[int, str] | None = None
) -> list[Call]:
    """`retyped` gives the steps at some positions another dtype to compute in."""
    known = {name: Operand(x.shape, x.dtype) for name, x in case.named_inputs().items()}
    calls: list[Call] = []
    for name, step in zip(STEP_NAMES, case.steps, strict=False):
        operands = tuple(
            known[arg] if isinstance(arg, str) else Operand((), "", arg) for arg in step.args
        )
        call = call_of(name, step, operands, semantics, case.phase)
        if retyped and len(calls) in retyped:
            call = replace(call, dtype=retyped[len(calls)])
        calls.append(call)
        for result, dtype in zip(call.names, call.result_dtypes, strict=True):
            known[result] = Operand(call.shape, dtype)
    return calls


def call_of(
    name: str, step: Step, operands: tuple[Operand, ...], semantics: Semantics, phase: Phase
) -> Call:
    op, meant = OPS[step.op], semantics.restated(step)
    if op.own and phase != "forward":
        op = op.own.for_gradients or op
    data = [
        x for x, domain in zip(operands, op.operands, strict=False) if not domain.steering_dtype
    ]
    data = data or list(operands[:1] * (op.family == "own"))  # Its declaration may have changed.
    dtypes = {operand.dtype for operand in data if operand.scalar is None}
    shapes = [operand.shape for operand in operands]
    try:
        wiring = op.shapes.wiring(tuple(map(len, shapes)), meant.options)
    except Malformed:
        wiring = None
    shape = wiring.result_shape(shapes) if wiring else ()
    if any(isinstance(n, str) and len(n) > limits.LONGEST_RESULT_LENGTH for n in shape):
        raise Unchecked("a result's length has too many factors")
    dtype, names = semantics.result_dtype(step, data), op.value_names(name)
    index_dtype = "int32" if step.op in semantics.narrow_indices else "int64"
    return Call(op, step, meant, names, operands, dtypes, dtype, wiring, shape, index_dtype)


def concrete_options(step: Step, case: Case) -> dict[str, Any]:
    declared = OPS[step.op].options
    return {
        name: case.concrete(value)
        if isinstance(declared[name], Lengths)
        else declared[name].for_call(value)
        for name, value in step.options.items()
    }


def stated_shapes(step: Step) -> dict[str, Shape]:
    """The options that hold lengths."""
    declared = OPS[step.op].options
    return {name: x for name, x in step.options.items() if isinstance(declared[name], Lengths)}


def steering_values(case: Case) -> set[Any]:
    """The values that serve as an index or a mask, and so have a dtype of their own."""
    return {
        arg
        for step in case.steps
        for arg, domain in zip(step.args, OPS[step.op].operands, strict=False)
        if domain.steering_dtype
    }


def all_shapes(case: Case, calls: Sequence[Call]) -> list[Shape]:
    parts = filter(None, map(Call.written_shape, calls))
    return [*(operand.shape for operand in case.inputs), *(call.shape for call in calls), *parts]


def largest_tensor(case: Case, calls: Sequence[Call]) -> int:
    """Its elements. An empty axis counts as 1, as loops still run."""
    shapes = map(case.concrete, all_shapes(case, calls))
    return max(math.prod(max(length, 1) for length in shape) for shape in shapes)


def most_work(case: Case, calls: Sequence[Call]) -> int:
    return max(case.size_of(call.work()) for call in calls)


def excess_of(case: Case, calls: Sequence[Call]) -> str:
    """What is past a limit on size, if anything is."""
    most_elements = limits.MOST_LARGE_ELEMENTS if case.large else limits.MOST_ELEMENTS
    most_products = limits.MOST_LARGE_WORK if case.large else limits.MOST_WORK
    for what, count, most in (
        ("a tensor of {} elements", largest_tensor(case, calls), most_elements),
        ("a contraction of {} products", most_work(case, calls), most_products),
    ):
        if count > most:
            size = f"{count:,}" if count <= limits.INT64 else "countless"
            return f"{what.format(size)} is past the limit of {most:,}"
    return ""
