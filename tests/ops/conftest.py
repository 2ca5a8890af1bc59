"""Every declaration, and one that is plain NumPy code, as a user's would be."""

import pytest

from fuzzspec.ops import OPS
from fuzzspec.ops.parts.declaration import Op
from fuzzspec.ops.parts.domains import ANY, Range
from fuzzspec.ops.parts.shape_rules import BROADCAST_TOGETHER

BLENDED = Op(
    "blended",
    "elementwise",
    lambda a, b, weight: a * weight + b * (1 - weight),
    BROADCAST_TOGETHER,
    (ANY, ANY, Range(low=0, high=3)),
)


@pytest.fixture(params=[*OPS.values(), BLENDED], ids=lambda op: op.name)
def op(request, monkeypatch):
    monkeypatch.setitem(OPS, request.param.name, request.param)
    return request.param
