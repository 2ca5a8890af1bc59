"""A NumPy look-alike in which chosen functions can be swapped for other kernels."""

from __future__ import annotations

import math
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

Kernel = Callable[..., Any]

ARRAYS = (np.ndarray, np.generic)
ACCUMULATING = frozenset(
    ["tensordot", "dot", "matmul", "inner", "einsum", "sum", "prod", "cumsum", "mean", "var", "std"]
)


def sound(name: str) -> Kernel:
    """NumPy's function, except that float16 accumulates in float32."""
    function = getattr(np, name)
    if name not in ACCUMULATING:
        return function

    def widened(*args: Any, **kwargs: Any) -> Any:
        dtypes = [a.dtype for a in args if isinstance(a, ARRAYS)]
        asked = kwargs.get("dtype")
        if not dtypes or np.result_type(*(dtypes if asked is None else [asked])) != np.float16:
            return function(*args, **kwargs)
        kwargs.pop("dtype", None)
        first = np.float32 if name in ("var", "std") else np.float16  # These do not round inputs.
        wide = [a.astype(first).astype(np.float32) if isinstance(a, ARRAYS) else a for a in args]
        return function(*wide, **kwargs).astype(np.float16)

    return widened


def axes_of(a: np.ndarray, axis: Any) -> tuple[int, ...]:
    if axis is None:
        return tuple(range(a.ndim))
    return tuple(int(i) % max(a.ndim, 1) for i in np.atleast_1d(axis))


def reduced_count(a: np.ndarray, axis: Any) -> int:
    return math.prod(a.shape[i] for i in axes_of(a, axis)) if a.ndim else 1


def without(a: np.ndarray, axis: int, index: Any) -> np.ndarray:
    """A copy of `a` that a sum sees as if `index` along `axis` had been skipped."""
    a = np.array(a)
    np.moveaxis(a, axis, 0)[index] = 0
    return a


@dataclass
class Fault:
    smallest: int  # Input elements of the smallest case known to show it.
    kinds: tuple[str, ...]  # What a finding may call it.


@dataclass
class Plot:
    """Named kernel swaps. The variable PLANTED picks the one in force."""

    swaps: dict[str, dict[str, Kernel]] = field(default_factory=dict)
    faults: dict[str, Fault] = field(default_factory=dict)

    def plant(
        self, op: str, *, name: str | None = None, smallest: int = 0, kind: str | None = None
    ) -> Callable[[Kernel], Kernel]:
        """Register a kernel for `op`. It gets the sound function first, and no `dtype=` calls."""
        good = sound(op)

        def register(kernel: Kernel) -> Kernel:
            def swapped(*args: Any, dtype: Any = None, **kwargs: Any) -> Any:
                if dtype is not None:
                    return good(*args, dtype=dtype, **kwargs)
                return kernel(good, *args, **kwargs)

            key = name or kernel.__name__
            self.swaps.setdefault(key, {})[op] = swapped
            self.faults[key] = Fault(smallest, (kind,) if kind else ("value", "shape"))
            return kernel

        return register

    def lookup(self, attribute: str) -> Any:
        if attribute.startswith("__"):
            raise AttributeError(attribute)
        chosen = os.environ.get("PLANTED")
        swap = self.swaps[chosen] if chosen else {}
        return swap.get(attribute) or sound(attribute)

    def describe(self) -> None:
        for name, swap in self.swaps.items():
            print(name, ",".join(swap))
