"""What torch cannot express, or refuses on purpose."""

from fuzzspec.model.dtypes import KIND
from fuzzspec.ops.parts.call import Call
from fuzzspec.targets.limits import (
    CONTRACTIONS,
    Limit,
    has_kind,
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
    return sized == {"float16"} and KIND[call.dtype] == "c"


def _broadcasts_a_contracted_axis(call: Call) -> bool:
    """A named length may be 1."""
    unequal = [pair for pair in reduced_lengths(call) if len(set(pair)) > 1]
    return bool(unequal) and all(
        any(length == 1 or isinstance(length, str) for length in pair) for pair in unequal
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
        "torch.prod takes one dim, and keepdim only with it",
        ["prod"],
        lambda call: (
            isinstance(call.step.axis, tuple) or (call.step.keepdims and call.step.axis is None)
        ),
        source="The two signatures in its docstring",
    ),
    Limit(
        "torch gives complex32, which NumPy lacks, for float16 with a 0-d complex tensor",
        ["add", "subtract", "multiply", "where", "inner"],
        _gives_complex_half,
        source="The docstring of `elementwise_dtypes` in `torch/_prims_common`",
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
        "torch.tensordot broadcasts a contracted axis of length 1, as its documentation says",
        ["tensordot"],
        _broadcasts_a_contracted_axis,
        accepts=True,
        source="Its docstring, and `tensordot` in `Linear.cpp`",
    ),
    Limit(
        "torch has no contraction of bool",
        CONTRACTIONS,
        lambda call: "bool" in call.dtypes and multiplies_matrices(call),
        r"(dot|mv|mm)\w*\\?\" not implemented for \\?'Bool",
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
)

RECOMPILE_LIMIT = Limit(
    "torch.compile specialised the graph on its lengths, and gave up after eight compiles",
    message=r"^(FailOnRecompileLimitHit|RecompileLimitExceeded)",
    source="`recompile_limit` in `torch/_dynamo/config.py`",
)
