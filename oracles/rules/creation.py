"""Functions that make an array. Each gets an empty one, which has the dtype to make."""

import math

import numpy as np

from fuzzspec.oracles.estimate import stored
from fuzzspec.oracles.traced import Traced, rule


@rule(np.full)
def _full(like: Traced, shape: tuple[int, ...], fill_value: float) -> Traced:
    return like.constant(np.full(shape, fill_value, float if like.inexact else like.estimate.dtype))


@rule(np.eye)
def _eye(like: Traced, N: int, M: int | None = None, k: int = 0) -> Traced:
    return like.constant(np.eye(N, M, k, float if like.inexact else bool))


@rule(np.arange)
def _arange(like: Traced, start: float, stop: float, step: float) -> Traced:
    counts = np.arange(math.ceil((stop - start) / step))
    value = start + counts * step
    if not like.inexact:
        return like.constant(value)
    if step % 1 == start % 1 == 0 and np.abs(value).max(initial=0) < 1 / like.precision.eps:
        return like.constant(value.astype(float))
    # NumPy takes its step from the first two elements, once they are rounded.
    error = like.precision.eps * (counts + 1) * (abs(start) + abs(step))
    return like.derived(stored(value.astype(float), error, like.precision))


@rule(np.linspace)
def _linspace(like: Traced, start: float, stop: float, num: int, endpoint: bool = True) -> Traced:
    value = np.linspace(start, stop, num, endpoint)
    error = np.full(num, 2 * like.precision.eps * (abs(start) + abs(stop)))
    return like.derived(stored(value, error, like.precision))
