"""Programs: a last step, and the inputs and earlier steps that feed it.

A program is drawn from its end. Each operand is asked for by shape, so every chain is valid.
"""

from functools import cache

from hypothesis import strategies as st
from msgspec.structs import replace

from fuzzspec.model.case import INPUT_NAMES, STEP_NAMES, Case, Input, Phase
from fuzzspec.model.dtypes import INEXACT, KIND
from fuzzspec.model.lengths import Length, Shape
from fuzzspec.model.step import Argument, Step
from fuzzspec.ops import OPS
from fuzzspec.ops.parts.declaration import Op
from fuzzspec.ops.parts.domains import Bounds, Domain
from fuzzspec.ops.parts.drawing import Room, below, chance, dtypes_among, pick, weighted
from fuzzspec.ops.parts.shape_rules import Draft
from fuzzspec.ops.shapes import TRANSPOSE
from fuzzspec.program.editing import with_compact_sizes
from fuzzspec.program.scope import Scope
from fuzzspec.strategies.layouts import draw_layout, draw_offset_layout
from fuzzspec.strategies.mistakes import spoiled

LENGTHS = weighted((1, 13), (2, 4), (3, 2), (4, 1))
# Rewrites and fusion are what a compiler adds, so it gets more chains.
COMPILED_LENGTHS = weighted((1, 8), (2, 6), (3, 4), (4, 2))
HIGHEST_RANK = 7
TRIES = 4


@st.composite
def programs(draw: st.DrawFn, op: str, scope: Scope, *, compiled: bool = False) -> Case:
    """Cases that end in `op`, with their sizes and values still to be drawn."""
    declared = OPS[op]
    phase = _phase(draw, declared, scope)
    dtypes = _of_kinds(scope.dtypes, declared.kinds if phase == "forward" else "f") or scope.dtypes
    room = Room(scope.ranks, dtypes, draw(dtypes_among(dtypes)), scope.spellings)
    steps = min(draw(COMPILED_LENGTHS if compiled else LENGTHS), scope.max_steps)
    builder = _Builder(draw, scope, room, steps - 1)
    builder.add_last_step(declared, may_be_refused=phase == "forward" and scope.refusals)
    inputs = builder.inputs
    floats = [at for at, operand in enumerate(inputs) if KIND[operand.dtype] == "f"]
    if phase != "forward" and len(floats) > 1 and draw(chance(0.2)):
        at = pick(draw, floats)
        inputs[at] = replace(inputs[at], constant=True)
    return with_compact_sizes(Case(tuple(inputs), tuple(builder.steps), (1,) * room.named, phase))


def _phase(draw: st.DrawFn, op: Op, scope: Scope) -> Phase:
    backward = scope.phases[1:]
    possible = all([backward, op.differentiable, _of_kinds(scope.dtypes, "f")])
    return pick(draw, backward) if possible and draw(chance(0.25)) else "forward"


@cache
def _of_kinds(dtypes: tuple[str, ...], kinds: str) -> tuple[str, ...]:
    return tuple(dtype for dtype in dtypes if KIND[dtype] in kinds)


@cache
def _feeders(ops: tuple[str, ...], dtype: str) -> list[Op]:
    usable = [OPS[name] for name in ops if KIND[dtype] in OPS[name].kinds]
    return [op for op in usable for _ in range(op.feeds)]


class _Builder:
    def __init__(self, draw: st.DrawFn, scope: Scope, room: Room, spare_steps: int) -> None:
        self.draw, self.scope, self.room, self.spare_steps = draw, scope, room, spare_steps
        self.inputs: list[Input] = []
        self.steps: list[Step] = []
        self.shapes: dict[str, Shape] = {}  # Of the values that can be used again.
        self.mixed = draw(chance(0.1))

    def add_last_step(self, op: Op, may_be_refused: bool) -> None:
        draft = self._draft(op)
        args = None
        if may_be_refused and self.draw(chance(0.025)):
            draft, self.spare_steps = spoiled(self.draw, op, draft), 0
        elif op.operands[:1] == op.operands[1:2] != () and self.draw(chance(0.15)):
            draft, args = self._one_tensor_twice(op, draft)
        options, allowed = draft.options, self.scope.arguments
        if allowed is not None:
            options = {name: options[name] for name in (*allowed, *op.required)}
            options |= {name: pick(self.draw, values) for name, values in allowed.items() if values}
        self._add(op, args or self._arguments(op, draft), options, ())

    def _draft(self, op: Op) -> Draft:
        self.room.feeding = False
        draft = op.shapes.draft(self.draw, self.room, op, None)
        assert draft is not None
        return draft

    def _arguments(self, op: Op, draft: Draft) -> list[Argument]:
        count = len(draft.shapes)
        # Whichever operand comes first gets the feeders.
        start = self.draw(below(count)) if count > 1 and self.spare_steps else 0
        numbered = self._place_for_a_number(op, draft)
        args: dict[int, Argument] = {}
        for at in [*range(start, count), *range(start)]:
            domain, shape = op.operands[at], draft.shapes[at]
            bounds = domain.bounds(draft.options, draft.shapes)
            if at == numbered:
                args[at] = self._number()
            elif bounds or domain.steering_dtype:
                args[at] = self._input_in(domain, shape, bounds)
            else:
                args[at] = self._operand(shape)
        return [args[at] for at in range(count)]

    def _place_for_a_number(self, op: Op, draft: Draft) -> int | None:
        if not self.scope.scalars or self.room.dtype == "bool":
            return None
        places = [
            at
            for at, shape in enumerate(draft.shapes)
            if not shape and op.operands[at].number and (at or self.scope.numbers_first)
        ]
        return pick(self.draw, places[::-1]) if len(places) > 0 and self.draw(chance(0.6)) else None

    def _number(self) -> int | float:
        dtype = self.room.dtype
        numbers: tuple[int | float, ...] = (2, 3, 1, 0)
        return pick(self.draw, numbers + (-1,) * (KIND[dtype] != "u") + (0.5,) * (dtype in INEXACT))

    def _one_tensor_twice(self, op: Op, draft: Draft) -> tuple[Draft, list[Argument] | None]:
        """Both operands from one buffer: the same tensor, its transpose, or an overlapping view."""
        for _ in range(2 * TRIES):
            named = all(isinstance(length, str) for shape in draft.shapes for length in shape)
            if named and len(draft.shapes) == 2 and len(draft.shapes[0]) == len(draft.shapes[1]):
                break
            draft = self._draft(op)
        else:
            return draft, None
        left, right = draft.shapes
        how = pick(self.draw, ("same", "same", "transposed", "overlapping"))
        can_transpose = len(left) > 1 and TRANSPOSE.name in self.scope.ops
        if how == "transposed" and can_transpose and self.scope.max_steps > 1:
            self.spare_steps = min(self.spare_steps, self.scope.max_steps - 2)
            shape = _unified(left, right[::-1])
            first = self._operand(shape)
            return draft, [first, self._add(TRANSPOSE, [first], {}, shape[::-1])]
        shape, dtype = _unified(left, right), self.room.dtype
        if how == "overlapping" and shape and "offset" in self.scope.strides:
            layout = draw_offset_layout(self.draw, len(shape))
            self.inputs = [Input(shape, dtype, layout=layout), Input(shape, dtype, overlaps="a")]
            return draft, ["a", "b"]
        return draft, [self._operand(shape)] * 2

    def _operand(self, shape: Shape) -> str:
        alike = [name for name, known in self.shapes.items() if known == shape]
        if len(alike) > 0 and self.draw(chance(0.4)):
            return pick(self.draw, alike)
        feeders = _feeders(self.scope.ops, self.room.dtype) if self.spare_steps else []
        for _ in range(TRIES * bool(feeders)):
            op = pick(self.draw, feeders)
            if draft := self._feeder(op, shape):
                self.spare_steps -= 1
                return self._add(op, self._arguments(op, draft), draft.options, shape)
        name = self._input_in(Domain(), shape, None)
        self.shapes[name] = shape
        return name

    def _feeder(self, op: Op, shape: Shape) -> Draft | None:
        """A call of `op` whose result has `shape`."""
        room = self.room
        room.feeding, named = True, room.named
        for _ in range(2 * TRIES if len(shape) <= HIGHEST_RANK else 0):
            draft = op.shapes.draft(self.draw, room, op, shape)
            if draft and all(len(needed) <= HIGHEST_RANK for needed in draft.shapes):
                return draft
            room.named = named
        return None

    def _input_in(self, domain: Domain, shape: Shape, bounds: Bounds | None) -> str:
        dtype = domain.steering_dtype or self.room.dtype
        if self.mixed and self.inputs and not domain.steering_dtype:
            dtype = self.draw(dtypes_among(self.room.dtypes))
        layout = draw_layout(self.draw, len(shape), self.scope)
        self.inputs.append(Input(shape, dtype, layout=layout, within=bounds))
        return INPUT_NAMES[len(self.inputs) - 1]

    def _add(self, op: Op, args: list[Argument], options: dict[str, object], shape: Shape) -> str:
        self.steps.append(op.step(args, None, **options))
        name = op.value_names(STEP_NAMES[len(self.steps) - 1])[0]
        self.shapes[name] = shape
        return name


def _unified(left: Shape, right: Shape) -> Shape:
    """One shape that can stand for both: sizes that face each other become one size."""
    same: dict[Length, Length] = {}

    def root(length: Length) -> Length:
        return root(same[length]) if length in same else length

    for pair in zip(left, right, strict=True):
        one, other = map(root, pair)
        if one != other:
            same[other] = one
    return tuple(map(root, left))
