"""Takes an inquiry one stage further. It can stop anywhere, and leaves the best case so far."""

import contextlib
import copy
import math
from collections.abc import Iterator

from msgspec.structs import replace

from fuzzspec.errors import Unchecked
from fuzzspec.execution.case_runner import CaseRunner, OutOfBudget, Paused
from fuzzspec.execution.job import Job
from fuzzspec.execution.outcome import AS_NUMPY, Outcome
from fuzzspec.execution.started import StartedTarget
from fuzzspec.execution.symptoms import ANY_LOOK
from fuzzspec.identity.claims import Sighting, sighted, sighting_of
from fuzzspec.identity.ids import finding_id
from fuzzspec.identity.traits import EARLIER_CALLS
from fuzzspec.model.case import Case
from fuzzspec.model.report import FAILS_TOO, Conditions, Finding
from fuzzspec.triage import baseline, findings
from fuzzspec.triage.backends import other_backends
from fuzzspec.triage.blame import earlier_failure
from fuzzspec.triage.confirm import LatestCalls, confirm, with_fewer_earlier_calls, with_history
from fuzzspec.triage.explain import explain
from fuzzspec.triage.hints import contract_hints
from fuzzspec.triage.inquiry import Inquiry, Listing, Stage
from fuzzspec.triage.moves.steps import fewer_steps
from fuzzspec.triage.neighbours import relatives
from fuzzspec.triage.sameness import look_is_owed_to_values, same_cause
from fuzzspec.triage.shrink import Shrinker
from fuzzspec.triage.unlisted import trial
from fuzzspec.worker.deadline import OutOfTime

SHRINK_SECONDS = 40
EXPLAIN_SECONDS = 20
COMPILED_PATIENCE = 7  # Times as long where a try may cost a compile, and compiles are counted.
BRIEF_TIMEOUT = 0.2
BRIEF_GPU_TIMEOUT = 2  # A kernel is loaded, or even compiled, on its first use in each worker.


class _Duplicate(Exception):
    """Of the finding with this id, or with none of what NumPy itself does."""


class _Inherited(Exception):
    """The baseline has this outcome too."""


def advance(
    started: StartedTarget,
    job: Job,
    inquiry: Inquiry,
    listing: Listing,
    seconds: float,
    latest_calls: LatestCalls,
) -> Inquiry:
    """After `seconds` it pauses at the next try. The deadline stops it within a try."""
    inquiry = copy.copy(inquiry)
    with CaseRunner(started, job, inquiry.study, seconds) as runner:
        try:
            _Investigation(runner, inquiry, listing, latest_calls).run_stage()
        except _Duplicate as duplicate:
            inquiry.stage, inquiry.finding, inquiry.duplicate_of = "closed", None, str(duplicate)
        except _Inherited as inherited:
            inquiry.stage = "closed"
            inquiry.finding = baseline.inherited_finding(runner, *inherited.args)
        except (Paused, OutOfTime):
            pass
    return inquiry


class _Investigation:
    def __init__(
        self, runner: CaseRunner, inquiry: Inquiry, listing: Listing, latest_calls: LatestCalls
    ) -> None:
        self.runner, self.study, self.inquiry = runner, runner.study, inquiry
        self.listing, self.latest_calls = listing, latest_calls
        target = runner.started.target
        self.compiles = target.compile_budget * runner.job.patience
        self.patience = 1 if target.specialisation == "nothing" else COMPILED_PATIENCE
        self.patience *= runner.job.patience
        if self.study.symptom == "hang" and not self.compiles:
            # It has outlasted the whole timeout once. Waiting that out again may not fit.
            left = runner.started.peers.deadline.left()
            runner.timeout = min(runner.timeout, max(left / 3, self._brief_seconds))

    def run_stage(self) -> None:
        {
            "confirming": self._confirm,
            "finding the earlier calls for": self._recall,
            "shrinking": self._shrink,
            "explaining": self._explain,
            "running the repro of": self._run_repro,
            "trying other backends with": self._try_backends,
        }[self.inquiry.stage]()

    def _begin(self, stage: Stage, seconds: float = SHRINK_SECONDS, share: float = 1) -> None:
        self.inquiry.stage = stage
        self.study.allow(seconds * self.patience, self.compiles * share)

    def _keep(self, outcome: Outcome) -> None:
        """From here on, this is what the run reports if time ends."""
        inquiry = self.inquiry
        if self.runner.job.baseline and (
            outcome.prepared.case != inquiry.case or not inquiry.finding
        ):
            self._ask_baseline(outcome)
        self._report(findings.provisional(self.runner, outcome, inquiry.name, "new"))
        inquiry.case, inquiry.sighting = outcome.prepared.case, sighted(outcome)

    def _report(self, finding: Finding) -> None:
        status = "inherited" if self.study.on_baseline == FAILS_TOO else finding.status
        self.inquiry.finding = replace(finding, status=status, baseline=self.inquiry.baseline)

    def _ask_baseline(self, outcome: Outcome) -> None:
        """An inherited failure is shrunk only if one replay cannot tell it, or takes too long."""
        runner, study, case = self.runner, self.study, outcome.prepared.case
        answer = baseline.ask_thoroughly(runner, outcome)
        needs_conditions = (
            study.symptom == "hang" or study.repeats > 1 or case.earlier or case.beside
        )
        if answer.kind == FAILS_TOO and not needs_conditions:
            raise _Inherited(outcome)
        unclear = answer.kind not in (FAILS_TOO, "passes") and not needs_conditions
        if unclear and (alone := baseline.inherited_without_feeders(runner, case)):
            raise _Inherited(alone)
        study.on_baseline, self.inquiry.baseline = answer.kind, str(answer)

    def _stop_if_known(self, sighting: Sighting) -> None:
        if match := self.listing.claims.covering(sighting):
            raise _Duplicate(match.id)

    def _stop_if_left_by_a_known_crash(self) -> None:
        """A call that writes out of bounds can return, and end whichever call comes later."""
        earlier, seen = self.inquiry.case.earlier, self.inquiry.sighting
        if seen.symptom == "crash" and len(earlier) == 1:
            with contextlib.suppress(Unchecked):
                culprit = self.runner.prepare(earlier[0])
                self._stop_if_known(sighting_of(culprit, seen.symptom, seen.look))

    def _stop_if_owed_to_values(self) -> None:
        """A few tries here save a whole shrink."""
        claims, inquiry = self.listing.claims, self.inquiry
        for claim in self.listing.alike:
            if any(map(inquiry.sighting.fits, claim.ways)):
                with contextlib.suppress(OutOfBudget, Unchecked):
                    if look_is_owed_to_values(self.runner, claims, claim, inquiry.case):
                        raise _Duplicate(claim.id)

    def _stop_if_numpys_own(self) -> None:
        """NumPy may be unable to repeat the steps before, and still do the last one alike."""
        runner = self.runner
        if runner.started.target.imitates_numpy:
            for case in fewer_steps(runner.prepare(self.inquiry.case), same_values=True):
                with contextlib.suppress(OutOfBudget, Unchecked):
                    if any(outcome.unchecked == AS_NUMPY for outcome in runner.run(case)):
                        raise _Duplicate

    def _confirm(self) -> None:
        runner, case = self.runner, self.inquiry.case
        self.study.refused_for = runner.prepare(case).refused_for
        outcome = confirm(runner, case)
        if outcome is None and self.inquiry.suspect.beside:
            case = replace(case, beside=self.inquiry.suspect.beside)
            outcome = confirm(runner, case)
        if outcome is None:
            self._begin("finding the earlier calls for")
            self._stop_if_known(self.inquiry.sighting.given(EARLIER_CALLS))
            return
        self._keep(outcome)
        self._stop_if_known(self.inquiry.sighting)
        self._begin("finding the earlier calls for" if len(case.earlier) > 1 else "shrinking")
        if blamed := not case.beside and earlier_failure(runner, case):
            self._keep(blamed)
            self._stop_if_known(self.inquiry.sighting)

    def _recall(self) -> None:
        runner, inquiry = self.runner, self.inquiry
        self._stop_if_known(inquiry.sighting.given(EARLIER_CALLS))
        best = inquiry.case if inquiry.finding else None
        paused = False
        try:
            best = best or with_history(runner, inquiry.case, self.latest_calls)
            for fewer in with_fewer_earlier_calls(runner, best) if best else ():
                best = fewer
        except OutOfBudget:
            pass
        except Paused:
            paused = True
        if outcome := best and runner.showing(best):
            self._keep(outcome)
        if not paused:
            self._begin("shrinking") if inquiry.finding else self._give_up()

    def _shrink(self) -> None:
        runner, study, inquiry = self.runner, self.study, self.inquiry
        self._stop_if_known(inquiry.sighting)
        self._stop_if_left_by_a_known_crash()
        self._stop_if_owed_to_values()
        shrinker = Shrinker(runner, inquiry.case, self._is_unlisted)
        finished = self._spend_on(shrinker)
        outcome = runner.showing(shrinker.case)
        if outcome is None:
            outcome = self._last_that_shows(shrinker.trail)
            if outcome and not study.isolated and study.symptom != "hang":
                # The tries before it in the same worker were part of the cause.
                study.isolated, finished, inquiry.cut_short = True, False, False
                study.verdicts.clear()
                self._begin("shrinking", SHRINK_SECONDS * 0.4, 0.4)
        if outcome is None:
            # A busy machine can make a call outlast the timeout twice.
            self._give_up() if study.symptom == "hang" else self._leave_unshrunk()
            return
        self._keep(outcome)
        if finished and not self._lies_elsewhere():
            self._report(findings.measured(runner, outcome, inquiry.name))
            self._begin("explaining", EXPLAIN_SECONDS, 0.75)

    def _is_unlisted(self, case: Case) -> bool:
        return trial(self.runner, self.listing.claims, case).fails

    def _spend_on(self, shrinker: Shrinker) -> bool:
        """Whether shrinking is over, and not just paused."""
        with self._brief_timeout():
            try:
                shrinker.shrink(lambda op: relatives(op, self.study.symptom))
                shrinker.shrink_companions()
            except OutOfBudget:
                self.inquiry.cut_short = True
            except Paused:
                return False
            self.study.allow(math.inf)
            self.runner.pause.set(math.inf)
            shrinker.make_static()
        return True

    def _last_that_shows(self, trail: list[Case]) -> Outcome | None:
        low, high, found = 0, len(trail), None
        while low < high:
            middle = (low + high) // 2
            outcome = self.runner.showing(trail[middle])
            low, high, found = (middle + 1, high, outcome) if outcome else (low, middle, found)
        return found

    def _lies_elsewhere(self) -> bool:
        """The small case may show another step to be the cause. That is shrunk next."""
        inquiry, symptom = self.inquiry, self.study.symptom
        if inquiry.reblamed:
            return False
        inquiry.reblamed = True
        self._stop_if_known(inquiry.sighting)
        blamed = earlier_failure(self.runner, inquiry.case)
        if self.study.symptom == symptom:
            return False
        if blamed:
            self._keep(blamed)
        self.study.verdicts.clear()
        self.study.baseline_answers.clear()
        inquiry.cut_short = False
        self._begin("shrinking")
        return True

    @property
    def _brief_seconds(self) -> float:
        return BRIEF_GPU_TIMEOUT if self.runner.job.spec.gpu else BRIEF_TIMEOUT

    @contextlib.contextmanager
    def _brief_timeout(self) -> Iterator[None]:
        """Each try that hangs costs the timeout. The final case is confirmed with the whole one."""
        runner, whole = self.runner, self.runner.timeout
        if self.study.symptom == "hang" and not self.compiles:
            runner.timeout = min(whole, self._brief_seconds)
        try:
            yield
        finally:
            runner.timeout = whole

    @contextlib.contextmanager
    def _own_budget(self) -> Iterator[None]:
        """An explanation that has used up its budget must not make a listed finding new."""
        study, left = self.study, (self.study.seconds_left, self.study.compiles_left)
        study.allow(EXPLAIN_SECONDS * self.patience, self.compiles)
        try:
            yield
        finally:
            study.seconds_left, study.compiles_left = left

    def _explain(self) -> None:
        runner, inquiry = self.runner, self.inquiry
        assert inquiry.finding
        self._stop_if_known(inquiry.sighting)
        self._stop_if_numpys_own()
        case, (claims, alike, ids) = inquiry.case, self.listing
        # Stray memory and races look different each time.
        by_chance = inquiry.finding.needs_poison or self.study.repeats > 1
        with self._brief_timeout():
            explanation = explain(runner, claims, case, inquiry.sighting.look)
            if by_chance:
                explanation.conditions = replace(explanation.conditions, looks=(ANY_LOOK,))
            with self._own_budget():
                same = same_cause(runner, alike, claims, case, explanation)
        if same:
            inquiry.learned = same[1]
            raise _Duplicate(same[0])
        hints = contract_hints(runner, case, explanation.evidence)
        inquiry.finding = findings.revised(
            runner,
            inquiry.finding,
            id=finding_id(runner.job.spec, case.op, explanation.conditions, ids),
            shrunk=not inquiry.cut_short,
            conditions=[explanation.conditions],
            explanation=explanation.sentences + inquiry.finding.explanation + hints,
            nearest_passing=explanation.nearest_passing,
        )
        matters = runner.started.isolates and inquiry.finding.status == "new"
        inquiry.stage = "running the repro of" if matters else "closed"

    def _run_repro(self) -> None:
        inquiry, target = self.inquiry, self.runner.started.target
        assert inquiry.finding
        inquiry.finding = findings.with_failing_repro(self.runner, inquiry.finding, inquiry.case)
        has_others = (target.spec.gpu or target.siblings()) and self.runner.job.tries_other_backends
        inquiry.stage = "trying other backends with" if has_others else "closed"

    def _try_backends(self) -> None:
        inquiry = self.inquiry
        assert inquiry.finding
        backends = other_backends(self.runner, inquiry.case)
        inquiry.finding = findings.revised(self.runner, inquiry.finding, backends=backends)
        inquiry.stage = "closed"

    def _leave_unshrunk(self) -> None:
        """It was confirmed, so it stays a finding, though some processes never show it."""
        runner, inquiry, case = self.runner, self.inquiry, self.inquiry.case
        assert inquiry.finding
        conditions = Conditions((case.op,), case.phase, self.study.symptom, looks=(ANY_LOOK,))
        inquiry.stage, inquiry.finding = (
            "closed",
            findings.revised(
                runner,
                inquiry.finding,
                id=finding_id(runner.job.spec, case.op, conditions, self.listing.ids),
                conditions=[conditions],
                explanation=[
                    "It failed in some processes and not in others, so it cannot be shrunk."
                ],
            ),
        )

    def _give_up(self) -> None:
        runner, inquiry, suspect = self.runner, self.inquiry, self.inquiry.suspect
        conditions = Conditions((suspect.case.op,), suspect.case.phase, suspect.sighting.symptom)
        inquiry.finding = findings.revised(
            runner,
            replace(suspect.seen, conditions=[]),
            id=finding_id(runner.job.spec, suspect.case.op, conditions) + "-once",
            explanation=["Seen once. Neither repeats nor the earlier calls brought it back."],
            rate=0.0,
        )
        inquiry.stage, inquiry.sighting = "closed", suspect.sighting
