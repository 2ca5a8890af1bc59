"""Variances and standard deviations."""

from functools import partial
from typing import Any

import numpy as np

from fuzzspec.model.dtypes import REAL_PART, Array
from fuzzspec.oracles.estimate import (
    ANY_NONFINITE,
    UNJUDGED,
    Estimate,
    Precision,
    finite_part,
    is_tame,
    overlaid,
    stored,
    unjudged,
    without_nan,
)
from fuzzspec.oracles.linear import multiplied
from fuzzspec.oracles.rules.reducing import Axes, Reduction, count_of, divided, unless_unknown
from fuzzspec.oracles.traced import RULES, Traced


def _spread(
    root: bool, x: Traced, axis: Any = None, *, ddof: int = 0, keepdims: bool = False
) -> Traced:
    over = Reduction(x.in_floats(), axis, keepdims)
    result = _variance(over.operand, over.axes, ddof, x.precision, root=root)
    if x.arithmetic.cancels and over.count == 1:
        result = without_nan(result)  # The deviation of one element is x - x.
    result.dtype = REAL_PART.get(result.dtype, result.dtype)
    return over.result(result, partial(_gradient, over, ddof, root))


RULES[np.var], RULES[np.std] = partial(_spread, False), partial(_spread, True)


def _variance(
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
    return unless_unknown(result, operand, axes)


def _gradient(over: Reduction, ddof: int, root: bool, g: Traced) -> Estimate:
    x, axes, count, precision = (
        g.constant(over.operand).estimate,
        over.axes,
        over.count,
        g.precision,
    )
    if count <= ddof or not is_tame(x):
        return unjudged(g.estimate)
    # Differentiating through the mean adds a sum of deviations, which cancels only to rounding.
    size = np.abs(x.value) + x.errors()
    error = x.errors() + x.errors().mean(axes, keepdims=True)
    error = error + 4 * (count + 2) * precision.unit * size.max(axes, keepdims=True)
    error = error + precision.eps * np.abs(x.value.mean(axes, keepdims=True))  # It may be stored.
    overflows = size.sum(axes, keepdims=True) * 4 > precision.ceiling
    deviation = x.value - x.value.mean(axes, keepdims=True)
    centred = stored(deviation, np.where(overflows, UNJUDGED, error), precision)
    weight = divided(g.estimate, count - ddof, precision)
    factor = Estimate(np.array(2.0), precision.dtype)
    if root:
        std = _variance(x, axes, ddof, precision, root=True)
        lowest = std.value - std.errors()
        error = np.where(lowest > 0, 1 / lowest - 1 / std.value, UNJUDGED)
        factor = stored(1 / std.value, error, precision)
    gradient = multiplied(multiplied(weight, factor, precision), centred, precision)
    # A kernel may divide by the count last.
    undivided = multiplied(multiplied(g.estimate, factor, precision), centred, precision)
    return overlaid(gradient, undivided.unknown(), gradient.value, UNJUDGED)
