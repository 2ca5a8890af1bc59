"""Only what the baseline lacks fails a run."""

import sys

import pytest
import yaml
from helpers import OFF_BY_ONE, ROOT

from fuzzspec.errors import UsageError
from fuzzspec.store.settings import load_settings

SECOND = """
def sum(a, **options):
    return np.sum(a, **options) + (1 if options.get("keepdims") or a.shape[-1:] == (5,) else 0)
"""
GROSSER = """
def sum(a, **options):
    out = np.sum(a, **options) + (1 if options.get("keepdims") else 0)
    worse = options.get("keepdims") and a.ndim == 3 and out.dtype.kind == "f"
    return np.where(np.isfinite(out), np.nan, out) if worse else out
"""
RACE = """
def sum(a, **options):
    return np.sum(a, **options) + (1 if os.urandom(1)[0] < 64 and options.get("keepdims") else 0)
"""
HANG = """
def sum(a, **options):
    time.sleep(99 if options.get("keepdims") else 0)
    return np.sum(a, **options)
"""


def compare(project, old, new, more=""):
    project.kernels(old)
    (project.path / "kernels.py").rename(project.path / "old.py")
    project.kernels(new)
    return project.fuzz(more=f"--baseline module:old {more}")


def test_red_for_the_second_fault_only_and_its_case_passes_on_the_baseline(project):
    done = compare(project, OFF_BY_ONE, SECOND)
    (new,), (old,) = project.findings(), project.findings("inherited")
    assert (done.returncode, new["inputs"][0]["shape"], new["baseline"]) == (1, [5], "passes")
    assert (old["op"], old["sightings"] > 30) == ("sum", True)
    assert (done.stdout.count("inherited from module:old"), old["id"] in done.stdout) == (1, False)
    assert project.fuzzspec(f"replay {new['id']} --target module:old").returncode == 0


@pytest.mark.parametrize("fault", [OFF_BY_ONE, RACE, HANG], ids=["steady", "race", "hang"])
def test_green_when_they_are_the_same(project, fault):
    done = compare(project, fault, fault, "--timeout 0.3 --max-examples 200")
    assert done.returncode == 0, done.stdout
    assert {x["status"] for x in project.report()["findings"]} == {"inherited"}
    assert not list((project.path / "reports/latest").rglob("corpus/*/*.json"))


def test_a_worse_answer_in_an_old_faults_cases_is_new(project):
    assert compare(project, OFF_BY_ONE, GROSSER).returncode == 1
    (new,) = project.findings()
    assert ("nan" in new["message"], new["baseline"][:15]) == (True, "fails otherwise")


def test_a_baseline_that_cannot_run_a_case_excuses_nothing(project):
    project.write("old.py", "from numpy import dot")
    project.kernels(OFF_BY_ONE)
    assert project.fuzz(more="--baseline module:old --max-examples 200").returncode == 1
    assert [x["baseline"] for x in project.findings()] == ["not run: the target has no sum"]
    done = project.fuzz(more="--baseline module:absent")
    assert (done.returncode, "The baseline module:absent cannot start" in done.stderr) == (2, True)


def test_the_pull_request_workflow_and_the_plugin_compare_two_interpreters(project):
    project.kernels(OFF_BY_ONE + "if os.environ.get('SIDE') == 'change':\n    dot = np.kron\n")
    for side in ("base", "change"):
        script = f'#!/bin/sh\nSIDE={side} exec "{sys.executable}" "$@"\n'
        project.write(f"{side}/.venv/bin/python", script).chmod(0o755)
    settings = 'op = ["sum", "dot"]\ndtype = "int32"\nmax-examples = 60\njobs = 1'
    project.write("pyproject.toml", f"[tool.fuzzspec]\n{settings}")
    project.env.update(TARGET="module:kernels", FUZZ_SEED="1", FUZZ_SECONDS="60")
    workflow = yaml.safe_load((ROOT / ".github/workflows/pull-request.yml").read_text())
    (command,) = [x["run"] for x in workflow["jobs"]["fuzz"]["steps"] if x.get("name") == "Fuzz"]
    assert project.call("bash", "-ec", command).returncode == 1
    assert {x["op"] for x in project.findings()} == {"dot"}
    flags = "--fuzzspec --fuzzspec-seed 1 --fuzzspec-target module:kernels"
    flags += " --fuzzspec-baseline-python base/.venv/bin/python"
    assert "1 passed, 1 xfailed" in project.python("-m", "pytest", *flags.split()).stdout


def baselines(folder, **flags):
    return [
        job.baseline and job.baseline.label for job in load_settings(folder, **flags).make_jobs()
    ]


def test_which_baseline_each_target_gets(project):
    targets = ["torch@2.13.0", "torch:compile", "jax"]
    flags = {"target": targets, "python": ["torch=/new"]}
    assert baselines(project.path, **flags, baseline=["torch@2.6.0"]) == [
        *["torch@2.6.0"] * 2,
        None,
    ]
    both = ["torch:compile@2.7.0", "torch@2.6.0"]
    assert baselines(project.path, **flags, baseline=both) == [*both[::-1], None]
    project.write("pyproject.toml", '[tool.fuzzspec]\nbaseline-python = "old/python"')
    old = project.path / "old/python"
    assert baselines(project.path, **flags) == [f"{x.partition('@')[0]} in {old}" for x in targets]
    with pytest.raises(UsageError, match="mxnet is of no target's framework"):
        baselines(project.path, **flags, baseline=["mxnet"])
