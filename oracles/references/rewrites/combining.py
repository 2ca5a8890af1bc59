"""Sorting, reductions and products, with the keywords that their rules lack."""

import math
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from fuzzspec.oracles.references.rewrites.tools import lifted, primitive, rewrite
from fuzzspec.oracles.references.watched import REWRITES, Unsupported, name_of


def _sorted(function: Any, a: Any, axis: Any = -1, kind: Any = None, stable: Any = None) -> Any:
    stable = bool(stable) or kind in ("stable", "mergesort")
    a, axis = (np.ravel(a), 0) if axis is None else (a, axis)
    return primitive(function, a, axis=axis, stable=stable)


REWRITES |= {function: partial(_sorted, function) for function in (np.sort, np.argsort)}


@rewrite(np.linalg.vector_norm)
def _vector_norm(x: Any, axis: Any = None, keepdims: bool = False, ord: float = 2) -> Any:
    if isinstance(axis, int) or (ord == 2 and axis is None):
        return np.linalg.norm(x, None if ord == 2 else ord, axis, keepdims)
    if math.isinf(ord):
        return (np.max if ord > 0 else np.min)(abs(x), axis, keepdims=keepdims)
    return np.sum(abs(x) ** ord, axis, keepdims=keepdims) ** (1 / ord)


@rewrite(np.average)
def _average(a: Any, axis: Any = None, weights: Any = None, *, keepdims: bool = False) -> Any:
    if weights is None:
        return np.mean(a, axis, keepdims=keepdims)
    if np.shape(weights) != np.shape(a):
        weights = np.moveaxis(np.reshape(weights, (-1, *[1] * (np.ndim(a) - 1))), 0, axis)
    return np.sum(a * weights, axis, keepdims=keepdims) / np.sum(weights, axis, keepdims=keepdims)


# What each reduction is of two numbers, and of none.
_FOLDS: dict[Any, tuple[Any, float]] = {
    np.sum: (np.add, 0),
    np.prod: (np.multiply, 1),
    np.max: (np.maximum, -np.inf),
    np.min: (np.minimum, np.inf),
    np.any: (np.logical_or, False),
    np.all: (np.logical_and, True),
}


def _folded(
    function: Any,
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    *,
    keepdims: bool = False,
    **rest: Any,
) -> Any:
    (combine, neutral), where, initial = (
        _FOLDS[function],
        rest.pop("where", True),
        rest.get("initial"),
    )
    a = a if dtype is None else np.astype(a, dtype)
    a = a if where is True else np.where(where, a, neutral)
    if initial is not None and not a.size:
        nothing = np.zeros(a.shape, a.dtype)
        return a.constant(function(nothing, axis, keepdims=keepdims, initial=initial))
    result = primitive(function, a, axis=axis, keepdims=keepdims)
    return result if initial is None else combine(result, initial)


REWRITES |= {function: partial(_folded, function) for function in _FOLDS}


def _averaged(function: Any, a: Any, axis: Any = None, dtype: Any = None, **options: Any) -> Any:
    if "correction" in options:
        options["ddof"] = options.pop("correction")
    a = a if dtype is None else np.astype(a, dtype)
    if (where := options.pop("where", True)) is True:
        return primitive(function, a, axis=axis, **options)
    mask, ddof = np.broadcast_to(where, a.shape), options.pop("ddof", 0)
    if function is not np.mean:
        a = np.square(a - np.mean(a, axis, keepdims=True, where=mask))
    mean = np.sum(a, axis, where=mask, **options) / (np.sum(mask, axis, **options) - ddof)
    return np.sqrt(mean) if function is np.std else mean


def _scanned(function: Any, a: Any, axis: Any = None, dtype: Any = None) -> Any:
    return primitive(function, a if dtype is None else np.astype(a, dtype), axis=axis)


REWRITES |= {function: partial(_averaged, function) for function in (np.mean, np.var, np.std)}
REWRITES |= {function: partial(_scanned, function) for function in (np.cumsum, np.cumprod)}


@rewrite("reduce")
def _reduce(ufunc: Any, array: Any, axis: Any = 0, **options: Any) -> Any:
    options = {name: value for name, value in options.items() if value is not None}
    for function, (combine, _) in _FOLDS.items():
        if combine is ufunc:
            return function(array, axis, **options)
    if ufunc is not np.logaddexp:
        raise Unsupported(f"calls {name_of(ufunc.reduce)}, for which there is no rule")
    return primitive(ufunc.reduce, array, axis=axis, **options)


@rewrite("accumulate")
def _accumulate(ufunc: Any, array: Any, axis: int = 0, dtype: Any = None) -> Any:
    if ufunc in (np.add, np.multiply):
        return (np.cumsum if ufunc is np.add else np.cumprod)(array, axis, dtype)
    lines = np.moveaxis(array, axis, 0)
    if ufunc in (np.maximum, np.minimum):  # These never round, so any order gives the same bound.
        for span in (1 << at for at in range(max(len(lines) - 1, 0).bit_length())):
            lines = np.concatenate([lines[:span], ufunc(lines[:-span], lines[span:])])
    elif len(lines):
        lines = np.stack(list(accumulate(lines, ufunc)))
    return np.moveaxis(lines, 0, axis)


@rewrite("reduceat")
def _reduceat(ufunc: Any, array: Any, indices: Any, axis: int = 0) -> Any:
    starts, lines = np.asarray(indices).tolist(), np.moveaxis(array, axis, 0)
    spans = pairwise([*starts, len(lines)])
    return np.stack(
        [ufunc.reduce(lines[start : max(end, start + 1)]) for start, end in spans], axis
    )


def _cumulative(function: Any, x: Any, axis: int = 0, include_initial: bool = False) -> Any:
    widths = [(0, 0)] * x.ndim
    widths[axis] = int(include_initial), 0
    return np.pad(function(x, axis), widths, constant_values=int(function is np.cumprod))


REWRITES[np.cumulative_sum] = partial(_cumulative, np.cumsum)
REWRITES[np.cumulative_prod] = partial(_cumulative, np.cumprod)


@rewrite(np.trapezoid)
def _trapezoid(y: Any, x: Any = None, dx: float = 1.0, axis: int = -1) -> Any:
    y = np.moveaxis(y, axis, -1)
    widths = dx if x is None else np.diff(x if np.ndim(x) == 1 else np.moveaxis(x, axis, -1))
    return np.sum(widths * (y[..., 1:] + y[..., :-1]) / 2, -1)


@rewrite(np.gradient)
def _gradient(f: Any, spacing: float = 1.0, *, axis: int | None = None) -> Any:
    if axis is None and f.ndim > 1:
        return tuple(_gradient(f, spacing, axis=at) for at in range(f.ndim))
    f = np.moveaxis(f, axis or 0, 0)
    parts = [(f[1] - f[0])[None], (f[2:] - f[:-2]) / 2, (f[-1] - f[-2])[None]]
    return np.moveaxis(np.concatenate(parts) / float(spacing), 0, axis or 0)


@rewrite(np.searchsorted)
def _searchsorted(a: Any, v: Any, side: str = "left") -> Any:
    return primitive(np.searchsorted, *lifted(a, v), side=side)


@rewrite(np.interp)
def _interp(x: Any, xp: Any, fp: Any) -> Any:
    """A sum of ramps, so that no rounding has to decide which interval a value is in."""
    x, xp, fp = lifted(x, xp, fp)
    shares = (np.clip(x[..., None], xp[:-1], xp[1:]) - xp[:-1]) / np.diff(xp)
    return fp[0] + np.sum(shares * np.diff(fp), -1)


@rewrite("outer")
def _outer(ufunc: Any, a: Any, b: Any) -> Any:
    return ufunc(np.reshape(a, (*np.shape(a), *[1] * np.ndim(b))), b)


@rewrite(np.quantile)
def _quantile(a: Any, q: float, axis: Any = None, *, keepdims: bool = False, **rest: Any) -> Any:
    if rest.get("method", "linear") != "linear" or np.ndim(q) or isinstance(axis, tuple):
        return NotImplemented if "method" in rest else primitive(np.quantile, a, q, axis)
    lines = np.sort(np.ravel(a) if axis is None else np.moveaxis(a, axis, -1))
    at = q * (lines.shape[-1] - 1)
    low, high = lines[..., math.floor(at)], lines[..., math.ceil(at)]
    result = np.where(np.isnan(lines[..., -1]), np.nan, low + (high - low) * (at % 1))
    return (
        np.expand_dims(result, tuple(range(a.ndim)) if axis is None else axis)
        if keepdims
        else result
    )


@rewrite(np.cov)
def _cov(m: Any, rowvar: bool = True, bias: bool = False, ddof: int | None = None) -> Any:
    rows = np.atleast_2d(m if rowvar else m.T)
    centred = rows - np.mean(rows, 1, keepdims=True)
    return np.squeeze(centred @ centred.T / (rows.shape[1] - (not bias if ddof is None else ddof)))


@rewrite(np.corrcoef)
def _corrcoef(x: Any, *, rowvar: bool = True) -> Any:
    covariances = np.atleast_2d(np.cov(x, rowvar=rowvar))
    spreads = np.sqrt(np.diagonal(covariances))
    return np.squeeze(covariances / spreads[:, None] / spreads)


def _with_axis_by_name(function: Any, a: Any, axis: Any = None, **options: Any) -> Any:
    return primitive(function, a, axis=axis, **options)


REWRITES |= {x: partial(_with_axis_by_name, x) for x in (np.nansum, np.nanmean, np.nanmax)}


def _ignoring_nan(function: Any, a: Any, axis: Any = None, **options: Any) -> Any:
    return function(np.where(np.isnan(a), 0, a), axis, where=~np.isnan(a), **options)


REWRITES |= {
    np.percentile: lambda a, q, *args, **options: np.quantile(a, q / 100, *args, **options),
    np.nanvar: partial(_ignoring_nan, np.var),
    np.nanstd: partial(_ignoring_nan, np.std),
    np.nanprod: partial(_ignoring_nan, np.prod),
    np.nancumsum: lambda a, axis=None: np.cumsum(np.where(np.isnan(a), 0, a), axis),
}


@rewrite(np.einsum)
def _einsum(subscripts: Any, *operands: Any, optimize: Any = False, dtype: Any = None) -> Any:
    if not isinstance(subscripts, str):
        raise Unsupported("calls np.einsum with lists of axes, and not a string")
    if len(operands) > 3 and "->" in subscripts:  # The rule takes three, so two go first.
        first, second, rest = subscripts.replace(" ", "").split(",", 2)
        kept = "..." * ("." in first + second) + "".join(
            sorted(set(first + second) & set(rest) - {"."})
        )
        pair = np.einsum(f"{first},{second}->{kept}", *operands[:2])
        return np.einsum(f"{kept},{rest}", pair, *operands[2:])
    return primitive(np.einsum, subscripts.replace(" ", ""), *lifted(*operands))


def _of_two(function: Any, a: Any, b: Any, *args: Any, **options: Any) -> Any:
    return primitive(function, *lifted(a, b), *args, **options)


@rewrite(np.dot)
def _dot(a: Any, b: Any) -> Any:
    """Every framework has a matmul, and some have a dot only for vectors."""
    return _of_two(np.matmul if np.ndim(a) and 0 < np.ndim(b) < 3 else np.dot, a, b)


_PRODUCTS = np.inner, np.outer, np.kron, np.tensordot, np.cross
REWRITES |= {function: partial(_of_two, function) for function in _PRODUCTS}
REWRITES[np.convolve] = lambda a, v, mode="full": _of_two(np.convolve, a, v, mode=mode)
