"""What holds for every declaration."""

import ast

import numpy as np
import pytest
from helpers import drawn_cases, expected, passes

from fuzzspec.errors import Unchecked
from fuzzspec.execution.prepared import PreparedProgram
from fuzzspec.model.arrays import input_arrays
from fuzzspec.model.dtypes import DTYPES, HALVES, INEXACT
from fuzzspec.ops import OPS
from fuzzspec.oracles.compare import mismatch_of, strength_of, wrong_elements
from fuzzspec.oracles.estimate import is_tame
from fuzzspec.oracles.expectation import expectation_of
from fuzzspec.output.support import TARGETS
from fuzzspec.program.calls import calls_of, concrete_options, largest_tensor
from fuzzspec.program.describe import describe
from fuzzspec.program.editing import with_literals
from fuzzspec.program.scope import Scope
from fuzzspec.program.semantics import NUMPY
from fuzzspec.store.cases import case_text, parse_case
from fuzzspec.strategies.forms import Form
from fuzzspec.targets.registry import target_for
from fuzzspec.targets.spec import parse_spec

STEP = 1e-6
OF_THEIR_DTYPE = ("nextafter", "nan_to_num", "bincount", "imag")
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def on_plain_arrays(case, widen=None):
    """The last step's results, from its references alone. `widen` overrides every float dtype."""
    values = dict(zip(case.named_inputs(), input_arrays(case).values, strict=True))
    if widen:
        values = {k: x.astype(widen) if x.dtype.kind == "f" else x for k, x in values.items()}
    for name, step in case.named_steps().items():
        op, options = OPS[step.op], concrete_options(step, case)
        options.pop("via", None)
        widens = widen and options.get("dtype") in INEXACT
        options.update({"dtype": widen} if widens and step.op != "astype" else {})
        args, keywords = op.arguments([values.get(arg, arg) for arg in step.args], options)
        results = op.reference(*args, **keywords)
        results = results.astype(widen) if widens else results
        if step.op == "einsum" and 0 in map(np.size, args[1:]):
            results = np.zeros_like(results)  # NumPy's may be 0 times uninitialised memory.
        results = list(map(np.asarray, results if len(op.results) > 1 else [results]))
        values.update(zip(op.value_names(name), results, strict=True))
    return results


def with_expectations(cases):
    for case in cases:
        try:
            yield case, expected(case)
        except Unchecked:
            continue


def _numpy_is_wrong(case):
    """Its complex log1p loses a small real part, and its median fails if the result is empty."""
    return any(
        {
            "log1p": "complex" in call.dtype,
            "median": 0 in case.concrete(call.shape),
            "blended": len(call.dtypes) > 1,  # Part of it would be done in the narrower dtype.
        }.get(call.op.name)
        for call in calls_of(case)
    )


def test_the_value_dtype_shape_and_refusals_are_numpys(op):
    # NumPy adds half types in half, and so falls outside the bounds.
    dtypes = tuple(name for name in DTYPES if name not in HALVES)
    scope, compared = Scope(dtypes, phases=("forward",), max_steps=1, large=False, writes=False), 0
    for case, expectation in with_expectations(drawn_cases(op.name, 120, scope)):
        if expectation.refusal is not None:
            with pytest.raises((ValueError, IndexError, TypeError)):
                on_plain_arrays(case)
            continue
        if _numpy_is_wrong(case):
            continue
        call = calls_of(case)[-1]
        for estimate, actual in zip(expectation.outputs, on_plain_arrays(case), strict=True):
            assert call.is_ragged or actual.shape == case.concrete(call.shape)
            assert mismatch_of(estimate, actual, actual.dtype.name) is None, describe(case)
        compared += 1
    assert compared > 50


@pytest.mark.skipif(np.finfo(np.longdouble).eps > 1e-17, reason="no type is wider than float64")
def test_the_bound_holds_a_more_precise_result_and_no_gross_error(op):
    if op.name in OF_THEIR_DTYPE or "f" not in op.kinds:
        pytest.skip("it has no more precise result")
    ops = tuple(name for name in OPS if name not in OF_THEIR_DTYPE)
    scope = Scope(
        ("float32", "float64"),
        ops=ops,
        phases=("forward",),
        large=False,
        refusals=False,
        writes=False,
    )
    judged = caught = 0
    for case, expectation in with_expectations(drawn_cases(op.name, 150, scope)):
        if expectation.refusal is not None or _numpy_is_wrong(case):
            continue
        truths = on_plain_arrays(case, np.longdouble)
        for estimate, truth in zip(expectation.outputs, truths, strict=False):
            # What is certain to overflow must do so.
            truth = np.where(np.isinf(estimate.value), truth.astype(estimate.dtype), truth)
            assert not wrong_elements(estimate, truth.astype(estimate.value.dtype)).any(), describe(
                case
            )
            if (
                strength_of(estimate) == "judged"
                and np.isfinite(truth).all()
                and (truth.any() or (truth.size and truth.dtype.kind != "f"))
            ):
                off = {"f": truth * 1.001, "b": truth == 0}.get(truth.dtype.kind, truth + 1)
                judged += 1
                caught += not passes(estimate, np.asarray(off, estimate.dtype))
    assert caught > 0.85 * judged > 20


def test_the_gradient_against_finite_differences(op):
    if not (op.differentiable and op.operands and "f" in op.kinds):
        pytest.skip("it has no gradient")
    random, compared = np.random.default_rng(1), 0
    scope = Scope(("float64",), phases=("forward", "backward"), refusals=False, large=False)
    single = drawn_cases(op.name, 70, scope, Form("float64", "backward"))
    for case in [*single, *drawn_cases(op.name, 80, scope)]:
        calls, wanted = calls_of(case), case.differentiated()
        if largest_tensor(case, calls) > 200 or not wanted:
            continue
        try:
            arrays = dict(zip(case.named_inputs(), input_arrays(case).values, strict=True))
            for name in wanted:
                low, high = case.named_inputs()[name].within or (0.5, 1.5)
                arrays[name] = random.uniform(max(low, -3), min(high, 3), arrays[name].shape)
            way = {name: random.normal(size=arrays[name].shape) for name in wanted}
            here, ahead, behind = (
                expectation_of(
                    case,
                    calls,
                    [np.asarray(x + h * way[n] if n in way else x) for n, x in arrays.items()],
                    NUMPY,
                )
                for h in (0, STEP, -STEP)
            )
        except Unchecked:
            continue
        if not all(map(is_tame, here.results)):
            continue
        bends = (
            a.value + b.value - 2 * x.value
            for x, a, b in zip(here.outputs, ahead.outputs, behind.outputs, strict=True)
        )
        if any(
            np.abs(bend).max(initial=0) > 1e-3 * np.abs(x.value).max(initial=0)
            for bend, x in zip(bends, here.outputs, strict=True)
        ):
            continue  # It jumps within the step.
        slope = sum(
            (g * (high.value - low.value)).sum() / (2 * STEP)
            for g, high, low in zip(here.cotangents, ahead.outputs, behind.outputs, strict=True)
        )
        pairs = list(zip(here.gradients, way.values(), strict=True))
        claimed = sum((g.value * d).sum() for g, d in pairs)
        leeway = sum((g.errors() * abs(d)).sum() for g, d in pairs)
        # The difference of two results loses their rounding, times 1 / STEP.
        leeway += sum(x.errors().sum() for x in here.outputs) / STEP * 1e-1
        assert claimed == pytest.approx(slope, rel=1e-4, abs=1e-4 + leeway), describe(case)
        compared += leeway < 1e-4 * max(abs(slope), 1)
    assert compared > 15


def test_drawn_cases_round_trip_through_json_with_their_values(op):
    trips = 0
    for case, _ in with_expectations(drawn_cases(op.name, 40, Scope(spellings={op.name: ["out"]}))):
        stored = with_literals(case, 64)
        loaded = parse_case(case_text(stored))
        assert loaded == stored
        pairs = zip(input_arrays(case).values, input_arrays(loaded).values, strict=True)
        for before, after in pairs:
            np.testing.assert_array_equal(before, after)
        trips += 1
    assert trips > 20


def test_every_target_writes_source_that_parses(op):
    """tests/targets/test_backends.py runs it."""
    cases = list(drawn_cases(op.name, 15, Scope(("float32",), strides=(), permuted=False)))
    for target in map(target_for, map(parse_spec, TARGETS)):
        target.probed_ops = list(OPS)
        for case in cases:
            try:
                source = PreparedProgram(case, target).source
            except Unchecked:
                continue
            assert ast.parse(source.graph + source.run).body[-1].name == "run"
