"""Primitives that only copy elements. Run on indices, each tells where a gradient goes back to."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from fuzzspec.errors import Unchecked
from fuzzspec.model.dtypes import Array
from fuzzspec.oracles.estimate import UNJUDGED, Estimate, any_unknown, overlaid, without_nan
from fuzzspec.oracles.linear import LinearOp, bounded
from fuzzspec.oracles.traced import RULES, Traced, exact_result, rule, unified
from fuzzspec.oracles.undefined import require_exact

Move = Callable[..., Any]
# Each moves the elements of its first argument.
MOVES: list[Any] = [
    np.copy,
    np.diagonal,
    np.expand_dims,
    np.flip,
    np.moveaxis,
    np.ndarray.__getitem__,
    np.repeat,
    np.reshape,
    np.roll,
    np.squeeze,
    np.take,
    np.take_along_axis,
    np.tile,
    np.transpose,
    np.tril,
    np.triu,
]


def moved(move: Move, *operands: Any) -> Traced:
    arrays = unified(operands)
    estimates = [x.estimate for x in arrays]
    result = Estimate(np.asarray(move(*(x.value for x in estimates))), estimates[0].dtype)
    result.signed = all(x.signed for x in estimates)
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
    total = bounded(LinearOp(gathered, copies), [g.estimate], g.precision)
    total.scattered = copies
    return g.derived(total)


def plain(argument: Any) -> Any:
    """An index or a mask as NumPy takes it."""
    if isinstance(argument, tuple):
        return tuple(map(plain, argument))
    return require_exact(argument.estimate) if isinstance(argument, Traced) else argument


def first_moved(function: Move, x: Traced, *args: Any, **options: Any) -> Traced:
    return moved(lambda array: function(array, *plain(args), **options), x)


RULES.update({function: partial(first_moved, function) for function in MOVES})


@rule(np.broadcast_to)
def _broadcast_to(x: Traced, shape: tuple[int, ...]) -> Traced:
    """The backward pass sums over every axis that was stretched, which is quicker than indices."""
    result = x.estimate.moved(lambda array: np.broadcast_to(array, shape))
    return x.derived(result, (x, lambda g: g))


@rule(np.concatenate)
def _concatenate(parts: Sequence[Any], axis: int = 0) -> Traced:
    return moved(lambda *arrays: np.concatenate(arrays, axis), *parts)


@rule(np.stack)
def _stack(parts: Sequence[Any], axis: int = 0) -> Traced:
    return moved(lambda *arrays: np.stack(arrays, axis), *parts)


@rule(np.pad)
def _pad(x: Traced, pad_width: Any, mode: Any = "constant", constant_values: float = 0) -> Traced:
    if mode != "constant":
        return moved(lambda array: np.pad(array, pad_width, mode), x)
    fill = x.constant(
        float(constant_values) if x.inexact else np.array(constant_values, x.estimate.dtype)
    )
    return moved(lambda array, c: np.pad(array, pad_width, constant_values=c), x, fill)


@rule(np.where)
def _where(condition: Any, *choices: Any) -> Traced:
    if not isinstance(condition, Traced):
        return moved(partial(np.where, condition), *choices)
    result, doubt = (
        moved(partial(np.where, condition.estimate.value), *choices),
        any_unknown(condition.estimate),
    )
    if not np.any(doubt):
        return result

    def either_way(x: Estimate) -> Estimate:
        return overlaid(x, doubt, x.value, UNJUDGED)

    return result.derived(
        either_way(result.estimate), (result, lambda g: g.derived(either_way(g.estimate)))
    )


def _has_one_order(key: Any) -> bool:
    """NumPy walks index arrays of several axes in the order of their memory."""
    parts = key if isinstance(key, tuple) else (key,)
    shapes = [x.shape for x in parts if isinstance(x, np.ndarray) and x.dtype != bool]
    return sum(length > 1 for length in np.broadcast_shapes(*shapes)) < 2


@rule(np.ndarray.__setitem__)
def _with_part(x: Traced, index: Any, value: Any) -> Traced:
    x, value = unified([x, value])
    key = plain(index)

    def write(whole: Array, part: Array) -> Array:
        whole = whole.copy()
        whole[key] = part
        return whole

    result = moved(write, x, value)
    if x.arithmetic.last_write_wins and result.node is None and _has_one_order(key):
        return result
    counts = np.zeros(x.shape, np.intp)
    np.add.at(counts, key, 1)
    if counts.max(initial=0) < 2:
        return result
    if result.node is not None:
        raise Unchecked("a write to a repeated index has no agreed gradient")
    # Where the values that go to one place differ, any of them may stay.
    stayed, contested = result.estimate.value[key], np.zeros(x.shape, bool)
    differs = (stayed != value.estimate.value) | (value.estimate.errors() > 0)
    if result.estimate.signed:
        differs |= np.signbit(stayed) != np.signbit(value.estimate.value)
    np.logical_or.at(contested, key, differs)
    return x.derived(
        overlaid(result.estimate, contested & (counts > 1), result.estimate.value, UNJUDGED)
    )


@rule(np.add.at)
def _add_at(x: Traced, index: Any, value: Any) -> None:
    (whole, part), key = unified([x, value]), plain(index)

    def scatter(start: Array, terms: Array) -> Array:
        total = np.array(start)
        # NumPy reads past the end of a vector that it has to broadcast itself.
        np.add.at(total, key, np.broadcast_to(terms, total[key].shape))
        return total

    if not x.inexact:
        x.becoming(exact_result(scatter(whole.estimate.value, part.estimate.value), whole, part))
        return
    counts = scatter(np.zeros(x.shape), np.ones(()))
    op = LinearOp(scatter, int(counts.max(initial=0)) + 1)
    total = bounded(op, [whole.estimate, part.estimate], x.precision)
    if x.arithmetic.cancels and x.arithmetic.repeats:
        total = without_nan(total)
    total = overlaid(total, counts == 0, whole.estimate.value, whole.estimate.errors())
    x.becoming(x.derived(total, (whole, lambda g: g), (part, lambda g: g[key])))
