"""Which step, phase and error a failure is put down to."""

import contextlib

from fuzzspec.errors import Unchecked
from fuzzspec.execution.case_runner import CaseRunner
from fuzzspec.execution.outcome import Outcome
from fuzzspec.identity.conditions import is_telling
from fuzzspec.model.case import Case
from fuzzspec.triage.confirm import confirm
from fuzzspec.triage.moves.lengths import capped
from fuzzspec.triage.moves.steps import earlier_ends


def earlier_failure(runner: CaseRunner, case: Case) -> Outcome | None:
    """That of the first step and phase that go wrong, in whatever way, if it is not the last."""
    study = runner.study
    for shorter in earlier_ends(case):
        with contextlib.suppress(Unchecked):
            outcomes = runner.run(shorter, fresh=study.isolated, repeats=study.repeats)
            failing = next((outcome for outcome in outcomes if outcome.failure), None)
            if failing and runner.shows(failing):
                return failing
            # An error in an earlier phase of the same steps does not excuse a crash.
            if failing and (study.symptom != "crash" or len(shorter.steps) < len(case.steps)):
                before = study.repeats, study.isolated
                if confirmed := confirm(runner, shorter):
                    return confirmed
                study.repeats, study.isolated = before
    return None


def plainer_error(runner: CaseRunner, case: Case) -> Outcome | None:
    """Long and short axes take different kernels, which word one mistake differently."""
    study = runner.study
    error = study.symptom.partition(":")[0]
    for shorter in capped(case) if is_telling(study.symptom) else ():
        with contextlib.suppress(Unchecked):
            for outcome in runner.run(shorter):
                symptom = outcome.failure.symptom if outcome.failure else ""
                if symptom != study.symptom and symptom.startswith(error):
                    study.symptom = symptom
                    return outcome
    return None
