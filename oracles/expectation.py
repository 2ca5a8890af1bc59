"""Everything that a case should produce."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from fuzzspec.errors import Unchecked
from fuzzspec.model.arrays import cotangent
from fuzzspec.model.case import Case
from fuzzspec.model.dtypes import Array
from fuzzspec.ops.parts.call import Call
from fuzzspec.oracles.backward import gradients
from fuzzspec.oracles.estimate import Estimate
from fuzzspec.oracles.evaluation import Evaluation, Refused
from fuzzspec.program.aliases import written_inputs
from fuzzspec.program.semantics import Semantics


@dataclass(slots=True)
class Expectation:
    forward: Evaluation
    # The last step's results, those in `returns`, and the inputs that were written to.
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
    forward = Evaluation(case, calls, inputs, semantics)
    try:
        forward.run()
    except Refused as refusal:
        if case.phase != "forward":
            raise Unchecked("the step has no gradient") from refusal
        return Expectation(forward, refusal=str(refusal))
    names = *calls[-1].names, *case.returns, *written_inputs(case, calls)
    outputs = [forward.values[name].estimate for name in names]
    if case.phase == "forward":
        return Expectation(forward, outputs)
    cotangents = [cotangent(x.value.shape, x.dtype, at) for at, x in enumerate(outputs)]
    return Expectation(forward, outputs, gradients(forward, cotangents), cotangents)
