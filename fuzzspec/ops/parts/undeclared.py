"""Stands in for a user's op whose file was not given, so that files which name it still open."""

from functools import cache

from fuzzspec.model.wiring import Malformed, Wiring
from fuzzspec.ops.parts.contract import KEYWORDS, Keywords
from fuzzspec.ops.parts.declaration import Op, Undefined
from fuzzspec.ops.parts.options import Ranks
from fuzzspec.ops.parts.shape_rules import ShapeRule


def _unknown(ranks: Ranks) -> Wiring:
    raise Malformed("the op is not declared")


@cache
def undeclared(name: str) -> Op:
    needs = Undefined(f"it needs --ops with the file that declares {name}", lambda call: True)
    options = {KEYWORDS: Keywords({})}
    return Op(name, "own", _unknown, ShapeRule(_unknown), (), options, undefined=(needs,))
