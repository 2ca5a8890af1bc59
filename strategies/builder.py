"""Draws a program from its end. Each operand is asked for by shape, so every chain is valid."""

from typing import Any

from hypothesis.strategies import DrawFn

from fuzzspec.model.case import INPUT_NAMES, STEP_NAMES, Case, Input, Layout, Phase
from fuzzspec.model.dtypes import KIND
from fuzzspec.model.lengths import Shape
from fuzzspec.model.step import Argument, Step
from fuzzspec.model.wiring import Malformed
from fuzzspec.ops import OPS
from fuzzspec.ops.parts.declaration import Op
from fuzzspec.ops.parts.domains import ANY, Domain, Holding
from fuzzspec.ops.parts.drawing import Room, below, chance, dtypes_among, pick
from fuzzspec.ops.parts.index import shifted
from fuzzspec.ops.parts.shape_rules import Draft, giving
from fuzzspec.ops.shapes import COPY, TRANSPOSE
from fuzzspec.program.editing import with_compact_sizes, with_lengths_replaced
from fuzzspec.program.scope import Scope
from fuzzspec.strategies import feeders
from fuzzspec.strategies.forms import Form
from fuzzspec.strategies.layouts import draw_layout, draw_offset_layout
from fuzzspec.strategies.mistakes import spoiled
from fuzzspec.strategies.operands import Number, drawn_numbers, unified, with_one_whole
from fuzzspec.strategies.write_backs import WRITE_BACKS, WriteBack

HIGHEST_RANK = 7
TRIES = 4
# Past these no step is added, so that the operands still to come fit the limits of a case.
MOST_OPERANDS, MOST_SIZES, MOST_DEFINED = 12, 18, 160


class Builder:
    def __init__(
        self, draw: DrawFn, scope: Scope, room: Room, phase: Phase, spare_steps: int
    ) -> None:
        self.draw, self.scope, self.room, self.phase = draw, scope, room, phase
        self.spare_steps, self.dtype = spare_steps, room.dtype
        self.inputs: list[Input] = []
        self.steps: list[Step] = []
        self.reusable: dict[str, tuple[Shape, str]] = {}
        self.promised = 0  # Operands that have been asked for, less those that a step gives.
        self.mixed = False
        self.ready: Draft | None = None  # Of the last step's feeder, if that was drawn first.
        self.transposed = False  # Whether every input is.

    def program(self, op: Op, form: Form | None) -> Case:
        draw, draft, args = self.draw, self._last_draft(op, form), None
        self.mixed = form is None and draw(chance(0.1)) and not op.own
        if form and form.feeder and feeders.both_move(op, OPS[form.feeder]):
            draft = self._after(OPS[form.feeder], op, solid=form.solid)
            self.transposed = form.strains_indexing(op) and self.scope.permuted
        if not form and self.phase == "forward" and self.scope.refusals and draw(chance(0.025)):
            draft, self.spare_steps = spoiled(draw, op, draft), 0
        elif op.operands[:1] == op.operands[1:2] != () and (
            form.twice if form else draw(chance(0.15))
        ):
            draft, args = self._one_tensor_twice(op, draft)
        options, allowed = draft.options, self.scope.arguments
        if allowed is not None:
            options = {
                name: options[name] for name in (*allowed, *self.scope.always_given(op.name))
            }
            options |= {name: pick(draw, values) for name, values in allowed.items() if values}
        self._add(op, args or self._arguments(op, draft, self.dtype, form), options, ())
        case = Case(tuple(self.inputs), tuple(self.steps), (1,) * self.room.named, self.phase)
        for name, length in self.room.defined.items():
            case = with_lengths_replaced(case, {name: length})
        return with_compact_sizes(case)

    def _after(self, feeder: Op, op: Op, *, solid: bool) -> Draft:
        """From a feeder that is drawn first, as some of its calls give only one rank.

        What it moves has several axes, or its order would be no other than that in memory.
        """
        room, ranks = self.room, self.room.ranks
        room.named, room.ranks = 0, tuple(rank for rank in ranks if rank > 1) or (2,)
        first = self._last_draft(feeder)
        while solid and feeders.has_trivial_count(feeder, first.options):
            room.named = 0
            first = self._last_draft(feeder)
        plain = {
            k: x if k in feeder.required else feeder.defaults[k] for k, x in first.options.items()
        }
        if len(first.shapes) == 1 and self.draw(chance(0.6)):
            first = first._replace(options=plain)
        try:
            wiring = feeder.shapes.wiring(tuple(map(len, first.shapes)), first.options)
            room.ranks = (len(wiring.result),) if len(wiring.result) in self.scope.ranks else ranks
            draft = self._last_draft(op)
            if len(draft.shapes[0]) == len(wiring.result) and not wiring.ragged:
                self.ready = giving(first, wiring, draft.shapes[0], room)
            return draft
        except Malformed:
            return self._last_draft(op)
        finally:
            room.ranks = ranks

    def _last_draft(self, op: Op, form: Form | None = None) -> Draft:
        room, needs = self.room, form.number[0] + 1 if form and form.number else 0
        room.feeding, room.dtype, named = False, self.dtype, room.named
        while True:
            draft = op.shapes.draft(self.draw, room, op, None)
            if (
                draft
                and len(draft.shapes) >= needs
                and not (form and form.write and form.write.part != draft.options["index"])
                and not self.scope.is_too_new(op.name, draft.options)
            ):
                return draft
            room.named = named

    def _arguments(
        self, op: Op, draft: Draft, dtype: str, form: Form | None = None
    ) -> list[Argument]:
        draw, count = self.draw, len(draft.shapes)
        self.promised += count
        wanted = OPS[form.feeder] if form and form.feeder else self._undone_by(op, dtype)
        if op.reads in self.scope.ops and (
            wanted.name == op.reads if wanted else self.spare_steps > 1 and draw(chance(0.5))
        ):
            write = form.write if form and form.write else pick(draw, WRITE_BACKS)
            return self._written_back(op, draft, dtype, write)
        numbers: dict[int, Number] = {}
        if not form or form.number or form.feeder:
            numbers = drawn_numbers(draw, op, draft, dtype, self.scope, form and form.number)
        # Whichever operand comes first gets the feeders.
        tensors = [at for at in range(count) if at not in numbers]
        data = [at for at in tensors if not op.operands[at].steering_dtype] or tensors
        undoes = bool(wanted and wanted.name in op.undoes)
        first = (
            0
            if not data
            else data[0]
            if undoes or not (wanted or self.spare_steps)
            else pick(draw, data)
        )
        if numbers or undoes:
            draft = with_one_whole(op, draft, first, list(numbers))
        args: dict[int, Argument] = dict(numbers)
        for at in sorted(tensors, key=lambda at: at != first):
            if at not in args:
                args[at] = self._operand_of(op, draft, at, dtype, wanted if at == first else None)
                if undoes and at == first == 0:
                    args |= self._shared_with_the_feeder(op, str(args[at]))
        return [args[at] for at in range(count)]

    def _undone_by(self, op: Op, dtype: str) -> Op | None:
        if not (op.undoes and self.spare_steps and self.draw(chance(0.15))):
            return None
        other = OPS[pick(self.draw, op.undoes)]
        return (
            other
            if other in feeders.feeders_of(self.scope.ops, dtype, self.phase != "forward")
            else None
        )

    def _shared_with_the_feeder(self, op: Op, name: str) -> dict[int, Argument]:
        """As b is in (a + b) - b."""
        if op.family != "elementwise" or name not in STEP_NAMES or len(op.operands) != 2:
            return {}
        step = self.steps[STEP_NAMES.index(name)]
        alike = OPS[step.op].family == "elementwise" and len(step.args) == 2
        return (
            {1: step.args[1]}
            if alike and (isinstance(step.args[1], str) or op.operands[1].number)
            else {}
        )

    def _written_back(self, op: Op, draft: Draft, dtype: str, write: WriteBack) -> list[Argument]:
        """The operands of a write whose value is a part of an array. The index is the draft's."""
        draw, read, (whole, _, *shapes) = self.draw, OPS[op.reads], draft.shapes
        self.spare_steps = max(self.spare_steps - 2, 0)
        target = self._operand(whole, dtype, op)
        arrays = [self._operand_of(op, draft, at, dtype) for at in range(2, len(draft.shapes))]
        wiring = read.shapes.wiring((len(whole), *map(len, shapes)), draft.options)
        if wiring.ragged:
            return [target, self._input((), Holding(dtype)), *arrays]
        part, index = wiring.result_shape([whole, *shapes]), draft.options["index"]
        source = target if write.own else self._input(whole, Holding(dtype))
        options = {"index": shifted(index) if write.shifted else index}
        value = self._add(read, [source, *arrays], options, part, dtype)
        changes = [
            x for x in feeders.feeders_of(self.scope.ops, dtype, False)[:8] if feeders.is_update(x)
        ]
        if write.treatment == "added to" and changes:
            term = self._input(part, Holding(dtype))
            value = self._add(changes[0], [value, term], {}, part, dtype)
        elif write.treatment == "changed" and changes:
            value = self._add(
                pick(draw, changes), [value, self._operand(part, dtype, op)], {}, part, dtype
            )
        elif write.treatment == "copied" and COPY.name in self.scope.ops:
            value = self._add(COPY, [value], {}, part, dtype)
        return [target, value, *arrays]

    def _one_tensor_twice(self, op: Op, draft: Draft) -> tuple[Draft, list[Argument] | None]:
        """Both operands from one buffer: the same tensor, its transpose, or an overlapping view."""
        for _ in range(2 * TRIES):
            named = all(isinstance(length, str) for shape in draft.shapes for length in shape)
            if named and len(draft.shapes) == 2 and len(draft.shapes[0]) == len(draft.shapes[1]):
                break
            self.room.named = 0
            draft = self._last_draft(op)
        else:
            return draft, None
        (left, right), dtype = draft.shapes, self.dtype
        how = pick(self.draw, ("same", "same", "transposed", "overlapping"))
        can_transpose = len(left) > 1 and TRANSPOSE.name in self.scope.ops
        if how == "transposed" and can_transpose and self.scope.max_steps > 1:
            self.spare_steps = min(self.spare_steps, self.scope.max_steps - 2)
            shape = unified(left, right[::-1])
            first = self._operand(shape, dtype, op)
            return draft, [first, self._add(TRANSPOSE, [first], {}, shape[::-1], dtype)]
        shape = unified(left, right)
        if how == "overlapping" and shape and "offset" in self.scope.strides:
            layout = draw_offset_layout(self.draw, len(shape))
            self.inputs = [Input(shape, dtype, layout=layout), Input(shape, dtype, overlaps="a")]
            return draft, ["a", "b"]
        return draft, [self._operand(shape, dtype, op)] * 2

    def _operand_of(
        self, op: Op, draft: Draft, at: int, dtype: str, feeder: Op | None = None
    ) -> str:
        domain, shape = op.operands[at], draft.shapes[at]
        holding = domain.holding(draft.options, draft.shapes, dtype)
        if holding is None:
            return self._operand(
                shape, dtype, op, feeder, domain, source=draft.options.get("dtype")
            )
        # A mask can be any, and a step seldom gives what a cast cannot hold.
        may_be_fed = holding == Holding("bool") or not domain.is_cast
        fed = may_be_fed and self._fed(shape, holding.dtype, op, feeder, draft.options.get("dtype"))
        return fed or self._input(shape, holding)

    def _operand(
        self,
        shape: Shape,
        dtype: str,
        consumer: Op,
        feeder: Op | None = None,
        domain: Domain = ANY,
        source: str | None = None,
    ) -> str:
        alike = [name for name, known in self.reusable.items() if known == (shape, dtype)]
        if alike and not feeder and self.draw(chance(0.2 if self.spare_steps else 0.45)):
            return pick(self.draw, alike)
        if name := self._fed(shape, dtype, consumer, feeder, source):
            return name
        holding = Holding(dtype)
        if self.mixed and self.inputs:
            holding = Holding(self.draw(dtypes_among(self.room.dtypes)))
        if (
            domain.usual
            and KIND[holding.dtype] == "f"
            and self.draw(chance(0.2 if self.phase == "forward" else 0.85))
        ):
            holding = holding._replace(within=domain.usual)
        name = self._input(shape, holding)
        self.reusable[name] = shape, dtype
        return name

    def _fed(
        self, shape: Shape, dtype: str, consumer: Op, wanted: Op | None, source: str | None
    ) -> str:
        """The result of a new step, if there is room for one."""
        room, draw = self.room, self.draw
        if not (wanted or self.spare_steps) or self._is_full() or len(shape) > HIGHEST_RANK:
            return ""
        backward, group = self.phase != "forward", feeders.group_of(consumer)
        lists = feeders.weighted_feeders(self.scope.ops, dtype, backward, group)
        for _ in range(TRIES * bool(lists)):
            op = wanted or pick(draw, pick(draw, lists))
            takes = self._dtype_for(op, dtype, source if wanted else None)
            room.dtype = takes if feeders.gives_truth(op) else dtype
            if draft := self._feeder(op, shape):
                room.defined |= draft.defines
                self.promised -= 1
                self.spare_steps = max(self.spare_steps - 1, 0)
                # Some steps are kept back for the consumer's other operands.
                kept = (
                    draw(below(self.spare_steps))
                    if self.spare_steps > 2 and len(consumer.operands) > 1
                    else 0
                )
                self.spare_steps -= kept
                args = self._arguments(op, draft, takes)
                self.spare_steps += kept
                return self._add(op, args, draft.options, shape, dtype)
        return ""

    def _is_full(self) -> bool:
        defined = sum(len(str(length)) for length in self.room.defined.values())
        return (
            self.promised > MOST_OPERANDS or self.room.named > MOST_SIZES or defined > MOST_DEFINED
        )

    def _dtype_for(self, op: Op, gives: str, source: str | None) -> str:
        """Of the operands of a step that is to give some dtype."""
        converts = bool(op.operands) and not op.operands[0].is_cast
        if not (converts or feeders.gives_truth(op)):
            return gives
        kinds = op.kinds if KIND[gives] in "cb" else "biuf" if self.phase == "forward" else "f"
        dtypes = tuple(x for x in self.scope.dtypes if KIND[x] in kinds) or (gives,)
        usual = source if converts else self.dtype
        if usual in dtypes and usual != gives:
            return str(usual)
        return self.draw(dtypes_among(dtypes))

    def _feeder(self, op: Op, shape: Shape) -> Draft | None:
        """A call of `op` whose result has `shape`."""
        room = self.room
        room.feeding, named, ready, self.ready = True, room.named, self.ready, None
        if ready and not self.scope.is_too_new(op.name, ready.options):
            return ready
        for _ in range(2 * TRIES):
            draft = op.shapes.draft(self.draw, room, op, shape)
            fits = draft and all(len(needed) <= HIGHEST_RANK for needed in draft.shapes)
            if draft and fits and not self.scope.is_too_new(op.name, draft.options):
                return draft
            room.named = named
        return None

    def _input(self, shape: Shape, holding: Holding) -> str:
        layout = draw_layout(self.draw, len(shape), self.scope)
        if self.transposed and shape[1:] and not layout.order:
            layout = Layout(tuple(reversed(range(len(shape)))))
        self.inputs.append(
            Input(shape, holding.dtype, layout=layout, within=holding.within, made=holding.made)
        )
        return INPUT_NAMES[len(self.inputs) - 1]

    def _add(
        self, op: Op, args: list[Argument], options: dict[str, Any], shape: Shape, dtype: str = ""
    ) -> str:
        self.steps.append(op.step(args, None, **options))
        name = op.value_names(STEP_NAMES[len(self.steps) - 1])[0]
        self.reusable[name] = shape, dtype
        return name
