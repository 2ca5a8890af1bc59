"""Smooth functions, which a kernel takes from a mathematics library.

Frameworks use different formulas for one derivative. Each here is the one that loses most.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from fuzzspec.model.dtypes import Array
from fuzzspec.oracles.estimate import UNJUDGED, Estimate, overlaid
from fuzzspec.oracles.smooth import may_be_zero, smooth
from fuzzspec.oracles.traced import RULES, Traced, exact_result, rule, unified
from fuzzspec.oracles.undefined import require

Formula = Callable[..., Any]
LN2, LN10 = float(np.log(2)), float(np.log(10))

# From the gradient of the result, the operand and the result.
PULLBACKS: dict[Any, Formula] = {
    np.exp: lambda g, x, y: g * y,
    np.exp2: lambda g, x, y: g * y * LN2,
    np.expm1: lambda g, x, y: g * (y + 1),
    np.log: lambda g, x, y: g / x,
    np.log2: lambda g, x, y: g / (x * LN2),
    np.log10: lambda g, x, y: g / (x * LN10),
    np.log1p: lambda g, x, y: g / (x + 1),
    np.sqrt: lambda g, x, y: g / (y * 2),
    np.sin: lambda g, x, y: g * np.cos(x),
    np.cos: lambda g, x, y: -g * np.sin(x),
    np.tan: lambda g, x, y: g * (y * y + 1),
    np.arcsin: lambda g, x, y: g / np.sqrt(1 - x * x),
    np.arccos: lambda g, x, y: -g / np.sqrt(1 - x * x),
    np.arctan: lambda g, x, y: g / (x * x + 1),
    np.sinh: lambda g, x, y: g * np.cosh(x),
    np.cosh: lambda g, x, y: g * np.sinh(x),
    np.tanh: lambda g, x, y: g * (1 - y * y),
    np.arcsinh: lambda g, x, y: g / np.sqrt(x * x + 1),
    np.arccosh: lambda g, x, y: g / np.sqrt(x * x - 1),
    np.arctanh: lambda g, x, y: g / (1 - x * x),
}
# One for each operand, from the gradient of the result, both operands and the result.
PULLBACKS_OF_TWO: dict[Any, tuple[Formula, Formula]] = {
    np.hypot: (lambda g, a, b, y: g * a / y, lambda g, a, b, y: g * b / y),
    np.arctan2: (
        lambda g, a, b, y: g * b * (1 / (a * a + b * b)),
        lambda g, a, b, y: -g * a * (1 / (a * a + b * b)),
    ),
    np.logaddexp: (lambda g, a, b, y: g * np.exp(a - y), lambda g, a, b, y: g * np.exp(b - y)),
    np.power: (  # The slope comes first, and may overflow where its product with g would not.
        lambda g, a, b, y: g * (b * np.power(a, b - 1)),
        lambda g, a, b, y: g * (y * np.log(a)),
    ),
}


def _log1p(z: Array) -> Array:
    """NumPy's is log(1 + z) for complex numbers, which loses a small real part."""
    if not np.iscomplexobj(z):
        return np.log1p(z)
    x, y = z.real, z.imag
    small = np.log1p(x * (2 + x) + y * y) / 2 + 1j * np.arctan2(y, 1 + x)
    return np.where(np.abs(z) < 0.5, small, np.log1p(z))


def of_one(function: Any, pull: Formula, x: Traced) -> Traced:
    x = x.in_floats()
    operand = x.estimate
    result = smooth(_log1p if function is np.log1p else function, [operand], x.arithmetic)
    slack = operand.errors() + x.precision.eps * np.abs(operand.value)
    if function in (np.sin, np.cos, np.tan) or np.iscomplexobj(operand.value):
        # The corners say nothing of a whole period, or of a pole between them.
        pole = function is np.tan and np.abs(np.cos(operand.value)) <= 2 * slack
        far = (slack > 0.5) & np.isfinite(operand.value)
        bounded = function in (np.sin, np.cos) and not np.iscomplexobj(operand.value)
        error = np.where(operand.unknown() | (not bounded), UNJUDGED, 1 + np.abs(result.value))
        periodic = function in _PERIODIC
        result = overlaid(result, pole | (far & periodic), result.value, error)
    # Those that pass through the origin keep the sign of a zero.
    result.signed = operand.signed and function(0.0) == 0
    return x.derived(result, (x, lambda g: pull(g, g.constant(operand), g.constant(result))))


_PERIODIC = np.sin, np.cos, np.tan, np.sinh, np.cosh, np.tanh, np.exp, np.exp2, np.expm1
RULES.update({function: partial(of_one, function, pull) for function, pull in PULLBACKS.items()})


def _of_two(function: Any, a: Traced, b: Traced, result: Estimate, doubt: Any) -> Traced:
    signed = a.estimate.signed and b.estimate.signed
    result = overlaid(result, doubt, result.value, UNJUDGED)
    result.signed, known = signed, (a.estimate, b.estimate, result)

    def back(formula: Formula, g: Traced) -> Traced:
        return formula(g, *map(g.constant, known))

    first, second = PULLBACKS_OF_TWO[function]
    return a.derived(result, (a, partial(back, first)), (b, partial(back, second)))


def _plain_of_two(function: Any, *operands: Any) -> Traced:
    a, b = unified(operands)
    result = smooth(function, [a.estimate, b.estimate], a.arithmetic)
    doubt = False
    if function is np.arctan2:  # It jumps where the first is zero and the second is not positive.
        left, right = may_be_zero(a.estimate), may_be_zero(b.estimate)
        doubt = (left & (right | (b.estimate.value <= 0))) | (right & (a.estimate.value == 0))
    elif function is np.logaddexp:  # It adds to the larger one, and that sum can cancel.
        larger = np.abs(np.maximum(a.estimate.value, b.estimate.value))
        result.error = result.errors() + np.where(
            np.isfinite(result.value), 4 * a.precision.eps * larger, 0
        )
    return _of_two(function, a, b, result, doubt)


RULES.update({x: partial(_plain_of_two, x) for x in (np.hypot, np.arctan2, np.logaddexp)})


def _power_of(base: Array, exponent: Array) -> Array:
    """NumPy takes a square root for an exponent of 0.5 that is broadcast."""
    return np.power(*(np.array(x, ndmin=1) for x in np.broadcast_arrays(base, exponent))).reshape(
        np.broadcast_shapes(base.shape, exponent.shape)
    )


@rule(np.power)
def _power(*operands: Any) -> Traced:
    a, b = unified(operands)
    base, exponent = a.estimate, b.estimate
    if not a.inexact:
        require(exponent, exponent.value >= 0, "an integer has no negative power")
        return exact_result(np.power(base.value, exponent.value), a, b, elementwise=True)
    result = smooth(_power_of, [base, exponent], a.arithmetic)
    size = np.abs(base.value)
    if np.iscomplexobj(base.value):
        phase = np.abs(exponent.value) * (np.abs(np.log(size)) + np.pi) * a.precision.unit
        result.error = result.errors() + 4 * phase * np.abs(result.value)
        lost = ~np.isfinite(result.value)  # NumPy's repeated products can overflow on the way.
        return _of_two(np.power, a, b, result, (size <= base.errors()) | ~(phase < 0.1) | lost)
    # A negative base has no neighbouring exponent, so its corners say nothing.
    slope = np.abs(exponent.value * result.value) * (1 + np.abs(np.log(size)))
    rounded = (base.value < 0) & np.isfinite(slope)
    result.error = result.errors() + np.where(rounded, slope * a.precision.eps, 0)
    root = (
        (np.abs(exponent.value) == 0.5) & np.signbit(base.value) & ((size == 0) | (size == np.inf))
    )
    pole = may_be_zero(base) & ~(exponent.value > exponent.errors()) & (exponent.value != 0)
    doubt = root | pole | ((exponent.errors() > 0) & ~(base.value > base.errors()))
    # One ulp of the base is nothing beside an infinite exponent, and a base of 1 ignores a NaN.
    unbounded = np.isinf(exponent.value) | (
        np.isnan(exponent.value) & (np.abs(base.value - 1) <= base.errors())
    )
    return _of_two(np.power, a, b, result, doubt | (unbounded & (base.errors() > 0)))
