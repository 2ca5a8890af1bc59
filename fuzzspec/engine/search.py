"""One round of the search: draw cases for a target and an op, run them, and sort the outcomes."""

import itertools
import time
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from fuzzspec.engine.bench import Bench, Worker
from fuzzspec.engine.causes import Causes, Sighting, sighting_of
from fuzzspec.engine.job import Job
from fuzzspec.engine.outcome import Outcome, judge
from fuzzspec.engine.tally import tag_of
from fuzzspec.engine.trial import Plan, Trial, trial_of
from fuzzspec.model.case import Case
from fuzzspec.model.report import Kind
from fuzzspec.model.semantics import Unchecked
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
    bench: Bench, job: Job, round: Round, unchecked: Counter[str]
) -> Iterator[tuple[Plan, list[Case]]]:
    target, scope = bench.target, bench.scope(job.scope)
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
            plan = Plan(program, target)
        except Unchecked as reason:
            unchecked[str(reason)] += 1
            continue
        if scope.admits(program) and (scope.refusals or plan.calls[-1].wiring):
            drawn = variants(choose, program, plan.calls, scope, target.specialisation)
            # With its lengths fixed, a program has only values left to vary.
            fixed = program.static and target.has_dynamic_shapes
            cases = list(itertools.islice(drawn, min(max(share // 4, 1) if fixed else share, left)))
            left, misses = left - len(cases), 0
            yield plan, cases


def cases_in(bench: Bench, job: Job, history: History) -> list[Case]:
    """Draw again the cases that a worker has run."""
    cases = []
    for round, positions in history:
        drawn = [case for _, some in drawn_programs(bench, job, round, Counter()) for case in some]
        cases += [drawn[position] for position in positions]
    return cases


def search(bench: Bench, job: Job, round: Round, causes: Causes, seconds: float) -> RoundResult:
    return _Search(bench, job, round, causes, time.monotonic() + seconds).run()


class _Search:
    def __init__(
        self, bench: Bench, job: Job, round: Round, causes: Causes, deadline: float
    ) -> None:
        self.bench, self.job, self.round, self.causes = bench, job, round, causes
        self.deadline, self.result = deadline, RoundResult()
        self.reported: set[tuple[int, str]] = set()
        self.stalled = False
        self.hangs = any(way.symptom == "hang" for ways in causes.values() for way in ways)

    def run(self) -> RoundResult:
        positions, waiting = itertools.count(), []
        for plan, cases in drawn_programs(self.bench, self.job, self.round, self.result.unchecked):
            trials = list(self._trials(plan, list(zip(cases, positions, strict=False))))
            if self.bench.target.specialisation == "nothing":
                waiting += trials
            else:
                self._run_graph(trials)
            if time.monotonic() > self.deadline:
                break
        self._run(waiting)
        self.result.barren = next(positions) == 0
        return self.result

    def _trials(self, plan: Plan, cases: list[tuple[Case, int]]) -> Iterator[tuple[Trial, int]]:
        for case, position in cases:
            try:
                plan = plan if plan.serves(case) else Plan(case, plan.target)
                trial = trial_of(case, plan)
            except Unchecked as reason:
                self.result.unchecked[str(reason)] += 1
                continue
            if trial.expectation.refusal is not None and not self.job.scope.refusals:
                continue
            if self.hangs and sighting_of(trial, "hang").cause_among(self.causes):
                self.result.unchecked["not run, as it fits a hang that was already found"] += 1
                continue
            yield trial, position

    def _run_graph(self, trials: list[tuple[Trial, int]]) -> None:
        """In growing batches: a graph that fails to build would be built again for every case."""
        size = 1
        while trials and time.monotonic() < self.deadline:
            batch, trials, size = trials[:size], trials[size:], min(size * 4, 32)
            if self._run(batch) > len(batch) // 2 or self.stalled:
                break

    def _run(self, trials: Sequence[tuple[Trial, int]]) -> int:
        """Run them all, and count the calls that gave no answer."""
        done = unanswered = 0
        while done < len(trials) and (not done or time.monotonic() < self.deadline):
            worker = self._worker()
            ran: list[int] = []
            self.bench.history.append((self.round, ran))
            for reply in worker.run([t.request for t, _ in trials[done:]], self.job.timeout):
                trial, position = trials[done]
                self._record(judge(trial, reply, self.job.tolerance))
                ran.append(position)
                done, unanswered = done + 1, unanswered + (reply[0] != "returned")
            self.stalled = reply[0] in ("hung", "compiling")
            if self.stalled:
                break  # Each further one would cost the whole timeout.
        return unanswered

    def _worker(self) -> Worker:
        bench, worker = self.bench, self.bench.search_worker
        calls = sum(len(positions) for _, positions in bench.history)
        if worker and (calls > CALLS_PER_WORKER or worker.memory > MEMORY_PER_WORKER):
            worker.close()
        if worker is None or not worker.alive:
            worker = bench.search_worker = bench.new_worker()
            bench.history = []
        return worker

    def _record(self, outcome: Outcome) -> None:
        result, trial, failure = self.result, outcome.trial, outcome.failure
        if outcome.unchecked:
            result.unchecked[outcome.unchecked] += 1
            return
        result.digests.append(trial.digest())
        result.tags.append(tag_of(outcome))
        if outcome.fallback:
            result.fallbacks[outcome.fallback] += 1
        if failure is None:
            return
        sighting = sighting_of(trial, failure.symptom)
        cause, program = sighting.cause_among(self.causes), id(trial.case.steps)
        if cause:
            result.sightings[cause] += 1
        elif (program, failure.symptom) not in self.reported:
            self.reported.add((program, failure.symptom))
            history = [(round, list(positions)) for round, positions in self.bench.history]
            result.suspects.append(
                Suspect(trial.case, failure.kind, failure.message, sighting, history)
            )
