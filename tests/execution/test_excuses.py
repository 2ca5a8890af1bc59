"""What a declared limit excuses, shown on kernels with planted faults."""

import numpy as np
import pytest
from helpers import case_of, outcome_on
from msgspec.structs import replace

from fuzzspec import Limit
from fuzzspec.execution.case_runner import CaseRunner
from fuzzspec.execution.in_process import StartedKernel
from fuzzspec.execution.job import Job
from fuzzspec.execution.started import StartedTargets
from fuzzspec.model.step import Step
from fuzzspec.triage.findings import finding_of, scripted

BYTES = np.array([100, 100, 3], "int8")
SQUARES = case_of("multiply", BYTES, BYTES)
WIDENS = Limit("widens", ["multiply"], gives=["int64"])
QUOTES = Limit("widens", ["multiply"], message="has dtype int64")


def started_with(kernel, limit):
    started = StartedKernel(kernel, StartedTargets())
    started.target.limits = [limit]
    return started


def verdict(kernel, limit, case=SQUARES):
    outcome = outcome_on(started_with(kernel, limit), case)
    return outcome.failure.kind if outcome.failure else outcome.unchecked


def widened(a, b):
    return a.astype("int64") * b


@pytest.mark.parametrize("limit", [WIDENS, QUOTES])
@pytest.mark.parametrize(
    ("kernel", "expected"),
    [
        (np.multiply, ""),
        (widened, "widens"),
        (lambda a, b: (a * b).astype("int64"), "widens"),
        (lambda a, b: widened(a, b) + 1, "value"),
        (lambda a, b: widened(a, b)[1:], "shape"),
        (lambda a, b: widened(a, b).astype("int32"), "dtype"),
        (lambda a, b: a * b + 1, "value"),
    ],
)
def test_an_excused_dtype_still_has_its_shape_and_values_checked(limit, kernel, expected):
    assert verdict(kernel, limit) == expected


@pytest.mark.parametrize("pattern", ["int64", "dtype", "."])
def test_a_pattern_for_an_error_excuses_no_dtype(pattern):
    assert verdict(widened, Limit("raises", ["multiply"], message=pattern)) == "dtype"


@pytest.mark.parametrize(
    ("negative", "expected"),
    [
        (lambda a: -a, "widens"),
        (lambda a: -a - 1, "value"),
        (lambda a: -a.astype("float64"), "dtype"),
    ],
)
def test_an_excused_dtype_is_carried_through_later_steps(negative, expected):
    def kernel(*operands):
        return widened(*operands) if operands[1:] else negative(*operands)

    chain = replace(SQUARES, steps=(*SQUARES.steps, Step("negative", ("t1",))))
    assert verdict(kernel, WIDENS, chain) == expected


def test_an_answer_is_excused_only_for_the_lengths_that_the_limit_names():
    unit = Limit("answers", ["dot"], lambda call: call.operands[1].shape == (1,), accepts=True)
    answers = [verdict(lambda a, b: a, unit, case_of("dot", BYTES, BYTES[:n])) for n in (1, 2)]
    assert answers == ["answers", "accepted"]


def test_a_limit_that_accepts_excuses_no_wrong_value():
    limit = Limit("answers", ["multiply"], accepts=True)
    assert verdict(lambda a, b: a * b + 1, limit) == "value"


def refuses(a, b):
    raise TypeError("no bytes")


@pytest.mark.parametrize(
    ("limit", "faulty", "fixed"),
    [
        (WIDENS, lambda a, b: widened(a, b) + 1, widened),
        (WIDENS, lambda a, b: widened(a, b).astype("int32"), widened),
        (Limit("refuses", ["multiply"], message="no bytes"), lambda a, b: a[5], refuses),
    ],
)
def test_a_repro_passes_once_only_the_limit_is_left(limit, faulty, fixed):
    started = started_with(faulty, limit)
    with CaseRunner(started, Job(started.target.spec)) as runner:
        (outcome,) = runner.run(SQUARES)
        script = scripted(runner, finding_of(runner, outcome, "x", "new"), outcome, False).script
    with pytest.raises((AssertionError, IndexError)):
        exec(script, {"kernel": faulty})
    exec(script, {"kernel": fixed})


def test_a_step_that_an_excused_dtype_brings_under_a_limit_may_raise(start):
    ints = np.ones(3, "int32")
    widening = case_of("einsum", ints, ints, subscripts="k,i->i")
    case = replace(widening, steps=(*widening.steps, Step("dot", ("t1", "b"))))
    outcome = outcome_on(start("torch"), case)
    assert (outcome.failure, "one dtype" in outcome.unchecked) == (None, True)
