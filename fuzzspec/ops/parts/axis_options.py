"""The types of option that name axes."""

from collections.abc import Iterator
from typing import Any

from hypothesis.strategies import DrawFn

from fuzzspec.model.limits import LARGEST_AXIS, MOST_RESULT_AXES
from fuzzspec.model.wiring import Labels, Malformed, normal_axes
from fuzzspec.ops.parts.call import Call
from fuzzspec.ops.parts.checks import require, require_within
from fuzzspec.ops.parts.drawing import Room, below, chance, pick, shuffled, signed
from fuzzspec.ops.parts.options import Kept, Option, Ranks, Trait, either

Axes = int | tuple[int, ...] | None


class _NamesAxes(Option):
    stored: Any = int | tuple[int | tuple[int, ...], ...]
    names_axes = True

    def check(self, op: str, name: str, value: Any) -> None:
        require_within(name, value, LARGEST_AXIS)
        for axes in (value, *value) if isinstance(value, tuple) else ():
            count = len(axes) if isinstance(axes, tuple) else 1
            require(count <= MOST_RESULT_AXES, f"{name} lists {count:,} axes")


class Axis(_NamesAxes):
    """An axis of the first operand or, with `several`, a tuple of them. None means all."""

    stored = int | tuple[int, ...]

    def __init__(
        self, *, several: bool = False, required: bool = False, default: int | None = None
    ) -> None:
        super().__init__(required=required)
        self.several, self.default = several, default

    def draw(self, draw: DrawFn, ranks: Ranks, room: Room) -> Axes:
        rank = ranks[0]
        if self.several and not room.feeding and draw(chance(0.05)):
            return ()
        if not self.required and not (rank and draw(chance(0.8 if self.several else 0.65))):
            return self.default
        if not self.several or not draw(chance(0.55 if rank > 1 else 0.2)):
            return signed(draw, draw(below(rank)), rank)
        axes = shuffled(draw, range(rank))[: pick(draw, (1, 2, 2, 2, 3, rank))]
        if not draw(chance(0.4)):
            axes.sort()
        return tuple(signed(draw, axis, rank) for axis in axes)

    def mistakes(self, ranks: Ranks) -> list[Axes]:
        if self.required or not ranks[0]:
            return []
        repeated: list[Axes] = [(0, 0), (0, -ranks[0])]
        return [ranks[0], -ranks[0] - 1, *repeated * self.several]

    def check(self, op: str, name: str, value: Axes) -> None:
        require(self.several or not isinstance(value, tuple), f"{op} takes one {name}")
        super().check(op, name, value)

    def plainer(self, value: Axes, call: Call) -> Iterator[Axes]:
        yield from super().plainer(value, call)
        if isinstance(value, tuple):
            yield from value
            for at in range(len(value)) if len(value) > 2 else ():
                yield value[:at] + value[at + 1 :]
        if call.wiring and value != self.default:
            axes = normal_axes(value, call.ranks[0])
            yield axes if isinstance(value, tuple) else axes[0]
            if isinstance(value, tuple):
                yield tuple(sorted(value, key=lambda axis: axis % call.ranks[0]))

    def others(self, value: Axes, call: Call) -> list[Axes]:
        rank = call.ranks[0]
        every: list[Axes] = [tuple(range(rank))]
        return (
            [] if self.required else [self.default, *range(rank), -1, -rank, *every * self.several]
        )

    def with_axes(self, value: Axes, call: Call, kept: Kept) -> Axes:
        rank, left = call.ranks[0], kept.operands[0]
        if call.wiring is None:  # An axis out of range stays so.
            lost = rank - len(left)
            return value + (lost if value < 0 else -lost) if isinstance(value, int) else value
        if not isinstance(value, int):
            return value and renumbered(value, rank, left)
        lost = value if self.required else self.default
        return next(iter(renumbered((value,), rank, left)), lost)

    def with_leading_axis(self, value: Axes) -> Axes:
        if isinstance(value, int):
            return value + (value >= 0)
        return value and tuple(axis + (axis >= 0) for axis in value)

    def traits(self, name: str, value: Axes, call: Call) -> Iterator[Trait]:
        if value == ():
            yield "empty axis tuple", "axis is the empty tuple"

    def axis_traits(self, value: Axes) -> Iterator[Trait]:
        none = "~axis is None", "axis is None"
        yield either(value is None, none, ("axis given", "an axis is given"))
        number = "~axis not a tuple", "axis is not a tuple"
        yield either(isinstance(value, tuple), ("axis tuple", "axis is a tuple"), number)

    def named_axes(self, value: Axes) -> list[Axes]:
        return [value]


class TrailingAxis(Axis):
    """Counted from the end, and so the same in operands that broadcast."""

    def __init__(self) -> None:
        super().__init__(default=-1)

    def draw(self, draw: DrawFn, ranks: Ranks, room: Room) -> int:
        return -1 - draw(below(min(ranks))) * draw(chance(0.5))

    def mistakes(self, ranks: Ranks) -> list[Axes]:
        return []


class NewAxis(_NamesAxes):
    """Where the result has an axis that the operands lack."""

    stored = int

    def __init__(self, *, required: bool = False) -> None:
        super().__init__(required=required)
        self.default = None if required else 0

    def draw(self, draw: DrawFn, ranks: Ranks, room: Room) -> int:
        return signed(draw, draw(below(ranks[0] + 1)), ranks[0] + 1)

    def plainer(self, value: int, call: Call) -> list[int]:
        return [0, value % (call.ranks[0] + 1)]

    def others(self, value: int, call: Call) -> list[int]:
        return [*range(call.ranks[0] + 1), -1]

    def with_axes(self, value: int, call: Call, kept: Kept) -> int:
        before = sum(axis < value % (call.ranks[0] + 1) for axis in kept.operands[0])
        return before - (len(kept.operands[0]) + 1) * (value < 0)

    def axis_traits(self, value: int) -> Iterator[Trait]:
        if value < 0:
            yield "negative axis", "an axis is negative"
        yield either(value, ("~later axis", "axis is not 0"), ("~first axis", "axis is 0"))


class Permutation(_NamesAxes):
    """An order of the first operand's axes. None reverses them."""

    def draw(self, draw: DrawFn, ranks: Ranks, room: Room) -> Labels | None:
        return tuple(shuffled(draw, range(ranks[0]))) if draw(chance(0.6)) else None

    def with_axes(self, value: Labels | None, call: Call, kept: Kept) -> Labels | None:
        if call.wiring is None or value is None:
            return value
        return renumbered(call.wiring.kept, call.ranks[0], kept.operands[0])


class AxisPairs(_NamesAxes):
    """The axes of two operands that are contracted: how many, or a list for each. None is 2."""

    def draw(self, draw: DrawFn, ranks: Ranks, room: Room) -> Any:
        count = min(pick(draw, (1, 1, 1, 1, 2, 2, 2, 0, 0, 3)), *ranks)
        if not draw(chance(0.6)):
            return None if count == 2 and draw(chance(0.3)) else count
        left, right = (
            tuple(signed(draw, axis, rank) for axis in shuffled(draw, range(rank))[:count])
            for rank in ranks
        )
        return (left[0], right[0]) if count == 1 and draw(chance(0.2)) else (left, right)

    def plainer(self, value: Any, call: Call) -> Iterator[Any]:
        if call.wiring and not isinstance(value, int):
            left, right = paired_axes(value, call.ranks)
            yield len(left)
            if value is not None:
                pairs = sorted(zip(left, right, strict=True))
                yield tuple(one for one, _ in pairs), tuple(other for _, other in pairs)

    def others(self, value: Any, call: Call) -> list[Any]:
        return [paired_axes(value, call.ranks)] if call.wiring else []

    def like(self, call: Call) -> list[Any]:
        if call.wiring is None:
            return [1, 0]
        left, right = call.wiring.operands
        shared = [label for label in call.wiring.reduced if label in left and label in right]
        return [1, 0, (tuple(map(left.index, shared)), tuple(map(right.index, shared)))]

    def with_axes(self, value: Any, call: Call, kept: Kept) -> Any:
        if call.wiring is None:
            return value
        left, right = map(renumbered, paired_axes(value, call.ranks), call.ranks, kept.operands)
        return (left, right) if isinstance(value, tuple) else len(left)

    def traits(self, name: str, value: Any, call: Call) -> Iterator[Trait]:
        number = f"~{name} number", f"{name} is a number"
        yield either(isinstance(value, tuple), (f"{name} pair", f"{name} is a pair"), number)

    def named_axes(self, value: Any) -> tuple[Any, ...]:
        return value if isinstance(value, tuple) else ()


def paired_axes(axes: Any, ranks: Ranks) -> tuple[Labels, Labels]:
    left, right = ranks
    if axes is None or isinstance(axes, int):
        count = 2 if axes is None else axes
        if not 0 <= count <= min(ranks):
            raise Malformed(f"axes={count} is out of range")
        return tuple(range(left - count, left)), tuple(range(count))
    if len(axes) != 2:
        raise Malformed("axes must be a number or a pair")
    pair = normal_axes(axes[0], left), normal_axes(axes[1], right)
    if len(pair[0]) != len(pair[1]):
        raise Malformed("the two lists of axes differ in length")
    return pair


def renumbered(axes: tuple[int, ...], rank: int, kept: list[int]) -> tuple[int, ...]:
    return tuple(
        kept.index(axis % rank) - len(kept) * (axis < 0) for axis in axes if axis % rank in kept
    )
