"""A case made ready for one target: its source, its arrays and what it should give."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from fuzzspec.model.arrays import InputArrays, input_arrays
from fuzzspec.model.calls import calls_of, require_defined
from fuzzspec.model.case import SIZE_INDEX, Case
from fuzzspec.model.dtypes import Array
from fuzzspec.model.semantics import Unchecked
from fuzzspec.oracles.expectation import Expectation, expectation_of
from fuzzspec.targets.base import Target
from fuzzspec.targets.render import Source, render
from fuzzspec.worker.fuzzspec_calls import pack


class PreparedProgram:
    """What the cases of one program share. Raises Unchecked if the target cannot run them."""

    def __init__(self, case: Case, target: Target) -> None:
        self.case, self.target, self.calls = case, target, calls_of(case, target)
        require_defined(case, self.calls)
        _require_supported(case, target)
        self.limits = [
            limit
            for limit in target.limits
            if any(limit.covers(call, case.phase) for call in self.calls)
        ]
        for limit in self.limits:
            if limit.message is None and not limit.accepts:
                raise Unchecked(limit.reason)

    @cached_property
    def source(self) -> Source:
        return render(self.case, self.calls, self.target)

    @cached_property
    def code(self) -> tuple[Any, ...]:
        """The source as the worker takes it."""
        return self.source.graph, self.source.run, self.source.loads, self.source.read

    @cached_property
    def checksum(self) -> int:
        dtypes = [operand.dtype for operand in self.case.inputs]
        return zlib.crc32(f"{self.source.graph}{self.source.run}{dtypes}".encode())

    def serves(self, case: Case) -> bool:
        """Whether a variant of the same program renders as this program's case does."""
        mine = self.case
        return (not case.static or case.sizes == mine.sizes) and all(
            x.layout == y.layout for x, y in zip(case.inputs, mine.inputs, strict=True)
        )


def _require_supported(case: Case, target: Target) -> None:
    if case.phase not in target.phases:
        raise Unchecked(f"the target has no {case.phase} phase")
    if not case.inputs and target.specialisation == "shapes":
        raise Unchecked("the target traces a graph from its inputs, and there are none")
    for step in case.steps:
        if not target.has_op(step.op):
            raise Unchecked(f"the target has no {step.op}")
    for dtype in [x.dtype for x in case.inputs] + [step.dtype for step in case.steps]:
        if dtype and dtype not in target.dtypes:
            raise Unchecked(f"the target has no {dtype}")
    for layout in (operand.layout for operand in case.inputs):
        unknown = any(stride not in ("dense", *target.strides) for stride in layout.strides)
        if unknown or (layout.order and not target.permuted):
            raise Unchecked("the target has no such layout")


@dataclass(slots=True)
class PreparedCase:
    case: Case
    program: PreparedProgram
    inputs: InputArrays
    expectation: Expectation
    request: tuple[Any, list[Any], list[int]]

    @property
    def arrays(self) -> list[Array]:
        return self.inputs.buffers + self.expectation.cotangents

    def digest(self) -> int:
        """The same for two that make the same call on the same data."""
        _, arrays, sizes = self.request
        shapes = zlib.crc32(repr([sizes, *(x[2] for x in arrays)]).encode(), self.program.checksum)
        values = 0
        for data, _, _ in arrays:
            values = zlib.crc32(data, values)
        return shapes << 32 | values


def prepare(case: Case, program: PreparedProgram) -> PreparedCase:
    inputs = input_arrays(case)
    expectation = expectation_of(case, program.calls, inputs.values, program.target)
    arrays = [pack(array) for array in inputs.buffers + expectation.cotangents]
    sizes = [case.sizes[SIZE_INDEX[name]] for name in program.source.sizes]
    return PreparedCase(case, program, inputs, expectation, (program.code, arrays, sizes))
