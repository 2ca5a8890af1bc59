"""Counts of distinct compared cases, in memory that does not grow with the run."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache

import numpy as np

from fuzzspec.execution.outcome import Outcome
from fuzzspec.execution.prepared import PreparedProgram
from fuzzspec.model.case import PHASES, PLAIN_LAYOUT
from fuzzspec.model.dtypes import Array
from fuzzspec.model.report import Coverage, TargetReport
from fuzzspec.ops.parts.call import Call

SHORT_AXIS = 8
LONG_AXIS = 32768
KINDS = (
    "3D reductions with a short reduced axis",
    "repeated operands",
    "reshaped operands",
    "empty axes",
    "strided operands",
    "chains",
    "writes in place",
    "axes past 32,768",
    "calls that NumPy refuses",
)
_MARKS = (*KINDS, *PHASES, "judged", "weak", "partly judged")
BIT = {name: 1 << position for position, name in enumerate(_MARKS)}


def tag_of(outcome: Outcome) -> int:
    """The kinds of a case, its phase and its strength, one bit each."""
    prepared = outcome.prepared
    tag, reduced = _program_tag(prepared.program)
    sizes = prepared.case.sizes
    if reduced and any(0 < length <= SHORT_AXIS for length in prepared.case.concrete(reduced)):
        tag |= BIT[KINDS[0]]
    if 0 in sizes:
        tag |= BIT["empty axes"]
    if sizes and max(sizes) > LONG_AXIS:
        tag |= BIT["axes past 32,768"]
    if prepared.expectation.refusal is not None:
        tag |= BIT["calls that NumPy refuses"]
    return tag | BIT[outcome.strength]


@lru_cache(maxsize=1)
def _program_tag(program: PreparedProgram) -> tuple[int, tuple[int | str, ...]]:
    case, last = program.case, program.calls[-1]
    marks = {
        "repeated operands": case.repeats_a_value() or any(x.overlaps for x in case.inputs),
        "reshaped operands": any(_reshapes(call) for call in program.calls[:-1]),
        "strided operands": any(operand.layout != PLAIN_LAYOUT for operand in case.inputs),
        "chains": len(case.steps) > 1,
        "writes in place": any(step.into for step in case.steps),
        case.phase: True,
    }
    reduced: tuple[int | str, ...] = ()
    if last.op.family == "reduction" and last.ranks == (3,) and last.wiring:
        reduced = tuple(last.operands[0].shape[axis] for axis in last.wiring.reduced)
    return sum(BIT[name] for name, holds in marks.items() if holds), reduced


def _reshapes(call: Call) -> bool:
    """Whether it is a view with other axes, and not only other strides."""
    return call.op.family == "view" and not call.op.leaves


class CaseCounter:
    """A Bloom filter tells repeats. It can take a new case for a repeat, and never the reverse."""

    ADDRESS_BITS = 28

    def __init__(self) -> None:
        self._seen = np.full(1 << (self.ADDRESS_BITS - 3), 0, np.uint8)  # Touched now, not later.

    def add(
        self,
        digests: Sequence[int],
        tags: Sequence[int],
        salt: int,
        coverage: Coverage,
        target: TargetReport,
    ) -> int:
        """Count the cases that are new, and return how many they are."""
        first, new = self._remember(digests, salt)
        counts: Counter[str] = Counter()
        for tag, count in Counter(np.array(tags)[first[new]].tolist()).items():
            counts.update({name: count for name, bit in BIT.items() if tag & bit})
        for name in KINDS:
            target.kinds[name] = target.kinds.get(name, 0) + counts[name]
        for phase in filter(counts.get, PHASES):
            coverage.phases[phase] = coverage.phases.get(phase, 0) + counts[phase]
        coverage.weak += counts["weak"]
        coverage.partly_judged += counts["partly judged"]
        coverage.cases += int(new.sum())
        return int(new.sum())

    def add_programs(self, identities: Collection[int], salt: int, coverage: Coverage) -> int:
        count = int(self._remember(list(identities), salt)[1].sum())
        coverage.programs += count
        return count

    def _remember(self, digests: Sequence[int], salt: int) -> tuple[Array, Array]:
        """The first position of each distinct digest, and whether it is new."""
        unique, first = np.unique(np.array(digests, np.uint64), return_index=True)
        new = np.zeros(len(unique), bool)
        for multiplier in (0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93):
            mixed = (unique ^ np.uint64(salt)) * np.uint64(multiplier)
            address = (mixed >> np.uint64(64 - self.ADDRESS_BITS)).astype(np.intp)
            byte, mask = address >> 3, (1 << (address & 7)).astype(np.uint8)
            new |= self._seen[byte] & mask == 0
            np.bitwise_or.at(self._seen, byte, mask)
        return first, new
