"""A case: inputs and a few steps, as plain data that round-trips through JSON.

Inputs are called a, b, c and so on by position, and the results of steps t1, t2 and so on.
"""

import math
from collections.abc import Iterable, Mapping
from typing import Literal

from msgspec import Struct

Length = int | str  # 3, a named size such as "n0", or a product such as "n0*n1".
Shape = tuple[Length, ...]
Number = bool | int | float | str  # Text holds what JSON cannot: "nan", "-inf", "1+2j".
Phase = Literal["forward", "backward", "accumulate"]
Stride = Literal["dense", "offset", "step", "reversed", "zero"]

PHASES: tuple[Phase, ...] = ("forward", "backward", "accumulate")
INPUT_NAMES = "abcdefgh"
STEP_NAMES = tuple(f"t{number}" for number in range(1, 9))
PARTS = {
    "first": slice(None, 1),
    "last": slice(-1, None),
    "rest": slice(1, None),
    "alternate": slice(None, None, 2),
}
BROADCAST_SPELLINGS = ("alloc", "second", "like")
GRADIENT_BEFORE = 7  # What a gradient buffer holds before the accumulate phase adds to it.


class Data(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Immutable, hashable and strict about its fields."""


class Layout(Data, frozen=True):
    order: tuple[int, ...] = ()  # Axes from slowest to fastest in memory. Empty means C order.
    strides: tuple[Stride, ...] = ()  # One for each axis. Empty means all dense.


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

    def can_overlap(self, owner: "Input") -> bool:
        strides = owner.layout.strides
        alike = (owner.shape, owner.dtype, owner.overlaps) == (self.shape, self.dtype, None)
        return alike and "offset" in strides and "zero" not in strides


class Step(Data, frozen=True):
    """One call. An op reads the options that it declares, and the rest keep their defaults."""

    op: str
    args: tuple[str | int | float, ...] = ()
    axis: int | tuple[int, ...] | None = None
    axes: int | tuple[int | tuple[int, ...], ...] | None = None
    keepdims: bool = False
    ddof: int = 0
    dtype: str | None = None
    subscripts: str | None = None
    shape: Shape | None = None
    indices: int | None = None
    fill_value: int | None = None
    part: str | None = None
    via: str | None = None


class Case(Data, frozen=True):
    inputs: tuple[Input, ...]
    steps: tuple[Step, ...]
    sizes: tuple[int, ...] = ()  # The lengths that n0, n1 and so on stand for.
    phase: Phase = "forward"
    static: bool = True  # Whether lengths are constants of the graph.
    earlier: tuple["Case", ...] = ()  # Calls to make first, in the same process.

    @property
    def op(self) -> str:
        return self.steps[-1].op

    def concrete(self, shape: Shape) -> tuple[int, ...]:
        return tuple([length_of(length, self.sizes) for length in shape])

    def named_inputs(self) -> dict[str, Input]:
        return dict(zip(INPUT_NAMES, self.inputs, strict=False))

    def named_steps(self) -> dict[str, Step]:
        return dict(zip(STEP_NAMES, self.steps, strict=False))

    def repeats_a_value(self) -> bool:
        names = [arg for step in self.steps for arg in step.args if isinstance(arg, str)]
        return len(set(names)) < len(names)

    def elements(self) -> int:
        return sum(math.prod(self.concrete(operand.shape)) for operand in self.inputs)


SIZE_INDEX: Mapping[str, int] = {f"n{index}": index for index in range(64)}


def length_of(length: Length, sizes: tuple[int, ...]) -> int:
    if isinstance(length, int):
        return length
    if length in SIZE_INDEX:
        return sizes[SIZE_INDEX[length]]
    return math.prod(length_of(factor, sizes) for factor in factors_of(length))


def factors_of(length: Length) -> list[Length]:
    if isinstance(length, int):
        return [length]
    return [int(factor) if factor.isdigit() else factor for factor in length.split("*")]


def product_of(lengths: Iterable[Length]) -> Length:
    factors = [factor for length in lengths for factor in factors_of(length)]
    names = sorted(factor for factor in factors if isinstance(factor, str))
    constant = math.prod(factor for factor in factors if isinstance(factor, int))
    if not names or constant == 0:
        return constant
    return "*".join(names if constant == 1 else [*names, str(constant)])


def size_names(shape: Iterable[Length]) -> list[str]:
    return [name for length in shape for name in factors_of(length) if isinstance(name, str)]
