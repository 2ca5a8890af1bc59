"""Arrays as Python source."""

import math
import re
import sys
from typing import Any

import numpy as np

from fuzzspec.execution.prepared import LoadedCase
from fuzzspec.model.arrays import COTANGENT, PADDING, axis_order, bounds_of, view_index
from fuzzspec.model.case import PLAIN_LAYOUT, Case, Cotangent, Input, Recipe
from fuzzspec.model.dtypes import Array
from fuzzspec.model.recipes import NOISE, recipe_source, special_value
from fuzzspec.targets.packing import suffix
from fuzzspec.targets.spelling import slice_source

WRITTEN_OUT = 64  # Elements. A larger input is built from its recipe.


def number_source(number: Any) -> str:
    if isinstance(number, np.complexfloating):
        if np.isfinite(number):
            return str(number).strip("()")
        return f"complex({number_source(number.real)}, {number_source(number.imag)})"
    if not isinstance(number, np.floating):
        return str(number)
    if not np.isfinite(number):
        return str(number).replace("inf", "np.inf").replace("nan", "np.nan")
    return str(number) if number == 0 and np.signbit(number) else str(number).removesuffix(".0")


def array_source(array: Array) -> str:
    if not array.size:
        return f'np.zeros({array.shape}, "{array.dtype}")'
    if array.size > 4 and array.tobytes() == array.flat[0].tobytes() * array.size:
        return f'np.full({array.shape}, {number_source(array.flat[0])}, "{array.dtype}")'
    text = np.array2string(
        array,
        max_line_width=96,
        threshold=sys.maxsize,
        separator=", ",
        prefix=" " * 13,
        formatter={"all": number_source},
    )
    if array.size <= 16:
        text = " ".join(text.split())
    return f'np.array({text}, "{array.dtype}")'


def input_lines(prepared: LoadedCase) -> list[str]:
    """Lines that define every array that `run` takes."""
    inputs, lines = prepared.case.named_inputs(), []
    for member, other in enumerate(prepared.others, 1):
        lines += input_lines(other)
        lines += [f"{name}{suffix(member)} = {name}" for name in other.program.parts.arrays]
    cotangents = 0
    arrays = zip(prepared.program.parts.arrays, prepared.arrays, strict=True)
    for name, array in sorted(arrays, key=lambda pair: pair[0] == "i"):  # Recipes count in `i`.
        operand, given = inputs.get(name), prepared.case.cotangent
        if operand is None and given and not cotangents:
            operand = _cotangent_input(given, array, prepared.program.parts.arrays[name])
        if operand is None and array.size > WRITTEN_OUT:
            pattern = COTANGENT[cotangents:] + COTANGENT[:cotangents]
            lines.append(
                f'{name} = np.resize({list(pattern)}, {array.shape}).astype("{array.dtype}")'
            )
        elif operand and array.size > WRITTEN_OUT and isinstance(operand.values, Recipe):
            lines += _recipe_lines(name, operand, prepared.case, array)
        else:
            lines.append(f"{name} = {array_source(array)}")
        cotangents += name not in inputs
    return lines


def _cotangent_input(given: Cotangent, buffer: Array, dtype: str) -> Input:
    layout = given.layout_for(buffer.ndim)
    view = buffer.T if layout.order else buffer
    return given.as_input(view[view_index(layout)].shape, dtype)


def _rounding(name: str, operand: Input) -> list[str]:
    """To the nearest bfloat16, with ties to even."""
    rounded = "(bits + 0x7FFF + (bits >> 16) % 2) >> 16 << 16"
    lines = [f'bits = {name}.view("uint32")', f'{name} = ({rounded}).view("float32")']
    return lines if operand.dtype == "bfloat16" else []


def _recipe_lines(name: str, operand: Input, case: Case, buffer: Array) -> list[str]:
    shape = case.concrete(operand.shape)
    recipe, count, layout = operand.values, math.prod(shape), operand.layout
    assert isinstance(recipe, Recipe)
    if not count:
        return [f'{name} = np.full({buffer.shape}, {PADDING}, "{buffer.dtype}")']
    lines = [f"i = np.arange({recipe.seed}, {recipe.seed + count})"]
    source = recipe_source(recipe.name, operand.dtype)
    if re.search(r"\bu\b", source):
        lines.append(f"u = {NOISE}")
    lines.append(f'{name} = ({source}).astype("{buffer.dtype}")')
    lines += _rounding(name, operand)
    for position, special in recipe.specials:
        value = np.array(special_value(special, operand.dtype), buffer.dtype)[()]
        lines.append(f"{name}[{position % count}] = {number_source(value)}")
    if operand.within:
        low, high = bounds_of(operand, case)
        folded = f"{low} + np.nan_to_num(wide - {low}, posinf=0, neginf=0) % {high - low}"
        lines += [
            f"wide = {name}.astype(float)",
            f"outside = ~((wide >= {low}) & (wide < {high}))",
            f"{name}[outside] = ({folded})[outside]",
            *_rounding(name, operand),
        ]
    lines += {"nonzero": [f"{name}[{name} == 0] = 1"], "sorted": [f"{name}.sort()"]}.get(
        operand.made or "", []
    )
    values = f"{name}.reshape{shape}" if len(shape) > 1 else name
    if layout == PLAIN_LAYOUT:
        return lines + [f"{name} = {values}"] * (values != name)
    if not layout.strides:
        return [*lines, f"{name} = {values}.transpose{layout.order}.copy()"]
    index = ", ".join(map(slice_source, view_index(layout)))
    firsts = ", ".join(":1" if stride == "zero" else ":" for stride in layout.strides)
    return [
        *lines,
        f'values, {name} = {values}, np.full({buffer.shape}, {PADDING}, "{buffer.dtype}")',
        f"{name}.transpose({axis_order(layout)})[{index}] = values[{firsts}]",
    ]
