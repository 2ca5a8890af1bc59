"""A step with the shapes and dtypes that flow through it."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from fuzzspec.model.dtypes import INEXACT, REAL_PART, extremes
from fuzzspec.model.lengths import Shape
from fuzzspec.model.step import Step
from fuzzspec.model.wiring import Wiring

if TYPE_CHECKING:
    from fuzzspec.ops.parts.declaration import Op


class Operand(NamedTuple):
    shape: Shape
    dtype: str
    scalar: int | float | None = None  # A Python number, which takes its dtype from the others.


@dataclass
class Call:
    op: "Op"
    step: Step
    meant: Step  # The NumPy call that means what the target means by `step`.
    names: tuple[str, ...]  # Of its results.
    operands: tuple[Operand, ...]
    dtypes: set[str]  # Of the tensors that it computes with, and so not of an index or a mask.
    dtype: str  # What the step computes in.
    wiring: Wiring | None  # None where the options do not fit, so that NumPy refuses.
    shape: Shape
    index_dtype: str = "int64"  # Of a result that holds positions or counts.

    @property
    def ranks(self) -> tuple[int, ...]:
        return tuple(len(operand.shape) for operand in self.operands)

    @property
    def options(self) -> dict[str, Any]:
        """Every option, with its default where the step gives none."""
        return self.op.defaults | self.step.options

    @cached_property
    def result_dtypes(self) -> list[str]:
        real = REAL_PART.get(self.dtype, self.dtype)
        named = {None: self.dtype, "real": real, "int64": self.index_dtype}
        return [named.get(result.dtype) or str(result.dtype) for result in self.op.results]

    @property
    def aliases(self) -> str:
        return self.op.aliases if isinstance(self.op.aliases, str) else self.op.aliases(self)

    @property
    def differentiable(self) -> bool:
        given = self.step.options.items()
        return self.op.differentiable and all(self.op.options[k].has_gradient(x) for k, x in given)

    @property
    def is_ragged(self) -> bool:
        """Whether the values decide the shape of its result, or of the part that it writes."""
        return bool(self.wiring and self.wiring.ragged) or "m" in self.step.options.get("index", "")

    def work(self) -> Shape:
        """Lengths whose product is the number of terms that the step combines."""
        if self.wiring is None or self.op.family != "contraction":
            return self.shape
        return tuple(self.wiring.lengths([operand.shape for operand in self.operands]).values())

    def written_shape(self) -> Shape:
        """Of the part that index arrays write to, or a shape that holds it."""
        if self.wiring is None or not self.wiring.written:
            return ()
        lengths = self.wiring.lengths([operand.shape for operand in self.operands])
        return tuple(lengths[label] for label in self.wiring.written)

    def holds(self, number: float) -> bool:
        """Whether a Python number keeps its value in the step's dtype, as NumPy needs."""
        if "bool" in self.dtypes:
            return False
        low, high = extremes(self.dtype)
        fractions = {*self.dtypes, self.dtype} <= INEXACT
        return low <= number <= high and (isinstance(number, int) or fractions)
