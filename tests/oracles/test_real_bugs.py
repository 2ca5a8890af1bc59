"""For bugs of released frameworks, the oracle passes the right value and fails a wrong one."""

import json

import numpy as np
import pytest
from helpers import expected, passes

from fuzzspec.program.calls import calls_of
from fuzzspec.program.defined import require_defined
from fuzzspec.store.cases import parse_case

NAN, INF = float("nan"), float("inf")


def array(values, dtype="float32"):
    return {"shape": np.shape(values), "dtype": dtype, "values": np.ravel(values).tolist()}


def step(op, *args, **options):
    return {"op": op, "args": args, **options}


def bug(inputs, steps, right, wrong, result=0, **more):
    return {"inputs": inputs, "steps": steps, **more}, result, right, wrong


SHIFTED = [1, *range(1, 17)]
BUGS = {
    "inductor_floor_divide_rounds_up": bug(
        [array([1]), array([0.1])], [step("floor_divide", "a", "b")], [9], [10]
    ),
    "inductor_multiply_by_zero": bug(
        [array([NAN, INF])], [step("multiply", "a", 0)], [NAN, NAN], [0, 0]
    ),
    "inductor_abs_widens_small_integers": bug(
        [array([-128], "int8")],
        [step("abs", "a"), step("astype", "t1", dtype="int32")],
        [-128],
        [128],
    ),
    "inductor_abs_widens_unsigned_integers": bug(
        [array([200], "uint8")],
        [step("abs", "a"), step("negative", "t1"), step("astype", "t2", dtype="int32")],
        [56],
        [-200],
    ),
    "inductor_expm1_cancels": bug([array([1e-10] * 2)], [step("expm1", "a")], [1e-10] * 2, [0, 0]),
    "inductor_repeat_flip_reads_outside": bug(
        [array([[1, 2], [3, 4]])],
        [step("transpose", "a"), step("repeat", "t1", repeats=2), step("flip", "t2")],
        [4, 4, 2, 2, 3, 3, 1, 1],
        [4, 4, 2, 2, 3, 3, 1, 0],
    ),
    "inductor_copy_sees_later_update": bug(
        [array([0, 0]), array([1, 2])],
        [
            step("getitem", "b", index=":"),
            step("setitem", "a", "t1", index=":", into="a"),
            step("add", "b", 1, into="b"),
        ],
        [1, 2],
        [2, 3],
        result=1,
    ),
    "inductor_shift_overlaps": bug(
        [array(list(range(1, 18)))],
        [
            step("getitem", "a", index=":-1"),
            step("copy", "t1"),
            step("setitem", "a", "t2", index="1:", into="a"),
        ],
        SHIFTED,
        [*SHIFTED[:9], 8, *SHIFTED[10:]],
        result=1,
    ),
    "torch_fmod_large_quotient": bug(
        [array([1e308] * 8, "float64")], [step("fmod", "a", 0.5)], [0] * 8, [NAN] * 8
    ),
    "torch_clip_uint8_negative_bound": bug(
        [array([2], "uint8")], [step("clip", "a", -1, 5)], [2], [5]
    ),
    "pytensor_set_becomes_increment": bug(
        [array([1]), array([0, 0], "int64"), array([1, 2])],
        [
            step("getitem", "a", "b", index="i"),
            step("add", "t1", "c"),
            step("setitem", "a", "t2", "b", index="i"),
        ],
        [3],
        [4],
    ),
    "pytensor_arccosh_of_cosh": bug(
        [array([-3])], [step("cosh", "a"), step("arccosh", "t1")], [3], [-3]
    ),
    "pytensor_floor_divide_by_one": bug([array([3.5])], [step("floor_divide", "a", 1)], [3], [3.5]),
    "pytensor_numba_bool_add_cast": bug(
        [array([True], "bool")] * 2,
        [step("add", "a", "b"), step("astype", "t1", dtype="int64")],
        [1],
        [2],
    ),
    "pytensor_norm_two_axes": bug(
        [array(np.ones((2, 1, 2)))], [step("norm", "a", ord=1, axis=[0, 2])], [2], [4]
    ),
    "mxnet_arctan2_scalar_gradient": bug(
        [array([2])], [step("arctan2", 1, "a")], [-0.2], [-0.4], result=1, phase="backward"
    ),
    "mxnet_negative_index_gradient": bug(
        [array([1, 2]), array([-1], "int64")],
        [step("getitem", "a", "b", index="i")],
        [0, 1],
        [0, 0],
        result=1,
        phase="backward",
    ),
    "mxnet_power_int64": bug(
        [array([3], "int64"), array([16], "int64")],
        [step("power", "a", "b")],
        [43046721],
        [43046720],
    ),
    "mxnet_diff_accumulate": bug(
        [array([1, 2])], [step("diff", "a")], [6, 8], [-1, 1], result=1, phase="accumulate"
    ),
    "mxnet_clip_rounds_bounds": bug(
        [array([1], "float64")], [step("clip", "a", 0.1, bound="max")], [0.1], [0.10000000149]
    ),
    "jax_abs_of_square": bug(
        [array([12], "int8")], [step("multiply", "a", "a"), step("abs", "t1")], [112], [-112]
    ),
}


@pytest.mark.parametrize("name", BUGS)
def test_the_right_value_passes_and_the_wrong_one_fails(name, monkeypatch):
    monkeypatch.setattr(
        "fuzzspec.model.arrays.cotangent", lambda shape, dtype, _: np.ones(shape, dtype)
    )
    fields, result, right, wrong = BUGS[name]
    case = parse_case(json.dumps(fields))
    require_defined(case, calls_of(case))
    estimate = expected(case).results[result]
    assert passes(estimate, np.array(right, estimate.dtype))
    assert not passes(estimate, np.array(wrong, estimate.dtype))
