"""Runs single cases for confirming, shrinking and explaining, within a budget."""

import hashlib
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import msgspec

from fuzzspec.errors import OracleFault, Unchecked
from fuzzspec.execution.job import Job
from fuzzspec.execution.outcome import Outcome
from fuzzspec.execution.prepared import (
    PreparedCase,
    Refused,
    Request,
    checked_program,
    earlier_calls,
    prepare,
)
from fuzzspec.execution.started import StartedTarget, Worker
from fuzzspec.model.case import Case
from fuzzspec.model.step import Step
from fuzzspec.worker.deadline import Deadline

BATCH_BYTES = 8 << 20
REPEAT_SECONDS = 30  # The most for the repeats of one case.
BASELINE_REPEAT_SECONDS = 3
# The look of the failure under study, False for a pass, and None for anything else.
Verdict = str | Literal[False] | None


class OutOfBudget(Exception):
    """This finding has had its share of time or compiles."""


class Paused(Exception):
    """This task has had its time. Another can go on from the same `Study`."""


@dataclass
class Study:
    """What has been learned about one failure. It travels from task to task."""

    symptom: str = ""
    repeats: int = 1  # How often to try a case before calling it a pass.
    isolated: bool = False  # Whether every try needs a fresh worker.
    refused_for: Refused = "nothing"  # By NumPy.
    verdicts: dict[bytes, Verdict] = field(default_factory=dict)
    on_baseline: str = ""  # What kind of answer it gave for the best case so far.
    baseline_answers: dict[bytes, str] = field(default_factory=dict)
    compiled: set[Any] = field(default_factory=set)
    seconds_left: float = math.inf
    compiles_left: float = math.inf

    def allow(self, seconds: float, compiles: float = 0) -> None:
        self.seconds_left, self.compiles_left = seconds, compiles or math.inf


class CaseRunner:
    def __init__(
        self,
        started: StartedTarget,
        job: Job,
        study: Study | None = None,
        seconds: float = math.inf,
    ) -> None:
        self.started, self.job, self.study = started, job, study or Study()
        self.scope, self.timeout = started.scope(job.scope), job.timeout
        self.repeat_seconds: float = REPEAT_SECONDS
        self.pause = Deadline(seconds)
        self._worker: Worker | None = None
        self._tried = False
        self._latest: PreparedCase | None = None
        self._baseline: CaseRunner | None = None

    def __enter__(self) -> "CaseRunner":
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        if kind is not KeyboardInterrupt:  # The host may be mid-message, and ends anyway.
            self.discard_worker()
            if self._baseline:
                self._baseline.discard_worker()

    @property
    def baseline(self) -> "CaseRunner":
        assert self.job.baseline
        if self._baseline is None:
            job = replace(self.job, spec=self.job.baseline, baseline=None)
            self._baseline = CaseRunner(self.started.peers.get(job.spec), job)
            self._baseline.repeat_seconds = BASELINE_REPEAT_SECONDS
        return self._baseline

    def discard_worker(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker = None

    def prepare(self, case: Case) -> PreparedCase:
        if self._latest is None or self._latest.case is not case:
            try:
                self._latest = prepare(case, checked_program(case, self.started.target))
            except OracleFault as fault:  # One odd edit must not cost a night's search.
                raise Unchecked(str(fault)) from fault
        return self._latest

    def run(
        self, case: Case, *, fresh: bool = False, repeats: int = 1, poisoned: bool = True
    ) -> list[Outcome]:
        """The case's outcome each time, after its earlier calls. It stops at a crash or a hang."""
        return self._run(self.prepare(case), fresh, repeats, poisoned)

    def shows(self, outcome: Outcome) -> bool:
        return outcome.failure is not None and outcome.failure.symptom == self.study.symptom

    def showing(self, case: Case, *, poisoned: bool = True) -> Outcome | None:
        """The failure under study, in a fresh worker."""
        outcomes = self.run(case, fresh=True, repeats=self.study.repeats, poisoned=poisoned)
        return next(filter(self.shows, outcomes), None)

    def fails(self, case: Case) -> bool:
        return bool(self.verdict(case))

    def verdict(self, case: Case) -> Verdict:
        study, key = self.study, digest_of(case)
        if key not in study.verdicts:
            if study.seconds_left <= 0:
                raise OutOfBudget
            if self._tried and self.pause.passed:
                raise Paused
            began = time.monotonic()
            study.verdicts[key] = self._verdict(case)
            study.seconds_left -= time.monotonic() - began
        return study.verdicts[key]

    def _verdict(self, case: Case) -> Verdict:
        study = self.study
        if not self.scope.admits(case):
            return None
        try:
            prepared = self.prepare(case)
        except Unchecked:
            return None
        if prepared.refused_for != study.refused_for:
            return None
        self._charge(prepared)
        self._tried = True
        outcomes = self._run(prepared, study.isolated, study.repeats, True)
        if outcomes and outcomes[0].unchecked and self.started.target.has_dynamic_shapes:
            outcomes = self._run(prepared, True, study.repeats, True)  # It may have enough shapes.
        for outcome in outcomes:
            if outcome.failure and self.shows(outcome):
                return outcome.failure.look
        return None if not outcomes or outcomes[-1].failure or outcomes[-1].unchecked else False

    def _charge(self, prepared: PreparedCase) -> None:
        study, program = self.study, prepared.program
        key: Any = program.source.graph
        if self.started.target.specialisation in ("layouts", "strides"):
            key = program.code, tuple(min(length, 2) for length in prepared.case.sizes)
        if key not in study.compiled or study.isolated:
            if study.compiles_left < 1:
                raise OutOfBudget
            study.compiles_left -= 1
            study.compiled.add(key)

    def _run(
        self, prepared: PreparedCase, fresh: bool, repeats: int, poisoned: bool
    ) -> list[Outcome]:
        if fresh or prepared.case.earlier:
            self.discard_worker()
        if self._worker is None or not self._worker.alive:
            self._worker = self.started.new_worker(poisoned)
        worker = self._worker
        for batch in self._earlier_batches(prepared.case):
            for _ in worker.run(batch, self.job.timeout):
                pass
            if not worker.alive:
                return []
        outcomes: list[Outcome] = []
        first: dict[str, Outcome] = {}  # Each failure holds a result, so like ones share one.
        for reply in worker.run([prepared.request()] * repeats, self.timeout, self.repeat_seconds):
            outcome = self.started.judge(prepared, reply, self.job)
            if outcome.failure:
                outcome = first.setdefault(outcome.failure.symptom, outcome)
            outcomes.append(outcome)
        for outcome in outcomes:
            outcome.printed = worker.printed
        if not poisoned:
            self.discard_worker()
        return outcomes

    def _earlier_batches(self, case: Case) -> Iterator[list[Request]]:
        batch, size = [], 0
        for call in earlier_calls(case, self.started.target):
            self.started.peers.deadline.check()
            batch.append(call.request())
            size += sum(array.nbytes for array in call.arrays)
            if size > BATCH_BYTES:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch


def digest_of(case: Case) -> bytes:
    """The same in every process, unlike its hash."""
    text = msgspec.json.encode(case, enc_hook=Step.fields)
    return hashlib.blake2b(text, digest_size=16).digest()
