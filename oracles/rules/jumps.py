"""Functions that jump. Beside a jump, an inexact operand may go either way."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from fuzzspec.model.dtypes import (
    CARRIER,
    INEXACT,
    KIND,
    Array,
    extremes,
    float_format,
    next_after,
    rounded_to,
)
from fuzzspec.oracles.estimate import (
    UNJUDGED,
    Estimate,
    any_inexact,
    any_unknown,
    cast,
    exactly,
    judged_unless,
    overlaid,
    widened,
)
from fuzzspec.oracles.rules.elementwise import slope_of_abs
from fuzzspec.oracles.smooth import may_be_zero, smooth
from fuzzspec.oracles.traced import RULES, Traced, exact_result, rule, unified
from fuzzspec.oracles.undefined import require


def flat(g: Traced) -> Traced:
    """The pullback of a function that is constant between its jumps."""
    return g.constant(np.zeros(g.shape))


def stepped(function: Callable[[Array], Array], x: Estimate) -> Estimate:
    """For a function that never falls."""
    value = np.asarray(function(x.value))
    if x.error is None:
        return Estimate(value, x.dtype, signed=x.signed)
    spread = np.nan_to_num(
        function(x.value + x.error) - function(x.value - x.error), posinf=UNJUDGED
    )
    return Estimate(value, x.dtype, np.where(x.unknown(), UNJUDGED, spread))


def _whole(function: Callable[[Array], Array], x: Traced) -> Traced:
    return x.derived(stepped(function, x.estimate), (x, flat)) if x.inexact else x


RULES.update({x: partial(_whole, x) for x in (np.floor, np.ceil, np.trunc, np.rint)})


@rule(np.round)
def _round(x: Traced, decimals: int = 0) -> Any:
    if not decimals:
        return _whole(np.rint, x)
    scale, fused = 10.0 ** abs(decimals), x.fused()
    rounded = np.rint(fused * scale) / scale if decimals > 0 else np.rint(fused / scale) * scale
    return x.derived(rounded.estimate, (x, flat))


@rule(np.sign)
def _sign(x: Traced) -> Any:
    operand = x.estimate
    if not x.inexact:
        return exact_result(np.sign(operand.value), x, elementwise=True)
    if KIND[operand.dtype] == "f":
        return x.derived(stepped(np.sign, operand), (x, flat))
    size, precision = np.abs(operand.value), x.precision
    result = smooth(np.sign, [operand], x.arithmetic)
    doubt = (size > 0) & (size < precision.smallest_normal) | (size > precision.ceiling)
    return x.derived(
        overlaid(result, doubt | (size < 2 * operand.errors()), result.value, UNJUDGED)
    )


def _compared(function: Any, *operands: Any) -> Traced:
    a, b = unified(operands)
    left, right = a.estimate, b.estimate
    doubt = any_unknown(left, right)
    if a.inexact and (left.error is not None or right.error is not None):
        reach = left.errors() + right.errors()
        doubt = doubt | ((np.abs(left.value - right.value) <= reach) & (reach > 0))
    if a.arithmetic.cancels and a.arithmetic.repeats and a.inexact:
        doubt = doubt | (np.isnan(left.value) & np.isnan(right.value))
    return a.derived(judged_unless(doubt, function(left.value, right.value)))


_COMPARISONS = np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal
RULES.update({function: partial(_compared, function) for function in _COMPARISONS})


def _classified(function: Any, x: Traced) -> Traced:
    operand = x.estimate
    doubt = any_unknown(operand)
    if KIND[operand.dtype] == "c" and x.arithmetic.fused:
        doubt = doubt | ~np.isfinite(operand.value)
    return x.derived(judged_unless(doubt, function(operand.value)))


RULES.update({x: partial(_classified, x) for x in (np.isnan, np.isinf, np.isfinite)})


def _unsure_of_sign(x: Estimate) -> Any:
    """NumPy is loose about the sign of NaN."""
    return may_be_zero(x) | np.isnan(x.value) | any_unknown(x)


@rule(np.signbit)
def _signbit(x: Traced) -> Traced:
    return x.derived(judged_unless(_unsure_of_sign(x.estimate), np.signbit(x.estimate.value)))


@rule(np.copysign)
def _copysign(*operands: Any) -> Traced:
    a, b = unified(operands)
    size, sign = a.estimate, b.estimate
    value = np.asarray(np.copysign(size.value, sign.value))
    error = np.where(_unsure_of_sign(sign), UNJUDGED, size.errors() + np.zeros(value.shape))
    result = Estimate(value, size.dtype, error if error.any() else None, None, True)
    turn = judged_unless(_unsure_of_sign(sign), np.copysign(1.0, sign.value), size.dtype)
    return a.derived(
        result, (a, lambda g: g * g.constant(slope_of_abs(size)) * g.constant(turn)), (b, flat)
    )


@rule(np.nextafter)
def _nextafter(*operands: Any) -> Traced:
    a, b = unified(operands)
    start, goal, dtype = a.estimate, b.estimate, a.estimate.dtype
    result = exactly(
        next_after(start.value, goal.value, dtype),
        dtype,
        a.precision.underflow > float_format(dtype).smallest_subnormal,
    )
    near = np.abs(start.value - goal.value) <= goal.errors()
    doubt = any_inexact(start) | goal.unknown() | (near & (goal.errors() > 0))
    return a.derived(overlaid(result, doubt, result.value, UNJUDGED))


@rule(np.astype)
def _astype(x: Traced, dtype: str) -> Traced:
    operand = x.estimate
    if dtype == operand.dtype:
        return x
    if dtype == "bool":
        return RULES[np.not_equal](x, x.constant(np.zeros((), operand.value.dtype)))
    if dtype in INEXACT:
        return x.derived(_rounded(operand, dtype, x), (x, lambda g: g))
    if not x.inexact:
        return x.cast(dtype)
    (low, high), whole = extremes(dtype), stepped(np.trunc, operand)
    inside = (whole.value - whole.errors() >= low) & (whole.value + whole.errors() < high + 1.0)
    require(operand, inside, "a float outside an integer dtype has no cast to it")
    return x.derived(judged_unless(any_inexact(whole), whole.value.astype(CARRIER[dtype])))


def _rounded(operand: Estimate, dtype: str, x: Traced) -> Estimate:
    """To the nearest, unless a later step lets a compiler skip it. It may go through float32."""
    loose = cast(operand, dtype)
    flushes = x.precision.underflow > 4 * float_format(dtype).smallest_subnormal
    if operand.error is not None or x.arithmetic.fused or flushes or KIND[dtype] == "c":
        return (
            overlaid(
                loose,
                flushes & (np.abs(loose.value) < x.precision.underflow),
                loose.value,
                x.precision.underflow + loose.errors(),
            )
            if flushes
            else loose
        )
    direct = widened(rounded_to(operand.value, dtype), dtype)
    first = "float32" if dtype in ("float16", "bfloat16") else "float64"
    twice = widened(rounded_to(operand.value.astype(first), dtype), dtype)
    apart = (direct != twice) & ~np.isnan(direct)
    if dtype == "bfloat16" and operand.dtype != "float32":  # Here NumPy itself rounds twice.
        apart |= operand.value.astype(np.float32).view(np.uint32) & 0xFFFF == 0x8000
    result = Estimate(direct, dtype, signed=operand.signed)
    return overlaid(result, apart, loose.value, loose.errors()) if apart.any() else result
