"""Single calls of a user's op."""

from typing import Any

from hypothesis.strategies import DrawFn
from msgspec.structs import replace

from fuzzspec.model.case import INPUT_NAMES, Case, Cotangent, Input, Recipe
from fuzzspec.model.dtypes import INEXACT
from fuzzspec.model.recipes import SEEDS
from fuzzspec.model.wiring import Malformed
from fuzzspec.ops.parts.contract import KEYWORDS
from fuzzspec.ops.parts.declaration import Op
from fuzzspec.ops.parts.domains import Holding
from fuzzspec.ops.parts.drawing import Room, below, chance, pick
from fuzzspec.ops.parts.patterns import shapes_with
from fuzzspec.program.scope import Scope
from fuzzspec.strategies.layouts import draw_layout

LEADING_WEIGHTS = {0: 4, 1: 10, 2: 5, 3: 2}
COTANGENT_VALUES = ("distinct", "whole", "floats", "floats", "positive")


def own_call(draw: DrawFn, op: Op, scope: Scope) -> Case:
    """Its sizes are some that the reference takes, if it takes any with these ranks and options."""
    assert op.own and op.own.rule
    rule, dtype = op.own.rule, pick(draw, scope.dtypes)
    counts = rule.patterns.leading_counts(op.own.contract.ranks)
    weighted = [n for n in counts for _ in range(LEADING_WEIGHTS.get(n, n == 4))] or counts
    axes = rule.patterns.axes(pick(draw, weighted))
    ranks = tuple(map(len, axes))
    keywords = op.options[KEYWORDS].draw(draw, ranks, Room(ranks, (dtype,), dtype))
    names = dict.fromkeys(axis for operand in axes for axis in operand if isinstance(axis, str))
    try:
        sizes = tuple(rule.sample(ranks, keywords).lengths[name] for name in names)
    except Malformed:
        sizes = (1,) * len(names)
    shapes = shapes_with(axes, {name: f"n{at}" for at, name in enumerate(names)})
    backward = bool(scope.phases[1:]) and op.differentiable and dtype in INEXACT
    backward = backward and draw(chance(0.45))
    inputs: list[Input] = []
    args: list[str] = []
    for at, (shape, domain) in enumerate(zip(shapes, op.operands, strict=True)):
        held = domain.holding({}, shapes, dtype) or Holding(dtype)
        constant = backward and at in op.own.conduct.constants and not domain.steering_dtype
        operand = Input(shape, held.dtype, within=held.within, constant=constant)
        alike = [
            x for x, other in enumerate(op.operands[:at]) if (shapes[x], other) == (shape, domain)
        ]
        if alike and not op.own.conduct.constants and draw(chance(0.08)):
            args.append(args[pick(draw, alike)])
        else:
            args.append(INPUT_NAMES[len(inputs)])
            inputs.append(replace(operand, layout=draw_layout(draw, len(shape), scope)))
    case = Case(tuple(inputs), (op.step(args, keywords=keywords),), sizes)
    return _with_gradients(draw, case, scope) if backward else case


def _with_gradients(draw: DrawFn, case: Case, scope: Scope) -> Case:
    case = replace(case, phase="backward")
    if len(wanted := case.differentiated()) > 1 and draw(chance(0.2)):
        spared = pick(draw, wanted)
        inputs = (
            replace(x, constant=x.constant or n == spared) for n, x in case.named_inputs().items()
        )
        case = replace(case, inputs=tuple(inputs))
    return with_cotangent(draw, case, scope)


def with_cotangent(draw: DrawFn, case: Case, scope: Scope) -> Case:
    """A sum gives its operand one with zero strides, and a transpose or a slice the others."""
    if draw(chance(0.2)):
        return case
    strided = [*["transposed"] * 2 * scope.permuted, *{"step", "zero"}.intersection(scope.strides)]
    layout: Any = pick(draw, [*["dense"] * 4, *sorted(strided)])
    values = Recipe(pick(draw, COTANGENT_VALUES), draw(below(SEEDS)))
    return replace(case, cotangent=Cotangent(values, layout))
