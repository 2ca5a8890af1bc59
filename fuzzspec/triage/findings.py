"""From an outcome to the record of a finding."""

import math
import re
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from fuzzspec.execution.case_runner import CaseRunner
from fuzzspec.execution.outcome import Failure, Outcome
from fuzzspec.execution.prepared import PreparedCase
from fuzzspec.execution.symptoms import WRONG_ZERO
from fuzzspec.identity.claims import sighted
from fuzzspec.identity.ids import provisional_id
from fuzzspec.identity.ranking import severity_of, special_input
from fuzzspec.identity.traits import traits_of
from fuzzspec.model.case import Case
from fuzzspec.model.dtypes import Array
from fuzzspec.model.report import Comparison, Conditions, Finding, InputSummary, Kind, Status
from fuzzspec.program.editing import with_literals
from fuzzspec.repro.script import ReproProgram, script_with
from fuzzspec.triage.confirm import FLAKY_RUNS
from fuzzspec.triage.inquiry import Suspect
from fuzzspec.worker.host import START_SECONDS

FRESH_MEMORY = "It depends on what fresh memory holds."
PASSES_ALONE = "It repeats in a worker, but its repro passed when run alone."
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
    kind, special = failure.kind if failure else kind, special_input(prepared)
    of_a_zero = failure is not None and failure.symptom == WRONG_ZERO
    return Finding(
        id=name,
        target=runner.job.spec.text,
        op=case.op,
        status=status,
        kind=kind,
        severity=severity_of(kind, bool(special) or of_a_zero),
        special_input=special,
        phase=case.phase,
        steps=[step.op for step in case.steps],
        inputs=[InputSummary(case.concrete(x.shape), x.dtype) for x in case.inputs],
        expected_shape=outputs[0].value.shape if outputs else None,
        repro=_repro_path(runner, name),
        python=runner.started.python,
        version=runner.started.target.version,
        message=failure.message if failure else message,
        call=prepared.describe(),
        printed=printed,
        comparison=_comparison(prepared, failure) if failure else None,
        repeats=runner.study.repeats,
        case=with_literals(case, STORED_LITERALS),
    )


def scripted(runner: CaseRunner, finding: Finding, outcome: Outcome, poisoned: bool) -> Finding:
    program = ReproProgram(finding, outcome, runner.job.timeout, poisoned).text()
    return replace(finding, script=script_with(finding, runner.started, program))


def revised(runner: CaseRunner, finding: Finding, **changes: Any) -> Finding:
    """A copy with changes that leave the repro's program as it is."""
    finding = replace(finding, **changes)
    script = script_with(finding, runner.started, finding.script.partition("\n\n")[2])
    return replace(finding, repro=_repro_path(runner, finding.id), script=script)


def provisional(runner: CaseRunner, outcome: Outcome, name: str, status: Status) -> Finding:
    """A failure as it is. Nothing is known of what it needs, so it is taken to need everything."""
    failure = outcome.failure
    assert failure
    finding, step = finding_of(runner, outcome, name, status), traits_of(outcome.prepared)
    needs, dtypes = tuple(step.traits), tuple(sorted(step.dtypes))
    way = Conditions((step.op,), finding.phase, failure.symptom, needs, dtypes, (failure.look,))
    finding.shrunk, finding.conditions = False, [way]
    return scripted(runner, finding, outcome, _may_need_poison(runner, finding))


def suspect_of(runner: CaseRunner, outcome: Outcome, like: Suspect | None = None) -> Suspect:
    case = outcome.prepared.case
    name = provisional_id(runner.job.spec, case)
    seen = like.seen if like else provisional(runner, outcome, name, "unconfirmed")
    return Suspect(case, sighted(outcome), seen)


def measured(runner: CaseRunner, outcome: Outcome, name: str) -> Finding:
    """With what takes further runs: how often it fails, and whether fresh memory matters."""
    finding, case = provisional(runner, outcome, name, "new"), outcome.prepared.case
    repeats = runner.study.repeats
    if repeats > 1:
        outcomes = runner.run(case, fresh=True, repeats=max(repeats, FLAKY_RUNS))
        finding.rate = round(sum(map(runner.shows, outcomes)) / max(len(outcomes), 1), 3)
        finding.repeats = repeats * 3
        finding.explanation = [f"Flaky: {finding.rate:.0%} of {len(outcomes)} calls failed."]
    elif _may_need_poison(runner, finding):
        clean = runner.showing(case, poisoned=False)
        if not (clean and clean.failure) or clean.failure.message != finding.message:
            finding.needs_poison, finding.explanation = True, [FRESH_MEMORY]
    return scripted(runner, finding, outcome, finding.needs_poison)


def with_failing_repro(runner: CaseRunner, finding: Finding, case: Case) -> Finding:
    """Its repro has been seen to fail, if need be with poison and repeats, or it says not."""
    if _fails_alone(runner, finding.script):
        return finding
    if outcome := runner.showing(case):
        said = [*finding.explanation, *[FRESH_MEMORY] * (not finding.needs_poison)]
        harder = replace(
            finding, needs_poison=True, repeats=max(finding.repeats, 20), explanation=said
        )
        harder = scripted(runner, harder, outcome, poisoned=True)
        if _fails_alone(runner, harder.script):
            return harder
    return revised(runner, finding, explanation=[*finding.explanation, PASSES_ALONE])


def _may_need_poison(runner: CaseRunner, finding: Finding) -> bool:
    return finding.kind in ("value", "crash") and runner.started.isolates


def _repro_path(runner: CaseRunner, name: str) -> str:
    """Releases share an id, and each has its own file."""
    stem = "_".join(filter(None, [name, runner.job.spec.version]))
    return f"repros/{re.sub(r'[^A-Za-z0-9]', '_', stem)}.py"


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
    if failure.kind == "dtype":  # The values alone would look the same.
        sides = [f"dtype {failure.expected.dtype}", f"dtype {failure.actual_dtype}"]
    else:
        arrays = expected.astype(actual.dtype), actual
        sides = [np.array2string(x, threshold=48, max_line_width=60) for x in arrays]
        if failure.kind == "shape":
            sides = [f"shape {x.shape}\n{side}" for x, side in zip(arrays, sides, strict=True)]
    errors = [] if wrong is None else _error_map(wrong)
    return Comparison(
        prepared.program.result_names[failure.result], expected.shape, sides[0], sides[1], errors
    )


def _error_map(wrong: Array) -> list[str]:
    """The last axis runs across and the others down. A cell may stand for several elements."""
    grid = wrong.reshape(-1, wrong.shape[-1] if wrong.ndim else 1)
    for axis, most in enumerate((MAP_ROWS, MAP_COLUMNS)):
        starts = np.arange(0, grid.shape[axis], math.ceil(grid.shape[axis] / most))
        grid = np.logical_or.reduceat(grid, starts, axis)
    return ["".join("x" if cell else "." for cell in row) for row in grid]
