"""A backward kernel takes the slope of what is made of exponentials from its rounded result."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fuzzspec.model.dtypes import Array
from fuzzspec.oracles.estimate import UNJUDGED, Estimate, peak
from fuzzspec.oracles.traced import Traced


class Exponentials:
    """Follows `exp(t)` into a sigmoid, a softmax and a logsumexp."""

    def __init__(self) -> None:
        # By the id of a result, which it keeps alive: the last function that counts, and `t`.
        self._made: dict[int, tuple[Traced, Any, Traced]] = {}

    def allowed_for(self, function: Any, result: Traced, args: Sequence[Any]) -> Traced:
        if function is np.exp:
            self._made[id(result)] = result, function, args[0]
        for x in (x for x in args if id(x) in self._made):
            _, last, exponent = self._made[id(x)]
            if (last, function) in ((np.exp, np.sum), (np.sum, np.log)):
                self._made[id(result)] = result, function, exponent
            elif (last, function) == (np.exp, np.divide) and x is args[0]:
                result = _of_shares(result, exponent, args[1])
            elif last is np.exp and function in (np.add, np.subtract):
                result = _of_a_sum(result, exponent)
            elif (last, function) == (np.log, np.add):
                result = _of_a_logarithm(result, x, exponent)
        return result


def _of_a_sum(total: Traced, exponent: Traced) -> Traced:
    """For `1 + exp(t)` and its like, where `y * (1 - y)` cancels."""
    share = 4 * total.precision.eps * np.abs(total.estimate.value)
    return _with_slack(total, exponent, lambda sizes: share * sizes)


def _of_shares(shares: Traced, exponent: Traced, total: Any) -> Traced:
    """For `exp(t) / total`, where a share may have underflowed."""
    size = np.abs(shares.estimate.value)
    terms = size.size / max(math.prod(getattr(total, "shape", ())), 1)
    lost = shares.precision.underflow * (2 + terms * size)
    return _with_slack(shares, exponent, lambda sizes: lost * peak(sizes))


def _of_a_logarithm(result: Traced, logarithm: Traced, exponent: Traced) -> Traced:
    """For `top + log(total)`, whose slopes are `exp(x - y)`."""
    share = np.expm1(result.precision.eps * np.abs(result.estimate.value))
    lost = np.full(exponent.shape, result.precision.underflow)
    result = _with_slack(result, exponent, lambda sizes: lost * peak(sizes))
    return _with_slack(result, logarithm, lambda sizes: share * sizes)


def _with_slack(result: Traced, operand: Traced, slack: Callable[[Array], Array]) -> Traced:
    """`slack` gives the operand's further error, from the sizes of the result's gradient."""

    def nothing_give_or_take(g: Traced) -> Traced:
        error = slack(np.abs(g.estimate.value))
        error = np.asarray(np.where(np.isfinite(error), error, UNJUDGED))
        return g.derived(Estimate(np.zeros(error.shape), g.estimate.dtype, error))

    return result.derived(result.estimate, (result, lambda g: g), (operand, nothing_give_or_take))
