"""Functions that are one expression in others."""

import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from fuzzspec.oracles.references.watched import REWRITES

_ONE_LINERS: dict[Any, Callable[..., Any]] = {
    np.shape: lambda a: a.shape,
    np.ndim: lambda a: a.ndim,
    np.size: lambda a, axis=None: a.size if axis is None else a.shape[axis],
    np.result_type: lambda *xs: np.result_type(*(getattr(x, "dtype", x) for x in xs)),
    np.iscomplexobj: lambda x: False,
    np.copy: lambda a, order="K": a.copy(),
    np.positive: lambda x: x.copy(),
    np.fabs: np.abs,
    np.float_power: lambda a, b: np.power(a * 1.0, b),
    np.cbrt: lambda x: np.sign(x) * np.abs(x) ** (1 / 3),
    np.logaddexp2: lambda a, b: np.logaddexp(a * math.log(2), b * math.log(2)) / math.log(2),
    np.divmod: lambda a, b: (a // b, a % b),
    np.heaviside: lambda x, at_zero: np.where(x == 0, at_zero, np.maximum(np.sign(x), 0)),
    np.sinc: lambda x: np.where(x == 0, 1, np.sin(np.pi * x) / (np.pi * np.where(x == 0, 1, x))),
    np.isposinf: lambda x: x == np.inf,
    np.isneginf: lambda x: x == -np.inf,
    np.fix: np.trunc,
    np.around: np.round,
    np.amax: np.max,
    np.amin: np.min,
    np.ptp: lambda a, *args, **options: np.max(a, *args, **options) - np.min(a, *args, **options),
    np.nanmin: lambda a, *args, **options: -np.nanmax(-a, *args, **options),
    np.polyval: lambda p, x: reduce(lambda total, term: total * x + term, p, 0 * x),
    np.vdot: lambda a, b: np.dot(np.ravel(a), np.ravel(b)),
    np.correlate: lambda a, v, mode="valid": np.convolve(a, np.flip(v), mode),
    np.linalg.matmul: np.matmul,
    np.linalg.outer: np.outer,
    np.linalg.cross: np.cross,
    np.linalg.tensordot: np.tensordot,
    np.linalg.diagonal: partial(np.diagonal, axis1=-2, axis2=-1),
    np.linalg.trace: partial(np.trace, axis1=-2, axis2=-1),
    np.linalg.matrix_power: lambda a, n: reduce(np.matmul, [a] * n) if n > 0 else NotImplemented,
    np.trace: lambda a, *args, **options: np.sum(np.diagonal(a, *args, **options), -1),
    np.isclose: lambda a, b, rtol=1e-5, atol=1e-8: np.abs(a - b) <= atol + rtol * np.abs(b),
    np.dstack: lambda parts: np.concatenate(list(map(np.atleast_3d, parts)), 2),
    np.linalg.vecdot: np.vecdot,
    np.linalg.multi_dot: lambda arrays: reduce(np.dot, arrays),
    np.linalg.matrix_norm: partial(np.linalg.norm, axis=(-2, -1)),
    np.ldexp: lambda x, n: x * 2.0**n,
    np.modf: lambda x: (x - np.trunc(x), np.trunc(x)),
    np.ediff1d: lambda x: np.diff(np.ravel(x)),
    np.digitize: lambda x, bins, right=False: np.searchsorted(
        bins, x, "left" if right else "right"
    ),
    np.extract: lambda condition, x: np.ravel(x)[np.ravel(condition) != 0],
    np.dsplit: lambda x, sections: np.split(x, sections, 2),
    # Each is one of the orders that a partition may have.
    np.partition: lambda a, kth, axis=-1: np.sort(a, axis),
    np.argpartition: lambda a, kth, axis=-1: np.argsort(a, axis),
    np.ravel: lambda a: np.reshape(a, -1),
    np.matrix_transpose: lambda x: np.swapaxes(x, -1, -2),
    np.linalg.matrix_transpose: np.matrix_transpose,
    np.flipud: lambda m: np.flip(m, 0),
    np.fliplr: lambda m: np.flip(m, 1),
    np.atleast_1d: lambda x: np.reshape(x, x.shape or (1,)),
    np.atleast_2d: lambda x: np.reshape(x, (1,) * (2 - x.ndim) + x.shape),
    np.vstack: lambda parts: np.concatenate(list(map(np.atleast_2d, parts))),
    np.hstack: lambda xs: np.concatenate(list(map(np.atleast_1d, xs)), int(np.ndim(xs[0]) > 1)),
    np.column_stack: lambda xs: np.hstack([np.reshape(x, (len(x), -1)) for x in xs]),
    np.append: lambda a, values, axis=None: np.concatenate([a, values], axis),
    np.unstack: lambda x, axis=0: tuple(np.moveaxis(x, axis, 0)),
    np.hsplit: lambda x, sections: np.split(x, sections, int(x.ndim > 1)),
    np.vsplit: np.split,
    np.choose: lambda a, choices: np.select([a == at for at in range(len(choices))], choices),
    np.zeros_like: lambda a, dtype=None, shape=None: np.full_like(a, 0, dtype, shape=shape),
    np.ones_like: lambda a, dtype=None, shape=None: np.full_like(a, 1, dtype, shape=shape),
    np.empty_like: np.zeros_like,
    **dict.fromkeys([np.deg2rad, np.radians], lambda x: x * (math.pi / 180)),
    **dict.fromkeys([np.rad2deg, np.degrees], lambda x: x * (180 / math.pi)),
}
REWRITES |= _ONE_LINERS
if hasattr(np, "matvec"):  # From NumPy 2.2.
    REWRITES[np.matvec] = lambda a, x: np.matmul(a, x[..., None])[..., 0]
    REWRITES[np.vecmat] = lambda x, a: np.matmul(x[..., None, :], a)[..., 0, :]
