"""Runs single cases for confirming, shrinking and explaining, within a budget."""

import time
from typing import Any

from fuzzspec.execution.job import Job
from fuzzspec.execution.outcome import Outcome, judge
from fuzzspec.execution.prepared import PreparedCase, PreparedProgram, prepare
from fuzzspec.execution.started import StartedTarget, Worker
from fuzzspec.model.calls import largest_tensor, most_work
from fuzzspec.model.case import Case
from fuzzspec.model.limits import MOST_ELEMENTS, MOST_WORK
from fuzzspec.model.semantics import Unchecked


class OutOfBudget(Exception):
    pass


class CaseRunner:
    def __init__(self, started: StartedTarget, job: Job, symptom: str = "") -> None:
        self.started, self.job, self.symptom = started, job, symptom
        self.scope, self.timeout = started.scope(job.scope), job.timeout
        self.repeats = 1  # How often to try a case before calling it a pass.
        self.isolated = False  # Whether every try needs a fresh worker.
        self.refused = False  # Whether NumPy refuses the case under study.
        self._worker: Worker | None = None
        self._verdicts: dict[Case, bool | None] = {}
        self._compiled: set[Any] = set()
        self.allow(float("inf"))

    def __enter__(self) -> "CaseRunner":
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        if kind is not KeyboardInterrupt:  # The host may be mid-message, and ends anyway.
            self.discard_worker()

    def allow(self, seconds: float, compiles: float = 0) -> None:
        self.deadline = time.monotonic() + seconds
        self._compiles_left = compiles or float("inf")

    def discard_worker(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker = None

    def forget(self) -> None:
        self._verdicts.clear()

    def prepare(self, case: Case) -> PreparedCase:
        program = PreparedProgram(case, self.started.target)
        too_large = largest_tensor(case, program.calls) > MOST_ELEMENTS
        if too_large or most_work(case, program.calls) > MOST_WORK:
            raise Unchecked("the case is past the limit on elements")
        return prepare(case, program)

    def run(
        self, case: Case, *, fresh: bool = False, repeats: int = 1, poisoned: bool = True
    ) -> list[Outcome]:
        """The case's outcome each time, after its earlier calls. It stops at a crash or a hang."""
        return self._run(self.prepare(case), fresh, repeats, poisoned)

    def shows(self, outcome: Outcome) -> bool:
        return outcome.failure is not None and outcome.failure.symptom == self.symptom

    def showing(self, case: Case, *, poisoned: bool = True) -> Outcome | None:
        """The failure under study, in a fresh worker."""
        outcomes = self.run(case, fresh=True, repeats=self.repeats, poisoned=poisoned)
        return next(filter(self.shows, outcomes), None)

    def fails(self, case: Case) -> bool | None:
        """True for the failure under study, False for a pass, and None for anything else."""
        if case not in self._verdicts:
            self._verdicts[case] = self._verdict(case)
        return self._verdicts[case]

    def _verdict(self, case: Case) -> bool | None:
        if time.monotonic() > self.deadline:
            raise OutOfBudget
        if not self.scope.admits(case):
            return None
        try:
            prepared = self.prepare(case)
        except Unchecked:
            return None
        if (prepared.expectation.refusal is not None) != self.refused:
            return None
        self._charge(prepared)
        outcomes = self._run(prepared, self.isolated, self.repeats, True)
        if outcomes and outcomes[0].unchecked and self.started.target.has_dynamic_shapes:
            outcomes = self._run(
                prepared, True, self.repeats, True
            )  # It may have had enough shapes.
        if any(map(self.shows, outcomes)):
            return True
        return None if not outcomes or outcomes[-1].failure or outcomes[-1].unchecked else False

    def _charge(self, prepared: PreparedCase) -> None:
        key: Any = prepared.program.source.graph
        if self.started.target.specialisation in ("layouts", "strides"):
            key = prepared.program.code, tuple(min(length, 2) for length in prepared.case.sizes)
        if key not in self._compiled or self.isolated:
            if self._compiles_left < 1:
                raise OutOfBudget
            self._compiles_left -= 1
            self._compiled.add(key)

    def _run(
        self, prepared: PreparedCase, fresh: bool, repeats: int, poisoned: bool
    ) -> list[Outcome]:
        earlier = []
        for case in prepared.case.earlier:
            try:
                earlier.append(self.prepare(case).request)
            except Unchecked:
                continue
        if fresh or earlier:
            self.discard_worker()
        if self._worker is None or not self._worker.alive:
            self._worker = self.started.new_worker(poisoned)
        worker = self._worker
        if earlier:
            list(worker.run(earlier, self.job.timeout))
        replies = (
            list(worker.run([prepared.request] * repeats, self.timeout)) if worker.alive else []
        )
        outcomes = [judge(prepared, reply, self.job.tolerance) for reply in replies]
        for outcome in outcomes:
            outcome.printed = worker.printed
        if not poisoned:
            self.discard_worker()
        return outcomes
