"""Lengths for a user's op: those that it declares, and none that its reference is too slow on."""

import math
from bisect import bisect_left
from collections.abc import Sequence

from hypothesis.strategies import DrawFn, SearchStrategy

from fuzzspec.model.case import Case
from fuzzspec.model.lengths import SIZE_INDEX
from fuzzspec.ops.parts.call import Call
from fuzzspec.ops.parts.patterns import name_of
from fuzzspec.strategies.sizes import WORK_PER_ELEMENT, Extent, Sizer, Tier, extent_of

MOST_TURNS = 140  # Of the Python loops in a reference.
# The interpreter runs a kernel's instances one by one, and there is usually one for each row.
MOST_INTERPRETED_ROWS, MOST_INTERPRETED_ELEMENTS = 70, 1 << 13
LEAST_BUDGET = 16


class OwnSizer(Sizer):
    """A declared length is drawn as a multiple of its shortest, and the nearest is taken."""

    def __init__(
        self,
        program: Case,
        calls: Sequence[Call],
        tiers: SearchStrategy[Tier],
        *,
        interpreted: bool,
    ) -> None:
        super().__init__(program, calls, tiers)
        own, shapes = calls[-1].op.own, [operand.shape for operand in calls[-1].operands]
        assert own
        lengths = own.rule.patterns.lengths_in(shapes) if own.rule else {}
        places = {str(axis): SIZE_INDEX[n] for axis, n in lengths.items() if n in SIZE_INDEX}
        self.empty, self.interpreted = own.contract.empty, interpreted
        self.allowed = {places[k]: x for k, x in own.contract.sizes.items() if k in places}
        self.units = {at: max(x[not x[0] and len(x) > 1], 1) for at, x in self.allowed.items()}
        named = [(name_of(axis), at) for axis, at in places.items()]
        self.work = tuple(at for name, at in named for _ in range(own.conduct.powers.get(name, 1)))
        self.looped = tuple(at for name, at in named if name in own.conduct.looped)
        self.rows = [extent_of(shape[:-1]) for shape in shapes]

    def draw(self, draw: DrawFn) -> tuple[int, ...]:
        sizes = (max(length, int(not self.empty)) for length in super().draw(draw))
        return tuple(self._nearest(at, length) for at, length in enumerate(sizes))

    def budgets(self, elements: int) -> list[tuple[Extent, int]]:
        elements = min(elements, MOST_INTERPRETED_ELEMENTS) if self.interpreted else elements
        budgets = [
            *super().budgets(elements),
            ((self.work, 1), elements * WORK_PER_ELEMENT),
            ((self.looped, 1), MOST_TURNS),
            *((rows, MOST_INTERPRETED_ROWS) for rows in self.rows if self.interpreted),
        ]
        return [(extent, self._in_units(extent[0], budget)) for extent, budget in budgets]

    def _in_units(self, group: tuple[int, ...], budget: int) -> int:
        unit = math.prod(self.units.get(at, 1) for at in group)
        return min(max(4 * budget // unit, LEAST_BUDGET), budget)

    def _nearest(self, at: int, multiple: int) -> int:
        if (allowed := self.allowed.get(at)) is None:
            return multiple
        if not (wanted := multiple * self.units[at]):
            return allowed[0]
        place = bisect_left(allowed, wanted)
        neighbours = allowed[max(place - 1, 0) : place + 1]
        return min(neighbours, key=lambda length: abs(math.log(max(length, 0.1) / wanted)))
