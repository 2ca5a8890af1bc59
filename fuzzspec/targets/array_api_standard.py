"""What the array API standard of 2024 has, and which calls it leaves open."""

from collections.abc import Callable

from fuzzspec.model.dtypes import KIND, Array
from fuzzspec.model.wiring import normal_axes
from fuzzspec.ops.parts.call import Call
from fuzzspec.targets.limits import Limit, has_crossed_bounds, has_far_number, has_nan, has_option

_BY_KINDS = {
    "fc": """exp expm1 log log2 log10 log1p sqrt sin cos tan arcsin arccos arctan sinh cosh tanh
        arcsinh arccosh arctanh reciprocal divide mean norm""",
    "f": "arctan2 copysign hypot logaddexp nextafter signbit var std moments linspace",
    "iufc": """abs add subtract multiply negative power square sign round isnan isinf isfinite conj
        real sum prod cumsum cumprod diff matmul tensordot vecdot outer cross trace""",
    "iuf": """ceil floor trunc clip floor_divide remainder less less_equal greater greater_equal
        maximum minimum max min argmax argmin sort argsort searchsorted unique arange""",
    "c": "imag",
    "b": "logical_and logical_or logical_xor logical_not",
    "biu": "bitwise_and bitwise_or bitwise_xor invert",
    "iu": "left_shift right_shift",
    "biufc": """equal not_equal where astype all any count_nonzero nonzero broadcast_to reshape
        transpose flip squeeze expand_dims moveaxis concatenate stack roll repeat tile tril triu
        diagonal copy take take_along_axis getitem full eye""",
}
# For each op, the kinds of dtype that its operands may have.
KINDS = {op: kinds for kinds, ops in _BY_KINDS.items() for op in ops.split()}
# Within the bounds of any axis that has an element.
_SAFE_SLICES = (":", "1:", ":-1", ":1", "-1:", "::2", "::3", "::-1", "1:-1", "1::2")


def _open(
    what: str, ops: str = "", when: Callable[[Call], object] | None = None, **rest: object
) -> Limit:
    fields = {"when": when, **rest} if when else rest
    return Limit(f"the standard leaves open {what}", ops.split(), **fields)  # type: ignore[arg-type]


def _has_another_kind(call: Call) -> bool:
    kinds = KINDS.get(call.op.name, "biufc")
    asked = {call.step.dtype} if call.step.dtype and call.op.name != "astype" else set()
    return any(KIND[dtype] not in kinds for dtype in call.dtypes | asked)


def _mixes_kinds(call: Call) -> bool:
    kinds = {KIND[dtype] for dtype in call.dtypes}
    whole = kinds <= {"i", "u"} and "uint64" not in call.dtypes
    return len(kinds) > 1 and not (whole or kinds == {"f", "c"})


def _is_not_of_the_last_two_axes(call: Call) -> bool:
    given, rank = call.options, call.ranks[0]
    axes = given["axis"] if call.op.name == "norm" else (given["axis1"], given["axis2"])
    if call.wiring is None or (call.op.name == "norm" and given["ord"] is None):
        return False
    axes = normal_axes(axes, rank)
    return len(axes) == 2 and axes != (rank - 2, rank - 1)


def _has_an_open_index(call: Call) -> bool:
    items = call.step.index.split(",")
    if call.operands[1:]:
        return items not in (["m"], ["i"] * call.ranks[0])
    return any(":" in item and item not in _SAFE_SLICES for item in items)


def _is_empty(x: Array, *_: Array) -> bool:
    return not x.size


UNSPECIFIED = (
    _open("this op for such a dtype", when=_has_another_kind),
    _open("the promotion of mixed kinds", when=_mixes_kinds),
    _open("a Python number outside the dtype", when=has_far_number),
    _open("bounds of another dtype", "clip", lambda call: len(call.dtypes) > 1),
    _open("crossed bounds", "clip", values=has_crossed_bounds),
    _open("this option", "round mean", has_option("decimals", "dtype")),
    _open("a Python number here", "searchsorted", lambda call: len(call.step.names) < 2),
    _open(
        "this op without an axis, but for a vector",
        "cumsum cumprod take",
        lambda call: call.step.axis is None and call.ranks[0] != 1,
    ),
    _open("indices that are no vector", "take", lambda call: call.ranks[1:] != (1,)),
    _open("outer for other than vectors", "outer", lambda call: call.ranks != (1, 1)),
    _open("other axes than the last two", "trace diagonal norm", _is_not_of_the_last_two_axes),
    _open("such an index", "getitem", _has_an_open_index),
    _open("a slice past the end of an axis", "getitem", values=_is_empty),
    _open("the place of NaN", "sort argsort argmax argmin searchsorted unique", values=has_nan),
)
