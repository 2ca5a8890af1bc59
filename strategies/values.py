"""Recipes for the values of a case's inputs."""

from collections.abc import Sequence

from hypothesis.strategies import DrawFn

from fuzzspec.model.case import Case, Recipe
from fuzzspec.model.dtypes import INEXACT
from fuzzspec.model.recipes import SEEDS, SPECIALS
from fuzzspec.ops.parts.call import Call
from fuzzspec.ops.parts.drawing import below, chance, pick, weighted

MODERATE = weighted(
    *(("counting", 1), ("descending", 1), ("negative", 2), ("distinct", 6), ("constant", 1)),
    *(("whole", 5), ("ties", 3), ("sparse", 1), ("signs", 1), ("positive", 3), ("floats", 7)),
    *(("near_one", 1), ("below_zero", 2), ("offset", 3), ("scales", 1), ("halves", 1)),
)
EXTREME = ("large", "limits", "tiny", "zeros", "edges", "wide")
# An elementwise op meets each element alone, so one case can try many edges.
ELEMENTWISE = ("edges",) * 5 + ("wide", "small") * 2 + ("large", "limits", "tiny", "tenths")
EXACT = ("whole", "whole", "ties", "signs")  # Along a long chain, other values lose their bounds.
LONG_CHAIN = 5
BLOCK_EDGES = tuple(2**power + step for power in range(2, 16) for step in (-1, 0))
PLACES = 1 << 18  # As many as an operand has elements, so that one strategy serves all.
COMBINING = ("contraction", "reduction", "own")
NONFINITE = ("nan", "nan", "inf", "-inf")


class Values:
    """Draws recipes for one program."""

    def __init__(self, program: Case, calls: Sequence[Call], favoured: Sequence[str] = ()) -> None:
        self.program, self.forward = program, program.phase == "forward"
        # A rewrite may regroup arithmetic, and a backward pass has many valid formulas. Near the
        # limits of a float they overflow in different places, so those values meet one such step.
        rounding = sum(call.op.rounds and call.dtype in INEXACT for call in calls)
        own = calls[-1].op.own
        composite = own is not None and own.rule is not None and not own.conduct.rounds_once
        self.extremes = self.forward and rounding < 2 and not composite
        self.finite = own is not None and own.contract.finite
        self.elementwise = all(call.op.family not in COMBINING for call in calls)
        suited = [name for call in calls for name in (*call.op.recipes, *favoured)]
        suited += EXACT * len(calls) * (len(calls) >= LONG_CHAIN)
        self.suited = [name for name in suited if self.extremes or name not in EXTREME]

    def draw(self, draw: DrawFn, sizes: tuple[int, ...]) -> list[Recipe]:
        name, recipes = self._name(draw), []
        for operand in self.program.inputs:
            specials: tuple[tuple[int, str], ...] = ()
            if draw(chance(0.14 if self.forward else 0.08)):
                count = Case((), (), sizes).size_of(operand.shape)
                kinds = ("zero", *NONFINITE * self.forward, *SPECIALS * self.extremes)
                kinds = tuple(x for x in kinds if x not in NONFINITE) if self.finite else kinds
                repeats = range(pick(draw, (1, 1, 1, 2)))
                specials = tuple((_draw_position(draw, count), pick(draw, kinds)) for _ in repeats)
            recipes.append(Recipe(name, draw(below(SEEDS)), specials))
            if draw(chance(0.25)):
                name = self._name(draw)
        return recipes

    def _name(self, draw: DrawFn) -> str:
        name = self._any_name(draw)
        return "wide" if self.finite and name == "edges" else name

    def _any_name(self, draw: DrawFn) -> str:
        if self.extremes and draw(chance(0.4 if self.elementwise else 0.14)):
            return pick(draw, ELEMENTWISE if self.elementwise else EXTREME)
        if len(self.suited) > 0 and draw(chance(0.5)):
            return pick(draw, self.suited)
        return draw(MODERATE)


def _draw_position(draw: DrawFn, count: int) -> int:
    edges = [edge for edge in BLOCK_EDGES if edge < count]
    place = pick(draw, ("start", "end", "edge", "anywhere"))
    if place == "edge" and edges:
        return pick(draw, edges)
    return {"start": 0, "end": -1}.get(place, draw(below(PLACES)) * count // PLACES)
