"""Ops whose result has one element for each of the operands', once they are broadcast."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fuzzspec.model.dtypes import INEXACT, extremes
from fuzzspec.ops.parts import domains
from fuzzspec.ops.parts.call import Call
from fuzzspec.ops.parts.declaration import Arguments, Op, Result, Undefined
from fuzzspec.ops.parts.domains import ANY, ANY_OR_NUMBER, Domain
from fuzzspec.ops.parts.drawing import Room, pick
from fuzzspec.ops.parts.number_options import Element, Number
from fuzzspec.ops.parts.options import NO_PROMOTION, Mode, NewDtype, Ranks
from fuzzspec.ops.parts.shape_rules import BROADCAST_TOGETHER

_TWO = ANY_OR_NUMBER, ANY_OR_NUMBER
_REAL_PART = (Result(dtype="real"),)
_NUMERIC, _REAL, _FLOAT = (Domain(kinds=kinds) for kinds in ("iufc", "iuf", "f"))
POSITIVE = 0.1, 50.0


def elementwise(
    reference: Callable[..., Any], *operands: Domain, name: str = "", **rest: Any
) -> Op:
    name = name or reference.__name__
    return Op(name, "elementwise", reference, BROADCAST_TOGETHER, operands or (ANY,), **rest)


def either_side(kinds: str, **rest: Any) -> tuple[Domain, Domain]:
    return (Domain(number=True, kinds=kinds, **rest),) * 2


def _ieee(reference: Callable[..., Any], *operands: Domain, **rest: Any) -> Op:
    return elementwise(reference, *operands, signs_zeros=True, **rest)


def _dividing(reference: Callable[..., Any], **rest: Any) -> Op:
    divisor = domains.Divisor(number=True, kinds="iuf", usual=POSITIVE)
    recipes = ("tenths", "whole", "halves")
    return _ieee(reference, Domain(number=True, kinds="iuf"), divisor, recipes=recipes, **rest)


def _choosing(reference: Callable[..., Any], **rest: Any) -> Op:
    return elementwise(reference, *either_side("biuf"), exact=True, kin="maximum", **rest)


def _rounding(reference: Callable[..., Any], **rest: Any) -> Op:
    return _ieee(reference, _REAL, recipes=("halves",), **rest)


class _Bound(Mode):
    """Which one the second of two operands is."""

    def draw(self, draw: Any, ranks: Ranks, room: Room) -> str:
        return pick(draw, self.choices) if len(ranks) == 2 else self.default

    def without_operand(self, value: str, call: Call, dropped: int) -> str:
        return self.choices[dropped == 1]


def _both_bounds(args: list[Any], options: dict[str, Any]) -> Arguments:
    if len(args) == 2:
        args = [args[0], None, args[1]] if "bound" in options else [*args, None]
    return args, {}


def _binds_from_outside(call: Call) -> bool:
    (_, low, high), _ = _both_bounds([x.scalar for x in call.operands], call.step.options)
    least, most = extremes(call.dtype)
    return (low is not None and low > most) or (high is not None and high < least)


def _dtype_by_position(args: list[Any], options: dict[str, Any]) -> Arguments:
    return [*args, options["dtype"]], {}


ASTYPE = _ieee(
    np.astype,
    domains.Castable(),
    options={"dtype": NewDtype()},
    arrange=_dtype_by_position,
    aliases="on some targets",
    undoes=("astype",),
    feeds=6,
)
DECLARED = [
    _ieee(np.add, *_TWO, kin="add", feeds=12, undoes=("subtract",), plain_consumer=(2,)),
    _ieee(np.multiply, *_TWO, feeds=12, undoes=("divide",)),
    _ieee(np.subtract, *either_side("iufc"), kin="add", feeds=6, undoes=("add",)),
    _ieee(np.negative, _NUMERIC, exact=True, feeds=4, undoes=("negative", "subtract")),
    _ieee(
        np.divide,
        Domain(number=True, kinds="iufc"),
        Domain(number=True, kinds="iufc", usual=POSITIVE),
        dtype="average",
        feeds=4,
        undoes=("multiply",),
    ),
    _dividing(np.floor_divide, differentiable=False, undoes=("multiply",)),
    _dividing(np.remainder, kin="remainder"),
    _dividing(np.fmod, kin="remainder", exact=True),
    _ieee(
        np.power,
        Domain(number=True, kinds="iufc", usual=(0.1, 6.0)),
        domains.Exponent(number=True, kinds="iufc", usual=(-4.0, 4.0)),
        fractions=True,
        recipes=("whole", "halves"),
        feeds=2,
        undoes=("power", "sqrt", "exp"),
    ),
    _ieee(
        np.abs,
        _NUMERIC,
        name="abs",
        results=_REAL_PART,
        exact=True,
        feeds=5,
        undoes=("negative", "square", "abs"),
    ),
    elementwise(np.sign, _NUMERIC, exact=True),
    _ieee(
        np.reciprocal, Domain(kinds="fc", usual=POSITIVE), fractions=True, undoes=("reciprocal",)
    ),
    _ieee(np.square, _NUMERIC, feeds=3, undoes=("sqrt", "abs")),
    _ieee(np.sqrt, Domain(usual=POSITIVE), dtype="floating", feeds=2, undoes=("square",)),
    _choosing(np.maximum, feeds=3),
    *map(_choosing, (np.minimum, np.fmax, np.fmin)),
    elementwise(
        np.clip,
        _REAL,
        Domain(number=True, kinds="iuf", far_numbers=(-1, -200)),
        Domain(number=True, kinds="iuf", far_numbers=(300,)),
        options={"bound": _Bound("min", "max")},
        fewest_operands=2,
        arrange=_both_bounds,
        undefined=(Undefined(NO_PROMOTION, _binds_from_outside),),
        exact=True,
    ),
    _ieee(np.copysign, *either_side("f"), exact=True),
    elementwise(np.nextafter, *either_side("f"), differentiable=False, fractions=True),
    _ieee(np.ldexp, _FLOAT, domains.WholeRange(low=-1100, high=1100), fractions=True),
    _ieee(np.hypot, *either_side("f"), fractions=True),
    elementwise(np.gcd, *either_side("iu"), kin="gcd"),
    elementwise(np.lcm, *either_side("iu"), kin="gcd"),
    *(_rounding(function, exact=True, kin="floor") for function in (np.floor, np.ceil, np.trunc)),
    _rounding(
        np.round,
        options={"decimals": Number(0, 1, -1, 2, 0, 0, most=15)},
        undefined=(
            Undefined(
                "NumPy rounds an integer to decimals by way of a float",
                lambda call: "decimals" in call.step.options and call.dtype not in INEXACT,
            ),
        ),
        fractions=True,
        aliases="on some targets",
    ),
    _ieee(np.conj, _NUMERIC, name="conj", exact=True, aliases="on some targets", undoes=("conj",)),
    _ieee(np.real, _NUMERIC, results=_REAL_PART, exact=True, aliases="on some targets"),
    _ieee(
        np.imag,
        _NUMERIC,
        results=_REAL_PART,
        exact=True,
        differentiable=False,
        aliases="on some targets",
    ),
    elementwise(
        np.nan_to_num,
        _REAL,
        options={
            "nan": Element(0, 1, 0.1),
            "posinf": Element(None, 9, 0),
            "neginf": Element(None, -9, 0),
        },
        exact=True,
        recipes=("edges",),
    ),
    ASTYPE,
]
