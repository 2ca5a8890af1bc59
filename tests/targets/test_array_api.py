"""Libraries of the array API standard, and targets in a user's file."""

import pytest
from helpers import ROOT

from fuzzspec.execution.job import Job
from fuzzspec.execution.pools import InlinePool
from fuzzspec.search.clock import Budget
from fuzzspec.search.run import Run
from fuzzspec.search.stored import Stored
from fuzzspec.targets.array_api_standard import KINDS

STRAY = """
from array_api_strict import *
import array_api_strict

def cumulative_sum(x, **options):
    return array_api_strict.cumulative_sum(x, **options) + int(options.get("axis") == -2)
"""
TARGET = """
from fuzzspec import ArrayAPITarget, Limit

open("was_run", "w").close()

class Stray(ArrayAPITarget):
    namespace = "stray"

class Excused(Stray):
    limits = [Limit("it adds 1 there", ["cumsum"], lambda call: call.step.axis == -2)]
"""


@pytest.mark.slow
def test_the_reference_library_is_green_on_every_op_of_the_standard(start):
    started = start("array-api:array_api_strict")
    job = Job(started.target.spec, 1)
    report = Run([job], Budget(examples=40), Stored(), InlinePool(started.peers)).execute()
    assert [finding.call for finding in report.findings] == []
    assert {row.op for row in report.coverage if row.cases} == set(KINDS)
    assert len(KINDS) >= 90


@pytest.mark.parametrize(
    ("library", "check"), [("dask.array", "x.numblocks == (2, 2)"), ("sparse", "x.nnz == 2")]
)
def test_a_library_gets_arrays_of_its_own_kind(start, library, check):
    started = start(f"array-api:{library}")
    tensor = started.target.load.format(array="np.eye(6, 2)")
    worker = started.new_worker()
    assert worker.probe(f"x = {tensor}\nversion = {check}", []).version == "True"
    worker.close()
    assert "sum" in started.facts.ops


def test_a_class_in_a_file_declares_a_difference_and_nothing_stored_runs_the_file(project):
    project.write("lib/stray.py", STRAY)
    project.write("lib/target.py", TARGET)
    run = "run --op cumsum --dtype int32 --seed 1 --max-examples 600 --jobs 1 --target"
    assert project.fuzzspec(f"{run} lib/target.py:Excused").returncode == 0
    done = project.fuzzspec(f"{run} lib/target.py:Absent")
    assert (done.returncode, "It has Stray, Excused" in done.stderr) == (2, True)
    assert project.fuzzspec(f"{run} lib/target.py:Stray").returncode == 1
    finding = project.findings()[0]
    assert project.repro_status(finding) == 1
    assert project.fuzzspec("accept --all --reason later").returncode == 0
    assert project.fuzzspec(f"{run} {project.path}/lib/target.py:Stray").returncode == 0

    (project.path / "was_run").unlink()
    assert project.fuzzspec(f"replay {finding['id']}").returncode == 2
    assert project.fuzzspec(f"{run} module:numpy").returncode == 0
    assert not (project.path / "was_run").exists()


def test_the_library_example_has_gradients_and_its_own_dtype_rule(project):
    target = f"{ROOT}/examples/library_target.py:Torch"
    done = project.fuzzspec(f"run --target {target} --op sum --seed 1 --max-examples 300 --jobs 1")
    assert done.returncode == 0, done.stdout
    assert project.report()["coverage"][0]["phases"]["backward"] > 20
