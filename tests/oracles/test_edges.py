"""Where standards fix a result, and where a correct kernel has a choice."""

import numpy as np
import pytest
from helpers import case_of, expected, f32, passes, then, verdicts
from msgspec.structs import replace

from fuzzspec.errors import Unchecked
from fuzzspec.model.step import Step
from fuzzspec.program.semantics import Semantics

NAN, INF = np.nan, np.inf


def ints(*numbers, dtype="int32"):
    return np.array(numbers, dtype)


@pytest.mark.parametrize(
    ("case", "right", "wrong"),
    [
        (
            case_of("multiply", f32(0, 0), f32(NAN, INF)),
            [[NAN, NAN]],
            [[0, NAN], [NAN, 0], [NAN, INF]],
        ),
        (case_of("dot", f32(0), f32(NAN)), [NAN, 0], []),
        (case_of("add", f32(INF), f32(-INF)), [[NAN]], [[INF]]),
        (case_of("multiply", f32(3e38), f32(10)), [[INF]], [[3.4e38]]),
        (case_of("negative", f32(0)), [[-0.0]], [[0.0]]),
        (case_of("multiply", f32(-2), f32(0)), [[-0.0]], [[0.0]]),
        (case_of("ceil", f32(-0.5)), [[-0.0]], [[0.0]]),
        (case_of("sqrt", f32(-0.0)), [[-0.0]], [[0.0]]),
        (case_of("flip", f32(-0.0)), [[-0.0]], [[0.0]]),
        (case_of("divide", f32(1), f32(-0.0)), [[-INF]], [[INF]]),
        (case_of("maximum", f32(0), f32(-0.0)), [[0.0], [-0.0]], []),
        (case_of("sum", f32(-0.0)), [0.0, -0.0], []),
        (case_of("sort", f32(0, -0.0)), [[0.0, -0.0], [-0.0, 0.0]], []),
        (then(case_of("negative", f32(0)), "reciprocal"), [[INF], [-INF]], []),
        (case_of("signbit", f32(NAN, -0.0)), [[0, 1], [1, 1]], [[0, 0]]),
        (case_of("log", f32(0, -1, 1)), [[-INF, NAN, 0]], [[NAN, NAN, 0], [-INF, -INF, 0]]),
        (case_of("arcsin", f32(1, 1.0000001)), [[np.pi / 2, NAN]], [[NAN, NAN], [np.pi / 2] * 2]),
        (case_of("log1p", f32(1e-10)), [[1e-10]], [[0]]),
        (case_of("tanh", f32(50)), [[1]], [[NAN]]),
        (case_of("round", f32(0.5, 1.5, 0.49999997)), [[0, 2, 0]], [[1, 2, 0], [0, 2, 1]]),
        (case_of("remainder", f32(-7, 7), f32(2, -2)), [[1, -1]], [[-1, 1]]),
        (
            case_of("astype", f32(7e4, 2049), dtype="float16"),
            [[INF, 2048]],
            [[65504, 2048], [INF, 2050]],
        ),
        (case_of("astype", ints(2**24 + 1), dtype="float32"), [[2**24]], [[2**24 + 2]]),
        (case_of("nextafter", f32(1), f32(2)), [[1.0000001]], [[1], [1.0000002]]),
        (case_of("argsort", f32(2, 1, 1)), [[1, 2, 0], [2, 1, 0]], [[1, 1, 0], [0, 1, 2]]),
        (case_of("argsort", f32(2, 1, 1), stable=True), [[1, 2, 0]], [[2, 1, 0]]),
        (case_of("logsumexp", f32(1000, 1000)), [1000.6931], [INF, 1000]),
        (case_of("softmax", f32(-INF, 0)), [[0, 1]], [[NAN, NAN]]),
    ],
)
def test_right_and_wrong_answers(case, right, wrong):
    assert verdicts(case, right + wrong) == [True] * len(right) + [False] * len(wrong)


@pytest.mark.parametrize(("op", "args"), [("floor", ()), ("less", (3,)), ("remainder", (1,))])
def test_beside_a_jump_an_inexact_operand_goes_either_way(op, args):
    case = then(case_of("multiply", f32(0.3, 0.25), f32(10, 10)), op, *args)
    low, high = (getattr(np, op)(f32(x, 2.5), *args) for x in (2.9999998, 3))
    assert verdicts(case, [low, high, [high[0], high[1] == 0]]) == [True, True, False]


def test_a_doubtful_mask_leaves_only_its_own_element_open():
    case = then(case_of("multiply", f32(0.3, 0.25), f32(10, 10)), "less", 3)
    case = then(case, "where", "a", "b")
    assert verdicts(case, [[0.3, 0.25], [10, 0.25], [10, 10]]) == [True, True, False]


def test_a_repeated_index_keeps_the_last_value_unless_the_target_says_otherwise():
    class AnyOrder(Semantics):
        last_write_wins = False

    case = case_of("setitem", f32(0, 0), f32(1, 2, 3), ints(0, 0, 1, dtype="int64"), index="i")
    answers = [[2, 3], [1, 3], [2, 0]]
    assert verdicts(case, answers) == [True, False, False]
    assert verdicts(case, answers, AnyOrder()) == [True, True, False]
    zeros = case_of("setitem", f32(1, 1), f32(-0.0, 0, 0), ints(0, 0, 1, dtype="int64"), index="i")
    assert verdicts(zeros, [[-0.0, 0], [0, -0.0]], AnyOrder()) == [True, False]


def test_a_repeated_index_of_two_axes_may_be_written_in_the_order_of_its_memory():
    index, values = ints([0, 0], [0, 1], dtype="int64"), f32([1, 2], [3, 4])
    numpys = f32(0, 0)
    numpys[np.asfortranarray(index)] = np.asfortranarray(values)
    case = case_of("setitem", f32(0, 0), values, index, index="i")
    assert verdicts(case, [[3, 4], numpys, [3, 3]]) == [True, True, False]
    column = case_of("setitem", f32(0), f32([1], [2]), ints([0], [0], dtype="int64"), index="i")
    assert verdicts(column, [[2], [1]]) == [True, False]


@pytest.mark.parametrize(
    "case",
    [
        case_of("left_shift", ints(1), ints(32)),
        case_of("right_shift", ints(1), ints(-1)),
        case_of("floor_divide", ints(1), ints(0)),
        case_of("remainder", ints(-(2**31)), ints(-1)),
        case_of("power", ints(2), ints(-1)),
        case_of("astype", f32(128), dtype="int8"),
        case_of("astype", f32(NAN), dtype="int64"),
        case_of("astype", f32(-1), dtype="uint8"),
        case_of("searchsorted", f32(2, 1), f32(1)),
        case_of("take", f32(1), ints(1, dtype="int64")),
    ],
)
def test_undefined_behaviour_is_never_run(case):
    with pytest.raises(Unchecked):
        expected(case)


class Flushing(Semantics):
    flushes_to_zero = True


def test_a_flushed_operand_need_not_overflow_or_keep_its_sign():
    scaled = case_of("ldexp", f32(-2e-39), ints(956, dtype="int64"))
    assert verdicts(scaled, [[-INF], [-0.0]]) == [True, False]
    assert verdicts(scaled, [[-INF], [-0.0]], Flushing()) == [True, True]
    rest = case_of("remainder", f32(2), f32(-1.2253226e-38))
    assert verdicts(rest, [[9.16897e-39]]) != verdicts(rest, [[9.16897e-39]], Flushing()) == [True]


def test_three_dtypes_are_promoted_as_in_numpy():
    arrays = ints(1, dtype="int8"), ints(1, dtype="uint16"), f32(1)
    assert expected(case_of("stack", *arrays)).outputs[0].dtype == np.stack(arrays).dtype.name


def test_the_far_side_of_a_jump_is_rounded_at_its_own_size():
    case = case_of("hypot", f32(-1e-13), f32(0.04))
    steps = Step("exp", ("a",)), Step("floor", ("t1",)), Step("hypot", ("t2", "b"))
    far = np.nextafter(np.hypot(f32(1), f32(0.04)), 2)
    assert verdicts(replace(case, steps=steps), [[0.04], far, [1.001]]) == [True, True, False]


def test_flushing_reaches_inside_complex_functions():
    tiny = case_of("log", np.array([-2.5e-39 - 2.5e-39j], "complex64"))
    assert verdicts(tiny, [[complex(-INF, np.nan)]], Flushing()) == [True]
    assert verdicts(tiny, [[complex(-INF, np.nan)]]) == [False]
    quotient = case_of(
        "divide", np.array([1e-37 + 1e-35j], "complex64"), np.array([1e-20 + 1e-21j], "complex64")
    )
    # Smith's method, with the product of 1e-37 and the ratio 0.1 flushed.
    flushed = [[(1e-37 + 1e-36 + 1e-35j) / 1.01e-20]]
    assert verdicts(quotient, flushed, Flushing()) + verdicts(quotient, flushed) == [True, False]


def test_terms_that_are_broadcast_over_an_index_are_all_added():
    operands = np.ones(1), np.array([1.0, 2, 3]), np.zeros((3, 3), "int64")
    assert verdicts(case_of("add_at", *operands, index="i"), [[19], [7]]) == [True, False]


def test_either_side_of_a_branch_cut_passes_for_a_subnormal_number_too():
    for x in (1, 5e-324):
        case = then(case_of("negative", np.array([x], "complex128")), "sqrt")
        assert verdicts(case, [[x**0.5 * 1j], [x**0.5 * -1j]]) == [True, True]


def test_a_slope_that_overflows_may_give_nan_for_a_cotangent_of_zero():
    case = then(case_of("power", f32(6), f32(49), phase="backward"), "multiply", 0)
    assert passes(expected(case).gradients[0], f32(NAN))
