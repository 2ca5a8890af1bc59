"""Cases for which NumPy's answer is no standard that a framework has to meet."""

from collections.abc import Iterator, Sequence

from fuzzspec.errors import Unchecked
from fuzzspec.model.case import Case
from fuzzspec.model.dtypes import KIND
from fuzzspec.ops.parts.call import Call
from fuzzspec.ops.parts.options import NO_PROMOTION
from fuzzspec.program.aliases import written_inputs


def require_defined(case: Case, calls: Sequence[Call]) -> None:
    for call in calls:
        for reason in filter(None, _doubts(call)):
            raise Unchecked(reason)
    inputs = case.named_inputs()
    if any(x.overlaps and not x.can_overlap(inputs[x.overlaps]) for x in case.inputs):
        raise Unchecked("an input does not fit the buffer that it overlaps")
    writes = any(step.into for step in case.steps)
    if (len(calls) > 1 or writes) and any(call.wiring is None for call in calls):
        raise Unchecked("NumPy refuses a step of the chain")
    written_inputs(case)
    if case.phase == "forward":
        return
    dtypes = [dtype for call in calls for dtype in (call.dtype, *call.dtypes)]
    if any(KIND[dtype] != "f" for dtype in dtypes) or not case.differentiated():
        raise Unchecked("gradients are checked for real floating-point inputs only")
    if not calls[-1].op.differentiable or calls[-1].wiring is None:
        raise Unchecked("the step has no gradient")
    if writes or case.returns:
        raise Unchecked("gradients are checked only of a last step, with no write in place")


def _doubts(call: Call) -> Iterator[str | None]:
    op = call.op
    if call.wiring is None and op.family in ("write", "view", "copy"):
        yield "the axes do not fit the operand"
    for operand, domain in zip(call.operands, op.operands, strict=False):
        if operand.scalar is not None:
            yield None if call.holds(operand.scalar) else NO_PROMOTION
        elif domain.ordered and KIND[operand.dtype] == "c":
            yield "complex numbers have no agreed order"
        elif KIND[operand.dtype] not in domain.kinds:
            yield f"{op.name} has no agreed meaning for an operand of {operand.dtype}"
    yield from (rule.reason for rule in op.undefined if rule.when(call))
    for name, value in call.step.options.items():
        yield op.options[name].undefined(value, call)
