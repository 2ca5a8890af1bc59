"""Draws from Hypothesis strategies, outside a test and from a seed."""

import random
from typing import Any, cast

from hypothesis.internal.conjecture.data import ConjectureData
from hypothesis.strategies import DrawFn, SearchStrategy
from hypothesis.strategies._internal.strategies import SampledFromStrategy


class _Unrecorded(ConjectureData):
    """Hypothesis records every choice in order to shrink it, at many times the cost of the draw.

    The engine shrinks cases itself, so here a choice is just the next number from the seed.
    """

    def __init__(self, seed: str) -> None:
        generator = random.Random(seed)
        super().__init__(random=generator)
        self._next = generator.random  # The one method whose stream never changes.

    def draw(self, strategy: SearchStrategy[Any], *_: Any, **__: Any) -> Any:
        if type(strategy) is SampledFromStrategy and not strategy._transformations:
            # Nearly every draw. It gives what `do_draw` would, in a fifth of the time.
            return strategy.elements[int(self._next() * len(strategy.elements))]
        return strategy.do_draw(self)

    def draw_integer(self, min_value: Any = None, max_value: Any = None, **_: Any) -> int:
        return min_value + int(self._next() * (max_value - min_value + 1))


def seeded(seed: str) -> DrawFn:
    """The `draw` of `st.composite`."""
    return cast(DrawFn, _Unrecorded(seed).draw)
