"""Smooth functions of one element, which a kernel takes from a mathematics library."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from fuzzspec.oracles.estimate import UNJUDGED, Estimate, overlaid, stored
from fuzzspec.oracles.traced import RULES, Traced

Function = Callable[[Any], Any]
DERIVATIVES: dict[Function, Function] = {np.exp: np.exp}
ULPS = 2  # On top of the two that every stored result gets.


def _applied(function: Function, x: Traced) -> Traced:
    x, derivative = x.in_floats(), DERIVATIVES[function]
    operand = x.estimate
    return x.derived(_bounded(function, x), (x, lambda g: g * derivative(g.constant(operand))))


def _bounded(function: Function, x: Traced) -> Estimate:
    """A few ulps from the function of an argument that is itself one ulp off."""
    point, precision, fused = x.estimate.value, x.precision, x.arithmetic.fused
    real = not np.iscomplexobj(point)
    # A rewrite may work out another argument, as in exp(a + b), and round it to the dtype.
    slack = x.estimate.errors() + max(precision.unit, precision.eps * fused) * np.abs(point)
    nearby = [point + way * slack for way in ((1, -1) if real else (1, -1, 1j, -1j))]
    slope = np.max([np.abs(DERIVATIVES[function](at)) for at in (point, *nearby)], axis=0)
    value = function(point)
    # Vector libraries flush subnormal results, even where arithmetic does not.
    error = slack * slope + ULPS * precision.eps * np.abs(value) + precision.smallest_normal
    result = stored(value, error, precision)
    if real and not fused:
        least = np.min([np.abs(function(at)) for at in nearby], axis=0)
        result = overlaid(result, least / 2 >= precision.largest, np.copysign(np.inf, value), 0.0)
    settled = real & ~x.estimate.unknown()
    return overlaid(result, ~np.isfinite(point), value, np.where(settled, 0.0, UNJUDGED))


RULES.update({function: partial(_applied, function) for function in DERIVATIVES})
