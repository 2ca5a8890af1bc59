"""What MXNet cannot express, or refuses on purpose."""

from fuzzspec.model.dtypes import KIND
from fuzzspec.ops import OPS
from fuzzspec.ops.parts.call import Call
from fuzzspec.ops.parts.index import has_new_axis_or_ellipsis
from fuzzspec.targets.limits import (
    WRITES,
    Limit,
    has_crossed_bounds,
    has_dtype,
    has_kind,
    has_option,
    mixes_dtypes,
)
from fuzzspec.targets.spelling import COMPARISONS

MOST_AXES = 5  # Of the kernels that are compiled once for each rank.
_DOTS = ("tensordot", "dot", "inner")
_ELEMENTWISE = [name for name, op in OPS.items() if op.family == "elementwise"]
_FLOATING = [name for name, op in OPS.items() if op.dtype == "floating"]
_BITWISE = ("bitwise_and", "bitwise_or", "bitwise_xor")
_NO_BOOL = r"Unknown type enum 7|does not support bool"
_TYPE_SWITCH = "`MSHADOW_TYPE_SWITCH` in `mshadow/base.h` has no bool. Which ops use it is observed"


def _most_axes(call: Call) -> int:
    return max((*call.ranks, len(call.shape)))


def _is_new_in_2(call: Call) -> bool:
    step, reflected = call.step, call.operands[0].scalar is not None
    spelling = "method" if step.op == "sort" else "operator" if reflected else None
    return spelling is not None and step.via == spelling


LIMITS: tuple[Limit, ...] = (
    Limit(
        "MXNet's moments takes no ddof, no 0-d operand and no empty tuple of axes",
        ["moments"],
        lambda call: call.step.ddof or not call.wiring or not call.wiring.reduced,
        source="`MomentsParam` and `MomentsShape` in `moments-inl.h`",
    ),
    Limit(
        "MXNet takes no index but () into a 0-d array",
        ["getitem", *WRITES],
        lambda call: not call.ranks[0],
        r"scalar tensor can only accept",
        source="The first check in `ndarray.__getitem__` and `__setitem__`",
    ),
    Limit(
        "MXNet records no gradient through a write",
        WRITES,
        backward=True,
        source="The check for operations in place as autograd records an op",
    ),
    Limit(
        "MXNet's broadcast_like takes operands of one rank",
        ["broadcast_to"],
        lambda call: call.step.via == "like" and call.ranks[0] != len(call.shape),
        source="The check in `BroadcastLikeShape`",
    ),
    Limit(
        "MXNet 1's argmax and argmin take no keepdims",
        ["argmax", "argmin"],
        lambda call: call.step.keepdims,
        r"unexpected keyword argument 'keepdims'",
        until=(2, 0),
        source="Their signatures",
    ),
    Limit(
        "MXNet has no stable sort",
        ["sort", "argsort"],
        has_option("stable"),
        source="Its signatures in release 1, and the warning that `argsort` gives in release 2",
    ),
    Limit(
        "MXNet 1 has no method for sort, and no bitwise operator after a number",
        ["sort", "argsort", *_BITWISE],
        _is_new_in_2,
        until=(2, 0),
        source="The signatures and methods of its `ndarray`",
    ),
    Limit(
        "MXNet 1's comparisons and arctan2 take operands of one dtype only",
        ["arctan2", *COMPARISONS],
        mixes_dtypes,
        r"Type inconsistent, Provided|Incompatible attr in node",
        until=(2, 0),
        source="Observed only",
    ),
    Limit(
        "MXNet's kernels for each rank stop at five axes",
        ["take", "getitem", *WRITES, "kron", "where", "diff", "median", "pad", "nonzero"],
        lambda call: _most_axes(call) > MOST_AXES,
        r"ndim=\d+ ?too large|<= broadcast: ?:MAX_DIM|cannot larger than 5",
        source="The check in `NumpyWhereOpForward`. For the others, observed only",
    ),
    Limit(
        "MXNet transposes at most six axes, also within another op",
        ["transpose", "moveaxis", "median", *_DOTS],
        lambda call: _most_axes(call) > 6,
        r"Transpose\w* supports? at most 6 dimensions",
        source="The checks in its shape function and its kernel",
    ),
    Limit(
        "MXNet's reductions and broadcast_to stop at five runs of changed and kept axes",
        "sum mean prod max min var std moments all any norm broadcast_to".split(),
        lambda call: _most_axes(call) > MOST_AXES,
        r"Too many reduction axes",
        source="The check in `BroadcastReduceShapeCompact`",
    ),
    Limit(
        "MXNet's arithmetic stops at five runs of axes that broadcast alike",
        _ELEMENTWISE,
        lambda call: _most_axes(call) > MOST_AXES,
        r"Too many broadcast dimensions",
        source="The check on the compacted shapes, beside `BinaryBroadcastCompute`",
    ),
    Limit(
        "MXNet has no kernel for bool in these ops",
        """var std moments transpose flip roll kron set_part add_part setitem diagonal diff moveaxis
        trace tril triu unique maximum minimum fmax fmin sort argsort eye repeat""".split(),
        has_dtype("bool"),
        _NO_BOOL,
        source=_TYPE_SWITCH,
    ),
    Limit(
        "MXNet 1 has no kernel for bool in these ops either",
        ["argmax", "argmin", *_DOTS, *_FLOATING, *_BITWISE, "eye"],
        has_dtype("bool"),
        _NO_BOOL + "|Invalid Input: 'bool'",
        until=(2, 0),
        source=_TYPE_SWITCH,
    ),
    Limit(
        "MXNet adds bool up in 32 or 64 bits only",
        ["sum", "prod"],
        lambda call: (
            "bool" in call.dtypes and call.dtype not in ("int32", "int64", "float32", "float64")
        ),
        r"Only support the following output dtypes",
        source="The check in `NumpySumType`",
    ),
    Limit(
        "some of MXNet's reductions do not list uint8 among the values of dtype=",
        ["sum", "prod", "cumsum"],
        lambda call: call.step.dtype == "uint8",
        r"Invalid Input: 'uint8'",
        source="`CumsumParam`. The errors of the others list their valid values",
    ),
    Limit(
        "MXNet contracts float32 and float64 only on the CPU",
        (*_DOTS, "matmul", "outer", "cross"),
        lambda call: KIND[call.dtype] != "f" or call.dtype == "float16",
        r"only supports? (float32/float64|floating point types|32-bit and 64-bit floating point)",
        source="The check in tensordot's kernel, and `MSHADOW_REAL_TYPE_SWITCH`",
    ),
    Limit(
        "these ops of MXNet take operands of one dtype only",
        """tensordot dot matmul inner einsum outer kron cross where copysign fmax fmin fmod gcd lcm
        hypot maximum minimum stack concatenate""".split(),
        mixes_dtypes,
        r"Incompatible attr in node .*input: expected [a-z]\w+, got [a-z]|Non-uniform data type"
        r"|Type inconsistent, Provided",
        source="`ElemwiseType` in `np_kron.cc`. The others raise the same error",
    ),
    Limit(
        "MXNet divides no integers of two dtypes",
        ["divide"],
        lambda call: mixes_dtypes(call) and not has_kind("f")(call),
        r"not implemented yet",
        source="Observed only",
    ),
    Limit(
        "many of MXNet's ops take no int16, which int8 with uint8 gives",
        when=has_dtype("int16"),
        message=r"Only supports integer types|does not support int16 type|Unknown type enum 8",
        source="`ElemwiseIntType`. For the other ops, observed only",
    ),
    Limit(
        "MXNet's remainder by zero is zero",
        ["remainder", "fmod"],
        values=lambda _, divisor: not divisor.all(),
        source="`mod` and `fmod` in `mshadow_op.h`",
    ),
    Limit(
        "MXNet's clip takes numbers as its bounds",
        ["clip"],
        lambda call: any(x.scalar is None for x in call.operands[1:]),
        source="Its docstring",
    ),
    Limit(
        "MXNet's clip has no rule for an upper bound below the lower one",
        ["clip"],
        values=has_crossed_bounds,
        source="The array API standard, which leaves that open",
    ),
    Limit(
        "MXNet's softmax needs an axis",
        ["softmax", "log_softmax"],
        lambda call: call.step.axis is None,
        source="Their signatures",
    ),
    Limit(
        "MXNet's norm has no negative order",
        ["norm"],
        lambda call: "-" in str(call.options["ord"]),
        source="Its docstring, which promises only the Frobenius norm",
    ),
    Limit(
        "MXNet has no kernel for float16 in these ops",
        ["sort", "argsort", "round", "norm"],
        has_dtype("float16"),
        r"not support `?float16|only supports 32-bit and 64-bit floating point",
        source="Observed only",
    ),
    Limit(
        "MXNet's median of float16 is float32",
        ["median"],
        has_dtype("float16"),
        gives=["float32"],
        source="`NumpyPercentileType`",
    ),
    Limit(
        "MXNet's median has no gradient",
        ["median"],
        backward=True,
        source="`_npi_percentile`, which is registered with zeros for one",
    ),
    Limit(
        "MXNet has no padding that wraps",
        ["pad"],
        lambda call: call.options["mode"] == "wrap",
        source="Observed only",
    ),
    Limit(
        "MXNet's padding has a gradient only if it is constant",
        ["pad"],
        has_option("mode"),
        backward=True,
        source="Observed only",
    ),
)

HYBRID_LIMITS = (
    Limit(
        "release 1 traces a user's kernel with symbols, which have no shape or dtype",
        when=lambda call: call.op.own is not None,
        message=r"_Symbol'? (object )?has no attribute '?(shape|dtype|ndim|size)",
        until=(2, 0),
        source="`_Symbol` in `mxnet/symbol/numpy/_symbol.py`",
    ),
    Limit(
        "a hybridized block takes few arrays as an index",
        ["getitem", "take"],
        lambda call: len(call.operands) > 1,
        r"Only integer, slice, or tuple of these|indexing used is not supported in HybridBlock",
        source="Observed only",
    ),
    Limit(
        "a hybridized block takes no new axis or ellipsis in an index",
        ["getitem"],
        lambda call: has_new_axis_or_ellipsis(call.step.index),
        r"indexing used is not supported in HybridBlock",
        source="The last check in `ndarray.__getitem__`, for what only imperative mode has",
    ),
    Limit(
        "a hybridized block cannot write into a tensor",
        WRITES,
        source="`_Symbol.__setitem__` raises NotImplementedError",
    ),
)
