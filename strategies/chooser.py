"""The one source of choices behind every drawing function.

Under `@given` the choices come from Hypothesis, which can then shrink them. The engine, which
shrinks cases itself, takes them from a seeded generator at a small part of the cost. Either way
the first alternative is the plainest.
"""

import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


class Chooser(ABC):
    @abstractmethod
    def below(self, limit: int) -> int:
        """A whole number from 0 up to, but not including, `limit`."""

    def pick(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]

    def chance(self, probability: float) -> bool:
        return self.below(200) >= 200 - 200 * probability

    def shuffled(self, items: Sequence[T]) -> list[T]:
        remaining = list(items)
        return [remaining.pop(self.below(len(remaining))) for _ in items]


class SeededChooser(Chooser):
    def __init__(self, seed: str) -> None:
        self._random = random.Random(seed).random  # The one method whose stream never changes.

    def below(self, limit: int) -> int:
        return int(self._random() * limit)

    def chance(self, probability: float) -> bool:
        return self._random() < probability


def weighted(*pairs: tuple[T, int]) -> tuple[T, ...]:
    """A table for `pick` that holds each option as often as its weight says."""
    return tuple(option for option, weight in pairs for _ in range(weight))
