"""Shape rules. One function says how an op connects axes, and shapes are drawn from that."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from hypothesis.strategies import DrawFn, SearchStrategy, composite

from fuzzspec.model.lengths import Length, Shape, product_of
from fuzzspec.model.wiring import Malformed, Wiring, normal_axes, one_each
from fuzzspec.ops.parts.drawing import Room, below, chance, narrower, pick, ranks_among, shuffled
from fuzzspec.ops.parts.options import Lengths, Ranks

if TYPE_CHECKING:
    from fuzzspec.ops.parts.declaration import Op


class Draft(NamedTuple):
    """A call whose operands are still to be found."""

    options: dict[str, Any]
    shapes: list[Shape]
    defines: Mapping[Length, Length] = {}  # What sizes of its result have to stand for.


class ShapeRule:
    """`wire` takes the operands' ranks and the options that it names, or raises Malformed.

    `ranks` draws the operands' ranks. Without it the first operand has any rank from `lowest` up,
    which is about `loses` more than the result's, and the others are `alike` or 0-d.
    """

    def __init__(
        self,
        wire: Callable[..., Wiring],
        ranks: SearchStrategy[Ranks] | None = None,
        *,
        lowest: int = 0,
        loses: int = 0,
        alike: bool = True,
    ) -> None:
        self.wire, self.ranks = lru_cache(maxsize=1024)(wire), ranks
        self.lowest, self.loses, self.alike = lowest, loses, alike
        self._reads = wire.__code__.co_varnames[1 : wire.__code__.co_argcount]

    def wiring(self, ranks: Ranks, options: Mapping[str, Any]) -> Wiring:
        wiring = self.wire(ranks, **{key: options[key] for key in self._reads if key in options})
        if tuple(map(len, wiring.operands)) != ranks:
            raise Malformed("the ranks of the operands do not fit each other")
        return wiring

    def draft(self, draw: DrawFn, room: Room, op: "Op", result: Shape | None) -> Draft | None:
        """A call that NumPy accepts. None if it turned out not to be one, or to give `result`."""
        ranks = self._ranks(draw, room, op, result)
        return self._fitted(draw, room, self._options(draw, room, op, ranks), ranks, result)

    def _fitted(
        self, draw: DrawFn, room: Room, options: dict[str, Any], ranks: Ranks, result: Shape | None
    ) -> Draft | None:
        try:
            wiring = self.wiring(ranks, options)
        except Malformed:
            return None
        if result is not None and (len(result) != len(wiring.result) or wiring.ragged):
            return None
        lengths: dict[int, Length] = {
            labels[0]: length
            for at, (labels, length) in enumerate(zip(wiring.result, result or (), strict=False))
            if len(labels) == 1 and at not in wiring.resized
        }
        lengths.update(wiring.fixed)
        for label in dict.fromkeys(label for labels in wiring.operands for label in labels):
            if label not in lengths:
                (lengths[label],) = room.new_sizes(1)
        shapes = [[lengths[label] for label in labels] for labels in wiring.operands]
        for label in sorted(wiring.stretchy):
            sharing = [at for at, labels in enumerate(wiring.operands) if label in labels]
            if len(sharing) > 1 and draw(chance(0.25)):
                at = pick(draw, sharing)
                shapes[at][wiring.operands[at].index(label)] = 1
        draft = Draft(options, list(map(tuple, shapes)))
        return draft if result is None else giving(draft, wiring, result, room)

    def _ranks(self, draw: DrawFn, room: Room, op: "Op", result: Shape | None) -> Ranks:
        if self.ranks is not None:
            return draw(self.ranks)
        if result is None or draw(chance(0.5 if len(result) == 1 else 0.1)):  # Some ops flatten.
            rank = draw(ranks_among(room.ranks, self.lowest))
        else:
            rank = max(len(result) + self.loses, self.lowest)
        return (rank, *[rank * self.alike] * (pick(draw, op.arities) - 1))[: len(op.operands)]

    def _options(self, draw: DrawFn, room: Room, op: "Op", ranks: Ranks) -> dict[str, Any]:
        drawn = {name: x for name, x in op.options.items() if not isinstance(x, Lengths)}
        # With many options, chance alone would seldom leave them all out.
        plain = len(drawn) - len(op.required) > 3 and draw(chance(0.15))
        return {
            name: option.default
            if plain and not option.required
            else option.draw(draw, ranks, room)
            for name, option in drawn.items()
        }


def giving(draft: Draft, wiring: Wiring, result: Shape, room: Room) -> Draft | None:
    """Where it gives other lengths than those of `result`, those have to be free to follow."""
    defines: dict[Length, Length] = {}
    for wanted, given in zip(result, wiring.result_shape(draft.shapes), strict=True):
        if wanted != given:
            if not room.is_free(wanted) or result.count(wanted) > 1:
                return None
            defines[wanted] = given
    return draft._replace(defines=defines)


@composite
def operand_ranks(
    draw: DrawFn, table: Ranks, equal: float = 0.0, counts: tuple[int, ...] = (2,)
) -> Ranks:
    """`equal` is the added chance that an operand has the first one's rank."""
    first, others = pick(draw, table), range(pick(draw, counts) - 1)
    return first, *(first if draw(chance(equal)) else pick(draw, table) for _ in others)


class FromResult(ShapeRule):
    """A rule whose result can have any shape. `sources` draws operands' shapes that give it."""

    def __init__(
        self, wire: Callable[..., Wiring], sources: Callable[[DrawFn, Shape, int], Sequence[Shape]]
    ) -> None:
        super().__init__(wire)
        self.sources = sources

    def draft(self, draw: DrawFn, room: Room, op: "Op", result: Shape | None) -> Draft:
        if result is None:
            result = room.new_sizes(draw(ranks_among(room.ranks, 0)))
        shapes = list(self.sources(draw, result, pick(draw, op.arities)))
        names = [name for name, option in op.options.items() if isinstance(option, Lengths)]
        options = self._options(draw, room, op, tuple(map(len, shapes)))
        return Draft(options | dict.fromkeys(names, result), shapes)


def aligned(ranks: Ranks, shape: Shape | None = None) -> Wiring:
    rank = max(ranks) if shape is None else len(shape)
    if max(ranks) > rank:
        raise Malformed("the operand has more axes than the shape")
    operands = tuple(tuple(range(rank - own, rank)) for own in ranks)
    return Wiring(operands, one_each(range(rank)), frozenset(range(rank)), given=shape)


def _broadcastable(draw: DrawFn, result: Shape, count: int) -> list[Shape]:
    """Shapes that broadcast together to `result`. 0-d ones make room for Python numbers."""
    shapes = [result]
    for _ in range(count - 1):
        how = pick(draw, ("same", "same", "narrower", "narrower", "narrower", "0-d", "0-d"))
        shapes.append(result if how == "same" else () if how == "0-d" else narrower(draw, result))
    if count > 1 and len(shapes[1]) == len(result) and draw(chance(0.3)):  # Both stretch.
        pairs = zip(result, shapes[1], strict=True)
        shapes[0] = tuple(1 if n == other and draw(chance(0.4)) else n for n, other in pairs)
    return shuffled(draw, shapes)


def stated(ranks: Ranks, shape: Shape) -> Wiring:
    """The result's axes owe nothing to an operand's."""
    fresh = range(sum(ranks), sum(ranks) + len(shape))
    return Wiring(tuple(tuple(range(rank)) for rank in ranks), one_each(fresh), given=shape)


def _regrouped(draw: DrawFn, shape: Shape) -> Shape:
    """Another shape with the same elements."""
    lengths = list(shape)
    how = pick(draw, ("flatten", "merge", "unit", "reorder"))
    if how == "flatten":
        return (product_of(shape),)
    if how == "merge" and len(shape) > 1:
        at = draw(below(len(shape) - 1))
        lengths[at : at + 2] = [product_of(shape[at : at + 2])]
    elif how == "reorder" and len(shape) > 1:
        lengths.reverse()
    else:
        lengths.insert(draw(below(len(shape) + 1)), 1)
    return tuple(lengths)


class _Regrouping(FromResult):
    def draft(self, draw: DrawFn, room: Room, op: "Op", result: Shape | None) -> Draft:
        options, (source,), _ = super().draft(draw, room, op, result)
        if result is None and draw(chance(0.6)):  # Axes merge as well as split.
            return Draft(options | {"shape": source}, [options["shape"]])
        return Draft(options, [source])


def reduced(ranks: Ranks, axis: Any = None, keepdims: bool = False) -> Wiring:
    labels, chosen = tuple(range(ranks[0])), normal_axes(axis, ranks[0])
    result = [() if label in chosen else (label,) for label in labels]
    return Wiring((labels,), tuple(axis for axis in result if axis or keepdims))


def _scanned(ranks: Ranks, axis: int | None = None) -> Wiring:
    labels = tuple(range(ranks[0]))
    result = (labels,) if axis is None else one_each(labels)
    return Wiring((labels,), result, scanned=normal_axes(axis, ranks[0]))


def unchanged(ranks: Ranks, axis: Any = None) -> Wiring:
    normal_axes(axis, ranks[0])
    if any(ranks[1:]):
        raise Malformed("the other operands must be scalars")
    labels = tuple(range(ranks[0]))
    return Wiring((labels, *[()] * len(ranks[1:])), one_each(labels))


def _permuted(ranks: Ranks, axes: Any = None) -> Wiring:
    labels = tuple(range(ranks[0]))
    order = labels[::-1] if axes is None else normal_axes(axes, ranks[0])
    if len(order) != ranks[0]:
        raise Malformed("axes do not match the operand")
    return Wiring((labels,), one_each(order))


BROADCAST_TOGETHER = FromResult(aligned, _broadcastable)
BROADCAST_TO_SHAPE = FromResult(aligned, lambda draw, result, _: [narrower(draw, result)])
REGROUP_TO_SHAPE = _Regrouping(stated, lambda draw, result, _: [_regrouped(draw, result)])
CREATE = FromResult(stated, lambda *_: [])
REDUCE = ShapeRule(reduced, loses=1)
SCAN = ShapeRule(_scanned)
KEEP_SHAPE = ShapeRule(unchanged, lowest=1, alike=False)
PERMUTE = ShapeRule(_permuted, lowest=1)
