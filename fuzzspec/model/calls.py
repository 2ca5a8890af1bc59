"""Steps with the shapes and dtypes that flow through them, worked out without any values."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from fuzzspec.model.case import STEP_NAMES, Case, Shape, Step, product_of
from fuzzspec.model.dtypes import INEXACT, KIND, extremes
from fuzzspec.model.ops import OPS
from fuzzspec.model.semantics import NUMPY, Operand, Semantics, Unchecked
from fuzzspec.model.wiring import Malformed, Wiring, wiring_of

REAL_PART = {"complex64": "float32", "complex128": "float64"}
KIND_ORDER = {"b": 0, "u": 1, "i": 1, "f": 2, "c": 3}


@dataclass(slots=True)
class Call:
    step: Step
    operands: tuple[Operand, ...]
    dtype: str  # What the step computes in.
    wiring: Wiring | None  # None where the options do not fit, so that NumPy refuses.
    shape: Shape

    @property
    def ranks(self) -> tuple[int, ...]:
        return tuple(len(operand.shape) for operand in self.operands)

    @property
    def dtypes(self) -> set[str]:
        return {operand.dtype for operand in self.operands if operand.scalar is None}

    @property
    def result(self) -> Operand:
        spread = self.step.op in ("var", "std")
        return Operand(self.shape, REAL_PART.get(self.dtype, self.dtype) if spread else self.dtype)

    def work(self) -> Shape:
        """Lengths whose product is the number of terms that the step combines."""
        if self.wiring is None or OPS[self.step.op].family != "contraction":
            return self.shape
        return tuple(self.wiring.lengths([operand.shape for operand in self.operands]).values())


def call_of(step: Step, operands: Sequence[Operand], semantics: Semantics = NUMPY) -> Call:
    dtype = semantics.result_dtype(step, operands)
    shapes = [operand.shape for operand in operands]
    try:
        wiring = wiring_of(semantics.restated(step), tuple(map(len, shapes)))
    except Malformed:
        return Call(step, tuple(operands), dtype, None, ())
    shape = step.shape
    if shape is None:
        lengths = wiring.lengths(shapes)
        shape = tuple(
            lengths[axis[0]] if len(axis) == 1 else product_of(lengths[label] for label in axis)
            for axis in wiring.result
        )
    return Call(step, tuple(operands), dtype, wiring, shape)


def calls_of(case: Case, semantics: Semantics = NUMPY) -> list[Call]:
    known = {name: Operand(x.shape, x.dtype) for name, x in case.named_inputs().items()}
    calls = []
    for name, step in zip(STEP_NAMES, case.steps, strict=False):
        operands = [
            known[arg] if isinstance(arg, str) else Operand((), "", arg) for arg in step.args
        ]
        calls.append(call_of(step, operands, semantics))
        known[name] = calls[-1].result
    return calls


def all_shapes(case: Case, calls: Sequence[Call]) -> list[Shape]:
    return [operand.shape for operand in case.inputs] + [call.shape for call in calls]


def largest_tensor(case: Case, calls: Sequence[Call]) -> int:
    """Elements of the largest input or result. An empty axis counts as 1, as loops still run."""
    shapes = map(case.concrete, all_shapes(case, calls))
    return max(math.prod(max(length, 1) for length in shape) for shape in shapes)


def most_work(case: Case, calls: Sequence[Call]) -> int:
    return max(math.prod(case.concrete(call.work())) for call in calls)


def require_defined(case: Case, calls: Sequence[Call]) -> None:
    """Raise Unchecked where NumPy's answer is no standard that a framework has to meet."""
    for call in calls:
        _require_defined_call(call)
    inputs = case.named_inputs()
    if any(x.overlaps and not x.can_overlap(inputs[x.overlaps]) for x in case.inputs):
        raise Unchecked("an input does not fit the buffer that it overlaps")
    if len(calls) > 1 and any(call.wiring is None for call in calls):
        raise Unchecked("NumPy refuses a step of the chain")
    if case.phase == "forward":
        return
    dtypes = [operand.dtype for operand in case.inputs] + [call.dtype for call in calls]
    if any(KIND[dtype] != "f" for dtype in dtypes) or not case.inputs:
        raise Unchecked("gradients are checked for real floating-point inputs only")
    if not OPS[case.op].differentiable or calls[-1].wiring is None:
        raise Unchecked("the step has no gradient")


def _require_defined_call(call: Call) -> None:
    op = OPS[call.step.op]
    if call.wiring is None and op.family in ("write", "view"):
        raise Unchecked("the axes do not fit the operand")
    if op.ordered and KIND[call.operands[0].dtype] == "c":
        raise Unchecked("complex numbers have no agreed order")
    if op.name in ("subtract", "negative") and "bool" in call.dtypes:
        raise Unchecked("bool has no negative")
    if op.name == "mean" and call.dtype not in INEXACT:
        raise Unchecked("a mean in an integer dtype has no agreed rounding")
    if op.family == "write" and len(call.dtypes) > 1:
        raise Unchecked("a write has no agreed cast")
    if call.step.dtype and any(
        KIND_ORDER[KIND[dtype]] > KIND_ORDER[KIND[call.dtype]] for dtype in call.dtypes
    ):
        raise Unchecked("dtype= of a lower kind has no agreed cast")
    for number in [call.step.fill_value, *(operand.scalar for operand in call.operands)]:
        if number is not None and not _holds(call, number):
            raise Unchecked("a Python number that the dtype cannot hold has no agreed promotion")


def _holds(call: Call, number: float) -> bool:
    if call.dtype == "bool" or "bool" in call.dtypes:
        return call.step.op == "full" and number in (0, 1)
    low, high = extremes(call.dtype)
    return low <= number <= high and (isinstance(number, int) or call.dtypes <= INEXACT)
