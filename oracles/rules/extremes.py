"""Maxima, minima and their positions. `sign` is 1 for a maximum and -1 for a minimum."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from fuzzspec.model.dtypes import Array
from fuzzspec.oracles.estimate import UNJUDGED, Estimate, is_tame, judged_unless, overlaid, unjudged
from fuzzspec.oracles.linear import multiplied
from fuzzspec.oracles.rules.reducing import Axes, Reduction, unless_unknown
from fuzzspec.oracles.traced import RULES, Traced


def _extreme(
    function: Callable[..., Any], sign: int, x: Traced, axis: Any = None, *, keepdims: bool = False
) -> Traced:
    over = Reduction(x, axis, keepdims)
    operand, axes = over.operand, over.axes
    result = Estimate(np.asarray(function(operand.value, axes, keepdims=True)), operand.dtype)
    if operand.error is not None and not x.inexact:
        result = unless_unknown(result, operand, axes)
    elif operand.error is not None:
        error = np.where(contenders(operand, axes, sign), operand.error, 0).max(axes, keepdims=True)
        result.error = np.where(np.isfinite(result.value), error, 0.0)
        result = unless_unknown(result, operand, axes)
    return over.result(result, partial(_gradient, over, sign))


def contenders(operand: Estimate, axes: Axes, sign: int) -> Array:
    """The elements that could be the extreme."""
    value, error = sign * operand.value, operand.errors()
    return value + error >= (value - error).max(axes, keepdims=True)


def _gradient(over: Reduction, sign: int, g: Traced) -> Estimate:
    """Ties are decided among the values that the forward pass saw."""
    x, axes, precision, ties = over.operand, over.axes, g.precision, g.arithmetic.ties
    masked = (sign * x.value == -np.inf) & ~x.unknown()  # As attention does to what it hides.
    if not is_tame(overlaid(x, masked, 0.0, 0.0)) or masked.all(axes).any():
        return unjudged(g.estimate)
    winners = contenders(x, axes, sign)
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
    gradient = multiplied(g.estimate, weights, precision)

    def is_subgradient(actual: Array) -> Array:
        taken, slack = actual / g.estimate.value, 8 * precision.eps
        inside = np.where(winners, taken >= -slack, taken == 0).all(axes, keepdims=True)
        total = np.abs(taken.sum(axes, keepdims=True) - 1) <= slack * count
        return np.broadcast_to(inside & total, actual.shape)

    gradient.admits = is_subgradient if ties == "any" else None
    return gradient


def _position(
    function: Callable[..., Any],
    sign: int,
    x: Traced,
    axis: int | None = None,
    *,
    keepdims: bool = False,
) -> Traced:
    """NumPy's index on exact operands; otherwise any index whose value could be the extreme."""
    operand = x.estimate
    index = np.asarray(function(operand.value, axis, keepdims=keepdims))
    if operand.error is None:
        return x.derived(Estimate(index, "int64"))
    if not x.inexact:
        return x.derived(judged_unless(operand.unknown().any(axis, keepdims=keepdims), index))
    lines = operand.moved(np.ravel if axis is None else lambda a: np.moveaxis(a, axis, -1))
    possible = contenders(lines, (-1,), sign)
    inexact = (possible & (lines.errors() > 0)).any(-1, keepdims=True)

    def admits(actual: Array) -> Array:
        chosen = actual.reshape(inexact.shape)
        inside = chosen.clip(0, possible.shape[-1] - 1).astype(np.intp)
        right = np.take_along_axis(possible, inside, -1) & inexact & (inside == chosen)
        return right.reshape(index.shape)

    error = np.where(lines.unknown().any(-1), UNJUDGED, 0.0).reshape(index.shape)
    return x.derived(Estimate(index, "int64", error, admits))


RULES[np.max], RULES[np.argmax] = partial(_extreme, np.max, 1), partial(_position, np.argmax, 1)
RULES[np.min], RULES[np.argmin] = partial(_extreme, np.min, -1), partial(_position, np.argmin, -1)
