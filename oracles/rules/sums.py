"""Sums, means and running sums."""

from functools import partial
from typing import Any

import numpy as np

from fuzzspec.oracles.estimate import UNJUDGED, Estimate, Precision, finite_part
from fuzzspec.oracles.linear import LinearOp, bounded, summed
from fuzzspec.oracles.rules.reducing import Reduction, along_one_axis, divided, from_the_end
from fuzzspec.oracles.traced import Traced, exact_result, rule


@rule(np.sum)
def _sum(x: Traced, axis: Any = None, *, keepdims: bool = False) -> Traced:
    if not x.inexact:
        return exact_result(x.estimate.value.sum(axis, keepdims=keepdims), x)
    over = Reduction(x, axis, keepdims)
    return over.result(summed(x.estimate, over.axes, x.precision), lambda g: g.estimate)


@rule(np.mean)
def _mean(x: Traced, axis: Any = None, *, keepdims: bool = False) -> Traced:
    over = Reduction(x.in_floats(), axis, keepdims)
    mean = summed(over.operand, over.axes, x.precision, mean=True)
    if x.arithmetic.running_means and over.count:
        mean = _running_mean(over, mean, x.precision)
    return over.result(mean, lambda g: divided(g.estimate, over.count, g.precision))


def _running_mean(over: Reduction, mean: Estimate, precision: Precision) -> Estimate:
    """Allow for a mean that is updated term by term, as Welford's method does."""
    size = np.abs(finite_part(over.operand).value).max(over.axes, keepdims=True)
    error = np.where(
        size * 2 > precision.ceiling, UNJUDGED, 2 * (over.count + 1) * precision.unit * size
    )
    extra = np.where(np.isfinite(mean.value), error + over.count * precision.underflow, 0.0)
    return Estimate(mean.value, mean.dtype, mean.errors() + extra)


@rule(np.cumsum)
def _cumsum(x: Traced, axis: int | None = None) -> Traced:
    if not x.inexact:
        return exact_result(x.estimate.value.cumsum(axis), x)
    x, axis = along_one_axis(x, axis)
    forward = LinearOp(partial(np.cumsum, axis=axis), x.shape[axis])
    backward = LinearOp(partial(from_the_end, axis=axis), x.shape[axis])
    return x.derived(
        bounded(forward, [x.estimate], x.precision),
        (x, lambda g: g.derived(bounded(backward, [g.estimate], g.precision))),
    )
