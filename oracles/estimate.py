"""A reference value together with how far a correct kernel may be from it."""

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any

import numpy as np

from fuzzspec.model.dtypes import CARRIER, INEXACT, KIND, Array, float_format, rounded_to

UNJUDGED = np.inf
ANY_NONFINITE = 1.0


@dataclass(slots=True)
class Estimate:
    """Floats are held in double precision, integers in their own dtype.

    `error` is None where every element is exact. An infinite error means that the element is not
    judged. At a non-finite value, an error of 0 asks for that value and any other finite error
    for any non-finite one. An integer or a truth value is either exact or not judged.
    """

    value: Array
    dtype: str
    error: Array | None = None
    admits: Callable[[Array], Array] | None = None  # Marks other answers that are right too.
    signed: bool = False  # Whether a zero must have the sign that it has here.
    scattered: int = 0  # The most terms of a gradient that went back to one element.

    def errors(self) -> Array:
        return np.zeros(self.value.shape) if self.error is None else self.error

    def moved(self, move: Callable[[Array], Array]) -> "Estimate":
        """The estimate after a step that only copies elements."""
        error = None if self.error is None else np.asarray(move(self.error))
        return Estimate(np.asarray(move(self.value)), self.dtype, error, None, self.signed)

    def unknown(self) -> Array:
        """The elements of which nothing can be carried into a later step."""
        error = self.errors()
        return np.isinf(error) | ((error > 0) & ~np.isfinite(self.value))


@dataclass(frozen=True)
class Precision:
    """The arithmetic that a step may use."""

    dtype: str
    eps: float  # Of the result.
    largest: float
    unit: float  # The epsilon of the accumulator.
    ceiling: float  # Past this the accumulator overflows.
    whole_limit: float  # Up to this the accumulator holds every whole number.
    underflow: float  # What one operation can lose near zero.
    smallest_normal: float  # Of the accumulator.


@cache
def precision_of(dtype: str, accumulator: str, flushes_to_zero: bool) -> Precision:
    result, partial = float_format(dtype), float_format(accumulator)
    # A complex product is four real ones and two sums, whose parts can exceed its modulus.
    spread = 4 if KIND[dtype] == "c" else 1
    return Precision(
        dtype,
        result.eps,
        result.largest,
        partial.eps * spread,
        partial.largest / spread,
        2 / partial.eps / spread,
        spread * max(partial.smallest_normal * flushes_to_zero, result.smallest_subnormal),
        partial.smallest_normal,
    )


def peak(sizes: Array) -> float:
    """The largest of some non-negative numbers: 0 for none, NaN if any is NaN."""
    return float(np.maximum.reduce(sizes, None, initial=0.0))


def widened(array: Array, dtype: str) -> Array:
    return array.astype(np.complex128 if KIND[dtype] == "c" else np.float64)


def exactly(array: Array, dtype: str, flushes_to_zero: bool = False) -> Estimate:
    if dtype not in INEXACT:
        return Estimate(array, dtype)
    value = widened(array, dtype)
    if flushes_to_zero:
        normal = float_format(dtype).smallest_normal
        real, imaginary = np.abs(value.real), np.abs(value.imag)
        subnormal = ((real > 0) & (real < normal)) | ((imaginary > 0) & (imaginary < normal))
        if subnormal.any():
            return Estimate(value, dtype, np.where(subnormal, 2 * normal, 0.0))
    return Estimate(value, dtype, signed=KIND[dtype] == "f")


def cast(operand: Estimate, dtype: str) -> Estimate:
    """The operand as an op in `dtype` sees it. A kernel that skips the rounding is right too."""
    if operand.dtype == dtype:
        return operand
    if dtype not in INEXACT:
        return Estimate(operand.value.astype(CARRIER[dtype]), dtype, operand.error)
    value = widened(operand.value, dtype)
    form, size = float_format(dtype), np.abs(value)
    changed = np.isfinite(value) & (rounded_to(value, dtype) != value)
    if operand.dtype not in INEXACT:
        changed |= size > 2.0**53
    elif operand.error is not None and form.eps > float_format(operand.dtype).eps:
        changed |= np.isfinite(value) & (operand.error > 0)
    if not changed.any():
        return Estimate(value, dtype, operand.error, signed=operand.signed and KIND[dtype] == "f")
    error = operand.errors()
    error = error + np.where(changed, form.eps * (size + error) + form.smallest_subnormal, 0)
    return Estimate(
        value, dtype, np.where(changed & (size + error > form.largest), UNJUDGED, error)
    )


def stored(value: Array, error: Array, precision: Precision) -> Estimate:
    """Add the rounding of the output: two ulps. What may overflow there is not judged."""
    size = np.abs(value)
    # What is rounded is the kernel's own value, which may be as large as the bound lets it be.
    error = error + (2 * precision.eps) * (size + error) + precision.underflow
    reach = size + error
    if not peak(reach) <= precision.largest:
        error = np.where(reach <= precision.largest, error, UNJUDGED)
    return Estimate(np.asarray(value), precision.dtype, np.asarray(error))


def overlaid(
    base: Estimate, where: Array | np.bool, value: Array | float, error: Array | float
) -> Estimate:
    values, errors = np.where(where, value, base.value), np.where(where, error, base.errors())
    return Estimate(values, base.dtype, errors, None, base.signed)


def judged_unless(doubt: Array | np.bool | bool, value: Any, dtype: str = "") -> Estimate:
    """Exact, but for the elements in doubt."""
    value = np.asarray(value)
    error = np.where(doubt, UNJUDGED, np.zeros(value.shape)) if np.any(doubt) else None
    return Estimate(value, dtype or value.dtype.name, error)


def anywhere(masks: Iterable[Any]) -> Any:
    """Where one of some masks that broadcast is set. False for none."""
    return reduce(operator.or_, masks, np.False_)


def any_unknown(*operands: Estimate) -> Any:
    return anywhere(x.unknown() for x in operands if x.error is not None)


def any_inexact(*operands: Estimate) -> Any:
    return anywhere(x.error > 0 for x in operands if x.error is not None)


def overflowing(result: Estimate, least: Array, precision: Precision) -> Estimate:
    """Infinite where even the `least` size that a kernel could work out is past the dtype."""
    certain = least * (1 - 4 * precision.eps) > precision.largest
    if not certain.any():
        return result
    return overlaid(result, certain, np.copysign(np.inf, result.value), 0.0)


def unjudged(like: Estimate) -> Estimate:
    return Estimate(like.value, like.dtype, np.full(like.value.shape, UNJUDGED))


def without_nan(result: Estimate) -> Estimate:
    nan = np.isnan(result.value)
    return overlaid(result, nan, result.value, UNJUDGED) if nan.any() else result


def finite_part(operand: Estimate) -> Estimate:
    """The operand with zeros in place of its non-finite and unknown elements."""
    usable = np.isfinite(operand.value) & ~operand.unknown()
    error = None if operand.error is None else np.where(usable, operand.error, 0.0)
    return Estimate(np.where(usable, operand.value, 0), operand.dtype, error)


def is_tame(operand: Estimate) -> bool:
    """Whether every element is finite and judged."""
    if operand.error is not None and not peak(operand.error) < np.inf:
        return False
    return np.count_nonzero(np.isfinite(operand.value)) == operand.value.size
