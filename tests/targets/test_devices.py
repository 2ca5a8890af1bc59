"""Inputs, results and repros follow the device, as far as a machine without a GPU can show."""

from contextlib import closing
from importlib.metadata import packages_distributions, version

import numpy as np
import pytest
from helpers import case_of, expected, f32, outcome_on, passes

from fuzzspec.execution.case_runner import CaseRunner
from fuzzspec.execution.job import Job
from fuzzspec.execution.prepared import PreparedProgram
from fuzzspec.execution.started import StartedTarget, StartedTargets
from fuzzspec.model.case import Case, Input, Layout
from fuzzspec.model.report import KnownFinding
from fuzzspec.model.step import Step
from fuzzspec.targets.environments import needs_building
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
@pytest.mark.slow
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


CARD = '''
import fuzzspec


class Card(fuzzspec.Target):
    """It is slow to start, and lost for good after a sum of rank 5."""

    module, probe = "card", "version = 1"
    wake = "card.use()"
    imports = """
import time

class Card:
    started = lost = False

    def use(self):
        time.sleep(0 if self.started else 0.8)
        self.started = True
        if self.lost:
            raise RuntimeError("an illegal memory access was encountered")

    def sum(self, a, **options):
        self.lost |= a.ndim == 5 and a.size == 1 and bool(options.get("keepdims"))
        self.use()
        return np.sum(a, **options)

    def __getattr__(self, name):
        return getattr(np, name)

card = Card()
"""
'''


def test_a_slow_start_is_no_hang_and_a_lost_device_fails_no_later_call(project):
    path = project.write("card.py", CARD)
    with closing(StartedTargets()) as targets:
        started = targets.get(parse_spec(f"{path}:Card"))
        with CaseRunner(started, Job(started.target.spec, timeout=0.5)) as runner:
            fatal = case_of("sum", np.ones((1,) * 5), keepdims=True)
            (outcome,) = runner.run(fatal, repeats=3)
            assert "illegal memory access" in outcome.failure.message
            (outcome,) = runner.run(case_of("sum", np.ones(3)))
            assert (outcome.failure, outcome.unchecked) == (None, "")


@pytest.mark.parametrize(
    ("name", "dtype", "excused"),
    [
        *[("torch:gpu", dtype, dtype != "float32") for dtype in ("int32", "bool", "float32")],
        ("torch", "int32", False),
    ],
)
def test_only_cuda_may_refuse_a_product_of_integers(name, dtype, excused):
    x = np.ones((2, 2), dtype)
    limits = PreparedProgram(case_of("matmul", x, x), target_for(parse_spec(name))).limits
    error = "NotImplementedError: \"addmm_cuda\" not implemented for 'Int'"
    assert any(limit.excuses(error) for limit in limits) == excused


@pytest.mark.parametrize("name", ["torch", "torch:gpu"])
def test_only_cuda_may_keep_a_running_total_in_half(name):
    x = np.full(100, 0.1, "float16")
    x[0] = 1024
    (output,) = expected(case_of("cumsum", x), target_for(parse_spec(name))).outputs
    assert passes(output, np.cumsum(x)) == (name == "torch:gpu")


@pytest.mark.parametrize("name", ["torch:gpu", "torch:compile", "torch:compile:gpu"])
def test_only_tritons_code_may_flush_subnormals(name):
    x = np.full(2, 1e-40, "float32")
    (output,) = expected(case_of("sqrt", x), target_for(parse_spec(name))).outputs
    assert passes(output, 0 * x) == (name == "torch:compile:gpu")


@pytest.mark.parametrize("name", ["jax", "jax:gpu", "pytensor:jax", "pytensor:jax:gpu"])
@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (3, 1), (1, 3), (2, 2)])
def test_only_xla_on_a_gpu_may_round_the_products_of_a_vector(name, rows, columns):
    a = np.tile(np.array([-5, 4], "float16"), (rows, 1))
    b = np.tile(np.array([[0.9043], [1]], "float16"), columns)
    (output,) = expected(case_of("matmul", a, b), target_for(parse_spec(name))).outputs
    stored = (a[:, :, None] * b).sum(1)
    assert passes(output, stored) == (name.endswith(":gpu") and 1 in (rows, columns))
    assert not passes(output, stored + np.float16(0.1))


@pytest.mark.parametrize("name", ["torch:gpu", "torch:compile", "torch:compile:gpu"])
def test_only_tritons_code_may_round_the_slope_of_copysign(name):
    case = case_of("copysign", f32(-47), f32(1), phase="backward")
    slope = expected(case, target_for(parse_spec(name))).gradients[0]
    exact = slope.value.astype("float32")
    assert passes(slope, exact)
    assert passes(slope, np.nextafter(exact, 0)) == (name == "torch:compile:gpu")
    assert not passes(slope, exact * np.float32(1.00001))


@pytest.mark.parametrize("name", ["jax:gpu", "pytensor:jax:gpu"])
def test_xla_is_told_to_share_the_card_before_it_starts(project, name):
    spy = "import jax\njax.devices = lambda _: exit(os.environ['XLA_PYTHON_CLIENT_PREALLOCATE'])\n"
    done = project.python(project.write("spy.py", spy + target_for(parse_spec(name)).header()))
    assert done.stderr.split()[-1] == "false"


@pytest.mark.parametrize(
    ("name", "package", "wanted"),
    [("torch", "torch", "torch=="), ("jax", "jax", "[cuda"), ("pytensor:jax", "pytensor", "[cuda")],
)
def test_a_release_on_a_gpu_is_not_the_cpu_build_that_is_installed(
    monkeypatch, tmp_path, name, package, wanted
):
    monkeypatch.setenv("FUZZSPEC_CACHE", str(tmp_path))
    monkeypatch.setattr("shutil.which", lambda _: "nvidia-smi")
    release, _, build = version(package).partition("+")
    if (package == "torch" and build != "cpu") or "jax_plugins" in packages_distributions():
        pytest.skip("a GPU build is installed")
    on_cpu, on_gpu = (target_for(parse_spec(f"{name}{x}@{release}")) for x in ("", ":gpu"))
    assert (needs_building(on_cpu), needs_building(on_gpu)) == (False, True)
    assert wanted in " ".join(on_gpu.requirements(release))
