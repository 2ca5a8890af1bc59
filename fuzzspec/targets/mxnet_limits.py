"""What MXNet cannot express, or refuses on purpose."""

from fuzzspec.targets.limits import Limit

WRITES = ("set_part", "add_part")

LIMITS: tuple[Limit, ...] = (
    Limit(
        "MXNet's moments takes no ddof, and its empty axes mean every axis",
        ["moments"],
        lambda call: call.step.ddof or call.step.axis == () or call.wiring is None,
    ),
    Limit("MXNet records no gradient through a write", WRITES, backward=True),
    Limit(
        "MXNet's broadcast_like takes operands of one rank",
        ["broadcast_to"],
        lambda call: call.step.via == "like" and call.ranks[0] != len(call.shape),
    ),
)

HYBRID_LIMITS = (Limit("a hybridized block cannot write into a tensor", WRITES),)
