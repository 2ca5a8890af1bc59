"""What a program does beside giving its last result: it writes in place, and returns others."""

from contextlib import suppress

from hypothesis.strategies import DrawFn
from msgspec.structs import replace

from fuzzspec.errors import Unchecked
from fuzzspec.model.case import STEP_NAMES, Case, Input
from fuzzspec.model.limits import MOST_INPUTS
from fuzzspec.model.step import Argument
from fuzzspec.ops import OPS
from fuzzspec.ops.parts.call import Call, Operand
from fuzzspec.ops.parts.drawing import Room, below, chance, pick
from fuzzspec.ops.parts.index import array_count
from fuzzspec.program.aliases import written_inputs
from fuzzspec.program.calls import calls_of, steering_values
from fuzzspec.program.editing import edited, rebuilt
from fuzzspec.program.scope import Scope
from fuzzspec.strategies.feeders import feeders_of, is_update
from fuzzspec.strategies.layouts import draw_layout
from fuzzspec.strategies.write_backs import Updated

LONG = 6  # Steps. Bounds grow along a chain, so its early results are compared too.


def with_returns(draw: DrawFn, case: Case) -> Case:
    if len(case.steps) < 3 or not (len(case.steps) >= LONG or draw(chance(0.3))):
        return case
    earlier = list(case.named_steps().items())[:-1]
    names = tuple(name for name, step in earlier if not step.into and draw(chance(0.4)))
    return _if_agreed(replace(case, returns=names), case)


def with_writes(draw: DrawFn, case: Case, scope: Scope) -> Case:
    """Some steps write over an operand or into a buffer, and some values are updated in between."""
    with suppress(Unchecked):
        if not all(call.wiring and not call.wiring.ragged for call in calls_of(case)):
            return case
        last = len(case.steps) - 1
        for at in range(last + 1):
            writes = OPS[case.steps[at].op].family == "write"
            if draw(
                chance(0.95 if writes and at == last else 0.6 if writes or at == last else 0.15)
            ):
                case = _if_agreed(_in_place(draw, case, at, scope), case)
        goes_on = bool(case.steps[-1].into) and OPS[case.op].family == "write"
        for _ in range(pick(draw, (0, 1, 1, 2))):
            if len(case.steps) < scope.max_steps:
                at = (
                    len(case.steps)
                    if goes_on and draw(chance(0.75))
                    else draw(below(len(case.steps)))
                )
                case = _if_agreed(_with_update(draw, case, at, scope), case)
    return case


def with_write_back(draw: DrawFn, case: Case, updated: Updated, scope: Scope) -> Case:
    """Its first step reads a part, and its last one now writes that in place."""
    with suppress(Unchecked):
        case = _if_agreed(_in_place(draw, case, len(case.steps) - 1, scope), case)
        if updated and case.steps[-1].into and len(case.steps) < scope.max_steps:
            name = case.steps[0 if updated == "source" else -1].names[0]
            case = _if_agreed(_with_update(draw, case, len(case.steps), scope, name), case)
    return case


def _if_agreed(edit: Case, before: Case) -> Case:
    try:
        written_inputs(edit, calls_of(edit))
    except Unchecked:
        return before
    return edit


def _writable(case: Case, calls: list[Call]) -> dict[str, Operand]:
    """Those whose values may be any. A 0-d result is a scalar in NumPy."""
    values = {
        n: Operand(x.shape, x.dtype)
        for n, x in case.named_inputs().items()
        if not (x.within or x.made)
    }
    values |= {
        call.names[0]: Operand(call.shape, call.result_dtypes[0]) for call in calls if call.shape
    }
    steering = steering_values(case)
    return {name: value for name, value in values.items() if name not in steering}


def _in_place(draw: DrawFn, case: Case, at: int, scope: Scope) -> Case:
    calls, inputs, steps = calls_of(case), case.named_inputs(), case.named_steps()
    call, name = calls[at], STEP_NAMES[at]
    result, into = Operand(call.shape, call.result_dtypes[0]), str((*call.step.args, "")[0])
    if call.names[1:] or call.op.final:
        return case
    if _writable(case, calls).get(into) != result or (
        call.op.family != "write" and draw(chance(0.3))
    ):
        if call.op.family == "write" or call.aliases != "never" or len(inputs) >= MOST_INPUTS:
            return case
        into = "buffer"
        inputs[into] = Input(
            result.shape, result.dtype, layout=draw_layout(draw, len(result.shape), scope)
        )
    return rebuilt(case, inputs, steps | {name: edited(call.step, into=into)})


def _with_update(draw: DrawFn, case: Case, at: int, scope: Scope, of: str = "") -> Case:
    """Before step number `at`, of the named value or any that an earlier step has read or given."""
    values, steps = _writable(case, calls_of(case)), list(case.named_steps().items())
    seen = [x for name, step in steps[:at] for x in (*step.names, name) if x != step.into]
    names = [
        name
        for name in ([of] if of else seen or case.steps[0].names)
        if name in values and values[name].dtype != "bool"
    ]
    if not names:
        return case
    name = pick(draw, names)
    shape, dtype, _ = values[name]
    usable = feeders_of(scope.ops, dtype, False)
    ops = [op for op in usable if is_update(op) or (op.reads and op.exact and shape and not of)]
    if not ops:
        return case
    op = pick(draw, ops)
    options = {
        key: x.draw(draw, (len(shape),), Room((), (), dtype)) for key, x in op.options.items()
    }
    if op.reads and array_count(options["index"]):
        return case
    alike = [other for other in names if values[other] == values[name] and not op.reads]
    others: list[Argument] = [2, 1, 3, 2, *alike[:2]]
    update = op.step((name, pick(draw, others)), name, **options)
    return rebuilt(case, case.named_inputs(), dict([*steps[:at], ("update", update), *steps[at:]]))
