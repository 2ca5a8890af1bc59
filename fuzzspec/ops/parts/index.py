"""What stands between square brackets, as an option and as a wiring.

It is written as in Python, with `i` for the next operand as an array of indices and `m` for it
as a mask: "1:,...,none,i".
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from hypothesis.strategies import DrawFn

from fuzzspec.model.lengths import Shape, sliced
from fuzzspec.model.limits import LONGEST_SUBSCRIPTS
from fuzzspec.model.wiring import Labels, Malformed, Wiring
from fuzzspec.ops.parts.call import Call
from fuzzspec.ops.parts.checks import require
from fuzzspec.ops.parts.domains import Domain, Holding, Options, positions_in
from fuzzspec.ops.parts.drawing import Room, below, chance, pick
from fuzzspec.ops.parts.options import Kept, Option, Ranks, Trait

ARRAYS = ("i", "m")
_NUMBER = r"(0|-?[1-9]\d{0,5})"
_ITEM = re.compile(
    rf"\.\.\.|none|i|m|{_NUMBER}|{_NUMBER}?:{_NUMBER}?(:-?[1-9]\d{{0,5}})?", re.ASCII
)
# Plainest first.
_SLICES = (
    ":",
    "1:",
    ":-1",
    ":1",
    "-1:",
    "::2",
    "::-1",
    "1:-1",
    "1::2",
    "2:",
    "-3:",
    ":9",
    "2:5",
    "::3",
    "-2::-2",
    "2:1",
)
_COMMON = (":", "1:", ":-1", "1:", ":-1", "::2")
_TWINS = {"1:": ":-1", ":1": "-1:", "2:": ":-2", "0": "-1"}
_TWINS |= {twin: item for item, twin in _TWINS.items()}


def key_of(index: str, arrays: Sequence[Any]) -> tuple[Any, ...]:
    left = iter(arrays)
    return tuple(next(left) if item in ARRAYS else _value(item) for item in index.split(","))


def index_source(index: str, arrays: Sequence[str]) -> str:
    left = iter(arrays)
    return ", ".join(next(left) if x in ARRAYS else x.capitalize() for x in index.split(","))


def index_text(key: Sequence[Any], arrays: Iterator[str]) -> str:
    """The reverse of `key_of`. `arrays` gives the letter of each array in turn."""

    def text(item: Any) -> str:
        if isinstance(item, slice):
            ends = ("" if end is None else str(end) for end in (item.start, item.stop, item.step))
            return ":".join(ends).removesuffix(":")
        if item is None or item is Ellipsis:
            return "none" if item is None else "..."
        return str(item) if isinstance(item, int) else next(arrays)

    return ",".join(map(text, key))


def has_new_axis_or_ellipsis(index: str) -> bool:
    return not {"none", "..."}.isdisjoint(index.split(","))


def shifted(index: str) -> str:
    """Another part with the same shape."""
    return ",".join(_TWINS.get(item, item) for item in index.split(","))


@lru_cache(maxsize=256)
def _value(item: str) -> Any:
    if ":" in item:
        return slice(*(int(end) if end else None for end in item.split(":")))
    return {"...": Ellipsis, "none": None}[item] if item in ("...", "none") else int(item)


def _placed(index: str, rank: int, arrays: Ranks) -> list[tuple[str, Labels]]:
    """Each item with the axes that it takes. What is left out is spelled as whole slices."""
    items = index.split(",")
    if sum(item in ARRAYS for item in items) != len(arrays) or items.count("...") > 1:
        raise Malformed("the index does not match the operands")
    counts = {"none": 0, "...": 0, "m": sum(arrays)}
    rest = rank - sum(counts.get(item, 1) for item in items)
    if rest < 0 or ("m" in items and (len(arrays) > 1 or not arrays[0])):
        raise Malformed("the index does not fit the operand")
    at = items.index("...") if "..." in items else len(items)
    placed, axis = [], 0
    for item in [*items[:at], *[":"] * rest, *items[at + 1 :]]:
        placed.append((item, tuple(range(axis, axis + counts.get(item, 1)))))
        axis += counts.get(item, 1)
    return placed


def part_wiring(ranks: Ranks, index: str) -> Wiring:
    """The operands are an array and then those of the index."""
    rank, arrays = ranks[0], ranks[1:]
    placed = _placed(index, rank, arrays)
    integers = any(isinstance(x, int) for x in key_of(index, [""] * len(arrays)))
    if (arrays and integers) or (arrays[1:] and not all(arrays)):
        raise Malformed("frameworks differ on where an integer beside an array puts its axes")
    shared = tuple(range(rank, rank + max(arrays, default=0)))
    masked = [axes for item, axes in placed if item == "m"]
    gathered = masked or [(label,) for label in shared]
    kept = [(item, axes) for item, axes in placed if ":" in item or item == "none"]
    places = [at for at, (item, _) in enumerate(placed) if item in ARRAYS]
    apart = re.search(r"i,.+,i", index) is not None
    at = places[0] if places and not apart else 0
    kept[at:at] = [(":", axes) for axes in gathered]
    resized = {
        at: partial(sliced, part=_value(item))
        for at, (item, _) in enumerate(kept)
        if item not in (":", "none")
    }
    own = masked or [shared[len(shared) - count :] for count in arrays]
    return Wiring(
        (tuple(range(rank)), *own),
        tuple(axes for _, axes in kept),
        frozenset(() if masked else shared),
        resized=resized,
        ragged=bool(masked),
    )


@dataclass(frozen=True)
class Subscript(Domain):
    """The operand that an `i` or an `m` stands for."""

    nth: int = 0
    kinds: str = "bi"
    steering_dtype = "int64"

    def holding(self, options: Options, shapes: Sequence[Shape], dtype: str) -> Holding:
        index = options["index"]
        ranks = tuple(map(len, shapes[len(shapes) - array_count(index) :]))
        taken = [x for x in _placed(index, len(shapes[0]), ranks) if x[0] in ARRAYS]
        item, axes = taken[self.nth]
        return Holding("bool") if item == "m" else positions_in(shapes[0][axes[0]])


def array_count(index: str) -> int:
    return sum(item in ARRAYS for item in index.split(","))


def arrays_of(call: Call) -> Sequence[Any]:
    return call.operands[len(call.operands) - array_count(call.step.index) :]


class IndexOption(Option):
    stored, names_axes, for_numpy = str, True, False

    def __init__(self, *, arrays: float) -> None:
        """`arrays` is the chance that it has some."""
        super().__init__(required=True)
        self.arrays = arrays

    def draw(self, draw: DrawFn, ranks: Ranks, room: Room) -> str:
        rank = ranks[0]
        if draw(chance(self.arrays)):
            items = [pick(draw, (":", ":", ":", "1:", "::2")) for _ in range(draw(below(rank)))]
            items.append("m" if not room.feeding and draw(chance(0.25)) else "i")
            if items[-1] == "i" and len(items) > 1 and draw(chance(0.4)):
                items[draw(below(len(items) - 1))] = "i"
            return ",".join(items)
        if draw(chance(0.2)):
            return pick(draw, (":", ":", ":", "..."))
        tables = (_COMMON, _COMMON, _COMMON, _SLICES, _SLICES, ("0", "-1", "1"))
        items = [pick(draw, pick(draw, tables)) for _ in range(1 + draw(below(rank)))]
        for extra in ("none", "..."):
            if draw(chance(0.12)):
                items.insert(draw(below(len(items) + 1)), extra)
        return ",".join(items)

    def check(self, op: str, name: str, value: str) -> None:
        require(len(value) <= LONGEST_SUBSCRIPTS, f"{name} is longer than {LONGEST_SUBSCRIPTS}")
        wellformed = all(map(_ITEM.fullmatch, value.split(",")))
        require(wellformed, f'{value!r} is no {name}: write one such as "1:,...,none,i"')

    def undefined(self, value: str, call: Call) -> str | None:
        fits = all((x.dtype == "bool") == ("m" in value) for x in arrays_of(call))
        return None if fits else "an i stands for integers, and an m for bool"

    def plainer(self, value: str, call: Call) -> Iterator[str]:
        items = value.split(",")
        for at, item in enumerate(items):
            if items[1:] and (item in ("none", "...") or (item, at) == (":", len(items) - 1)):
                yield ",".join(items[:at] + items[at + 1 :])
            simple = _SLICES[: _SLICES.index(item) if item in _SLICES else None][:7]
            for other in (
                () if item in (*ARRAYS, "none", "0") else simple if ":" in item else ("0", ":")
            ):
                yield ",".join([*items[:at], other, *items[at + 1 :]])

    def others(self, value: str, call: Call) -> list[str]:
        return [shifted(value), ":", "1:", "::2", "0"] if not array_count(value) else []

    def with_axes(self, value: str, call: Call, kept: Kept) -> str:
        if call.wiring is None:
            return value
        ranks, left = tuple(len(x.shape) for x in arrays_of(call)), set(kept.operands[0])
        items = [
            x for x, axes in _placed(value, call.ranks[0], ranks) if left & {*axes} or not axes
        ]
        while items[1:] and items[-1] == ":":
            items.pop()
        return ",".join(items) or "..."

    def with_leading_axis(self, value: str) -> str:
        return f":,{value}"

    def without_operand(self, value: str, call: Call, dropped: int) -> str:
        items, nth = value.split(","), dropped - len(call.operands) + array_count(value)
        places = [at for at, item in enumerate(items) if item in ARRAYS]
        return ",".join(":" if nth >= 0 and at == places[nth] else x for at, x in enumerate(items))

    def traits(self, name: str, value: str, call: Call) -> Iterator[Trait]:
        key = key_of(value, [""] * array_count(value))
        steps = [item.step for item in key if isinstance(item, slice) and item.step]
        holds = {
            "a mask": "m" in value,
            "an index array": "i" in value,
            "two index arrays": value.count("i") > 1,
            "a new axis": None in key,
            "an ellipsis": "..." in value,
            "an integer": any(isinstance(item, int) for item in key),
            "a step": bool(steps),
            "a backward step": min(steps, default=0) < 0,
            "a partial slice": any(isinstance(x, slice) and x != slice(None) for x in key),
        }
        yield from ((f"index with {x}", f"the index has {x}") for x in holds if holds[x])
        if not any(holds.values()):
            yield "whole index", "the index takes everything"
        if not array_count(value):
            yield "~basic index", "the index has no array"
