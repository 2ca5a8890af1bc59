"""The backward pass, over the nodes that the forward pass left."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from fuzzspec.model.case import GRADIENT_BEFORE
from fuzzspec.model.dtypes import INEXACT, Array, float_format
from fuzzspec.oracles.estimate import (
    UNJUDGED,
    Estimate,
    Precision,
    exactly,
    is_tame,
    judged_unless,
    overlaid,
    precision_of,
    unjudged,
)
from fuzzspec.oracles.evaluation import Evaluation
from fuzzspec.oracles.linear import LinearOp, bounded, summed
from fuzzspec.oracles.traced import Arithmetic, Node, Traced


def gradients(forward: Evaluation, cotangents: Sequence[Array]) -> list[Estimate]:
    """The gradient of each input that is asked for. A value that is used twice gets the sum."""
    case, calls = forward.case, forward.calls
    inputs = [forward.values[name] for name in case.differentiated()]
    names = [*(call.names[0] for call in calls), *calls[-1].names * bool(calls[-1].op.own)]
    if not all(is_tame(forward.values[name].estimate) for name in names):
        # A function has no derivative where its own value is NaN, infinite or unknown.
        return [unjudged(x.estimate) for x in inputs]
    arithmetic = _backward_arithmetic(forward)
    precision = arithmetic.precision
    seeds = [
        (forward.values[name].node, exactly(array, precision.dtype))
        for name, array in zip(calls[-1].names, cotangents, strict=True)
    ]
    for node, tied in forward.values[calls[-1].names[0]].arithmetic.kinks:
        seeds.append((node, judged_unless(tied, np.zeros(tied.shape), precision.dtype)))
    found = _pulled_back([(node, g) for node, g in seeds if node is not None], arithmetic)
    results = []
    for x in inputs:
        total = found.get(id(x.node)) or Estimate(np.zeros(x.shape), precision.dtype)
        # Where a derivative is infinite or has no value, each framework has its own way.
        if not is_tame(total):
            total = overlaid(total, ~np.isfinite(total.value), total.value, UNJUDGED)
        if case.phase == "accumulate":
            total = _added_to_buffer(total, precision)
        results.append(Estimate(total.value, x.estimate.dtype, total.error, total.admits))
    return results


def _pulled_back(seeds: list[tuple[Node, Estimate]], arithmetic: Arithmetic) -> dict[int, Estimate]:
    """Each node's gradient, by the node's id."""
    found: dict[int, Estimate] = {}

    def add(node: Node, part: Estimate) -> None:
        part, before = _unbroadcast(part, node.shape, arithmetic.precision), found.get(id(node))
        found[id(node)] = _joined(before, part, arithmetic.precision) if before else part

    for node, cotangent in seeds:
        add(node, cotangent)
    for node in reversed(nodes_behind(node for node, _ in seeds).values()):
        for operand, pull in node.links:
            part = pull(Traced(found[id(node)], arithmetic)).estimate
            if not is_tame(found[id(node)]):  # A kernel may multiply it by a slope of zero.
                part = overlaid(part, part.value == 0, part.value, UNJUDGED)
            add(operand, part)
    return found


def _joined(one: Estimate, other: Estimate, precision: Precision) -> Estimate:
    """Their sum, which rounds only where both hold something. Reads of two parts never do."""
    total = _added_term_by_term(one, other, precision)
    if total.error is None:
        return total
    errors = one.errors(), other.errors()
    alone = ((one.value == 0) & (errors[0] == 0)) | ((other.value == 0) & (errors[1] == 0))
    error = np.where(alone, errors[0] + errors[1], total.error)
    return replace(total, error=error if error.any() else None)


def _added_term_by_term(one: Estimate, other: Estimate, precision: Precision) -> Estimate:
    """A kernel may scatter straight into the gradient so far, which then rounds with each term."""
    terms = one.scattered + other.scattered
    total = bounded(LinearOp(np.add, max(terms, 2)), [one, other], precision)
    total.scattered = terms
    return total


def nodes_behind(nodes: Iterable[Node | None]) -> dict[int, Node]:
    """By their ids, each after all that it was made from."""
    order: dict[int, Node] = {}
    # A reference with a loop makes chains too long for recursion.
    stack = [(node, False) for node in nodes if node][::-1]
    while stack:
        node, has_operands = stack.pop()
        if has_operands:
            order.setdefault(id(node), node)
        elif id(node) not in order:
            stack += [(node, True), *((operand, False) for operand, _ in reversed(node.links))]
    return order


def _backward_arithmetic(forward: Evaluation) -> Arithmetic:
    """A backward pass is several ops, which pass on results in the case's coarsest dtype."""
    calls, semantics = forward.calls, forward.semantics
    if calls[-1].op.family == "own":  # It is one kernel, like its forward pass.
        own = forward.values[calls[-1].names[0]].arithmetic
        return Arithmetic(own.precision, own.regroups, ties="interval", fused=True)
    dtypes = [dtype for call in calls for dtype in (*sorted(call.dtypes), call.dtype)]
    dtypes = [dtype for dtype in dtypes if dtype in INEXACT]
    coarsest = max(dtypes, key=lambda dtype: float_format(dtype).eps)
    precision = precision_of(coarsest, coarsest, forward.flushes)
    if coarsest == "bfloat16" and "float16" in dtypes:  # The one lacks digits, the other range.
        narrow = precision_of("float16", "float16", forward.flushes)
        precision = replace(narrow, eps=precision.eps, unit=precision.unit, whole_limit=0)
    # Which subgradient was taken can be read off only where nothing else has touched it.
    alone = len(calls) == 1 and calls[0].op.reference in (np.max, np.min)
    ties = "interval" if semantics.tied_gradient == "any" and not alone else semantics.tied_gradient
    # Even steps that only move elements add up their shares of a gradient, in any order.
    precision = forward.allowing_rewrites(precision, composite=len(calls) > 1)
    return Arithmetic(precision, forward.regroups, ties=ties, fused=True)


def _added_to_buffer(gradient: Estimate, precision: Precision) -> Estimate:
    before = Estimate(np.array(float(GRADIENT_BEFORE)), precision.dtype)
    total, admits = _added_term_by_term(gradient, before, precision), gradient.admits
    if admits is not None:
        total.admits = lambda actual: admits(actual - GRADIENT_BEFORE)
    return total


def _unbroadcast(g: Estimate, shape: tuple[int, ...], precision: Precision) -> Estimate:
    if g.value.shape == shape:
        return g
    padded = (1,) * (g.value.ndim - len(shape)) + shape
    axes = tuple(axis for axis, length in enumerate(padded) if length == 1)
    return summed(g, axes, precision).moved(lambda x: x.reshape(shape))
