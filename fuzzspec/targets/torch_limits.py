"""What torch cannot express, or refuses on purpose."""

from fuzzspec.ops import AVERAGES
from fuzzspec.ops.parts.call import Call
from fuzzspec.targets.limits import CONTRACTIONS, Limit, has_dtype, has_kind, mixes_dtypes


def _contracts_a_unit_axis(call: Call) -> bool:
    """Whether two contracted axes differ in length, and one of them may be 1."""
    if call.wiring is None:
        return False
    left, right = (
        dict(zip(labels, operand.shape, strict=True))
        for labels, operand in zip(call.wiring.operands, call.operands, strict=True)
    )
    pairs = [{left[label], right[label]} for label in call.wiring.reduced]
    return any(len(pair) == 2 and any(n == 1 or isinstance(n, str) for n in pair) for pair in pairs)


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
        "torch.tensordot broadcasts a contracted axis of length 1, as its documentation says",
        ["tensordot"],
        _contracts_a_unit_axis,
        accepts=True,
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

RECOMPILE_LIMIT = Limit(
    "torch.compile specialised the graph on its lengths, and gave up after eight compiles",
    message=r"^(FailOnRecompileLimitHit|RecompileLimitExceeded)",
)
