"""Sums of products. The wiring of the op with the same name gives the terms and the gradient."""

import math
from functools import partial
from typing import Any

import numpy as np

from fuzzspec.model.dtypes import Array
from fuzzspec.model.wiring import Wiring, spelled
from fuzzspec.ops import contractions
from fuzzspec.ops.parts.declaration import Op
from fuzzspec.oracles.estimate import UNJUDGED, Estimate, is_tame, overlaid
from fuzzspec.oracles.linear import Kernel, LinearOp, bounded
from fuzzspec.oracles.traced import RULES, Traced, exact_result, rule, unified


def _applied(contract: Kernel, *factors: Array) -> Array:
    """For a sum of no terms, NumPy's einsum may multiply 0 by memory behind an empty factor."""
    result = contract(*factors)
    return result if all(factor.size for factor in factors) else np.zeros_like(result)


def _contracted(op: Op, *args: Any, **options: Any) -> Traced:
    names = [name for name, option in op.options.items() if option.leads]
    leading, rest = args[: len(names)], args[len(names) :]
    count = len(op.operands)
    options.update(zip([*names, *op.options], [*leading, *rest[count:]], strict=False))
    arrays = unified(rest[:count])
    first, operands = arrays[0], [x.estimate for x in arrays]
    shapes = [x.value.shape for x in operands]
    wiring = op.shapes.wiring(tuple(map(len, shapes)), options)
    apply = partial(_applied, partial(op.reference, *leading, **op.arguments((), options)[1]))
    # Only an op that takes any number of operands can be done in steps.
    staged = op.fewest_operands is not None and wiring.has_stages(shapes)
    staged |= first.arithmetic.stores_products
    if not first.inexact:
        return exact_result(apply(*(x.value for x in operands)), *arrays)
    lengths = wiring.lengths(shapes)

    def term_by_term(*factors: Array) -> Array:
        shape = [math.prod(lengths[label] for label in axis) for axis in wiring.result]
        # Copies, since einsum takes a factor with a zero stride out of the sum.
        return np.einsum(wiring.subscripts, *map(np.copy, factors)).reshape(shape)

    terms = math.prod([lengths[label] for label in wiring.reduced])
    linear = LinearOp(apply, terms, True, term_by_term, None, staged, first.arithmetic.regroups)
    links = ((x, partial(_pulled_back, wiring, operands, at)) for at, x in enumerate(arrays))
    return first.derived(bounded(linear, operands, first.precision), *links)


RULES.update({op.reference: partial(_contracted, op) for op in contractions.LABELLED})


def _pulled_back(wiring: Wiring, operands: list[Estimate], at: int, g: Traced) -> Traced:
    others = [g.constant(x).estimate for x in (*operands[:at], *operands[at + 1 :])]
    linear = _transposed(wiring, operands, at)
    linear.regrouped = g.arithmetic.regroups
    return g.derived(bounded(linear, [g.estimate, *others], g.precision))


def _transposed(wiring: Wiring, operands: list[Estimate], at: int) -> LinearOp:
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
        dense = _applied(partial(np.einsum, formula), cotangent.reshape(unmerged), *arrays, *filler)
        if len(own_lengths) == len(own):
            return dense.reshape(shape)
        whole = np.zeros(shape)
        diagonal = np.einsum(f"{spelled(own)}->{spelled(tuple(own_lengths))}", whole)
        diagonal[...] = dense.reshape(diagonal.shape)
        return whole

    terms = math.prod([length for label, length in lengths.items() if label not in free])
    return LinearOp(apply, terms, multiplies=True, staged=len(operands) > 2)


@rule(np.convolve)
def _convolve(*operands: Any, mode: Any = "full") -> Traced:
    a, b = unified(operands)
    left, right = a.estimate, b.estimate
    value = np.convolve(left.value, right.value, mode)
    if not a.inexact:
        return exact_result(value, a, b)
    shorter = min(a.size, b.size)
    result = bounded(
        LinearOp(partial(np.convolve, mode=mode), shorter, True, regrouped=True),
        [left, right],
        a.precision,
    )
    if not (is_tame(left) and is_tame(right)):  # A kernel may pad with zeros, and multiply those.
        result = overlaid(result, np.isfinite(result.value), result.value, UNJUDGED)
    missing = a.size + b.size - 1 - len(value)

    def back(other: Estimate, g: Traced) -> Traced:
        def apply(weights: Array, factor: Array) -> Array:
            return np.correlate(np.pad(weights, (missing // 2, missing - missing // 2)), factor)

        terms = LinearOp(apply, other.value.size, multiplies=True)
        return g.derived(bounded(terms, [g.estimate, g.constant(other).estimate], g.precision))

    return a.derived(result, (a, partial(back, right)), (b, partial(back, left)))
