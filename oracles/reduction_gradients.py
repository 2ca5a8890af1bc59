"""The gradients of reductions."""

import numpy as np

from fuzzspec.model.case import Step
from fuzzspec.model.dtypes import Array
from fuzzspec.model.wiring import normal_axes
from fuzzspec.oracles import reductions
from fuzzspec.oracles.estimate import UNJUDGED, Estimate, Precision, is_tame, overlaid, stored
from fuzzspec.oracles.linear import LinearOp, added, bounded, multiplied
from fuzzspec.oracles.reductions import Axes


def reduction_gradient(
    step: Step, x: Estimate, cotangents: list[Estimate], precision: Precision, ties: str
) -> Estimate:
    shape = x.value.shape
    axes = normal_axes(step.axis, len(shape))
    count = reductions.count_of(x, axes)
    if not x.value.size:
        return Estimate(np.zeros(shape), precision.dtype)
    if step.op == "cumsum":

        def from_the_end(g: Array) -> Array:
            axis = 0 if step.axis is None else axes[0]
            return np.flip(np.flip(g, axis).cumsum(axis), axis).reshape(shape)

        return bounded(LinearOp(from_the_end, count), cotangents, precision)

    kept = [1 if axis in axes else length for axis, length in enumerate(shape)]
    spread = [g.moved(lambda a: np.broadcast_to(a.reshape(kept), shape)) for g in cotangents]
    if step.op == "sum":
        return spread[0]
    if step.op == "mean":
        return _divided(spread[0], count, precision)
    if not is_tame(x):
        return Estimate(np.zeros(shape), precision.dtype, np.full(shape, UNJUDGED))
    if step.op in ("max", "min"):
        return _extreme(step.op, x, axes, spread[0], precision, ties)
    if step.op == "prod":
        return _product(x, axes, spread[0], precision)
    gradient = _spread(step, x, axes, spread[-1], precision)
    if step.op == "moments":
        return added(gradient, _divided(spread[0], count, precision), precision)
    return gradient


def _divided(g: Estimate, count: int, precision: Precision) -> Estimate:
    result = stored(g.value / count, g.errors() / count, precision)
    # The count itself may be held in the dtype.
    return overlaid(result, np.asarray(count > precision.largest), result.value, UNJUDGED)


def _spread(step: Step, x: Estimate, axes: Axes, g: Estimate, precision: Precision) -> Estimate:
    count = reductions.count_of(x, axes)
    if count <= step.ddof:
        return Estimate(np.zeros(x.value.shape), precision.dtype, np.full(x.value.shape, UNJUDGED))
    # Differentiating through the mean adds a sum of deviations, which cancels only to rounding.
    size = np.abs(x.value) + x.errors()
    error = x.errors() + x.errors().mean(axes, keepdims=True)
    error = error + 4 * (count + 2) * precision.unit * size.max(axes, keepdims=True)
    overflows = size.sum(axes, keepdims=True) * 4 > precision.ceiling
    deviation = x.value - x.value.mean(axes, keepdims=True)
    centred = stored(deviation, np.where(overflows, UNJUDGED, error), precision)
    weight = _divided(g, count - step.ddof, precision)
    factor = Estimate(np.array(2.0), precision.dtype)
    if step.op == "std":
        std = reductions.variance(x, axes, step.ddof, precision, root=True)
        lowest = std.value - std.errors()
        error = np.where(lowest > 0, 1 / lowest - 1 / std.value, UNJUDGED)
        factor = stored(1 / std.value, error, precision)
    gradient = multiplied(multiplied(weight, factor, precision), centred, precision)
    # A kernel may divide by the count last.
    undivided = multiplied(multiplied(g, factor, precision), centred, precision)
    return overlaid(gradient, undivided.unknown(), gradient.value, UNJUDGED)


def _product(x: Estimate, axes: Axes, g: Estimate, precision: Precision) -> Estimate:
    size = np.abs(x.value)
    reach = size + x.errors()
    magnitude, furthest = _others(size, axes), _others(reach, axes)
    growth = np.expm1(2 * (reductions.count_of(x, axes) + 2) * precision.unit)
    others = stored(_others(x.value, axes), furthest - magnitude + growth * furthest, precision)
    gradient = multiplied(g, others, precision)
    # A kernel may scale the whole product by the cotangent before it divides.
    scale = np.abs(g.value).max(axes, keepdims=True)
    out_of_range = reductions.leaves_range(size, reach, axes, precision, scale)
    return overlaid(gradient, out_of_range, gradient.value, UNJUDGED)


def _others(array: Array, axes: Axes) -> Array:
    """For each element, the product of the others along `axes`."""
    zero = array == 0
    nonzero = np.where(zero, 1.0, array)
    other_zeros = zero.sum(axes, keepdims=True) - zero
    return np.where(other_zeros > 0, 0.0, nonzero.prod(axes, keepdims=True) / nonzero)


def _extreme(
    op: str, x: Estimate, axes: Axes, g: Estimate, precision: Precision, ties: str
) -> Estimate:
    winners = reductions.contenders(x, axes, op)
    count = winners.sum(axes, keepdims=True)
    share = winners / (1 if ties == "whole" else count)
    undecided = (count > 1) & (
        (ties == "interval") | (winners & (x.errors() > 0)).any(axes, keepdims=True)
    )
    # Where the split is open, each contender gets anything from none of it to all.
    leeway = np.where(undecided, 0.5 * winners, (count > 1) * winners * 2 * precision.eps * share)
    weights = Estimate(np.where(undecided, 0.5 * winners, share), precision.dtype, leeway)
    if not leeway.any():
        weights.error = None
    gradient = multiplied(g, weights, precision)
    if ties != "any":
        return gradient

    def is_subgradient(actual: Array) -> Array:
        taken, slack = actual / g.value, 8 * precision.eps
        inside = np.where(winners, taken >= -slack, taken == 0).all(axes, keepdims=True)
        total = np.abs(taken.sum(axes, keepdims=True) - 1) <= slack * count
        return np.broadcast_to(inside & total, actual.shape)

    gradient.admits = is_subgradient
    return gradient
