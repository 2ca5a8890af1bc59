"""Python numbers as operands, and one shape for two."""

from hypothesis.strategies import DrawFn

from fuzzspec.model.dtypes import INEXACT, KIND
from fuzzspec.model.lengths import Length, Shape
from fuzzspec.ops.parts.declaration import Op
from fuzzspec.ops.parts.drawing import chance, pick
from fuzzspec.ops.parts.shape_rules import Draft
from fuzzspec.program.scope import Scope

Number = int | float
WHOLE = (2, 1, 0, 3, 1, 0, 2, 7, 100)
NEGATIVE = (-1, -1, -2)
FRACTIONS = (0.5, 0.1, 0.1, -0.5, 0.0, 1.0, 2.5, 0.001)


def drawn_numbers(
    draw: DrawFn, op: Op, draft: Draft, dtype: str, scope: Scope, given: tuple[int, Number] | None
) -> dict[int, Number]:
    """The operands that are Python numbers, by their places. One is always a tensor."""
    if not scope.scalars or dtype == "bool":
        return {}
    any_shape = op.family in ("elementwise", "write")
    places = [
        at
        for at, shape in enumerate(draft.shapes)
        if op.operands[at].number and (at or scope.numbers_first) and (any_shape or not shape)
    ]
    if given and given[0] in places:
        numbers = dict([given])
    elif len(places) > 0 and draw(chance(0.25)):
        at = pick(draw, [places[-1], *places])
        numbers = {at: _number(draw, op, draft, at, dtype)}
    else:
        return {}
    if not (op.operands[0].number or op.operands[0].steering_dtype) and draw(chance(0.8)):
        numbers = {at: _number(draw, op, draft, at, dtype) for at in places} | numbers
    return numbers


def _number(draw: DrawFn, op: Op, draft: Draft, at: int, dtype: str) -> Number:
    domain = op.operands[at]
    numbers: tuple[Number, ...] = WHOLE + NEGATIVE * (KIND[dtype] != "u") + domain.far_numbers
    numbers += FRACTIONS * (dtype in INEXACT)
    holding = domain.holding(draft.options, draft.shapes, dtype)
    return pick(draw, [x for x in numbers if holding.admits(x)] if holding else numbers)


def with_one_whole(op: Op, draft: Draft, whole: int, scalars: list[int]) -> Draft:
    """The same result, from one operand that has its shape, and some that have none."""
    shapes = list(draft.shapes)
    if op.family == "elementwise":
        shapes[whole] = op.shapes.wiring(tuple(map(len, shapes)), {}).result_shape(shapes)
    return draft._replace(shapes=[() if at in scalars else x for at, x in enumerate(shapes)])


def unified(left: Shape, right: Shape) -> Shape:
    """One shape that can stand for both: sizes that face each other become one size."""
    same: dict[Length, Length] = {}

    def root(length: Length) -> Length:
        return root(same[length]) if length in same else length

    for pair in zip(left, right, strict=True):
        one, other = map(root, pair)
        if one != other:
            same[other] = one
    return tuple(map(root, left))
