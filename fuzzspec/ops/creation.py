"""Ops that make an array from numbers alone."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from fuzzspec.model.limits import LARGEST_AXIS
from fuzzspec.model.wiring import Malformed, Wiring
from fuzzspec.ops.parts.declaration import Arguments, Op
from fuzzspec.ops.parts.number_options import Element, Number
from fuzzspec.ops.parts.options import Dtype, Flag, Option, Ranks
from fuzzspec.ops.parts.shape_rules import CREATE, ShapeRule, stated
from fuzzspec.ops.shapes import OFFSET, SHAPE

_LENGTHS = (2, 1, 3, 4, 5, 0, 8, 17, 33, 65)


def _ranged(ranks: Ranks, start: float, stop: float, step: float) -> Wiring:
    count = (stop - start) / step if step else math.inf
    near_whole = abs(count - round(count, 0)) < 1e-6 and any(x * 8 % 1 for x in (start, stop, step))
    if not 0 <= count <= LARGEST_AXIS or near_whole:
        raise Malformed("the length is negative, or depends on rounding")
    return stated(ranks, (math.ceil(count),))


def _spaced(ranks: Ranks, num: int) -> Wiring:
    return stated(ranks, (num,))


def _rectangle(ranks: Ranks, n: int, m: int | None = None) -> Wiring:
    return stated(ranks, (n, n if m is None else m))


def _in_capitals(args: list[Any], options: dict[str, Any]) -> Arguments:
    return args, {name.upper() if name in "nm" else name: x for name, x in options.items()}


def _creating(
    reference: Callable[..., Any], shapes: ShapeRule, kinds: str, **options: Option
) -> Op:
    return Op(
        reference.__name__,
        "constant",
        reference,
        shapes,
        (),
        {**options, "dtype": Dtype(required=True)},
        makes=kinds,
        arrange=_in_capitals,
        fractions=True,
        released=("fill_value",) * ("fill_value" in options),
        feeds=3 if "shape" in options else 1,
    )


def _end(*choices: float) -> Element:
    return Element(*choices, required=True)


DECLARED = [
    _creating(np.full, CREATE, "biufc", **SHAPE, fill_value=_end(1, 0, 2, 1, 0, -1, 0.1)),
    _creating(
        np.arange,
        ShapeRule(_ranged),
        "iuf",
        start=_end(0, 1, -3, 9, 0.5, 2**24 + 1),
        stop=_end(3, 1, 0, 8, -7, 17, 100, 2.25, 2**24 + 9),
        step=_end(1, 2, -1, 3, -4, 0.5, 0.1, -0.3),
    ),
    _creating(
        np.linspace,
        ShapeRule(_spaced),
        "f",
        start=_end(0, 1, -3, 0.1, 1000),
        stop=_end(1, 0, 7, -0.3, 1001),
        num=Number(*_LENGTHS, 1025, required=True, lowest=0),
        endpoint=Flag(default=True),
    ),
    _creating(
        np.eye,
        ShapeRule(_rectangle),
        "biufc",
        n=Number(*_LENGTHS, required=True, lowest=0),
        m=Number(None, *_LENGTHS, lowest=0),
        k=OFFSET,
    ),
]
