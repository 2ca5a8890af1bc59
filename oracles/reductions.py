"""Bounds for the reductions that are not sums. Each keeps its reduced axes with length 1."""

import math

import numpy as np

from fuzzspec.model.dtypes import KIND, Array
from fuzzspec.oracles.estimate import (
    ANY_NONFINITE,
    UNJUDGED,
    Estimate,
    Precision,
    finite_part,
    is_tame,
    overlaid,
    stored,
)

Axes = tuple[int, ...]


def count_of(operand: Estimate, axes: Axes) -> int:
    return math.prod([operand.value.shape[axis] for axis in axes])


def running_mean(operand: Estimate, axes: Axes, mean: Estimate, precision: Precision) -> Estimate:
    """Allow for a mean that is updated term by term, as Welford's method does."""
    count = count_of(operand, axes)
    if not count:
        return mean
    size = np.abs(finite_part(operand).value).max(axes, keepdims=True)
    error = np.where(
        size * 2 > precision.ceiling, UNJUDGED, 2 * (count + 1) * precision.unit * size
    )
    extra = np.where(np.isfinite(mean.value), error + count * precision.underflow, 0.0)
    return Estimate(mean.value, mean.dtype, mean.errors() + extra)


def variance(
    operand: Estimate, axes: Axes, ddof: int, precision: Precision, *, root: bool = False
) -> Estimate:
    """Passes two-pass and Welford kernels, and fails E[x^2] - E[x]^2."""
    count = count_of(operand, axes)
    if count <= ddof:
        # NaN for no elements. With no degrees of freedom left, the statistic is not defined.
        nothing = np.full(operand.value.sum(axes, keepdims=True).shape, np.nan)
        return Estimate(
            nothing, precision.dtype, np.full(nothing.shape, UNJUDGED) if ddof else None
        )
    tame = is_tame(operand)
    x = operand if tame else finite_part(operand)

    def mean_square(array: Array) -> Array:
        return np.square(np.abs(array)).sum(axes, keepdims=True) / count

    spread = mean_square(x.value - x.value.sum(axes, keepdims=True) / count)
    square, share = mean_square(x.value), (count + 2) * precision.unit
    error = 4 * share * np.sqrt(spread) * np.sqrt(square) + 4 * share**2 * square
    if x.error is not None:
        noise = mean_square(x.error)
        error = error + 2 * (1 + 4 * share) * (np.sqrt(spread) * np.sqrt(noise) + noise)
    error = error + (count + 2) * precision.underflow
    error = np.where(4 * count * square <= precision.ceiling, error, UNJUDGED)
    scale = count / (count - ddof)
    value, error = spread * scale, error * scale
    if root:
        error = np.where(value + error <= precision.largest, error, UNJUDGED)
        low, high = np.sqrt(np.maximum(value - error, 0)), np.sqrt(value + error)
        value = np.sqrt(value)
        error = np.maximum(high - value, value - low)
    result = stored(value, error, precision)
    if tame:
        return result
    has_nan = np.isnan(operand.value).any(axes, keepdims=True)
    nonfinite = ~np.isfinite(operand.value).all(axes, keepdims=True)
    result = overlaid(result, nonfinite, np.nan, np.where(has_nan, 0.0, ANY_NONFINITE))
    return _unless_unknown(result, operand, axes)


def product(operand: Estimate, axes: Axes, precision: Precision) -> Estimate:
    """A relative bound. What may overflow or underflow in some order is not judged."""
    finite = np.isfinite(operand.value)
    size = np.where(finite, np.abs(operand.value), 1.0)
    reach = size + np.where(finite, operand.errors(), 0.0)
    value = operand.value.prod(axes, keepdims=True)
    magnitude, furthest = size.prod(axes, keepdims=True), reach.prod(axes, keepdims=True)
    growth = np.expm1(2 * (count_of(operand, axes) + 1) * precision.unit)
    result = stored(value, furthest - magnitude + growth * furthest, precision)
    out_of_range = leaves_range(size, reach, axes, precision)
    if not finite.all():
        has_nan = np.isnan(operand.value).any(axes, keepdims=True)
        settled = has_nan | (np.isinf(value) & (operand.error is None))
        error = np.where(settled & (KIND[operand.dtype] != "c"), 0.0, ANY_NONFINITE)
        result = overlaid(result, ~finite.all(axes, keepdims=True), value, error)
        out_of_range &= ~has_nan
    return _unless_unknown(overlaid(result, out_of_range, value, UNJUDGED), operand, axes)


def leaves_range(
    size: Array, reach: Array, axes: Axes, precision: Precision, scale: Array | float = 1.0
) -> Array:
    """Where the product of some of the factors, and of `scale`, could overflow or underflow."""
    highest = np.maximum(reach, 1).prod(axes, keepdims=True) * np.maximum(scale, 1)
    lowest = np.where(size > 0, np.minimum(size, 1), 1).prod(axes, keepdims=True)
    lowest = lowest * np.where(scale > 0, np.minimum(scale, 1), 1)
    return ~(highest * 2 <= precision.ceiling) | (lowest < 2 * precision.smallest_normal)


def extreme(operand: Estimate, axes: Axes, op: str) -> Estimate:
    value = getattr(np, op)(operand.value, axes, keepdims=True)
    if operand.error is None:
        return Estimate(np.asarray(value), operand.dtype)
    error = np.where(contenders(operand, axes, op), operand.error, 0).max(axes, keepdims=True)
    result = Estimate(np.asarray(value), operand.dtype, np.where(np.isfinite(value), error, 0.0))
    return _unless_unknown(result, operand, axes)


def contenders(operand: Estimate, axes: Axes, op: str) -> Array:
    """The elements that could be the maximum, or for "min" the minimum."""
    value = operand.value if op == "max" else -operand.value
    error = operand.errors()
    return value + error >= (value - error).max(axes, keepdims=True)


def extreme_index(operand: Estimate, axis: int | None, keepdims: bool, op: str) -> Estimate:
    """NumPy's index on exact operands; otherwise any index whose value could be the extreme."""
    index = np.asarray(getattr(np, op)(operand.value, axis, keepdims=keepdims))
    if operand.error is None:
        return Estimate(index, "int64")
    lines = operand.moved(np.ravel if axis is None else lambda x: np.moveaxis(x, axis, -1))
    possible = contenders(lines, (-1,), op.removeprefix("arg"))
    inexact = (possible & (lines.errors() > 0)).any(-1, keepdims=True)

    def admits(actual: Array) -> Array:
        chosen = actual.reshape(inexact.shape)
        inside = chosen.clip(0, possible.shape[-1] - 1).astype(np.intp)
        right = np.take_along_axis(possible, inside, -1) & inexact & (inside == chosen)
        return right.reshape(index.shape)

    error = np.where(lines.unknown().any(-1), UNJUDGED, 0.0).reshape(index.shape)
    return Estimate(index, "int64", error, admits)


def _unless_unknown(result: Estimate, operand: Estimate, axes: Axes) -> Estimate:
    if operand.error is None:
        return result
    return overlaid(result, operand.unknown().any(axes, keepdims=True), result.value, UNJUDGED)
