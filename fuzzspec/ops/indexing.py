"""Ops that read or write a part of an array."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fuzzspec.errors import Unchecked
from fuzzspec.ops.parts.axis_options import Axis
from fuzzspec.ops.parts.declaration import Op, Undefined
from fuzzspec.ops.parts.domains import ANY, ANY_OR_NUMBER
from fuzzspec.ops.parts.options import Choice, Position
from fuzzspec.ops.parts.shape_rules import DROP_AN_AXIS, KEEP_SHAPE

PARTS = {
    "first": slice(None, 1),
    "last": slice(-1, None),
    "rest": slice(1, None),
    "alternate": slice(None, None, 2),
}


def _take(x: Any, indices: int, axis: int) -> Any:
    if not x.shape[axis]:
        raise Unchecked("an empty axis has no element to take")
    return np.take(x, indices, axis)


def _part(x: Any, axis: int, part: str) -> tuple[slice, ...]:
    return (slice(None),) * (axis % x.ndim) + (PARTS[part],)


def _set_part(x: Any, value: Any, axis: int, part: str) -> Any:
    out = np.copy(x)
    out[_part(x, axis, part)] = value
    return out


def _add_part(x: Any, value: Any, axis: int, part: str) -> Any:
    out = np.copy(x)
    out[_part(x, axis, part)] += value
    return out


def _write(name: str, reference: Callable[..., Any]) -> Op:
    return Op(
        name,
        "write",
        reference,
        KEEP_SHAPE,
        (ANY, ANY_OR_NUMBER),
        {"axis": Axis(required=True), "part": Choice(PARTS, required=True)},
        dtype="first",
        undefined=(Undefined("a write has no agreed cast", lambda call: len(call.dtypes) > 1),),
        kin="write",
        feeds=1,
    )


DECLARED = [
    _write("set_part", _set_part),
    _write("add_part", _add_part),
    Op(
        "take",
        "view",
        _take,
        DROP_AN_AXIS,
        options={"indices": Position(required=True), "axis": Axis(required=True)},
        aliases="on some targets",
        searched=False,
        feeds=1,
        leaves="step",
    ),
]
