"""Replaying known findings and the corpus, before the search."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, zip_longest
from typing import Any, NamedTuple

from fuzzspec.execution.job import Job
from fuzzspec.execution.pools import Task
from fuzzspec.identity.ids import is_provisional
from fuzzspec.identity.inherited import claim_of
from fuzzspec.model.case import Case
from fuzzspec.model.report import KnownFinding, Report
from fuzzspec.ops import OPS
from fuzzspec.search.backlog import Backlog, Lead
from fuzzspec.search.dispatch import Dispatcher, Handler, completed
from fuzzspec.targets.spec import parse_spec
from fuzzspec.triage.inquiry import inquiry_into
from fuzzspec.triage.replay import Recheck, recheck_known, replay_case
from fuzzspec.worker.deadline import OutOfTime


class CorpusCase(NamedTuple):
    target: str  # Less the version.
    name: str
    case: Case


@dataclass
class Stored:
    known: Sequence[KnownFinding] = ()
    corpus: Sequence[CorpusCase] = ()

    def known_on(self, job: Job) -> list[KnownFinding]:
        target = job.spec.unversioned
        return [
            known
            for known in self.known
            if any(
                parse_spec(name).unversioned == target for name in (known.target, *known.also_on)
            )
        ]

    def corpus_for(self, job: Job) -> list[CorpusCase]:
        settled = {known.case for known in self.known_on(job)}
        return [
            entry
            for entry in self.corpus
            if entry.target == job.spec.unversioned
            and _is_wanted(entry.case, job)
            and entry.case not in settled
        ]


class Replay:
    def __init__(self, tasks: Dispatcher, backlog: Backlog, report: Report) -> None:
        self._tasks, self._backlog, self._report = tasks, backlog, report
        self._findings = backlog.findings
        self._missed: Counter[str] = Counter()

    def run(self, jobs: Sequence[Job], stored: Stored) -> None:
        for job, known in _in_turn(jobs, stored.known_on):
            if any(op in job.ops for way in known.conditions for op in way.ops):
                handler = partial(self._rechecked, job, known)
                self._submit(handler, recheck_known, job, known, _is_borrowed(known, job))
            else:  # Its op is not searched, but can feed one that is.
                self._assume(job, known)
        self._tasks.drain()
        self._note_undeclared(jobs, stored)
        for job, entry in _in_turn(jobs, stored.corpus_for):
            self._submit(partial(self._replayed, job, entry), replay_case, job, entry.case)
        self._tasks.drain()
        if count := self._missed["known"]:
            self._report.notes.append(f"Time ran out before {count} known findings were checked.")
        if count := self._missed["corpus"]:  # Each failed once, and nobody has accepted it.
            self._report.unfinished.append(
                f"Time ran out before {count} corpus cases were replayed"
            )

    def _note_undeclared(self, jobs: Sequence[Job], stored: Stored) -> None:
        known = [entry.case for job in jobs for entry in stored.known_on(job)]
        ops = {case.op for case in (*known, *(entry.case for entry in stored.corpus))}
        if absent := sorted(ops.difference(OPS, jobs[0].scope.ops if jobs else ops)):
            self._report.notes.append(
                f"Stored cases of {', '.join(absent)} were not checked: they need their --ops."
            )

    def _submit(self, handler: Handler, task: Task, job: Job, *stored: object) -> None:
        self._tasks.make_room()
        if self._tasks.clock.may_replay():
            self._tasks.submit(f"replaying a case on {job.spec.text}", handler, task, job, *stored)
        else:
            handler(OutOfTime(), 0.0)

    def _assume(self, job: Job, known: KnownFinding) -> None:
        claim = claim_of(known, None, borrowed=_is_borrowed(known, job))
        self._findings.add_claim(job.spec.text, claim)

    def _rechecked(self, job: Job, known: KnownFinding, result: Recheck, _: float) -> None:
        if not completed(result):
            self._assume(job, known)
            self._missed["known"] += 1
            return
        other_release = parse_spec(known.target).version not in ("", job.spec.version)
        elsewhere = other_release or _is_borrowed(known, job)
        if result.unchecked and not elsewhere:
            self._report.notes.append(f"{known.id} was not checked: {result.unchecked}.")
        unshrunk = None
        if result.finding and not (elsewhere and result.finding.status == "fixed"):
            listed = self._findings.add_rechecked(result.finding)
            unshrunk = None if listed.shrunk else listed
        if result.claim:
            self._findings.add_claim(job.spec.text, result.claim)
        if result.suspect and (unshrunk or _is_wanted(result.suspect.case, job)):
            self._backlog.admit([Lead(job, inquiry_into(result.suspect, job.spec), known=unshrunk)])

    def _replayed(self, job: Job, entry: CorpusCase, result: Recheck, _: float) -> None:
        if not completed(result):
            self._missed["corpus"] += 1
        elif result.suspect:
            name = entry.name if is_provisional(entry.name) else ""
            self._backlog.admit([Lead(job, inquiry_into(result.suspect, job.spec, name))])
        elif result.unchecked:
            note = f"A stored case was not checked: {result.unchecked}."
            self._report.notes += [note] * (note not in self._report.notes)


def _is_borrowed(known: KnownFinding, job: Job) -> bool:
    return parse_spec(known.target).unversioned != job.spec.unversioned


def _is_wanted(case: Case, job: Job) -> bool:
    ops = {case.op, *(step.op for step in case.steps if step.into)}
    return not ops.isdisjoint(job.ops) and job.scope.admits(case)


def _in_turn(jobs: Sequence[Job], items_of: Callable[[Job], list[Any]]) -> list[tuple[Job, Any]]:
    """One from each job at a time, so that a slow target cannot keep the others waiting."""
    queues = [[(job, item) for item in items_of(job)] for job in jobs]
    return [pair for pair in chain.from_iterable(zip_longest(*queues)) if pair]
