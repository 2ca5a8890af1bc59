"""Cases for which NumPy's answer is no standard that a framework has to meet."""

from collections.abc import Iterator, Sequence

from fuzzspec.errors import Unchecked
from fuzzspec.model.case import Case
from fuzzspec.model.dtypes import KIND
from fuzzspec.model.step import Argument
from fuzzspec.ops.parts.call import Call
from fuzzspec.ops.parts.options import NO_PROMOTION
from fuzzspec.program.aliases import written_inputs
from fuzzspec.program.contracts import require_declared


def require_defined(case: Case, calls: Sequence[Call]) -> None:
    for call in calls:
        for reason in filter(None, doubts_about(call)):
            raise Unchecked(reason)
    require_declared(case, calls[-1])
    inputs = case.named_inputs()
    if any(x.overlaps and not x.can_overlap(inputs[x.overlaps]) for x in case.inputs):
        raise Unchecked("an input does not fit the buffer that it overlaps")
    writes = any(step.into for step in case.steps)
    if (len(calls) > 1 or writes) and any(call.wiring is None for call in calls):
        raise Unchecked("NumPy refuses a step of the chain")
    written_inputs(case, calls)
    if case.phase == "forward":
        return
    kinds = {KIND[dtype] for call in calls for dtype in (call.dtype, *call.dtypes)}
    if "c" in kinds or KIND[calls[-1].dtype] != "f" or not case.differentiated():
        raise Unchecked("gradients are checked for real floating-point inputs only")
    if calls[-1].wiring is None or not reached_by_gradients(calls) >= {*case.differentiated()}:
        raise Unchecked("the step has no gradient")
    if writes or case.returns:
        raise Unchecked("gradients are checked only of a last step, with no write in place")


def reached_by_gradients(calls: Sequence[Call]) -> set[Argument]:
    """The values that the last step's gradient flows back to."""
    reached: set[Argument] = set(calls[-1].names)
    for call in reversed(calls):
        if not reached.isdisjoint(call.names):
            if not call.differentiable and KIND[call.result_dtypes[0]] == "f":
                return set()  # Frameworks refuse, even if the gradient has another way.
            if call.differentiable and KIND[call.dtype] == "f":
                pairs = zip(call.step.args, call.op.operands, strict=False)
                reached.update(arg for arg, domain in pairs if not domain.steering_dtype)
    return reached


def doubts_about(call: Call) -> Iterator[str | None]:
    op = call.op
    if call.wiring is None and op.family in ("write", "view", "copy", "constant"):
        yield "the axes do not fit the operand"
    if call.wiring is None and op.family == "reduction" and not call.ranks[0]:
        yield "NumPy lets some reductions name an axis of a 0-d array, and others not"
    for operand, domain in zip(call.operands, op.operands, strict=False):
        if operand.scalar is not None:
            far = operand.scalar in domain.far_numbers and call.dtypes.isdisjoint(
                ["bool", "uint64"]
            )
            yield None if call.holds(operand.scalar) or far else NO_PROMOTION
        elif domain.ordered and KIND[operand.dtype] == "c":
            yield "complex numbers have no agreed order"
        elif KIND[operand.dtype] not in domain.kinds:
            yield f"{op.name} has no agreed meaning for an operand of {operand.dtype}"
    yield from (rule.reason for rule in op.undefined if rule.when(call))
    if KIND[call.dtype] not in op.kinds and not (call.step.dtype and op.operands):
        yield f"{op.name} has no agreed meaning in {call.dtype}"
    for name, value in call.step.options.items():
        yield op.options[name].undefined(value, call)
