"""The functions of a mathematics library."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fuzzspec.ops.elementwise import POSITIVE, either_side, elementwise
from fuzzspec.ops.parts.declaration import Op
from fuzzspec.ops.parts.domains import Domain

_MODEST, _UNIT = (-9.0, 9.0), (-0.95, 0.95)


def _function(
    reference: Callable[..., Any], usual: tuple[float, float] | None, *undoes: str, **rest: Any
) -> Op:
    return elementwise(
        reference,
        Domain(usual=usual),
        dtype="floating",
        signs_zeros=True,
        recipes=("floats", "small", "near_one"),
        undoes=undoes,
        **rest,
    )


DECLARED = [
    _function(np.exp, _MODEST, "log", "log1p", feeds=3),
    _function(np.exp2, _MODEST, "log2"),
    _function(np.expm1, _MODEST, "log1p", "log"),
    _function(np.log, POSITIVE, "exp", "sqrt", kin="log", feeds=2),
    _function(np.log2, POSITIVE, "exp2", kin="log"),
    _function(np.log10, POSITIVE, kin="log"),
    _function(np.log1p, (-0.9, 50.0), "expm1", "exp"),
    elementwise(np.logaddexp, *either_side("f"), fractions=True, undoes=("log",)),
    _function(np.sin, None, "arcsin", kin="sin"),
    _function(np.cos, None, "arccos", kin="sin"),
    _function(np.tan, None, "arctan"),
    _function(np.arcsin, _UNIT, "sin"),
    _function(np.arccos, _UNIT, "cos"),
    _function(np.arctan, None, "tan"),
    elementwise(np.arctan2, *either_side("f"), fractions=True, signs_zeros=True),
    _function(np.sinh, _MODEST, "arcsinh", kin="sinh"),
    _function(np.cosh, _MODEST, "arccosh", kin="sinh"),
    _function(np.tanh, None, "arctanh", feeds=2),
    _function(np.arcsinh, None, "sinh"),
    _function(np.arccosh, (1.05, 50.0), "cosh"),
    _function(np.arctanh, _UNIT, "tanh"),
]
