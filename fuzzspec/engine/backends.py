"""Whether a framework's other backends share a failure."""

from dataclasses import replace

from fuzzspec.engine.lab import Lab
from fuzzspec.errors import TargetUnavailable
from fuzzspec.model.case import Case
from fuzzspec.model.semantics import Unchecked


def other_backends(lab: Lab, case: Case) -> dict[str, str]:
    """For a GPU target, that is its own backend on the CPU."""
    bench, answers = lab.bench, {}
    spec = bench.target.spec
    for backend in [spec.backend] if spec.gpu else bench.target.siblings():
        sibling = replace(spec, backend=backend, gpu=False, python=bench.python, version="")
        sibling = replace(sibling, text=sibling.canonical)
        try:
            with Lab(bench.benches.get(sibling), lab.job, lab.symptom) as other:
                outcomes = other.run(case, repeats=lab.repeats)
        except (TargetUnavailable, Unchecked) as reason:
            answers[sibling.text] = f"not run: {reason}"
            continue
        failure = next((outcome.failure for outcome in outcomes if outcome.failure), None)
        if failure:
            same = failure.symptom == lab.symptom
            answers[sibling.text] = "fails too" if same else f"fails otherwise: {failure.message}"
        else:
            unchecked = outcomes[0].unchecked if outcomes else "an earlier call ended the worker"
            answers[sibling.text] = f"not run: {unchecked}" if unchecked else "passes"
    return answers
