"""Whether a wrong result is only rounded too often or too coarsely."""

import numpy as np

from fuzzspec.execution.case_runner import CaseRunner
from fuzzspec.model.case import Case
from fuzzspec.model.dtypes import INEXACT, float_format
from fuzzspec.triage.moves import inputs

ROUNDINGS = 4


def is_a_rounding_error(runner: CaseRunner, case: Case) -> bool:
    """It is measured against the terms, since beside a result that cancels it looks gross.

    The largest element of a gradient stands in for its terms.
    """
    outcome = runner.showing(case)
    if not (outcome and (failure := outcome.failure) and failure.kind == "value"):
        return False
    expected, actual, mismatch = failure.expected, failure.actual, failure.mismatch
    if not (expected and mismatch) or actual is None or expected.dtype not in INEXACT:
        return False
    scale = np.abs(expected.value)
    if failure.result < len(outcome.prepared.expectation.outputs):
        terms = runner.prepare(inputs.without_signs(outcome.prepared)).expectation.outputs
        scale = np.maximum(scale, np.abs(terms[failure.result].value))
    else:
        scale = np.max(scale, initial=0, where=np.isfinite(scale))
    with np.errstate(all="ignore"):
        relative = np.abs(actual - expected.value) / scale
    bound = ROUNDINGS * float_format(expected.dtype).eps
    return bool((relative[mismatch.wrong] <= bound).all())
