"""What torch and NumPy have in common when a call is read as an op."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fuzzspec.ops.parts.index import index_text
from fuzzspec.recording.trace import Result, SeenCall, Tensor

_identities = itertools.count(-1, -1)  # Those of recorded tensors are addresses.


class NoOp(Exception):
    """No op means what this call does. The message, if any, says which form of it."""


@dataclass
class Reading:
    """A call under an op's name. Operands and then options go by position, in their order."""

    op: str
    args: Sequence[Any]
    keywords: dict[str, Any] = field(default_factory=dict)
    into: Tensor | None = None
    via: str | None = None
    results: Sequence[int] = (0,)  # Where the op's results are among the call's.


Reader = Callable[..., Reading]  # It takes the call, and then the call's own arguments.


def constant(values: Any, dtype: str | None = None) -> Tensor:
    array = np.array(values, "float32" if dtype == "bfloat16" else dtype)
    if array.dtype.kind not in "biufc":
        raise NoOp("a list of tensors")
    return Tensor(next(_identities), dtype or array.dtype.name, array)


def gathered(args: Sequence[Any]) -> tuple[Any, ...]:
    """Given one by one, or as one sequence."""
    return tuple(args[0] if len(args) == 1 and isinstance(args[0], tuple | list) else args)


def first_result(call: SeenCall) -> Result:
    if not call.results:
        raise NoOp("arguments that it refuses")
    return call.results[0]


def reshaped(call: SeenCall, x: Tensor, *_: Any, order: str = "C", **__: Any) -> Reading:
    if order != "C" or (call.results and call.results[0].dtype != x.dtype):
        raise NoOp("another order or dtype")
    return Reading("reshape", [x], {"shape": first_result(call).shape})


def broadcast(call: SeenCall, x: Tensor, *_: Any, **__: Any) -> Reading:
    return Reading("broadcast_to", [x], {"shape": first_result(call).shape})


def cast(call: SeenCall, x: Tensor, *_: Any, **__: Any) -> Reading:
    return Reading("astype", [x], {"dtype": first_result(call).dtype})


def permuted(_: SeenCall, x: Tensor, *order: Any, dims: Any = None, axes: Any = None) -> Reading:
    order = gathered(order) if any(at is not None for at in order) else dims or axes or ()
    return Reading("transpose", [x], {"axes": tuple(at % x.array.ndim for at in order) or None})


def swapped(call: SeenCall, x: Tensor, *axes: int, **named: int) -> Reading:
    one, other = (*axes, *named.values()) or (-1, -2)
    order = list(range(x.array.ndim))
    order[one], order[other] = order[other], order[one]
    return permuted(call, x, order)


def squeezed(call: SeenCall, x: Tensor, axis: Any = None, dim: Any = None) -> Reading:
    axis = dim if axis is None else axis
    named = range(x.array.ndim) if axis is None else gathered([axis])
    ones = tuple(at for at in named if x.array.shape[at] == 1)
    return Reading("squeeze", [x, ones]) if ones else reshaped(call, x)


def clipped(_: SeenCall, x: Tensor, min: Any = None, max: Any = None) -> Reading:
    if min is None:
        return Reading("clip", [x, max], {"bound": "max"})
    return Reading("clip", [x, min] + [max] * (max is not None))


def joined(op: str) -> Reader:
    def read(_: SeenCall, parts: Any, axis: int = 0, dim: int = 0) -> Reading:
        return Reading(op, list(parts), {"axis": axis or dim})

    return read


def einsum(_: SeenCall, formula: Any, *operands: Any, optimize: Any = None) -> Reading:
    return Reading("einsum", gathered(operands), {"subscripts": formula.replace(" ", "")})


def tiled(_: SeenCall, x: Tensor, *reps: Any, **named: Any) -> Reading:
    return Reading("tile", [x, gathered([*reps, *named.values()])])


def normed(_: SeenCall, x: Tensor, ord: Any = None, *rest: Any, **keywords: Any) -> Reading:
    if isinstance(ord, float):
        ord = int(ord) if ord.is_integer() else str(ord)
    return Reading("norm", [x, ord, *rest], keywords)


def got(_: SeenCall, x: Tensor, key: Any) -> Reading:
    index, arrays = _subscript(key)
    return Reading("getitem", [x, *arrays], {"index": index})


def written(op: str) -> Reader:
    def read(_: SeenCall, x: Tensor, key: Any, value: Any) -> Reading:
        index, arrays = _subscript(key)
        value = constant(value, x.dtype) if isinstance(value, list | tuple) else value
        return Reading(op, [x, value, *arrays], {"index": index}, into=x)

    return read


def filled(call: SeenCall, x: Tensor, value: Any = 0, *_: Any) -> Reading:
    return written("setitem")(call, x, ..., value)


def _subscript(key: Any) -> tuple[str, list[Tensor]]:
    def plain(item: Any) -> Any:
        if isinstance(item, slice):
            return slice(*map(plain, (item.start, item.stop, item.step)))
        if isinstance(item, Tensor) and not item.array.ndim and item.dtype != "bool":
            return int(item.array)
        return constant(item) if isinstance(item, list | tuple) else item

    items = [plain(item) for item in (key if isinstance(key, tuple) else [key])] or [...]
    arrays = [item for item in items if isinstance(item, Tensor)]
    return index_text(items, iter("m" if x.dtype == "bool" else "i" for x in arrays)), arrays


SHARED: dict[str, Reader] = {
    **dict.fromkeys(["reshape", "ravel", "flatten"], reshaped),
    **dict.fromkeys(["swapaxes", "mT"], swapped),
    "T": permuted,
    "broadcast_to": broadcast,
    "squeeze": squeezed,
    "clip": clipped,
    "concatenate": joined("concatenate"),
    "concat": joined("concatenate"),
    "stack": joined("stack"),
    "einsum": einsum,
    "tile": tiled,
    "norm": normed,
    "__getitem__": got,
    "__setitem__": written("setitem"),
    "fill": filled,
}
