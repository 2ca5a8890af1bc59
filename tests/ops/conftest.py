"""Every declaration, and some that exist only to show that the design has room for them."""

import numpy as np
import pytest

from fuzzspec.model.wiring import Wiring, normal_axes, one_each
from fuzzspec.ops import OPS
from fuzzspec.ops.parts.axis_options import Axis
from fuzzspec.ops.parts.declaration import Op
from fuzzspec.ops.parts.domains import ANY, Index, Range
from fuzzspec.ops.parts.shape_rules import BROADCAST_TOGETHER, ShapeRule
from fuzzspec.oracles.rules.moves import moved
from fuzzspec.oracles.traced import RULES


def replacing_an_axis(ranks, axis):
    """The second operand has a length of its own along `axis`, and the result takes it."""
    (axis,), first = normal_axes(axis, ranks[0]), tuple(range(ranks[0]))
    second = (*first[:axis], ranks[0], *first[axis + 1 :])
    return first, second, axis


def joined(ranks, axis):
    first, second, axis = replacing_an_axis(ranks, axis)
    result = (*one_each(first[:axis]), (axis, ranks[0]), *one_each(first[axis + 1 :]))
    return Wiring((first, second), result, joined=axis)


def gathered(ranks, axis):
    first, second, _ = replacing_an_axis(ranks, axis)
    return Wiring((first, second), one_each(second))


AXIS = {"axis": Axis(required=True)}
TRIALS = [
    Op(
        "joined",
        "copy",
        lambda a, b, axis: np.concatenate([a, b], axis),
        ShapeRule(joined, lowest=1),
        (ANY, ANY),
        AXIS,
    ),
    Op("gathered", "copy", np.take_along_axis, ShapeRule(gathered, lowest=1), (ANY, Index()), AXIS),
    Op(
        "blended",
        "elementwise",
        lambda a, b, weight: a * weight + b * (1 - weight),
        BROADCAST_TOGETHER,
        (ANY, ANY, Range(low=0, high=3)),
    ),
]
TRIAL_RULES = {
    np.concatenate: lambda parts, axis: moved(lambda *xs: np.concatenate(xs, axis), *parts),
    np.take_along_axis: lambda x, index, axis: moved(
        lambda array: np.take_along_axis(array, index.estimate.value, axis), x
    ),
}


@pytest.fixture(params=[*OPS.values(), *TRIALS], ids=lambda op: op.name)
def op(request, monkeypatch):
    monkeypatch.setitem(OPS, request.param.name, request.param)
    for function, rule in TRIAL_RULES.items():
        monkeypatch.setitem(RULES, function, RULES.get(function, rule))
    return request.param
