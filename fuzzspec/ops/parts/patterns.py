"""The shapes of a user's operands, as in "... n, n": names, numbers and an ellipsis."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

from fuzzspec.errors import UsageError, shortened
from fuzzspec.model.limits import MOST_ELEMENTS, MOST_INPUTS
from fuzzspec.model.wiring import Malformed, Wiring
from fuzzspec.ops.parts.options import Ranks
from fuzzspec.ops.parts.shape_rules import ShapeRule

ELLIPSIS = "..."
MOST_NAMED_AXES, MOST_NAMES = 7, 16
# A name, a number, or one of the axes that the ellipsis stands for, as in "...0".
Axis = str | int


class Patterns:
    def __init__(self, shapes: str | Sequence[str]) -> None:
        texts = shapes.split(",") if isinstance(shapes, str) else shapes
        if not isinstance(texts, Sequence) or not all(isinstance(x, str) for x in texts):
            raise UsageError(f'shapes is {shortened(shapes)}. Write text, such as "... n, n".')
        self.operands = [_axes_in(text) for text in texts]
        for what, count, most in (
            ("patterns", len(self.operands), MOST_INPUTS),
            ("names", len(self.names), MOST_NAMES),
            ("axes in one pattern", max(map(len, self.operands), default=0), MOST_NAMED_AXES),
        ):
            if count > most:
                raise UsageError(f"shapes has {count} {what}, past the limit of {most}.")

    @cached_property
    def names(self) -> list[str]:
        axes = (axis for operand in self.operands for axis in operand)
        return list(dict.fromkeys(x for x in axes if isinstance(x, str) and x != ELLIPSIS))

    def leading_counts(self, ranks: Sequence[int]) -> list[int]:
        """For the ellipsis, so that the highest operand with one has one of these ranks."""
        named = [len(operand) - 1 for operand in self.operands if ELLIPSIS in operand]
        if not named:
            return [0] * (max(map(len, self.operands)) in ranks)
        return [rank - max(named) for rank in ranks if rank >= max(named)]

    def axes(self, leading: int) -> list[list[Axis]]:
        """Of each operand, where the ellipsis stands for `leading` axes."""
        extra = [f"{ELLIPSIS}{at}" for at in range(leading)]
        return [
            [x for axis in operand for x in (extra if axis == ELLIPSIS else [axis])]
            for operand in self.operands
        ]

    def axes_of(self, ranks: Sequence[int]) -> list[list[Axis]]:
        pairs = zip(ranks, self.operands, strict=False)
        spare = (rank + 1 - len(pattern) for rank, pattern in pairs if ELLIPSIS in pattern)
        axes = self.axes(next(spare, 0))
        if list(map(len, axes)) != list(ranks):
            raise Malformed("the ranks do not fit the op's patterns")
        return axes

    def lengths_in(self, shapes: Sequence[Sequence[Any]]) -> dict[Axis, Any]:
        lengths: dict[Axis, Any] = {}
        for axes, shape in zip(self.axes_of(list(map(len, shapes))), shapes, strict=True):
            for axis, length in zip(axes, shape, strict=True):
                if lengths.setdefault(axis, axis if isinstance(axis, int) else length) != length:
                    raise Malformed("the lengths do not fit the op's patterns")
        return lengths


class Sample(NamedTuple):
    """Short lengths that a reference takes, and the shape of its first result then."""

    lengths: Mapping[Axis, int]
    result: tuple[int, ...]


class PatternRule(ShapeRule):
    """The result's axes are matched by their lengths in a sample, and so are only an estimate."""

    def __init__(self, patterns: Patterns, sample: Callable[[Ranks, Any], Sample]) -> None:
        def wire(ranks: Ranks, keywords: tuple[str, ...]) -> Wiring:
            axes, (lengths, result) = patterns.axes_of(ranks), self.sample(ranks, keywords)
            labels = {axis: at for at, axis in enumerate(lengths)}
            left, matched = list(lengths), []
            for length in result:
                found = [axis for axis in left if lengths[axis] == length][:1]
                matched.append(tuple(labels[axis] for axis in found))
                left = [axis for axis in left if axis not in found]
            operands = tuple(tuple(labels[axis] for axis in operand) for operand in axes)
            return Wiring(operands, tuple(matched))

        super().__init__(wire)
        self.patterns, self.sample = patterns, cache(sample)


def name_of(axis: str) -> str:
    """As the pattern has it."""
    return ELLIPSIS if axis.startswith(ELLIPSIS) else axis


def shapes_with(axes: Sequence[Sequence[Axis]], lengths: Mapping[Any, Any]) -> list[Any]:
    return [tuple(x if isinstance(x, int) else lengths[x] for x in operand) for operand in axes]


def _axes_in(text: str) -> list[Axis]:
    words = text.replace("…", ELLIPSIS).replace(ELLIPSIS, f" {ELLIPSIS} ").split()
    problem = "it has ... twice" * (words.count(ELLIPSIS) > 1)
    for word in words:
        if re.fullmatch(r"[0-9]+", word):
            if len(word) > 9 or int(word) > MOST_ELEMENTS:
                problem = f"{shortened(word)} is past the limit of {MOST_ELEMENTS:,} elements"
        elif word != ELLIPSIS and not word.isidentifier():
            problem = f"{shortened(word)} is no name, whole number or ..."
    if problem:
        raise UsageError(
            f"cannot read the pattern {shortened(text.strip())}: {problem}. Put spaces between"
            ' axes and commas between operands, as in "... n, n".'
        )
    return [int(word) if word[0].isdigit() else word for word in words]
