"""Running stored cases again: known findings, the corpus, and cases that people name."""

from dataclasses import dataclass

from fuzzspec.execution.case_runner import CaseRunner
from fuzzspec.execution.job import Job
from fuzzspec.execution.outcome import Outcome
from fuzzspec.execution.started import StartedTarget
from fuzzspec.identity.conditions import sighting_of
from fuzzspec.model.case import Case
from fuzzspec.model.report import Finding, KnownFinding, Status
from fuzzspec.model.semantics import Unchecked
from fuzzspec.search.rounds import Suspect
from fuzzspec.triage.confirm import confirm
from fuzzspec.triage.findings import finding_of, repro_of


@dataclass
class Recheck:
    finding: Finding | None = None  # Known or fixed.
    suspect: Suspect | None = None  # A failure that still needs a cause.
    unchecked: str = ""


def outcome_of(runner: CaseRunner, case: Case, repeats: int = 1) -> Outcome:
    """The first failure in a fresh worker, or else the pass. Raises Unchecked for neither."""
    outcomes = runner.run(case, fresh=True, repeats=repeats)
    if not outcomes:
        raise Unchecked("an earlier call ended the worker")
    outcome = next((outcome for outcome in outcomes if outcome.failure), outcomes[0])
    if outcome.unchecked:
        raise Unchecked(outcome.unchecked)
    return outcome


def suspect_of(outcome: Outcome) -> Suspect | None:
    prepared, failure = outcome.prepared, outcome.failure
    if failure is None:
        return None
    return Suspect(
        prepared.case, failure.kind, failure.message, sighting_of(prepared, failure.symptom)
    )


def replay_case(started: StartedTarget, job: Job, case: Case, repeats: int = 1) -> Recheck:
    with CaseRunner(started, job) as runner:
        try:
            return Recheck(suspect=suspect_of(outcome_of(runner, case, repeats)))
        except Unchecked as reason:
            return Recheck(unchecked=str(reason))


def recheck_known(started: StartedTarget, job: Job, known: KnownFinding) -> Recheck:
    with CaseRunner(started, job) as runner:
        try:
            outcome = outcome_of(runner, known.case, known.repeats)
            if outcome.failure is None and confirm(runner, known.case):  # Look hard before "fixed".
                outcome = runner.showing(known.case) or outcome
        except Unchecked as reason:
            return Recheck(unchecked=str(reason))
        failure = outcome.failure
        if failure and failure.symptom not in [way.symptom for way in known.conditions]:
            return Recheck(suspect=suspect_of(outcome), unchecked="its case fails in another way")
        status: Status = "known" if failure else "fixed"
        finding = finding_of(runner, outcome, known.id, status, known.kind, "its case now passes")
        finding.reason, finding.conditions = known.reason, list(known.conditions)
        finding.repeats, finding.sightings = known.repeats, int(bool(failure))
        finding.needs_poison = known.needs_poison
        finding.script = repro_of(runner, finding, outcome).script()
        return Recheck(finding)


def restate(started: StartedTarget, job: Job, stored: Finding | KnownFinding) -> Recheck:
    """A stored case as a finding on this target, which is "fixed" if the case passes here."""
    with CaseRunner(started, job) as runner:
        try:
            outcome = outcome_of(runner, stored.case, stored.repeats)
        except Unchecked as reason:
            return Recheck(unchecked=str(reason))
        status: Status = "new" if outcome.failure else "fixed"
        finding = finding_of(runner, outcome, stored.id, status, stored.kind, "agrees with NumPy")
        finding.repeats, finding.needs_poison = stored.repeats, stored.needs_poison
        finding.script = repro_of(runner, finding, outcome).script()
        return Recheck(finding)
