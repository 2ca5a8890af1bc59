"""Which keyword of a user's declaration would rule a shrunk failure out."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from fuzzspec.execution.case_runner import CaseRunner
from fuzzspec.execution.prepared import PreparedCase
from fuzzspec.model.case import PLAIN_LAYOUT, Case
from fuzzspec.ops import OPS
from fuzzspec.triage.explain import Evidence

APPROXIMATE = 0.03  # An error past this share of the largest value is no approximation.


def contract_hints(runner: CaseRunner, case: Case, evidence: Evidence) -> list[str]:
    if not runner.started.target.kernel_for(case.op):
        return []
    prepared = runner.prepare(case)
    keywords = [
        *_of_the_case(prepared),
        *_of_lengths(prepared, evidence),
        *_tolerance(runner, case),
    ]
    sentence = f"If the kernel is not meant for this, {' or '.join(keywords)} rules it out."
    return [sentence] * bool(keywords)


def _of_the_case(prepared: PreparedCase) -> Iterator[str]:
    case, arrays = prepared.case, prepared.inputs.values
    strided = case.cotangent is not None and case.cotangent.layout != "dense"
    if strided or any(x.layout != PLAIN_LAYOUT for x in case.inputs):
        yield 'layouts=["contiguous"]'
    if not all(x.size for x in arrays):
        yield "empty=False"
    if not all(np.isfinite(x).all() for x in arrays):
        yield "finite=True"
    if case.phase != "forward":
        yield "gradients=False"


def _of_lengths(prepared: PreparedCase, evidence: Evidence) -> Iterator[str]:
    case, own = prepared.case, OPS[prepared.case.op].own
    if own is None or own.rule is None or not all(case.sizes):
        return
    patterns, args = own.rule.patterns, case.steps[0].args

    def lengths(x: Case) -> dict[str | int, int]:
        return patterns.lengths_in([x.concrete(x.named_inputs()[str(a)].shape) for a in args])

    others = (x for x in evidence.passing if replace(x, sizes=case.sizes) == case and all(x.sizes))
    mine = lengths(case)
    changed = [[axis for axis, n in lengths(x).items() if n != mine[axis]] for x in others]
    names = [f'"{name}": ...' for name in patterns.names if [name] in changed]
    if names:
        yield f"sizes={{{', '.join(names)}}}"


def _tolerance(runner: CaseRunner, case: Case) -> Iterator[str]:
    outcome = (
        next(filter(runner.shows, runner.run(case)), None)
        if runner.study.symptom != "hang"
        else None
    )
    failure = outcome and outcome.failure
    if failure and failure.kind == "value" and failure.expected and failure.actual is not None:
        expected = failure.expected.value.astype(float)
        error, size = (np.abs(x).max(initial=0) for x in (failure.actual - expected, expected))
        if error < APPROXIMATE * max(size, 0.1) and failure.actual.dtype.kind == "f":
            yield f"rtol with atol (it is off by {error:.2g} in values up to {size:.2g})"
