"""Elementwise primitives. The backward pass sums a gradient over the axes that were broadcast."""

from typing import Any

import numpy as np

from fuzzspec.oracles.estimate import without_nan
from fuzzspec.oracles.linear import added, multiplied, negated
from fuzzspec.oracles.traced import Traced, exact_result, rule, unified


@rule(np.add)
def _add(*operands: Any) -> Traced:
    a, b = unified(operands)
    if not a.inexact:
        return exact_result(a, a.estimate.value + b.estimate.value)
    result = added(a.estimate, b.estimate, a.precision)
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
    left, right = a.estimate, b.estimate
    if not a.inexact:
        return exact_result(a, left.value * right.value)
    return a.derived(
        multiplied(left, right, a.precision),
        (a, lambda g: g * g.constant(right)),
        (b, lambda g: g * g.constant(left)),
    )
