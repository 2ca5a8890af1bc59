"""From an outcome to the record of a finding."""

import math
import re
import tempfile
from pathlib import Path

import numpy as np

from fuzzspec.engine.backends import other_backends
from fuzzspec.engine.confirm import FLAKY_RUNS
from fuzzspec.engine.lab import Lab
from fuzzspec.engine.outcome import Failure, Outcome, result_names
from fuzzspec.engine.repro import Repro
from fuzzspec.engine.trial import Trial
from fuzzspec.model.describe import describe
from fuzzspec.model.dtypes import Array
from fuzzspec.model.editing import with_literals
from fuzzspec.model.report import Comparison, Finding, InputSummary, Kind, Status
from fuzzspec.worker.client import START_SECONDS

STORED_LITERALS = 64
MAP_ROWS, MAP_COLUMNS = 16, 64


def finding_of(
    lab: Lab, outcome: Outcome, name: str, status: Status, kind: Kind = "value", message: str = ""
) -> Finding:
    """`kind` and `message` stand in where the outcome is a pass."""
    trial, failure = outcome.trial, outcome.failure
    case, outputs = trial.case, trial.expectation.outputs
    printed = "\n".join(filter(None, [outcome.printed, failure.error[:4000] if failure else ""]))
    return Finding(
        id=name,
        target=lab.job.spec.text,
        op=case.op,
        status=status,
        kind=failure.kind if failure else kind,
        phase=case.phase,
        steps=[step.op for step in case.steps],
        inputs=[InputSummary(case.concrete(x.shape), x.dtype) for x in case.inputs],
        expected_shape=outputs[0].value.shape if outputs else None,
        repro=f"repros/{re.sub(r'[^A-Za-z0-9]', '_', name)}.py",
        python=lab.bench.python,
        version=lab.bench.target.version,
        message=failure.message if failure else message,
        call=describe(case),
        printed=printed,
        comparison=_comparison(trial, failure) if failure else None,
        repeats=lab.repeats,
        case=with_literals(case, STORED_LITERALS),
    )


def repro_of(lab: Lab, finding: Finding, outcome: Outcome) -> Repro:
    earlier = [lab.trial(case) for case in outcome.trial.case.earlier]
    return Repro(finding, outcome, earlier, lab.bench.facts["numpy"], lab.job.timeout)


def complete(lab: Lab, finding: Finding, outcome: Outcome) -> None:
    """Add what takes further runs: the rate, the other backends, and a repro seen to fail."""
    case, failure = outcome.trial.case, outcome.failure
    if lab.repeats > 1:
        outcomes = lab.run(case, fresh=True, repeats=max(lab.repeats, FLAKY_RUNS))
        finding.rate = round(sum(map(lab.shows, outcomes)) / max(len(outcomes), 1), 3)
        finding.repeats = lab.repeats * 3
        finding.explanation.append(f"Flaky: {finding.rate:.0%} of {len(outcomes)} calls failed.")
    finding.backends = other_backends(lab, case)
    if failure and failure.kind in ("value", "crash") and lab.repeats == 1 and lab.bench.isolates:
        clean = lab.showing(case, poisoned=False)
        finding.needs_poison = (
            not (clean and clean.failure) or clean.failure.message != failure.message
        )
    if lab.bench.isolates and not _fails_alone(lab, repro_of(lab, finding, outcome).script()):
        finding.needs_poison, finding.repeats = True, max(finding.repeats, 20)
        if not _fails_alone(lab, repro_of(lab, finding, outcome).script()):
            finding.explanation.append(
                "It repeats in a worker, but its repro passed when run alone."
            )
    if finding.needs_poison:
        finding.explanation.append("It depends on what fresh memory holds.")
    finding.script = repro_of(lab, finding, outcome).script()


def _fails_alone(lab: Lab, script: str) -> bool:
    """Run a repro as its reader would."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "repro.py")
        path.write_text(script, encoding="utf-8")
        return lab.bench.run_script(path, lab.job.timeout + START_SECONDS) != 0


def _comparison(trial: Trial, failure: Failure) -> Comparison | None:
    if failure.expected is None or failure.actual is None or failure.mismatch is None:
        return None
    actual, expected, wrong = failure.actual, failure.expected.value, failure.mismatch.wrong
    if failure.kind != "dtype":
        expected = expected.astype(actual.dtype)
    return Comparison(
        result_names(trial)[failure.result],
        expected.shape,
        np.array2string(expected, threshold=48, max_line_width=60),
        np.array2string(actual, threshold=48, max_line_width=60),
        [] if wrong is None else _error_map(wrong),
    )


def _error_map(wrong: Array) -> list[str]:
    """The last axis runs across and the others down. A cell may stand for several elements."""
    grid = wrong.reshape(-1, wrong.shape[-1] if wrong.ndim else 1)
    for axis, most in enumerate((MAP_ROWS, MAP_COLUMNS)):
        starts = np.arange(0, grid.shape[axis], math.ceil(grid.shape[axis] / most))
        grid = np.logical_or.reduceat(grid, starts, axis)
    return ["".join("x" if cell else "." for cell in row) for row in grid]
