"""Division to a whole number, and what it leaves. Floats follow the true quotient, as in Python."""

from functools import partial
from typing import Any

import numpy as np

from fuzzspec.model.dtypes import extremes
from fuzzspec.oracles.estimate import UNJUDGED, Estimate, any_inexact, any_unknown, overlaid, stored
from fuzzspec.oracles.smooth import may_be_zero
from fuzzspec.oracles.traced import RULES, Traced, exact_result, unified
from fuzzspec.oracles.undefined import require


def _divided(function: Any, *operands: Any) -> Traced:
    a, b = unified(operands)
    top, bottom = a.estimate, b.estimate
    if not a.inexact:
        require(bottom, bottom.value != 0, "an integer is divided by zero")
        lowest = extremes(top.dtype)[0]
        fits = ((top.value != lowest) & ~top.unknown()) | (bottom.value != -1)
        require(bottom, fits, "the lowest integer is divided by -1")
        return exact_result(function(top.value, bottom.value), a, b, elementwise=True)
    precision, value = a.precision, np.asarray(function(top.value, bottom.value))
    quotient, inexact = top.value / bottom.value, any_inexact(top, bottom)
    size = np.abs(quotient)
    reach = (top.errors() + size * bottom.errors()) / (np.abs(bottom.value) - bottom.errors())
    at_a_jump = inexact & ~(
        np.abs(quotient - np.rint(quotient)) > np.abs(reach) + 4 * precision.eps * size
    )
    doubt = at_a_jump | any_unknown(top, bottom) | ((bottom.errors() > 0) & may_be_zero(bottom))
    if function is not np.fmod:  # These turn on the sign of fmod, which a flush takes away.
        rest = np.abs(np.fmod(top.value, bottom.value))
        doubt = doubt | ((rest > 0) & (rest < precision.underflow))
    if function is np.floor_divide:
        # A long quotient is rounded, and the array API lets an infinite operand go either way.
        rounded = stored(value, np.ones(value.shape), precision)
        long = (size * 4 * precision.eps >= 1) & (bottom.value != 0)
        result = overlaid(Estimate(value, top.dtype), long, value, rounded.errors())
        doubt = doubt | np.isinf(top.value) | np.isinf(bottom.value) | may_be_zero(bottom)
    else:
        # fmod is exact. remainder may add the divisor to it, which rounds.
        error = np.where(inexact, top.errors() + np.ceil(size) * bottom.errors(), 0.0)
        adds = (function is np.remainder) & (quotient < 0)
        rounded = stored(value, error, precision)
        rounds = (
            inexact | adds | (np.abs(value) < precision.underflow) & (value != 0)
        ) & np.isfinite(value)
        result = overlaid(Estimate(value, top.dtype), rounds, value, rounded.errors())
    if function is np.floor_divide and a.arithmetic.cancels and a.arithmetic.constants:
        doubt = doubt | ((top.value == 0) & np.isnan(value))
    result = overlaid(result, doubt, value, UNJUDGED)
    result.signed = top.signed and bottom.signed

    def to_divisor(g: Traced) -> Any:
        ratio = g.constant(top) / g.constant(bottom)
        return -g * (np.trunc(ratio) if function is np.fmod else np.floor(ratio))

    return a.derived(result, (a, lambda g: g), (b, to_divisor))


RULES.update({x: partial(_divided, x) for x in (np.floor_divide, np.remainder, np.fmod)})
