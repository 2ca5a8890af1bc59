"""The small Hypothesis strategies that all others are built on. The first value is the plainest."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TypeVar

from hypothesis import strategies as st

from fuzzspec.model.lengths import SIZE_INDEX, Length, Shape

T = TypeVar("T")
RANK_WEIGHTS = {0: 2, 1: 7, 2: 10, 3: 12, 4: 4, 5: 2, 6: 1, 7: 1}
DTYPE_WEIGHTS = {"float32": 10, "float64": 6} | dict.fromkeys(
    ["int32", "int64", "float16", "int8", "uint8"], 2
)


def weighted(*pairs: tuple[T, int]) -> st.SearchStrategy[T]:
    return st.sampled_from([option for option, weight in pairs for _ in range(weight)])


@cache
def below(limit: int) -> st.SearchStrategy[int]:
    # Unlike `integers`, it is even, and takes no constants from the modules that are imported.
    return st.sampled_from(range(limit))


@cache
def chance(probability: float) -> st.SearchStrategy[bool]:
    hits = round(200 * probability)
    return weighted((False, 200 - hits), (True, hits))


@cache
def dtypes_among(dtypes: tuple[str, ...]) -> st.SearchStrategy[str]:
    return weighted(*((dtype, DTYPE_WEIGHTS.get(dtype, 1)) for dtype in dtypes))


@cache
def ranks_among(ranks: tuple[int, ...], lowest: int) -> st.SearchStrategy[int]:
    allowed = [rank for rank in ranks if rank >= lowest] or [lowest]
    return weighted(*((rank, RANK_WEIGHTS[rank]) for rank in allowed))


def pick(draw: st.DrawFn, options: Sequence[T]) -> T:
    """As `sampled_from`, without the cost of a new strategy for each list."""
    return options[draw(below(len(options)))]


def shuffled(draw: st.DrawFn, items: Sequence[T]) -> list[T]:
    remaining = list(items)
    return [remaining.pop(draw(below(len(remaining)))) for _ in items[1:]] + remaining


def signed(draw: st.DrawFn, axis: int, rank: int) -> int:
    return axis - rank if draw(chance(0.3)) else axis


def narrower(draw: st.DrawFn, shape: Shape) -> Shape:
    """A shape that broadcasts to `shape`."""
    start = draw(below(len(shape) + 1)) if draw(chance(0.5)) else 0
    return tuple(1 if draw(chance(0.3)) else length for length in shape[start:])


@dataclass
class Room:
    """What the steps of one program may use."""

    ranks: tuple[int, ...]
    dtypes: tuple[str, ...]
    dtype: str  # That of most operands.
    feeding: bool = False  # The step feeds another, and so should give ordinary values.
    named: int = 0  # Sizes, so far.
    defined: dict[Length, Length] = field(default_factory=dict)  # Sizes that stand for others.

    def is_free(self, length: Length) -> bool:
        return length in SIZE_INDEX and length not in self.defined

    def new_sizes(self, count: int) -> Shape:
        self.named += count
        return tuple(f"n{index}" for index in range(self.named - count, self.named))
