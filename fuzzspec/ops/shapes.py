"""Ops that create an array, or put the elements of one in other places."""

import numpy as np

from fuzzspec.ops.parts import shape_rules
from fuzzspec.ops.parts.axis_options import Axis, Permutation
from fuzzspec.ops.parts.declaration import Op
from fuzzspec.ops.parts.options import Dtype, Fill, Lengths, Shift, Via

_SHAPE = {"shape": Lengths(required=True)}

TRANSPOSE = Op(
    "transpose",
    "view",
    np.transpose,
    shape_rules.PERMUTE,
    options={"axes": Permutation()},
    aliases="always",
    searched=False,
    feeds=4,
)
DECLARED = [
    Op(
        "broadcast_to",
        "broadcast",
        np.broadcast_to,
        shape_rules.BROADCAST_TO_SHAPE,
        options={**_SHAPE, "via": Via(["alloc", "second", "like"])},
        aliases="on some targets",
        feeds=5,
    ),
    Op(
        "reshape",
        "view",
        np.reshape,
        shape_rules.REGROUP_TO_SHAPE,
        options=_SHAPE,
        aliases="on some targets",
        searched=False,
        feeds=5,
    ),
    TRANSPOSE,
    Op(
        "flip",
        "view",
        np.flip,
        shape_rules.KEEP_SHAPE,
        options={"axis": Axis(required=True)},
        aliases="on some targets",
        searched=False,
        feeds=1,
        leaves="reversed",
    ),
    Op(
        "full",
        "constant",
        np.full,
        shape_rules.CREATE,
        (),
        {**_SHAPE, "fill_value": Fill(required=True), "dtype": Dtype(required=True)},
        searched=False,
        feeds=1,
    ),
    Op(
        "roll",
        "copy",
        np.roll,
        shape_rules.KEEP_SHAPE,
        options={"shift": Shift(required=True), "axis": Axis()},
        feeds=1,
    ),
]
