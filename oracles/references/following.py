"""Runs a user's reference for a watcher.

NumPy cannot hand on a call such as `np.zeros(3)`, which has no watched argument. So the reference
runs as a copy that sees another `np`, whose functions for making arrays give watched ones.
"""

from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from functools import partial
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

import fuzzspec.oracles.references.rewrites  # noqa: F401
from fuzzspec.oracles.references.stand_ins import stand_in_for
from fuzzspec.oracles.references.watched import Watched, Watcher, watched_in

_watcher: ContextVar[Watcher] = ContextVar("watcher")


def followed(
    reference: Callable[..., Any],
    watcher: Watcher,
    operands: Sequence[Any],
    options: Mapping[str, Any],
) -> list[Any]:
    """The watcher's value of each result. `reference` has been through `with_watched_makers`."""
    token = _watcher.set(watcher)
    try:
        results = reference(*(Watched(x, watcher) for x in operands), **options)
        return [_lifted(x).value for x in (results if isinstance(results, tuple) else [results])]
    finally:
        _watcher.reset(token)


def _lifted(array: Any) -> Any:
    if isinstance(array, Watched):
        return array
    if watched_in(array):
        return np.stack(list(map(_lifted, array)))
    return Watched(_watcher.get().constant(np.asarray(array)), _watcher.get(), fixed=True)


def _made(maker: Any, *args: Any, **options: Any) -> Any:
    return _lifted(maker(*args, **options))


def _full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    return np.full_like(_lifted(fill_value), fill_value, dtype, shape=shape)


def _converted(array: Any, dtype: Any = None, **_: Any) -> Any:
    return _lifted(array).copy() if dtype is None else _lifted(array).astype(dtype)


def _of_a_list(function: Any, array: Any, *args: Any, **options: Any) -> Any:
    return function(_lifted(array) if watched_in(array) else array, *args, **options)


_REDUCTIONS = np.sum, np.prod, np.mean, np.median, np.var, np.std, np.max, np.min
_MAKERS: dict[Any, Any] = {
    **{x: partial(_made, x) for x in (np.zeros, np.ones, np.eye, np.arange, np.linspace)},
    **dict.fromkeys([np.array, np.asarray, np.asanyarray, np.ascontiguousarray], _converted),
    **{x: partial(_of_a_list, x) for x in _REDUCTIONS},
    np.empty: partial(_made, np.zeros),
    np.full: _full,
}


class _Module:
    def __init__(self, module: ModuleType) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        return _as_watched(getattr(self._module, name))


def _as_watched(value: Any) -> Any:
    if isinstance(value, ModuleType) and value.__name__ in ("numpy", "scipy", "scipy.special"):
        return _Module(value)
    return next((ours for maker, ours in _MAKERS.items() if maker is value), stand_in_for(value))


def with_watched_makers(reference: Callable[..., Any]) -> Callable[..., Any]:
    """The functions of its own module are copied too."""
    if (stand_in := stand_in_for(reference)) is not reference:
        return stand_in
    if not isinstance(reference, FunctionType) or reference.__module__.startswith("numpy"):
        return reference
    scope: dict[str, Any] = {}

    def copied(value: Any) -> Any:
        if not isinstance(value, FunctionType) or value.__globals__ is not reference.__globals__:
            return _as_watched(value)
        copy = FunctionType(value.__code__, scope, None, value.__defaults__, value.__closure__)
        copy.__kwdefaults__ = value.__kwdefaults__
        return copy

    scope.update({name: copied(value) for name, value in reference.__globals__.items()})
    return copied(reference)
