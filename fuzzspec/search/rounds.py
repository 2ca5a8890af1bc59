"""One round of the search: draw cases for a target and an op, run them, and sort the outcomes."""

import itertools
import time
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from fuzzspec.execution.job import Job
from fuzzspec.execution.outcome import Outcome, judge
from fuzzspec.execution.prepared import PreparedCase, PreparedProgram, prepare
from fuzzspec.execution.started import StartedTarget, Worker
from fuzzspec.identity.conditions import Causes, Sighting, sighting_of
from fuzzspec.model.case import Case
from fuzzspec.model.report import Kind
from fuzzspec.model.semantics import Unchecked
from fuzzspec.search.coverage import tag_of
from fuzzspec.strategies.chooser import SeededChooser
from fuzzspec.strategies.programs import draw_program
from fuzzspec.strategies.variants import variants
from fuzzspec.targets.base import Target

DRAWS_PER_PROGRAM = 200  # Before giving up on finding one that the target can express.
CALLS_PER_WORKER = 20_000
MEMORY_PER_WORKER = 3 << 30


class Round(NamedTuple):
    """Which cases a round holds follows from the job's seed and these alone."""

    op: str
    number: int
    cases: int


History = list[tuple[Round, list[int]]]  # Rounds, with the positions of the cases that ran.


@dataclass
class Suspect:
    case: Case
    kind: Kind
    message: str
    sighting: Sighting
    history: History = field(default_factory=list)


@dataclass
class RoundResult:
    digests: "array[int]" = field(default_factory=lambda: array("Q"))
    tags: "array[int]" = field(default_factory=lambda: array("H"))
    unchecked: Counter[str] = field(default_factory=Counter)
    fallbacks: Counter[str] = field(default_factory=Counter)
    sightings: Counter[str] = field(default_factory=Counter)
    suspects: list[Suspect] = field(default_factory=list)
    barren: bool = False  # The target can express no case of this op.


def round_size(target: Target) -> int:
    return max(target.cases_per_program, 192 if target.specialisation == "nothing" else 48)


def drawn_programs(
    started: StartedTarget, job: Job, round: Round, unchecked: Counter[str]
) -> Iterator[tuple[PreparedProgram, list[Case]]]:
    target, scope = started.target, started.scope(job.scope)
    if round.op not in scope.ops or not scope.dtypes:
        unchecked[f"the target has no {round.op if scope.dtypes else 'such dtype'}"] += 0
        return
    choose = SeededChooser(f"{job.seed}/{round.op}/{round.number}")
    share = target.cases_per_program
    if round.cases < round_size(target):  # A short search still deserves several programs.
        share = min(share, max(round.cases // 4, 1))
    left, misses = round.cases, 0
    while left and misses < DRAWS_PER_PROGRAM:
        program = draw_program(choose, round.op, scope, compiled=target.specialisation != "nothing")
        static = (
            target.specialisation == "shapes" or len(program.sizes) > target.most_unknown_lengths
        )
        program = replace(
            program, static=static or (target.has_dynamic_shapes and choose.chance(0.3))
        )
        misses += 1
        try:
            ready = PreparedProgram(program, target)
        except Unchecked as reason:
            unchecked[str(reason)] += 1
            continue
        if scope.admits(program) and (scope.refusals or ready.calls[-1].wiring):
            drawn = variants(choose, program, ready.calls, scope, target.specialisation)
            # With its lengths fixed, a program has only values left to vary.
            fixed = program.static and target.has_dynamic_shapes
            cases = list(itertools.islice(drawn, min(max(share // 4, 1) if fixed else share, left)))
            left, misses = left - len(cases), 0
            yield ready, cases


def cases_in(started: StartedTarget, job: Job, history: History) -> list[Case]:
    """Draw again the cases that a worker has run."""
    cases = []
    for round, positions in history:
        drawn = [
            case for _, some in drawn_programs(started, job, round, Counter()) for case in some
        ]
        cases += [drawn[position] for position in positions]
    return cases


def search(
    started: StartedTarget, job: Job, round: Round, causes: Causes, seconds: float
) -> RoundResult:
    return _Search(started, job, round, causes, time.monotonic() + seconds).run()


class _Search:
    def __init__(
        self, started: StartedTarget, job: Job, round: Round, causes: Causes, deadline: float
    ) -> None:
        self.started, self.job, self.round, self.causes = started, job, round, causes
        self.deadline, self.result = deadline, RoundResult()
        self.reported: set[tuple[int, str]] = set()
        self.stalled = False
        self.hangs = any(way.symptom == "hang" for ways in causes.values() for way in ways)

    def run(self) -> RoundResult:
        positions, waiting = itertools.count(), []
        for ready, cases in drawn_programs(
            self.started, self.job, self.round, self.result.unchecked
        ):
            prepared_cases = list(self._trials(ready, list(zip(cases, positions, strict=False))))
            if self.started.target.specialisation == "nothing":
                waiting += prepared_cases
            else:
                self._run_graph(prepared_cases)
            if time.monotonic() > self.deadline:
                break
        self._run(waiting)
        self.result.barren = next(positions) == 0
        return self.result

    def _trials(
        self, ready: PreparedProgram, cases: list[tuple[Case, int]]
    ) -> Iterator[tuple[PreparedCase, int]]:
        for case, position in cases:
            try:
                ready = ready if ready.serves(case) else PreparedProgram(case, ready.target)
                prepared = prepare(case, ready)
            except Unchecked as reason:
                self.result.unchecked[str(reason)] += 1
                continue
            if prepared.expectation.refusal is not None and not self.job.scope.refusals:
                continue
            if self.hangs and sighting_of(prepared, "hang").cause_among(self.causes):
                self.result.unchecked["not run, as it fits a hang that was already found"] += 1
                continue
            yield prepared, position

    def _run_graph(self, prepared_cases: list[tuple[PreparedCase, int]]) -> None:
        """In growing batches: a graph that fails to build would be built again for every case."""
        size = 1
        while prepared_cases and time.monotonic() < self.deadline:
            batch, prepared_cases, size = (
                prepared_cases[:size],
                prepared_cases[size:],
                min(size * 4, 32),
            )
            if self._run(batch) > len(batch) // 2 or self.stalled:
                break

    def _run(self, prepared_cases: Sequence[tuple[PreparedCase, int]]) -> int:
        """Run them all, and count the calls that gave no answer."""
        done = unanswered = 0
        while done < len(prepared_cases) and (not done or time.monotonic() < self.deadline):
            worker = self._worker()
            ran: list[int] = []
            self.started.history.append((self.round, ran))
            for reply in worker.run(
                [t.request for t, _ in prepared_cases[done:]], self.job.timeout
            ):
                prepared, position = prepared_cases[done]
                self._record(judge(prepared, reply, self.job.tolerance))
                ran.append(position)
                done, unanswered = done + 1, unanswered + (reply[0] != "returned")
            self.stalled = reply[0] in ("hung", "compiling")
            if self.stalled:
                break  # Each further one would cost the whole timeout.
        return unanswered

    def _worker(self) -> Worker:
        started, worker = self.started, self.started.search_worker
        calls = sum(len(positions) for _, positions in started.history)
        if worker and (calls > CALLS_PER_WORKER or worker.memory > MEMORY_PER_WORKER):
            worker.close()
        if worker is None or not worker.alive:
            worker = started.search_worker = started.new_worker()
            started.history = []
        return worker

    def _record(self, outcome: Outcome) -> None:
        result, prepared, failure = self.result, outcome.prepared, outcome.failure
        if outcome.unchecked:
            result.unchecked[outcome.unchecked] += 1
            return
        result.digests.append(prepared.digest())
        result.tags.append(tag_of(outcome))
        if outcome.fallback:
            result.fallbacks[outcome.fallback] += 1
        if failure is None:
            return
        sighting = sighting_of(prepared, failure.symptom)
        cause, program = sighting.cause_among(self.causes), id(prepared.case.steps)
        if cause:
            result.sightings[cause] += 1
        elif (program, failure.symptom) not in self.reported:
            self.reported.add((program, failure.symptom))
            history = [(round, list(positions)) for round, positions in self.started.history]
            result.suspects.append(
                Suspect(prepared.case, failure.kind, failure.message, sighting, history)
            )
