"""Recipes for the values of a case's inputs."""

import math

from fuzzspec.model.case import Case, Recipe
from fuzzspec.model.dtypes import INEXACT
from fuzzspec.model.recipes import SEEDS, SPECIALS
from fuzzspec.strategies.chooser import Chooser, weighted

MODERATE = weighted(
    *(("counting", 1), ("descending", 1), ("negative", 2), ("distinct", 6), ("constant", 1)),
    *(("whole", 5), ("ties", 3), ("sparse", 1), ("signs", 1), ("positive", 3), ("floats", 7)),
    *(("near_one", 1), ("below_zero", 2), ("offset", 3), ("scales", 1)),
)
EXTREME = ("large", "limits", "tiny", "zeros")
# A long product of ordinary numbers overflows, and then nothing is judged.
FACTORS = ("signs", "near_one")
BLOCK_EDGES = tuple(2**power + step for power in range(2, 16) for step in (-1, 0))
NONFINITE = ("nan", "nan", "inf", "-inf")


def draw_values(choose: Chooser, program: Case, sizes: tuple[int, ...]) -> list[Recipe]:
    # A rewrite may regroup a chain, and a backward pass has many valid formulas. Near the limits
    # of a float they overflow in different places, so those values go to single forward steps.
    single = len(program.steps) == 1 and program.phase == "forward"
    integers = not any(operand.dtype in INEXACT for operand in program.inputs)
    extremes = single or (integers and not any(step.dtype for step in program.steps))
    name = _draw_name(choose, program, extremes)
    recipes = []
    for operand in program.inputs:
        specials: tuple[tuple[int, str], ...] = ()
        if choose.chance(0.14 if program.phase == "forward" else 0.08):
            count = math.prod(Case((), (), sizes).concrete(operand.shape))
            kinds: tuple[str, ...] = ("zero",)
            if program.phase == "forward":
                kinds += NONFINITE + SPECIALS * extremes
            repeats = range(choose.pick((1, 1, 1, 2)))
            specials = tuple((_draw_position(choose, count), choose.pick(kinds)) for _ in repeats)
        recipes.append(Recipe(name, choose.below(SEEDS), specials))
        if choose.chance(0.25):
            name = _draw_name(choose, program, extremes)
    return recipes


def _draw_name(choose: Chooser, program: Case, extremes: bool) -> str:
    if extremes and choose.chance(0.12):
        return choose.pick(EXTREME)
    if any(step.op == "prod" for step in program.steps) and choose.chance(0.5):
        return choose.pick(FACTORS)
    return choose.pick(MODERATE)


def _draw_position(choose: Chooser, count: int) -> int:
    edges = [edge for edge in BLOCK_EDGES if edge < count]
    place = choose.pick(("start", "end", "edge", "anywhere"))
    if place == "edge" and edges:
        return choose.pick(edges)
    return {"start": 0, "end": -1}.get(place, choose.below(max(count, 1)))
