from itertools import permutations, product

import numpy as np
import pytest
from helpers import case_of, expected, passes
from msgspec.structs import replace

from fuzzspec.model.step import Step
from fuzzspec.ops import OPS
from fuzzspec.program.semantics import Semantics


def test_the_same_tensor_twice_gets_the_sum_and_a_buffer_is_added_to():
    case = case_of("dot", np.array([1.0, 3.0]), phase="accumulate")
    case = replace(case, inputs=case.inputs[:1], steps=(case.steps[0].with_args(("a", "a")),))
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


def chain(arrays, *steps):
    return replace(case_of("add", *arrays, phase="backward"), steps=steps)


def test_the_shares_of_a_gradient_may_be_added_in_any_order():
    a = np.full((2, 3, 3), -7.0, "float32")
    case = chain([a], OPS["exp"].step("a"), OPS["concatenate"].step(["a", "a", "t1"]))
    expectation = expected(case)
    first, second, third = np.split(expectation.cotangents[0].astype("float32"), 3)
    assert (first + second == 0).any()
    for shares in permutations([first, second, third * np.exp(a)]):
        assert passes(expectation.gradients[0], sum(shares))


@pytest.mark.parametrize("op", ["copysign", "maximum"])
def test_an_infinite_derivative_may_spoil_an_operand_without_a_slope(op):
    def allows_nan(first):
        operands = np.array([first]), np.array([-1.0 if op == "maximum" else 1.0])
        case = chain(operands, OPS[op].step("ab"), OPS["sqrt"].step(["t1"]))
        return passes(expected(case).gradients[1], np.array([np.nan]))

    assert (allows_nan(0.0), allows_nan(4.0)) == (True, False)


def test_each_element_of_a_clip_settles_its_own_ties():
    case = case_of("clip", np.ones(1), np.ones(()), np.array([9.0, 1.0]), phase="backward")
    expectation = expected(case)
    for slopes in product((0, 1), repeat=2):
        assert passes(expectation.gradients[0], np.array([expectation.cotangents[0] @ slopes]))


@pytest.mark.parametrize("onto", ["a buffer", "another share"])
def test_the_terms_of_a_repeated_index_may_be_added_one_by_one_onto_a_larger_gradient(onto):
    small, index = np.array([3e-7], "float32"), np.zeros(400, "int64")
    case = case_of("take", np.ones(1, "float32"), index, small, phase="backward")
    steps = Step("take", ("a", "b")), Step("multiply", ("t1", "c")), Step("sum", ("t2",))
    if onto == "a buffer":
        case, total = replace(case, steps=steps, phase="accumulate"), np.float32([7])
    else:
        case, total = replace(case, steps=(*steps, Step("add", ("t3", "a")))), np.float32([2])
    for _ in index:
        total += 2 * small
    gradient = expected(case).gradients[0]
    assert passes(gradient, total)
    assert not passes(gradient, total * np.float32(1.001))


def test_only_the_maxima_of_a_logsumexp_may_get_what_its_shares_leave_over():
    class Whole(Semantics):
        tied_gradient = "whole"

    case = case_of("logsumexp", np.array([1.0] * 200 + [0.0]), axis=0, phase="backward")
    loose, strict = (expected(case, x).gradients[0] for x in (Whole(), Semantics()))
    off = np.array([[3e-14] * 200 + [0], [0] * 200 + [3e-14]]) + strict.value
    assert [passes(loose, x) for x in off] == [True, False]
    assert [passes(strict, x) for x in off] == [False, False]
