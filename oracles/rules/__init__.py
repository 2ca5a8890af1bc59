"""The primitives' rules. Importing this package fills `RULES`."""

from fuzzspec.oracles.rules import (  # noqa: F401
    contractions,
    elementwise,
    extremes,
    functions,
    moves,
    products,
    spread,
    sums,
)
