"""Tries cases for a failure that neither a listed finding nor the baseline accounts for.

Shrinking keeps to such failures. It would otherwise slide into an old one that has smaller cases.
"""

from typing import NamedTuple

from fuzzspec.execution.case_runner import CaseRunner
from fuzzspec.identity.claims import Claims, Match, sighting_of
from fuzzspec.model.case import Case
from fuzzspec.triage.baseline import keeps_the_difference


class Trial(NamedTuple):
    passes: bool = False
    look: str = ""  # If it has the symptom under study.
    listed: Match | None = None  # The finding that accounts for that.

    @property
    def fails(self) -> bool:
        return bool(self.look) and not self.listed


def trial(runner: CaseRunner, claims: Claims, case: Case) -> Trial:
    verdict = runner.verdict(case)
    if not isinstance(verdict, str):
        return Trial(passes=verdict is False)
    if claims.concern(case):
        sighting = sighting_of(runner.prepare(case), runner.study.symptom, verdict)
        if listed := claims.covering(sighting):
            return Trial(look=verdict, listed=listed)
    return Trial(look=verdict) if keeps_the_difference(runner, case, verdict) else Trial()
