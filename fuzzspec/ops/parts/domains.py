"""What an operand may hold."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fuzzspec.model.case import Condition
from fuzzspec.model.dtypes import INEXACT, KIND, bits, extremes, next_after, rounded_to
from fuzzspec.model.lengths import Length, Shape, product_of

Options = Mapping[str, Any]


class Holding(NamedTuple):
    """The fields of an input that keep its values in a domain."""

    dtype: str
    within: tuple[int | float, Length | float] | None = None
    made: Condition | None = None

    def admits(self, number: float) -> bool:
        low, high = self.within or (number, number + 1)
        return low <= number < float(high) and bool(number or self.made != "nonzero")


@dataclass(frozen=True)
class Domain:
    """Any values of the program's dtype."""

    number: bool = False  # A Python number may stand here.
    kinds: str = "biufc"  # Of dtype, in NumPy's letters.
    ordered: bool = False  # Its elements are compared.
    usual: tuple[float, float] | None = None  # Where the op is finite, and has a gradient.
    far_numbers: tuple[int, ...] = ()  # Whole numbers that may stand here outside the dtype.

    # The dtype of an operand that steers the op, and takes no part in its arithmetic.
    steering_dtype = ""
    is_cast = True  # To the step's dtype, before the reference gets it.

    def holding(self, options: Options, shapes: Sequence[Shape], dtype: str) -> Holding | None:
        """None if any value of `dtype` will do, so that another step can give it."""
        return Holding(self.steering_dtype) if self.steering_dtype else None


@dataclass(frozen=True, kw_only=True)
class Range(Domain):
    low: float
    high: float
    kinds: str = "f"

    def holding(self, options: Options, shapes: Sequence[Shape], dtype: str) -> Holding:
        return Holding(self.steering_dtype or dtype, (float(self.low), float(self.high)))


@dataclass(frozen=True, kw_only=True)
class WholeRange(Range):
    kinds: str = "i"
    steering_dtype = "int64"


@dataclass(frozen=True, kw_only=True)
class Between(Domain):
    """A user's range. It has both of its ends, and no value may be rounded out of it."""

    low: float
    high: float

    def holding(self, options: Options, shapes: Sequence[Shape], dtype: str) -> Holding:
        least, most = map(float, extremes(dtype))
        ends = np.clip([self.low, self.high], least, most)
        if dtype not in INEXACT:
            whole = math.ceil(ends[0]), min(math.floor(ends[1]) + 1.0, math.nextafter(most, 0))
            return Holding(dtype, whole if dtype != "bool" else None)
        rounded = rounded_to(ends, dtype)
        outside = [rounded[0] < ends[0], rounded[1] > ends[1]]
        low, high = np.where(outside, next_after(rounded, ends[::-1], dtype), rounded).tolist()
        return Holding(dtype, (low, max(high, low)))


@dataclass(frozen=True, kw_only=True)
class Position(Domain):
    """A user's index, which counts from the start of the axis with this name."""

    axis: str
    lengths_in: Callable[[Sequence[Shape]], Mapping[Any, Length]]
    kinds: str = "i"
    steering_dtype = "int64"

    def holding(self, options: Options, shapes: Sequence[Shape], dtype: str) -> Holding:
        return Holding("int64", (0, self.lengths_in(shapes)[self.axis]))


@dataclass(frozen=True)
class Weights(Domain):
    kinds: str = "f"
    steering_dtype = "float64"


@dataclass(frozen=True)
class Index(Domain):
    """Positions along `axis` of the first operand, or in all of it, counted from either end."""

    kinds: str = "i"
    steering_dtype = "int64"

    def holding(self, options: Options, shapes: Sequence[Shape], dtype: str) -> Holding:
        axis = options.get("axis")
        return positions_in(product_of(shapes[0]) if axis is None else shapes[0][axis])


def positions_in(length: Length) -> Holding:
    return Holding("int64", (0, length), "signed")


@dataclass(frozen=True)
class Mask(Domain):
    kinds: str = "b"
    steering_dtype = "bool"


@dataclass(frozen=True)
class Sorted(Domain):
    def holding(self, options: Options, shapes: Sequence[Shape], dtype: str) -> Holding:
        return Holding(dtype, made="sorted")


@dataclass(frozen=True)
class Divisor(Domain):
    def holding(self, options: Options, shapes: Sequence[Shape], dtype: str) -> Holding | None:
        return None if dtype in INEXACT else Holding(dtype, made="nonzero")


@dataclass(frozen=True)
class Exponent(Domain):
    """An integer has no negative power."""

    def holding(self, options: Options, shapes: Sequence[Shape], dtype: str) -> Holding | None:
        return Holding(dtype, (0, 70.0)) if KIND[dtype] == "i" else None


@dataclass(frozen=True)
class BitCount(Domain):
    def holding(self, options: Options, shapes: Sequence[Shape], dtype: str) -> Holding:
        return Holding(dtype, (0, float(bits(dtype))))


@dataclass(frozen=True)
class Castable(Domain):
    """Values that `dtype=` can hold."""

    is_cast = False

    def holding(self, options: Options, shapes: Sequence[Shape], dtype: str) -> Holding | None:
        if dtype not in INEXACT or KIND[options["dtype"]] not in "iu":
            return None
        (low, high), most = extremes(options["dtype"]), extremes(dtype)[1]
        return Holding(dtype, (max(low - 0.9, -most), float(min(high + 0.9, most))))


ANY, ANY_OR_NUMBER, ORDERED = Domain(), Domain(number=True), Domain(kinds="biuf", ordered=True)
