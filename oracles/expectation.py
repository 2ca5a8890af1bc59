"""Everything that a case should produce."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from fuzzspec.model.arrays import cotangent
from fuzzspec.model.calls import Call
from fuzzspec.model.case import Case
from fuzzspec.model.dtypes import Array
from fuzzspec.model.semantics import Semantics, Unchecked
from fuzzspec.oracles.estimate import Estimate
from fuzzspec.oracles.forward import Forward, Refused
from fuzzspec.oracles.gradients import gradients


@dataclass(slots=True)
class Expectation:
    forward: Forward
    outputs: list[Estimate] = field(default_factory=list)
    gradients: list[Estimate] = field(default_factory=list)
    cotangents: list[Array] = field(default_factory=list)
    refusal: str | None = None  # NumPy's message, if it refuses the call.

    @property
    def results(self) -> list[Estimate]:
        return self.outputs + self.gradients


def expectation_of(
    case: Case, calls: Sequence[Call], inputs: Sequence[Array], semantics: Semantics
) -> Expectation:
    """Call this under `np.errstate(all="ignore")`: overflow and NaN are ordinary here."""
    forward = Forward(case, calls, inputs, semantics)
    try:
        outputs = forward.run()
    except Refused as refusal:
        if case.phase != "forward":
            raise Unchecked("the step has no gradient") from refusal
        return Expectation(forward, refusal=str(refusal))
    if case.phase == "forward":
        return Expectation(forward, outputs)
    cotangents = [cotangent(x.value.shape, x.dtype, at) for at, x in enumerate(outputs)]
    return Expectation(forward, outputs, gradients(forward, cotangents), cotangents)
