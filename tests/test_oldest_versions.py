"""The lowest versions that pyproject.toml states are installed, and run."""

import os
import shutil
import sys

import pytest
from helpers import OFF_BY_ONE, ROOT, Project

UV = [sys.executable, "-m", "uv", "--quiet"]
CORE = "--op dot --op kron --op moments --op einsum --dtype float32 --max-examples 2 --seed 1"


def with_oldest(path, *extras):
    project = Project(path)
    ignored = shutil.ignore_patterns(".*", "*.egg-info", "build", "reports", "__pycache__")
    shutil.copytree(ROOT, path / "checkout", symlinks=True, ignore=ignored)
    flags = [f"--extra={extra}" for extra in extras]
    install = ["pip", "install", "--python", "env"]
    for command in (
        ["venv", "--python", sys.executable, "env"],
        [*install, "--resolution=lowest-direct", "-r", "checkout/pyproject.toml", *flags],
        [*install, "--no-deps", "./checkout"],
    ):
        done = project.call(*UV, *command)
        assert done.returncode == 0, done.stderr
    return project


def versions_that_ran(project, done):
    assert done.returncode == 0, done.stdout + done.stderr
    assert all(row["cases"] for row in project.report()["coverage"])
    return [target["version"].partition("+")[0] for target in project.report()["targets"]]


@pytest.fixture(scope="module")
def oldest(tmp_path_factory):
    return with_oldest(tmp_path_factory.mktemp("oldest"), "pytensor", "jax", "dask", "pytest")


def test_the_frameworks(oldest):
    command = f"env/bin/fuzzspec run --target pytensor:py --target jax {CORE}"
    assert versions_that_ran(oldest, oldest.call(*command.split())) == ["2.28.0", "0.5.0"]


@pytest.mark.slow
def test_the_pytest_plugin_and_accept(oldest):
    oldest.kernels(OFF_BY_ONE)
    oldest.write("mine/test_mine.py", "def test_mine():\n    assert 1 + 1 == 2\n")
    plain = oldest.call("env/bin/pytest", "mine").stdout
    assert "pytest-7.0.0, pluggy-1.0.0" in plain
    assert " 1 passed" in plain
    flags = "mine --fuzzspec --fuzzspec-target module:kernels --fuzzspec-op sum --fuzzspec-seed 1"
    command = ["env/bin/pytest", *flags.split(), "--fuzzspec-dtype=int32"]
    assert "1 failed, 1 passed" in oldest.call(*command).stdout
    accept = "accept --all --reason x --out reports/latest/pytest/module_kernels_sum"
    assert oldest.call("env/bin/fuzzspec", *accept.split()).returncode == 0
    assert "1 passed, 1 xfailed" in oldest.call(*command).stdout


def test_a_dask_cluster(oldest):
    script = f"""
        import subprocess, sys
        from distributed import LocalCluster

        with LocalCluster(n_workers=1, processes=False, protocol="tcp://", host="127.0.0.1",
                          threads_per_worker=1, dashboard_address=None) as cluster:
            flags = "run --target module:numpy {CORE} --scheduler " + cluster.scheduler_address
            sys.exit(subprocess.call(["env/bin/fuzzspec", *flags.split()]))
    """
    done = oldest.call("env/bin/python", oldest.write("cluster.py", script))
    assert versions_that_ran(oldest, done) == ["2.1.0"]


def test_the_oldest_pytensor_in_an_environment_of_its_own_lacks_einsum(project):
    done = project.fuzzspec(f"run --target pytensor:py@2.12.3 {CORE.replace('kron', 'sum')}")
    assert (done.returncode, project.report()["findings"]) == (0, []), done.stdout + done.stderr
    assert [row["op"] for row in project.report()["coverage"] if not row["cases"]] == ["einsum"]
    assert "it cannot run einsum" in project.report()["targets"][0]["gaps"]


@pytest.mark.skipif(not os.environ.get("OLDEST_TORCH"), reason="`make test-oldest-torch` runs it")
def test_torch(tmp_path):
    project = with_oldest(tmp_path, "torch")
    command = f"env/bin/fuzzspec run --target torch --target torch:compile {CORE}"
    assert versions_that_ran(project, project.call(*command.split())) == ["2.6.0"] * 2
