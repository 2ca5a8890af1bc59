"""Functions that make, move or choose elements."""

from functools import partial
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from fuzzspec.oracles.references.rewrites.tools import lifted, primitive, rewrite
from fuzzspec.oracles.references.watched import REWRITES, Unsupported, watched_in


@rewrite(np.full_like)
def _full_like(a: Any, fill_value: Any, dtype: Any = None, shape: Any = None) -> Any:
    shape, dtype = a.shape if shape is None else shape, dtype or a.dtype
    if watched_in(fill_value):
        return np.broadcast_to(np.astype(fill_value, dtype), shape)
    return a.constant(np.full(shape, fill_value, dtype))


@rewrite(np.astype)
def _astype(x: Any, dtype: Any, copy: bool = True) -> Any:
    return x.copy() if np.dtype(dtype) == x.dtype else primitive(np.astype, x, np.dtype(dtype).name)


@rewrite(np.swapaxes)
def _swapaxes(a: Any, axis1: int, axis2: int) -> Any:
    order = list(range(a.ndim))
    order[axis1], order[axis2] = order[axis2], order[axis1]
    return np.transpose(a, tuple(order))


@rewrite(np.broadcast_arrays)
def _broadcast_arrays(*arrays: Any) -> Any:
    shape = np.broadcast_shapes(*map(np.shape, arrays))
    return tuple(np.broadcast_to(x, shape) for x in arrays)


def _split(function: Any, x: Any, indices_or_sections: Any, axis: int = 0) -> list[Any]:
    before = (slice(None),) * normalize_axis_index(axis, x.ndim)
    parts = function(np.arange(x.shape[axis]), indices_or_sections)
    return [x[*before, int(at[0]) : int(at[-1]) + 1] if at.size else x[*before, :0] for at in parts]


REWRITES |= {function: partial(_split, function) for function in (np.split, np.array_split)}


@rewrite(np.concatenate)
def _concatenate(parts: Any, axis: int | None = 0, dtype: Any = None) -> Any:
    flat = [np.ravel(x) if axis is None else x for x in parts]
    return primitive(np.concatenate, lifted(*flat), axis or 0)


@rewrite(np.stack)
def _stack(arrays: Any, axis: int = 0) -> Any:
    return primitive(np.stack, lifted(*arrays), axis)


@rewrite(np.take)
def _take(a: Any, indices: Any, axis: int | None = None, mode: str = "raise") -> Any:
    a = lifted(a, indices)[0]
    a, axis = (np.ravel(a), 0) if axis is None else (a, normalize_axis_index(axis, a.ndim))
    if mode != "raise":
        count = a.shape[axis]
        indices = np.mod(indices, count) if mode == "wrap" else np.clip(indices, 0, count - 1)
    return a[*[slice(None)] * axis, indices if np.ndim(indices) == 0 else lifted(a, indices)[1]]


@rewrite(np.take_along_axis)
def _take_along_axis(arr: Any, indices: Any, axis: int | None = -1) -> Any:
    arr, indices = lifted(arr, indices)
    arr, axis = (np.ravel(arr), 0) if axis is None else (arr, axis)
    return primitive(np.take_along_axis, arr, indices, axis=axis)


@rewrite(np.repeat)
def _repeat(a: Any, repeats: Any, axis: int | None = None) -> Any:
    return primitive(np.repeat, lifted(a, repeats)[0], repeats, axis=axis)


@rewrite(np.meshgrid)
def _meshgrid(*lines: Any, indexing: str = "xy") -> Any:
    places = np.meshgrid(*(np.arange(np.size(x)) for x in lines), indexing=indexing)  # type: ignore[call-overload]
    return tuple(np.take(x, at) for x, at in zip(lifted(*lines), places, strict=True))


@rewrite(np.insert)
def _insert(arr: Any, obj: Any, values: Any, axis: int | None = None) -> Any:
    if np.ndim(obj) or np.ndim(values):
        return NotImplemented
    arr, axis = (np.ravel(arr), 0) if axis is None else (arr, axis)
    before, after = np.split(arr, [int(obj)], axis)
    added = np.full_like(arr, values, shape=np.sum(np.zeros(arr.shape), axis, keepdims=True).shape)
    return np.concatenate([before, added, after], axis)


@rewrite(np.block)
def _block(arrays: Any) -> Any:
    if not isinstance(arrays[0], list):
        return np.concatenate(list(map(np.atleast_1d, arrays)), -1)
    return np.concatenate([np.concatenate(list(map(np.atleast_2d, x)), -1) for x in arrays], -2)


@rewrite(np.apply_along_axis)
def _apply_along_axis(func1d: Any, axis: int, arr: Any, *args: Any, **options: Any) -> Any:
    axis, lines = normalize_axis_index(axis, arr.ndim), np.moveaxis(arr, axis, -1)
    parts = [func1d(lines[at], *args, **options) for at in np.ndindex(lines.shape[:-1])]
    added = range(np.ndim(parts[0]))
    joined = np.reshape(np.stack(parts), lines.shape[:-1] + np.shape(parts[0]))
    return np.moveaxis(joined, [arr.ndim - 1 + x for x in added], [axis + x for x in added])


@rewrite(np.bincount)
def _bincount(x: Any, weights: Any = None, minlength: int = 0) -> Any:
    if not watched_in(weights):
        return x.constant(np.bincount(np.asarray(x), weights, minlength))
    total = np.zeros_like(weights, shape=np.bincount(np.asarray(x), None, minlength).shape)
    np.add.at(total, x, weights)
    return total


@rewrite(np.where)
def _where(condition: Any, *choices: Any) -> Any:
    if not choices:
        return np.nonzero(condition)
    mask, first, _ = lifted(condition, *choices)
    mask = mask if mask.dtype == bool else mask != 0
    return primitive(np.where, mask, choices[0] if watched_in(choices) else first, choices[1])


@rewrite(np.select)
def _select(condlist: Any, choicelist: Any, default: Any = 0) -> Any:
    for condition, choice in reversed(list(zip(condlist, choicelist, strict=True))):
        default = np.where(condition, choice, default)
    return default


@rewrite(np.piecewise)
def _piecewise(x: Any, condlist: Any, funclist: Any) -> Any:
    pieces = [piece(x) if callable(piece) else piece for piece in funclist]
    count = len(condlist)
    return np.select(condlist[::-1], pieces[:count][::-1], *pieces[count:])  # The last one wins.


@rewrite(np.clip)
def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    low, high = min if a_min is None else a_min, max if a_max is None else a_max
    a = a if low is None else np.maximum(a, low)
    return a if high is None else np.minimum(a, high)


@rewrite(np.diff)
def _diff(a: Any, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Any:
    edge = list(a.shape)
    edge[axis] = 1
    parts = [x for x in (prepend, a, append) if x is not None]
    parts = [x if np.ndim(x) else np.broadcast_to(x, edge) for x in parts]
    return primitive(np.diff, np.concatenate(parts, axis) if parts[1:] else a, n=n, axis=axis)


@rewrite(np.pad)
def _pad(array: Any, pad_width: Any, mode: str = "constant", **options: Any) -> Any:
    if mode not in ("constant", "edge", "reflect", "symmetric", "wrap"):
        raise Unsupported(f"pads in the mode {mode}, for which there is no rule")
    return NotImplemented
