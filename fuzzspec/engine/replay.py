"""Running stored cases again: known findings, the corpus, and cases that people name."""

from dataclasses import dataclass

from fuzzspec.engine.bench import Bench
from fuzzspec.engine.causes import sighting_of
from fuzzspec.engine.confirm import confirm
from fuzzspec.engine.findings import finding_of, repro_of
from fuzzspec.engine.job import Job
from fuzzspec.engine.lab import Lab
from fuzzspec.engine.outcome import Outcome
from fuzzspec.engine.search import Suspect
from fuzzspec.model.case import Case
from fuzzspec.model.report import Finding, KnownFinding, Status
from fuzzspec.model.semantics import Unchecked


@dataclass
class Recheck:
    finding: Finding | None = None  # Known or fixed.
    suspect: Suspect | None = None  # A failure that still needs a cause.
    unchecked: str = ""


def outcome_of(lab: Lab, case: Case, repeats: int = 1) -> Outcome:
    """The first failure in a fresh worker, or else the pass. Raises Unchecked for neither."""
    outcomes = lab.run(case, fresh=True, repeats=repeats)
    if not outcomes:
        raise Unchecked("an earlier call ended the worker")
    outcome = next((outcome for outcome in outcomes if outcome.failure), outcomes[0])
    if outcome.unchecked:
        raise Unchecked(outcome.unchecked)
    return outcome


def suspect_of(outcome: Outcome) -> Suspect | None:
    trial, failure = outcome.trial, outcome.failure
    if failure is None:
        return None
    return Suspect(trial.case, failure.kind, failure.message, sighting_of(trial, failure.symptom))


def replay_case(bench: Bench, job: Job, case: Case, repeats: int = 1) -> Recheck:
    with Lab(bench, job) as lab:
        try:
            return Recheck(suspect=suspect_of(outcome_of(lab, case, repeats)))
        except Unchecked as reason:
            return Recheck(unchecked=str(reason))


def recheck_known(bench: Bench, job: Job, known: KnownFinding) -> Recheck:
    with Lab(bench, job) as lab:
        try:
            outcome = outcome_of(lab, known.case, known.repeats)
            if outcome.failure is None and confirm(lab, known.case):  # Look hard before "fixed".
                outcome = lab.showing(known.case) or outcome
        except Unchecked as reason:
            return Recheck(unchecked=str(reason))
        failure = outcome.failure
        if failure and failure.symptom not in [way.symptom for way in known.conditions]:
            return Recheck(suspect=suspect_of(outcome), unchecked="its case fails in another way")
        status: Status = "known" if failure else "fixed"
        finding = finding_of(lab, outcome, known.id, status, known.kind, "its case now passes")
        finding.reason, finding.conditions = known.reason, list(known.conditions)
        finding.repeats, finding.sightings = known.repeats, int(bool(failure))
        finding.needs_poison = known.needs_poison
        finding.script = repro_of(lab, finding, outcome).script()
        return Recheck(finding)


def restate(bench: Bench, job: Job, stored: Finding | KnownFinding) -> Recheck:
    """A stored case as a finding on this target, which is "fixed" if the case passes here."""
    with Lab(bench, job) as lab:
        try:
            outcome = outcome_of(lab, stored.case, stored.repeats)
        except Unchecked as reason:
            return Recheck(unchecked=str(reason))
        status: Status = "new" if outcome.failure else "fixed"
        finding = finding_of(lab, outcome, stored.id, status, stored.kind, "agrees with NumPy")
        finding.repeats, finding.needs_poison = stored.repeats, stored.needs_poison
        finding.script = repro_of(lab, finding, outcome).script()
        return Recheck(finding)
