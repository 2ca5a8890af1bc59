import numpy as np
import pytest
from helpers import case_of, drawn_cases, expected, passes
from msgspec.structs import replace

from fuzzspec.model.arrays import input_arrays
from fuzzspec.model.calls import calls_of, largest_tensor
from fuzzspec.model.ops import OPS
from fuzzspec.model.scope import Scope
from fuzzspec.model.semantics import NUMPY, Semantics, Unchecked
from fuzzspec.oracles.expectation import expectation_of

STEP = 1e-6


@pytest.mark.parametrize(
    "op", [name for name, op in OPS.items() if op.differentiable and name != "full"]
)
def test_against_finite_differences(op):
    random, compared = np.random.default_rng(1), 0
    for drawn in drawn_cases(op, 150, Scope(("float64",), refusals=False)):
        case, calls = replace(drawn, phase="backward"), calls_of(drawn)
        if largest_tensor(case, calls) > 200:
            continue
        point = [np.asarray(random.uniform(0.5, 1.5, x.shape)) for x in input_arrays(case).values]
        way = [random.normal(size=x.shape) for x in point]
        try:
            here, ahead, behind = (
                expectation_of(
                    case,
                    calls,
                    [np.asarray(x + h * d) for x, d in zip(point, way, strict=True)],
                    NUMPY,
                )
                for h in (0, STEP, -STEP)
            )
        except Unchecked:
            continue
        if any(result.unknown().any() or np.isnan(result.value).any() for result in here.results):
            continue
        slope = sum(
            (g * (high.value - low.value)).sum() / (2 * STEP)
            for g, high, low in zip(here.cotangents, ahead.outputs, behind.outputs, strict=True)
        )
        claimed = sum((g.value * d).sum() for g, d in zip(here.gradients, way, strict=True))
        leeway = sum((g.errors() * abs(d)).sum() for g, d in zip(here.gradients, way, strict=True))
        assert claimed == pytest.approx(slope, rel=1e-4, abs=1e-4 + leeway), case
        compared += leeway < 1e-6
    assert compared > 30


def test_the_same_tensor_twice_gets_the_sum_and_a_buffer_is_added_to():
    case = case_of("dot", np.array([1.0, 3.0]), phase="accumulate")
    case = replace(case, steps=(replace(case.steps[0], args=("a", "a")),))
    assert expected(case).gradients[0].value.tolist() == [7 + 2 * 2 * 1, 7 + 2 * 2 * 3]


@pytest.mark.parametrize(
    ("rule", "valid"),
    [
        ("any", [True, True, False, False]),
        ("even", [True, False, False, False]),
        ("whole", [False, False, True, False]),
    ],
)
def test_tied_maxima(rule, valid):
    semantics = Semantics()
    semantics.tied_gradient = rule
    case = case_of("max", np.array([5.0, 1.0, 5.0]), phase="backward")
    (gradient,) = expected(case, semantics).gradients
    answers = [[1, 0, 1], [0, 0, 2], [2, 0, 2], [1, 1, 0]]
    assert [passes(gradient, np.array(answer, float)) for answer in answers] == valid


def test_a_gradient_that_is_slightly_wrong_fails():
    x = np.array([1.3, 2.9, -0.7], "float32")
    (gradient,) = expected(case_of("var", x, phase="backward")).gradients
    right = 2 * 2 * (x - x.mean()) / np.float32(3)
    assert passes(gradient, right)
    assert not passes(gradient, right * np.float32(1.0002))
