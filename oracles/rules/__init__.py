"""The primitives' rules. Importing this package fills `RULES`."""

from fuzzspec.oracles.rules import (
    contractions,
    elementwise,
    extremes,
    moves,
    products,
    spread,
    sums,
)

__all__ = ["contractions", "elementwise", "extremes", "moves", "products", "spread", "sums"]
