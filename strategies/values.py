"""Recipes for the values of a case's inputs."""

import math

from hypothesis.strategies import DrawFn, sampled_from

from fuzzspec.model.case import Case, Recipe
from fuzzspec.model.dtypes import INEXACT
from fuzzspec.model.recipes import SEEDS, SPECIALS
from fuzzspec.model.step import Step
from fuzzspec.ops import OPS
from fuzzspec.ops.parts.drawing import below, chance, pick, weighted

MODERATE = weighted(
    *(("counting", 1), ("descending", 1), ("negative", 2), ("distinct", 6), ("constant", 1)),
    *(("whole", 5), ("ties", 3), ("sparse", 1), ("signs", 1), ("positive", 3), ("floats", 7)),
    *(("near_one", 1), ("below_zero", 2), ("offset", 3), ("scales", 1)),
)
EXTREME = sampled_from(["large", "limits", "tiny", "zeros"])
BLOCK_EDGES = tuple(2**power + step for power in range(2, 16) for step in (-1, 0))
PLACES = 1 << 18  # As many as an operand has elements, so that one strategy serves all.
NONFINITE = ("nan", "nan", "inf", "-inf")


def draw_values(draw: DrawFn, program: Case, sizes: tuple[int, ...]) -> list[Recipe]:
    # A rewrite may regroup a chain, and a backward pass has many valid formulas. Near the limits
    # of a float they overflow in different places, so those values go to single forward steps.
    single = len(program.steps) == 1 and program.phase == "forward"
    integers = not any(operand.dtype in INEXACT for operand in program.inputs)
    extremes = single or (integers and not any(map(_casts, program.steps)))
    name = _draw_name(draw, program, extremes)
    recipes = []
    for operand in program.inputs:
        specials: tuple[tuple[int, str], ...] = ()
        if draw(chance(0.14 if program.phase == "forward" else 0.08)):
            count = math.prod(Case((), (), sizes).concrete(operand.shape))
            kinds: tuple[str, ...] = ("zero",)
            if program.phase == "forward":
                kinds += NONFINITE + SPECIALS * extremes
            repeats = range(pick(draw, (1, 1, 1, 2)))
            specials = tuple((_draw_position(draw, count), pick(draw, kinds)) for _ in repeats)
        recipes.append(Recipe(name, draw(below(SEEDS)), specials))
        if draw(chance(0.25)):
            name = _draw_name(draw, program, extremes)
    return recipes


def _casts(step: Step) -> bool:
    return bool(step.dtype) or OPS[step.op].dtype == "floating"


def _draw_name(draw: DrawFn, program: Case, extremes: bool) -> str:
    if extremes and draw(chance(0.12)):
        return draw(EXTREME)
    suited = [name for step in program.steps for name in OPS[step.op].recipes]
    if len(suited) > 0 and draw(chance(0.5)):
        return pick(draw, suited)
    return draw(MODERATE)


def _draw_position(draw: DrawFn, count: int) -> int:
    edges = [edge for edge in BLOCK_EDGES if edge < count]
    place = pick(draw, ("start", "end", "edge", "anywhere"))
    if place == "edge" and edges:
        return pick(draw, edges)
    return {"start": 0, "end": -1}.get(place, draw(below(PLACES)) * count // PLACES)
