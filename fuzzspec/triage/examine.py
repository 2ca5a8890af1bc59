"""Tests the claim that covers a failure: without what the claim needs, the case has to pass."""

import contextlib
import re
from collections.abc import Iterator

from msgspec.structs import replace

from fuzzspec.errors import Unchecked
from fuzzspec.execution.case_runner import CaseRunner
from fuzzspec.execution.outcome import Outcome
from fuzzspec.execution.prepared import PreparedCase
from fuzzspec.identity.claims import Claims, Match, facts_of, sighted
from fuzzspec.model.case import COUNTING, Case
from fuzzspec.model.dtypes import DTYPES
from fuzzspec.program.editing import with_inputs, with_sizes
from fuzzspec.triage.moves import axes, blocks, inputs, lengths, options, steps

MOST_EDITS = 48  # Each costs a reference.


def something_else(runner: CaseRunner, claims: Claims, case: Case, match: Match) -> Outcome | None:
    """A failure, of this case or of an edit of it, that no listed finding accounts for."""
    for shorter in steps.earlier_ends(case):
        if blamed := _failure(runner, claims, shorter):
            covering = claims.covering(sighted(blamed))
            if covering is None:
                return blamed
            case, match = shorter, covering
            break
    for edit in _without_its_needs(runner, case, match):
        if (outcome := _failure(runner, claims, edit)) and not claims.covering(sighted(outcome)):
            return outcome
    return None


def _failure(runner: CaseRunner, claims: Claims, case: Case) -> Outcome | None:
    with contextlib.suppress(Unchecked):
        if runner.scope.admits(case) and not claims.foresee_a_hang(runner.prepare(case)):
            return next((outcome for outcome in runner.run(case) if outcome.failure), None)
    return None


def _without_its_needs(runner: CaseRunner, case: Case, match: Match) -> Iterator[Case]:
    """For each need, the gentlest edit that takes it away."""
    way, prepared = match.way, runner.prepare(case)
    spared = [dtype for dtype in DTYPES if dtype in runner.scope.dtypes and dtype not in way.dtypes]
    if way.dtypes and spared and inputs.dtypes_in(case):
        yield inputs.with_dtype(case, inputs.dtypes_in(case)[0], spared[0])
    left = set(way.needs)
    for edit, _ in zip(_edits(prepared, way.needs), range(MOST_EDITS), strict=False):
        if not left:
            return
        with contextlib.suppress(Unchecked):
            edited = runner.prepare(edit)
            valid = edited.refused_for == prepared.refused_for
            same_step = match.at < 0 or len(edit.steps) == len(case.steps)
            if valid and same_step and (lost := left - facts_of(edited, match.at).traits):
                left -= lost
                yield edit


def _edits(prepared: PreparedCase, needs: tuple[str, ...]) -> Iterator[Case]:
    """Those that leave the most of the case, and so of any other cause, come first."""
    case, calls = prepared.case, prepared.program.calls
    yield with_inputs(case, values=COUNTING)
    yield from inputs.plainer_layouts(case)
    yield from inputs.plainer_cotangents(case)
    yield from blocks.plainer_blocks(case)
    yield from options.plainer_options(prepared)
    yield from lengths.not_empty(case)
    yield from steps.unshared(case)
    yield from steps.plainer_effects(case)
    yield from inputs.unconfined(case)
    yield from steps.other_numbers(case)
    yield from steps.numbers_as_inputs(prepared)
    if prepared.program.target.has_dynamic_shapes:
        yield replace(case, static=not case.static)
    named = {int(number) for need in needs for number in re.findall(r"\d+", need)}
    for at, old in enumerate(case.sizes):
        for length in sorted({*named, *(n + 1 for n in named), old + 1, 1} - {old, 0})[::-1]:
            yield with_sizes(case, {at: length})
    yield from steps.fewer_steps(prepared)
    yield from options.other_options(prepared)
    yield from inputs.other_values(case)
    yield from axes.fewer_axes(case, calls)
    yield from lengths.capped(case)
    yield from axes.more_axes(case, calls)
