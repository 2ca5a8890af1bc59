"""Runs each step's reference on traced arrays, which carry bounds through the chain."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import takewhile
from typing import Any

import numpy as np

import fuzzspec.oracles.rules  # noqa: F401
from fuzzspec.errors import OracleFault, Unchecked, UsageError
from fuzzspec.model.case import INPUT_NAMES, Case
from fuzzspec.model.dtypes import CARRIER, HALVES, INEXACT, KIND, Array, extremes
from fuzzspec.ops.parts.call import Call
from fuzzspec.ops.parts.declaration import MOVING
from fuzzspec.oracles.estimate import (
    ANY_NONFINITE,
    Estimate,
    Precision,
    cast,
    exactly,
    precision_of,
    stored,
)
from fuzzspec.oracles.memory import Memory
from fuzzspec.oracles.references.bounding import arithmetic_for
from fuzzspec.oracles.traced import RULES, Arithmetic, Node, Traced
from fuzzspec.program.calls import concrete_options
from fuzzspec.program.describe import describe
from fuzzspec.program.semantics import Semantics

_AT_REST = Arithmetic(precision_of("float64", "float64", False))  # Until a step takes an input.


class Refused(Exception):
    """NumPy refuses the call, and so should the target."""


class Evaluation:
    """Keeps what the backward pass and the explanation need."""

    def __init__(
        self, case: Case, calls: Sequence[Call], inputs: Sequence[Array], semantics: Semantics
    ) -> None:
        self.case, self.calls, self.semantics = case, calls, semantics
        self.regroups = sum(call.op.family == "contraction" for call in calls) > 1
        computing = [call for call in calls if call.op.family not in MOVING]
        self.fused = len(computing) > 1
        self.flushes = semantics.may_flush(calls) or calls[-1].op.family == "own"
        self.inputs = [
            exactly(array, operand.dtype, self.flushes)
            for operand, array in zip(case.inputs, inputs, strict=True)
        ]
        wanted = case.differentiated()
        self.values = {
            name: Traced(x, _AT_REST, Node(x.value.shape) if name in wanted else None)
            for name, x in zip(INPUT_NAMES, self.inputs, strict=False)
        }
        self.operands: list[list[Estimate]] = []  # Of each step, as it found them.

    @cached_property
    def trusts_whole_numbers(self) -> bool:
        """Whole numbers that cancel exactly may not, once a rewrite groups a fraction with them."""
        return not (
            self.regroups
            or any(call.op.gives_fractions for call in self.calls)
            or any(isinstance(arg, float) for step in self.case.steps for arg in step.args)
            or any(np.count_nonzero(np.rint(x.value) != x.value) for x in self.inputs)
        )

    def allowing_rewrites(self, precision: Precision, composite: bool = False) -> Precision:
        exact = not (self.fused or composite) or self.trusts_whole_numbers
        return precision if exact else replace(precision, whole_limit=0)

    def run(self) -> None:
        memory = Memory(self.values) if any(step.into for step in self.case.steps) else None
        for call in self.calls:
            self.values.update(zip(call.names, self._step(call), strict=True))
            if memory:
                memory.follow(call, self._reference)

    def wraps(self, at: int) -> bool:
        """Whether this step's true result lies outside its integer dtype."""
        call, dtype = self.calls[at], self.calls[at].result_dtypes[0]
        in_floats = "f" in call.op.kinds and call.op.family not in (*MOVING, "constant", "own")
        if KIND[dtype] not in "iu" or dtype != call.dtype or not in_floats or self._is_refused(at):
            return False
        unbounded = [
            x.value if domain.steering_dtype else np.real(x.value).astype(float)
            for x, domain in zip(self.operands[at], call.op.operands, strict=False)
        ]
        converts = not call.op.operands[0].is_cast
        true = np.asarray(unbounded[0] if converts else self._reference(call, unbounded))
        low, high = extremes(dtype)
        return bool(((true < low) | (true > high)).any())

    def _is_refused(self, at: int) -> bool:
        return self.calls[at].names[0] not in self.values

    def _step(self, call: Call) -> list[Traced]:
        arithmetic = self._arithmetic(call)
        operands = self._operands(call, arithmetic)
        if call.wiring is None:
            self._require_accepted(call, operands)
            raise Unchecked("NumPy accepts these arguments for historical reasons only")
        try:
            results = self._reference(call, operands) if operands else self._made(call, arithmetic)
        except (Unchecked, UsageError):
            raise
        except Exception as error:
            self._require_accepted(call, self._operands(call, arithmetic))
            raise OracleFault(f"The oracle fails on {describe(self.case)}: {error}") from error
        results = results if isinstance(results, tuple) else (results,)
        return [
            self._finished(x, dtype, call)
            for x, dtype in zip(results, call.result_dtypes, strict=True)
        ]

    def _finished(self, result: Traced, dtype: str, call: Call) -> Traced:
        """A compiler may fold away a step that only changes the sign of a zero for the next."""
        result = result.cast(dtype)
        if call.op.name in self.semantics.rounded_gradients:
            result = result.derived(result.estimate, (result, _rounded))
        arithmetic, own = result.arithmetic, call.op.own
        if own and own.rule and not own.conduct.rounds_once and result.inexact:
            return _infinite_or_nan(result)
        folded = call.op.family not in MOVING and (
            self.fused or (arithmetic.cancels and arithmetic.constants)
        )
        if result.estimate.signed and (folded or not call.op.signs_zeros):
            return Traced(replace(result.estimate, signed=False), result.arithmetic, result.node)
        return result

    def _made(self, call: Call, arithmetic: Arithmetic) -> Traced:
        like = Traced(exactly(np.empty(0, CARRIER[call.dtype]), call.dtype), arithmetic)
        return RULES[call.op.reference](like, **call.op.arguments((), self._options(call))[1])

    def _operands(self, call: Call, arithmetic: Arithmetic) -> list[Traced]:
        found, operands = [], []
        for arg, domain in zip(call.step.args, call.op.operands, strict=False):
            x = self.values[arg] if isinstance(arg, str) else _number(arg, call.dtype)
            found.append(x.estimate)
            far = not isinstance(arg, str) and not call.holds(arg)
            as_it_is = domain.steering_dtype or not domain.is_cast or far
            estimate = x.estimate if as_it_is else cast(x.estimate, call.dtype)
            operands.append(Traced(estimate, arithmetic, x.node))
        self.operands.append(found)
        averages = call.op.dtype == "average" and call.op.family == "reduction"
        averages_integers = averages and not call.dtypes & INEXACT
        adds_them = averages_integers and self.semantics.adds_integers_first
        if adds_them and np.abs(operands[0].estimate.value).sum() >= 2.0**63:
            raise Unchecked("the target adds integers in 64 bits, where this sum could wrap")
        return operands

    def _may_meet_itself(self, call: Call) -> bool:
        """A rewrite can see that two parts of a broadcast are the same."""
        earlier = takewhile(lambda other: other is not call, self.calls)
        broadcast = call.op.subtracts_its_parts and any(map(self._repeats_elements, earlier))
        return broadcast or self.case.repeats_a_value()

    def _repeats_elements(self, call: Call) -> bool:
        sizes = [self.case.size_of(x.shape) for x in call.operands]
        return self.case.size_of(call.shape) > min(sizes, default=1)

    def _arithmetic(self, call: Call) -> Arithmetic:
        semantics, dtype = self.semantics, call.dtype if call.dtype in INEXACT else "float64"
        if call.op.own and call.op.family == "own":
            # A framework's own steps may hold partial results in half, and be rewritten.
            steps = not call.op.own.kernels
            return arithmetic_for(call.op.own.conduct, dtype, semantics.cancels_terms, steps)
        accumulator = semantics.accumulator(call.meant, dtype)
        accumulates = call.op.family in ("contraction", "reduction")
        if semantics.imitates_numpy and accumulates and call is not self.calls[-1]:
            # NumPy keeps half types in half. After a later step, that answer cannot be recognised.
            accumulator = dtype
        precision, cancels = precision_of(dtype, accumulator, self.flushes), semantics.cancels_terms
        composite = call.op.rounds and call.op.reference not in RULES
        return Arithmetic(
            self.allowing_rewrites(precision, composite) if call.dtype in INEXACT else precision,
            self.regroups,
            cancels,
            cancels and self._may_meet_itself(call),
            cancels
            and any(not x.operands or len(x.step.names) < len(x.operands) for x in self.calls),
            call.op.running_means,
            fused=self.fused or composite,
            last_write_wins=semantics.last_write_wins,
            stores_products=call.dtype in HALVES and semantics.stores_products(call, self.case),
        )

    def _options(self, call: Call) -> dict[str, Any]:
        options = concrete_options(call.meant, self.case) if call.meant.options else {}
        return {name: x for name, x in options.items() if call.op.options[name].for_reference}

    def _reference(self, call: Call, operands: Sequence[Any]) -> Any:
        args, keywords = call.op.arguments(operands, self._options(call))
        return call.op.reference(*args, **keywords)

    def _require_accepted(self, call: Call, operands: list[Traced]) -> None:
        """Only NumPy itself, on plain arrays, can say that it refuses."""
        try:
            self._reference(call, [x.estimate.value.copy() for x in operands])
        except (ValueError, IndexError, TypeError) as refusal:
            if len(self.calls) > 1 or call.step.into:
                raise Unchecked("NumPy refuses a step of the chain") from refusal
            raise Refused(str(refusal)) from refusal


def _infinite_or_nan(result: Traced) -> Traced:
    """Another formula may subtract one infinity from another on its way to the same one."""
    own = result.estimate
    error = np.where(np.isinf(own.value), np.maximum(own.errors(), ANY_NONFINITE), own.errors())
    return Traced(Estimate(own.value, own.dtype, error), result.arithmetic, result.node)


def _number(number: float, dtype: str) -> Traced:
    if dtype in INEXACT:
        return Traced(exactly(np.array(number, float), "float64"), _AT_REST)
    low, high = extremes(dtype)
    array = np.array(number, dtype if low <= number <= high else "int64")
    return Traced(Estimate(array, array.dtype.name), _AT_REST)


def _rounded(gradient: Traced) -> Traced:
    estimate = gradient.estimate
    return gradient.derived(stored(estimate.value, estimate.errors(), gradient.precision))
