"""Rules that only users' references need."""

import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import fuzzspec.oracles.rules  # noqa: F401
from fuzzspec.oracles.rules.functions import Formula, of_one
from fuzzspec.oracles.rules.moves import first_moved
from fuzzspec.oracles.traced import RULES, Traced

FURTHER_MOVES: list[Any] = [
    *(np.compress, np.delete, np.diag, np.diagflat, np.resize, np.rollaxis, np.rot90),
    *(np.atleast_3d, np.fft.fftshift, np.fft.ifftshift, sliding_window_view),
]
_ROOT_PI = math.sqrt(math.pi)
# The ufuncs of scipy.special, by their names, since fuzzspec does not need SciPy.
_SPECIAL: dict[str, Formula] = {
    "erf": lambda g, x, y: g * np.exp(-(x * x)) * (2 / _ROOT_PI),
    "erfc": lambda g, x, y: g * np.exp(-(x * x)) * (-2 / _ROOT_PI),
    "erfinv": lambda g, x, y: g * np.exp(y * y) * (_ROOT_PI / 2),
    "ndtr": lambda g, x, y: g * np.exp(x * x / -2) / math.sqrt(2 * math.pi),
    "expit": lambda g, x, y: g * y * (1 - y),
    "log_expit": lambda g, x, y: g * (1 - np.exp(y)),
    "logit": lambda g, x, y: g / (x * (1 - x)),
}
# What `np.vectorize(math.erf)` stands for, which is how plain NumPy has an exact GELU.
OF_MATH = {x: np.vectorize(x, otypes=[float]) for x in (math.erf, math.erfc)}


def rule_for(function: Any) -> Callable[..., Any] | None:
    name = function.__name__ if isinstance(function, np.ufunc) else ""
    if name in _SPECIAL:
        return partial(of_one, function, _SPECIAL[name])
    return _FURTHER.get(function) or RULES.get(function)


def _power(base: Any, exponent: Any) -> Traced:
    """A small whole power is a product, whose slope at zero is not in doubt."""
    is_small = isinstance(exponent, int | float) and exponent in (1, 2, 3, 4)
    if is_small and base.inexact:
        return reduce(RULES[np.multiply], [base] * int(exponent))
    return RULES[np.power](base, exponent)


def _tensordot(a: Any, b: Any, axes: Any = 2) -> Traced:
    sides = axes if np.iterable(axes) else None
    pairs = sides and tuple(tuple(map(int, np.atleast_1d(side))) for side in sides)
    return RULES[np.tensordot](a, b, axes=pairs or int(axes))


def _compress(condition: Any, x: Traced, axis: int | None = None) -> Traced:
    return first_moved(lambda array, mask: np.compress(mask, array, axis), x, condition)


_FURTHER: dict[Any, Callable[..., Any]] = {
    **{function: partial(first_moved, function) for function in FURTHER_MOVES},
    **{x: partial(of_one, x, _SPECIAL[plain.__name__]) for plain, x in OF_MATH.items()},
    np.compress: _compress,
    np.power: _power,
    np.tensordot: _tensordot,
}
