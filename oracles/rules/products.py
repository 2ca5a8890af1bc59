"""Products and running products, which have a relative bound."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from fuzzspec.model.dtypes import KIND, Array
from fuzzspec.oracles.estimate import (
    ANY_NONFINITE,
    UNJUDGED,
    Estimate,
    Precision,
    is_tame,
    overlaid,
    stored,
    unjudged,
)
from fuzzspec.oracles.linear import multiplied
from fuzzspec.oracles.rules.reducing import Axes, Reduction, along_one_axis, from_the_end
from fuzzspec.oracles.traced import Traced, exact_result, rule

# Applies a ufunc to the factors of each product.
Fold = Callable[[np.ufunc, Array], Array]


@rule(np.prod)
def _prod(x: Traced, axis: Any = None, *, keepdims: bool = False) -> Traced:
    if not x.inexact:
        return exact_result(x.estimate.value.prod(axis, keepdims=keepdims), x)
    over = Reduction(x, axis, keepdims)

    def fold(ufunc: np.ufunc, array: Array) -> Array:
        return ufunc.reduce(array, over.axes, keepdims=True)

    result = _product(over.operand, fold, over.count, x.precision)
    return over.result(result, partial(_prod_gradient, over, fold))


@rule(np.cumprod)
def _cumprod(x: Traced, axis: int | None = None) -> Traced:
    if not x.inexact:
        return exact_result(x.estimate.value.cumprod(axis), x)
    x, axis = along_one_axis(x, axis)
    operand, counts = x.estimate, np.ones(x.shape).cumsum(axis)
    result = _product(operand, lambda ufunc, a: ufunc.accumulate(a, axis), counts, x.precision)
    return x.derived(result, (x, lambda g: g.derived(_cumprod_gradient(operand, axis, g))))


def _product(operand: Estimate, fold: Fold, count: int | Array, precision: Precision) -> Estimate:
    """What may overflow or underflow in some order is not judged."""
    finite = np.isfinite(operand.value)
    size = np.where(finite, np.abs(operand.value), 1.0)
    reach = size + np.where(finite, operand.errors(), 0.0)
    value = fold(np.multiply, operand.value)
    magnitude, furthest = fold(np.multiply, size), fold(np.multiply, reach)
    growth = np.expm1(2 * (count + 1) * precision.unit)
    result = stored(value, furthest - magnitude + growth * furthest, precision)
    out_of_range = _leaves_range(size, reach, fold, precision)
    if not finite.all():
        has_nan = fold(np.logical_or, np.isnan(operand.value))
        settled = has_nan | (np.isinf(value) & (operand.error is None))
        error = np.where(settled & (KIND[operand.dtype] != "c"), 0.0, ANY_NONFINITE)
        result = overlaid(result, fold(np.logical_or, ~finite), value, error)
        out_of_range &= ~has_nan
    if operand.error is not None:
        out_of_range |= fold(np.logical_or, operand.unknown())
    return overlaid(result, out_of_range, value, UNJUDGED)


def _leaves_range(
    size: Array, reach: Array, fold: Fold, precision: Precision, scale: Array | float = 1.0
) -> Array:
    """Where the product of some of the factors, and of `scale`, could overflow or underflow."""
    highest = fold(np.multiply, np.maximum(reach, 1)) * np.maximum(scale, 1)
    lowest = fold(np.multiply, np.where(size > 0, np.minimum(size, 1), 1))
    lowest = lowest * np.where(scale > 0, np.minimum(scale, 1), 1)
    return ~(highest * 2 <= precision.ceiling) | (lowest < 2 * precision.smallest_normal)


def _prod_gradient(over: Reduction, fold: Fold, g: Traced) -> Estimate:
    x, axes, precision = g.constant(over.operand).estimate, over.axes, g.precision
    if not is_tame(x):
        return unjudged(g.estimate)
    size = np.abs(x.value)
    reach = size + x.errors()
    magnitude, furthest = _others(size, axes), _others(reach, axes)
    growth = np.expm1(2 * (over.count + 2) * precision.unit)
    others = stored(_others(x.value, axes), furthest - magnitude + growth * furthest, precision)
    gradient = multiplied(g.estimate, others, precision)
    # A kernel may scale the whole product by the cotangent before it divides.
    scale = np.abs(g.estimate.value).max(axes, keepdims=True)
    out_of_range = _leaves_range(size, reach, fold, precision, scale)
    return overlaid(gradient, out_of_range, gradient.value, UNJUDGED)


def _others(array: Array, axes: Axes) -> Array:
    """For each element, the product of the others along `axes`."""
    zero = array == 0
    nonzero = np.where(zero, 1.0, array)
    other_zeros = zero.sum(axes, keepdims=True) - zero
    return np.where(other_zeros > 0, 0.0, nonzero.prod(axes, keepdims=True) / nonzero)


def _cumprod_gradient(operand: Estimate, axis: int, g: Traced) -> Estimate:
    x, weights, precision = g.constant(operand).estimate, g.estimate, g.precision
    if not (is_tame(x) and is_tame(weights)):
        return unjudged(weights)
    size, weight = np.abs(x.value), np.abs(weights.value)
    reach, heaviest = size + x.errors(), weight + weights.errors()
    magnitude, furthest = _later(size, weight, axis), _later(reach, heaviest, axis)
    growth = np.expm1(4 * (size.shape[axis] + 1) * precision.unit)  # A product, and then a sum.
    error = furthest - magnitude + growth * furthest
    gradient = stored(_later(x.value, weights.value, axis), error, precision)

    def fold(ufunc: np.ufunc, array: Array) -> Array:
        return ufunc.reduce(array, axis, keepdims=True)

    lightest = weight.min(axis, keepdims=True, where=weight > 0, initial=1.0)
    out_of_range = _leaves_range(size, reach, fold, precision, fold(np.add, heaviest))
    out_of_range |= _leaves_range(size, reach, fold, precision, lightest)
    return overlaid(gradient, out_of_range, gradient.value, UNJUDGED)


def _later(array: Array, weights: Array, axis: int) -> Array:
    """For each element, the weighted sum of the running products that hold it, without it."""
    zero = array == 0
    nonzero, zeros = np.where(zero, 1.0, array), zero.cumsum(axis)
    terms = weights * nonzero.cumprod(axis)
    none, one = (from_the_end(np.where(zeros == count, terms, 0.0), axis) for count in (0, 1))
    return np.where(zeros > zero, 0.0, np.where(zero, one, none / nonzero))
