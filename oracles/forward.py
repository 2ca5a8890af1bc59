"""The reference result of each step, with bounds carried through the chain."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from fuzzspec.model.calls import REAL_PART, Call
from fuzzspec.model.case import INPUT_NAMES, PARTS, STEP_NAMES, Case, Step
from fuzzspec.model.dtypes import CARRIER, INEXACT, Array
from fuzzspec.model.ops import AVERAGES, OPS, numpy_options
from fuzzspec.model.semantics import Semantics, Unchecked
from fuzzspec.model.wiring import Wiring, normal_axes
from fuzzspec.oracles import reductions
from fuzzspec.oracles.estimate import (
    UNJUDGED,
    Estimate,
    Precision,
    cast,
    exactly,
    overlaid,
    precision_of,
)
from fuzzspec.oracles.linear import Kernel, LinearOp, added, bounded, multiplied, negated, summed

ARITHMETIC = ("contraction", "reduction", "elementwise", "write")


class Refused(Exception):
    """NumPy refuses the call, and so should the target."""


class Forward:
    """Evaluates a case, and keeps what the backward pass and the explanation need."""

    def __init__(
        self, case: Case, calls: Sequence[Call], inputs: Sequence[Array], semantics: Semantics
    ) -> None:
        self.case, self.calls, self.semantics = case, calls, semantics
        self.regroups = sum(OPS[step.op].family == "contraction" for step in case.steps) > 1
        self.values = {
            name: exactly(array, operand.dtype, semantics.flushes_to_zero)
            for name, operand, array in zip(INPUT_NAMES, case.inputs, inputs, strict=False)
        }

    @cached_property
    def trusts_whole_numbers(self) -> bool:
        """Whole numbers that cancel exactly may not, once a rewrite groups a fraction with them."""
        steps = self.case.steps
        if sum(OPS[step.op].family in ARITHMETIC for step in steps) < 2:
            return True
        inputs = [self.values[name].value for name in self.case.named_inputs()]
        return not (
            self.regroups
            or any(step.op in AVERAGES for step in steps)
            or any(isinstance(arg, float) for step in steps for arg in step.args)
            or any(np.count_nonzero(np.rint(value) != value) for value in inputs)
        )

    def run(self) -> list[Estimate]:
        for name, call in zip(STEP_NAMES, self.calls, strict=False):
            try:
                outputs = self._step(call)
            except (ValueError, IndexError, TypeError) as refusal:
                if len(self.calls) > 1:
                    raise Unchecked("NumPy refuses a step of the chain") from refusal
                raise Refused(str(refusal)) from refusal
            self.values[name] = outputs[0]
        return outputs

    def operands(self, call: Call) -> list[Estimate]:
        return [
            self.values[arg] if isinstance(arg, str) else _number(arg, call.dtype)
            for arg in call.step.args
        ]

    def precision(self, step: Step, dtype: str) -> Precision:
        accumulator = self.semantics.accumulator(step, dtype)
        return self.allowing_rewrites(
            precision_of(dtype, accumulator, self.semantics.flushes_to_zero)
        )

    def allowing_rewrites(self, precision: Precision) -> Precision:
        return precision if self.trusts_whole_numbers else replace(precision, whole_limit=0)

    def _step(self, call: Call) -> list[Estimate]:
        step, operands = self.semantics.restated(call.step), self.operands(call)
        op = OPS[step.op]
        if call.wiring is None:
            self._numpy(step)(*(operand.value for operand in operands))
            raise Unchecked("NumPy accepts these arguments for historical reasons only")
        if op.family == "constant":
            array = np.full(self.case.concrete(call.shape), step.fill_value, CARRIER[call.dtype])
            return [exactly(array, call.dtype)]
        if step.op == "take" and not operands[0].value.shape[call.wiring.reduced[0]]:
            raise Unchecked("an empty axis has no element to take")
        if op.family in ("view", "broadcast"):
            return [operands[0].moved(self._numpy(step))]
        if step.op in ("argmax", "argmin"):
            assert not isinstance(step.axis, tuple)
            return [reductions.extreme_index(operands[0], step.axis, step.keepdims, step.op)]
        operands = [cast(operand, call.dtype) for operand in operands]
        if step.op == "einsum" and len(call.dtypes) > 1 and _is_staged(call.wiring, operands):
            raise Unchecked("an einsum in stages has no agreed point at which dtypes are promoted")
        if op.family == "write":
            return [self._write(step, *operands)]
        if call.dtype not in INEXACT:
            return [self._integer(step, operands, call.dtype)]
        precision = self.precision(step, call.dtype)
        if op.family == "contraction":
            linear = _contraction(step.op, self._numpy(step), call.wiring, operands)
            linear.regrouped = self.regroups
            return [bounded(linear, operands, precision)]
        if op.family == "elementwise":
            result = _elementwise(step.op, operands, precision)
            if (
                self.semantics.cancels_terms
                and step.op != "multiply"
                and self.case.repeats_a_value()
            ):
                result = _without_nan(result)
            return [result]
        averages_integers = step.op in AVERAGES and not call.dtypes & INEXACT
        if averages_integers and self.semantics.adds_integers_first:
            _require_sum_fits(operands[0])
        return self._reduction(step, operands[0], precision)

    def _numpy(self, step: Step) -> Kernel:
        options = numpy_options(step, self.case)
        options.pop("dtype", None)  # The operands are cast beforehand.
        if step.op == "einsum":
            return partial(np.einsum, step.subscripts)
        function = getattr(np, "var" if step.op == "moments" else step.op)
        return partial(function, **options) if options else function

    def _integer(self, step: Step, operands: list[Estimate], dtype: str) -> Estimate:
        options = {"dtype": dtype} if "dtype" in OPS[step.op].options else {}
        value = self._numpy(step)(*(operand.value for operand in operands), **options)
        return Estimate(np.asarray(value, dtype), dtype)

    def _write(self, step: Step, whole: Estimate, part: Estimate) -> Estimate:
        index = part_index(step, whole.value.ndim)
        if step.op == "add_part":
            old = whole.moved(lambda x: x[index])
            if whole.dtype in INEXACT:
                part = added(old, part, self.precision(step, whole.dtype))
            else:
                part = Estimate(old.value + part.value, whole.dtype)
        value = whole.value.copy()
        value[index] = part.value
        if whole.error is None and part.error is None:
            return Estimate(value, whole.dtype)
        error = whole.errors().copy()
        error[index] = part.errors()
        return Estimate(value, whole.dtype, error)

    def _reduction(self, step: Step, x: Estimate, precision: Precision) -> list[Estimate]:
        axes = normal_axes(step.axis, x.value.ndim)
        if step.op == "cumsum":
            linear = LinearOp(self._numpy(step), reductions.count_of(x, axes))
            return [bounded(linear, [x], precision)]
        outputs = []
        if step.op in ("sum", "mean", "moments"):
            outputs.append(summed(x, axes, precision, mean=step.op != "sum"))
        if step.op == "moments":
            outputs[0] = reductions.running_mean(x, axes, outputs[0], precision)
        if step.op in ("var", "std", "moments"):
            spread = reductions.variance(x, axes, step.ddof, precision, root=step.op == "std")
            if self.semantics.cancels_terms and reductions.count_of(x, axes) == 1:
                spread = _without_nan(spread)  # The deviation of one element is x - x.
            spread.dtype = REAL_PART.get(spread.dtype, spread.dtype)
            outputs.append(spread)
        if step.op == "prod":
            outputs.append(reductions.product(x, axes, precision))
        if step.op in ("max", "min"):
            outputs.append(reductions.extreme(x, axes, step.op))
        kept = () if step.keepdims else axes
        return [output.moved(lambda array: np.asarray(array).squeeze(kept)) for output in outputs]


def part_index(step: Step, rank: int) -> tuple[slice, ...]:
    (axis,) = normal_axes(step.axis, rank)
    return (slice(None),) * axis + (PARTS[step.part or "first"],)


def _is_staged(wiring: Wiring, operands: list[Estimate]) -> bool:
    """Whether it may be done in steps: with three operands, or an axis that one can sum alone."""
    if len(operands) != 2:
        return len(operands) > 2
    left, right = (
        dict(zip(labels, operand.value.shape, strict=True))
        for labels, operand in zip(wiring.operands, operands, strict=True)
    )
    return any(left.get(label) != right.get(label) for label in wiring.reduced)


def _require_sum_fits(operand: Estimate) -> None:
    if np.abs(operand.value).sum() >= 2.0**63:
        raise Unchecked("the target adds integers in 64 bits, where this sum could wrap")


def _without_nan(result: Estimate) -> Estimate:
    return overlaid(result, np.isnan(result.value), result.value, UNJUDGED)


def _number(number: float, dtype: str) -> Estimate:
    if dtype in INEXACT:
        return Estimate(np.array(float(number)), "float64")
    return Estimate(np.array(number, dtype), dtype)


def _elementwise(op: str, operands: list[Estimate], precision: Precision) -> Estimate:
    if op == "negative":
        return negated(operands[0])
    left, right = operands
    if op == "multiply":
        return multiplied(left, right, precision)
    return added(left, negated(right) if op == "subtract" else right, precision)


def _contraction(op: str, apply: Kernel, wiring: Wiring, operands: list[Estimate]) -> LinearOp:
    shapes = [operand.value.shape for operand in operands]
    lengths = wiring.lengths(shapes)

    def term_by_term(*arrays: Array) -> Array:
        shape = [math.prod(lengths[label] for label in axis) for axis in wiring.result]
        # Copies, since einsum takes a factor with a zero stride out of the sum.
        return np.einsum(wiring.subscripts, *map(np.copy, arrays)).reshape(shape)

    terms = math.prod([lengths[label] for label in wiring.reduced])
    staged = op == "einsum" and _is_staged(wiring, operands)
    return LinearOp(apply, terms, multiplies=True, ieee=term_by_term, staged=staged)
