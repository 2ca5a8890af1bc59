"""Which ops can give an operand, and how often each is asked to."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from fuzzspec.model.dtypes import INEXACT, KIND
from fuzzspec.ops import OPS
from fuzzspec.ops.parts.declaration import MOVING, Op
from fuzzspec.ops.parts.number_options import Number

COMMON = 3  # The weight from which an op counts as one that most programs use.
MOVES, ELEMENTWISE, COMBINING = GROUPS = range(3)
# The groups that feed an op of each group. Steps of one group fuse, and meet in rewrites.
_MIXES = {
    MOVES: (MOVES,) * 7 + (ELEMENTWISE,) * 2 + (COMBINING,),
    ELEMENTWISE: (ELEMENTWISE,) * 6 + (MOVES,) * 3 + (COMBINING,),
    COMBINING: (MOVES,) * 5 + (ELEMENTWISE,) * 3 + (COMBINING,) * 2,
}


def group_of(op: Op) -> int:
    if op.family in (*MOVING, "write", "constant"):
        return MOVES
    return ELEMENTWISE if op.family == "elementwise" else COMBINING


def both_move(consumer: Op, feeder: Op) -> bool:
    """Whether each only moves the elements of its one operand of data."""
    return all(op.family in MOVING and len(op.operands) == 1 for op in (consumer, feeder))


def has_trivial_count(op: Op, options: Mapping[str, Any]) -> bool:
    """Whether a number that it needs is 0 or 1, so that it gives nothing, or does nothing."""
    return any(isinstance(op.options[x], Number) and options[x] in (0, 1) for x in op.required)


def gives_truth(op: Op) -> bool:
    return op.results[0].dtype == "bool"


def is_update(op: Op) -> bool:
    """Whether it is arithmetic that models write as `x += y`."""
    return group_of(op) == ELEMENTWISE and op.feeds >= 2 * COMMON and len(op.operands) == 2


@cache
def feeders_of(ops: tuple[str, ...], dtype: str, backward: bool) -> tuple[Op, ...]:
    """Those that can give `dtype`, the most common first."""

    def can_give(op: Op) -> bool:
        if op.final or len(op.results) > 1 or op.results[0].dtype == "int64":
            return False
        if gives_truth(op):
            return dtype == "bool"
        stays = dtype in INEXACT or op.dtype not in ("average", "floating")
        return stays and KIND[dtype] in op.kinds and (op.differentiable or not backward)

    return tuple(sorted(filter(can_give, map(OPS.__getitem__, ops)), key=lambda op: -op.feeds))


@cache
def weighted_feeders(
    ops: tuple[str, ...], dtype: str, backward: bool, group: int
) -> list[list[Op]]:
    """Pick a list, and then an op from it."""
    usable = feeders_of(ops, dtype, backward)
    lists = [
        [op for op in usable if group_of(op) == own for _ in range(op.feeds)] for own in GROUPS
    ]
    return [lists[own] for own in _MIXES[group] if lists[own]]
