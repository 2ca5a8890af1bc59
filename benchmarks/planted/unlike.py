"""Sound kernels for every op that round unlike NumPy's: `fuzzspec run --target module:unlike`.

With PLANTED=precise, each computes in long double and rounds once. With PLANTED=rough, library
functions are two ulps off, and other ops use another formula or order.
"""

import os
from types import SimpleNamespace

import numpy as np
import scipy.special
from planting import ARRAYS, axes_of, sound

PRECISE = os.environ.get("PLANTED") == "precise"
LIBRARY = """exp exp2 expm1 log log2 log10 log1p logaddexp sin cos tan arcsin arccos arctan arctan2
    sinh cosh tanh arcsinh arccosh arctanh hypot power sqrt""".split()
ROUNDING = """tensordot dot kron matmul inner outer einsum vecdot cross convolve sum prod mean var
    std cumsum cumprod nansum nanmean median trace diff norm logsumexp softmax log_softmax add
    subtract multiply divide floor_divide remainder reciprocal square ldexp abs""".split()
SCIPY = ("logsumexp", "softmax", "log_softmax")


def _complex_log1p(z):
    return scipy.special.log1p(z.astype(complex)).astype(z.dtype)


def usual(name):
    if name == "log1p":  # NumPy's loses a small real part of a complex number.
        return lambda a: _complex_log1p(a) if np.iscomplexobj(a) else np.log1p(a)
    if name not in (*SCIPY, "norm"):
        return sound(name)
    function = getattr(np.linalg if name == "norm" else scipy.special, name)

    def kernel(a, **options):
        wide = a.astype("float32") if a.dtype == np.float16 else np.asarray(a)
        if name == "logsumexp" and not (a.size and a.ndim and options.get("axis", 0) != ()):
            return np.logaddexp.reduce(a, **{"axis": None, **options})  # SciPy refuses some.
        return np.asarray(function(wide, **options)).astype(a.real.dtype)

    return kernel


def precise(name, out, *args, **options):
    def widened(x):
        if not isinstance(x, ARRAYS):
            return x if isinstance(x, str) else out.dtype.type(x)
        return np.asarray(x).astype(np.result_type(x, np.longdouble))

    if "dtype" in options or not np.isfinite(out).all():
        return out
    if name == "ldexp":
        return np.ldexp(widened(args[0]), args[1])
    return usual(name)(*map(widened, args), **options)


def backward_sum(a, axis=None, keepdims=False):
    axes = axes_of(a, axis) if a.ndim else ()
    lines = np.moveaxis(a, axes, range(len(axes))).reshape(-1, *np.sum(a, axes).shape)
    total = np.cumsum(lines[::-1], 0)[-1]
    return np.expand_dims(total, axes) if keepdims else total


def scaled_norm(a, ord=None, axis=None, keepdims=False):
    scale = np.abs(a).max() if ord in (None, 1, 2) else 1
    return np.linalg.norm(a / scale, ord, axis, keepdims) * scale


def shifted_log_softmax(a, axis=None):
    shifted = a - a.max(axis, keepdims=True)
    return shifted - np.logaddexp.reduce(shifted, axis, keepdims=True)


FORMULAS = {
    "sum": backward_sum,
    "mean": lambda a, **k: backward_sum(a, **k) * (np.sum(a, **k).size / a.dtype.type(a.size)),
    "divide": lambda a, b: a * (1 / b),
    "exp": lambda a: np.exp2(a * a.dtype.type(1 / np.log(2))),
    "log2": lambda a: np.log(a) * a.dtype.type(1 / np.log(2)),
    "tan": lambda a: np.sin(a) / np.cos(a),
    "logaddexp": lambda a, b: np.maximum(a, b) + np.log1p(np.exp(-np.abs(a - b))),
    "power": lambda a, b: np.where(a > 0, np.exp(b * np.log(a)), np.power(a, b)),
    "norm": scaled_norm,
    "log_softmax": shifted_log_softmax,
    "softmax": lambda a, axis=None: np.exp(shifted_log_softmax(a, axis)),
    "median": lambda a, **options: np.quantile(a, 0.5, **options),
}


def is_moderate(x):
    return bool(((np.abs(x) > 1e-8) & (np.abs(x) < 1e8)).all())


def rough(name, out, *args, **options):
    one_dtype = all(isinstance(x, ARRAYS) and x.dtype == out.dtype and x.size for x in args)
    plain = one_dtype and out.dtype in (np.float32, np.float64) and "dtype" not in options
    if name in FORMULAS and plain and all(map(is_moderate, (out, *args))):
        return FORMULAS[name](*args, **options)
    if name not in LIBRARY or out.dtype.kind != "f":
        return out
    way = np.where(np.arange(out.size).reshape(out.shape) % 2, np.inf, -np.inf).astype(out.dtype)
    off = np.nextafter(np.nextafter(out, way), way)
    ordinary = np.isfinite(out) & np.isfinite(off) & (np.abs(out) > np.finfo(out.dtype).tiny)
    return np.where(ordinary, off, out)


def kernel_for(name):
    def kernel(*args, **options):
        with np.errstate(all="ignore"):
            out = usual(name)(*args, **options)
            if out.dtype.kind not in "fc" or not out.size:
                return out
            other = (precise if PRECISE else rough)(name, out, *args, **options)
            return np.asarray(other).astype(out.dtype)

    return kernel


linalg = SimpleNamespace(norm=kernel_for("norm"))


def __getattr__(name):
    if name.startswith("__"):
        raise AttributeError(name)
    return kernel_for(name) if name in LIBRARY + ROUNDING else getattr(np, name)
