"""The arrays of a case: what each input holds, and the buffer that its layout views."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from fuzzspec.errors import Unchecked
from fuzzspec.model.case import INPUT_NAMES, PLAIN_LAYOUT, Case, Input, Layout
from fuzzspec.model.dtypes import KIND, Array, extremes, rounded_to
from fuzzspec.model.lengths import length_of
from fuzzspec.model.recipes import flat_values

PADDING = 99  # Fills the gaps of a sliced buffer, so that a kernel that reads them is seen.
WHOLE = slice(None)
VIEWS = {
    "offset": slice(1, None),
    "step": slice(None, None, 2),
    "reversed": slice(None, None, -1),
}
COTANGENT = (2, -3, 5, 1, -4, 3, 6, -1, 4, -2, -5)


class InputArrays(NamedTuple):
    values: list[Array]  # One for each input, as the steps see it.
    buffers: list[Array]  # One for each input that has a buffer of its own, in C order.


def input_arrays(case: Case) -> InputArrays:
    values: list[Array] = []
    buffers: dict[str, Array] = {}
    for name, operand in zip(INPUT_NAMES, case.inputs, strict=False):
        if operand.overlaps:
            layout = case.inputs[INPUT_NAMES.index(operand.overlaps)].layout
            buffer = buffers[operand.overlaps]
            values.append(buffer.transpose(axis_order(layout))[overlap_index(layout)])
            continue
        shape = case.concrete(operand.shape)
        array = flat_values(operand.values, math.prod(shape), operand.dtype).reshape(shape)
        if operand.within and array.size:
            array = wrapped(array, *bounds_of(operand, case), operand.dtype)
        if operand.made == "nonzero":
            array = np.where(array == 0, np.ones_like(array), array)
        elif operand.made == "sorted":
            array = np.sort(array, None).reshape(shape)
        buffers[name] = array
        if operand.layout != PLAIN_LAYOUT:
            array, buffers[name] = laid_out(array, operand.layout)
        values.append(array)
    return InputArrays(values, list(buffers.values()))


def bounds_of(operand: Input, case: Case) -> tuple[float, float]:
    assert operand.within
    low, high = operand.within
    end = high if isinstance(high, float) else length_of(high, case.sizes)
    return -end if operand.made == "signed" else low, end


def range_fits(operand: Input, case: Case) -> bool:
    (low, high), (least, most) = bounds_of(operand, case), extremes(operand.dtype)
    return KIND[operand.dtype] in "iuf" and least <= low <= high <= most


def wrapped(array: Array, low: float, high: float, dtype: str) -> Array:
    """The values from `low` up to `high` as they are, and the others wrapped into that range."""
    if high <= low:
        raise Unchecked("an input's range holds no value")
    wide = array.real.astype(float)
    folded = low + np.nan_to_num(wide - low, posinf=0, neginf=0) % (high - low)
    return np.where((wide >= low) & (wide < high), array, rounded_to(np.asarray(folded), dtype))


def laid_out(array: Array, layout: Layout) -> tuple[Array, Array]:
    """A view of `array`'s values in `layout`, and the buffer behind it."""
    if not layout.strides:
        buffer = array.transpose(layout.order).copy()
        return buffer.transpose(axis_order(layout)), buffer
    lengths = [
        {"offset": length + 1, "step": 2 * length, "zero": 1}.get(stride, length)
        for stride, length in zip(layout.strides, array.shape, strict=True)
    ]
    stored = [lengths[axis] for axis in layout.order] or lengths
    buffer = np.full(stored, PADDING, array.dtype)
    view = buffer.transpose(axis_order(layout))[view_index(layout)]
    if array.size:
        view[...] = array[tuple(slice(length) for length in view.shape)]
    return (np.broadcast_to(view, array.shape) if "zero" in layout.strides else view), buffer


def axis_order(layout: Layout) -> tuple[int, ...]:
    """The transpose that takes a buffer to the axes of its input."""
    order = layout.order or range(len(layout.strides))
    return tuple(order.index(axis) for axis in range(len(order)))


def view_index(layout: Layout) -> tuple[slice, ...]:
    return tuple(VIEWS.get(stride, WHOLE) for stride in layout.strides)


def overlap_index(layout: Layout) -> tuple[slice, ...]:
    """The view that starts one element before an offset input does."""
    return tuple(slice(None, -1) if s == "offset" else VIEWS.get(s, WHOLE) for s in layout.strides)


def cotangent_arrays(case: Case, shapes: Sequence[Any], dtypes: Sequence[str]) -> InputArrays:
    """One for each result of the last step."""
    values = [cotangent(x, dtypes[at], at) for at, x in enumerate(shapes)]
    if case.cotangent is None:
        return InputArrays(values, values)
    first = input_arrays(Case((case.cotangent.as_input(shapes[0], dtypes[0]),), ()))
    return InputArrays(first.values + values[1:], first.buffers + values[1:])


def cotangent(shape: tuple[int, ...], dtype: str, output: int) -> Array:
    """Small whole numbers that differ from their neighbours, and between the outputs."""
    count = math.prod(shape)
    repeated = _cotangent_row(dtype, output).repeat(count // len(COTANGENT) + 1, axis=0)
    return repeated.ravel()[:count].reshape(shape)


@cache
def _cotangent_row(dtype: str, output: int) -> Array:
    return rounded_to(np.array([COTANGENT[output:] + COTANGENT[:output]]), dtype)
