"""The traits of one operand: its layout, the axes named in it, and its values."""

import math
from collections.abc import Iterator, Sequence
from itertools import permutations

import numpy as np

from fuzzspec.model.case import Layout
from fuzzspec.model.dtypes import INEXACT, Array, extremes, float_format
from fuzzspec.model.wiring import Malformed, normal_axes
from fuzzspec.ops.parts.options import Trait, either


def layout_traits(array: Array, layout: Layout) -> Iterator[Trait]:
    strides = [s for s, length in zip(array.strides, array.shape, strict=True) if length > 1]
    if array.size and not array.flags.c_contiguous:
        yield "not contiguous", "is not contiguous"
        if 0 in strides:
            yield "zero stride", "has a zero stride"
        if min(strides) < 0:
            yield "negative stride", "has a negative stride"
    moving = [abs(stride) for stride in strides if stride]
    if layout.order or (array.size and moving != sorted(moving, reverse=True)):
        yield "permuted", "is transposed in memory"
    if "reversed" in layout.strides:  # Also where its length is 1, so that it moves nothing.
        yield "reversed axis", "has a reversed axis"
    if "offset" in layout.strides:
        yield "offset", "starts inside its buffer"


def axis_traits(axis: int | tuple[int, ...] | None, rank: int) -> Iterator[Trait]:
    written = axis if isinstance(axis, tuple) else () if axis is None else (axis,)
    if any(one < 0 for one in written):
        yield "negative axis", "an axis is negative"
    try:
        axes = normal_axes(axis, rank)
    except Malformed:
        yield "bad axis", "an axis is out of range or repeats"
        return
    if list(axes) != sorted(axes):
        yield "unordered axes", "the axes are not in ascending order"
    if axis is not None or rank:
        partial = "~some axes kept", "an axis is left over"
        yield either(len(axes) == rank, ("~all axes", "every axis is named"), partial)
        for name, position in (("first", 0), ("last", rank - 1)):
            kept = f"~{name} axis kept", f"the {name} axis is not among the axes"
            named = f"~{name} axis named", f"the {name} axis is among the axes"
            yield either(position in axes, named, kept)


def value_traits(values: Array, dtype: str) -> Iterator[Trait]:
    if not values.size:
        return
    real = np.real(values).astype(float)
    size = np.abs(real)
    if size.max() >= extremes(dtype)[1] / 4 and dtype != "bool":
        yield "huge value", "a value is near the limit of its dtype"
    if dtype != "bool" and (size / extremes(dtype)[1]).sum() >= 1:
        yield "~huge total", "the values add up to the limit of their dtype or more"
    if dtype in INEXACT and (size[size > 0] < float_format(dtype).smallest_normal ** 0.4).any():
        yield "tiny value", "a value is very close to zero"
    if (values == 0).any():
        yield "zero value", "a value is zero"
    if real.min() < 0:
        yield "negative value", "a value is negative"
    if real.max() > 0:
        yield "~positive value", "a value is positive"
    if real.max() < 0 or real.min() > 0:
        sign = "negative" if real.max() < 0 else "positive"
        yield f"~all {sign}", f"all of an operand's values are {sign}"
    if len(np.unique(values)) < values.size:
        yield "~ties", "values repeat"
    if (real != np.rint(real)).any():
        yield "~fractions", "values are not whole numbers"
    if values.size > 1 and np.ptp(real) * 20 < size.min():
        yield "~large mean", "the mean is large beside the spread"
    if dtype in INEXACT and (real % 1 == 0.5).any():
        yield "~half", "a value lies halfway between two whole numbers"
    if dtype in INEXACT and (size[size > 0] < float_format(dtype).eps ** 0.5).any():
        yield "~small value", "a value is close to zero"
    for power in (7, 24, 53):
        if size.max() > 2.0**power:
            yield f"~value > 2^{power}", f"a value is beyond 2^{power}"


def range_traits(operands: Sequence[Array], dtype: str) -> Iterator[Trait]:
    """What an elementwise kernel may work out on its way, and its dtype cannot hold."""
    sizes, largest = [np.abs(x.astype(complex)) for x in operands], float_format(dtype).largest
    sizes = [np.where(np.isfinite(x) & (x > 0), x, np.nan) for x in sizes]
    if any((a / b > largest).any() for a, b in permutations(sizes, 2)):
        yield "huge quotient", "one operand over another would overflow"
    if any((x > math.log(largest)).any() for x in sizes):
        yield "~huge exponential", "the exponential of a value's size would overflow"


def number_traits(number: float, in_range: bool) -> Iterator[Trait]:
    if not in_range:
        yield "far number", "a Python number lies outside the dtype"
    if number < 0:
        yield "negative number", "a Python number is negative"
    if number % 1:
        yield "fractional number", "a Python number is no whole number"
    if number in (0, 1, -1, 2, 0.5, -0.5):  # Each of these has rewrites of its own.
        yield f"number {number + 0.0:g}", f"a Python number is {number + 0.0:g}"


def steering_traits(values: Array) -> Iterator[Trait]:
    """Of an index, a mask or an exponent."""
    if values.dtype == bool:
        if values.any():
            yield "~mask true", "the mask holds True"
        if not values.all():
            yield "~mask false", "the mask holds False"
    elif values.dtype.kind == "i" and values.size:
        if values.min() < 0:
            yield "negative index", "an index or an exponent is negative"
        if len(np.unique(values)) < values.size or values.min() < 0 < values.size - 1:
            yield "~repeated index", "two indices may name one place"
        if np.abs(values).max() > 126:
            yield "large index", "an index or an exponent is beyond 126"
