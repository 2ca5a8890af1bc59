"""The failures of a search that the baseline has too. They are counted, and never shrunk."""

import contextlib
from collections import Counter

from msgspec.structs import replace

from fuzzspec.errors import Unchecked
from fuzzspec.execution.case_runner import CaseRunner
from fuzzspec.execution.outcome import Outcome
from fuzzspec.execution.symptoms import WRONG_RESULT
from fuzzspec.model.case import Case
from fuzzspec.model.report import FAILS_TOO, Finding
from fuzzspec.triage.baseline import ask, inherited_finding
from fuzzspec.triage.moves.steps import earlier_ends


def bulk(case: Case) -> tuple[int, bool, int]:
    return len(case.steps), not case.elements(), case.elements()


class Inheritance:
    def __init__(self, runner: CaseRunner) -> None:
        self._runner, self._smallest = runner, runner.started.inherited
        self._counts: Counter[tuple[str, str]] = Counter()

    def takes(self, outcome: Outcome) -> bool:
        """A hang is left to triage, since the search needs its conditions to keep away from it."""
        failure = outcome.failure
        if not (self._runner.job.baseline and failure and failure.kind != "hang"):
            return False
        if not self._is_inherited(outcome):
            return False
        feeders = outcome.prepared.case.steps[:-1]
        keys = ((step.op, x) for step in feeders for x in (failure.symptom, WRONG_RESULT))
        self._counts[
            next(filter(self._smallest.__contains__, keys), None) or self._add(outcome)
        ] += 1
        return True

    def findings(self) -> list[Finding]:
        return [replace(self._smallest[key], sightings=n) for key, n in self._counts.items()]

    def _is_inherited(self, outcome: Outcome) -> bool:
        failure, case = outcome.failure, outcome.prepared.case
        return bool(
            failure and ask(self._runner, case, failure.symptom, failure.look).kind == FAILS_TOO
        )

    def _add(self, outcome: Outcome) -> tuple[str, str]:
        if _key(outcome) not in self._smallest:
            outcome = self._blamed(outcome)
        listed = self._smallest.get(_key(outcome))
        if listed is None or bulk(outcome.prepared.case) < bulk(listed.case):
            self._smallest[_key(outcome)] = inherited_finding(self._runner, outcome)
        return _key(outcome)

    def _blamed(self, outcome: Outcome) -> Outcome:
        for shorter in earlier_ends(outcome.prepared.case):
            with contextlib.suppress(Unchecked):
                for earlier in filter(self._is_inherited, self._runner.run(shorter)):
                    return earlier
        return outcome


def _key(outcome: Outcome) -> tuple[str, str]:
    assert outcome.failure
    return outcome.prepared.case.op, outcome.failure.symptom
