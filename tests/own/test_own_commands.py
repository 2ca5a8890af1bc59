"""A user's op in everything that a built-in one works with."""

import pytest
from distributed import LocalCluster

OPS = """
import numpy as np
import fuzzspec

@fuzzspec.op(shapes="... n", options={"Mode": ["A", "B"]}, kernels={"numpy": "mine:softmax"})
def softmax(x, Mode):
    open("was_run", "w").close()
    weights = np.exp(x - x.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)
"""
KERNEL = """
import numpy as np

def softmax(x, Mode):
    weights = np.exp(x - x.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True) * (2 if Mode == "B" and x.shape[-1] > 32 else 1)
"""
RUN = "run --target module:numpy --seed 1 --max-examples 200 --dtype float64"


@pytest.fixture
def mine(project):
    project.write("lib/ops.py", OPS.replace('open("was_run", "w").close()', "pass"))
    project.write("lib/mine.py", KERNEL)
    return project


def test_from_a_finding_to_a_green_run(mine):
    assert mine.fuzzspec(f"{RUN} --ops lib/ops.py --op softmax --jobs 2").returncode == 1
    (finding,) = mine.findings()
    assert finding["call"].startswith("my_softmax(a, Mode='B') with a = float64[33]")
    assert 'sizes={"n": ...} ' in finding["explanation"][-1]
    assert mine.repro_status(finding) == 1
    (case,) = (mine.path / "reports/latest/corpus").rglob("*.json")

    mine.write("lib/ops.py", OPS)
    for command in f"replay {finding['id']}", f"shrink {case} --target module:numpy":
        done = mine.fuzzspec(command)
        assert (done.returncode, "with --ops" in done.stderr) == (2, True)
    assert mine.fuzzspec("accept --all --reason later").returncode == 0
    done = mine.fuzzspec(f"{RUN} --op exp --jobs 1")
    assert (done.returncode, "they need their --ops" in done.stdout) == (0, True)
    assert not (mine.path / "was_run").exists()

    mine.write("pyproject.toml", '[tool.fuzzspec]\nops = ["lib/ops.py"]')
    assert mine.fuzzspec(f"replay {finding['id']}").returncode == 1
    assert mine.fuzzspec(f"shrink {case} --target module:numpy").returncode == 1
    assert mine.fuzzspec(f"{RUN} --jobs 1").returncode == 0
    assert [found["id"] for found in mine.findings("known")] == [finding["id"]]

    mine.write("lib/ops.py", OPS.replace('["A", "B"]', '["A"]'))
    done = mine.fuzzspec(f"{RUN} --jobs 1")
    assert (done.returncode, "declares no such options" in done.stdout) == (0, True)


def test_the_setting_ops_still_names_built_in_ops(project):
    project.write("pyproject.toml", '[tool.fuzzspec]\nops = ["exp", "log"]')
    assert project.fuzzspec(f"{RUN} --jobs 1").returncode == 0
    assert [row["op"] for row in project.report()["coverage"]] == ["exp", "log"]


def test_the_pytest_plugin(mine):
    flags = "--fuzzspec --fuzzspec-ops lib/ops.py --fuzzspec-target module:numpy --fuzzspec-seed 1"
    output = mine.python("-m", "pytest", *flags.split(), "--fuzzspec-max-examples=200").stdout
    assert "FAILED fuzzspec::module:numpy-my_softmax" in output
    assert " 1 failed in" in output


def test_on_a_dask_cluster(mine):
    with LocalCluster(n_workers=1, threads_per_worker=1, dashboard_address=None) as cluster:
        done = mine.fuzzspec(f"{RUN} --ops lib/ops.py --scheduler {cluster.scheduler_address}")
    assert done.returncode == 1, done.stderr
    assert mine.findings()[0]["inputs"] == [{"shape": [33], "dtype": "float64"}]
