"""Which step and phase a failure is put down to."""

import contextlib
from itertools import chain

from fuzzspec.errors import Unchecked
from fuzzspec.execution.case_runner import CaseRunner
from fuzzspec.execution.outcome import Outcome
from fuzzspec.model.case import Case
from fuzzspec.triage.baseline import keeps_the_difference
from fuzzspec.triage.confirm import confirm
from fuzzspec.triage.moves.steps import earlier_ends, not_written


def earlier_failure(runner: CaseRunner, case: Case) -> Outcome | None:
    """That of the first step and phase that go wrong, in whatever way, if it is not the last.

    A last step that also fails when it is not written in place is blamed in that form.
    """
    study = runner.study
    for shorter in chain(earlier_ends(case), not_written(case)):
        with contextlib.suppress(Unchecked):
            outcomes = runner.run(shorter, fresh=study.isolated, repeats=study.repeats)
            failing = next((outcome for outcome in outcomes if outcome.failure), None)
            if failing and _would_lose_the_difference(runner, failing):
                continue
            if failing and runner.shows(failing):
                return failing
            # An error in an earlier phase of the same steps does not excuse a crash.
            if failing and (study.symptom != "crash" or len(shorter.steps) < len(case.steps)):
                before = study.repeats, study.isolated
                if confirmed := confirm(runner, shorter):
                    return confirmed
                study.repeats, study.isolated = before
    return None


def _would_lose_the_difference(runner: CaseRunner, earlier: Outcome) -> bool:
    assert earlier.failure
    case, look = earlier.prepared.case, earlier.failure.look
    return runner.study.on_baseline == "passes" and not keeps_the_difference(runner, case, look)
