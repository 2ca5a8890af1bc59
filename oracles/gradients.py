"""Vector-Jacobian products in NumPy, built from bounded steps so that they carry bounds."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from fuzzspec.model.calls import Call
from fuzzspec.model.case import GRADIENT_BEFORE, INPUT_NAMES, STEP_NAMES, Step
from fuzzspec.model.dtypes import Array, float_format
from fuzzspec.model.ops import OPS
from fuzzspec.model.wiring import Wiring, normal_axes, spelled
from fuzzspec.oracles.estimate import (
    UNJUDGED,
    Estimate,
    Precision,
    cast,
    exactly,
    is_tame,
    precision_of,
)
from fuzzspec.oracles.forward import Forward, part_index
from fuzzspec.oracles.linear import LinearOp, added, bounded, multiplied, negated, summed
from fuzzspec.oracles.reduction_gradients import reduction_gradient


def gradients(forward: Forward, cotangents: Sequence[Array]) -> list[Estimate]:
    """The gradient of each input. A value that is used twice gets the sum."""
    case, calls = forward.case, forward.calls
    dtypes = [operand.dtype for operand in case.inputs] + [call.dtype for call in calls]
    coarsest = _backward_precision(dtypes, forward.semantics.flushes_to_zero)
    precision = forward.allowing_rewrites(coarsest)
    if not all(is_tame(forward.values[name]) for name in case.named_steps()):
        # A function has no derivative where its own value is NaN, infinite or unknown.
        inputs = [forward.values[name] for name in case.named_inputs()]
        return [Estimate(x.value, x.dtype, np.full(x.value.shape, UNJUDGED)) for x in inputs]
    last = STEP_NAMES[len(calls) - 1]
    pending = {last: [exactly(array, precision.dtype) for array in cotangents]}
    for name, call in reversed(list(zip(STEP_NAMES, calls, strict=False))):
        if name not in pending:
            continue
        parts = _step_gradients(forward, call, pending.pop(name), precision)
        for arg, part in zip(call.step.args, parts, strict=True):
            if isinstance(arg, str):
                pending[arg] = [added(pending[arg][0], part, precision) if arg in pending else part]
    results = []
    for name, operand in zip(INPUT_NAMES, case.inputs, strict=False):
        unused = Estimate(np.zeros(forward.values[name].value.shape), operand.dtype)
        total = pending.get(name, [unused])[0]
        if case.phase == "accumulate":
            total = _added_to_buffer(total, precision)
        admits = total.admits if len(calls) == 1 else None
        results.append(Estimate(total.value, operand.dtype, total.error, admits))
    return results


def _backward_precision(dtypes: list[str], flushes_to_zero: bool) -> Precision:
    """A backward pass is several ops, which pass on results in the case's coarsest dtype."""
    coarsest = max(dtypes, key=lambda dtype: float_format(dtype).eps)
    precision = precision_of(coarsest, coarsest, flushes_to_zero)
    if coarsest == "bfloat16" and "float16" in dtypes:  # The one lacks digits, the other range.
        narrow = precision_of("float16", "float16", flushes_to_zero)
        return replace(narrow, eps=precision.eps, unit=precision.unit, whole_limit=0)
    return precision


def _added_to_buffer(gradient: Estimate, precision: Precision) -> Estimate:
    before = Estimate(np.array(float(GRADIENT_BEFORE)), precision.dtype)
    total, admits = added(gradient, before, precision), gradient.admits
    if admits is not None:
        total.admits = lambda actual: admits(actual - GRADIENT_BEFORE)
    return total


def _step_gradients(
    forward: Forward, call: Call, cotangents: list[Estimate], precision: Precision
) -> list[Estimate]:
    assert call.wiring is not None
    step, g = forward.semantics.restated(call.step), cotangents[0]
    operands = [cast(operand, precision.dtype) for operand in forward.operands(call)]
    family = OPS[step.op].family
    if family == "contraction":
        parts = []
        for at in range(len(operands)):
            linear = _contraction(call.wiring, operands, at)
            linear.regrouped = forward.regroups
            parts.append(bounded(linear, [g, *operands[:at], *operands[at + 1 :]], precision))
        return parts
    if family == "reduction":
        # Ties are decided among the values that the forward pass saw.
        x = forward.operands(call)[0] if OPS[step.op].ordered else operands[0]
        ties = forward.semantics.tied_gradient
        if ties == "any" and len(forward.calls) > 1:
            return [reduction_gradient(step, x, cotangents, precision, "interval")]
        return [reduction_gradient(step, x, cotangents, precision, ties)]
    if family == "view":
        return [g.moved(partial(_undone_view, step, operands[0].value.shape))]
    if family == "write":
        return _write(step, g, precision)
    parts = [g] * len(operands)
    if step.op == "multiply":
        parts = [multiplied(g, other, precision) for other in reversed(operands)]
    elif step.op in ("subtract", "negative"):
        parts[-1] = negated(g)
    return [
        _unbroadcast(part, operand.value.shape, precision)
        for part, operand in zip(parts, operands, strict=True)
    ]


def _unbroadcast(g: Estimate, shape: tuple[int, ...], precision: Precision) -> Estimate:
    if g.value.shape == shape:
        return g
    padded = (1,) * (g.value.ndim - len(shape)) + shape
    axes = tuple(axis for axis, length in enumerate(padded) if length == 1)
    return summed(g, axes, precision).moved(lambda x: x.reshape(shape))


def _undone_view(step: Step, shape: tuple[int, ...], g: Array) -> Array:
    if step.op == "reshape":
        return g.reshape(shape)
    if step.op == "flip":
        return np.flip(g, step.axis)
    if step.op == "transpose":
        return g.T if step.axes is None else g.transpose(np.argsort(normal_axes(step.axes, g.ndim)))
    whole = np.zeros(shape)
    np.moveaxis(whole, normal_axes(step.axis, len(shape)), 0)[step.indices] = g
    return whole


def _write(step: Step, g: Estimate, precision: Precision) -> list[Estimate]:
    index = part_index(step, g.value.ndim)

    def without_part(array: Array) -> Array:
        array = array.copy()
        array[index] = 0
        return array

    whole = g.moved(without_part) if step.op == "set_part" else g
    return [whole, _unbroadcast(g.moved(lambda x: x[index]), (), precision)]


def _contraction(wiring: Wiring, operands: list[Estimate], at: int) -> LinearOp:
    """Contract the cotangent with the other operands, onto the axes of operand `at`."""
    lengths = wiring.lengths([operand.value.shape for operand in operands])
    shape, own = operands[at].value.shape, wiring.operands[at]
    sources = [wiring.kept, *wiring.operands[:at], *wiring.operands[at + 1 :]]
    others = [*operands[:at], *operands[at + 1 :]]
    # Axes that were broadcast are summed over. Ones supply the axes that nothing else has.
    own_lengths = dict(zip(own, shape, strict=True))
    free = tuple(label for label, length in own_lengths.items() if length == lengths[label])
    supplied = wiring.kept + tuple(
        label
        for labels, other in zip(sources[1:], others, strict=True)
        for label, length in zip(labels, other.value.shape, strict=True)
        if length == lengths[label]
    )
    missing = tuple(label for label in free if label not in supplied)
    filler = [np.ones([lengths[label] for label in missing])] if missing else []
    formula = ",".join(map(spelled, sources + [missing] * len(filler))) + "->" + spelled(free)
    unmerged = [lengths[label] for label in wiring.kept]

    def apply(cotangent: Array, *arrays: Array) -> Array:
        dense = np.einsum(formula, cotangent.reshape(unmerged), *arrays, *filler)
        if len(own_lengths) == len(own):
            return dense.reshape(shape)
        whole = np.zeros(shape)
        diagonal = np.einsum(f"{spelled(own)}->{spelled(tuple(own_lengths))}", whole)
        diagonal[...] = dense.reshape(diagonal.shape)
        return whole

    terms = math.prod([length for label, length in lengths.items() if label not in free])
    return LinearOp(apply, terms, multiplies=True, staged=len(operands) > 2)
