"""Comparisons, truth values and bits."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fuzzspec.ops.elementwise import either_side, elementwise
from fuzzspec.ops.parts.declaration import Op, Result
from fuzzspec.ops.parts.domains import ANY, ANY_OR_NUMBER, BitCount, Domain, Mask

TRUTH = (Result(dtype="bool"),)


def _test(reference: Callable[..., Any], *operands: Domain, **rest: Any) -> Op:
    return elementwise(
        reference, *operands, results=TRUTH, differentiable=False, exact=True, **rest
    )


def _comparison(reference: Callable[..., Any], kinds: str, kin: str, feeds: int = 2) -> Op:
    operands = either_side(kinds, far_numbers=(-1, 300))
    return _test(reference, *operands, kin=kin, recipes=("ties", "halves"), feeds=feeds)


def _shift(reference: Callable[..., Any], undoes: str) -> Op:
    operands = Domain(number=True, kinds="iu"), BitCount(number=True, kinds="iu")
    return elementwise(reference, *operands, kin="shift", undoes=(undoes,))


DECLARED = [
    *(_comparison(function, "biufc", "equal") for function in (np.equal, np.not_equal)),
    _comparison(np.less, "biuf", "less", feeds=4),
    *(_comparison(x, "biuf", "less") for x in (np.less_equal, np.greater, np.greater_equal)),
    *(_test(x, kin="isnan", recipes=("edges",)) for x in (np.isnan, np.isinf, np.isfinite)),
    _test(np.signbit, Domain(kinds="f"), recipes=("edges",)),
    elementwise(
        np.where, Mask(), ANY_OR_NUMBER, ANY_OR_NUMBER, exact=True, signs_zeros=True, feeds=4
    ),
    *(
        _test(function, ANY, ANY, kin="logical", recipes=("sparse", "ties"))
        for function in (np.logical_and, np.logical_or, np.logical_xor)
    ),
    _test(
        np.logical_not, kin="logical", recipes=("sparse", "ties"), undoes=("logical_not", "less")
    ),
    *(
        elementwise(function, *either_side("biu"), kin="bitwise")
        for function in (np.bitwise_and, np.bitwise_or, np.bitwise_xor)
    ),
    elementwise(np.invert, Domain(kinds="biu"), undoes=("invert", "less")),
    _shift(np.left_shift, "right_shift"),
    _shift(np.right_shift, "left_shift"),
]
