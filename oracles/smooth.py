"""The bound of a continuous function, from its values at the corners of its arguments' bounds."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np

from fuzzspec.model.dtypes import REAL_PART, Array
from fuzzspec.oracles.estimate import (
    UNJUDGED,
    Estimate,
    any_inexact,
    any_unknown,
    anywhere,
    overflowing,
    overlaid,
    stored,
)
from fuzzspec.oracles.traced import Arithmetic

ULPS = 2  # For a library function, on top of the two that every stored result gets.
_COMPLEX_WAYS = 1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j


def smooth(
    function: Callable[..., Any],
    operands: Sequence[Estimate],
    arithmetic: Arithmetic,
    *,
    library: bool = True,
) -> Estimate:
    """A library function is a few ulps from that of arguments which are themselves one ulp off."""
    precision, points = arithmetic.precision, [x.value for x in operands]
    value = np.asarray(function(*points))
    share = max(precision.unit, precision.eps) * library
    size, finite = np.abs(value), np.isfinite(value)
    error, least, leaves_domain = np.zeros(value.shape), size, np.False_
    for corner in _corners(operands, share):
        nearby = function(*corner)
        error = np.fmax(error, np.abs(nearby - value))
        nearest = np.where(nearby.real * value.real < 0, 0, np.abs(nearby))  # It passes zero.
        least = np.where(np.isnan(nearby), least, np.minimum(least, nearest))
        leaves_domain = leaves_domain | (np.isnan(nearby) != np.isnan(value))
    ordinary = np.isfinite(points[0]) & (points[0] != 0)
    if library:  # Vector libraries flush to zero, and may work out half of the result first.
        error = error + ULPS * share * (size + error) + 2 * precision.smallest_normal
    result = stored(value, error, precision)
    inexact, real = any_inexact(*operands), not any(map(np.iscomplexobj, points))
    doubt = any_unknown(*operands) | (inexact & leaves_domain)
    if not real:
        result.dtype = result.dtype if value.dtype.kind == "c" else REAL_PART[result.dtype]
        doubt = doubt | (error > np.maximum(size, 1) / 16)  # A branch point or a cut is close.
        if np.any(inexact):  # The corners can lie around a pole at zero.
            zeroed = [np.where(np.abs(x.value) <= x.errors(), 0, x.value) for x in operands]
            doubt = doubt | ~np.isfinite(function(*zeroed))
        for point in points:
            doubt = doubt | ~np.isfinite(point)
        return overlaid(result, doubt, value, UNJUDGED)
    if not finite.all() or not ordinary.all():
        special = anywhere(~np.isfinite(x) | (x == 0) for x in points)
        result = overlaid(result, (value == 0) & special & ~inexact, value, 0.0)
        # A pole, or an infinite argument. Any other infinity is an overflow of the reference.
        at_a_pole = special | (least < 1e3)
        result = overlaid(result, np.isnan(value) | (~finite & at_a_pole), value, 0.0)
        doubt = doubt | (~finite & anywhere(x.errors() * 2 > np.abs(x.value) for x in operands))
        doubt = doubt | (np.isinf(value) & inexact & np.isfinite(least))
    if not arithmetic.fused:
        result = overflowing(result, least, precision)
    return overlaid(result, doubt, result.value, UNJUDGED) if np.any(doubt) else result


def _corners(operands: Sequence[Estimate], share: float) -> Iterator[tuple[Array, ...]]:
    if not share and all(x.error is None for x in operands):
        return iter(())
    return product(*(_ends(x, share) for x in operands))


def _ends(x: Estimate, share: float) -> list[Array]:
    slack = np.where(np.isfinite(x.value), x.errors() + share * np.abs(x.value), 0.0)
    ways: Sequence[complex] = 1, -1
    if np.iscomplexobj(x.value):  # A share of a subnormal number is 0, and would cross no cut.
        ways = _COMPLEX_WAYS
        slack = np.where(x.value != 0, slack + math.ulp(0) * bool(share), slack)
    return [np.where(slack > 0, x.value + way * slack, x.value) for way in ways]


def may_be_zero(x: Estimate) -> Any:
    """Where it is zero with either sign, or may lie on either side of zero."""
    if x.signed and x.error is None:
        return False
    return (np.abs(x.value) <= x.errors()) & ((x.errors() > 0) | (not x.signed))
