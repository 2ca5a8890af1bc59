"""A whole run: starts the targets, replays what is stored, and shares out the search."""

import math
import time
import zlib
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from typing import Any

from fuzzspec.errors import TargetUnavailable
from fuzzspec.execution.job import Job
from fuzzspec.execution.pools import Pool, Task
from fuzzspec.execution.started import StartedTarget
from fuzzspec.model.case import Case
from fuzzspec.model.ops import FIRST_OPS
from fuzzspec.model.report import Coverage, KnownFinding, Report, TargetReport
from fuzzspec.search.coverage import CaseCounter
from fuzzspec.search.events import Activity, Event, Found, Searched
from fuzzspec.search.finding_list import FindingList
from fuzzspec.search.rounds import Round, RoundResult, Suspect, round_size, search
from fuzzspec.targets.spec import parse_spec
from fuzzspec.triage.investigate import Verdict, investigate
from fuzzspec.triage.replay import Recheck, recheck_known, replay_case

Handler = Callable[[Any, float], None]


@dataclass(frozen=True)
class Budget:
    seconds: float = math.inf
    examples: float = math.inf  # For each target and op.
    findings: float = math.inf


@dataclass
class Stored:
    known: Sequence[KnownFinding] = ()
    corpus: Sequence[tuple[str, Case]] = ()  # Each with its target, less the version.


@dataclass(eq=False)
class Lane:
    """The search of one op on one target."""

    job: Job
    target: TargetReport
    coverage: Coverage
    round_size: int
    rounds: int = 0
    drawn: int = 0
    seconds: float = 0.0
    running: int = 0
    closed: bool = False


@dataclass
class _Lead:
    job: Job
    suspect: Suspect
    lane: Lane | None = None


class Run:
    def __init__(
        self,
        jobs: Sequence[Job],
        budget: Budget,
        stored: Stored,
        emit: Callable[[Event], None] = lambda event: None,
    ) -> None:
        self.jobs, self.budget, self.stored, self.emit = jobs, budget, stored, emit
        started = datetime.now(UTC).isoformat(timespec="seconds")
        self.report = Report(seed=jobs[0].seed, fuzzspec=version("fuzzspec"), started=started)
        self._findings, self._counter = FindingList(self.report.findings), CaseCounter()
        self._lanes: list[Lane] = []
        self._leads: deque[_Lead] = deque()
        self._running: dict[Any, Handler] = {}
        self._spent: dict[str, float] = defaultdict(float)  # Seconds, by target.
        self._began = time.monotonic()

    def execute(self, pool: Pool, *, all_targets_needed: bool = True) -> Report:
        self._pool = pool
        jobs = self._start(all_targets_needed)
        self._replay(jobs)
        while not self._found_enough():
            while len(self._running) < pool.slots and self._submit_next():
                pass
            if not self._running:
                break
            self._collect()
        for lane in self._lanes:
            if not lane.coverage.cases and not lane.coverage.not_checked:
                lane.coverage.not_checked["not reached before the search ended"] = 0
        self.report.state = "finished"
        return self.report

    def _submit(self, handler: Handler, task: Task, job: Job, *arguments: Any) -> None:
        while len(self._running) >= self._pool.slots:
            self._collect()
        self._running[self._pool.submit(task, job, *arguments)] = handler

    def _collect(self) -> None:
        future = self._pool.next_done(self._running)
        handler = self._running.pop(future)
        result, seconds = future.result()
        if isinstance(result, TargetUnavailable) and self._lanes:
            raise TargetUnavailable(f"A target stopped working during the run: {result}")
        self.report.seconds = round(time.monotonic() - self._began, 1)
        handler(result, seconds)

    def _drain(self) -> None:
        while self._running:
            self._collect()

    def _start(self, all_targets_needed: bool) -> list[Job]:
        started: dict[str, Any] = {}

        def keep(target: str, answer: Any, _: float) -> None:
            started[target] = answer

        for job in self.jobs:
            self.emit(Activity(f"starting {job.spec.text}"))
            self._submit(partial(keep, job.spec.text), _introduce, job)
        self._drain()
        for job in self.jobs:
            answer = started[job.spec.text]
            if isinstance(answer, TargetUnavailable):
                if all_targets_needed:
                    raise TargetUnavailable(f"{job.spec.text} cannot start: {answer}")
                self.report.targets.append(TargetReport(job.spec.text, str(answer)))
                continue
            self.report.targets.append(answer[0])
            self._lanes += [
                Lane(job, answer[0], Coverage(job.spec.text, op), answer[1]) for op in job.ops
            ]
        self.report.coverage = [lane.coverage for lane in self._lanes]
        self._lanes.sort(key=lambda lane: lane.coverage.op not in FIRST_OPS)
        jobs = [job for job in self.jobs if any(lane.job is job for lane in self._lanes)]
        if not any(job.spec.gpu for job in jobs):
            self.report.notes.append("No GPU target ran.")
        return jobs

    def _replay(self, jobs: list[Job]) -> None:
        self.emit(Activity("replaying known findings and the corpus"))
        for job in jobs:
            for known in self.stored.known:
                if parse_spec(known.target).unversioned != job.spec.unversioned:
                    continue
                if any(op in job.ops for way in known.conditions for op in way.ops):
                    self._submit(partial(self._rechecked, job, known), recheck_known, job, known)
                else:
                    self._findings.assume(job.spec.text, known)
        self._drain()
        settled = [known.case for known in self.stored.known]
        for job in jobs:
            for target, case in self.stored.corpus:
                wanted = case.op in job.ops and job.scope.admits(case) and case not in settled
                if target == job.spec.unversioned and wanted:
                    self._submit(partial(self._rechecked, job, None), replay_case, job, case)
        self._drain()

    def _rechecked(self, job: Job, known: KnownFinding | None, result: Recheck, _: float) -> None:
        case = result.suspect and result.suspect.case
        if result.suspect and case and case.op in job.ops and job.scope.admits(case):
            self._leads.append(_Lead(job, result.suspect))
        if known is None:
            if result.unchecked:
                self.report.notes.append(f"A stored case was not checked: {result.unchecked}.")
            return
        other_release = parse_spec(known.target).version not in ("", job.spec.version)
        if result.unchecked and not other_release:
            self.report.notes.append(f"{known.id} was not checked: {result.unchecked}.")
        if result.finding and not (other_release and result.finding.status == "fixed"):
            self.report.findings.append(result.finding)
            self.emit(Found(result.finding))

    def _found_enough(self) -> bool:
        return len(self.report.with_status("new")) >= self.budget.findings

    def _submit_next(self) -> bool:
        while self._leads:
            lead = self._leads.popleft()
            target, suspect = lead.job.spec.text, lead.suspect
            causes = self._findings.causes(target)
            if cause := suspect.sighting.cause_among(causes):
                self._findings.count(target, cause)
                continue
            self.emit(Activity(f"shrinking a failure of {suspect.case.op} on {target}"))
            self._submit(partial(self._investigated, lead), investigate, lead.job, suspect, causes)
            return True
        left = self.budget.seconds - self.report.search_seconds
        quota = self.budget.examples
        lanes = [lane for lane in self._lanes if not lane.closed and lane.drawn < quota]
        if left <= 0 or not lanes:
            return False
        # Targets share the time evenly, so that one that compiles cannot starve the others.
        lane = min(lanes, key=lambda x: (x.running, self._spent[x.target.target], x.seconds))
        cases = int(min(lane.round_size, quota - lane.drawn))
        round = Round(lane.coverage.op, lane.rounds, cases)
        lane.rounds, lane.drawn, lane.running = (
            lane.rounds + 1,
            lane.drawn + cases,
            lane.running + 1,
        )
        self.emit(Activity(f"searching {round.op} on {lane.job.spec.text}"))
        causes = self._findings.causes(lane.job.spec.text)
        self._submit(partial(self._searched, lane), search, lane.job, round, causes, left)
        return True

    def _spend(self, lane: Lane, seconds: float) -> None:
        lane.seconds += seconds
        self._spent[lane.target.target] += seconds
        self.report.search_seconds += seconds / self._pool.slots

    def _searched(self, lane: Lane, result: RoundResult, seconds: float) -> None:
        began, coverage, target = time.monotonic(), lane.coverage, lane.job.spec.text
        lane.running, lane.closed = lane.running - 1, result.barren
        salt = zlib.crc32(target.encode())
        self.report.cases += self._counter.add(
            result.digests, result.tags, salt, coverage, lane.target
        )
        for total, counts in (
            (coverage.not_checked, result.unchecked),
            (coverage.fallbacks, result.fallbacks),
        ):
            total.update({reason: total.get(reason, 0) + count for reason, count in counts.items()})
        for cause, count in result.sightings.items():
            self._findings.count(target, cause, count)
        # The plainest first: it is the quickest to shrink, and may account for the others.
        for suspect in sorted(
            result.suspects, key=lambda s: (len(s.case.steps), s.case.elements())
        ):
            self._leads.append(_Lead(lane.job, suspect, lane))
        self.emit(Searched(self._fraction()))
        self._spend(lane, seconds + time.monotonic() - began)

    def _investigated(self, lead: _Lead, verdict: Verdict, seconds: float) -> None:
        finding = self._findings.enter(lead.job.spec.text, verdict)
        if finding:
            self.emit(Found(finding))
        if lead.lane and not (finding and finding.status == "new"):
            self._spend(lead.lane, seconds)  # Only a new finding stops the clock.

    def _fraction(self) -> float:
        by_time = self.report.search_seconds / self.budget.seconds
        quota = self.budget.examples * len(self._lanes)
        return min(max(by_time, sum(lane.drawn for lane in self._lanes) / quota), 1.0)


def _introduce(started: StartedTarget, job: Job) -> tuple[TargetReport, int]:
    return started.report(job.scope), round_size(started.target)
