"""From an outcome to the record of a finding."""

import math
import re
import tempfile
from pathlib import Path

import numpy as np

from fuzzspec.execution.case_runner import CaseRunner
from fuzzspec.execution.outcome import Failure, Outcome, result_names
from fuzzspec.execution.prepared import PreparedCase
from fuzzspec.model.describe import describe
from fuzzspec.model.dtypes import Array
from fuzzspec.model.editing import with_literals
from fuzzspec.model.report import Comparison, Finding, InputSummary, Kind, Status
from fuzzspec.repro.script import Repro
from fuzzspec.triage.backends import other_backends
from fuzzspec.triage.confirm import FLAKY_RUNS
from fuzzspec.worker.client import START_SECONDS

STORED_LITERALS = 64
MAP_ROWS, MAP_COLUMNS = 16, 64


def finding_of(
    runner: CaseRunner,
    outcome: Outcome,
    name: str,
    status: Status,
    kind: Kind = "value",
    message: str = "",
) -> Finding:
    """`kind` and `message` stand in where the outcome is a pass."""
    prepared, failure = outcome.prepared, outcome.failure
    case, outputs = prepared.case, prepared.expectation.outputs
    printed = "\n".join(filter(None, [outcome.printed, failure.error[:4000] if failure else ""]))
    return Finding(
        id=name,
        target=runner.job.spec.text,
        op=case.op,
        status=status,
        kind=failure.kind if failure else kind,
        phase=case.phase,
        steps=[step.op for step in case.steps],
        inputs=[InputSummary(case.concrete(x.shape), x.dtype) for x in case.inputs],
        expected_shape=outputs[0].value.shape if outputs else None,
        repro=f"repros/{re.sub(r'[^A-Za-z0-9]', '_', name)}.py",
        python=runner.started.python,
        version=runner.started.target.version,
        message=failure.message if failure else message,
        call=describe(case),
        printed=printed,
        comparison=_comparison(prepared, failure) if failure else None,
        repeats=runner.repeats,
        case=with_literals(case, STORED_LITERALS),
    )


def repro_of(runner: CaseRunner, finding: Finding, outcome: Outcome) -> Repro:
    earlier = [runner.prepare(case) for case in outcome.prepared.case.earlier]
    return Repro(finding, outcome, earlier, runner.started.facts["numpy"], runner.job.timeout)


def complete(runner: CaseRunner, finding: Finding, outcome: Outcome) -> None:
    """Add what takes further runs: the rate, the other backends, and a repro seen to fail."""
    case, failure = outcome.prepared.case, outcome.failure
    if runner.repeats > 1:
        outcomes = runner.run(case, fresh=True, repeats=max(runner.repeats, FLAKY_RUNS))
        finding.rate = round(sum(map(runner.shows, outcomes)) / max(len(outcomes), 1), 3)
        finding.repeats = runner.repeats * 3
        finding.explanation.append(f"Flaky: {finding.rate:.0%} of {len(outcomes)} calls failed.")
    finding.backends = other_backends(runner, case)
    if (
        failure
        and failure.kind in ("value", "crash")
        and runner.repeats == 1
        and runner.started.isolates
    ):
        clean = runner.showing(case, poisoned=False)
        finding.needs_poison = (
            not (clean and clean.failure) or clean.failure.message != failure.message
        )
    if runner.started.isolates and not _fails_alone(
        runner, repro_of(runner, finding, outcome).script()
    ):
        finding.needs_poison, finding.repeats = True, max(finding.repeats, 20)
        if not _fails_alone(runner, repro_of(runner, finding, outcome).script()):
            finding.explanation.append(
                "It repeats in a worker, but its repro passed when run alone."
            )
    if finding.needs_poison:
        finding.explanation.append("It depends on what fresh memory holds.")
    finding.script = repro_of(runner, finding, outcome).script()


def _fails_alone(runner: CaseRunner, script: str) -> bool:
    """Run a repro as its reader would."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "repro.py")
        path.write_text(script, encoding="utf-8")
        return runner.started.run_script(path, runner.job.timeout + START_SECONDS) != 0


def _comparison(prepared: PreparedCase, failure: Failure) -> Comparison | None:
    if failure.expected is None or failure.actual is None or failure.mismatch is None:
        return None
    actual, expected, wrong = failure.actual, failure.expected.value, failure.mismatch.wrong
    if failure.kind != "dtype":
        expected = expected.astype(actual.dtype)
    return Comparison(
        result_names(prepared)[failure.result],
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
