"""NumPy's functions that are a few primitives together, written as those."""

import math
from typing import Any

import numpy as np

from fuzzspec.errors import Unchecked
from fuzzspec.model.wiring import normal_axes
from fuzzspec.ops.contractions import VECDOT
from fuzzspec.oracles.estimate import UNJUDGED, Estimate
from fuzzspec.oracles.rules.reducing import Reduction
from fuzzspec.oracles.traced import composite, rule


@composite(np.vecdot)
def _vecdot(a: Any, b: Any, axis: int = -1) -> Any:
    VECDOT.reference(a.estimate.value, b.estimate.value, axis=axis)  # einsum accepts more.
    wiring = VECDOT.shapes.wiring((a.ndim, b.ndim), {"axis": axis})
    lengths = wiring.lengths([a.shape, b.shape])
    a, b = (
        np.broadcast_to(x, [lengths[n] for n in own])
        for x, own in zip((a, b), wiring.operands, strict=True)
    )
    return np.einsum(wiring.subscripts, np.conj(a), b)


@composite(np.cross)
def _cross(a: Any, b: Any, axis: int = -1) -> Any:
    if (a.shape[axis], b.shape[axis]) != (3, 3):
        raise Unchecked("only vectors of three have an agreed cross product")
    return np.roll(a, -1, axis) * np.roll(b, 1, axis) - np.roll(a, 1, axis) * np.roll(b, -1, axis)


@rule(np.trace)
def _trace(x: Any, **options: int) -> Any:
    return np.sum(np.diagonal(x, **options), -1)


def blurred(x: Any, share: float, room: float = 1) -> Any:
    """For a kernel that first multiplies each element, by no more than `room`."""
    own, size = x.estimate, np.abs(x.estimate.value)
    error = np.where(size * room > x.precision.largest, UNJUDGED, share * size)
    error = own.errors() + np.where(np.isfinite(size), error, 0)
    return x.derived(Estimate(own.value, own.dtype, error), (x, lambda g: g))


@composite(np.diff)
def _diff(x: Any, n: int = 1, axis: int = -1) -> Any:
    before = (slice(None),) * (axis % x.ndim)
    if n > 1 and x.inexact:  # It may be one sum, with binomial weights.
        x = blurred(x, (n + 1) * x.precision.eps, 2.0**n)
    for _ in range(n):
        later, earlier = x[*before, 1:], x[*before, :-1]
        x = later != earlier if x.estimate.dtype == "bool" else later - earlier
    return x


def _without_nan(x: Any, stand_in: float) -> Any:
    return np.where(np.isnan(x), stand_in, x) if x.inexact else x


@rule(np.nansum)
def _nansum(x: Any, **options: Any) -> Any:
    return np.sum(_without_nan(x, 0), **options)


@composite(np.nanmean)
def _nanmean(x: Any, **options: Any) -> Any:
    return np.nansum(x, **options) / np.sum(~np.isnan(x), **options).cast(x.estimate.dtype)


@rule(np.nanmax)
def _nanmax(x: Any, **options: Any) -> Any:
    largest = np.max(_without_nan(x, -np.inf), **options)
    return np.where(np.all(np.isnan(x), **options), np.nan, largest) if x.inexact else largest


@composite(np.median)
def _median(x: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return _middle(x, axis, keepdims, lower=False)


@composite(np.quantile)
def _quantile(x: Any, q: float, axis: Any = None, *, method: str, keepdims: bool = False) -> Any:
    if (q, method) != (0.5, "lower"):
        raise NotImplementedError("the only quantile with a rule is the lower median")
    return _middle(x, axis, keepdims, lower=True)


def _middle(x: Any, axis: Any, keepdims: bool, *, lower: bool) -> Any:
    axes = normal_axes(axis, x.ndim)
    kept = [at for at in range(x.ndim) if at not in axes]
    count = math.prod(x.shape[at] for at in axes)
    if not count:
        raise Unchecked("nothing has no agreed median")
    lines: Any = np.reshape(np.transpose(x, (*kept, *axes)), [*(x.shape[at] for at in kept), count])
    ordered = np.sort(lines)
    middle = ordered[..., (count - 1) // 2]
    if not (lower or count % 2):
        middle = (middle + ordered[..., count // 2]) / 2
    if x.inexact:
        middle = np.where(np.any(np.isnan(lines), -1), np.nan, middle)
    return np.expand_dims(middle, axes) if keepdims else middle


@composite(np.linalg.norm)
def _norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    axes, sizes = normal_axes(axis, x.ndim), np.abs(x)
    if not x.size and ord not in (None, 0, 1, 2, "fro"):
        raise Unchecked("nothing has no agreed norm of this order")
    if ord != 0 and not (len(axes) == 1 and ord in (np.inf, -np.inf)):
        sizes = blurred(sizes, x.precision.unit)  # A kernel may divide by the largest first.
    if ord in (None, "fro") or (len(axes), ord) == (1, 2):
        norm = np.sqrt(np.sum(sizes * sizes, axes, keepdims=True))
    elif len(axes) == 2:
        summed, other = axes if abs(ord) == 1 else axes[::-1]
        if not x.shape[other]:
            raise Unchecked("nothing has no agreed norm of this order")
        norm = (np.max if ord > 0 else np.min)(
            np.sum(sizes, summed, keepdims=True), other, keepdims=True
        )
    elif abs(ord) == np.inf:
        norm = (np.max if ord > 0 else np.min)(sizes, axes, keepdims=True)
    elif ord == 0:
        norm = np.sum(x != 0, axes, keepdims=True)
    else:
        norm = np.sum(sizes if ord == 1 else np.power(sizes, ord), axes, keepdims=True)
        norm = norm if ord == 1 else np.power(norm, 1 / ord)
    return norm if keepdims else np.squeeze(norm, axes)


@composite(np.logaddexp.reduce)
def _logsumexp(x: Any, axis: Any = 0, keepdims: bool = False) -> Any:
    """Kernels take the gradient from the rounded result."""
    over, still = Reduction(x, axis, keepdims), x.constant(x.estimate)
    peak = (np.max if x.size else np.sum)(still, over.axes, keepdims=True)
    total = np.log(np.sum(np.exp(still - peak), over.axes, keepdims=True)) + peak
    result = np.where(np.isinf(peak), peak, total).estimate

    def pull(g: Any) -> Estimate:
        share = (g * np.exp(g.constant(x.estimate) - g.constant(result))).estimate
        if g.arithmetic.ties != "whole":
            return share
        # By way of the peak, each maximum also gets 1 less the sum of the shares.
        left_over = 2 * (over.count + 1) * g.precision.unit * np.abs(g.estimate.value)
        at_peak = x.estimate.value + x.estimate.errors() >= peak.estimate.value
        return Estimate(share.value, share.dtype, share.errors() + np.where(at_peak, left_over, 0))

    return over.result(result, pull)
