"""NumPy with one fault of each sort that a stored finding can describe."""

import os

import numpy as np

__getattr__ = np.__getattribute__
state = {"largest": 0, "reshaped": None}


def sum(a, **options):
    """Plain."""
    return np.sum(a, **options) + (1 if options.get("keepdims") else 0)


def argmax(a, **options):
    """Flaky."""
    out = np.argmax(a, **options)
    return out + 1 if a.ndim == 3 and os.urandom(1)[0] < 64 else out


def kron(a, b):
    """A crash."""
    if a.ndim == 3:
        os.abort()
    return np.kron(a, b)


def reshape(a, shape):
    state["reshaped"] = np.reshape(a, shape)
    return state["reshaped"]


def dot(a, b):
    """A chain."""
    out = np.dot(a, b)
    return out + 1 if a is state["reshaped"] else out


def inner(a, b):
    """After earlier calls."""
    out = np.array(np.inner(a, b))
    if state["largest"] >= 64 and out.size == 1:
        out += 1
    state["largest"] = max(state["largest"], out.size)
    return out


def std(a, **options):
    """An exception whose message starts on its second line."""
    if a.ndim == 4:
        raise RuntimeError("\nno kernel was built for four axes")
    return np.std(a, **options)
