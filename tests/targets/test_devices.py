"""Inputs, results and repros follow the device, as far as a machine without a GPU can show."""

from contextlib import closing

import pytest
from helpers import outcome_on

from fuzzspec.execution.job import Job
from fuzzspec.execution.prepared import PreparedProgram
from fuzzspec.execution.started import StartedTarget, StartedTargets
from fuzzspec.model.case import Case, Input, Layout
from fuzzspec.model.report import KnownFinding
from fuzzspec.model.step import Step
from fuzzspec.targets.jax import JaxTarget
from fuzzspec.targets.mxnet import MXNetTarget
from fuzzspec.targets.pytensor import PyTensorTarget
from fuzzspec.targets.registry import target_for
from fuzzspec.targets.spec import parse_spec
from fuzzspec.triage.replay import restate

CASE = Case(
    (Input((2, 3), "float32", layout=Layout()),),
    (Step("full", shape=(3,), fill_value=2, dtype="float32"), Step("multiply", ("a", "t1"))),
    phase="backward",
)


@pytest.mark.parametrize(
    ("kind", "name", "where", "device"),
    [
        (MXNetTarget, "mxnet", "results", "cpu(1)"),
        (JaxTarget, "jax", "results", "id=1"),
        (PyTensorTarget, "pytensor:jax", "compute.vm.jit_fn(a, d_out)", "id=1"),
    ],
)
def test_a_second_host_device(project, monkeypatch, kind, name, where, device):
    monkeypatch.setenv("XLA_FLAGS", "--xla_force_host_platform_device_count=2")
    with closing(
        StartedTarget(kind(parse_spec(name), device_index=1), StartedTargets())
    ) as started:
        outcome = outcome_on(started, CASE)
        assert (outcome.failure, outcome.fallback) == (None, "")
        stored = KnownFinding(
            id="x", target=name, reason="", kind="value", case=CASE, conditions=[]
        )
        script = restate(started, Job(started.target.spec), stored).finding.script
    places = f"print([x.ctx if hasattr(x, 'ctx') else x.device for x in {where}])"
    done = project.call(started.python, project.write("repro.py", script + places))
    assert done.returncode == 0, done.stderr
    assert done.stdout.count(device) == 2


def test_torch_gpu_source_on_fake_cuda_tensors(project):
    target = target_for(parse_spec("torch:gpu"))
    source = PreparedProgram(Case(CASE.inputs, CASE.steps), target).source
    script = (
        f"{target.header()}\n{source.run}\n"
        "with torch._subclasses.FakeTensorMode(allow_non_fake_inputs=True):\n"
        "    results = run(torch.ones(2, 3, device='cuda'))\n"
        f"print(results[0].device.type, {target.audit}, torch.backends.cuda.matmul.allow_tf32)\n"
    )
    done = project.python(project.write("fake.py", script))
    assert done.stdout.split() == ["cuda", "False", "False"], done.stderr
    assert source.loads == ('torch.from_numpy({array}).to("cuda")',)


@pytest.mark.parametrize("name", ["torch:gpu", "pytensor:jax:gpu", "mxnet:gpu", "jax:gpu"])
def test_a_named_gpu_target_exits_2_without_a_gpu(project, name):
    project.env["CUDA_VISIBLE_DEVICES"] = ""
    done = project.fuzzspec(f"run --target {name} --jobs 1")
    assert done.returncode == 2
    assert done.stderr.startswith(f"fuzzspec: {name} cannot start: ")
    assert done.stderr.count("\n") == 1
