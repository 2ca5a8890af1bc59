"""The array that a user's reference gets. It hands each NumPy call on to a watcher."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import EllipsisType
from typing import Any, Protocol

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from fuzzspec.model.dtypes import Array

# Functions in terms of others. Each gets NumPy's arguments, and may return NotImplemented.
REWRITES: dict[Any, Callable[..., Any]] = {}
GETITEM, SETITEM = np.ndarray.__getitem__, np.ndarray.__setitem__
_METHODS = """all any argmax argmin argpartition argsort choose clip conj conjugate cumprod cumsum
    diagonal dot max mean min nonzero prod ravel repeat round searchsorted squeeze std sum swapaxes
    take trace var""".split()


class Unsupported(Exception):
    """The reference does something that cannot be followed. The message completes "it ..."."""


class Watcher(Protocol):
    """It keeps a value of its own, which has a `shape`, inside each watched array."""

    def call(self, function: Any, args: Sequence[Any], options: Mapping[str, Any]) -> Any:
        """The arguments may hold watched arrays, and the result holds none."""

    def constant(self, array: Array) -> Any: ...

    def dtype_of(self, value: Any) -> np.dtype[Any]: ...

    def plain(self, value: Any, fixed: bool) -> Array:
        """The numbers, for Python to decide by. Raises Unsupported if anything would be lost."""


class Watched(NDArrayOperatorsMixin):
    def __init__(self, value: Any, watcher: Watcher, *, fixed: bool = False) -> None:
        self.value, self.watcher = value, watcher
        self.fixed = fixed  # It owes nothing to the values of the operands.
        self._viewed: tuple[Watched, Any] | None = None  # The array and the index, if a view.

    shape = property(lambda self: self.value.shape)
    ndim = property(lambda self: len(self.shape))
    size = property(lambda self: math.prod(self.shape))
    dtype = property(lambda self: self.watcher.dtype_of(self.value))
    T, mT = property(np.transpose), property(np.matrix_transpose)
    real = property(lambda self: self)

    def __array_ufunc__(self, ufunc: Any, method: str, *operands: Any, **options: Any) -> Any:
        where = options.pop("where", True) if method == "__call__" else True
        (out,) = options.pop("out", (None,))
        function = ufunc if method == "__call__" else getattr(ufunc, method)
        if function in REWRITES or method in ("__call__", "at"):
            result = self.__array_function__(function, (), operands, options)
        else:
            rewritten: Any = REWRITES.get(method, _without_a_rule)
            result = rewritten(ufunc, *operands, **options)
        if where is not True:
            result = np.where(where, result, 0 if out is None else out)
        # Python binds the name of a plain array to what its `+=` returns.
        return out.becoming(result) if isinstance(out, Watched) else result

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        options = dict(options)
        out = options.pop("out", None)
        try:
            result = (
                REWRITES[function](*args, **options) if function in REWRITES else NotImplemented
            )
            if result is NotImplemented:
                result = self.primitive(function, *args, **options)
        except Unsupported:
            if not all(x.fixed for x in watched_in([*args, *options.values()])):
                raise
            plain = {name: unwrapped(x, np.asarray) for name, x in options.items()}
            return function(*(unwrapped(x, np.asarray) for x in args), **plain)
        return out.becoming(result) if isinstance(out, Watched) else result

    def primitive(self, function: Any, *args: Any, **options: Any) -> Any:
        result = self.watcher.call(function, args, options)
        fixed = all(x.fixed for x in watched_in([*args, *options.values()]))
        if isinstance(result, tuple):
            return tuple(Watched(x, self.watcher, fixed=fixed) for x in result)
        return Watched(result, self.watcher, fixed=fixed)

    def constant(self, array: Any) -> Any:
        if isinstance(array, Watched):
            return array
        return Watched(self.watcher.constant(np.asarray(array)), self.watcher, fixed=True)

    def becoming(self, other: Any) -> "Watched":
        other = np.astype(self.constant(other), self.dtype) if self.ndim else self.constant(other)
        self.value, self.fixed = other.value, other.fixed
        if self._viewed:
            self._viewed[0][self._viewed[1]] = other
        return self

    def __array__(self, *args: Any, **options: Any) -> Array:
        return self.watcher.plain(self.value, self.fixed)

    def __getattr__(self, name: str) -> Any:
        if name in _METHODS:
            return lambda *args, **options: getattr(np, name)(self, *args, **options)
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(f"an array has no attribute {name!r}")
        raise Unsupported(f"uses ndarray.{name}, for which there is no rule")

    def __getitem__(self, index: Any) -> Any:
        part = self.primitive(GETITEM, self, index := _with_plain_numbers(index))
        if part.ndim and all(isinstance(x, int | slice | EllipsisType | None) for x in index):
            part._viewed = self, index
        return part

    def __setitem__(self, index: Any, part: Any) -> None:
        self.becoming(self.primitive(SETITEM, self, _with_plain_numbers(index), part))

    def __len__(self) -> int:
        if not self.ndim:
            raise TypeError("len() of unsized object")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __bool__(self) -> bool:
        return bool(np.asarray(self != 0 if self.dtype.kind == "f" else self))

    def __index__(self) -> int:
        return np.asarray(self).__index__()

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def item(self) -> Any:
        return np.asarray(self).item()

    def tolist(self) -> Any:
        return np.asarray(self).tolist()

    def astype(self, dtype: Any, **_: Any) -> Any:
        return self.__array_function__(np.astype, (), (self, dtype), {})

    def copy(self, order: str = "C") -> "Watched":
        return Watched(self.value, self.watcher, fixed=self.fixed)

    def flatten(self) -> Any:
        return np.ravel(self)

    def reshape(self, *shape: Any, **options: Any) -> Any:
        return np.reshape(self, shape[0] if len(shape) == 1 else shape, **options)

    def transpose(self, *axes: Any) -> Any:
        return np.transpose(self, axes[0] if len(axes) == 1 else axes or None)

    def sort(self, axis: int = -1, **options: Any) -> None:
        self.becoming(np.sort(self, axis, **options))

    def fill(self, number: Any) -> None:
        self[...] = number


def _with_plain_numbers(index: Any) -> tuple[Any, ...]:
    """As a loop over `np.arange` gives them."""

    def plain(item: Any) -> Any:
        if isinstance(item, slice):
            return slice(*map(plain, (item.start, item.stop, item.step)))
        is_fixed = isinstance(item, Watched) and item.fixed and not item.ndim
        return item.item() if is_fixed or isinstance(item, np.integer) else item

    return tuple(map(plain, index if isinstance(index, tuple) else [index]))


def _without_a_rule(ufunc: Any, *args: Any, **options: Any) -> None:
    raise Unsupported(f"calls a method of {name_of(ufunc)}, for which there is no rule")


def name_of(function: Any) -> str:
    owner = getattr(function, "__self__", None)
    if isinstance(owner, np.ufunc):
        return f"{name_of(owner)}.{function.__name__}"
    if function in (GETITEM, SETITEM):
        return "an index"
    module = getattr(function, "__module__", None) or ""
    return f"{module}.{function.__name__}".replace("numpy", "np", 1).lstrip(".")


def unwrapped(argument: Any, unwrap: Callable[[Watched], Any]) -> Any:
    """Through any nesting. A list becomes a tuple only where it holds a watched array."""
    if isinstance(argument, Watched):
        return unwrap(argument)
    if isinstance(argument, tuple | list) and watched_in(argument):
        return tuple(unwrapped(x, unwrap) for x in argument)
    return argument


def flattened(args: Sequence[Any]) -> list[Any]:
    """With the items of each tuple, such as an index, in its place."""
    return [y for x in args for y in (x if type(x) is tuple else [x])]


def watched_in(argument: Any) -> list[Watched]:
    if isinstance(argument, tuple | list):
        return [x for item in argument for x in watched_in(item)]
    return [argument] if isinstance(argument, Watched) else []
