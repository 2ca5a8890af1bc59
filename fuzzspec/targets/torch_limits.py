"""What torch cannot express, or refuses on purpose."""

from fuzzspec.model.ops import AVERAGES
from fuzzspec.targets.limits import CONTRACTIONS, Limit, has_dtype, has_kind, mixes_dtypes

LIMITS: tuple[Limit, ...] = (
    Limit("torch.dot takes 1-D tensors only", ["dot"], lambda call: call.ranks != (1, 1)),
    Limit("torch.outer takes 1-D tensors only", ["outer"], lambda call: call.ranks != (1, 1)),
    Limit(
        "torch.prod takes one dim, and keepdim only with it",
        ["prod"],
        lambda call: (
            isinstance(call.step.axis, tuple) or (call.step.keepdims and call.step.axis is None)
        ),
    ),
    Limit(
        "torch has no complex dtype for half precision in general use",
        when=lambda call: "float16" in call.dtypes and has_kind("c")(call),
    ),
    Limit(
        "torch contracts operands of one dtype only",
        CONTRACTIONS,
        mixes_dtypes,
        r"same dtype|expected scalar type|Expected .* dtype|same type|should be the same|has dtype",
    ),
    Limit(
        "torch.einsum sums a lone subscript with torch.sum, which widens integers to int64",
        ["einsum"],
        has_kind("biu"),
        r"has dtype int64",
    ),
    Limit(
        "torch has no contraction of bool",
        CONTRACTIONS,
        has_dtype("bool"),
        r"not implemented for 'Bool'",
    ),
    Limit(
        "torch's mean, var and std take floating-point and complex input only",
        AVERAGES,
        lambda call: has_kind("biu")(call) and not call.step.dtype,
    ),
    Limit(
        "torch's argmax and argmin take no bool",
        ["argmax", "argmin"],
        has_dtype("bool"),
        r"does not support bool|not implemented for 'Bool'",
    ),
)
