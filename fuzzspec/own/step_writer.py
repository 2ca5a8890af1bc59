"""Writes calls of built-in ops as lines of a target's source, within its limits."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fuzzspec.errors import Unchecked, UsageError
from fuzzspec.model.case import Case
from fuzzspec.model.dtypes import CARRIER, INEXACT, KIND, Array
from fuzzspec.model.step import Argument
from fuzzspec.ops import OF_FUNCTION
from fuzzspec.ops.parts.call import Call, Operand
from fuzzspec.ops.parts.declaration import Op
from fuzzspec.program.calls import call_of
from fuzzspec.program.defined import doubts_about
from fuzzspec.program.validation import step_from
from fuzzspec.targets.base import Target
from fuzzspec.targets.limits import Limit
from fuzzspec.targets.render import spelled

MOST_STEPS, MOST_WRITTEN_OUT = 600, 20_000


@dataclass(frozen=True, eq=False)
class Value:
    array: Array  # Of a constant, or else any with the value's shape.
    dtype: str
    name: str = ""  # In the source. A constant has none until a step uses it.

    @property
    def shape(self) -> tuple[int, ...]:
        return self.array.shape


class StepWriter:
    def __init__(self, case: Case, call: Call, target: Target) -> None:
        self.case, self.target = case, target
        self.floats = call.dtype if call.dtype in INEXACT else "float64"
        self.lines: list[str] = []
        self.limits: list[Limit] = []

    def cast(self, x: Value, dtype: str) -> Value:
        if x.dtype == dtype or not x.name:
            return replace(x, dtype=dtype)
        return self.step(OF_FUNCTION[np.astype], [x], {"dtype": dtype}, x.shape)

    def named(self, x: Value) -> Value:
        if x.name:
            return x
        array = x.array.astype(CARRIER[x.dtype])
        first = array.flat[0].item() + 0 if array.size else 0
        if math.isfinite(first) and abs(first) < 1e4 and (array == first).all():
            options = {"shape": x.shape, "fill_value": first, "dtype": x.dtype}
            return self.step(OF_FUNCTION[np.full], [], options, x.shape)
        if array.size > MOST_WRITTEN_OUT:
            raise Unchecked("a constant of the reference is too large to write out")
        numbers = re.sub("inf|nan", r"np.\g<0>", repr(array.tolist()))
        name = f"v{len(self.lines)}"
        literal = f'np.array({numbers}, "{array.dtype}")'
        self.lines.append(f"{name} = {self.target.constant(literal, x.dtype)}")
        return replace(x, name=name)

    def step(self, op: Op, operands: Sequence[Any], options: Any, shape: tuple[int, ...]) -> Value:
        if len(self.lines) > MOST_STEPS:
            raise Unchecked(f"the reference takes more than {MOST_STEPS} steps")
        operands = [self.named(x) if isinstance(x, Value) else x for x in operands]
        args: list[Argument] = [x.name if isinstance(x, Value) else x for x in operands]
        given = (
            Operand(x.shape, x.dtype) if isinstance(x, Value) else Operand((), "", x)
            for x in operands
        )
        try:
            plain = {
                k: str(x) if x in (math.inf, -math.inf) else x for k, x in _plain_options(options)
            }
            step = step_from(type, {"op": op.name, "args": args, **plain})
        except UsageError:
            raise Unchecked(f"the built-in {op.name} takes no such options") from None
        name = f"v{len(self.lines)}"
        call = call_of(name, step, tuple(given), self.target, self.case.phase)
        if (
            len(args) not in op.arities
            or not call.wiring
            or call.meant != step
            or call.shape != shape
        ):
            raise Unchecked(f"the target has no such form of {op.name}")
        self._require_supported(call)
        *lines, expression = spelled(call, list(map(str, args)), name, self.case, self.target)
        self.lines += lines + [f"{name} = {expression}"] * (expression != name or not lines)
        dtype = call.result_dtypes[0]
        return Value(np.zeros(shape, CARRIER[dtype]), dtype, name)

    def _require_supported(self, call: Call) -> None:
        target, phase, name = self.target, self.case.phase, call.op.name
        for reason in filter(None, doubts_about(call)):
            raise Unchecked(reason)
        too_new = name not in target.more_ops and call.op.is_newer(call.step.options)
        if not target.offers(name) or too_new:
            raise Unchecked(f"the reference's steps need {name}, which the target lacks")
        if phase != "forward" and not call.differentiable and KIND[call.result_dtypes[0]] == "f":
            raise Unchecked("a step of the reference has no gradient")
        for limit in target.limits:
            if limit.holds_in(target.release) and limit.covers(call, phase) and not limit.accepts:
                if limit.message is None:
                    raise Unchecked(limit.reason)
                self.limits.append(limit)


def _plain_options(options: Mapping[str, Any]) -> list[tuple[str, Any]]:
    return [
        (k, x.tolist() if isinstance(x, np.generic | np.ndarray) else x) for k, x in options.items()
    ]
