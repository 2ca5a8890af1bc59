import json
import shutil
import sys

import pytest
from helpers import OFF_BY_ONE, ROOT


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("run --target troch", "Did you mean 'torch'?"),
        ("run --target torch:compil", "Did you mean 'torch:compile'?"),
        ("run --op tensordt", "Did you mean 'tensordot'?"),
        ("run --dtype flaot32", "Did you mean 'float32'?"),
        ("run --max-tim 3", "--max-time"),
        ("run --jobs 0", "--jobs cannot be 0"),
        ("run --max-time nan", "--max-time cannot be nan"),
        ("run --target module:absent --jobs 1", "No module named 'absent'"),
        ("run --target module:os;x", "Cannot read the target"),
        ("run --target torch --python torch=/absent --jobs 1", "no interpreter at /absent"),
        ("run --target module:os --jobs 1", "Nothing was checked"),
        ("run --deadline 0", "For no deadline, write inf"),
        ("accept --reason y", "or give --all"),
        ("accept x --all --reason y", "but not both"),
        ("accept x --reason y", "There is no reports/latest/report.json"),
    ],
)
def test_bad_usage_gets_one_line(project, arguments, words):
    done = project.fuzzspec(arguments)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    assert words in done.stderr


def test_help_imports_neither_numpy_nor_hypothesis(project):
    done = project.python("-X", "importtime", "-m", "fuzzspec", "--help")
    assert (done.returncode, "typer" in done.stderr, "replay" in done.stdout) == (0, True, True)
    assert "numpy" not in done.stderr
    assert "hypothesis" not in done.stderr


def test_repro_in_each_format(red_project):
    (finding,) = red_project.findings()
    command = f"repro {finding['id'].upper()}"
    assert red_project.fuzzspec(command).stdout == finding["script"]
    assert "```python" in red_project.fuzzspec(f"{command} --format markdown").stdout
    red_project.fuzzspec(f"{command} --format pytest -o test_bug.py")
    assert "1 failed" in red_project.python("-m", "pytest", "test_bug.py").stdout
    red_project.kernels("")
    assert "1 passed" in red_project.python("-m", "pytest", "test_bug.py").stdout


def test_a_crash_as_a_pytest_test_leaves_pytest_alive(project):
    project.kernels("def sum(a, **options):\n    os.abort()")
    project.fuzz(more="--max-findings 1 --max-examples 20")
    project.fuzzspec(f"repro {project.findings()[0]['id']} --format pytest -o test_bug.py")
    assert "1 failed" in project.python("-m", "pytest", "test_bug.py").stdout


def test_repro_and_replay_on_other_targets(red_project):
    name = red_project.findings()[0]["id"]
    assert red_project.fuzzspec(f"repro {name} --target torch -o other.py").returncode == 0
    assert "torch.sum(" in (red_project.path / "other.py").read_text()
    assert red_project.python("other.py").returncode == 0
    done = red_project.fuzzspec(f"replay {name} --target module:kernels --target mxnet@1.9.1")
    rows = [line.split() for line in done.stdout.splitlines()]
    assert done.returncode == 1
    assert ["mxnet@1.9.1", "1.9.1", "no"] in [row[:3] for row in rows]
    assert any(row[:1] == ["module:kernels"] and "yes" in row for row in rows)


def test_shrink_a_typed_case(project):
    project.kernels(OFF_BY_ONE)
    case = {
        "inputs": [{"shape": [6, 40], "dtype": "float64"}, {"shape": [40, 6], "dtype": "float64"}],
        "steps": [
            {"op": "matmul", "args": ["a", "b"]},
            {"op": "sum", "args": ["t1"], "axis": [1, 0], "keepdims": True},
        ],
    }
    project.write("case.json", json.dumps(case))
    assert project.fuzzspec("shrink case.json --target module:kernels").returncode == 1
    (finding,) = project.findings(out="reports/latest/shrunk")
    assert (finding["steps"], finding["inputs"]) == (["sum"], [{"shape": [], "dtype": "float32"}])
    assert project.fuzzspec("shrink case.json --target module:numpy").returncode == 0


def test_a_named_interpreter_runs_the_target(project, start):
    python = start("mxnet").python
    done = project.fuzzspec(
        "run --target module:numpy --op dot --dtype int32 --max-examples 500 --seed 1 --jobs 1",
        f"--python=module:numpy={python}",
    )
    (target,) = project.report()["targets"]
    assert (done.returncode, target["python"], target["version"][:4]) == (0, python, "1.23")


@pytest.mark.parametrize("source", ["wheel", pytest.param("git", marks=pytest.mark.slow)])
def test_installed_outside_the_checkout_with_no_framework(project, source):
    copy = project.path / "checkout"
    ignored = shutil.ignore_patterns(".*", "*.egg-info", "build", "reports", "__pycache__")
    shutil.copytree(ROOT, copy, symlinks=True, ignore=ignored)
    uv = [sys.executable, "-m", "uv", "--quiet"]
    if source == "wheel":
        assert project.call(*uv, "build", copy, "--out-dir", "dist").returncode == 0
        (package,) = project.path.glob("dist/*.whl")
    else:
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Test"]):
            project.call("git", "-C", copy, *command)
        package = f"fuzzspec @ git+{copy.as_uri()}"
    project.call(*uv, "venv", "--python", sys.executable, "env")
    assert project.call(*uv, "pip", "install", "--python", "env", package).returncode == 0
    shutil.rmtree(copy)
    flags = "run --target module:numpy --op sum --op kron --max-examples 100 --seed 1"
    done = project.call("env/bin/fuzzspec", *flags.split())
    assert done.returncode == 0, done.stdout + done.stderr
    assert project.report()["cases"] > 150
    for name in ("torch", "strategies", "oracles"):
        assert project.call("env/bin/python", "-c", f"import {name}").returncode == 1
