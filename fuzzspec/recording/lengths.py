"""Names for the lengths of a recorded case, such that it stays valid when they shrink."""

import math
from collections.abc import Iterator
from itertools import permutations

from msgspec.structs import replace

from fuzzspec.model.case import Case
from fuzzspec.model.lengths import SIZE_INDEX, Length, Shape, product_of, size_names, substituted
from fuzzspec.ops.parts.call import Call
from fuzzspec.program.calls import calls_of, stated_shapes
from fuzzspec.program.editing import with_compact_sizes, with_lengths_replaced, with_step

MOST_SIZES = len(SIZE_INDEX) // 2


def with_related_lengths(case: Case) -> Case:
    """Equal lengths get one name. One that a step derives from others gets its formula."""
    namer = _Namer(case)
    inputs = tuple(replace(x, shape=tuple(map(namer.named, x.shape))) for x in case.inputs)
    namer.case = replace(namer.case, inputs=inputs)
    for at, step in enumerate(case.steps):
        for option, shape in stated_shapes(step).items():
            stated = namer.stated(at, case.concrete(shape))
            namer.case = with_step(namer.case, at, **{option: stated})
        while tie := next(_ties(namer.case, namer.call(at)), None):
            namer.substitute(*tie)
    return with_compact_sizes(namer.case)


def _ties(case: Case, call: Call) -> Iterator[tuple[Length, Length]]:
    """A name that has to agree with another length, and that length."""
    met: dict[int, list[Length]] = {}
    labelled = call.wiring.operands if call.wiring else ()
    for labels, operand in zip(labelled, call.operands, strict=False):
        for label, length in zip(labels, operand.shape, strict=True):
            met.setdefault(label, []).append(length)
    for name, other in (pair for lengths in met.values() for pair in permutations(lengths, 2)):
        free = name in SIZE_INDEX and name not in size_names([other])
        if free and other != 1 and len(set(case.concrete((name, other)))) == 1:
            yield name, other


class _Namer:
    def __init__(self, case: Case) -> None:
        self.case = case
        self._names: dict[Length, Length] = {0: 0, 1: 1}

    def call(self, at: int) -> Call:
        return calls_of(self.case)[at]

    def named(self, length: Length) -> Length:
        if length not in self._names:
            self._names[length] = self._fresh(int(length))
        return self._names[length]

    def substitute(self, name: Length, formula: Length) -> None:
        self.case = with_lengths_replaced(self.case, {name: formula})
        self._names = {n: substituted(x, {name: formula}) for n, x in self._names.items()}

    def stated(self, at: int, shape: tuple[int, ...]) -> Shape:
        call = self.call(at)
        source = call.operands[0].shape if call.operands else ()
        if call.op.family == "view":
            return self._regrouped(at, shape)
        padded = (1,) * (len(shape) - len(source)) + source
        return tuple(self.named(n) if x == 1 else x for x, n in zip(padded, shape, strict=False))

    def _fresh(self, length: int) -> Length:
        sizes = self.case.sizes
        if length == 1 or len(sizes) == MOST_SIZES:
            return length
        self.case = replace(self.case, sizes=(*sizes, length))
        return f"n{len(sizes)}"

    def _regrouped(self, at: int, shape: tuple[int, ...]) -> Shape:
        """Axes that it merges give a product, and an axis that it splits becomes one."""

        def source() -> Shape:
            return self.call(at).operands[0].shape

        found: list[Length] = []
        for axes, parts in _groups(self.case.concrete(source()), shape):
            lengths = [length for length in source()[axes] if length != 1]
            if sum(part != 1 for part in parts) == 1:
                found += [1 if part == 1 else product_of(lengths) for part in parts]
            elif len(lengths) == 1 and lengths[0] in SIZE_INDEX:
                names = list(map(self._fresh, parts))
                self.substitute(lengths[0], product_of(names))
                found = [substituted(n, {lengths[0]: product_of(names)}) for n in found] + names
            else:
                found += parts
        return tuple(found)


def _groups(old: tuple[int, ...], new: tuple[int, ...]) -> Iterator[tuple[slice, tuple[int, ...]]]:
    """The shortest runs of old axes and of new lengths that hold as many elements."""
    start = first = 0
    for last in range(1, len(new) + 1):
        count = math.prod(new[first:last])
        ends = [end for end in range(start, len(old) + 1) if math.prod(old[start:end]) == count]
        if ends or last == len(new):
            yield slice(start, ends[0] if ends else None), new[first:last]
            start, first = ends[0] if ends else len(old), last
