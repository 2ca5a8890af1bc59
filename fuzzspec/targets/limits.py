"""Declared limits: the calls that a target cannot make, or refuses on purpose."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass

from fuzzspec.model.dtypes import KIND
from fuzzspec.ops.parts.call import Call

CONTRACTIONS = ("tensordot", "dot", "matmul", "inner", "einsum")
WRITES = ("set_part", "add_part")


@dataclass(frozen=True)
class Limit:
    """Without `message`, matching cases are not run. With it they are, and only an exception
    or a wrong dtype that matches it is excused: any other is a finding, and an answer is compared.
    """

    reason: str
    ops: Collection[str] = ()  # Empty for every op.
    when: Callable[[Call], object] = lambda call: True
    message: str | None = None  # A regular expression.
    backward: bool = False  # It holds only for cases with a gradient.
    accepts: bool = False  # The reverse: the target answers, on purpose, where NumPy refuses.

    def covers(self, call: Call, phase: str) -> bool:
        return (
            (not self.ops or call.step.op in self.ops)
            and (phase != "forward" or not self.backward)
            and bool(self.when(call))
        )

    def excuses(self, error: str) -> bool:
        return self.message is not None and re.search(self.message, error) is not None


def has_dtype(*dtypes: str) -> Callable[[Call], bool]:
    """Whether an operand or the result has one of `dtypes`."""
    return lambda call: call.dtype in dtypes or not call.dtypes.isdisjoint(dtypes)


def has_kind(kinds: str) -> Callable[[Call], bool]:
    """Whether an operand's dtype is of one of NumPy's `kinds`, such as "biu"."""
    return lambda call: any(KIND[dtype] in kinds for dtype in call.dtypes)


def mixes_dtypes(call: Call) -> bool:
    return len(call.dtypes) > 1
