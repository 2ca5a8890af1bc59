"""What PyTensor cannot express, or refuses on purpose."""

from fuzzspec.model.case import STEP_NAMES
from fuzzspec.model.dtypes import INEXACT, KIND
from fuzzspec.ops import OPS, SCANS
from fuzzspec.ops.parts.call import Call
from fuzzspec.targets.limits import (
    Limit,
    has_crossed_bounds,
    has_dtype,
    has_far_number,
    has_kind,
    has_option,
    mixes_dtypes,
    sums_integers_alone,
)


def _sums_a_diagonal_of_integers(call: Call) -> bool:
    operands = call.wiring.operands if call.wiring and call.dtype not in INEXACT else ()
    return any(len(set(labels)) < len(labels) for labels in operands)


def _mixes_bool(call: Call) -> bool:
    return mixes_dtypes(call) and "bool" in call.dtypes


def _may_stretch_an_unknown_length(call: Call) -> bool:
    """The result of a step may have lost its static shape, and a written part has none."""
    made = [x for x, arg in zip(call.operands, call.step.args, strict=True) if arg in STEP_NAMES]
    stretched = any(1 in x.shape and x.shape != call.shape for x in made)
    stretched |= any(  # Shrinking can give a named length the value 1.
        own not in (1, whole)
        for x in call.operands
        for own, whole in zip(x.shape[::-1], call.shape[::-1], strict=False)
    )
    return stretched or (call.op.family == "write" and call.ranks[1] > 0)


LIMITS = (
    Limit(
        "PyTensor's kron refuses operands whose ranks sum to less than 3",
        ["kron"],
        lambda call: sum(call.ranks) < 3,
        r"kron: inputs dimensions must sum to 3 or more",
        source="The check in `KroneckerProduct`",
    ),
    Limit(
        "pt.einsum sums a lone or repeated subscript with pt.sum, which widens integers to 64 bits",
        ["einsum"],
        lambda call: sums_integers_alone(call) or _sums_a_diagonal_of_integers(call),
        gives=["int64", "uint64"],
        source="`sum_uniques` and `sum_repeats` in `pytensor/tensor/einsum.py`",
    ),
    Limit(
        "PyTensor's dtype= names only the result, so a total of integers can wrap before its cast",
        ["sum", "prod"],
        lambda call: call.step.dtype in INEXACT and has_kind("iu")(call),
        source="The docstring of `CAReduce`, on `acc_dtype`",
    ),
    Limit(
        "PyTensor broadcasts only an axis that it knows to have length 1 when it builds the graph",
        [name for name, op in OPS.items() if op.family in ("elementwise", "broadcast", "write")],
        _may_stretch_an_unknown_length,
        r"Runtime broadcasting not allowed|SpecifyShape: Got shape|Broadcasting is only allowed",
        source="`_check_runtime_broadcast` in `Elemwise` and `Alloc`, and `broadcast_shape`",
    ),
    Limit(
        "PyTensor's second broadcasts its two operands against each other",
        ["broadcast_to"],
        lambda call: call.step.via == "second",
        accepts=True,
        source="`second`, which is an `Elemwise`",
    ),
    Limit(
        "PyTensor's convolve1d takes batches",
        ["convolve"],
        lambda call: max(call.ranks) > 1,
        accepts=True,
        source="Its docstring",
    ),
    Limit(
        "PyTensor casts no complex number to a real dtype, not even to bool",
        ["astype"],
        lambda call: any(KIND[x.dtype] == "c" for x in call.operands),
        r"Casting from complex to real is ambiguous",
        source="The check in `cast`",
    ),
    Limit(
        "PyTensor gives a number outside the dtype one of its own, which widens the result",
        ["clip"],
        has_far_number,
        source="`NumpyAutocaster`",
    ),
    Limit(
        "PyTensor's running totals take no dtype",
        SCANS,
        lambda call: call.step.dtype,
        source="The signatures of `cumsum` and `cumprod`",
    ),
    Limit(
        "PyTensor's vecdot has no axis, its round no decimals, and its median no keepdims",
        ["vecdot", "round", "median"],
        lambda call: (
            has_option("decimals", "keepdims")(call)
            or (call.op.name == "vecdot" and has_option("axis")(call))
        ),
        source="Their signatures",
    ),
    Limit(
        "PyTensor's clip needs both bounds",
        ["clip"],
        lambda call: len(call.operands) < 3,
        source="Its signature",
    ),
    Limit(
        "PyTensor's logical functions are its bitwise ones, and so agree for bool only",
        ["logical_and", "logical_or", "logical_xor", "logical_not"],
        has_kind("iufc"),
        source="The docstrings of `and_`, `or_`, `xor` and `invert`",
    ),
    Limit(
        "PyTensor's clip lets the lower bound win over an upper one that is below it",
        ["clip"],
        values=has_crossed_bounds,
        source="`Clip` in `pytensor/scalar/basic.py`, which says that it differs from NumPy",
    ),
    Limit(
        "PyTensor's norm of more than two axes is that of each matrix",
        ["norm"],
        lambda call: call.ranks[0] > 2 and call.step.axis is None,
        source="Its docstring",
    ),
    Limit(
        "PyTensor's median of floats and small integers is float32 at least",
        ["median"],
        lambda call: call.dtypes.isdisjoint(["float32", "float64"]),
        gives=["float32"],
        source="`median`, which divides by a float32 constant",
    ),
    Limit(
        "PyTensor rounds floats only",
        ["round"],
        has_kind("iu"),
        source="`same_out_float_only`, its rule for dtypes",
    ),
    Limit(
        "PyTensor has no complex sign, no difference of bool, and no bits of bool with an integer",
        ["sign", "diff", "bitwise_and", "bitwise_or", "bitwise_xor"],
        lambda call: {"sign": has_kind("c"), "diff": has_kind("b")}.get(call.op.name, _mixes_bool)(
            call
        ),
        source="The rules for dtypes of `Sign`, `Sub` and `BinaryBitOp`",
    ),
)
NUMBA_LIMIT = Limit(
    "Numba has no float16",
    when=has_dtype("float16"),
    source="`numba/np/numpy_support.py`, which skips every float16 loop",
)
JIT_LIMIT = Limit(
    "under PyTensor's JAX linker, values cannot decide a shape",
    ["getitem", "setitem", "add_at", "nonzero", "bincount"],
    lambda call: call.is_ragged,
    r"NonConcreteBooleanIndexError|is data-dependent|`: Nonzero|sequences of concrete values",
    source="`BOOLEAN_MASK_ERROR` and `jax_funcify_Nonzero` in its dispatch, which runs under `jit`",
)
