"""Whether the baseline has a failure too. If it cannot run the case, it excuses nothing."""

import contextlib
from typing import Literal, NamedTuple

from fuzzspec.errors import TargetUnavailable, Unchecked, UsageError
from fuzzspec.execution.case_runner import CaseRunner, digest_of
from fuzzspec.execution.outcome import Failure, Outcome
from fuzzspec.execution.own_kernels import try_kernels
from fuzzspec.identity.claims import is_among
from fuzzspec.identity.ids import inherited_id
from fuzzspec.model.case import Case
from fuzzspec.model.report import FAILS_TOO, Finding
from fuzzspec.triage import findings
from fuzzspec.triage.confirm import FLAKY_RUNS, FRESH_RUNS
from fuzzspec.triage.moves.steps import fewer_steps

OF_STRAY_MEMORY = ("value", "crash", "mutation")


class Answer(NamedTuple):
    kind: Literal["fails too", "passes", "fails otherwise", "not run"]
    detail: str = ""

    def __str__(self) -> str:
        return ": ".join(filter(None, self))


def ask(runner: CaseRunner, case: Case, symptom: str, look: str, repeats: int = 1) -> Answer:
    """In the baseline's worker as it is, unless the study needs a fresh one for each try."""
    baseline = runner.baseline
    try:
        try_kernels(baseline.started, [case.op], runner.job.timeout)
        baseline.timeout = runner.timeout
        outcomes = baseline.run(case, fresh=runner.study.isolated, repeats=repeats)
    except TargetUnavailable:
        raise
    except (UsageError, Unchecked) as reason:
        return Answer("not run", str(reason))
    failures = [outcome.failure for outcome in outcomes if outcome.failure]
    if any(_is_alike(failure, symptom, look) for failure in failures):
        return Answer(FAILS_TOO)
    if failures:
        return Answer("fails otherwise", failures[0].message)
    unchecked = outcomes[0].unchecked if outcomes else "an earlier call ended the worker"
    return Answer("not run", unchecked) if unchecked else Answer("passes")


def _is_alike(theirs: Failure, symptom: str, look: str) -> bool:
    """A release may rename the function that raises, and the signal of a crash is luck."""
    return theirs.symptom == symptom and (theirs.kind != "value" or is_among(look, (theirs.look,)))


def keeps_the_difference(runner: CaseRunner, case: Case, look: str) -> bool:
    """For a try that fails. Once one has passed on the baseline, every later one has to."""
    study = runner.study
    if not runner.job.baseline or study.on_baseline == FAILS_TOO:
        return True
    if (key := digest_of(case)) not in study.baseline_answers:
        study.baseline_answers[key] = ask(runner, case, study.symptom, look, study.repeats).kind
    if (kind := study.baseline_answers[key]) == "passes":
        study.on_baseline = kind
    return kind == "passes" or (kind != FAILS_TOO and study.on_baseline != "passes")


def ask_thoroughly(runner: CaseRunner, outcome: Outcome) -> Answer:
    """Before a failure is called new: one that comes by chance may pass there many times."""
    failure, case = outcome.failure, outcome.prepared.case
    assert failure
    runner.baseline.discard_worker()
    answer = ask(runner, case, failure.symptom, failure.look)
    if answer.kind == "passes":
        answer = ask(runner, case, failure.symptom, failure.look, _repeats_to_be_sure(runner))
    if answer.kind == "fails otherwise" and _both_read_stray_memory(runner, outcome):
        return Answer(FAILS_TOO)
    return answer


def _repeats_to_be_sure(runner: CaseRunner) -> int:
    return FRESH_RUNS if runner.study.symptom == "hang" else max(runner.study.repeats, FLAKY_RUNS)


def _both_read_stray_memory(runner: CaseRunner, outcome: Outcome) -> bool:
    """Then neither fails in one way, and so their ways cannot be compared."""

    def varies(side: CaseRunner) -> bool:
        poisons = [*[True] * FRESH_RUNS, False]
        runs = [side.run(outcome.prepared.case, fresh=True, poisoned=x) for x in poisons]
        failures = [x.failure for outcomes in runs for x in outcomes]
        stray = any(x and x.kind in OF_STRAY_MEMORY for x in failures)
        return stray and len({x and x.message for x in failures}) > 1

    assert outcome.failure
    return outcome.failure.kind in OF_STRAY_MEMORY and varies(runner) and varies(runner.baseline)


def inherited_without_feeders(runner: CaseRunner, case: Case) -> Outcome | None:
    """The baseline may stumble over an earlier step, and still fail alike on the same operands."""
    for shorter in fewer_steps(runner.prepare(case), same_values=True):
        with contextlib.suppress(Unchecked):
            if outcome := runner.showing(shorter):
                if ask_thoroughly(runner, outcome).kind == FAILS_TOO:
                    return outcome
                return inherited_without_feeders(runner, shorter)
    return None


def inherited_finding(runner: CaseRunner, outcome: Outcome) -> Finding:
    """It stands for all with its op and symptom, and claims nothing: each of them is replayed."""
    assert outcome.failure
    name = inherited_id(runner.job.spec, outcome.prepared.case.op, outcome.failure.symptom)
    finding = findings.provisional(runner, outcome, name, "inherited")
    finding.baseline = FAILS_TOO
    return finding
