"""Bounds for sums and for sums of products, in any order of summation."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fuzzspec.model.dtypes import HALVES, KIND, Array, rounded_to
from fuzzspec.oracles.estimate import (
    ANY_NONFINITE,
    UNJUDGED,
    Estimate,
    Precision,
    anywhere,
    finite_part,
    is_tame,
    overlaid,
    peak,
    stored,
)

Kernel = Callable[..., Array]


@dataclass(slots=True)
class LinearOp:
    """A function that adds up elements, or products with one factor from each operand."""

    apply: Kernel
    terms: int  # The most that one element of the result adds up.
    multiplies: bool = False
    ieee: Kernel | None = None  # The same without BLAS, which may skip a zero times NaN.
    divisor: int | None = None  # For a mean.
    staged: bool = False  # It may store partial results in the result's dtype.
    regrouped: bool = False  # It may be associated otherwise with another product in its chain.
    skips_zeros: bool = True  # It may leave out a term with a zero, though the other factor is NaN.


def bounded(op: LinearOp, operands: Sequence[Estimate], precision: Precision) -> Estimate:
    if all(map(is_tame, operands)):
        return _finite(op, operands, precision)
    return _with_nonfinite(op, operands, precision)


def _finite(op: LinearOp, operands: Sequence[Estimate], precision: Precision) -> Estimate:
    values = [operand.value for operand in operands]
    sizes = [np.abs(value) for value in values]
    value, magnitude = np.asarray(op.apply(*values)), op.apply(*sizes)
    exact = all(operand.error is None for operand in operands)
    whole_limit = 2 / precision.eps if op.staged else precision.whole_limit
    stages = 0.0  # The most that a partial result can be.
    if op.staged:
        terms = op.terms or max(size.size for size in sizes)
        stages = terms * math.prod(max(peak(size), 1.0) for size in sizes)
    if (
        exact
        and peak(magnitude) <= min(whole_limit, precision.whole_limit)
        and stages <= precision.largest
        and not any(np.count_nonzero(np.rint(value) != value) for value in values)
    ):
        return _from_whole_numbers(value, op.divisor, precision)

    reach = magnitude
    if not exact:
        reach = op.apply(*(size + x.errors() for size, x in zip(sizes, operands, strict=True)))
    share = 2 * (op.terms + 1) * precision.unit
    if op.staged:
        share += 2 * len(operands) * precision.eps
    error = share * reach + (op.terms + stages) * precision.underflow
    if not exact:
        error = error + np.abs(reach - magnitude)
    if stages > precision.largest:
        error = np.full(value.shape, UNJUDGED)
    elif not peak(reach) * (1 + share) <= precision.ceiling:
        error = np.where(reach * (1 + share) <= precision.ceiling, error, UNJUDGED)
    if op.divisor is not None:
        value, error = value / op.divisor, error / op.divisor + precision.underflow
    return stored(value, error, precision)


def _from_whole_numbers(value: Array, divisor: int | None, precision: Precision) -> Estimate:
    """Every partial sum is exact in any order, so only the output can round."""
    if divisor is not None:
        return stored(value / divisor, np.zeros(value.shape), precision)
    if precision.dtype in HALVES:
        rounds = rounded_to(value, precision.dtype) != value
        if rounds.any():
            size = np.abs(value)
            error = np.where(size > precision.largest, UNJUDGED, rounds * precision.eps * size)
            return Estimate(value, precision.dtype, error)
    return Estimate(value, precision.dtype)


def _with_nonfinite(op: LinearOp, operands: Sequence[Estimate], precision: Precision) -> Estimate:
    finite = _finite(op, [finite_part(operand) for operand in operands], precision)
    anything = [np.ones(operand.value.shape) for operand in operands]

    def touches(marks: list[Array], partners: list[Array]) -> Array:
        """How many terms hold a marked element, times marked partners."""
        weights = [np.asarray(mark, float) for mark in marks]
        if not op.multiplies:
            return op.apply(*weights)
        others = [np.asarray(partner, float) for partner in partners]
        counts = (
            op.apply(*others[:at], weight, *others[at + 1 :]) for at, weight in enumerate(weights)
        )
        return np.asarray(sum(counts))

    nonfinite = [~np.isfinite(operand.value) for operand in operands]
    nonzero = [~(np.abs(x.value) <= x.errors()) for x in operands] if op.skips_zeros else anything
    reached, certain = touches(nonfinite, anything), touches(nonfinite, nonzero)
    from_nan = touches([np.isnan(operand.value) for operand in operands], nonzero) > 0
    value = (op.ieee or op.apply)(*(operand.value for operand in operands))
    # Infinities that cancel, or meet an overflow or a zero, depend on the order.
    in_order = not (op.staged or op.regrouped)
    settled = np.isinf(value) & np.isfinite(finite.errors()) & (reached == certain) & in_order
    if not op.skips_zeros:  # What may be zero may turn an infinity into NaN.
        settled &= ~anywhere(np.abs(x.value) <= x.errors() for x in operands)
    settled = (settled | from_nan) & (KIND[precision.dtype] != "c")
    result = overlaid(finite, reached > 0, value, np.where(settled, 0.0, ANY_NONFINITE))
    # Zero times a non-finite number is NaN, or 0 for a kernel that skips zeros.
    unknown = touches([operand.unknown() for operand in operands], anything) > 0
    unknown |= op.staged and not op.terms  # An empty sum is such a zero.
    return overlaid(result, ((reached > 0) & (certain == 0)) | unknown, result.value, UNJUDGED)


def added(left: Estimate, right: Estimate, precision: Precision) -> Estimate:
    return bounded(LinearOp(np.add, 2), [left, right], precision)


def multiplied(
    left: Estimate, right: Estimate, precision: Precision, *, skips_zeros: bool = False
) -> Estimate:
    op = LinearOp(np.multiply, 1, multiplies=True, skips_zeros=skips_zeros)
    return bounded(op, [left, right], precision)


def negated(operand: Estimate) -> Estimate:
    return Estimate(np.asarray(-operand.value), operand.dtype, operand.error, None, operand.signed)


def summed(
    operand: Estimate, axes: tuple[int, ...], precision: Precision, *, mean: bool = False
) -> Estimate:
    """The sum or the mean over `axes`, which are kept with length 1."""
    terms = math.prod([operand.value.shape[axis] for axis in axes])
    op = LinearOp(lambda x: x.sum(axes, keepdims=True), terms, divisor=terms if mean else None)
    if mean and not terms:
        nothing = op.apply(operand.value) * np.nan
        return Estimate(nothing, precision.dtype)
    return bounded(op, [operand], precision)
