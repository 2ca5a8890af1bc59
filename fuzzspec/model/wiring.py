"""How an op connects the axes of its operands to those of its result, as einsum labels do.

Shapes, term counts, gradients of contractions and the shrinker's axis moves all read this.
"""

import string
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from fuzzspec.model.case import Step
from fuzzspec.model.ops import OPS

Labels = tuple[int, ...]
LETTERS = string.ascii_lowercase[8:] + string.ascii_lowercase[:8] + string.ascii_uppercase


class Malformed(Exception):
    """The step's options or shapes do not fit its operands."""


@dataclass(frozen=True)
class Wiring:
    operands: tuple[Labels, ...]
    result: tuple[Labels, ...]  # An axis merges its labels. With none, it has length 1.
    stretchy: frozenset[int] = frozenset()  # Labels along which a length of 1 broadcasts.

    @cached_property
    def kept(self) -> Labels:
        return tuple(label for axis in self.result for label in axis)

    @cached_property
    def reduced(self) -> Labels:
        labels = dict.fromkeys(label for operand in self.operands for label in operand)
        return tuple(label for label in labels if label not in self.kept)

    @cached_property
    def subscripts(self) -> str:
        operands = ",".join(spelled(labels) for labels in self.operands)
        return f"{operands}->{spelled(self.kept)}"

    def lengths(self, shapes: Sequence[Sequence[Any]]) -> dict[int, Any]:
        found: dict[int, Any] = {}
        for labels, shape in zip(self.operands, shapes, strict=True):
            for label, length in zip(labels, shape, strict=True):
                if found.get(label, 1) == 1:
                    found[label] = length
        return found


def spelled(labels: Labels) -> str:
    return "".join(LETTERS[label] for label in labels)


def normal_axes(axis: Any, rank: int) -> Labels:
    """Any form of `axis` as a tuple of non-negative axes, in the order given."""
    if axis is None:
        return tuple(range(rank))
    axes = axis if isinstance(axis, tuple) else (axis,)
    if not all(isinstance(one, int) and -rank <= one < rank for one in axes):
        raise Malformed(f"axis {axis} is out of range for rank {rank}")
    normal = tuple(one % rank for one in axes)
    if len(set(normal)) < len(normal):
        raise Malformed(f"axis {axis} repeats")
    return normal


@lru_cache(maxsize=4096)
def wiring_of(step: Step, ranks: tuple[int, ...]) -> Wiring:
    family = OPS[step.op].family
    if family == "contraction":
        return _contraction(step, ranks)
    if family == "elementwise":
        return _aligned(ranks, max(ranks))
    if family == "broadcast":
        return _aligned(ranks, len(step.shape or ()))
    if step.shape is not None:  # reshape and full: the result's axes owe nothing to an operand's.
        start = sum(ranks)
        fresh = range(start, start + len(step.shape))
        return Wiring(tuple(tuple(range(rank)) for rank in ranks), _single(fresh))
    labels = tuple(range(ranks[0]))
    if step.op == "transpose":
        order = labels[::-1] if step.axes is None else normal_axes(step.axes, ranks[0])
        if len(order) != ranks[0]:
            raise Malformed("axes do not match the operand")
        return Wiring((labels,), _single(order))
    chosen = normal_axes(step.axis, ranks[0])
    if family == "write":
        if ranks[1]:
            raise Malformed("the value written must be a scalar")
        return Wiring((labels, ()), _single(labels))
    if step.op in ("cumsum", "flip"):
        return Wiring((labels,), (labels,) if step.axis is None else _single(labels))
    result = [() if label in chosen else (label,) for label in labels]
    return Wiring((labels,), tuple(axis for axis in result if axis or step.keepdims))


def _single(labels: Sequence[int]) -> tuple[Labels, ...]:
    return tuple((label,) for label in labels)


def _aligned(ranks: tuple[int, ...], rank: int) -> Wiring:
    if max(ranks) > rank:
        raise Malformed("the operand has more axes than the shape")
    operands = tuple(tuple(range(rank - own, rank)) for own in ranks)
    return Wiring(operands, _single(range(rank)), frozenset(range(rank)))


def _contraction(step: Step, ranks: tuple[int, ...]) -> Wiring:
    if step.op == "einsum":
        return _einsum(step.subscripts or "", ranks)
    left, right = tuple(range(ranks[0])), tuple(range(ranks[0], sum(ranks)))
    if step.op == "outer":
        return Wiring((left, right), (left, right))
    if step.op == "kron":
        pairs = [
            tuple(side[axis] for side in (left, right) if len(side) >= -axis)
            for axis in range(-max(ranks), 0)
        ]
        return Wiring((left, right), tuple(pairs))
    if step.op == "matmul":
        return _matmul(*ranks)
    partner = dict(zip(*reversed(paired_axes(step, ranks)), strict=True))
    right = tuple(partner.get(axis, label) for axis, label in enumerate(right))
    free = [label for label in left + right if label not in partner.values()]
    return Wiring((left, right), _single(free))


def paired_axes(step: Step, ranks: tuple[int, ...]) -> tuple[Labels, Labels]:
    """The axes of each operand that tensordot, dot or inner contracts."""
    left, right = ranks
    if step.op != "tensordot":
        if not left or not right:
            return (), ()
        return (left - 1,), (max(right - 2, 0) if step.op == "dot" else right - 1,)
    axes = 2 if step.axes is None else step.axes
    if isinstance(axes, int):
        if not 0 <= axes <= min(ranks):
            raise Malformed(f"axes={axes} is out of range")
        return tuple(range(left - axes, left)), tuple(range(axes))
    if len(axes) != 2:
        raise Malformed("axes must be a number or a pair")
    pair = normal_axes(axes[0], left), normal_axes(axes[1], right)
    if len(pair[0]) != len(pair[1]):
        raise Malformed("the two lists of axes differ in length")
    return pair


def _matmul(left_rank: int, right_rank: int) -> Wiring:
    if not left_rank or not right_rank:
        raise Malformed("matmul takes no 0-d operand")
    batch = tuple(range(3, max(left_rank, right_rank, 2) + 1))
    row, inner, column = 0, 1, 2
    left = (*batch, row, inner)[-left_rank:]
    right = (*batch, inner, column)[-right_rank:] if right_rank > 1 else (inner,)
    result = [label for label in (*batch, row, column) if label in left + right]
    return Wiring((left, right), _single(result), frozenset(batch))


def _einsum(subscripts: str, ranks: tuple[int, ...]) -> Wiring:
    terms, arrow, output = subscripts.partition("->")
    written = terms.split(",")
    if len(written) != len(ranks):
        raise Malformed("the subscripts do not match the operands")
    spare = [letter for letter in LETTERS if letter not in subscripts]
    hidden = [
        rank - len(term.replace("...", "")) for term, rank in zip(written, ranks, strict=True)
    ]
    batch = "".join(spare[: max(*hidden, 0)])
    written = [
        term.replace("...", batch[len(batch) - count :])
        for term, count in zip(written, hidden, strict=True)
    ]
    if not arrow:
        once = [letter for letter in terms if letter.isalpha() and terms.count(letter) == 1]
        output = "..." + "".join(sorted(once))
    output, letters = output.replace("...", batch), "".join(written)
    if (
        tuple(map(len, written)) != ranks
        or not set(batch) <= set(output) <= set(letters) <= set(LETTERS)
        or len(set(output)) < len(output)
    ):
        raise Malformed("the subscripts do not match the operands")
    operands = tuple(tuple(map(LETTERS.index, term)) for term in written)
    stretchy = frozenset(map(LETTERS.index, letters))
    return Wiring(operands, _single([LETTERS.index(letter) for letter in output]), stretchy)
