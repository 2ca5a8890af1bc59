"""What follows a failure: confirm it, shrink it, explain it, and write its repro."""

import contextlib
from dataclasses import dataclass, field

from msgspec.structs import replace

from fuzzspec.execution.case_runner import CaseRunner, OutOfBudget
from fuzzspec.execution.job import Job
from fuzzspec.execution.outcome import Outcome
from fuzzspec.execution.prepared import PreparedCase
from fuzzspec.execution.started import StartedTarget
from fuzzspec.identity.conditions import Causes, Sighting, finding_id, is_telling, sighting_of
from fuzzspec.identity.traits import EARLIER_CALLS
from fuzzspec.model.case import Case
from fuzzspec.model.report import Conditions, Finding
from fuzzspec.model.semantics import Unchecked
from fuzzspec.search.rounds import History, Suspect, cases_in
from fuzzspec.triage.confirm import confirm, with_history
from fuzzspec.triage.explain import explain, relatives
from fuzzspec.triage.findings import complete, finding_of, repro_of
from fuzzspec.triage.moves.lengths import capped
from fuzzspec.triage.moves.steps import earlier_ends
from fuzzspec.triage.shrink import Shrinker

SHRINK_SECONDS = 40
EXPLAIN_SECONDS = 20
COMPILED_PATIENCE = 7  # Times as long where a try may cost a compile, and compiles are counted.
EARLIER_CALLS_SHRUNK = 3


@dataclass
class Verdict:
    finding: Finding | None = None
    sighting: Sighting | None = None  # Of the finding's own case.
    duplicate_of: str | None = None
    aliases: list[Conditions] = field(default_factory=list)  # Other symptoms of the same cause.


class _Duplicate(Exception):
    pass


def investigate(started: StartedTarget, job: Job, suspect: Suspect, causes: Causes) -> Verdict:
    with CaseRunner(started, job, suspect.sighting.symptom) as runner:
        investigation = _Investigation(runner, suspect, causes)
        try:
            verdict = investigation.run()
        except _Duplicate as duplicate:
            verdict = Verdict(duplicate_of=str(duplicate))
        verdict.aliases = investigation.aliases
        return verdict


class _Investigation:
    def __init__(self, runner: CaseRunner, suspect: Suspect, causes: Causes) -> None:
        self.runner, self.suspect, self.causes = runner, suspect, causes
        self.compiles = runner.started.target.compile_budget
        self.patience = (
            1 if runner.started.target.specialisation == "nothing" else COMPILED_PATIENCE
        )
        self.notes: list[str] = []
        self.aliases: list[Conditions] = []

    def run(self) -> Verdict:
        runner, case = self.runner, self.suspect.case
        runner.refused = runner.prepare(case).expectation.refusal is not None
        if confirm(runner, case):
            case = self._blamed(case)
        else:
            self._stop_if_known(self.suspect.sighting.given(EARLIER_CALLS))
            runner.allow(SHRINK_SECONDS * self.patience)
            after_history = with_history(runner, case, self._latest_calls)
            if after_history is None:
                return self._unconfirmed()
            case = after_history
        shrunk = self._shrunk(case)
        if shrunk is None:
            return self._unconfirmed()
        symptom, blamed = runner.symptom, self._blamed(self._plainer_error(shrunk.prepared))
        if runner.symptom != symptom:  # The small case shows that the cause lies elsewhere.
            runner.forget()
            shrunk = self._shrunk(blamed)
        return self._verdict(shrunk) if shrunk else self._unconfirmed()

    def _blamed(self, case: Case) -> Case:
        """The case up to the first step and phase that go wrong, in whatever way."""
        runner = self.runner
        self._stop_if_known(sighting_of(runner.prepare(case), runner.symptom))
        for shorter in earlier_ends(case):
            with contextlib.suppress(Unchecked):
                outcomes = runner.run(shorter, fresh=runner.isolated, repeats=runner.repeats)
                failure = next((outcome.failure for outcome in outcomes if outcome.failure), None)
                if failure and failure.symptom == runner.symptom:
                    return shorter
                # An error in an earlier phase of the same steps does not excuse a crash.
                excuses = runner.symptom != "crash" or len(shorter.steps) < len(case.steps)
                if failure and excuses and confirm(runner, shorter):
                    return shorter
        return case

    def _plainer_error(self, prepared: PreparedCase) -> Case:
        """Long and short axes take different kernels, which word one mistake differently."""
        runner, case = self.runner, prepared.case
        error = runner.symptom.partition(":")[0]
        for shorter in capped(case) if is_telling(runner.symptom) else ():
            with contextlib.suppress(Unchecked):
                failure = next((outcome.failure for outcome in runner.run(shorter)), None)
                if (
                    failure
                    and failure.symptom != runner.symptom
                    and failure.symptom.startswith(error)
                ):
                    self.aliases.append(Conditions((case.op,), case.phase, runner.symptom))
                    runner.symptom = failure.symptom
                    return shorter
        return case

    def _latest_calls(self, wanted: int) -> list[Case]:
        recent: History = []
        for entry in reversed(self.suspect.history):
            if sum(len(positions) for _, positions in recent) < wanted:
                recent.insert(0, entry)
        return cases_in(self.runner.started, self.runner.job, recent)

    def _stop_if_known(self, sighting: Sighting) -> None:
        if cause := sighting.cause_among(self.causes):
            raise _Duplicate(cause)

    def _shrunk(self, case: Case) -> Outcome | None:
        """The failure of the smallest case that still shows it in a fresh worker."""
        runner, symptom = self.runner, self.runner.symptom

        def on_progress(prepared: PreparedCase) -> None:
            self._stop_if_known(sighting_of(prepared, symptom, last_step_only=True))

        self._stop_if_known(sighting_of(runner.prepare(case), symptom))
        for share in (1, 0.4):
            shrinker = Shrinker(runner, case, runner.fails, on_progress)
            runner.allow(SHRINK_SECONDS * self.patience * share, self.compiles * share)
            with self._brief_timeout():
                try:
                    shrinker.shrink(lambda op: relatives(op, symptom))
                    self._shrink_earlier_calls(shrinker)
                except OutOfBudget:
                    self.notes = ["The budget ended before shrinking did."]
                runner.allow(float("inf"))
                shrinker.make_static()
            outcome = runner.showing(shrinker.case)
            if outcome or runner.isolated:
                break
            # The tries before it in the same worker were part of the cause. Go back and isolate.
            outcome = self._last_that_shows(shrinker.trail)
            if outcome is None or symptom == "hang":
                return outcome
            case, runner.isolated = outcome.prepared.case, True
            runner.forget()
        return outcome or self._last_that_shows(shrinker.trail)

    def _last_that_shows(self, trail: list[Case]) -> Outcome | None:
        low, high, found = 0, len(trail), None
        while low < high:
            middle = (low + high) // 2
            outcome = self.runner.showing(trail[middle])
            low, high, found = (middle + 1, high, outcome) if outcome else (low, middle, found)
        return found

    def _shrink_earlier_calls(self, shrinker: Shrinker) -> None:
        case = shrinker.case
        for at in range(len(case.earlier)) if len(case.earlier) <= EARLIER_CALLS_SHRUNK else ():

            def within(earlier: Case, whole: Case = shrinker.case, at: int = at) -> Case:
                return replace(
                    whole, earlier=(*whole.earlier[:at], earlier, *whole.earlier[at + 1 :])
                )

            inner = Shrinker(self.runner, case.earlier[at], lambda c: self.runner.fails(within(c)))
            try:
                inner.shrink()
                inner.make_static()
            finally:
                shrinker.trail.append(within(inner.case))

    def _brief_timeout(self) -> contextlib.AbstractContextManager[object]:
        """Each try that hangs costs the timeout. The final case is confirmed with the whole one."""
        runner, stack = self.runner, contextlib.ExitStack()
        if runner.symptom == "hang" and not self.compiles:
            stack.callback(setattr, runner, "timeout", runner.timeout)
            runner.timeout = min(runner.timeout, 0.2)
        return stack

    def _verdict(self, outcome: Outcome) -> Verdict:
        runner, case = self.runner, outcome.prepared.case
        runner.allow(EXPLAIN_SECONDS * self.patience, self.compiles * 0.75)
        with self._brief_timeout():
            explanation = explain(runner, case)
        name = finding_id(runner.job.spec, outcome.prepared, explanation.conditions)
        finding = finding_of(runner, outcome, name, "new")
        finding.conditions, finding.explanation = [explanation.conditions], explanation.sentences
        finding.nearest_passing = explanation.nearest_passing
        if name not in self.causes:
            finding.explanation += self.notes
            complete(runner, finding, outcome)
        return Verdict(finding, sighting_of(outcome.prepared, runner.symptom, last_step_only=True))

    def _unconfirmed(self) -> Verdict:
        runner, suspect = self.runner, self.suspect
        conditions = Conditions((suspect.case.op,), suspect.case.phase, suspect.sighting.symptom)
        outcome = Outcome(runner.prepare(suspect.case))
        name = finding_id(runner.job.spec, outcome.prepared, conditions) + "-once"
        finding = finding_of(runner, outcome, name, "unconfirmed", suspect.kind, suspect.message)
        finding.explanation = ["Seen once. Neither repeats nor the earlier calls brought it back."]
        finding.rate = 0.0
        finding.script = repro_of(runner, finding, outcome).script()
        return Verdict(finding, suspect.sighting)
