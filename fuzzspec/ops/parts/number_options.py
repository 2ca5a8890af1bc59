"""The types of option that hold numbers."""

from collections.abc import Iterator, Sequence
from typing import Any

from hypothesis.strategies import DrawFn

from fuzzspec.model.dtypes import INEXACT
from fuzzspec.model.limits import INT64, LARGEST_AXIS, MOST_AXES
from fuzzspec.ops.parts.call import Call
from fuzzspec.ops.parts.checks import require, require_within
from fuzzspec.ops.parts.drawing import Room, below, chance, pick
from fuzzspec.ops.parts.options import NO_PROMOTION, Kept, Option, Ranks, Trait, either


class Count(Option):
    """A small whole number, which is 0 by default."""

    stored, default = int, 0

    def draw(self, draw: DrawFn, ranks: Ranks, room: Room) -> int:
        return 0 if room.feeding else pick(draw, (0, 0, 0, 1, 1, 2))

    def check(self, op: str, name: str, value: int) -> None:
        require_within(name, value, INT64 // 2)
        require(value >= 0, f"{name} is negative")

    def plainer(self, value: int, call: Call) -> range:
        return range(min(value, 2))

    def others(self, value: int, call: Call) -> list[int]:
        return [1]

    def traits(self, name: str, value: int, call: Call) -> Iterator[Trait]:
        yield either(value, (name, f"{name} is not 0"), (f"~no {name}", f"{name} is 0"))
        if value > 1:
            yield f"{name} above 1", f"{name} is above 1"


class Number(Option):
    """One of `choices`, plainest first. A typed case may have any from `lowest` up."""

    def __init__(
        self, *choices: Any, required: bool = False, lowest: int | None = None, most: int = 0
    ) -> None:
        super().__init__(required=required)
        self.choices, self.lowest, self.most = choices, lowest, most or LARGEST_AXIS
        self.default = None if required else choices[0]
        self.stored = int | float if any(isinstance(x, float) for x in choices) else int

    def draw(self, draw: DrawFn, ranks: Ranks, room: Room) -> Any:
        usable = [x for x in self.choices if room.dtype in INEXACT or not isinstance(x, float)]
        return usable[0] if not self.required and draw(chance(0.3)) else pick(draw, usable)

    def check(self, op: str, name: str, value: Any) -> None:
        require(abs(value) <= self.most, f"{name} is past the limit of {self.most:,}")
        require(self.lowest is None or value >= self.lowest, f"{name} is below {self.lowest}")

    def plainer(self, value: Any, call: Call) -> Sequence[Any]:
        return self.choices[: self.choices.index(value)] if value in self.choices else self.choices

    def others(self, value: Any, call: Call) -> Sequence[Any]:
        return self.choices[:6]

    def traits(self, name: str, value: Any, call: Call) -> Iterator[Trait]:
        if value == self.default:
            yield f"~no {name}", f"{name} is not given"
            return
        if not self.required:
            yield f"{name} given", f"{name} is given"
        if value <= 0:
            sign = "negative" if value else "zero"
            yield f"{sign} {name}", f"{name} is {sign}"
        else:
            yield f"~positive {name}", f"{name} is positive"
        if value != int(value):
            yield f"fractional {name}", f"{name} is no whole number"
        far = f"long {name}", f"{name} is beyond 1"
        yield either(abs(value) > 1, far, (f"~short {name}", f"{name} is not beyond 1"))


class Element(Number):
    """A number that becomes an element of the result."""

    def __init__(self, *choices: Any, required: bool = False) -> None:
        super().__init__(*choices, required=required, most=2**64)

    def draw(self, draw: DrawFn, ranks: Ranks, room: Room) -> Any:
        value = super().draw(draw, ranks, room)
        return value if room.dtype[0] not in "ub" or value is None else abs(value)

    def undefined(self, value: Any, call: Call) -> str | None:
        return None if call.holds(value) else NO_PROMOTION


class Position(Option):
    """An index that every axis with elements has, where no operand gives the indices."""

    stored = int

    def draw(self, draw: DrawFn, ranks: Ranks, room: Room) -> int | None:
        return None if ranks[1:] else pick(draw, (0, -1))

    def check(self, op: str, name: str, value: int) -> None:
        require_within(name, value, INT64 // 2)

    def without_operand(self, value: Any, call: Call, dropped: int) -> int:
        return 0


class Order(Option):
    """Of a norm."""

    stored = int | str
    _CHOICES = (None, 1, 2, "inf", "-inf", -1, 0, 3, "fro")

    def draw(self, draw: DrawFn, ranks: Ranks, room: Room) -> Any:
        return pick(draw, (None, 1, "inf", *self._CHOICES))

    def check(self, op: str, name: str, value: Any) -> None:
        known = value in self._CHOICES if isinstance(value, str) else abs(value) <= 16
        require(known, f'{name} is a whole number up to 16, "inf", "-inf" or "fro"')

    def plainer(self, value: Any, call: Call) -> Sequence[Any]:
        return self._CHOICES[: self._CHOICES.index(value) if value in self._CHOICES else None]

    def others(self, value: Any, call: Call) -> Sequence[Any]:
        return self._CHOICES

    def traits(self, name: str, value: Any, call: Call) -> Iterator[Trait]:
        if value is not None:
            yield f"{name} given", f"{name} is given"
        yield f"~{name} {value}", f"{name} is {value}"

    def has_gradient(self, value: Any) -> bool:
        return value != 0  # That is a count.

    def for_call(self, value: Any) -> Any:
        return float(value) if value in ("inf", "-inf") else value


class _ForEachAxis(Option):
    """An entry for each axis, of which `_ENTRIES` starts with the one that changes nothing."""

    names_axes = True
    _ENTRIES: tuple[Any, ...]

    def __init__(self) -> None:
        super().__init__(required=True)

    def check(self, op: str, name: str, value: tuple[Any, ...]) -> None:
        require(len(value) <= MOST_AXES, f"{name} lists {len(value):,} axes")
        require_within(name, value, LARGEST_AXIS)
        require("-" not in str(value), f"{name} is negative")

    def plainer(self, value: tuple[Any, ...], call: Call) -> Iterator[tuple[Any, ...]]:
        for at, entry in enumerate(value):
            known = entry in self._ENTRIES
            for plainer in self._ENTRIES[: self._ENTRIES.index(entry) if known else None]:
                yield *value[:at], plainer, *value[at + 1 :]

    def others(self, value: tuple[Any, ...], call: Call) -> list[tuple[Any, ...]]:
        return [(entry,) * len(value) for entry in self._ENTRIES[:4]]

    def with_axes(self, value: tuple[Any, ...], call: Call, kept: Kept) -> tuple[Any, ...]:
        skipped = len(call.shape) - len(value)
        return tuple(value[axis - skipped] for axis in kept.result if axis >= skipped)

    def traits(self, name: str, value: tuple[Any, ...], call: Call) -> Iterator[Trait]:
        changed = sum(entry != self._ENTRIES[0] for entry in value)
        none = f"idle {name}", f"{name} changes no axis"
        yield either(changed, (f"~{name} acts", f"{name} changes an axis"), none)


class Repetitions(_ForEachAxis):
    stored, _ENTRIES = tuple[int, ...], (1, 2, 3, 0)

    def draw(self, draw: DrawFn, ranks: Ranks, room: Room) -> tuple[int, ...]:
        count = max(ranks[0] + pick(draw, (0, 0, 0, -1, 1)), 1)
        reps, choices = [1] * count, (2, 2, 2, 3, 3, 1, 0)[: 5 if room.feeding else None]
        for _ in range(2):
            reps[draw(below(count))] = pick(draw, choices)
        return tuple(reps)

    def traits(self, name: str, value: tuple[int, ...], call: Call) -> Iterator[Trait]:
        yield from super().traits(name, value, call)
        if len(value) != call.ranks[0]:
            words = "more" if len(value) > call.ranks[0] else "fewer"
            yield f"{words} {name}", f"there are {words} {name} than axes"


class Widths(_ForEachAxis):
    stored = tuple[tuple[int, int], ...]
    _ENTRIES = ((0, 0), (0, 1), (1, 0), (1, 1), (0, 2), (2, 0), (2, 1), (1, 3), (5, 9))

    def draw(self, draw: DrawFn, ranks: Ranks, room: Room) -> tuple[Any, ...]:
        widths = [self._ENTRIES[0]] * ranks[0]
        for _ in range(2):
            widths[draw(below(ranks[0]))] = pick(draw, self._ENTRIES)
        return tuple(widths)

    def with_leading_axis(self, value: tuple[Any, ...]) -> tuple[Any, ...]:
        return self._ENTRIES[0], *value

    def traits(self, name: str, value: tuple[Any, ...], call: Call) -> Iterator[Trait]:
        yield from super().traits(name, value, call)
        for at, side in enumerate(("before", "after")):
            if any(pair[at] for pair in value):
                yield f"~padded {side}", f"an axis is padded {side} its elements"
        if any(max(pair) > 1 for pair in value):
            yield "wide padding", "the padding is wider than 1"
