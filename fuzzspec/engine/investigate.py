"""What follows a failure: confirm it, shrink it, explain it, and write its repro."""

import contextlib
from dataclasses import dataclass, field

from msgspec.structs import replace

from fuzzspec.engine.bench import Bench
from fuzzspec.engine.causes import Causes, Sighting, finding_id, is_telling, sighting_of
from fuzzspec.engine.confirm import confirm, with_history
from fuzzspec.engine.explain import explain, relatives
from fuzzspec.engine.findings import complete, finding_of, repro_of
from fuzzspec.engine.job import Job
from fuzzspec.engine.lab import Lab, OutOfBudget
from fuzzspec.engine.moves.lengths import capped
from fuzzspec.engine.moves.steps import earlier_ends
from fuzzspec.engine.outcome import Outcome
from fuzzspec.engine.search import History, Suspect, cases_in
from fuzzspec.engine.shrink import Shrinker
from fuzzspec.engine.traits import EARLIER_CALLS
from fuzzspec.engine.trial import Trial
from fuzzspec.model.case import Case
from fuzzspec.model.report import Conditions, Finding
from fuzzspec.model.semantics import Unchecked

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


def investigate(bench: Bench, job: Job, suspect: Suspect, causes: Causes) -> Verdict:
    with Lab(bench, job, suspect.sighting.symptom) as lab:
        investigation = _Investigation(lab, suspect, causes)
        try:
            verdict = investigation.run()
        except _Duplicate as duplicate:
            verdict = Verdict(duplicate_of=str(duplicate))
        verdict.aliases = investigation.aliases
        return verdict


class _Investigation:
    def __init__(self, lab: Lab, suspect: Suspect, causes: Causes) -> None:
        self.lab, self.suspect, self.causes = lab, suspect, causes
        self.compiles = lab.bench.target.compile_budget
        self.patience = 1 if lab.bench.target.specialisation == "nothing" else COMPILED_PATIENCE
        self.notes: list[str] = []
        self.aliases: list[Conditions] = []

    def run(self) -> Verdict:
        lab, case = self.lab, self.suspect.case
        lab.refused = lab.trial(case).expectation.refusal is not None
        if confirm(lab, case):
            case = self._blamed(case)
        else:
            self._stop_if_known(self.suspect.sighting.given(EARLIER_CALLS))
            lab.allow(SHRINK_SECONDS * self.patience)
            after_history = with_history(lab, case, self._latest_calls)
            if after_history is None:
                return self._unconfirmed()
            case = after_history
        shrunk = self._shrunk(case)
        if shrunk is None:
            return self._unconfirmed()
        symptom, blamed = lab.symptom, self._blamed(self._plainer_error(shrunk.trial))
        if lab.symptom != symptom:  # The small case shows that the cause lies elsewhere.
            lab.forget()
            shrunk = self._shrunk(blamed)
        return self._verdict(shrunk) if shrunk else self._unconfirmed()

    def _blamed(self, case: Case) -> Case:
        """The case up to the first step and phase that go wrong, in whatever way."""
        lab = self.lab
        self._stop_if_known(sighting_of(lab.trial(case), lab.symptom))
        for shorter in earlier_ends(case):
            with contextlib.suppress(Unchecked):
                outcomes = lab.run(shorter, fresh=lab.isolated, repeats=lab.repeats)
                failure = next((outcome.failure for outcome in outcomes if outcome.failure), None)
                if failure and failure.symptom == lab.symptom:
                    return shorter
                # An error in an earlier phase of the same steps does not excuse a crash.
                excuses = lab.symptom != "crash" or len(shorter.steps) < len(case.steps)
                if failure and excuses and confirm(lab, shorter):
                    return shorter
        return case

    def _plainer_error(self, trial: Trial) -> Case:
        """Long and short axes take different kernels, which word one mistake differently."""
        lab, case = self.lab, trial.case
        error = lab.symptom.partition(":")[0]
        for shorter in capped(case) if is_telling(lab.symptom) else ():
            with contextlib.suppress(Unchecked):
                failure = next((outcome.failure for outcome in lab.run(shorter)), None)
                if failure and failure.symptom != lab.symptom and failure.symptom.startswith(error):
                    self.aliases.append(Conditions((case.op,), case.phase, lab.symptom))
                    lab.symptom = failure.symptom
                    return shorter
        return case

    def _latest_calls(self, wanted: int) -> list[Case]:
        recent: History = []
        for entry in reversed(self.suspect.history):
            if sum(len(positions) for _, positions in recent) < wanted:
                recent.insert(0, entry)
        return cases_in(self.lab.bench, self.lab.job, recent)

    def _stop_if_known(self, sighting: Sighting) -> None:
        if cause := sighting.cause_among(self.causes):
            raise _Duplicate(cause)

    def _shrunk(self, case: Case) -> Outcome | None:
        """The failure of the smallest case that still shows it in a fresh worker."""
        lab, symptom = self.lab, self.lab.symptom

        def on_progress(trial: Trial) -> None:
            self._stop_if_known(sighting_of(trial, symptom, last_step_only=True))

        self._stop_if_known(sighting_of(lab.trial(case), symptom))
        for share in (1, 0.4):
            shrinker = Shrinker(lab, case, lab.fails, on_progress)
            lab.allow(SHRINK_SECONDS * self.patience * share, self.compiles * share)
            with self._brief_timeout():
                try:
                    shrinker.shrink(lambda op: relatives(op, symptom))
                    self._shrink_earlier_calls(shrinker)
                except OutOfBudget:
                    self.notes = ["The budget ended before shrinking did."]
                lab.allow(float("inf"))
                shrinker.make_static()
            outcome = lab.showing(shrinker.case)
            if outcome or lab.isolated:
                break
            # The tries before it in the same worker were part of the cause. Go back and isolate.
            outcome = self._last_that_shows(shrinker.trail)
            if outcome is None or symptom == "hang":
                return outcome
            case, lab.isolated = outcome.trial.case, True
            lab.forget()
        return outcome or self._last_that_shows(shrinker.trail)

    def _last_that_shows(self, trail: list[Case]) -> Outcome | None:
        low, high, found = 0, len(trail), None
        while low < high:
            middle = (low + high) // 2
            outcome = self.lab.showing(trail[middle])
            low, high, found = (middle + 1, high, outcome) if outcome else (low, middle, found)
        return found

    def _shrink_earlier_calls(self, shrinker: Shrinker) -> None:
        case = shrinker.case
        for at in range(len(case.earlier)) if len(case.earlier) <= EARLIER_CALLS_SHRUNK else ():

            def within(earlier: Case, whole: Case = shrinker.case, at: int = at) -> Case:
                return replace(
                    whole, earlier=(*whole.earlier[:at], earlier, *whole.earlier[at + 1 :])
                )

            inner = Shrinker(self.lab, case.earlier[at], lambda c: self.lab.fails(within(c)))
            try:
                inner.shrink()
                inner.make_static()
            finally:
                shrinker.trail.append(within(inner.case))

    def _brief_timeout(self) -> contextlib.AbstractContextManager[object]:
        """Each try that hangs costs the timeout. The final case is confirmed with the whole one."""
        lab, stack = self.lab, contextlib.ExitStack()
        if lab.symptom == "hang" and not self.compiles:
            stack.callback(setattr, lab, "timeout", lab.timeout)
            lab.timeout = min(lab.timeout, 0.2)
        return stack

    def _verdict(self, outcome: Outcome) -> Verdict:
        lab, case = self.lab, outcome.trial.case
        lab.allow(EXPLAIN_SECONDS * self.patience, self.compiles * 0.75)
        with self._brief_timeout():
            explanation = explain(lab, case)
        name = finding_id(lab.job.spec, outcome.trial, explanation.conditions)
        finding = finding_of(lab, outcome, name, "new")
        finding.conditions, finding.explanation = [explanation.conditions], explanation.sentences
        finding.nearest_passing = explanation.nearest_passing
        if name not in self.causes:
            finding.explanation += self.notes
            complete(lab, finding, outcome)
        return Verdict(finding, sighting_of(outcome.trial, lab.symptom, last_step_only=True))

    def _unconfirmed(self) -> Verdict:
        lab, suspect = self.lab, self.suspect
        conditions = Conditions((suspect.case.op,), suspect.case.phase, suspect.sighting.symptom)
        outcome = Outcome(lab.trial(suspect.case))
        name = finding_id(lab.job.spec, outcome.trial, conditions) + "-once"
        finding = finding_of(lab, outcome, name, "unconfirmed", suspect.kind, suspect.message)
        finding.explanation = ["Seen once. Neither repeats nor the earlier calls brought it back."]
        finding.rate = 0.0
        finding.script = repro_of(lab, finding, outcome).script()
        return Verdict(finding, suspect.sighting)
