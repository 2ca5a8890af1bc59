"""Declared limits: the calls that a target cannot make, or refuses on purpose."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np

from fuzzspec.model.dtypes import KIND, Array
from fuzzspec.model.lengths import Length
from fuzzspec.ops.parts.call import Call

CONTRACTIONS = ("tensordot", "dot", "matmul", "inner", "einsum")
WRITES = ("set_part", "add_part", "setitem", "add_at")


def _always(call: Call) -> bool:
    return True


@dataclass(frozen=True)
class Limit:
    """Cases with a covered call are not run, unless `message`, `gives` or `accepts` says what
    that call does. Then only that is excused, and only where it comes from that call.
    """

    reason: str
    ops: Collection[str] = ()  # Empty for every op.
    when: Callable[[Call], object] = _always
    message: str | None = None  # A regular expression.
    backward: bool = False  # It holds only for cases with a gradient.
    accepts: bool = False  # The reverse: the target answers, on purpose, where NumPy refuses.
    gives: Collection[str] | None = None  # Dtypes that the result may have in place of NumPy's.
    until: tuple[int, ...] = ()  # The first release without it.
    source: str = ""  # What it rests on.
    # Given the arrays of a covered call's operands, whether this very call is not to be made.
    values: Callable[..., object] | None = None

    @property
    def forbids(self) -> bool:
        return self.message is None and not (self.accepts or self.gives or self.values)

    @property
    def covers_every_call(self) -> bool:
        return not self.ops and self.when is _always

    def holds_in(self, release: tuple[int, ...]) -> bool:
        return not self.until or release < self.until

    def covers(self, call: Call, phase: str) -> bool:
        return (
            (not self.ops or call.step.op in self.ops)
            and (phase != "forward" or not self.backward)
            and bool(self.when(call))
        )

    def excuses(self, error: str) -> bool:
        return self.message is not None and re.search(self.message, error) is not None

    def allows(self, dtype: str, due: str) -> bool:
        """A plugin that predates `gives` may quote the words of a wrong dtype in its `message`."""
        if dtype == due:
            return False
        if self.gives is not None:
            return dtype in self.gives
        quotes = "has dtype" in (self.message or "")
        return quotes and self.excuses(f"has dtype {dtype}, not {due}")


def has_dtype(*dtypes: str) -> Callable[[Call], bool]:
    """Whether an operand or the result has one of `dtypes`."""
    return lambda call: call.dtype in dtypes or not call.dtypes.isdisjoint(dtypes)


def has_kind(kinds: str) -> Callable[[Call], bool]:
    """Whether an operand's dtype is of one of NumPy's `kinds`, such as "biu"."""
    return lambda call: any(KIND[dtype] in kinds for dtype in call.dtypes)


def has_option(*names: str) -> Callable[[Call], bool]:
    return lambda call: any(name in call.step.options for name in names)


def has_far_number(call: Call) -> bool:
    """Whether a Python number lies outside the dtype."""
    return any(x.scalar is not None and not call.holds(x.scalar) for x in call.operands)


def has_crossed_bounds(_: Array, low: Array, high: Array | None = None) -> bool:
    return high is not None and bool(np.any(low > high))


def has_nan(*arrays: Array) -> bool:
    return any(np.isnan(array).any() for array in arrays)


def mixes_dtypes(call: Call) -> bool:
    return len(call.dtypes) > 1


def reduced_lengths(call: Call) -> list[list[Length]]:
    """For each label that the call sums over, its length in each operand that has it."""
    if call.wiring is None:
        return []
    operands = [
        dict(zip(labels, operand.shape, strict=True))
        for labels, operand in zip(call.wiring.operands, call.operands, strict=True)
    ]
    return [[x[label] for x in operands if label in x] for label in call.wiring.reduced]


def sums_integers_alone(call: Call) -> bool:
    """Whether one operand has a summed axis that the others lack, or broadcast along."""
    return KIND[call.dtype] in "biu" and any(
        len(lengths) == 1 or len(set(lengths)) > 1 for lengths in reduced_lengths(call)
    )
