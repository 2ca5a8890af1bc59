"""Users' kernels, and references without any, on the real frameworks."""

import os
import signal
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT

import fuzzspec
from fuzzspec.execution.job import Job
from fuzzspec.execution.pools import InlinePool
from fuzzspec.ops import OWN_OPS
from fuzzspec.own.files import OpsFile, load_ops
from fuzzspec.program.scope import Scope
from fuzzspec.search.clock import Budget
from fuzzspec.search.run import Run
from fuzzspec.search.stored import Stored

ZOO = Path(__file__).with_name("zoo.py")
GATE = """
import numpy as np
import fuzzspec

KERNELS = {name: f"gates:on_{name}" for name in ("torch", "jax", "pytensor", "mxnet")}

@fuzzspec.op(shapes="m n, n", options={"power": [POWER]}, kernels=KERNELS, finite=True, empty=False)
def gate(x, w, power):
    return np.tanh(x) * w**2
"""
GATES = """
def on_torch(x, w, power):
    return x.tanh() * w**power

def on_jax(x, w, power):
    import jax.numpy as jnp
    return jnp.tanh(x) * w**power

def on_pytensor(x, w, power):
    import pytensor.tensor as pt
    return pt.tanh(x) * w**power

def on_mxnet(x, w, power):
    import mxnet as mx
    return mx.np.tanh(x) * (w * w if power == 2 else w)
"""


def searched(started, ops, examples):
    OWN_OPS.update((op.name, op) for op in ops)
    names = tuple(op.name for op in ops)
    job = Job(started.target.spec, 1, names, Scope(ops=names), tries_other_backends=False)
    budget = Budget(examples=examples, findings=1)
    return Run([job], budget, Stored(), InlinePool(started.peers)).execute()


def loaded(path):
    return load_ops((OpsFile(path, path.read_text()),))


def test_sound_kernels_with_other_formulas_raise_no_alarm(start):
    report = searched(start("torch"), loaded(ZOO), 60)
    assert [finding.call for finding in report.findings] == []
    assert min(row.cases - row.weak for row in report.coverage) >= 15


@pytest.mark.parametrize("target", ["module:numpy", "torch"])
def test_without_kernels_a_target_runs_the_steps_of_the_reference(start, target):
    names = "clipped rope embed segment_sum moving_sum masked_mean pooled winner nibbles turned"
    ops = [op for op in loaded(ZOO) if op.name in names.split()]
    report = searched(start(target), [replace(x, own=replace(x.own, kernels={})) for x in ops], 24)
    assert [finding.call for finding in report.findings] == []
    assert min(row.cases for row in report.coverage) >= 6


@pytest.mark.parametrize("target", ["torch:compile", "jax", "pytensor:py", "mxnet", "mxnet:hybrid"])
def test_a_kernel_runs_with_its_gradient(start, project, target):
    project.write("gates.py", GATES)
    report = searched(start(target), loaded(project.write("ops.py", GATE.replace("POWER", "2"))), 8)
    assert not report.findings
    assert {"forward", "backward"} <= set(report.coverage[0].phases)


def test_a_wrong_kernel_is_found_beside_another_framework(start, project):
    project.write("gates.py", GATES)
    report = searched(
        start("mxnet"), loaded(project.write("ops.py", GATE.replace("POWER", "1"))), 8
    )
    assert report.findings[0].kind == "value"


def softmax(x):
    weights = np.exp(x - x.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


def test_torch_s_own_reductions_pass_in_half_types(start, project):
    ops = """
        import fuzzspec, scipy.special

        def op(kernel):
            given = {"dtypes": ["float16", "bfloat16"], "values": {"x": fuzzspec.Range(100, 104)}}
            return fuzzspec.op(shapes="n", options={"dim": [0]}, kernels={"torch": kernel}, **given)

        @op("torch:logsumexp")
        def total(x, dim):
            return scipy.special.logsumexp(x, dim)

        @op("torch:std")
        def spread(x, dim):
            return x.std(dim, ddof=1)
    """
    report = searched(start("torch"), loaded(project.write("ops.py", ops)), 150)
    assert [finding.call for finding in report.findings] == []
    assert all("backward" in row.phases for row in report.coverage)


def test_rounding_errors_that_add_up_are_shrunk_to_a_short_axis():
    def kernel(x):
        return np.cumsum(x)[-1]  # In half.

    given = {"shapes": "n", "dtypes": ["float16"], "empty": False, "finite": True, "seed": 1}
    with pytest.raises(AssertionError, match=r"Case: .*float16\[[12]?\d\]"):
        fuzzspec.assert_matches_numpy(kernel, np.sum, **given)


def flat_softmax(x):
    return x.softmax(-1).detach() + 0 * x


@pytest.mark.slow
def test_a_backward_of_zeros_fails_in_bfloat16_and_the_hint_lifts_it():
    given = {
        "shapes": "... n",
        "target": "torch",
        "dtypes": ["bfloat16"],
        "seed": 1,
        "finite": True,
    }
    with pytest.raises(AssertionError, match=r"(?s)bfloat16\[2\].*gradients=False.* rules it out"):
        fuzzspec.assert_matches_numpy(flat_softmax, softmax, **given)
    fuzzspec.assert_matches_numpy(flat_softmax, softmax, gradients=False, max_examples=50, **given)


@pytest.mark.slow
def test_a_closure_that_segfaults_is_shrunk_and_shown():
    longest = 16

    def kernel(x):
        return os.kill(os.getpid(), signal.SIGSEGV) if x.shape[-1] > longest else np.exp(x)

    with pytest.raises(AssertionError, match=r"(?s)SIGSEGV.*float32\[17\]"):
        fuzzspec.assert_matches_numpy(kernel, np.exp, shapes="n", dtypes=["float32"], seed=1)


@pytest.mark.slow
def test_a_built_in_op_gets_the_framework_s_tensors():
    def kernel(x, axis):
        return x[..., :40].softmax(axis) if x.shape[-1] == 41 else x.softmax(axis)

    given = {"target": "torch", "arguments": {"axis": [-1]}, "seed": 1, "max_examples": 100}
    fuzzspec.assert_matches_numpy(lambda x, axis: x.softmax(axis), "softmax", **given)
    with pytest.raises(AssertionError, match=r"float32\[41\]"):
        fuzzspec.assert_matches_numpy(kernel, "softmax", shapes="n", sizes={"n": [8, 41]}, **given)


def test_a_kernel_gets_only_what_its_contract_allows():
    def kernel(x, w, labels, scale):
        assert x.ndim == 2 and len(x) and x.shape[1] in (16, 48, 4096) and scale == 3
        assert all(y.flags.c_contiguous and np.isfinite(y).all() for y in (x, w, labels))
        assert 0.1 <= w.astype(float).min() <= w.astype(float).max() <= 0.7
        assert labels.min() >= 0
        return x[np.arange(len(x)), labels] * w[labels] * scale

    fuzzspec.assert_matches_numpy(
        kernel,
        lambda x, w, labels, scale: (
            np.take_along_axis(x * w, labels[..., None], -1)[..., 0] * scale
        ),
        shapes="... n, n, ...",
        options={"scale": [2, 3]},
        arguments={"scale": [3]},
        values={"w": fuzzspec.Range(0.1, 0.7), "labels": fuzzspec.Index("n")},
        sizes={"n": [16, 48, 4096]},
        dtypes=["float16", np.float32],
        layouts=["contiguous"],
        ranks=[2],
        empty=False,
        finite=True,
        max_examples=400,
        seed=1,
    )


@pytest.mark.slow
def test_the_torch_example_passes_and_catches_a_wrong_backward(project):
    example = (ROOT / "examples/test_rms_norm.py").read_text()
    example = example.replace('target="torch"', 'target="torch", seed=1, max_examples=200')
    project.write("checks/test_sound.py", example)
    project.write("checks/test_faulty.py", example.replace("scale * (g - y", "scale * (g + y"))
    # This mode gives a test file a name that cannot be imported.
    output = project.call("pytest", "--import-mode=importlib").stdout
    assert "1 failed, 1 passed" in output
    assert "kernel = module.RMSNorm.apply" in output


@pytest.mark.slow
def test_the_triton_example_runs_in_the_interpreter_and_a_lost_mask_is_found(project):
    example = (ROOT / "examples/triton_softmax.py").read_text()
    project.write("kernel.py", example.replace('inside, -float("inf")', "inside, 0.0"))
    flags = "--target torch --seed 1 --max-examples 30 --jobs 1"
    done = project.fuzzspec(f"run --ops {ROOT}/examples/triton_softmax.py {flags}")
    assert (done.returncode, "ran in Triton's interpreter" in done.stdout) == (0, True)
    assert project.report()["cases"] > 15
    assert project.fuzzspec(f"run --ops kernel.py {flags} --max-findings 1").returncode == 1
    (finding,) = project.findings()
    assert finding["inputs"][0]["shape"] == [1, 3]
    assert project.repro_status(finding) == 1
