"""How an op connects the axes of its operands to those of its result, as einsum labels do.

Shapes, term counts, gradients of contractions and the shrinker's axis moves all read this.
"""

import string
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from fuzzspec.model.lengths import Length, Shape, product_of, sum_of

Labels = tuple[int, ...]
LETTERS = string.ascii_lowercase[8:] + string.ascii_lowercase[:8] + string.ascii_uppercase


class Malformed(Exception):
    """The step's options or shapes do not fit its operands."""


@dataclass(frozen=True)
class Wiring:
    operands: tuple[Labels, ...]
    result: tuple[Labels, ...]  # An axis merges its labels. With none, it has length 1.
    stretchy: frozenset[int] = frozenset()  # Labels along which a length of 1 broadcasts.
    scanned: Labels = ()  # Labels along which each element depends on those before it.
    joined: int | None = None  # An axis of the result that lays its labels end to end.
    given: Shape | None = None  # The result's shape, where an option states it.
    # For an axis of the result that is longer or shorter: its length, from those of its labels.
    resized: Mapping[int, Callable[..., Length]] = field(default_factory=dict)
    fixed: Mapping[int, int] = field(default_factory=dict)  # Labels that have only one length.
    ragged: bool = False  # The values decide the result's shape. `result_shape` is the largest.
    # Those of the part that it or its gradient writes. Repeats or a broadcast can make it largest.
    written: Labels = ()

    @cached_property
    def kept(self) -> Labels:
        return tuple(label for axis in self.result for label in axis)

    @cached_property
    def reduced(self) -> Labels:
        labels = dict.fromkeys(label for operand in self.operands for label in operand)
        return tuple(label for label in labels if label not in self.kept)

    @cached_property
    def subscripts(self) -> str:
        operands = ",".join(spelled(labels) for labels in self.operands)
        return f"{operands}->{spelled(self.kept)}"

    def lengths(self, shapes: Sequence[Sequence[Any]]) -> dict[int, Any]:
        found: dict[int, Any] = {}
        for labels, shape in zip(self.operands, shapes, strict=True):
            for label, length in zip(labels, shape, strict=True):
                if found.get(label, 1) == 1:
                    found[label] = length
        return found

    def result_shape(self, shapes: Sequence[Shape]) -> Shape:
        if self.given is not None:
            return self.given
        lengths = self.lengths(shapes)
        return tuple(self.length_at(at, lengths) for at in range(len(self.result)))

    def length_at(self, at: int, lengths: Mapping[int, Length]) -> Length:
        """Of one axis of the result."""
        parts = [lengths[label] for label in self.result[at]]
        if at in self.resized:
            return self.resized[at](*parts)
        return parts[0] if len(parts) == 1 else (sum_of if at == self.joined else product_of)(parts)

    def has_stages(self, shapes: Sequence[Sequence[Any]]) -> bool:
        """With three operands, or with an axis that one of two can sum alone."""
        if len(shapes) != 2:
            return len(shapes) > 2
        left, right = (
            dict(zip(labels, shape, strict=True))
            for labels, shape in zip(self.operands, shapes, strict=True)
        )
        return any(left.get(label) != right.get(label) for label in self.reduced)

    @property
    def regroups(self) -> bool:
        """Whether lengths have to agree in a way that no label shows, as in a reshape."""
        stated = self.given is not None and bool(self.reduced)
        return stated or bool(self.resized) or self.joined is not None


def spelled(labels: Labels) -> str:
    return "".join(LETTERS[label] for label in labels)


def normal_axes(axis: Any, rank: int) -> Labels:
    """Any form of `axis` as a tuple of non-negative axes, in the order given."""
    if axis is None:
        return tuple(range(rank))
    axes = axis if isinstance(axis, tuple) else (axis,)
    if not all(isinstance(one, int) and -rank <= one < rank for one in axes):
        raise Malformed(f"axis {axis} is out of range for rank {rank}")
    normal = tuple(one % rank for one in axes)
    if len(set(normal)) < len(normal):
        raise Malformed(f"axis {axis} repeats")
    return normal


def one_each(labels: Sequence[int]) -> tuple[Labels, ...]:
    """A result with an axis for each label."""
    return tuple((label,) for label in labels)


def one_axis(axis: int, rank: int) -> int:
    return normal_axes((axis,), rank)[0]
