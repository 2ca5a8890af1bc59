"""Ops whose result has one element for each of the operands', once they are broadcast."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fuzzspec.ops.parts.declaration import Op, Undefined
from fuzzspec.ops.parts.domains import ANY, ANY_OR_NUMBER, Domain, Mask
from fuzzspec.ops.parts.shape_rules import BROADCAST_TOGETHER

_TWO = ANY_OR_NUMBER, ANY_OR_NUMBER
_SIGNED = (Undefined("bool has no negative", lambda call: "bool" in call.dtypes),)


def _elementwise(
    reference: Callable[..., Any], operands: tuple[Domain, ...] = (ANY,), **rest: Any
) -> Op:
    return Op(reference.__name__, "elementwise", reference, BROADCAST_TOGETHER, operands, **rest)


DECLARED = [
    _elementwise(np.add, _TWO, kin="add", feeds=4, plain_consumer=(2,)),
    _elementwise(np.multiply, _TWO, feeds=4),
    _elementwise(np.subtract, _TWO, undefined=_SIGNED, kin="add", feeds=2, searched=False),
    _elementwise(np.negative, undefined=_SIGNED, feeds=1, searched=False),
    _elementwise(np.exp, dtype="floating", recipes=("floats", "whole", "near_one"), feeds=1),
    _elementwise(np.where, (Mask(), *_TWO), feeds=2),
]
