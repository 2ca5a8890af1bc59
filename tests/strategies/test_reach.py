"""The strategies reach every edge that they promise, and shrink under plain Hypothesis."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from helpers import case_of, drawn_cases, expected, searched_cases
from hypothesis import find, given, settings

import fuzzspec
from fuzzspec.errors import Unchecked
from fuzzspec.execution.job import Job
from fuzzspec.model.dtypes import DTYPES
from fuzzspec.model.wiring import normal_axes
from fuzzspec.ops.parts.options import Flag
from fuzzspec.program.calls import calls_of, largest_tensor
from fuzzspec.program.scope import Scope
from fuzzspec.search.draws import Draw, draw_size, drawn_programs
from fuzzspec.strategies.forms import Forms


@pytest.fixture(scope="module")
def sums():
    return list(drawn_cases("sum", 12_000))


def test_ranks_dtypes_and_lengths(sums):
    shapes = [case.concrete(x.shape) for case in sums for x in case.inputs]
    lengths = {length for shape in shapes for length in shape}
    assert {len(shape) for shape in shapes} == set(range(8))
    assert {x.dtype for case in sums for x in case.inputs} == set(DTYPES)
    assert {0, 1, 2, 3, 15, 16, 17, 31, 32, 33, 255, 256, 257, 1025, 32769} <= lengths
    assert max(lengths) > 32769
    assert any(sum(length > 100 for length in shape) > 1 for shape in shapes)
    assert max(largest_tensor(case, calls_of(case)) for case in sums) <= 1 << 19


def test_an_operand_that_a_gather_broadcasts_counts_at_its_full_size():
    """Its gradient has that size, and a call that fills gigabytes would be taken for a hang."""
    case = case_of("take_along_axis", np.ones((50, 1)), np.zeros((2, 30), "int64"), axis=0)
    assert largest_tensor(case, calls_of(case)) == 50 * 30


def test_every_form_of_axis(sums):
    axes = {case.steps[-1].axis for case in sums}
    assert {None, (), 0, -1, (0, 1), (1, 0), (0, -1)} <= axes


def test_a_short_reduced_axis_beside_a_long_one_in_every_position(sums):
    seen = set()
    for case in sums:
        call = calls_of(case)[-1]
        if call.ranks == (3,) and call.wiring:
            shape = case.concrete(call.operands[0].shape)
            reduced = normal_axes(call.step.axis, 3)
            seen.add(frozenset(reduced))
            seen.update(
                (short, long)
                for short in reduced
                for long in range(3)
                if 0 < shape[short] < 8 and shape[long] > 32
            )
    assert len(seen) == 8 + 6


def test_layouts_chains_phases_and_special_values(sums):
    inputs = [x for case in sums for x in case.inputs]
    assert {s for x in inputs for s in x.layout.strides} == {
        *("dense", "offset", "step", "reversed", "zero")
    }
    assert {len(case.steps) for case in sums} == set(range(1, 13))
    assert {case.phase for case in sums} == {"forward", "backward", "accumulate"}
    specials = {special for x in inputs for special in x.values.specials}
    assert {(0, "nan"), (-1, "inf"), (0, "high"), (-1, "zero")} <= specials


def test_operands_from_one_buffer():
    cases = list(drawn_cases("kron", 600))
    assert any(case.steps[-1].args == ("a", "a") for case in cases)
    assert any(x.overlaps for case in cases for x in case.inputs)


def test_every_spelling_of_a_broadcast_feeds_a_write():
    cases = drawn_cases("add_part", 1500, Scope(spellings={"broadcast_to": ("alloc", "second")}))
    feeders = [step for case in cases for step in case.steps[:-1] if step.op == "broadcast_to"]
    assert {step.via for step in feeders} == {None, "alloc", "second"}


@given(fuzzspec.strategies.cases("var", dtypes=[np.float32], ranks=[2], arguments={"axis": [0, 1]}))
def test_narrowing(case):
    (array,), options = fuzzspec.arguments_of(case)
    assert (array.dtype, array.ndim) == (np.float32, 2)
    assert options in ({"axis": 0}, {"axis": 1})


def test_the_search_draws_from_the_strategy_that_users_get(start, monkeypatch):
    """A change to the one definition shows in both."""
    monkeypatch.setattr(Flag, "draw", lambda *_: True)
    searched = searched_cases(start("module:numpy"), "max", 60)
    given_to_users = find(fuzzspec.strategies.cases("max"), lambda case: True)
    assert all(case.steps[-1].keepdims for case in [*searched, given_to_users])


def test_numbers_on_either_side_and_some_gradients():
    cases = list(drawn_cases("subtract", 300))
    sides = {at for case in cases for at, x in enumerate(case.steps[-1].args) if x in (2, 0.5)}
    assert sides == {0, 1}
    assert any(0 < len(case.differentiated()) < len(case.inputs) for case in cases)


def test_hypothesis_shrinks_to_a_plain_array():
    arrays = fuzzspec.strategies.arrays()
    array = find(arrays, lambda x: x.ndim == 2 and x.size > 1, settings=settings(max_examples=500))
    assert array.dtype == np.float32
    assert array.ravel().tolist() == [1, 2]


def test_programs_as_models_write_them():
    writes = list(drawn_cases("setitem", 600))
    assert any(case.steps[-1].into == "a" and case.op == "setitem" for case in writes)
    assert any(case.op != "setitem" and case.steps[-1].into for case in writes)
    assert any(case.returns for case in writes)
    chains = [[step.op for step in case.steps] for case in drawn_cases("log", 600)]
    assert ["exp", "log"] in chains
    assert any("astype" in ops for ops in chains)


def first_pass(started, op):
    """The first case of each program."""
    count = Forms(op, started.scope(Scope())).first_pass
    draws = [Draw(op, 1 + at, draw_size(started.target)) for at in range(count // 4)]
    job = Job(started.target.spec, 1)
    return [x.cases[0] for draw in draws for x in drawn_programs(started, job, draw, Counter())]


def test_a_compiler_gets_every_way_to_write_back(start):
    seen = set()
    for case in first_pass(start("torch:compile"), "setitem"):
        ops = [step.op for step in case.steps]
        if ops[0] == "getitem" and "setitem" in ops and min(case.sizes) > 1:
            read, write = case.steps[0], case.steps[ops.index("setitem")]
            later = case.steps[ops.index("setitem") + 1 :]
            own, updated = write.into == read.args[0], [x.into == read.args[0] for x in later]
            seen.add((read.index, write.index, own, ops[1] == "copy", *updated))
    for part in [(":", ":"), (":-1", "1:"), ("1:", ":-1"), ("::2", "::2"), ("-1", "0")]:
        for copied, later in product((False, True), ([], [True], [False])):
            assert (*part, False, copied, *later) in seen
            assert (*part, True, copied) in seen


def test_pairs_of_moves_get_unknown_lengths_and_a_transposed_input(start):
    strained = Counter(
        case.steps[0].op
        for case in first_pass(start("torch:compile"), "roll")
        if len(case.steps) == 2 and case.inputs and case.inputs[0].layout.order
        if not case.static and min(case.sizes, default=0) > 1
    )
    assert all(strained[op] > 1 for op in ("transpose", "flip", "tile", "repeat", "pad"))


def test_a_compiler_gets_plain_forms_and_common_pairs_before_any_long_program(start):
    cases = first_pass(start("jax"), "multiply")
    numbers = {
        (at, x) for case in cases for at, x in enumerate(case.steps[-1].args) if x in (0, 1, -1)
    }
    assert numbers == set(product((0, 1), (0, 1, -1)))
    assert {"add", "divide", "astype"} <= {step.op for case in cases for step in case.steps[-2:-1]}
    assert {"float32", "int8", "bool", "float16"} <= {
        x.dtype for case in cases for x in case.inputs
    }
    assert max(len(case.steps) for case in cases) <= 4


@pytest.mark.parametrize("op", ["left_shift", "floor_divide", "power", "astype", "take_along_axis"])
def test_undefined_values_are_seldom_drawn(op):
    cases = list(drawn_cases(op, 200, Scope(max_steps=1, large=False)))
    undefined = 0
    for case in cases:
        try:
            expected(case)
        except Unchecked:
            undefined += 1
    assert undefined < len(cases) / 8
