"""Running stored cases again: known findings, the corpus, and cases that people name."""

from dataclasses import dataclass

from msgspec.structs import replace

from fuzzspec.errors import Unchecked
from fuzzspec.execution.case_runner import CaseRunner
from fuzzspec.execution.job import Job
from fuzzspec.execution.outcome import Outcome
from fuzzspec.execution.started import StartedTarget
from fuzzspec.identity.ids import finding_id, is_provisional
from fuzzspec.model.case import Case
from fuzzspec.model.report import Conditions, Finding, KnownFinding, Status
from fuzzspec.triage.confirm import confirm
from fuzzspec.triage.findings import finding_of, scripted, suspect_of
from fuzzspec.triage.inquiry import Suspect

# A case in the corpus does not say whether it is flaky, so it is repeated while that is cheap.
CORPUS_REPEATS, CORPUS_SECONDS = 32, 0.05


@dataclass
class Recheck:
    finding: Finding | None = None  # Known or fixed.
    suspect: Suspect | None = None  # A failure that still needs a cause.
    unchecked: str = ""
    present_id: str = ""  # What a known finding would be called if it were found now.


def outcome_of(runner: CaseRunner, case: Case, repeats: int = 1) -> Outcome:
    """The first failure in a fresh worker, or else the pass. Raises Unchecked for neither."""
    outcomes = runner.run(case, fresh=True, repeats=max(repeats, 1))
    if not outcomes:
        raise Unchecked("an earlier call ended the worker")
    outcome = next((outcome for outcome in outcomes if outcome.failure), outcomes[0])
    if outcome.unchecked:
        raise Unchecked(outcome.unchecked)
    return outcome


def replay_case(started: StartedTarget, job: Job, case: Case) -> Recheck:
    with CaseRunner(started, job) as runner:
        runner.repeat_seconds = CORPUS_SECONDS
        try:
            outcome = outcome_of(runner, case, CORPUS_REPEATS)
        except Unchecked as reason:
            return Recheck(unchecked=str(reason))
        return Recheck(suspect=suspect_of(runner, outcome) if outcome.failure else None)


def recheck_known(started: StartedTarget, job: Job, known: KnownFinding) -> Recheck:
    with CaseRunner(started, job) as runner:
        try:
            outcome = outcome_of(runner, known.case, known.repeats)
            if outcome.failure is None:  # Look hard before "fixed".
                outcome = confirm(runner, known.case) or outcome
        except Unchecked as reason:
            return Recheck(unchecked=str(reason))
        failure = outcome.failure
        ways = [_completed(way, failure.symptom) if failure else way for way in known.conditions]
        if failure and failure.symptom not in [way.symptom for way in ways]:
            suspect = suspect_of(runner, outcome)
            return Recheck(suspect=suspect, unchecked="its case fails in another way")
        status: Status = "known" if failure else "fixed"
        finding = finding_of(runner, outcome, known.id, status, known.kind, "its case now passes")
        finding.reason, finding.conditions = known.reason, ways
        finding.repeats, finding.sightings = known.repeats, int(bool(failure))
        finding.needs_poison, finding.shrunk = known.needs_poison, not is_provisional(known.id)
        result = Recheck(scripted(runner, finding, outcome, known.needs_poison))
        if failure and finding.shrunk:
            result.present_id = finding_id(job.spec, outcome.prepared, ways[0])
        elif failure:
            result.suspect = suspect_of(runner, outcome)
        return result


def _completed(way: Conditions, symptom: str) -> Conditions:
    """A stored symptom may end at a colon, where the message went on in its next line."""
    cut_off = way.symptom.endswith(":") and symptom.startswith(f"{way.symptom} ")
    return replace(way, symptom=symptom) if cut_off else way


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
        return Recheck(scripted(runner, finding, outcome, stored.needs_poison))
