"""Sorts the cases of one op in a round: not to be run, passed, listed, inherited, or a suspect."""

import math
import time
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from fuzzspec.errors import OracleFault, Unchecked
from fuzzspec.execution.case_runner import CaseRunner
from fuzzspec.execution.outcome import Outcome
from fuzzspec.execution.prepared import PreparedCase, PreparedProgram, prepare, require_room
from fuzzspec.identity.claims import Claims, sighted
from fuzzspec.model.case import Case
from fuzzspec.model.report import Finding
from fuzzspec.search.coverage import tag_of
from fuzzspec.search.draws import Draw
from fuzzspec.search.forecasts import Forecasts
from fuzzspec.search.hits import Hits
from fuzzspec.search.inheritance import Inheritance
from fuzzspec.triage.findings import suspect_of
from fuzzspec.triage.inquiry import Suspect

FITS_A_HANG = "not run, as it fits a hang that was already found"
FED_BY_A_BUG = "not run, as a step that feeds it fits a listed finding"
ORACLE_FAULT = "not run, as fuzzspec's oracle fails on it"

Numbered = tuple[PreparedCase, int]  # With its position in its draw.


@dataclass
class RoundResult:
    digests: "array[int]" = field(default_factory=lambda: array("Q"))
    tags: "array[int]" = field(default_factory=lambda: array("H"))
    programs: set[int] = field(default_factory=set)
    unchecked: Counter[str] = field(default_factory=Counter)
    fallbacks: Counter[str] = field(default_factory=Counter)
    sightings: Counter[str] = field(default_factory=Counter)
    examined: Counter[str] = field(default_factory=Counter)
    to_examine: float = 0.0  # What this round adds to that, which is less than 0 if it overdrew.
    suspects: list[Suspect] = field(default_factory=list)
    inherited: list[Finding] = field(default_factory=list)
    calls: int = 0
    stuck: str = ""  # About a call that the deadline cut off, and that looked like a hang.
    fault: str = ""  # Of the oracle, on the first case for which it failed.
    barren: bool = False  # The target can express no case of this op within the job's scope.
    lacks: bool = False  # It can run none in any scope.


class Sorter:
    def __init__(self, runner: CaseRunner, claims: Claims, draw: Draw, timed: bool) -> None:
        started, job = runner.started, runner.job
        self._runner, self._inheritance = runner, Inheritance(runner)
        self.started, self.job, self.claims, self.timed = started, job, claims, timed
        self.op, self._hits = draw.op, Hits(f"{job.seed}/{draw}")
        self.result = RoundResult(sightings=self._hits.counts, examined=self._hits.examined)
        self._asks_for_refusals = job.scope.refusals and started.target.must_refuse
        self._forecasts = Forecasts(started.credit)
        self._reported: set[tuple[object, str, str]] = set()
        self._first_alike: dict[tuple[object, ...], Suspect] = {}

    def prepared(
        self, program: PreparedProgram, cases: Iterable[tuple[Case, int]]
    ) -> Iterator[Numbered]:
        for case, position in cases:
            try:
                program = program if program.serves(case) else PreparedProgram(case, program.target)
                if program.is_bulky:
                    require_room(case, program.calls)
                prepared = prepare(case, program)
            except Unchecked as reason:
                self.result.unchecked[str(reason)] += 1
                continue
            except OracleFault as fault:  # One odd case must not cost a night's search.
                self.result.unchecked[ORACLE_FAULT] += 1
                self.result.fault = self.result.fault or str(fault)
                continue
            if prepared.expectation.refusal is not None and not self._asks_for_refusals:
                continue
            if self.claims.foresee_a_hang(prepared):
                self.result.unchecked[FITS_A_HANG] += 1
            elif self.timed and self._has_a_bad_feeder(prepared):
                self.result.unchecked[FED_BY_A_BUG] += 1
            else:
                yield prepared, position

    def _has_a_bad_feeder(self, prepared: PreparedCase) -> bool:
        return self._forecasts.believes(self.claims.of_a_bad_feeder(prepared, self.op), prepared)

    def expects_an_error(self, prepared: PreparedCase) -> bool:
        return self._forecasts.believes(self.claims.of_an_error(prepared), prepared)

    def record(self, outcome: Outcome, beside: tuple[Case, ...] = ()) -> None:
        result, prepared, failure = self.result, outcome.prepared, outcome.failure
        result.calls += 1
        if outcome.unchecked:
            result.unchecked[outcome.unchecked] += 1
            return
        result.digests.append(prepared.digest())
        result.tags.append(tag_of(outcome))
        result.programs.add(prepared.program.identity)
        if outcome.fallback:
            result.fallbacks[outcome.fallback] += 1
        if failure is None:
            return
        case = prepared.case
        program = case.steps, case.phase, tuple((x.shape, x.dtype) for x in case.inputs)
        sighting = sighted(outcome)
        if match := self.claims.covering(sighting):
            self._hits.add(case, match)
            self._forecasts.came_true(match.way, prepared)
        elif self._inheritance.takes(outcome):
            result.inherited = self._inheritance.findings()
        elif (key := (program, sighting.symptom, sighting.look)) not in self._reported:
            self._reported.add(key)
            kind = failure.symptom, case.phase, *(step.op for step in case.steps)
            suspect = suspect_of(self._runner, outcome, self._first_alike.get(kind))
            self._first_alike.setdefault(kind, suspect)
            history = list(self.started.history)
            history[-1:] = [
                (draw, list(ran)) for draw, ran in history[-1:]
            ]  # That one still grows.
            unlike = next(self.claims.fitting(sighting), None)
            doubts = unlike.id if unlike else ""
            result.suspects.append(replace(suspect, history=history, beside=beside, doubts=doubts))

    def examine_hits(self, saved: float | None, earned: float) -> None:
        began, seconds = time.monotonic(), math.inf if saved is None else saved + earned
        with CaseRunner(self.started, self.job) as runner:
            for doubted, outcome in self._hits.examine(runner, self.claims, seconds):
                self.result.suspects.append(replace(suspect_of(runner, outcome), doubts=doubted))
        self.result.to_examine = earned * bool(self._hits.counts) - (time.monotonic() - began)
