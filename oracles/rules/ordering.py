"""Sorting, searching and counting."""

from typing import Any

import numpy as np

from fuzzspec.errors import Unchecked
from fuzzspec.model.dtypes import Array
from fuzzspec.oracles.estimate import UNJUDGED, Estimate, judged_unless, overlaid
from fuzzspec.oracles.linear import LinearOp, bounded
from fuzzspec.oracles.traced import Traced, exact_result, rule, unified
from fuzzspec.oracles.undefined import require, require_exact


def _noise(operand: Estimate, axis: int) -> Array:
    """No element of a sorted line moves further than the least certain one can."""
    errors = np.where(operand.unknown(), UNJUDGED, operand.errors())
    return errors.max(axis, keepdims=True, initial=0.0)


@rule(np.sort)
def _sort(x: Traced, axis: int = -1, stable: bool = False) -> Traced:
    operand = x.estimate
    value, noise = np.sort(operand.value, axis), _noise(operand, axis)
    error = np.where(np.isfinite(value) | np.isinf(noise), noise, 0.0)

    def back(g: Traced) -> Traced:
        """Ties may be taken in any order."""
        places = np.argsort(np.argsort(operand.value, axis, stable=True), axis)
        edge = np.full(noise.shape, np.inf)
        gaps = np.fmin(
            np.diff(value, axis=axis, prepend=-edge), np.diff(value, axis=axis, append=edge)
        )
        decided = overlaid(g.estimate, gaps <= 2 * noise, g.estimate.value, UNJUDGED)
        return g.derived(decided.moved(lambda array: np.take_along_axis(array, places, axis)))

    return x.derived(Estimate(value, operand.dtype, error if error.any() else None), (x, back))


@rule(np.argsort)
def _argsort(x: Traced, axis: int = -1, stable: bool = False) -> Traced:
    """Any order that sorts, unless a stable one is asked for and the operand is exact."""
    operand, noise = x.estimate, _noise(x.estimate, axis)
    order = np.argsort(operand.value, axis, stable=True)
    wanted = np.take_along_axis(operand.value, order, axis)

    def admits(actual: Array) -> Array:
        each_once = (np.sort(actual, axis) == np.sort(order, axis)).all(axis, keepdims=True)
        taken = np.take_along_axis(operand.value, np.where(each_once, actual, 0), axis)
        alike = (taken == wanted) | ((taken != taken) & (wanted != wanted))
        if x.inexact:
            alike |= np.abs(taken - wanted) <= 2 * noise
        return each_once & alike & ((noise > 0) | (not stable))

    result = judged_unless(np.isinf(noise), order)
    result.admits = admits
    return x.derived(result)


@rule(np.searchsorted)
def _searchsorted(*operands: Any, side: Any = "left") -> Traced:
    a, b = unified(operands)
    line, needles = a.estimate, b.estimate
    ascending = (line.value == np.sort(line.value)) | (line.value != line.value)
    require(line, ascending, "the first operand of searchsorted is not sorted")
    doubt = needles.unknown()
    if a.inexact and (line.error is not None or needles.error is not None):
        reach = needles.errors() + line.errors().max(initial=0)
        first = np.searchsorted(line.value, needles.value - reach, "left")
        doubt |= (reach > 0) & (
            first != np.searchsorted(line.value, needles.value + reach, "right")
        )
    return a.derived(judged_unless(doubt, np.searchsorted(line.value, needles.value, side)))


@rule(np.unique)
def _unique(x: Traced) -> Traced:
    return x.derived(Estimate(np.unique(require_exact(x.estimate)), x.estimate.dtype))


@rule(np.bincount)
def _bincount(x: Traced, weights: Traced | None = None, minlength: int = 0) -> Traced:
    bins = x.estimate.value
    require(x.estimate, (bins >= 0) & (bins < 1 << 16), "a bin is negative, or too far")
    counts = np.bincount(bins, minlength=minlength)
    if weights is None:
        return exact_result(counts, x)
    if not bins.size:
        raise Unchecked("NumPy gives integers for no weights at all")
    total = LinearOp(
        lambda w: np.bincount(bins, w, minlength).astype(float), int(counts.max(initial=0))
    )
    return x.derived(bounded(total, [weights.estimate], x.precision))
