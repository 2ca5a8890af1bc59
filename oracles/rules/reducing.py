"""What the rules of reductions share. They work with the reduced axes kept at length 1."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from fuzzspec.model.dtypes import Array
from fuzzspec.model.wiring import normal_axes
from fuzzspec.oracles.estimate import UNJUDGED, Estimate, Precision, overlaid, stored
from fuzzspec.oracles.traced import Traced

Axes = tuple[int, ...]


class Reduction:
    def __init__(self, x: Traced, axis: Any, keepdims: bool) -> None:
        self.x, self.operand, self.keepdims = x, x.estimate, keepdims
        self.axes = normal_axes(tuple(axis) if isinstance(axis, list) else axis, x.ndim)
        self.count = count_of(self.operand, self.axes)

    def result(self, kept: Estimate, pull: Callable[[Traced], Estimate]) -> Traced:
        """`pull` gets the gradient repeated along the reduced axes, and never an empty one."""
        shape, kept_shape = self.operand.value.shape, kept.value.shape

        def back(g: Traced) -> Traced:
            if 0 in shape:
                return g.constant(np.zeros(shape))
            spread = g.estimate.moved(lambda a: np.broadcast_to(a.reshape(kept_shape), shape))
            return g.derived(pull(g.derived(spread)))

        if not self.keepdims:
            kept = kept.moved(lambda array: np.asarray(array).squeeze(self.axes))
        return self.x.derived(kept, (self.x, back))


def count_of(operand: Estimate, axes: Axes) -> int:
    return math.prod([operand.value.shape[axis] for axis in axes])


def along_one_axis(x: Traced, axis: int | None) -> tuple[Traced, int]:
    """For a running total, which with no axis runs through all the elements."""
    if axis is None:
        flat: Any = x
        return np.reshape(flat, -1), 0  # type: ignore[return-value]
    return x, normal_axes(axis, x.ndim)[0]


def from_the_end(array: Array, axis: int) -> Array:
    return np.flip(np.flip(array, axis).cumsum(axis), axis)


def divided(g: Estimate, count: int, precision: Precision) -> Estimate:
    result = stored(g.value / count, g.errors() / count, precision)
    # The count itself may be held in the dtype.
    return overlaid(result, np.asarray(count > precision.largest), result.value, UNJUDGED)


def unless_unknown(result: Estimate, operand: Estimate, axes: Axes) -> Estimate:
    if operand.error is None:
        return result
    return overlaid(result, operand.unknown().any(axes, keepdims=True), result.value, UNJUDGED)
