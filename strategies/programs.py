"""Programs: a last step, and the inputs and earlier steps that feed it.

A program is drawn from its end. Each operand is asked for by shape, so every chain is valid.
"""

from collections.abc import Callable

from msgspec.structs import replace

from fuzzspec.model.case import (
    INPUT_NAMES,
    STEP_NAMES,
    Case,
    Input,
    Length,
    Phase,
    Shape,
    Step,
)
from fuzzspec.model.dtypes import INEXACT, KIND
from fuzzspec.model.editing import with_compact_sizes
from fuzzspec.model.ops import BLANK_STEP, OPS
from fuzzspec.model.scope import Scope
from fuzzspec.strategies.calls import CallDrawer, Draft, spoiled
from fuzzspec.strategies.chooser import Chooser, weighted
from fuzzspec.strategies.dtypes import draw_cast, draw_dtype, real_floats
from fuzzspec.strategies.layouts import draw_layout, draw_offset_layout

Argument = str | int | float
LENGTHS = weighted((1, 13), (2, 4), (3, 2), (4, 1))
# Rewrites and fusion are what a compiler adds, so it gets more chains.
COMPILED_LENGTHS = weighted((1, 8), (2, 6), (3, 4), (4, 2))
FEEDERS = weighted(
    *(("reshape", 5), ("transpose", 4), ("flip", 1), ("take", 1), ("broadcast_to", 5)),
    *(("add", 4), ("multiply", 4), ("subtract", 2), ("negative", 1), ("full", 1)),
    *(("sum", 2), ("mean", 1), ("max", 1), ("min", 1), ("prod", 1), ("var", 1), ("cumsum", 1)),
    *(("tensordot", 1), ("matmul", 2), ("outer", 1), ("set_part", 1), ("add_part", 1)),
)
HIGHEST_RANK = 7


def draw_program(choose: Chooser, op: str, scope: Scope, *, compiled: bool = False) -> Case:
    """A case that ends in `op`, with its sizes and values still to be drawn."""
    return _Builder(choose, scope).program(op, COMPILED_LENGTHS if compiled else LENGTHS)


class _Builder:
    def __init__(self, choose: Chooser, scope: Scope) -> None:
        self.choose, self.scope, self.calls = choose, scope, CallDrawer(choose, scope)
        self.inputs: list[Input] = []
        self.steps: list[Step] = []
        self.shapes: dict[str, Shape] = {}
        self.dtypes, self.dtype, self.mixed = scope.dtypes, "", False
        self.spare_steps = 0

    def program(self, op: str, lengths: tuple[int, ...]) -> Case:
        choose, phase = self.choose, self._phase(op)
        if phase != "forward":
            self.dtypes = real_floats(self.dtypes)
        elif OPS[op].ordered:
            self.dtypes = tuple(name for name in self.dtypes if KIND[name] != "c") or self.dtypes
        self.dtype, self.mixed = draw_dtype(choose, self.dtypes), choose.chance(0.1)
        self.spare_steps = min(choose.pick(lengths), self.scope.max_steps) - 1
        draft = self.calls.draft(op)
        if phase == "forward" and self.scope.refusals and choose.chance(0.025):
            draft, self.spare_steps = spoiled(choose, draft), 0
        if len(draft[1]) == 2 and OPS[op].family != "write" and choose.chance(0.15):
            step, args = self._one_tensor_twice(draft)
        else:
            step, args = draft[0], self._arguments(*draft)
        if "dtype" in OPS[op].options and not step.dtype and choose.chance(0.15):
            step = replace(step, dtype=draw_cast(choose, self.dtypes, self.dtype, op))
        self._add(self._narrowed(step), args, ())
        sizes = (1,) * self.calls.named
        return with_compact_sizes(Case(tuple(self.inputs), tuple(self.steps), sizes, phase))

    def _phase(self, op: str) -> Phase:
        backward = self.scope.phases[1:]
        possible = backward and OPS[op].differentiable and real_floats(self.dtypes)
        return self.choose.pick(backward) if possible and self.choose.chance(0.25) else "forward"

    def _narrowed(self, step: Step) -> Step:
        allowed, op = self.scope.arguments, OPS[step.op]
        if allowed is None:
            return step
        unused = [name for name in op.options if name not in (*allowed, *op.required)]
        fixed = {name: self.choose.pick(values) for name, values in allowed.items() if values}
        return replace(step, **{name: getattr(BLANK_STEP, name) for name in unused}, **fixed)

    def _arguments(self, step: Step, shapes: list[Shape]) -> list[Argument]:
        if len(shapes) == 2 and self.spare_steps and self.choose.chance(0.5):
            second = self._second(step.op, shapes[1])  # So that either side gets the feeders.
            return [self._operand(shapes[0]), second]
        return [
            self._second(step.op, shape) if at == 1 else self._operand(shape)
            for at, shape in enumerate(shapes)
        ]

    def _second(self, op: str, shape: Shape) -> Argument:
        """The second operand, which for an elementwise op or a write can be a Python number."""
        takes_number = OPS[op].family in ("elementwise", "write") and self.scope.scalars
        if shape or not takes_number or self.dtype == "bool" or self.choose.chance(0.4):
            return self._operand(shape)
        numbers: tuple[int | float, ...] = (2, 3, 1, 0)
        numbers += (-1,) * (KIND[self.dtype] != "u") + (0.5,) * (self.dtype in INEXACT)
        return self.choose.pick(numbers)

    def _one_tensor_twice(self, draft: Draft) -> tuple[Step, list[Argument]]:
        """Both operands from one buffer: the same tensor, its transpose, or an overlapping view."""
        for _ in range(6):
            named = all(isinstance(length, str) for shape in draft[1] for length in shape)
            if named and len(draft[1]) == 2 and len(draft[1][0]) == len(draft[1][1]):
                break
            draft = self.calls.draft(draft[0].op)
        else:
            return draft[0], self._arguments(*draft)
        step, (left, right) = draft
        how = self.choose.pick(("same", "same", "transposed", "overlapping"))
        can_transpose = len(left) > 1 and "transpose" in self.scope.ops
        if how == "transposed" and can_transpose and self.scope.max_steps > 1:
            self.spare_steps = min(self.spare_steps, self.scope.max_steps - 2)
            first = self._operand(_unified(left, right[::-1]))
            return step, [first, self._add(Step("transpose"), [first], ())]
        shape = _unified(left, right)
        if how == "overlapping" and shape and "offset" in self.scope.strides:
            layout = draw_offset_layout(self.choose, len(shape))
            self.inputs = [
                Input(shape, self.dtype, layout=layout),
                Input(shape, self.dtype, overlaps="a"),
            ]
            return step, ["a", "b"]
        return step, [self._operand(shape)] * 2

    def _operand(self, shape: Shape) -> str:
        alike = [name for name, known in self.shapes.items() if known == shape]
        if alike and self.choose.chance(0.4):
            return self.choose.pick(alike)
        for _ in range(4 if self.spare_steps else 0):
            op = self.choose.pick(FEEDERS)
            draft = self._feeder(op, shape) if op in self.scope.ops else None
            if draft and all(len(needed) <= HIGHEST_RANK for needed in draft[1]):
                self.spare_steps -= 1
                return self._add(draft[0], self._arguments(*draft), shape)
        dtype = draw_dtype(self.choose, self.dtypes) if self.mixed and self.inputs else self.dtype
        layout = draw_layout(self.choose, len(shape), self.scope)
        self.inputs.append(Input(shape, dtype, layout=layout))
        name = INPUT_NAMES[len(self.inputs) - 1]
        self.shapes[name] = shape
        return name

    def _add(self, step: Step, args: list[Argument], shape: Shape) -> str:
        self.steps.append(replace(step, args=tuple(args)))
        name = STEP_NAMES[len(self.steps) - 1]
        self.shapes[name] = shape
        return name

    def _feeder(self, op: str, shape: Shape) -> Draft | None:
        """A call of `op` whose result has `shape`, if there is one."""
        feed: Callable[[str, Shape], Draft | None] = getattr(self, f"_from_{OPS[op].family}")
        return feed(op, shape)

    def _from_view(self, op: str, shape: Shape) -> Draft | None:
        if op == "reshape":
            return Step(op, shape=shape), [self.calls.regrouped(shape)]
        if op == "take":
            axis, longer = self._with_new_axis(shape)
            return Step(op, indices=self.choose.pick((0, -1)), axis=axis), [longer]
        if op == "flip":
            return (Step(op, axis=self.calls.axis(len(shape))), [shape]) if shape else None
        if len(shape) < 2:
            return None
        if not self.choose.chance(0.4):
            return Step(op), [shape[::-1]]
        order = tuple(self.choose.shuffled(range(len(shape))))
        return Step(op, axes=order), [tuple(shape[order.index(at)] for at in range(len(shape)))]

    def _from_broadcast(self, op: str, shape: Shape) -> Draft:
        return self.calls.broadcast_step(shape), [self.calls.narrower(shape)]

    def _from_constant(self, op: str, shape: Shape) -> Draft:
        value = self.choose.pick((1, 0) if self.dtype == "bool" else (1, 0, 2))
        return Step(op, shape=shape, fill_value=value, dtype=self.dtype), []

    def _from_elementwise(self, op: str, shape: Shape) -> Draft | None:
        if self.dtype == "bool" and op in ("subtract", "negative"):
            return None
        other = self.choose.pick(((), (), shape, self.calls.narrower(shape)))
        return Step(op), [shape] if op == "negative" else [shape, other]

    def _from_write(self, op: str, shape: Shape) -> Draft | None:
        return (self.calls.write_step(op, len(shape)), [shape, ()]) if shape else None

    def _from_reduction(self, op: str, shape: Shape) -> Draft | None:
        if op == "cumsum":
            return (Step(op, axis=self.calls.axis(len(shape))), [shape]) if shape else None
        if OPS[op].ordered and KIND[self.dtype] == "c":
            return None
        if 1 in shape:
            axis = shape.index(1)
            longer = (*shape[:axis], *self.calls.shape(1), *shape[axis + 1 :])
            return Step(op, axis=axis, keepdims=True), [longer]
        axis, longer = self._with_new_axis(shape)
        return Step(op, axis=axis), [longer]

    def _from_contraction(self, op: str, shape: Shape) -> Draft | None:
        if op == "outer":
            return (Step(op), [shape[:1], shape[1:]]) if len(shape) == 2 else None
        inner = self.calls.shape(1)
        if op == "matmul":
            right = inner + shape[-1:] if len(shape) > 1 else inner
            return Step(op), [(shape[:-1] if len(shape) > 1 else shape) + inner, right]
        split = self.choose.below(len(shape) + 1)
        return Step(op, axes=1), [shape[:split] + inner, inner + shape[split:]]

    def _with_new_axis(self, shape: Shape) -> tuple[int, Shape]:
        axis = self.choose.below(len(shape) + 1)
        return axis, shape[:axis] + self.calls.shape(1) + shape[axis:]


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
