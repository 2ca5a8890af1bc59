"""Each rule of docs/oracle.md, from both sides."""

import numpy as np
import pytest
from helpers import case_of, expected, f32, passes, then, verdicts
from msgspec.structs import replace

from fuzzspec.errors import Unchecked
from fuzzspec.oracles.compare import mismatch_of, strength_of
from fuzzspec.program.semantics import NUMPY, Semantics

NAN, INF = np.nan, np.inf
U = float(np.finfo("float32").eps)
FRACTIONS = np.linspace(0.6, 1.4, 100, dtype="float32")


def f16(*numbers):
    return np.array(numbers, "float16")


def last(case, semantics=NUMPY):
    return expected(case, semantics).results[-1]


def rounded(*numbers):
    """A step whose result is these numbers, give or take a rounding."""
    return case_of("multiply", f32(*numbers) * np.float32(2), f32(0.5))


def test_the_dtype_comes_first_then_the_shape_then_the_values():
    estimate = last(case_of("negative", f32(1, 1)))
    answers = np.zeros(1), f32(-1), f32(0, 0)
    kinds = [mismatch_of(estimate, x, x.dtype.name).kind for x in answers]
    assert kinds == ["dtype", "shape", "value"]


@pytest.mark.parametrize(
    ("case", "roundings"),
    [
        (case_of("sum", FRACTIONS), 2 * 101 + 2),
        (case_of("dot", FRACTIONS, FRACTIONS), 2 * 101 + 2),
        (case_of("sum", FRACTIONS.astype("complex64")), 4 * 2 * 101 + 2),
        (case_of("prod", FRACTIONS), 2 * 101 + 2),
        (case_of("var", FRACTIONS - 1), 4 * 102 + 2),
        (case_of("exp", f32(1e-3)), 4),
        (case_of("exp", f32(20)), 4 + 20),
        (case_of("sum", np.array([0.1]), dtype="float32"), 1 + 2 * 2 + 2),
    ],
)
def test_a_bound_is_as_wide_as_the_docs_say(case, roundings):
    estimate = last(case)
    assert estimate.error / abs(estimate.value) / U == pytest.approx(roundings, rel=0.05)


def test_a_staged_contraction_may_store_its_stages_in_half():
    a = f16(0.1, 0.7, 0.3)
    direct, staged = case_of("dot", a, a), case_of("einsum", a, a, a, subscripts="i,j,k->")
    shares = [last(x).error / last(x).value / np.finfo("float16").eps for x in (direct, staged)]
    assert shares[0] < 3 < 6 < shares[1]


@pytest.mark.parametrize(
    ("case", "right", "wrong"),
    [
        (case_of("sum", f16(2048, 1)), [2048, 2050], [2044, 2054]),
        (then(rounded(1.5, 2.5), "sum", dtype="float16"), [4, 4.016], [4.1]),
        (case_of("einsum", *[f32(INF, 1)] * 3, subscripts="i,j,k->"), [INF, NAN], [1]),
        (then(rounded(1), "arcsin"), [[NAN], [np.pi / 2]], []),
        (then(case_of("multiply", f32(3e38), f32(2)), "divide", 4), [[INF], [1.5e38]], []),
        (then(case_of("exp", f32(89)), "multiply", 0.001), [[INF], [4.49e35]], []),
        (case_of("var", f32(1), ddof=1), [NAN, INF, 0], []),
        (case_of("var", f32()), [NAN], [0]),
        (case_of("prod", f32(1e30, 1e30, 1e-30)), [INF, 1e30], []),
        (case_of("floor_divide", f32(1), f32(0.1)), [[9]], [[10]]),
        (case_of("floor_divide", f32(1e9), f32(3)), [[333333344], [333333312]], [[333334000]]),
        (case_of("remainder", f32(-1e-3), f32(1)), [[0.999], [0.9990001]], [[0.99901]]),
        (case_of("fmod", f32(1e-3), f32(1)), [[1e-3]], [[1.0000002e-3]]),
        (case_of("argsort", f32(2, 1, 1)), [[2, 1, 0]], [[1, 1, 0]]),
        (case_of("argsort", f32(1, 1)), [[1, 0]], [[0, 0], [5, 7]]),
        (then(rounded(1.1, 1.1000001, 3), "argsort"), [[0, 1, 2], [1, 0, 2]], [[2, 0, 1]]),
        (case_of("sign", f32(-0.0)), [[0.0], [-0.0]], [[-1]]),
        (case_of("clip", f32(-0.0), f32(0), f32(1)), [[0.0], [-0.0]], []),
    ],
)
def test_right_and_wrong_answers(case, right, wrong):
    assert verdicts(case, right + wrong) == [True] * len(right) + [False] * len(wrong)


def test_a_long_integer_is_rounded_on_its_way_to_a_double():
    def error(number):
        return last(case_of("maximum", np.array([number]), np.zeros(1))).errors()

    assert error(2**52 + 1) == 0 < error(2**54 + 1)


def test_an_operand_s_error_is_rounded_again_in_a_narrower_dtype():
    wide = case_of("multiply", np.array([0.5]), np.array([3.0]))
    assert last(then(wide, "sum", dtype="float32")).error > 1.5 * (2 * 2 + 2.5) * U


def test_a_variance_carries_the_error_of_its_operand():
    cancelled = case_of("sum", np.array([[1e6, -1e6, 0.5], [1e6, -1e6, 1.5]], "float32"), axis=1)
    assert passes(last(then(cancelled, "var")), np.array(0.3, "float32"))


def test_exact_ties_keep_the_first_index_beside_inexact_elements():
    joined = then(case_of("multiply", f32(0.3), f32(0.7)), "concatenate", "c")
    case = replace(joined, inputs=(*joined.inputs, *case_of("copy", f32(5, 5)).inputs))
    estimate = last(then(case, "argmax"))
    assert [passes(estimate, np.array(index)) for index in (1, 2)] == [True, False]


def test_two_contractions_may_be_regrouped():
    once = case_of("dot", f32(1, 2), f32(3, 4))
    assert last(once).error is None
    assert last(then(once, "tensordot", "a", axes=0)).error.all()


def test_one_element_that_may_overflow_leaves_the_rest_judged():
    case = case_of("sum", np.array([[3e38, 3e38], [1, 2]], "float32"), axis=1)
    assert strength_of(last(case)) == "partly judged"


def test_a_base_that_may_round_to_one_may_ignore_an_exponent_of_nan():
    cases = (then(case_of("exp", f32(x)), "power", NAN) for x in (1e-11, 1e-3))
    assert [passes(last(case), f32(1)) for case in cases] == [True, False]


def test_a_complex_function_is_not_judged_on_its_branch_cut():
    cases = (case_of("log", np.array([z], "complex64")) for z in (-1 + 1e-9j, -1 + 1j))
    assert [strength_of(last(case)) for case in cases] == ["not judged", "judged"]


class Rewriting(Semantics):
    cancels_terms = adds_integers_first = True


def test_only_a_target_that_cancels_terms_may_lose_the_nan_of_one_element():
    case, zero = case_of("var", f32(NAN)), np.array(0, "float32")
    assert [passes(last(case, x), zero) for x in (NUMPY, Rewriting())] == [False, True]


def test_a_target_that_cancels_terms_may_lose_a_nan_in_the_diff_of_a_broadcast_only():
    def may_lose_it(case, semantics):
        return passes(last(case, semantics), f32(0))

    broadcast = then(case_of("broadcast_to", f32(NAN), shape=(2,)), "diff")
    assert may_lose_it(broadcast, Rewriting())
    assert may_lose_it(then(case_of("add", f32(1, 1), f32(NAN)), "diff"), Rewriting())
    assert not may_lose_it(broadcast, NUMPY)
    assert not may_lose_it(case_of("diff", f32(NAN, NAN)), Rewriting())
    assert not may_lose_it(then(case_of("negative", f32(NAN, NAN)), "diff"), Rewriting())


def test_a_target_that_cancels_terms_may_do_so_in_an_addition_to_a_part():
    difference = case_of("subtract", f32(1), f32(np.inf))
    back = then(difference, "add_at", "b", index="...")
    assert [passes(last(back, x), f32(1)) for x in (NUMPY, Rewriting())] == [False, True]
    assert not passes(last(case_of("add_at", f32(1), f32(NAN), index="..."), Rewriting()), f32(1))


def test_only_a_target_that_adds_integers_first_may_wrap_in_a_mean():
    case = case_of("mean", np.array([2**62] * 2))
    assert passes(last(case), np.array(2.0**62))
    with pytest.raises(Unchecked, match="64 bits"):
        expected(case, Rewriting())


@pytest.mark.parametrize(
    ("case", "judged"),
    [
        (case_of("log", f32(-1, 2)), [False, False]),
        (case_of("sqrt", f32(0, 4)), [False, True]),
        (case_of("hypot", f32(0, 1), f32(0, 1)), [False, True]),
        (case_of("sort", f32(1, 1, 2)), [False, False, True]),
    ],
)
def test_a_gradient_is_judged_only_where_there_is_one(case, judged):
    assert np.isfinite(last(replace(case, phase="backward")).errors()).tolist() == judged


def test_a_gradient_may_pass_through_the_coarsest_dtype():
    def share(other):
        gradient = last(case_of("multiply", other, np.array([0.3]), phase="backward"))
        return gradient.error / gradient.value

    assert share(np.array([0.7])) < 1e-14 < U < share(f32(0.7))
