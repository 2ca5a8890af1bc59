"""What an operand may hold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fuzzspec.model.lengths import Length, Shape, product_of

Bounds = tuple[int | float, Length | float]  # An input's `within`.


@dataclass(frozen=True)
class Domain:
    """Any values of the program's dtype."""

    number: bool = False  # A Python number may stand here.
    kinds: str = "biufc"  # Of dtype, in NumPy's letters.
    ordered: bool = False  # Its elements are compared.

    # The dtype of an operand that steers the op, and takes no part in its arithmetic.
    steering_dtype = ""

    def bounds(self, options: Mapping[str, Any], shapes: Sequence[Shape]) -> Bounds | None:
        return None


@dataclass(frozen=True, kw_only=True)
class Range(Domain):
    low: float
    high: float
    kinds: str = "f"

    def bounds(self, options: Mapping[str, Any], shapes: Sequence[Shape]) -> Bounds:
        return float(self.low), float(self.high)


@dataclass(frozen=True)
class Index(Domain):
    """Positions along `axis` of the first operand, or in all of it if there is no axis."""

    kinds: str = "i"
    steering_dtype = "int64"

    def bounds(self, options: Mapping[str, Any], shapes: Sequence[Shape]) -> Bounds:
        axis = options.get("axis")
        return 0, product_of(shapes[0]) if axis is None else shapes[0][axis]


@dataclass(frozen=True)
class Mask(Domain):
    kinds: str = "b"
    steering_dtype = "bool"


ANY, ANY_OR_NUMBER, ORDERED = Domain(), Domain(number=True), Domain(kinds="biuf", ordered=True)
