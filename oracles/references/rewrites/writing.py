"""Functions that write into their first argument."""

from functools import partial
from typing import Any

import numpy as np

from fuzzspec.oracles.references.rewrites.tools import primitive, rewrite
from fuzzspec.oracles.references.watched import REWRITES, Unsupported, watched_in


def _writable(a: Any) -> Any:
    if not watched_in(a):
        raise Unsupported("writes into a plain array. Make that with np.zeros_like(x, shape=...)")
    return a


@rewrite(np.put_along_axis)
def _put_along_axis(arr: Any, indices: Any, values: Any, axis: int) -> None:
    key = list(np.indices(arr.shape, sparse=True))
    key[axis] = indices
    _writable(arr)[tuple(key)] = values


@rewrite(np.copyto)
def _copyto(dst: Any, src: Any, where: Any = True) -> None:
    _writable(dst).becoming(np.where(where, src, dst))


@rewrite(np.fill_diagonal)
def _fill_diagonal(a: Any, val: Any) -> None:
    _writable(a)[np.diag_indices(min(a.shape), a.ndim)] = val


@rewrite(np.add.at)
def _add_at(a: Any, indices: Any, b: Any) -> None:
    _writable(a).becoming(primitive(np.add.at, a, indices, b))


def _folded_at(ufunc: Any, neutral: float, a: Any, indices: Any, b: Any) -> None:
    places = np.arange(a.size)
    written = _writable(a).constant(places.reshape(a.shape))[indices]
    offers = np.ravel(np.broadcast_to(b, written.shape))
    offered = np.where(places[:, None] == np.ravel(written), offers, neutral)
    folded = ufunc.reduce(np.concatenate([np.reshape(a, (a.size, 1)), offered], 1), 1)
    a.becoming(np.reshape(folded, a.shape))


REWRITES |= {
    np.subtract.at: lambda a, indices, b: _add_at(a, indices, np.negative(b)),
    np.maximum.at: partial(_folded_at, np.maximum, -np.inf),
    np.minimum.at: partial(_folded_at, np.minimum, np.inf),
    np.multiply.at: partial(_folded_at, np.multiply, 1),
}
