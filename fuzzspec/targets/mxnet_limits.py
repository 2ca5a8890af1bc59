"""What MXNet cannot express, or refuses on purpose."""

from fuzzspec.targets.limits import CONTRACTIONS, WRITES, Limit, has_dtype, has_kind, mixes_dtypes

LIMITS: tuple[Limit, ...] = (
    Limit(
        "MXNet's moments takes no ddof, no 0-d operand and no empty tuple of axes",
        ["moments"],
        lambda call: call.step.ddof or not call.wiring or not call.wiring.reduced,
    ),
    Limit("MXNet records no gradient through a write", WRITES, backward=True),
    Limit(
        "MXNet's broadcast_like takes operands of one rank",
        ["broadcast_to"],
        lambda call: call.step.via == "like" and call.ranks[0] != len(call.shape),
    ),
    Limit(
        "MXNet's argmax and argmin take no keepdims",
        ["argmax", "argmin"],
        lambda call: call.step.keepdims,
        r"unexpected keyword argument 'keepdims'",
    ),
    Limit(
        "many of MXNet's kernels stop at five or six axes",
        when=lambda call: max(*call.ranks, len(call.shape), len(call.work()), 0) > 5,
        message=r"ndim=\d+ ?too large|at most 6 dimensions|doesn't support \d+ dimensions"
        r"|Too many reduction axes|MAX_DIM",
    ),
    Limit(
        "many of MXNet's kernels have no bool",
        when=has_dtype("bool"),
        message=r"Unknown type enum 7|not support bool|not bool|expected unknown|got unknown",
    ),
    Limit(
        "MXNet adds bool up in 32 or 64 bits only",
        ["sum", "mean", "prod"],
        lambda call: call.step.dtype and "bool" in call.dtypes,
        r"Only support the following output dtypes",
    ),
    Limit(
        "some of MXNet's reductions do not list uint8 among the values of dtype=",
        ["sum", "mean", "prod", "cumsum"],
        lambda call: call.step.dtype == "uint8",
        r"Invalid Input: 'uint8'",
    ),
    Limit(
        "MXNet contracts float32 and float64 only on the CPU",
        (*CONTRACTIONS, "outer", "kron"),
        lambda call: has_kind("biu")(call) or has_dtype("float16")(call),
        r"only supports? (float32/float64|floating point types|32-bit and 64-bit floating)",
    ),
    Limit(
        "several of MXNet's ops take operands of one dtype only",
        (*CONTRACTIONS, "outer", "kron", "where", *WRITES),
        mixes_dtypes,
        r"Incompatible attr in node",
    ),
)

HYBRID_LIMITS = (Limit("a hybridized block cannot write into a tensor", WRITES),)
