"""A case made ready for one target: its source, its arrays and what it should give."""

import hashlib
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, cast

from msgspec.structs import replace

from fuzzspec.errors import Unchecked
from fuzzspec.model.arrays import InputArrays, cotangent, input_arrays
from fuzzspec.model.case import Case
from fuzzspec.model.dtypes import Array
from fuzzspec.model.lengths import SIZE_INDEX
from fuzzspec.ops import OPS
from fuzzspec.ops.parts.call import Call
from fuzzspec.oracles.expectation import Expectation, expectation_of
from fuzzspec.own.recording import recorded
from fuzzspec.own.reference import Reference
from fuzzspec.program.aliases import written_inputs
from fuzzspec.program.calls import calls_of, excess_of, largest_tensor
from fuzzspec.program.contracts import require_declared_values
from fuzzspec.program.defined import require_defined
from fuzzspec.program.describe import describe
from fuzzspec.targets import triton
from fuzzspec.targets.base import Target
from fuzzspec.targets.limits import Limit
from fuzzspec.targets.packing import render_together
from fuzzspec.targets.render import Parts, Source, parts_of, render
from fuzzspec.worker.fuzzspec_calls import pack

BULKY = 1 << 10  # Elements.
Request = tuple[Any, list[Any], list[int]]  # Source, arrays and sizes, as a worker takes them.
Refused = Literal["nothing", "lengths or values", "ranks or options"]


class PreparedProgram:
    """What the cases of one program share. Raises Unchecked if the target cannot run them."""

    def __init__(self, case: Case, target: Target) -> None:
        self.case, self.target, self.calls = case, target, calls_of(case, target)
        require_defined(case, self.calls)
        _require_supported(case, target)
        self.written = written_inputs(case, self.calls, target.has_views)
        self.covered = _covered(self.calls, case.phase, target)
        self.limits = [limit for limit, _ in self.covered]
        for limit in self.limits:
            if limit.forbids:
                raise Unchecked(limit.reason)
        self.is_recorded = bool(OPS[case.op].own) and not target.kernel_for(case.op)
        self.others = [PreparedProgram(other, target) for other in _beside(case)]

    @cached_property
    def parts(self) -> Parts:
        """For the steps of a user's reference, which depend on lengths, it may raise Unchecked."""
        fixed = self.is_recorded or self.target.specialisation == "shapes"
        case = replace(self.case, static=True) if fixed else self.case
        if not self.is_recorded:
            return parts_of(case, self.calls, self.target)
        reference = cast(Reference, OPS[case.op].reference)
        lines, limits = recorded(case, self.calls[0], reference, self.target)
        self.covered += [(limit, frozenset([0])) for limit in limits]
        return parts_of(case, self.calls, self.target, lines)

    @cached_property
    def source(self) -> Source:
        if self.others:
            return render_together([self.parts, *(x.parts for x in self.others)], self.target)
        return render(self.parts, self.target)

    @cached_property
    def code(self) -> tuple[Any, ...]:
        """The source as the worker takes it."""
        return self.source[:4]

    @cached_property
    def result_names(self) -> list[str]:
        return [
            *(f"the {result.words}" for result in self.calls[-1].op.results),
            *(f"the result {name}" for name in self.case.returns),
            *(f"the input {name}, after the call," for name in self.written),
            *(f"the gradient of {name}" for name in self.case.differentiated()),
        ]

    @cached_property
    def checksum(self) -> int:
        dtypes = [operand.dtype for operand in self.case.inputs]
        return zlib.crc32(f"{self.source.graph}{self.source.run}{dtypes}".encode())

    @cached_property
    def identity(self) -> int:
        """The same for two that differ only in lengths, layouts and values."""
        case = self.case
        types = [(len(x.shape), x.dtype, x.constant) for x in case.inputs]
        text = repr((types, case.steps, case.returns, case.phase)).encode()
        return int.from_bytes(hashlib.blake2b(text, digest_size=8).digest())

    @cached_property
    def is_bulky(self) -> bool:
        """Whether fixed lengths, as those of `eye`, make it large however its sizes are drawn."""
        short = replace(self.case, sizes=(2,) * len(self.case.sizes))
        return largest_tensor(short, self.calls) > BULKY

    def serves(self, case: Case) -> bool:
        """Whether a variant of the same program renders as this program's case does."""
        mine = self.case
        return (
            (not (case.static or self.is_recorded) or case.sizes == mine.sizes)
            and all(x.layout == y.layout for x, y in zip(case.inputs, mine.inputs, strict=True))
            and case.blocks == mine.blocks
        )


def _beside(case: Case) -> list[Case]:
    """One graph has one phase."""
    return [replace(other, phase=case.phase) for other in case.beside]


def _covered(calls: list[Call], phase: str, target: Target) -> list[tuple[Limit, frozenset[int]]]:
    """Each limit that applies, with the positions of the steps that it covers."""
    found = []
    for limit in (*target.limits, *[triton.GAPS] * (calls[-1].op.name in target.interpreted)):
        steps = [at for at, call in enumerate(calls) if limit.covers(call, phase)]
        if steps and limit.holds_in(target.release):
            found.append((limit, frozenset(steps)))
    return found


def _require_supported(case: Case, target: Target) -> None:
    if case.phase not in target.phases:
        raise Unchecked(f"the target has no {case.phase} phase")
    if not case.inputs and target.needs_an_input:
        raise Unchecked("the target traces a graph from its inputs, and there are none")
    for step in case.steps:
        if not target.offers(step.op):
            raise Unchecked(f"the target has no {step.op}")
        if (
            step.op in OPS
            and step.op not in target.more_ops
            and OPS[step.op].is_newer(step.options)
        ):
            raise Unchecked(f"the target has no such form of {step.op}")
        if step.into and not target.writes_in_place:
            raise Unchecked("the target writes nothing in place")
        if step.args and not isinstance(step.args[0], str) and not target.numbers_first:
            raise Unchecked("the target takes no Python number as the first operand")
    for dtype in [x.dtype for x in case.inputs] + [step.dtype for step in case.steps]:
        if dtype and dtype not in target.dtypes:
            raise Unchecked(f"the target has no {dtype}")
    if case.op in target.interpreted and any(x.dtype == "bfloat16" for x in case.inputs):
        raise Unchecked("Triton's interpreter has no bfloat16")
    cotangent = case.cotangent.layout if case.cotangent else "dense"
    if cotangent not in ("dense", *target.strides, *["transposed"] * target.permuted):
        raise Unchecked("the target has no such layout")
    for layout in (operand.layout for operand in case.inputs):
        unknown = any(stride not in ("dense", *target.strides) for stride in layout.strides)
        if unknown or (layout.order and not target.permuted) or not target.can_slice(layout):
            raise Unchecked("the target has no such layout")


def checked_program(case: Case, target: Target) -> PreparedProgram:
    """For a case that was edited, and so may have grown past the limits."""
    program = PreparedProgram(case, target)
    require_room(case, program.calls)
    return program


def require_room(case: Case, calls: Sequence[Call]) -> None:
    if excess_of(case, calls):
        raise Unchecked("the case is past the limit on elements")


@dataclass(slots=True)
class LoadedCase:
    """Enough to make the call. An earlier call needs no more, since nobody judges it."""

    case: Case
    program: PreparedProgram
    arrays: list[Array]  # The inputs' buffers, then the cotangents.
    others: list["LoadedCase"]  # Of the programs beside it.

    @property
    def sizes(self) -> list[int]:
        own = [self.case.sizes[SIZE_INDEX[name]] for name in self.program.parts.sizes]
        return own + [size for other in self.others for size in other.sizes]

    def describe(self) -> str:
        """Only a compiler is told that lengths are unknown."""
        compiled = self.program.target.has_dynamic_shapes
        return describe(self.case if compiled else replace(self.case, static=True))

    def request(self) -> Request:
        return request_for(self.program.code, [self, *self.others], self.sizes)


def request_for(code: tuple[Any, ...], members: Sequence[LoadedCase], sizes: list[int]) -> Request:
    return code, [pack(array) for member in members for array in member.arrays], sizes


@dataclass(slots=True)
class PreparedCase(LoadedCase):
    inputs: InputArrays
    expectation: Expectation

    @property
    def elements(self) -> int:
        """Of the inputs and of every step's results."""
        return sum([x.estimate.value.size for x in self.expectation.forward.values.values()])

    @property
    def refused_for(self) -> Refused:
        """An edit has to keep this, as a target may take on purpose what NumPy finds malformed."""
        if self.expectation.refusal is None:
            return "nothing"
        return "lengths or values" if self.program.calls[-1].wiring else "ranks or options"

    def digest(self) -> int:
        """The same for two that make the same call on the same data."""
        lengths = repr([self.sizes, *(array.shape for array in self.arrays)])
        values = 0
        for array in self.arrays:
            values = zlib.crc32(array.ravel().data, values)
        return zlib.crc32(lengths.encode(), self.program.checksum) << 32 | values


def prepare(case: Case, program: PreparedProgram) -> PreparedCase:
    inputs = input_arrays(case)
    if program.calls[-1].op.own:
        require_declared_values(case, program.calls[-1], inputs.values)
    expectation = expectation_of(case, program.calls, inputs.values, program.target)
    if program.is_recorded:
        _ = program.parts
    # The operands of a refused step need not fit together, so no limit is asked about them.
    accepted = len(case.steps) - (expectation.refusal is not None)
    operands = expectation.forward.operands
    for limit, steps in program.covered:
        if limit.values and any(
            limit.values(*(x.value for x in operands[at])) for at in steps if at < accepted
        ):
            raise Unchecked(limit.reason)
    arrays = inputs.buffers + expectation.cotangents
    others = [prepare(other.case, other) for other in program.others]
    return PreparedCase(case, program, arrays, list(others), inputs, expectation)


def loaded(case: Case, target: Target) -> LoadedCase:
    program = checked_program(case, target)
    last, arrays = program.calls[-1], input_arrays(case).buffers
    if case.beside or last.op.own or (last.is_ragged and case.phase != "forward"):
        return prepare(case, program)
    for output, dtype in enumerate(last.result_dtypes * (case.phase != "forward")):
        arrays.append(cotangent(case.concrete(last.shape), dtype, output))
    return LoadedCase(case, program, arrays, [])


def earlier_calls(case: Case, target: Target) -> Iterator[LoadedCase]:
    """One at a time, as together they may be far too large for memory."""
    for earlier in case.earlier:
        try:
            call = loaded(earlier, target)
        except Unchecked:
            continue
        yield call
