"""Between which two releases a failure came or went."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from fuzzspec.errors import Unchecked, UsageError
from fuzzspec.execution.case_runner import CaseRunner
from fuzzspec.execution.job import Job
from fuzzspec.execution.started import StartedTarget
from fuzzspec.model.report import Finding, KnownFinding
from fuzzspec.triage.replay import outcome_of


class Verdict(NamedTuple):
    fails: bool | None  # None for a release that says nothing about this failure.
    message: str
    symptom: str = ""


class Change(NamedTuple):
    passes: str
    fails: str
    skipped: list[str]


def verdict_on(started: StartedTarget, job: Job, stored: Finding | KnownFinding) -> Verdict:
    with CaseRunner(started, job) as runner:
        try:
            failure = outcome_of(runner, stored.case, stored.repeats).failure
        except Unchecked as reason:
            return Verdict(None, str(reason))
    return Verdict(True, failure.message, failure.symptom) if failure else Verdict(False, "")


def is_alike(symptom: str, other: str) -> bool:
    """Releases reword their errors, so of an error only the type counts."""
    return symptom.partition(":")[0] == other.partition(":")[0]


def bisect(releases: Sequence[str], fails: Callable[[str], bool | None]) -> Change:
    """The closest two that ran, and differ. Any that did not run and were tried are skipped."""
    left, tried = list(releases), {}

    def runs(at: int) -> bool:
        release = left[at]
        if release not in tried:
            tried[release] = fails(release)
        if tried[release] is None:
            del left[at]
        return tried[release] is not None

    for end in (0, -1):
        while left and not runs(end):
            pass
    if len(left) < 2:
        raise UsageError("Fewer than two of the releases could run the case.")
    if tried[left[0]] == tried[left[-1]]:
        both = "fails" if tried[left[0]] else "passes"
        raise UsageError(f"The case {both} on both {left[0]} and {left[-1]}. Widen the range.")
    while len(left) > 2:
        if runs(middle := len(left) // 2):
            left = left[middle:] if tried[left[middle]] == tried[left[0]] else left[: middle + 1]
    passing, failing = sorted(left, key=lambda release: bool(tried[release]))
    return Change(passing, failing, [x for x in releases if tried.get(x, False) is None])
