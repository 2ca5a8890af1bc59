"""Programs: a last step, the inputs and steps that feed it, and what they write in place."""

from dataclasses import replace as narrowed
from functools import cache

from hypothesis import strategies as st
from msgspec.structs import replace

from fuzzspec.errors import Unchecked
from fuzzspec.model.case import Case, Phase
from fuzzspec.model.dtypes import KIND
from fuzzspec.model.step import Step
from fuzzspec.ops import OPS
from fuzzspec.ops.parts.declaration import Op
from fuzzspec.ops.parts.drawing import Room, chance, dtypes_among, pick, weighted
from fuzzspec.program.calls import calls_of
from fuzzspec.program.defined import reached_by_gradients
from fuzzspec.program.editing import edited
from fuzzspec.program.scope import Scope
from fuzzspec.strategies.builder import Builder
from fuzzspec.strategies.effects import with_returns, with_write_back, with_writes
from fuzzspec.strategies.forms import Form
from fuzzspec.strategies.own_calls import own_call, with_cotangent

LENGTHS = weighted((1, 56), (2, 20), (3, 11), (4, 6), (5, 3), (7, 2), (9, 1), (12, 1))
# Rewrites and fusion are what a compiler adds, so it gets more chains.
COMPILED_LENGTHS = weighted((1, 3), (2, 5), (3, 5), (4, 3), (6, 2), (8, 1), (12, 1))
SOLID_RANKS = ((1,), (1, 2), (2,), (2, 3))
FORM_RANKS = (*SOLID_RANKS, range(8))


@st.composite
def programs(
    draw: st.DrawFn, op: str, scope: Scope, *, compiled: bool = False, form: Form | None = None
) -> Case:
    """Cases that end in `op`, or go on after it if it writes in place.

    Their sizes and values are still to be drawn.
    """
    declared = OPS[op]
    if declared.family == "own":
        return own_call(draw, declared, scope)
    phase = form.phase if form else _phase(draw, declared, scope)
    dtypes = _of_kinds(scope.dtypes, declared.kinds if phase == "forward" else "f") or scope.dtypes
    room = Room(scope.ranks, dtypes, form.dtype if form else draw(dtypes_among(dtypes)))
    steps = 1
    if form is None:
        steps = min(draw(COMPILED_LENGTHS if compiled else LENGTHS), scope.max_steps)
    elif compiled:
        steps += 2 * (bool(form.feeder) and not form.solid and draw(chance(0.4)))
        ranks = pick(draw, SOLID_RANKS if form.solid else FORM_RANKS)
        room.ranks = tuple(filter(scope.ranks.__contains__, ranks)) or scope.ranks
    if form and form.write:  # Nothing may write to elements that share their memory.
        scope = narrowed(scope, strides=tuple(x for x in scope.strides if x != "zero"))
    case = Builder(draw, scope, room, phase, steps - 1).program(declared, form)
    if phase != "forward":
        case = with_cotangent(draw, case, scope) if declared.own else case
        return _spelled(draw, _with_constants(draw, case), scope)
    share = 0.6 if declared.family == "write" else 0.2 if compiled else 0.08
    if form and form.write and scope.writes:
        case = with_write_back(draw, case, form.write.updated, scope)
    elif scope.writes and (form.in_place if form else draw(chance(share))):
        case = with_writes(draw, case, scope)
    return _spelled(draw, with_returns(draw, case), scope)


def _phase(draw: st.DrawFn, op: Op, scope: Scope) -> Phase:
    backward = scope.phases[1:]
    possible = all([backward, op.differentiable, "f" in op.kinds, _of_kinds(scope.dtypes, "f")])
    return pick(draw, backward) if possible and draw(chance(0.25)) else "forward"


@cache
def _of_kinds(dtypes: tuple[str, ...], kinds: str) -> tuple[str, ...]:
    return tuple(dtype for dtype in dtypes if KIND[dtype] in kinds)


def _with_constants(draw: st.DrawFn, case: Case) -> Case:
    """The inputs that no gradient reaches, and sometimes one more."""
    wanted = names = case.differentiated()
    if len(case.steps) > 1:
        try:
            reached = reached_by_gradients(calls_of(case))
        except Unchecked:
            return case
        wanted = [name for name in names if name in reached]
    if len(wanted) > 1 and draw(chance(0.2)):
        spared = pick(draw, wanted)
        wanted = [name for name in wanted if name != spared]
    inputs = (
        replace(x, constant=True) if name in names and name not in wanted else x
        for name, x in case.named_inputs().items()
    )
    return replace(case, inputs=tuple(inputs))


def _spelled(draw: st.DrawFn, case: Case, scope: Scope) -> Case:
    def spelled(step: Step) -> Step:
        ways = [via for via in scope.spellings.get(step.op, ()) if via != "out" or step.into]
        via = pick(draw, [None, *ways, *ways * bool(step.into)]) if ways else None
        return edited(step, via=via) if via else step

    return replace(case, steps=tuple(map(spelled, case.steps))) if scope.spellings else case
