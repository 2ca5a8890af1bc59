"""Whether a framework's other backends share a failure."""

from dataclasses import replace

from fuzzspec.errors import Unchecked, UsageError
from fuzzspec.execution.case_runner import CaseRunner
from fuzzspec.execution.own_kernels import try_kernels
from fuzzspec.model.case import Case
from fuzzspec.model.report import FAILS_TOO


def other_backends(runner: CaseRunner, case: Case) -> dict[str, str]:
    """For a GPU target, that is its own backend on the CPU."""
    started, answers = runner.started, {}
    spec = started.target.spec
    for backend in [spec.backend] if spec.gpu else started.target.siblings():
        sibling = replace(spec, backend=backend, gpu=False, python=started.python, version="")
        sibling = replace(sibling, text=sibling.canonical)
        try:
            try_kernels(started.peers.get(sibling), [case.op], runner.job.timeout)
            with CaseRunner(started.peers.get(sibling), runner.job) as other:
                outcomes = other.run(case, repeats=runner.study.repeats)
        except (UsageError, Unchecked) as reason:
            answers[sibling.text] = f"not run: {reason}"
            continue
        failure = next((outcome.failure for outcome in outcomes if outcome.failure), None)
        if failure:
            same = failure.symptom == runner.study.symptom
            answers[sibling.text] = FAILS_TOO if same else f"fails otherwise: {failure.message}"
        else:
            unchecked = outcomes[0].unchecked if outcomes else "an earlier call ended the worker"
            answers[sibling.text] = f"not run: {unchecked}" if unchecked else "passes"
    return answers
