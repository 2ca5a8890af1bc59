"""The declared limits against the real frameworks."""

import numpy as np
import pytest
from helpers import case_of, outcome_on, then
from msgspec.structs import replace

from fuzzspec import Limit
from fuzzspec.errors import Unchecked
from fuzzspec.model.case import Case, Input
from fuzzspec.model.step import Step
from fuzzspec.ops import OPS
from fuzzspec.output.support import TARGETS
from fuzzspec.targets.registry import target_for
from fuzzspec.targets.spec import parse_spec

MXNET = "mxnet@2.0.0b1"
BATCHES = "PyTensor's convolve1d takes batches"
NO_INT16 = "many of MXNet's ops take no int16"


def ones(dtype, *shape):
    return np.ones(shape, dtype)


def clipped_between(low, high):
    case = case_of("clip", ones("uint8", 2), ones("uint8", 2))
    return replace(case, steps=(Step("clip", ("a", low, high)),))


def verdict(started, case):
    try:
        outcome = outcome_on(started, case)
    except Unchecked as reason:
        return f"not run: {reason}"
    return f"finding: {outcome.failure.message}" if outcome.failure else outcome.unchecked or "pass"


@pytest.mark.parametrize("name", TARGETS)
def test_every_limit_says_what_it_rests_on(name):
    assert all(limit.source for limit in target_for(parse_spec(name)).limits)


@pytest.mark.parametrize(
    ("name", "case", "expected"),
    [
        ("torch", case_of("add", ones("float16", 2), ones("complex64", 2)), "pass"),
        ("torch", case_of("add", ones("float16", 2), ones("complex64")), "not run"),
        ("torch", case_of("logical_or", ones("float16", 2), ones("complex64")), "torch has few"),
        ("torch", case_of("logical_or", ones("float16", 2), ones("complex64", 2)), "pass"),
        ("torch", clipped_between("b", 100), "pass"),
        ("torch", clipped_between("b", 300), "not run"),
        ("torch", clipped_between(-1, "b"), "not run"),
        ("pytensor:jax", case_of("nonzero", ones("float32", 2)), "under PyTensor's JAX"),
        ("pytensor:jax", case_of("bincount", ones("int64", 2)), "under PyTensor's JAX"),
        ("pytensor:jax", case_of("getitem", *[ones("bool", 2)] * 2, index="m"), "under PyTensor's"),
        ("jax", case_of("power", 3 * ones("int32"), 63 * ones("int32")), "pass"),
        ("jax", case_of("power", 3 * ones("int32"), 64 * ones("int32")), "not run"),
        ("jax", case_of("power", np.arange(-1, 2, dtype="int8"), 64 * ones("int8")), "pass"),
        ("jax", case_of("power", np.arange(-1, 2, dtype="int8"), 65 * ones("int8")), "pass"),
        ("pytensor:py", case_of("clip", *(ones("float32", n) for n in (1, 2, 3))), "pass"),
        ("pytensor:py", case_of("convolve", ones("float32", 2, 2), ones("float32", 2)), BATCHES),
        (
            "pytensor:py",
            case_of("convolve", ones("float32", 0), ones("float32", 2), mode="same"),
            "finding: answers",
        ),
        ("mxnet", case_of("mean", 51 * ones("float16", 1300)), "a correct kernel could overflow"),
        ("torch", case_of("matmul", ones("float32", 2), ones("int32", 2)), "torch's matrix"),
        ("torch", case_of("matmul", ones("bool", 2, 2, 2), ones("int8", 2, 2, 2)), "torch has no"),
        ("torch:compile", case_of("matmul", ones("bool", 1), ones("bool", 1, 2)), "torch has no"),
        (
            "torch",
            case_of("matmul", ones("float64", 1, 1), ones("float32", 1, 1, 0)),
            "finding: the result has dtype float32",
        ),
        (
            "torch",
            case_of("einsum", np.full(3, 100, "int8"), subscripts="i->"),
            "torch.einsum sums",
        ),
        (
            "torch",
            case_of("tensordot", ones("float32", 3), ones("float32", 1), axes=1),
            "torch.tensordot broadcasts",
        ),
        (
            "torch:compile",
            case_of("pad", ones("bool", 1), pad_width=((0, 1),), mode="edge"),
            "torch has no trace",
        ),
        (MXNET, case_of("flip", ones("bool", 2), axis=0), "MXNet has no kernel"),
        (MXNET, case_of("argmax", ones("bool", 2)), "pass"),
        (MXNET, case_of("getitem", ones("float32"), index="..."), "MXNet takes no index"),
        (MXNET, case_of("getitem", ones("float32", 2), index="..."), "pass"),
        (MXNET, case_of("sum", ones("float64", *[2] * 6), axis=(0, 2, 4)), "MXNet's reductions"),
        (MXNET, case_of("sum", ones("float32", *[2] * 7)), "finding: raises MXNetError: oneDNN"),
        (
            MXNET,
            case_of("add", ones("float64", *[2] * 6), ones("float64", *[2, 1] * 3)),
            "MXNet's arithmetic",
        ),
    ],
)
def test_a_limit_covers_what_its_source_states_and_no_more(start, name, case, expected):
    assert verdict(start(name), case).startswith(expected)


def test_a_limit_holds_for_a_step_that_cannot_be_run_without_the_rest(start):
    """A block needs an input, and its error does not say which step raised."""
    one = OPS["full"].step((), shape=(), fill_value=1, dtype="float16")
    steps = one, Step("dot", ("t1", "t1")), Step("add", ("t2", "a"))
    case = replace(case_of("negative", ones("float16")), steps=steps)
    assert not verdict(start("mxnet:hybrid@2.0.0b1"), case).startswith("finding")


def test_a_limit_on_one_step_does_not_excuse_the_same_error_from_another(start):
    """The einsum has one dtype, and torch itself mixes them. The matmul is never reached."""
    case = case_of("einsum", ones("int32", 2), ones("int32", 2, 2, 2), subscripts="k,kij->j")
    inputs = (*case.inputs, *case_of("negative", ones("float32", 2)).inputs)
    chain = replace(case, inputs=inputs, steps=(*case.steps, Step("matmul", ("t1", "c"))))
    assert "finding: raises RuntimeError: expected scalar type" in verdict(start("torch"), chain)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("op", "expected"), [("cumsum", "declared"), ("exp", "finding")])
def test_a_late_error_is_traced_to_its_step(start, monkeypatch, order, op, expected):
    """MXNet's cumsum fails on a negative axis, and says so only when the result is awaited."""
    started = start(MXNET)
    monkeypatch.setattr(started.target, "limits", [Limit("declared", [op], message="in range")])
    calls = [("cumsum", {"axis": -1}), ("exp", {})][::order]
    steps = [
        Step(name, (x,), **options) for (name, options), x in zip(calls, ["a", "t1"], strict=True)
    ]
    chain = replace(case_of("exp", ones("float32", 3)), steps=tuple(steps))
    assert verdict(started, chain).startswith(expected)


def test_a_late_error_is_traced_past_a_view_on_the_line_where_it_surfaces(start):
    case = then(then(case_of("roll", ones("bool"), shift=1), "reshape", shape=()), "unique")
    assert verdict(start(MXNET), case).startswith("MXNet has no kernel for bool")


@pytest.mark.parametrize(
    ("op", "args", "expected"),
    [("sum", [], NO_INT16), ("divide", ["t1"], NO_INT16), ("sqrt", [], "pass")],
)
def test_mxnet_may_refuse_the_int16_that_a_step_gave(start, op, args, expected):
    case = then(case_of("add", ones("int8", 2), ones("uint8", 2)), op, *args)
    assert verdict(start(MXNET), case).startswith(expected)


def test_pytensor_may_refuse_an_unknown_unit_length_as_it_works_out_a_shape(start):
    inputs = Input(("n0",), "float32"), Input(("n1",), "float32")
    case = then(Case(inputs, (OPS["add"].step("ab"),), (2, 1), static=False), "mean")
    assert verdict(start("pytensor:py"), case).startswith("PyTensor broadcasts only")
