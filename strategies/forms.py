"""The plain forms of an op and its pairs with other ops, in the order in which to try them.

A compiler sees few programs in a run. Drawn at random, they would leave out calls that every
model makes.
"""

from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from hypothesis.strategies import DrawFn

from fuzzspec.model.case import Phase
from fuzzspec.model.dtypes import DTYPES, INEXACT, KIND
from fuzzspec.ops import OPS
from fuzzspec.ops.parts.declaration import Op
from fuzzspec.ops.parts.drawing import below, chance
from fuzzspec.program.scope import Scope
from fuzzspec.strategies.feeders import COMMON, ELEMENTWISE, both_move, feeders_of, group_of
from fuzzspec.strategies.write_backs import WRITE_BACKS, WriteBack, plainest

# Each of the first few is computed in a way of its own.
_UNLIKE = ("float32", "int8", "bool", "float16", "int64", "float64", "uint8")
_DTYPES = (*_UNLIKE, *(dtype for dtype in DTYPES if dtype not in _UNLIKE))
_NUMBERS = (0, 1, -1, 2, 0.5)
FIRST_PASS = 12  # The forms up to this rarity come before any program that is drawn freely.
TURNS_OF_MOVES = 3  # How elements move depends on the options, of which one program has one set.


class Form(NamedTuple):
    """What is settled about a program. Its shapes, options and layouts are still drawn."""

    dtype: str
    phase: Phase = "forward"
    number: tuple[int, int | float] | None = None  # A place among the operands, and what it holds.
    feeder: str = ""
    twice: bool = False  # Both operands come from one tensor.
    in_place: bool = False
    write: WriteBack | None = None
    # Nothing lets a compiler fold it away: no length is 0 or 1. Of two steps that only move
    # elements, the lengths are unknown too, and the input is not in the order of memory.
    solid: bool = False

    def strains_indexing(self, op: Op) -> bool:
        return self.solid and both_move(op, OPS[self.feeder])


class Forms:
    """Those of one op."""

    def __init__(self, op: str, scope: Scope) -> None:
        ranked = sorted(_with_rarities(OPS[op], scope), key=lambda pair: pair[0])
        self.in_order = [form for _, form in ranked]  # The most ordinary first.
        self.first_pass = sum(rarity <= FIRST_PASS for rarity, _ in ranked)
        # A pair holds far more programs than a plain call does.
        weights = ((1 if form.feeder else 0.25) / rarity for rarity, form in ranked)
        self._totals = list(accumulate(weights))

    def drawn(self, draw: DrawFn) -> Form:
        """Any of them, the ordinary ones more often, and mostly with less of it settled."""
        form = self.in_order[bisect(self._totals, draw(below(4096)) / 4096 * self._totals[-1])]
        return form._replace(write=None, solid=False) if form.solid and draw(chance(0.7)) else form


def _with_rarities(op: Op, scope: Scope) -> Iterator[tuple[float, Form]]:
    dtypes = [x for x in _DTYPES if x in scope.dtypes and KIND[x] in op.kinds]
    for rarity, dtype in enumerate(dtypes, 1):
        yield rarity / 2, Form(dtype)
        phases = scope.phases[1:] if KIND[dtype] == "f" and op.differentiable else ()
        yield from ((rarity, Form(dtype, phase)) for phase in phases)
        for place, domain in enumerate(op.operands):
            if (
                domain.number
                and scope.scalars
                and dtype != "bool"
                and (place or scope.numbers_first)
            ):
                numbers = [x for x in _NUMBERS if dtype in INEXACT or isinstance(x, int)]
                yield from ((2 * rarity, Form(dtype, number=(place, x))) for x in numbers)
                yield from ((2 * rarity, Form(dtype, phase, (place, 2))) for phase in phases)
        if op.operands[:1] == op.operands[1:2] != ():
            yield from ((2 * rarity, Form(dtype, x, twice=True)) for x in ("forward", *phases))
        if scope.writes:
            yield 4 * rarity, Form(dtype, in_place=True)
        if op.operands and scope.max_steps > 1:
            yield from _pairs(op, scope, dtype, rarity)


def _pairs(op: Op, scope: Scope, dtype: str, rarity: int) -> Iterator[tuple[float, Form]]:
    for feeder in feeders_of(scope.ops, dtype, False):
        alike = group_of(feeder) == group_of(op)
        # Arithmetic differs from dtype to dtype. The moving of elements hardly does.
        by_dtype = rarity if alike and group_of(op) == ELEMENTWISE else rarity**3
        pair = Form(dtype, feeder=feeder.name, solid=True)
        if feeder.name in op.undoes:
            yield 2 * by_dtype, pair
        elif feeder.name == op.reads:  # Nearly every write in a model takes a part of something.
            writes = (plainest(x) for x in WRITE_BACKS if scope.writes or not x.updated)
            for turn, write in enumerate(writes, 1):
                yield turn / 8 * by_dtype, pair._replace(in_place=scope.writes, write=write)
        elif feeder.feeds >= COMMON or (alike and rarity == 1):
            rareness = by_dtype * (1 if alike else 3) * 8 / feeder.feeds**0.6
            turns = range(TURNS_OF_MOVES if both_move(op, feeder) else 1)
            yield from ((rareness + 2 * turn * by_dtype, pair) for turn in turns)
