"""Every op, declared once."""

from dataclasses import dataclass
from typing import Any, Literal

from fuzzspec.model.case import Case, Step

Family = Literal[
    "contraction", "reduction", "elementwise", "broadcast", "write", "view", "constant"
]


@dataclass(frozen=True)
class Op:
    name: str
    family: Family
    operands: tuple[int, ...]  # How many it can take.
    options: tuple[str, ...] = ()
    required: tuple[str, ...] = ()
    kin: tuple[str, ...] = ()  # Ops that usually share its kernel, and so its bugs.
    one_axis: bool = False  # `axis` cannot be a tuple.
    ordered: bool = False  # It compares elements: no complex numbers, and no result on nothing.
    differentiable: bool = True
    feeds: bool = True  # A later step can use its result.
    searched: bool = True  # A run without --op gives it a share of its own.


_KEEP = ("axis", "keepdims")
_DOTS = ("tensordot", "dot", "matmul", "inner", "einsum")
AVERAGES = ("mean", "var", "std", "moments")
_PART = ("axis", "part")
_WRITES = ("set_part", "add_part")
_ARG: dict[str, Any] = {
    "kin": ("argmax", "argmin"),
    "one_axis": True,
    "ordered": True,
    "differentiable": False,
    "feeds": False,
}

# Among kin, a finding is reported under the op that comes first here.
OPS = {
    op.name: op
    for op in (
        Op("tensordot", "contraction", (2,), ("axes",), kin=_DOTS),
        Op("dot", "contraction", (2,), kin=_DOTS),
        Op("kron", "contraction", (2,)),
        Op("sum", "reduction", (1,), (*_KEEP, "dtype"), kin=("sum", "mean")),
        Op("broadcast_to", "broadcast", (1,), ("shape", "via"), ("shape",)),
        Op("mean", "reduction", (1,), (*_KEEP, "dtype"), kin=("sum", *AVERAGES)),
        Op("var", "reduction", (1,), (*_KEEP, "ddof"), kin=AVERAGES),
        Op("std", "reduction", (1,), (*_KEEP, "ddof"), kin=AVERAGES),
        Op("moments", "reduction", (1,), (*_KEEP, "ddof"), kin=AVERAGES, feeds=False),
        Op("matmul", "contraction", (2,), kin=_DOTS),
        Op("inner", "contraction", (2,), kin=_DOTS),
        Op("outer", "contraction", (2,)),
        Op("einsum", "contraction", (1, 2, 3), ("subscripts",), ("subscripts",), kin=_DOTS),
        Op("prod", "reduction", (1,), (*_KEEP, "dtype")),
        Op("max", "reduction", (1,), _KEEP, kin=("max", "min"), ordered=True),
        Op("min", "reduction", (1,), _KEEP, kin=("max", "min"), ordered=True),
        Op("argmax", "reduction", (1,), _KEEP, **_ARG),
        Op("argmin", "reduction", (1,), _KEEP, **_ARG),
        Op("cumsum", "reduction", (1,), ("axis", "dtype"), one_axis=True),
        Op("add", "elementwise", (2,), kin=("add", "subtract")),
        Op("multiply", "elementwise", (2,)),
        Op("set_part", "write", (2,), _PART, _PART, kin=_WRITES, one_axis=True),
        Op("add_part", "write", (2,), _PART, _PART, kin=_WRITES, one_axis=True),
        Op("subtract", "elementwise", (2,), kin=("add", "subtract"), searched=False),
        Op("negative", "elementwise", (1,), searched=False),
        Op("reshape", "view", (1,), ("shape",), ("shape",), searched=False),
        Op("transpose", "view", (1,), ("axes",), searched=False),
        Op("flip", "view", (1,), ("axis",), ("axis",), one_axis=True, searched=False),
        Op(
            "take",
            "view",
            (1,),
            ("indices", "axis"),
            ("indices", "axis"),
            one_axis=True,
            searched=False,
        ),
        Op(
            "full",
            "constant",
            (0,),
            ("shape", "fill_value", "dtype"),
            ("shape", "fill_value", "dtype"),
            searched=False,
        ),
    )
}
SEARCHED_OPS = tuple(name for name, op in OPS.items() if op.searched)
# A search too short to reach every op begins with these.
FIRST_OPS = ("tensordot", "dot", "kron", "moments", "broadcast_to", "sum")
# Those that one function with NumPy's signature can implement.
KERNEL_OPS = tuple(name for name, op in OPS.items() if op.family not in ("write", "constant"))
BLANK_STEP = Step("")
OPTIONS = Step.__struct_fields__[2:]


def given_options(step: Step) -> dict[str, Any]:
    """The options that differ from their defaults."""
    return {
        name: value
        for name in OPS[step.op].options
        if (value := getattr(step, name)) != getattr(BLANK_STEP, name)
    }


def numpy_options(step: Step, case: Case) -> dict[str, Any]:
    """The keyword arguments of NumPy's function for this step."""
    options = given_options(step)
    options.pop("via", None)
    if step.shape is not None:
        options["shape"] = case.concrete(step.shape)
    return options
