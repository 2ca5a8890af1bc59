"""Every backend, run for real."""

from contextlib import closing

import numpy as np
import pytest
from helpers import case_of, outcome_on, searched_cases
from msgspec.structs import replace

from fuzzspec.errors import TargetUnavailable, Unchecked
from fuzzspec.execution.case_runner import CaseRunner
from fuzzspec.execution.job import Job
from fuzzspec.execution.started import StartedTargets
from fuzzspec.model.case import Case, Input, Layout
from fuzzspec.model.step import Step
from fuzzspec.ops import OPS
from fuzzspec.program.calls import calls_of
from fuzzspec.program.describe import describe
from fuzzspec.program.editing import with_step
from fuzzspec.program.scope import Scope
from fuzzspec.search.draws import plain_programs
from fuzzspec.store.cases import case_text
from fuzzspec.triage.moves.inputs import with_dtype

CPU_TARGETS = [
    *("torch", "torch:compile", "pytensor", "pytensor:py", "pytensor:c", "pytensor:numba"),
    *("pytensor:jax", "mxnet", "mxnet:hybrid", "mxnet@2.0.0b1", "mxnet:hybrid@2.0.0b1", "jax"),
]
GPU_TARGETS = [
    *("torch:gpu", "torch:compile:gpu", "pytensor:jax:gpu", "mxnet:gpu", "mxnet:hybrid:gpu"),
    "jax:gpu",
]
NO_GRADIENT_RUNS = [("pytensor:py", "real")]  # A real bug: it raises for any operand.
BROKEN_SPELLINGS = [("mxnet@2.0.0b1", "broadcast_to", "like"), ("mxnet@2.0.0b1", "prod", "method")]
CHAIN = Case(
    (Input(("n0", "n1"), "float64"), Input(("n1*n2",), "float64")),
    (
        Step("reshape", ("b",), shape=("n1", "n2")),
        Step("tensordot", ("a", "t1"), axes=1),
        Step("sum", ("t2",), axis=0),
    ),
    (2, 3, 4),
    "backward",
)


def check_chain(started):
    outcome = outcome_on(started, CHAIN)
    assert (outcome.failure, outcome.unchecked, outcome.fallback) == (None, "", "")
    assert not started.facts.gaps
    assert len(outcome.prepared.expectation.results) == 3


@pytest.mark.parametrize("name", CPU_TARGETS)
def test_a_chain_and_its_gradient_agree(start, name):
    check_chain(start(name))


@pytest.mark.parametrize("name", GPU_TARGETS)
def test_on_a_real_gpu(start, name):
    try:
        started = start(name)
    except TargetUnavailable as reason:
        pytest.skip(f"{name}: {reason}")
    check_chain(started)


@pytest.mark.parametrize(
    "name",
    [
        "torch",
        "pytensor:py",
        "mxnet@2.0.0b1",
        "module:numpy",
        pytest.param("jax", marks=pytest.mark.slow),
    ],
)
def test_every_op_is_spelled_so_that_it_runs(start, name):
    started = start(name)
    target, scope = started.target, started.scope(Scope())
    with CaseRunner(started, Job(target.spec)) as runner:

        def runs(case):
            """Forward it has to agree too. Some ops of MXNet have a wrong gradient throughout."""
            try:
                outcome = runner.run(case)[0]
            except Unchecked:
                return False
            if outcome.failure:
                return case.phase != "forward" and outcome.failure.kind == "value"
            return bool(outcome.retyped) or not (
                outcome.unchecked or outcome.prepared.expectation.refusal
            )

        def candidates(op, first):
            yield first
            yield with_dtype(first, "float32", "float64")
            yield from (
                x
                for x in searched_cases(started, op, 600)
                if x.steps[1:] == () and x.phase == first.phase
            )

        for op in scope.ops:
            forward, *others = [program.case for program in plain_programs(target, scope, op)]
            working = next(filter(runs, candidates(op, forward)), None)
            assert working, op
            for case in others[: (name, op) not in NO_GRADIENT_RUNS]:
                assert any(map(runs, candidates(op, case))), (op, case.phase)
            for via in target.spellings(op):
                for case in _spelled(working, via, target):
                    assert runs(case) or (name, op, via) in BROKEN_SPELLINGS, describe(case)


def _spelled(case, via, target):
    """With its own result, and written over its first operand or into a buffer."""
    (call,), case = calls_of(case, target), with_step(case, 0, via=via)
    yield case
    result = Input(call.shape, call.result_dtypes[0])
    if target.writes_in_place and call.aliases == "never" and not call.op.final:
        first = case.inputs[0]
        overwrites = via != "out" and (first.shape, first.dtype) == (result.shape, result.dtype)
        into = "a" if overwrites else "abcde"[len(case.inputs)]
        yield with_step(
            case if overwrites else replace(case, inputs=(*case.inputs, result)), 0, into=into
        )


ROW, COLUMNS = Input((1, 2), "float32", layout=Layout((0, 1))), Input((3, 2), "float32")
NAMED = Input(("n0",), "float32"), Input(("n1",), "float32")


@pytest.mark.parametrize(
    ("target", "case"),
    [
        ("torch", Case((COLUMNS, ROW), (Step("add", ("a", "b")),))),
        ("pytensor:py", Case(NAMED, (Step("subtract", ("a", "b")),), (2, 1), static=False)),
    ],
)
def test_cases_that_only_shrinking_or_a_user_makes_are_no_alarm(start, target, case):
    assert outcome_on(start(target), case).failure is None


def test_a_real_bug_is_a_finding_and_a_declared_limit_is_not(start):
    transposed = Input((2, 2), "float32", layout=Layout((1, 0)))
    kron = Case((Input((2,), "float32"), transposed), (Step("kron", ("a", "b")),))
    assert "view size is not compatible" in outcome_on(start("torch"), kron).failure.message
    booleans = np.ones((2, 2), bool)
    refused = outcome_on(start("torch"), case_of("matmul", booleans, booleans))
    assert (refused.failure, refused.unchecked) == (None, "torch has no contraction of bool")


def test_a_documented_difference_is_checked_as_documented(start):
    outcome = outcome_on(start("torch"), case_of("sum", np.ones((2, 3), "uint8"), axis=()))
    (reference,) = outcome.prepared.expectation.outputs
    assert (outcome.failure, reference.dtype, reference.value.tolist()) == (None, "int64", 6)


def test_torch_may_flush_in_a_product_of_bfloat16_matrices_and_nowhere_else(start):
    inputs = (Input((4097,), "bfloat16", (7.6e-20,)), Input((), "bfloat16", (4.1e-20,)))
    for step, flushes in [
        (Step("tensordot", ("a", "b"), axes=0), True),
        (Step("multiply", ("a", "b")), False),
    ]:
        outcome = outcome_on(start("torch"), Case(inputs, (step,)))
        (reference,) = outcome.prepared.expectation.outputs
        assert outcome.failure is None
        assert (reference.error >= reference.value).all() == flushes


def test_a_late_mxnet_error_is_blamed_on_its_own_case(start):
    started = start("mxnet")
    good = case_of("cumsum", np.ones(3, "float32"), axis=0)
    bad = case_of("cumsum", np.ones(3, "float32"), axis=-1)
    with CaseRunner(started, Job(started.target.spec)) as runner:
        failures = [runner.run(case)[0].failure for case in (good, bad, good)]
    assert [failure and failure.kind for failure in failures] == [None, "exception", None]


@pytest.mark.parametrize(
    ("name", "switch"), [("torch:compile", "TORCHDYNAMO_DISABLE"), ("jax", "JAX_DISABLE_JIT")]
)
def test_a_compiler_that_is_switched_off_is_refused(project, name, switch):
    project.env[switch] = "1"
    done = project.fuzzspec(f"run --target {name} --op sum --max-examples 1 --jobs 1")
    assert done.returncode == 2
    assert "switched off" in done.stderr


@pytest.mark.parametrize("op", ["add", "dot"])
def test_the_weak_float_that_jax_makes_of_mixed_integers_is_not_narrowed_by_a_later_step(start, op):
    inputs = tuple(Input((2,), dtype) for dtype in ("uint64", "int32", "float32"))
    case = Case(inputs, (OPS[op].step("ab"), Step("multiply", ("t1", "c"))))
    outcome = outcome_on(start("jax"), case)
    assert (outcome.failure, outcome.unchecked) == (None, "")


@pytest.mark.parametrize("linker", ["py", "c", "jax"])
def test_an_inner_graph_runs_on_the_linker_that_is_named(project, linker):
    """The second kron has constant operands, so a rewrite runs its inner graph."""
    constant = Step("full", shape=(2, 2), fill_value=1, dtype="float64")
    steps = (constant, Step("kron", ("t1", "t1")), Step("kron", ("a", "t2")))
    project.write("case.json", case_text(Case((Input((2, 2), "float64"),), steps)))
    script = project.fuzzspec(f"repro case.json --target pytensor:{linker}").stdout
    used = "[n for n in ('numba', 'jax') if f'pytensor.link.{n}.dispatch' in sys.modules]"
    done = project.python(project.write("repro.py", f"{script}import sys; print({used})"))
    assert done.stdout.strip() == str(["jax"] * (linker == "jax")), done.stderr


def test_a_repro_is_compiled_for_its_own_lengths_whatever_ran_before_it(project):
    project.write("case.json", case_text(case_of("transpose", np.ones((2, 3)))))
    script = project.fuzzspec("repro case.json --target torch:compile").stdout
    cache = project.path / "cache"
    project.env["TORCHINDUCTOR_CACHE_DIR"] = str(cache)
    done = project.python(project.write("repro.py", script))
    assert done.returncode == 0, done.stderr
    assert list(cache.glob("*/*.py"))
    assert not list(cache.glob("fxgraph/*/*/*"))


def test_a_missing_compiler_stops_the_target_and_is_no_finding(project):
    project.env.update(CXX="/absent/g++", TORCHINDUCTOR_CACHE_DIR=str(project.path / "cache"))
    done = project.fuzzspec("run --target torch:compile --op sum --max-examples 1 --jobs 1")
    assert done.returncode == 2
    assert "cannot start" in done.stderr
    assert "C++ compiler" in done.stderr


@pytest.mark.parametrize("name", ["mxnet", "mxnet@2.0.0b1"])
def test_a_forked_mxnet_worker_starts_a_thread_for_a_parallel_kernel(start, name):
    source = """
import os
mx.np.zeros(1).asnumpy()
(mx.np.ones((300, 300)) + 1).sum(0).asnumpy()
version = len(os.listdir("/proc/self/task"))
"""
    started = start(name)
    with closing(StartedTargets({"OMP_NUM_THREADS": "1"})) as others:
        alone = others.get(started.target.spec)
        counts = [int(x.new_worker().probe(source, []).version) for x in (started, alone)]
        assert sum("parallel kernels" in gap for gap in alone.report(Scope()).gaps) == 1
    assert counts[0] > counts[1]


def test_a_fallback_to_python_is_reported(start):
    outcome = outcome_on(start("pytensor:c"), case_of("sum", np.ones(3, "float16")))
    assert outcome.fallback.startswith("ran in Python")


@pytest.mark.parametrize("via", [None, "method"])
def test_steps_after_torch_s_any_of_bytes_get_a_bool(start, via):
    steps = OPS["any"].step("a", via=via), OPS["invert"].step(["t1"])
    outcome = outcome_on(start("torch"), Case((Input((2,), "uint8"),), steps))
    assert (outcome.failure, outcome.unchecked) == (None, "")
