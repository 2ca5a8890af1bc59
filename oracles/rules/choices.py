"""Elementwise functions that give one of their operands."""

from functools import partial
from typing import Any

import numpy as np

from fuzzspec.model.dtypes import extremes
from fuzzspec.oracles.estimate import UNJUDGED, Estimate, any_unknown
from fuzzspec.oracles.traced import RULES, Traced, exact_result, rule, unified


def _chosen(function: Any, sign: int, *operands: Any) -> Traced:
    a, b = unified(operands)
    left, right = a.estimate, b.estimate
    value = np.asarray(function(left.value, right.value))
    if not a.inexact:
        return exact_result(value, a, b, elementwise=True)
    lead, reach = sign * (left.value - right.value), left.errors() + right.errors()
    result = Estimate(value, left.dtype)
    if left.error is not None or right.error is not None:
        error = np.maximum(
            np.where(lead < -reach, 0, left.errors()), np.where(lead > reach, 0, right.errors())
        )
        result.error = np.where(
            any_unknown(left, right), UNJUDGED, np.where(np.isfinite(value), error, 0.0)
        )

    def back(wins: Any, g: Traced) -> Any:
        """At a tie each may get anything from none of it to all."""
        tied = ~(np.abs(lead) > reach)
        leeway = np.where(tied, 0.5, 0.0) if tied.any() else None
        return g * g.constant(Estimate(np.where(tied, 0.5, wins), left.dtype, leeway))

    return a.derived(result, (a, partial(back, lead > 0)), (b, partial(back, lead < 0)))


RULES.update({x: partial(_chosen, x, 1) for x in (np.maximum, np.fmax)})
RULES.update({x: partial(_chosen, x, -1) for x in (np.minimum, np.fmin)})


@rule(np.clip)
def _clip(x: Any, low: Any, high: Any) -> Traced:
    if low is not None and high is not None:  # Each element of the result settles its own ties.
        x = np.broadcast_to(x, np.broadcast_shapes(x.shape, getattr(high, "shape", ())))
    x = x if low is None else np.maximum(x, low)
    return x if high is None else np.minimum(x, high)


@rule(np.nan_to_num)
def _nan_to_num(
    x: Any, nan: float = 0, posinf: float | None = None, neginf: float | None = None
) -> Any:
    if not x.inexact:
        return x
    low, high = extremes(x.estimate.dtype)
    finite = np.where(
        x > 0,
        x.constant(high if posinf is None else posinf),
        x.constant(low if neginf is None else neginf),
    )
    return np.where(np.isfinite(x), x, np.where(np.isnan(x), x.constant(nan), finite))
