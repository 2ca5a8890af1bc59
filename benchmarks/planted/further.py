"""More faults of the kinds in faulty.py, with other triggers. Run this file to list them."""

import numpy as np
from planting import Plot

plot = Plot()
__getattr__ = plot.lookup
state = {"wide": False}


@plot.plant("cumsum", smallest=257)
def carry_lost_between_blocks(good, a, axis=None, **kw):
    out = good(a, axis=axis, **kw)
    lines = np.moveaxis(out, 0 if axis is None else axis, 0)
    if len(lines) > 256:
        lines[256:] -= lines[255]
    return out


@plot.plant("min", smallest=2)
def reversed_axis_stops_early(good, a, axis=None, **kw):
    if isinstance(axis, int) and a.ndim and a.strides[axis] < 0 and a.shape[axis] > 1:
        a = np.delete(a, -1, axis)
    return good(a, axis=axis, **kw)


@plot.plant("einsum", smallest=1)
def implicit_output_unsorted(good, subscripts, *operands):
    letters = subscripts.replace(",", "")
    if "-" not in subscripts and "." not in subscripts:
        subscripts += "->" + "".join(c for c in letters if letters.count(c) == 1)
    return good(subscripts, *operands)


@plot.plant("inner", smallest=2)
def plan_cached_across_dtypes(good, a, b):
    """Right in a fresh process; wrong in float32 once a long float64 call has been made."""
    out = good(a, b)
    if a.dtype == np.float64 and a.ndim and a.shape[-1] >= 100:
        state["wide"] = True
    return out * 2 if state["wide"] and out.dtype == np.float32 and a.ndim == 1 else out


@plot.plant("multiply", smallest=2)
def unsigned_bytes_saturate(good, a, b):
    if np.result_type(a, b) == np.uint8:
        return good(a, b, dtype=np.int64).clip(0, 255).astype(np.uint8)
    return good(a, b)


@plot.plant("argmin", smallest=9)
def nan_in_the_tail_ignored(good, a, axis=None, **kw):
    if a.dtype.kind == "f" and a.ndim == 1 and a.size > 8 and np.isnan(a[-1]):
        a = a[:-1]
    return good(a, axis=axis, **kw)


if __name__ == "__main__":
    plot.describe()
