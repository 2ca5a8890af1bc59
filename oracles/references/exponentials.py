"""A backward kernel takes the slope of what is made of exponentials from its rounded result."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, Literal

import numpy as np

from fuzzspec.model.dtypes import Array
from fuzzspec.oracles.estimate import UNJUDGED, Estimate, peak
from fuzzspec.oracles.traced import Traced

_SCALINGS = np.multiply, np.divide, np.reciprocal, np.negative, np.power, np.square, np.sqrt
_Part = Literal["term", "total", "logarithm"]


class Exponentials:
    """Follows `exp(t)`, through whatever scales or moves it, into the sum that can hide it."""

    def __init__(self, sums: Collection[Any], moves: Collection[Any]) -> None:
        self._sums, self._moves = sums, moves
        # By the id of a result, which it keeps alive: what it is, and `t`.
        self._made: dict[int, tuple[Traced, _Part, Traced]] = {}

    def allowed_for(self, function: Any, result: Traced, args: Sequence[Any]) -> Traced:
        if function in (np.exp, np.exp2):
            self._made[id(result)] = result, "term", args[0]
            return result
        made = [self._made[id(x)] for x in args if id(x) in self._made]
        total = next((x for x, part, _ in made if part == "total"), None)
        for x, part, exponent in made:
            if part == "term" and function in (np.add, np.subtract):
                result = _of_a_sum(result, exponent)
            elif part == "term" and function in (np.multiply, np.divide) and total is not None:
                return _of_shares(result, exponent, total)
            elif part == "logarithm" and function in (np.add, np.subtract):
                result = _of_a_logarithm(result, x, exponent)
            elif part != "total" or len(made) == 1:
                self._follow(function, result, part, exponent)
        return result

    def _follow(self, function: Any, result: Traced, part: _Part, exponent: Traced) -> None:
        if part == "term" and function in self._sums:
            self._made[id(result)] = result, "total", exponent
        elif part == "total" and function in (np.log, np.log2):
            self._made[id(result)] = result, "logarithm", exponent
        elif function in (*_SCALINGS, np.where, np.astype) or (
            # A term has to keep its place, as its slack is given element by element.
            part != "term" and (function in self._moves or function is np.add)
        ):
            self._made[id(result)] = result, part, exponent


def _of_a_sum(total: Traced, exponent: Traced) -> Traced:
    """For `1 + exp(t)` and its like, where `y * (1 - y)` cancels."""
    share = 4 * total.precision.eps * np.abs(total.estimate.value)
    return _with_slack(total, exponent, lambda sizes: share * sizes)


def _of_shares(shares: Traced, exponent: Traced, total: Traced) -> Traced:
    """For `exp(t) / total`, where a share may have underflowed."""
    size = np.abs(shares.estimate.value)
    terms = size.size / max(total.size, 1)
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
