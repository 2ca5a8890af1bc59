"""Lengths for a program's named sizes: near the edges, and within an element budget."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from hypothesis.strategies import DrawFn, SearchStrategy

from fuzzspec.model.case import Case
from fuzzspec.model.lengths import SIZE_INDEX, Shape, is_cut, length_of, size_names
from fuzzspec.ops.parts.call import Call
from fuzzspec.ops.parts.drawing import below, chance, pick, weighted
from fuzzspec.program.calls import all_shapes

SHORT = weighted((1, 5), (2, 7), (3, 6), (4, 3), (5, 2), (6, 1), (7, 1), (8, 1))


def _around(*thresholds: int) -> tuple[int, ...]:
    return tuple(threshold + step for threshold in thresholds for step in (-1, 0, 1, 1))


@dataclass(frozen=True)
class Tier:
    long: tuple[int, ...]  # The lengths of its long axes.
    elements: int  # The most in one tensor.


SMALL = Tier((), 512)
# Its first lengths let Hypothesis shrink a long axis all the way.
VECTORS = Tier((*range(2, 7), *_around(8, 16, 32, 64, 128), *range(9, 130, 7)), 1 << 11)
BLOCKS = Tier((*_around(256, 512, 1024, 2048, 4096), 300, 1000, 3000), 1 << 14)
PARALLEL = Tier((*_around(8192, 16384, 32768, 32768, 65536), 32770, 40000, 50001), 1 << 17)
# A large case costs as much as dozens of small ones, so these shares split the time about evenly.
TIERS = weighted((SMALL, 116), (VECTORS, 71), (BLOCKS, 11), (PARALLEL, 2))
# Beside a compile, no case is dear.
COMPILED_TIERS = weighted((SMALL, 26), (VECTORS, 62), (BLOCKS, 9), (PARALLEL, 3))
MODEST_TIERS = weighted((SMALL, 18), (VECTORS, 7))
SOLID_TIERS = weighted((Tier(tuple(n for n in VECTORS.long if n > 16), VECTORS.elements), 1))
WORK_PER_ELEMENT = 16
_LONG = 64
Extent = tuple[tuple[int, ...], int]


class Sizer:
    """Draws sizes for one program."""

    def __init__(self, program: Case, calls: Sequence[Call], tiers: SearchStrategy[Tier]) -> None:
        self.count, self.tiers = len(program.sizes), tiers
        self.tensors = set(map(extent_of, all_shapes(program, calls)))
        self.works = {extent_of(call.work()) for call in calls} - self.tensors
        self.pinned: dict[int, int] = {}
        self.shortest = 1

    def keep_solid(self) -> None:
        """No length below 2, and one longer than a vector."""
        self.shortest, self.tiers = 2, SOLID_TIERS

    def pin_units(self, draw: DrawFn) -> None:
        """Settle which sizes are 0 or 1, for a compiler that specialises on that."""
        drawn = self._short(draw)
        self.pinned = {index: length for index, length in enumerate(drawn) if length < 2}
        self.shortest = 2

    def draw(self, draw: DrawFn) -> tuple[int, ...]:
        tier = draw(self.tiers)
        sizes = self._short(draw)
        if self.shortest > 1:
            sizes = [self.pinned.get(index, max(length, 2)) for index, length in enumerate(sizes)]
        free = [index for index, length in enumerate(sizes) if length and index not in self.pinned]
        long: list[int] = []
        if tier.long and free:
            long.append(pick(draw, free))
            sizes[long[0]] = pick(draw, tier.long)
            while len(long) < len(free) and draw(chance(0.3)):
                long.append(pick(draw, [index for index in free if index not in long]))
                sizes[long[-1]] = pick(draw, pick(draw, (VECTORS, tier)).long)
        self._fit(sizes, long, tier.elements * (2 if len(long) > 1 else 1))
        return tuple(sizes)

    def _short(self, draw: DrawFn) -> list[int]:
        if self.count > 1 and draw(chance(0.08)):  # Equal lengths hide a swap from shape checks.
            return [draw(SHORT)] * self.count
        sizes = [draw(SHORT) for _ in range(self.count)]
        if self.count > 0 and draw(chance(0.1)):
            for _ in range(pick(draw, (1, 1, 1, 2))):
                sizes[draw(below(self.count))] = 0
        return sizes

    def _fit(self, sizes: list[int], long: list[int], elements: int) -> None:
        """Halve lengths until the budget holds: short axes first, the first long axis last."""
        for (group, factor), budget in self.budgets(elements):
            while factor * math.prod([sizes[index] or 1 for index in group]) > budget:
                cuttable = [index for index in group if sizes[index] > self.shortest]
                if not cuttable:
                    break
                index = max(cuttable, key=lambda at: _expendability(at, sizes, long))
                sizes[index] = (sizes[index] + 1) // 2

    def budgets(self, elements: int) -> list[tuple[Extent, int]]:
        works = [(extent, elements * WORK_PER_ELEMENT) for extent in sorted(self.works)]
        return [(extent, elements) for extent in sorted(self.tensors)] + works


def _expendability(index: int, sizes: list[int], long: list[int]) -> tuple[int, int]:
    return (long.index(index) if index in long else len(long)), sizes[index]


def extent_of(shape: Shape) -> Extent:
    """The sizes whose product, times a factor, is about the number of elements."""
    # A name counts once in a length that is cut short, however often its formula has it.
    names = [name for n in shape for name in (set if is_cut(n) else list)(size_names([n]))]
    factor = 1
    if not all(length in SIZE_INDEX for length in shape):
        count = math.prod(length_of(length, (_LONG,) * len(SIZE_INDEX)) for length in shape)
        factor = max(count // _LONG ** len(names), 1)
    return tuple(sorted(map(SIZE_INDEX.__getitem__, names))), factor
