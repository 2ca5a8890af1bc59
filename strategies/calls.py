"""One call of each op: its options, and the shapes that its operands need."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace

from fuzzspec.model.case import PARTS, Length, Shape, Step, product_of
from fuzzspec.model.ops import OPS
from fuzzspec.model.scope import Scope
from fuzzspec.model.wiring import LETTERS
from fuzzspec.strategies.chooser import Chooser, weighted

Draft = tuple[Step, list[Shape]]
RANK_WEIGHTS = {0: 2, 1: 7, 2: 10, 3: 12, 4: 4, 5: 2, 6: 1, 7: 1}
FEW = weighted((0, 2), (1, 6), (2, 3), (3, 1))


class CallDrawer:
    def __init__(self, choose: Chooser, scope: Scope) -> None:
        self.choose, self.scope, self.named = choose, scope, 0

    def draft(self, op: str) -> Draft:
        drawer: Callable[[str], Draft] = getattr(self, f"_{op}", None) or getattr(
            self, f"_{OPS[op].family}"
        )
        return drawer(op)

    def shape(self, rank: int) -> Shape:
        """New named sizes."""
        self.named += rank
        return tuple(f"n{index}" for index in range(self.named - rank, self.named))

    def rank(self, lowest: int = 0) -> int:
        ranks = [rank for rank in self.scope.ranks if rank >= lowest] or [lowest]
        position = self.choose.below(sum(RANK_WEIGHTS[rank] for rank in ranks))
        for rank in ranks:
            position -= RANK_WEIGHTS[rank]
            if position < 0:
                break
        return rank

    def signed(self, axis: int, rank: int) -> int:
        return axis - rank if self.choose.chance(0.3) else axis

    def axis(self, rank: int) -> int:
        return self.signed(self.choose.below(rank), rank)

    def narrower(self, shape: Shape) -> Shape:
        """A shape that broadcasts to `shape`."""
        start = self.choose.below(len(shape) + 1) if self.choose.chance(0.5) else 0
        return tuple(1 if self.choose.chance(0.3) else length for length in shape[start:])

    def regrouped(self, shape: Shape) -> Shape:
        """Another shape with the same elements."""
        lengths = list(shape)
        how = self.choose.pick(("flatten", "merge", "unit", "reorder"))
        if how == "flatten":
            return (product_of(shape),)
        if how == "merge" and len(shape) > 1:
            at = self.choose.below(len(shape) - 1)
            lengths[at : at + 2] = [product_of(shape[at : at + 2])]
        elif how == "reorder" and len(shape) > 1:
            lengths.reverse()
        else:
            lengths.insert(self.choose.below(len(shape) + 1), 1)
        return tuple(lengths)

    def broadcast_step(self, shape: Shape) -> Step:
        via = self.choose.pick((None, *self.scope.spellings))
        return Step("broadcast_to", shape=shape, via=via)

    def write_step(self, op: str, rank: int) -> Step:
        return Step(op, axis=self.choose.below(rank), part=self.choose.pick(tuple(PARTS)))

    def _reduction(self, op: str) -> Draft:
        rank, declared = self.rank(), OPS[op]
        options: dict[str, Any] = {"axis": self._reduced_axes(rank, declared.one_axis)}
        if "keepdims" in declared.options:
            options["keepdims"] = self.choose.chance(0.3)
        if "ddof" in declared.options:
            options["ddof"] = self.choose.pick((0, 0, 0, 1, 1, 2))
        return Step(op, **options), [self.shape(rank)]

    def _reduced_axes(self, rank: int, one_axis: bool) -> int | tuple[int, ...] | None:
        if not one_axis and self.choose.chance(0.05):
            return ()
        if not rank or not self.choose.chance(0.7 if one_axis else 0.8):
            return None
        if one_axis or not self.choose.chance(0.55 if rank > 1 else 0.2):
            return self.axis(rank)
        axes = self.choose.shuffled(range(rank))[: self.choose.pick((1, 2, 2, 2, 3, rank))]
        if not self.choose.chance(0.4):
            axes.sort()
        return tuple(self.signed(axis, rank) for axis in axes)

    def _elementwise(self, op: str) -> Draft:
        shape = self.shape(self.rank())
        if op == "negative":
            return Step(op), [shape]
        first = self.narrower(shape) if self.choose.chance(0.3) else shape
        pair = [first, self.narrower(shape) if self.choose.chance(0.7) else shape]
        return Step(op), self.choose.shuffled(pair)

    def _broadcast(self, op: str) -> Draft:
        shape = self.shape(self.rank())
        return self.broadcast_step(shape), [self.narrower(shape)]

    def _write(self, op: str) -> Draft:
        rank = self.rank(1)
        return self.write_step(op, rank), [self.shape(rank), ()]

    def _view(self, op: str) -> Draft:
        shape = self.shape(self.rank(1))
        options: dict[str, Any] = {"axis": self.axis(len(shape))}
        if op == "reshape":
            options = {"shape": self.regrouped(shape)}
        elif op == "transpose":
            options = {"axes": tuple(self.choose.shuffled(range(len(shape))))}
        elif op == "take":
            options["indices"] = self.choose.pick((0, -1))
        return Step(op, **options), [shape]

    def _constant(self, op: str) -> Draft:
        dtype = self.choose.pick(self.scope.dtypes)
        return Step(op, shape=self.shape(self.rank()), fill_value=1, dtype=dtype), []

    def _tensordot(self, op: str) -> Draft:
        shared = self.shape(self.choose.pick(FEW))
        left, right = self.shape(self.choose.pick(FEW)), self.shape(self.choose.pick(FEW))
        if not self.choose.chance(0.6):
            axes = None if len(shared) == 2 and self.choose.chance(0.3) else len(shared)
            return Step(op, axes=axes), [left + shared, shared + right]
        shapes = [tuple(self.choose.shuffled(side + shared)) for side in (left, right)]
        lists = [tuple(self.signed(s.index(name), len(s)) for name in shared) for s in shapes]
        if len(shared) == 1 and self.choose.chance(0.2):
            return Step(op, axes=(lists[0][0], lists[1][0])), shapes
        return Step(op, axes=tuple(lists)), shapes

    def _dot(self, op: str) -> Draft:
        ranks = [self.choose.pick((1, 1, 1, 2, 2, 2, 2, 3, 0, 4)) for _ in range(2)]
        left, right = self.shape(ranks[0]), list(self.shape(ranks[1]))
        if left and right:
            right[max(len(right) - 2, 0) if op == "dot" else -1] = left[-1]
        return Step(op), [left, tuple(right)]

    _inner = _dot

    def _matmul(self, op: str) -> Draft:
        batch = self.shape(self.choose.pick((0, 0, 0, 1, 1, 2, 3)))
        rows, inner, columns = self.shape(3)
        batches = [self.narrower(batch) if self.choose.chance(0.4) else batch for _ in range(2)]
        left = (inner,) if self.choose.chance(0.15) else (*batches[0], rows, inner)
        right = (inner,) if self.choose.chance(0.15) else (*batches[1], inner, columns)
        return Step(op), [left, right]

    def _outer(self, op: str) -> Draft:
        return Step(op), [self.shape(self.choose.pick((1, 1, 1, 1, 2, 0))) for _ in range(2)]

    def _kron(self, op: str) -> Draft:
        rank = self.choose.pick((1, 2, 2, 2, 3, 3, 0, 4))
        other = self.choose.pick((1, 2, 3, 0)) if self.choose.chance(0.45) else rank
        return Step(op), [self.shape(rank), self.shape(other)]

    def _einsum(self, op: str) -> Draft:
        names = self.shape(self.choose.pick((1, 2, 2, 3, 3, 3, 4, 5)))
        letter: dict[Length, str] = dict(zip(names, LETTERS, strict=False))
        shapes = [self._einsum_operand(names) for _ in range(self.choose.pick((1, 2, 2, 2, 2, 3)))]
        used = [name for name in names if any(name in shape for shape in shapes)]
        kept = self.choose.shuffled([name for name in used if self.choose.chance(0.55)])
        terms = ["".join(letter[name] for name in shape) for shape in [*shapes, tuple(kept)]]
        if self.choose.chance(0.12):
            batch = self.shape(self.choose.pick((1, 2)))
            shapes = [self.narrower(batch) + shape for shape in shapes]
            terms = ["..." + term for term in terms]
        output = "" if self.choose.chance(0.12) else "->" + terms[-1]
        return Step(op, subscripts=",".join(terms[:-1]) + output), shapes

    def _einsum_operand(self, names: Sequence[Length]) -> Shape:
        shape = self.choose.shuffled(names)[: self.choose.pick((1, 2, 2, 2, 3, 3, 0))]
        if shape and self.choose.chance(0.12):  # A diagonal.
            shape.insert(self.choose.below(len(shape) + 1), self.choose.pick(shape))
        return tuple(shape)


def spoiled(choose: Chooser, draft: Draft) -> Draft:
    """The call with one mistake in it, so that NumPy refuses it."""
    step, shapes = draft
    rank = len(shapes[0]) if shapes else 0
    if OPS[step.op].family == "reduction" and rank:
        repeated = [] if OPS[step.op].one_axis else [(0, 0), (0, -rank)]
        mistakes: list[int | tuple[int, ...]] = [rank, -rank - 1, *repeated]
        return replace(step, axis=choose.pick(mistakes)), shapes
    other = step.shape if step.op == "broadcast_to" else shapes[-1] if len(shapes) > 1 else ()
    shared = [name for name in shapes[0] if name != 1 and name in (other or ())] if shapes else []
    if not shared:
        return draft
    name = choose.pick(shared)
    first, rest = choose.pick(((2, 3), (3, 2), (1, 2), (2, 1), (0, 2)))

    def fixed(shape: Shape, length: int) -> Shape:
        return tuple(length if one == name else one for one in shape)

    step = replace(step, shape=step.shape and fixed(step.shape, rest))
    return step, [fixed(shapes[0], first), *(fixed(shape, rest) for shape in shapes[1:])]
