"""The primitives' rules. Importing this package fills `RULES`."""

from fuzzspec.oracles.rules import (  # noqa: F401
    choices,
    composites,
    contractions,
    creation,
    elementwise,
    extremes,
    functions,
    integers,
    jumps,
    moves,
    ordering,
    products,
    remainders,
    spread,
    sums,
)
