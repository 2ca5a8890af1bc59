"""A case: inputs and a few steps, as plain data that round-trips through JSON.

Inputs are called a, b, c and so on by position, and the results of steps t1, t2 and so on.
Where an op has several results, each adds its own name, as in t1_mean.
"""

import math
from typing import Literal

from msgspec import Struct
from msgspec.structs import force_setattr

from fuzzspec.model.dtypes import KIND
from fuzzspec.model.lengths import Length, Shape, length_of
from fuzzspec.model.step import Step

Number = bool | int | float | str  # Text holds what JSON cannot: "nan", "-inf", "1+2j".
Phase = Literal["forward", "backward", "accumulate"]
Stride = Literal["dense", "offset", "step", "reversed", "zero"]
# What an input's values are made to be. "signed" mirrors its range below zero, as for an index.
Condition = Literal["nonzero", "sorted", "signed"]
BlockSize = Literal[0, 1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024]

PHASES: tuple[Phase, ...] = ("forward", "backward", "accumulate")
STRIDES: tuple[Stride, ...] = ("offset", "step", "reversed", "zero")
INPUT_NAMES = tuple("abcdefghijklmnopqrst")
STEP_NAMES = tuple(f"t{number}" for number in range(1, 17))
GRADIENT_BEFORE = 7  # What a gradient buffer holds before the accumulate phase adds to it.


class Data(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Immutable, hashable and strict about its fields."""


class Layout(Data, frozen=True):
    order: tuple[int, ...] = ()  # Axes from slowest to fastest in memory. Empty means C order.
    strides: tuple[Stride, ...] = ()  # One for each axis. Empty means all dense.

    def __post_init__(self) -> None:
        """One way to say each layout, so that C order is never taken for a transposed one."""
        if self.order == tuple(range(len(self.order))):
            force_setattr(self, "order", ())
        if set(self.strides) == {"dense"}:
            force_setattr(self, "strides", ())


class Recipe(Data, frozen=True):
    name: str
    seed: int = 0
    specials: tuple[tuple[int, str], ...] = ()  # Flat positions and the values put there.
    version: Literal[1] = 1


PLAIN_LAYOUT = Layout()
COUNTING = Recipe("counting")


class Input(Data, frozen=True):
    shape: Shape
    dtype: str
    values: Recipe | tuple[Number, ...] = COUNTING
    layout: Layout = PLAIN_LAYOUT
    overlaps: str | None = None  # An offset input whose buffer this one views, from its start.
    within: tuple[int | float, Length | float] | None = None  # Values wrap into this range.
    made: Condition | None = None
    constant: bool = False  # Its gradient is not asked for.

    def can_overlap(self, owner: "Input") -> bool:
        strides = owner.layout.strides
        alike = (owner.shape, owner.dtype, owner.overlaps) == (self.shape, self.dtype, None)
        return alike and "offset" in strides and "zero" not in strides


class Cotangent(Data, frozen=True):
    """What the backward pass starts from, for a first result of any shape."""

    values: Recipe = COUNTING
    layout: Literal["dense", "transposed", "step", "zero"] = "dense"

    def layout_for(self, rank: int) -> Layout:
        if self.layout == "transposed":
            return Layout(tuple(reversed(range(rank))))
        if self.layout == "step" and rank:
            return Layout((), tuple("dense" if at < rank - 1 else "step" for at in range(rank)))
        return PLAIN_LAYOUT  # A view with zero strides is made of a whole buffer.

    def as_input(self, shape: tuple[int, ...], dtype: str) -> Input:
        values = Recipe("constant", self.values.seed) if self.layout == "zero" else self.values
        return Input(shape, dtype, values, self.layout_for(len(shape)))


class Blocks(Data, frozen=True):
    """How generated GPU code divides its work. A size of 0 is left to the generator."""

    outer: BlockSize = 0  # Along the axes of the result.
    reduced: BlockSize = 0
    looped: bool = False  # Even a short reduced axis is taken block by block.


OWN_BLOCKS = Blocks()


class Case(Data, frozen=True):
    inputs: tuple[Input, ...]
    steps: tuple[Step, ...]
    sizes: tuple[int, ...] = ()  # The lengths that n0, n1 and so on stand for.
    phase: Phase = "forward"
    static: bool = True  # Whether lengths are constants of the graph.
    earlier: tuple["Case", ...] = ()  # Calls to make first, in the same process.
    returns: tuple[str, ...] = ()  # Results of earlier steps that are compared too.
    beside: tuple["Case", ...] = ()  # Other programs in the same compiled graph.
    cotangent: Cotangent | None = None  # None for the usual whole numbers, which are dense.
    large: bool = False  # The higher limits on its size apply.
    blocks: Blocks | None = None

    @property
    def op(self) -> str:
        return self.steps[-1].op

    def concrete(self, shape: Shape) -> tuple[int, ...]:
        return tuple([length_of(length, self.sizes) for length in shape])

    def size_of(self, shape: Shape) -> int:
        return math.prod(self.concrete(shape))

    def named_inputs(self) -> dict[str, Input]:
        return dict(zip(INPUT_NAMES, self.inputs, strict=False))

    def named_steps(self) -> dict[str, Step]:
        return dict(zip(STEP_NAMES, self.steps, strict=False))

    def differentiated(self) -> list[str]:
        """The inputs whose gradients follow the outputs."""
        inputs = self.named_inputs().items() if self.phase != "forward" else ()
        return [name for name, x in inputs if KIND[x.dtype] == "f" and not x.constant]

    def repeats_a_value(self) -> bool:
        names = [arg for step in self.steps for arg in step.args if isinstance(arg, str)]
        return len(set(names)) < len(names)

    def elements(self) -> int:
        return sum(self.size_of(operand.shape) for operand in self.inputs)


def step_behind(value: str) -> str:
    """The step that gives a value, or for an input its own name."""
    return value.partition("_")[0]
