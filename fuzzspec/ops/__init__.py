"""Every op, declared once. Drawing, validation, shrinking, traits and the oracle read these."""

from collections.abc import Collection
from typing import Any

import numpy as np

from fuzzspec.errors import known_name
from fuzzspec.ops import (
    contractions,
    creation,
    elementwise,
    functions,
    indexing,
    logic,
    ordering,
    reductions,
    shapes,
)
from fuzzspec.ops.parts.declaration import Op
from fuzzspec.ops.parts.shape_rules import SCAN
from fuzzspec.ops.parts.undeclared import undeclared

# A search too short to reach every op begins with these.
FIRST_OPS = ("tensordot", "dot", "kron", "moments", "broadcast_to", "sum")
# What a `Target` is given unless it asks for more.
RELEASED_OPS = (
    *("tensordot", "dot", "kron", "sum", "broadcast_to", "mean", "var", "std", "moments"),
    *("matmul", "inner", "outer", "einsum", "prod", "max", "min", "argmax", "argmin", "cumsum"),
    *("add", "multiply", "set_part", "add_part", "subtract", "negative", "reshape", "transpose"),
    *("flip", "take", "full"),
)

_FAMILIES = (
    contractions,
    reductions,
    elementwise,
    functions,
    logic,
    shapes,
    indexing,
    ordering,
    creation,
)
_DECLARED = {op.name: op for family in _FAMILIES for op in family.DECLARED}
OWN_OPS: dict[str, Op] = {}  # Those that users have declared in this process.


class _Ops(dict[str, Op]):
    """It gives a user's op by name and never lists one, so that only a job that asks gets it."""

    def __missing__(self, name: str) -> Op:
        return OWN_OPS.get(name) or undeclared(name)


# Among kin, a finding is reported under the op that comes first here, so new ops go last.
OPS = _Ops({name: _DECLARED[name] for name in (*RELEASED_OPS, *_DECLARED)})
OF_FUNCTION: dict[Any, Op] = {
    **{op.reference: op for op in OPS.values()},
    np.ndarray.__getitem__: OPS["getitem"],
    np.ndarray.__setitem__: OPS["setitem"],
    np.add.at: OPS["add_at"],
    np.logaddexp.reduce: OPS["logsumexp"],
    np.rint: OPS["round"],
    **{x: OPS[x.__name__] for x in (np.take, np.take_along_axis, np.median)},
}
# Those that one function with NumPy's signature can implement.
KERNEL_OPS = tuple(
    name
    for name, op in OPS.items()
    if op.family not in ("write", "constant") and "index" not in op.options
)
SCANS = tuple(name for name, op in OPS.items() if op.shapes is SCAN)
ARRAY_API_NAMES = {
    **{f"a{name[3:]}": name for name in OPS if name.startswith("arc")},
    "pow": "power",
    "concat": "concatenate",
    "permute_dims": "transpose",
    "cumulative_sum": "cumsum",
    "cumulative_prod": "cumprod",
    "bitwise_invert": "invert",
    "bitwise_left_shift": "left_shift",
    "bitwise_right_shift": "right_shift",
    "unique_values": "unique",
    "vector_norm": "norm",
    "matrix_norm": "norm",
}


def op_named(name: str, among: Collection[str] = OPS) -> str:
    """By NumPy's name or the array API's."""
    return known_name("op", ARRAY_API_NAMES.get(name.strip().lower(), name), among)


def kin_of(name: str) -> list[str]:
    """The ops that usually share a kernel with this one, itself among them."""
    labels = set(OPS[name].kin.split())
    return [other for other, op in OPS.items() if not labels.isdisjoint(op.kin.split())]
