"""Elementwise arithmetic. The backward pass sums a gradient over the axes that were broadcast."""

from typing import Any

import numpy as np

from fuzzspec.model.dtypes import KIND, REAL_PART, Array
from fuzzspec.oracles.estimate import (
    UNJUDGED,
    Estimate,
    any_inexact,
    overflowing,
    overlaid,
    without_nan,
)
from fuzzspec.oracles.linear import added, multiplied, negated
from fuzzspec.oracles.smooth import may_be_zero, smooth
from fuzzspec.oracles.traced import Traced, exact_result, rule, unified


def _alone(result: Estimate, value: Array, a: Traced, b: Traced) -> Estimate:
    """IEEE 754 leaves one operation on exact real numbers no choice of NaN, infinity or zero."""
    if a.arithmetic.fused or KIND[result.dtype] == "c":
        return result
    if not np.abs(value).max(initial=0) <= a.precision.largest:
        exact = ~any_inexact(a.estimate, b.estimate)
        result = overflowing(result, np.abs(value) * exact, a.precision)
        result = overlaid(result, np.isnan(value) & exact, value, 0.0)
    result.signed = a.estimate.signed and b.estimate.signed
    return result


@rule(np.add)
def _add(*operands: Any) -> Traced:
    a, b = unified(operands)
    value = a.estimate.value + b.estimate.value
    if not a.inexact:
        return exact_result(value, a, b, elementwise=True)
    result = _alone(added(a.estimate, b.estimate, a.precision), value, a, b)
    if a.arithmetic.cancels and a.arithmetic.repeats:
        result = without_nan(result)
    return a.derived(result, (a, lambda g: g), (b, lambda g: g))


@rule(np.negative)
def _negative(x: Traced) -> Traced:
    return x.derived(negated(x.estimate), (x, _negative))


@rule(np.subtract)
def _subtract(*operands: Any) -> Traced:
    a, b = unified(operands)
    return _add(a, _negative(b))


@rule(np.multiply)
def _multiply(*operands: Any) -> Traced:
    a, b = unified(operands)
    left, right, arithmetic = a.estimate, b.estimate, a.arithmetic
    value = left.value * right.value
    if not a.inexact:
        return exact_result(value, a, b, elementwise=True)
    skips = arithmetic.cancels and (arithmetic.constants or arithmetic.repeats)
    result = multiplied(left, right, a.precision, skips_zeros=skips)
    return a.derived(
        result if skips else _alone(result, value, a, b),
        (a, lambda g: g * g.constant(right)),
        (b, lambda g: g * g.constant(left)),
    )


@rule(np.square)
def _square(x: Traced) -> Traced:
    return _multiply(x, x)


@rule(np.divide)
def _divide(*operands: Any) -> Traced:
    a, b = (x.in_floats() for x in unified(operands))
    top, bottom, arithmetic = a.estimate, b.estimate, a.arithmetic
    result = smooth(np.divide, [top, bottom], arithmetic, library=False)
    doubt = may_be_zero(bottom)
    if np.iscomplexobj(result.value):
        sizes = [np.abs(x.value) for x in (top, bottom)]
        # A product in the numerator may underflow, before it is divided.
        lost = np.where(sizes[1] > 0, 2 * a.precision.underflow / sizes[1], 0.0)
        result.error = result.errors() + 4 * a.precision.unit * np.abs(result.value) + lost
        # Textbook division squares the divisor; NumPy's overflows too.
        doubt = (sizes[1] <= bottom.errors() + a.precision.smallest_normal) | (
            np.maximum(*sizes) > a.precision.ceiling
        )
    result = overlaid(result, doubt, result.value, UNJUDGED)
    if arithmetic.cancels and (arithmetic.repeats or arithmetic.constants):
        result = without_nan(result)
    result.signed = top.signed and bottom.signed and KIND[result.dtype] == "f"

    def to_divisor(g: Traced) -> Traced:
        x, y = g.constant(top), g.constant(bottom)
        return widest(-g * x * (1 / (y * y)), -g * (x / y / y))

    return a.derived(result, (a, lambda g: g / g.constant(bottom)), (b, to_divisor))


@rule(np.reciprocal)
def _reciprocal(x: Traced) -> Traced:
    return _divide(x.constant(1.0), x)


@rule(np.ldexp)
def _ldexp(x: Traced, exponent: Traced) -> Traced:
    powers = exponent.estimate.value.clip(-3000, 3000)
    result = smooth(lambda a: np.ldexp(a, powers), [x.estimate], x.arithmetic, library=False)
    result.signed = x.estimate.signed
    two = Estimate(np.array(2.0), x.estimate.dtype)
    return x.derived(result, (x, lambda g: g * np.power(g.constant(two), g.constant(powers))))


@rule(np.absolute)
def _absolute(x: Traced) -> Traced:
    operand = x.estimate
    if KIND[operand.dtype] == "c":
        return x.derived(smooth(np.abs, [operand], x.arithmetic))
    result = Estimate(
        np.asarray(np.abs(operand.value)), operand.dtype, operand.error, None, x.inexact
    )
    return x.derived(result, (x, lambda g: g * g.constant(slope_of_abs(operand))))


def slope_of_abs(x: Estimate) -> Estimate:
    """At zero any subgradient is right."""
    kink = np.abs(x.value) <= x.errors()
    error = np.where(kink, 1.0, 0.0) if kink.any() else None
    return Estimate(np.where(kink, 0.0, np.sign(x.value)), x.dtype, error)


@rule(np.conjugate)
def _conjugate(x: Traced) -> Traced:
    if KIND[x.estimate.dtype] != "c":
        return x
    return x.derived(
        Estimate(np.asarray(np.conj(x.estimate.value)), x.estimate.dtype, x.estimate.error)
    )


def _part(take: Any, x: Traced) -> Traced:
    operand = x.estimate
    if KIND[operand.dtype] != "c":
        return x if take is np.real else x.constant(np.zeros_like(operand.value))
    # The bound of a complex number that is not finite says nothing of either part.
    loose = ~np.isfinite(operand.value) & x.arithmetic.fused | operand.unknown()
    error = np.where(loose, UNJUDGED, operand.errors())
    return x.derived(Estimate(np.asarray(take(operand.value)), REAL_PART[operand.dtype], error))


rule(np.real)(lambda x: _part(np.real, x))
rule(np.imag)(lambda x: _part(np.imag, x))


def widest(first: Traced, second: Traced) -> Traced:
    """For two formulas of one number, either of which a kernel may use."""
    one, other = first.estimate, second.estimate
    error = np.where(
        one.unknown() | other.unknown(), UNJUDGED, np.fmax(one.errors(), other.errors())
    )
    return first.derived(Estimate(one.value, one.dtype, error))
