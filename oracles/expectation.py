"""Everything that a case should produce."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from fuzzspec.errors import Unchecked
from fuzzspec.model.arrays import cotangent_arrays
from fuzzspec.model.case import Case
from fuzzspec.model.dtypes import INEXACT, Array
from fuzzspec.ops.parts.call import Call
from fuzzspec.oracles.backward import gradients
from fuzzspec.oracles.estimate import Estimate, finite_part, peak
from fuzzspec.oracles.evaluation import Evaluation, Refused
from fuzzspec.program.aliases import written_inputs
from fuzzspec.program.semantics import Semantics


@dataclass(slots=True)
class Expectation:
    forward: Evaluation
    # The last step's results, those in `returns`, and the inputs that were written to.
    outputs: list[Estimate] = field(default_factory=list)
    gradients: list[Estimate] = field(default_factory=list)
    cotangents: list[Array] = field(default_factory=list)  # Their buffers.
    refusal: str | None = None  # NumPy's message, if it refuses the call.

    @property
    def results(self) -> list[Estimate]:
        return self.outputs + self.gradients


def expectation_of(
    case: Case, calls: Sequence[Call], inputs: Sequence[Array], semantics: Semantics
) -> Expectation:
    """Call this under `np.errstate(all="ignore")`: overflow and NaN are ordinary here."""
    forward = Evaluation(case, calls, inputs, semantics)
    try:
        forward.run()
    except Refused as refusal:
        if case.phase != "forward":
            raise Unchecked("the step has no gradient") from refusal
        return Expectation(forward, refusal=str(refusal))
    names = *calls[-1].names, *case.returns, *written_inputs(case, calls)
    outputs = [forward.values[name].estimate for name in names]
    own = calls[-1].op.own
    contract = own.contract if own and (own.contract.rtol or own.contract.atol) else None
    if contract:
        outputs = [_widened(x, contract.atol + contract.rtol * np.abs(x.value)) for x in outputs]
    if case.phase == "forward":
        return Expectation(forward, outputs)
    if case.cotangent and outputs[0].value.ndim != len(calls[-1].shape):
        raise Unchecked("the rank of the result, and so its cotangent's, depends on lengths")
    shapes, dtypes = [x.value.shape for x in outputs], [x.dtype for x in outputs]
    cotangents = cotangent_arrays(case, shapes, dtypes)
    found = gradients(forward, cotangents.values)
    if contract:  # A gradient is a sum that may cancel, so its own size is no measure.
        weight = max(peak(np.abs(x)) for x in cotangents.values)
        sizes = [max(peak(np.abs(finite_part(x).value)), weight) for x in found]
        extras = [contract.atol * weight + contract.rtol * size for size in sizes]
        found = list(map(_widened, found, extras))
    return Expectation(forward, outputs, found, cotangents.buffers)


def _widened(expected: Estimate, extra: Array | float) -> Estimate:
    if expected.dtype not in INEXACT:
        return expected
    error = expected.errors() + np.where(np.isfinite(expected.value), extra, 0.0)
    return Estimate(expected.value, expected.dtype, error, expected.admits)
