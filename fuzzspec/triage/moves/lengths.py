"""Shorter and longer axes."""

from bisect import bisect
from collections.abc import Iterator
from itertools import permutations, product

import numpy as np
from msgspec.structs import replace

from fuzzspec.execution.prepared import PreparedCase
from fuzzspec.model.arrays import WHOLE
from fuzzspec.model.case import COUNTING, Case, Cotangent, Recipe
from fuzzspec.model.recipes import literals_of
from fuzzspec.program.editing import cropped, with_inputs, with_sizes
from fuzzspec.triage.moves.steps import MOST_LITERALS

# A failure can need one past a multiple of a block, so halving alone would step over the shortest.
EDGES = (1, 2, 3, 4, 5, *(2**power + step for power in range(3, 17) for step in (-1, 0, 1)))
WINDOWS = 6
REDRAWS = [Recipe(name, seed) for seed in range(6) for name in ("floats", "positive")]
REDRAWN_LENGTHS = [*product(EDGES[1:14], (1, 2))]  # Of the longest axis, and of the others.


def not_empty(case: Case) -> Iterator[Case]:
    """A case with elements is more telling than an empty one."""
    empty = [at for at, length in enumerate(case.sizes) if not length]
    for chosen in [empty] * (len(empty) > 1) + [[at] for at in empty]:
        for length in (1, 2, 3):
            yield with_sizes(case, dict.fromkeys(chosen, length))


def capped(case: Case) -> Iterator[Case]:
    for most in (1, 2, 3):
        if max(case.sizes, default=0) > most:
            yield replace(case, sizes=tuple(min(length, most) for length in case.sizes))


def within_the_limits(case: Case) -> Iterator[Case]:
    if case.large:
        yield replace(case, large=False)


def has_many_literals(case: Case) -> bool:
    given = (x.values for x in case.inputs if not isinstance(x.values, Recipe))
    return sum(map(len, given)) > MOST_LITERALS


def halved(prepared: PreparedCase) -> Iterator[Case]:
    """Either half of many given values. Every other edit is slow on so many, or loses them."""
    case = prepared.case
    for at in sorted(range(len(case.sizes)), key=lambda at: -case.sizes[at]):
        if case.sizes[at] > 1:
            half = with_sizes(case, {at: (case.sizes[at] + 1) // 2})
            for from_end in (False, True):
                yield cropped(half, prepared.inputs.values, from_end=from_end)


def shorter(prepared: PreparedCase) -> Iterator[Case]:
    case, sizes = prepared.case, prepared.case.sizes
    yield from capped(case)
    plain = all(operand.values == COUNTING for operand in case.inputs)
    if case.elements() > 16:  # Many small values can stand in for a few large ones.
        yield from (with_inputs(short, values=Recipe("large")) for short in capped(case))
    longest_first = sorted(range(len(sizes)), key=lambda at: -sizes[at])
    equal = {tuple(at for at in longest_first if sizes[at] == length) for length in sizes}
    for group in [(at,) for at in longest_first] + sorted(g for g in equal if len(g) > 1):
        old = sizes[group[0]]
        closer = [old - (old >> shift) for shift in range(1, old.bit_length())]
        for length in _declared_below(prepared, old) + [x for x in EDGES if x < old] + closer:
            yield with_sizes(case, dict.fromkeys(group, length))
            if length <= 3 or (length in closer and not plain):
                yield from _cropped(prepared, group, length)
    if len(set(sizes)) > 1 and min(sizes) > 1:  # They may differ by what an op adds or cuts off.
        yield from (
            replace(case, sizes=tuple(n - less for n in sizes)) for less in {min(sizes) - 1, 1}
        )
    for one, other in permutations(range(len(sizes)), 2):
        if min(sizes[one], sizes[other]) > 1 and sizes[one] * sizes[other] > 16:
            yield with_sizes(case, {one: sizes[one] * sizes[other], other: 1})


def redrawn_shorter(case: Case) -> Iterator[Case]:
    """Whether rounding errors add up is a matter of luck, which a short axis needs more of."""
    longest = case.sizes.index(max(case.sizes)) if case.sizes else None
    for length, rest in REDRAWN_LENGTHS:
        sizes = tuple(length if at == longest else min(n, rest) for at, n in enumerate(case.sizes))
        short = replace(case, sizes=sizes)
        for recipe in REDRAWS if short.elements() < case.elements() else ():
            if case.phase != "forward":
                yield replace(with_inputs(short, values=COUNTING), cotangent=Cotangent(recipe))
            yield with_inputs(short, values=recipe)


def _declared_below(prepared: PreparedCase, old: int) -> list[int]:
    own = prepared.program.calls[-1].op.own
    lists = (
        x[bisect(x, 0) : bisect(x, old - 1)] for x in (own.contract.sizes.values() if own else ())
    )
    return [x[at] for x in lists if x for at in (0, len(x) // 2, -1)]


def _cropped(prepared: PreparedCase, group: tuple[int, ...], length: int) -> Iterator[Case]:
    """Shorter axes that keep a window of the values, for a failure that depends on them."""
    case, names = prepared.case, {f"n{at}" for at in group}
    if case.elements() > MOST_LITERALS:
        return
    last = case.sizes[group[0]] - length
    starts = dict.fromkeys([0, last, *range(0, last, max(last // WINDOWS, length))])
    for start in starts:
        window = slice(start, start + length)
        inputs = []
        for operand, array in zip(case.inputs, prepared.inputs.values, strict=True):
            part = np.asarray(array[tuple(window if n in names else WHOLE for n in operand.shape)])
            untouched = isinstance(operand.values, Recipe) and names.isdisjoint(operand.shape)
            keep = untouched or operand.overlaps or not part.size
            inputs.append(operand if keep else replace(operand, values=literals_of(part)))
        yield replace(with_sizes(case, dict.fromkeys(group, length)), inputs=tuple(inputs))


def other_lengths(case: Case) -> Iterator[Case]:
    for at, old in enumerate(case.sizes):
        for length in dict.fromkeys((old + 1, old + 2, old + 4, old + 8, old + 16, 2 * old, 0)):
            yield with_sizes(case, {at: length})
    for extra in (1, 2):
        yield replace(case, sizes=tuple(length and length + extra for length in case.sizes))
    yield replace(case, sizes=tuple(n and n + at + 1 for at, n in enumerate(case.sizes)))
