"""Functions of bits, truth values and whole numbers, which have one right answer."""

from functools import partial
from typing import Any

import numpy as np

from fuzzspec.model.dtypes import KIND, bits, extremes
from fuzzspec.oracles.estimate import any_unknown, judged_unless
from fuzzspec.oracles.traced import RULES, Traced, exact_result, rule, unified
from fuzzspec.oracles.undefined import require, require_exact


def _exact(function: Any, *operands: Any) -> Traced:
    arrays = unified(operands)
    return exact_result(function(*(x.estimate.value for x in arrays)), *arrays, elementwise=True)


def truth(x: Traced) -> Traced:
    return RULES[np.astype](x, "bool")


def _logical(function: Any, *operands: Traced) -> Traced:
    return _exact(function, *map(truth, operands))


def _shift(function: Any, *operands: Any) -> Traced:
    a, b = unified(operands)
    count = b.estimate
    inside = (count.value >= 0) & (count.value < bits(count.dtype))
    require(count, inside, "a shift is negative, or past the width")
    return _exact(function, a, b)


def _of_factors(function: Any, *operands: Any) -> Traced:
    a, b = unified(operands)
    left, right, (low, high) = a.estimate, b.estimate, extremes(a.estimate.dtype)
    for x in (left, right) if KIND[left.dtype] == "i" else ():
        require(x, x.value != low, "the lowest integer has no absolute value")
    doubt = any_unknown(left, right)
    if function is np.lcm:  # One that overflows is no multiple of either.
        share = np.abs(left.value) // np.maximum(np.gcd(left.value, right.value), 1)
        doubt = doubt | (share > high // np.maximum(np.abs(right.value), 1))
    return a.derived(judged_unless(doubt, function(left.value, right.value)))


for _rule, _functions in {
    _exact: (np.bitwise_and, np.bitwise_or, np.bitwise_xor, np.invert),
    _logical: (np.logical_and, np.logical_or, np.logical_xor, np.logical_not),
    _shift: (np.left_shift, np.right_shift),
    _of_factors: (np.gcd, np.lcm),
}.items():
    RULES.update({function: partial(_rule, function) for function in _functions})


def _counted(function: Any, x: Traced, axis: Any = None, *, keepdims: bool = False) -> Traced:
    marks = truth(x).estimate
    doubt = marks.unknown().any(axis, keepdims=keepdims)
    return x.derived(judged_unless(doubt, function(marks.value, axis, keepdims=keepdims)))


RULES.update({x: partial(_counted, x) for x in (np.all, np.any, np.count_nonzero)})


@rule(np.nonzero)
def _nonzero(x: Traced) -> tuple[Traced, ...]:
    return tuple(
        exact_result(row, x.constant(0)) for row in np.nonzero(require_exact(truth(x).estimate))
    )
