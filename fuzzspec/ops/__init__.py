"""Every op, declared once. Drawing, validation, shrinking, traits and the oracle read these."""

from fuzzspec.ops import contractions, elementwise, indexing, reductions, shapes
from fuzzspec.ops.parts.declaration import Op
from fuzzspec.ops.parts.shape_rules import SCAN

# A search too short to reach every op begins with these.
FIRST_OPS = ("tensordot", "dot", "kron", "moments", "broadcast_to", "sum")
# What a `Target` is given unless it asks for more.
RELEASED_OPS = (
    *("tensordot", "dot", "kron", "sum", "broadcast_to", "mean", "var", "std", "moments"),
    *("matmul", "inner", "outer", "einsum", "prod", "max", "min", "argmax", "argmin", "cumsum"),
    *("add", "multiply", "set_part", "add_part", "subtract", "negative", "reshape", "transpose"),
    *("flip", "take", "full"),
)

_DECLARED = {
    op.name: op
    for family in (contractions, reductions, elementwise, indexing, shapes)
    for op in family.DECLARED
}
# Among kin, a finding is reported under the op that comes first here, so new ops go last.
OPS: dict[str, Op] = {name: _DECLARED[name] for name in (*RELEASED_OPS, *_DECLARED)}
SEARCHED_OPS = tuple(name for name, op in OPS.items() if op.searched)
# Those that one function with NumPy's signature can implement.
KERNEL_OPS = tuple(name for name, op in OPS.items() if op.family not in ("write", "constant"))
AVERAGES = tuple(name for name, op in OPS.items() if op.dtype == "average")
SCANS = tuple(name for name, op in OPS.items() if op.shapes is SCAN)


def kin_of(name: str) -> list[str]:
    """The ops that usually share a kernel with this one, itself among them."""
    labels = set(OPS[name].kin.split())
    return [other for other, op in OPS.items() if not labels.isdisjoint(op.kin.split())]
