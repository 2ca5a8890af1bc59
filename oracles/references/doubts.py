"""Where a reference makes one choice, and a kernel with an equal formula may make another."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fuzzspec.model.dtypes import float_format
from fuzzspec.oracles.estimate import UNJUDGED, anywhere, judged_unless, overlaid
from fuzzspec.oracles.rules.composites import blurred
from fuzzspec.oracles.rules.extremes import contenders
from fuzzspec.oracles.traced import Traced

_ORDERINGS = np.less, np.less_equal, np.greater, np.greater_equal
_SIGNS: dict[Any, int] = {np.argmax: 1, np.argmin: -1}


def with_doubts(
    function: Any, result: Traced, args: Sequence[Any], options: Mapping[str, Any]
) -> Traced:
    if function in _ORDERINGS:
        _note_kinks(args)
    elif function in _SIGNS and args[0].inexact and args[0].estimate.error is not None:
        return _unless(_near_ties(_SIGNS[function], *args, **options), result)
    elif function is np.argsort:
        return _unless(_open_order(*args, **options), result)
    elif result.inexact and isinstance(function, np.ufunc) and not function.signature:
        # inf - inf, 0 * inf and 0 / 0 are NaN in one formula, and have a limit in another.
        operands = (x.estimate.value if isinstance(x, Traced) else x for x in args)
        if (nan := np.isnan(result.estimate.value)).any():
            born = nan & ~anywhere(map(np.isnan, operands))
            estimate = overlaid(result.estimate, born, np.nan, UNJUDGED)
            return Traced(estimate, result.arithmetic, result.node)
    return result


def exact_if_only_scaled(function: Any, result: Traced, args: Sequence[Any]) -> Traced:
    """A power of two rounds nothing, so a half stays a half for `round(x / 0.25)`."""
    x, factor = args[::-1] if function is np.multiply and isinstance(args[1], Traced) else args
    if not isinstance(factor, int | float) or abs(math.frexp(factor)[0]) != 0.5:
        return result
    estimate, form = result.estimate, float_format(result.estimate.dtype)
    size = np.abs(estimate.value)
    exact = (x.estimate.errors() == 0) & (size >= form.smallest_normal) & (size <= form.largest)
    return Traced(overlaid(estimate, exact, estimate.value, 0.0), result.arithmetic, result.node)


def through_a_reciprocal(quotient: Traced, top: Any, bottom: Any) -> Traced:
    """That of a large divisor is subnormal, and may be flushed before it is multiplied."""
    if not isinstance(bottom, Traced):
        return quotient
    estimate, form = quotient.estimate, float_format(quotient.estimate.dtype)
    large = (np.abs(bottom.estimate.value) + bottom.estimate.errors()) * form.smallest_normal > 1
    if not (large := large & np.isfinite(estimate.value)).any():
        return quotient
    size = np.abs(top.estimate.value if isinstance(top, Traced) else top)
    error = estimate.errors() + size * quotient.precision.underflow
    widened = overlaid(estimate, large, estimate.value, error)
    return Traced(widened, quotient.arithmetic, quotient.node)


def all_rounded_if_one_is(factors: list[Any]) -> list[Any]:
    """For a contraction with computed weights, as in attention.

    A backward kernel takes the weighted sum of their gradients from its rounded result.
    """
    floats = {at: x for at, x in enumerate(factors) if isinstance(x, Traced) and x.inexact}
    if not any(x.estimate.errors().any() for x in floats.values()):
        return factors
    return [blurred(x, x.precision.eps) if at in floats else x for at, x in enumerate(factors)]


def _note_kinks(operands: Sequence[Any]) -> None:
    """`x > 0` and `x >= 0` give one function, with either slope at 0."""
    tied = np.equal(*(x.estimate.value if isinstance(x, Traced) else x for x in operands))
    for x in operands:
        if isinstance(x, Traced) and x.node and tied.any():
            x.arithmetic.kinks.append((x.node, np.asarray(tied)))


def _unless(doubt: Any, positions: Traced) -> Traced:
    """A later step would take the reference's choice for the only one."""
    estimate = positions.estimate
    doubt = np.reshape(doubt, positions.shape) | estimate.unknown()
    return positions.derived(judged_unless(doubt, estimate.value))


def _near_ties(sign: int, x: Traced, axis: int | None = None, keepdims: bool = False) -> Any:
    axes = tuple(range(x.ndim)) if axis is None else (axis,)
    possible = contenders(x.estimate, axes, sign)
    return (possible.sum(axes) > 1) & (possible & (x.estimate.errors() > 0)).any(axes)


def _open_order(x: Traced, axis: int, stable: bool) -> Any:
    noise = x.estimate.errors().max(axis, keepdims=True, initial=0)
    ordered, edge = np.sort(x.estimate.value.astype(float), axis), np.full(noise.shape, np.inf)
    gaps = np.diff(ordered, axis=axis, prepend=-edge), np.diff(ordered, axis=axis, append=edge)
    return ~(np.minimum(*gaps) > 2 * noise) & ((noise > 0) | (not stable))
