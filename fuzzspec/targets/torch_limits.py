"""What torch cannot express, or refuses on purpose."""

import numpy as np

from fuzzspec.model.dtypes import HALVES, KIND
from fuzzspec.ops.parts.call import Call
from fuzzspec.targets.limits import (
    CONTRACTIONS,
    Limit,
    has_dtype,
    has_far_number,
    has_kind,
    has_nan,
    has_option,
    mixes_dtypes,
    reduced_lengths,
    sums_integers_alone,
)


def multiplies_matrices(call: Call) -> bool:
    """Whether it may reach dot, mv, mm or bmm. The other contractions are torch.mul and sums."""
    if call.op.name == "einsum":
        return any(len(lengths) - lengths.count(1) > 1 for lengths in reduced_lengths(call))
    return call.op.name in CONTRACTIONS and (call.op.name != "inner" or all(call.ranks))


def _gives_complex_half(call: Call) -> bool:
    """A 0-d tensor decides the kind of the result, but not its width."""
    sized = {x.dtype for x in call.operands if x.shape} & call.dtypes
    return bool(sized) and sized.issubset(HALVES) and any(KIND[x] == "c" for x in call.dtypes)


def _broadcasts_a_contracted_axis(call: Call) -> bool:
    """A named length may be 1."""
    unequal = [pair for pair in reduced_lengths(call) if len(set(pair)) > 1]
    return bool(unequal) and all(
        any(length == 1 or isinstance(length, str) for length in pair) for pair in unequal
    )


def _pads_in_a_way_that_it_lacks(call: Call) -> bool:
    mode, widths = call.options["mode"], call.options["pad_width"]
    padded = len(widths) - next(
        (at for at, pair in enumerate(widths) if any(pair)), len(widths) - 1
    )
    return mode == "symmetric" or (mode != "constant" and (padded > 3 or len(widths) > padded + 2))


def _steps_backward(call: Call) -> bool:
    return any(
        item.count(":") == 2 and "-" in item.rpartition(":")[2]
        for item in call.step.index.split(",")
    )


LIMITS: tuple[Limit, ...] = (
    Limit(
        "torch.dot takes 1-D tensors only",
        ["dot"],
        lambda call: call.ranks != (1, 1),
        source="Its docstring",
    ),
    Limit(
        "torch.outer takes 1-D tensors only",
        ["outer"],
        lambda call: call.ranks != (1, 1),
        source="Its docstring",
    ),
    Limit(
        "torch.clip takes two numbers or two tensors, and a tensor cannot hold this number",
        ["clip"],
        lambda call: has_far_number(call) and any(x.scalar is None for x in call.operands[1:]),
        source="Its signatures",
    ),
    Limit(
        "torch.prod takes one dim, and keepdim only with it",
        ["prod"],
        lambda call: (
            isinstance(call.step.axis, tuple) or (call.step.keepdims and call.step.axis is None)
        ),
        source="The two signatures in its docstring",
    ),
    Limit(
        "torch gives complex32, which NumPy lacks, for float16 with a 0-d complex tensor",
        ["add", "subtract", "multiply", "divide", "power", "where", "inner", "equal", "not_equal"],
        lambda call: _gives_complex_half(call) and "float16" in call.dtypes,
        source="The docstring of `elementwise_dtypes` in `torch/_prims_common`",
    ),
    Limit(
        "torch has few kernels for complex32, or for bcomplex32, its newer twin for bfloat16",
        when=_gives_complex_half,
        message=r"ComplexHalf|BComplex32",
        source="The same docstring, and the warning that both dtypes are experimental",
    ),
    Limit(
        "torch's matrix products take operands of one dtype only",
        CONTRACTIONS,
        lambda call: mixes_dtypes(call) and multiplies_matrices(call),
        r"have (the )?same dtype|expected scalar type \S+ but found",
        source="`tensordot` in `Linear.cpp`, `_dot_check`, and the meta function of bmm",
    ),
    Limit(
        "torch.einsum sums a lone subscript with torch.sum, which widens integers to int64",
        ["einsum"],
        sums_integers_alone,
        gives=["int64"],
        source="`einsum` in `Linear.cpp`, and the docstring of `torch.sum`",
    ),
    Limit(
        "torch.tensordot broadcasts a contracted axis of length 1, as vecdot does",
        ["tensordot", "vecdot"],
        _broadcasts_a_contracted_axis,
        accepts=True,
        source="Their docstrings, and `tensordot` in `Linear.cpp`",
    ),
    Limit(
        "torch has no contraction of bool",
        CONTRACTIONS,
        lambda call: "bool" in call.dtypes and multiplies_matrices(call),
        # Inductor can turn the call into a product before it refuses it, in other words.
        r"(dot|mv|mm)\w*\\?\" not implemented for \\?'Bool|dtype can require gradients",
        source="The dtypes in the `OpInfo` of dot, mv, mm and bmm",
    ),
    Limit(
        "torch's mean, var and std take floating-point and complex input only",
        ["mean", "var", "std", "moments", "nanmean"],
        lambda call: has_kind("biu")(call) and not call.step.dtype,
        source="The docstring of `torch.mean`, and the dtypes in the `OpInfo` of the others",
    ),
    Limit(
        "torch's argmax and argmin take no bool",
        ["argmax", "argmin"],
        has_kind("b"),
        r"does not support bool input|arg(max|min)\w*\" not implemented for 'Bool'",
        source="The dtypes in their `OpInfo`",
    ),
    Limit(
        "torch's vecdot and cross take operands of one dtype, and vecdot no integers",
        ["vecdot", "cross"],
        lambda call: mixes_dtypes(call) or (call.op.name == "vecdot" and has_kind("iu")(call)),
        source="Observed only. The docstring of `vecdot` lists integers all the same",
    ),
    Limit(
        "torch's cross takes operands of one rank",
        ["cross"],
        lambda call: len(set(call.ranks)) > 1,
        source="Observed only",
    ),
    Limit(
        "torch's median takes one dim, and keepdim only with it",
        ["median"],
        lambda call: (
            isinstance(call.step.axis, tuple) or (call.step.keepdims and call.step.axis is None)
        ),
        source="The two signatures in its docstring",
    ),
    Limit(
        "torch's softmax needs a dim",
        ["softmax", "log_softmax"],
        lambda call: call.step.axis is None,
        source="Their signatures",
    ),
    Limit(
        "torch's count_nonzero has no keepdim, its eye no k, and its linspace no endpoint",
        ["count_nonzero", "eye", "linspace"],
        has_option("keepdims", "k", "endpoint"),
        source="Their signatures",
    ),
    Limit(
        "torch's nansum and nanmean take no complex numbers on the CPU",
        ["nansum", "nanmean"],
        has_kind("c"),
        r"does not support complex inputs",
        source="Observed only",
    ),
    Limit(
        "torch has no trace, and no padding but constant, of bool",
        ["trace", "pad"],
        has_dtype("bool"),
        r"(trace|pad\dd)\w*\\?\" not implemented for \\?'(Bool|torch\.bool)",
        source="Observed only",
    ),
    Limit(
        "torch.imag takes complex tensors only",
        ["imag"],
        has_kind("biuf"),
        source="Its docstring",
    ),
    Limit(
        "torch has no derivative of a Python number's remainder",
        ["remainder"],
        lambda call: call.operands[0].scalar is not None,
        r"derivative for aten::remainder is not implemented",
        backward=True,
        source="Observed only",
    ),
    Limit(
        "torch has no symmetric padding, and its other modes pad three axes at most",
        ["pad"],
        _pads_in_a_way_that_it_lacks,
        source="The docstring of `torch.nn.functional.pad`",
    ),
    Limit(
        "torch reflects and wraps an axis once at most, and repeats no edge of an empty tensor",
        ["pad"],
        has_option("mode"),
        r"Padding size should be less than|wrapping around more than once|possibly 0 batch size",
        source="The docstrings of `ReflectionPad1d` and `CircularPad1d`. The rest is observed",
    ),
    Limit(
        "torch has no slice with a negative step",
        ["getitem", "setitem", "add_at"],
        _steps_backward,
        source="Observed only: it raises that a step must be greater than zero",
    ),
    Limit(
        "torch's searchsorted wants an increasing sequence, and so no NaN in it",
        ["searchsorted"],
        values=lambda line, _: has_nan(line),
        source="Its docstring",
    ),
    Limit(
        "torch's unique keeps every NaN",
        ["unique"],
        values=lambda x: np.isnan(x).sum() > 1,
        source="The array API standard, which asks for that",
    ),
)

GPU_LIMITS = (
    Limit(
        "CUDA has no product of integer matrices",
        CONTRACTIONS,
        # einsum widens bool where it sums a lone subscript.
        lambda call: has_kind("biu")(call) and multiplies_matrices(call),
        r"(dot|mv|mm)\w*\\?\" not implemented for \\?'(Byte|Char|Short|Int|Long)",
        source="`dtypesIfCUDA` in the `OpInfo` of dot, mv, mm and bmm",
    ),
)

COMPILE_LIMITS = (
    Limit(
        "torch reads a 0-d index as a Python number, on whose value a graph cannot depend",
        ["take", "getitem", "setitem"],
        lambda call: any(
            domain.steering_dtype and not operand.shape
            for domain, operand in zip(call.op.operands, call.operands, strict=False)
        ),
        source="Observed only: it raises `GuardOnDataDependentSymNode`",
    ),
    Limit(
        "torch.compile specialised the graph on its lengths, and may not compile it again",
        message=r"^(FailOnRecompileLimitHit|RecompileLimitExceeded)",
        source="`recompile_limit` in `torch/_dynamo/config.py`, which is 1 for several programs",
    ),
    Limit(
        "Dynamo does not trace the call, and would break the graph to run it eagerly",
        message=r"^Unsupported: (?!Observed exception)",
        source="`Unsupported` in `torch/_dynamo/exc.py`",
    ),
)
