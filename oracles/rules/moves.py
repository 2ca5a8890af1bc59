"""Primitives that only copy elements. Run on indices, each tells where a gradient goes back to."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from fuzzspec.model.dtypes import Array
from fuzzspec.oracles.estimate import Estimate
from fuzzspec.oracles.linear import LinearOp, bounded
from fuzzspec.oracles.traced import RULES, Traced, rule, unified

Move = Callable[..., Any]
# Each moves the elements of its first argument.
MOVES: list[Any] = [
    np.copy,
    np.flip,
    np.ndarray.__getitem__,
    np.reshape,
    np.roll,
    np.take,
    np.transpose,
]


def moved(move: Move, *operands: Any) -> Traced:
    arrays = unified(operands)
    estimates = [x.estimate for x in arrays]
    result = Estimate(np.asarray(move(*(x.value for x in estimates))), estimates[0].dtype)
    if any(x.error is not None for x in estimates):
        result.error = np.asarray(move(*(x.errors() for x in estimates)))
    shapes = [x.value.shape for x in estimates]
    links = ((x, partial(_moved_back, move, shapes, at)) for at, x in enumerate(arrays))
    return arrays[0].derived(result, *links)


def _moved_back(move: Move, shapes: Sequence[tuple[int, ...]], at: int, g: Traced) -> Traced:
    size = math.prod(shapes[at])
    marks = [np.zeros(shape, np.intp) for shape in shapes]  # 0 for an element from elsewhere.
    marks[at] = np.arange(1, size + 1).reshape(shapes[at])
    sources = np.ravel(move(*marks))

    def gathered(array: Array) -> Array:
        return np.bincount(sources, array.ravel(), size + 1)[1:].astype(float).reshape(shapes[at])

    copies = int(np.bincount(sources)[1:].max(initial=0))
    if copies < 2:
        return g.derived(g.estimate.moved(gathered))
    return g.derived(bounded(LinearOp(gathered, copies), [g.estimate], g.precision))


def plain(argument: Any) -> Any:
    """An index or a mask as NumPy takes it."""
    if isinstance(argument, tuple):
        return tuple(map(plain, argument))
    return argument.estimate.value if isinstance(argument, Traced) else argument


def _first_moved(function: Move, x: Traced, *args: Any, **options: Any) -> Traced:
    return moved(lambda array: function(array, *plain(args), **options), x)


RULES.update({function: partial(_first_moved, function) for function in MOVES})


@rule(np.broadcast_to)
def _broadcast_to(x: Traced, shape: tuple[int, ...]) -> Traced:
    """The backward pass sums over every axis that was stretched, which is quicker than indices."""
    result = x.estimate.moved(lambda array: np.broadcast_to(array, shape))
    return x.derived(result, (x, lambda g: g))


@rule(np.where)
def _where(condition: Any, *choices: Any) -> Traced:
    return moved(partial(np.where, plain(condition)), *choices)


@rule(np.ndarray.__setitem__)
def _with_part(x: Traced, index: Any, value: Any) -> Traced:
    def write(whole: Array, part: Array) -> Array:
        whole = whole.copy()
        whole[plain(index)] = part
        return whole

    return moved(write, x, value)
