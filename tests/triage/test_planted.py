"""Planted faults, scored as benchmarks/planted/score.py scores them."""

import pytest
from helpers import PLANTED

# One of each way in which a fault can hide, and of each kind of finding.
FAULTS = [
    *("idle_lanes_uninitialised", "workspace_shared", "shape_dangles_after_reshape"),
    *("parallel_chunk_loses_one", "same_tensor_twice", "input_centred_in_place"),
    "race_one_call_in_four",
]
SLOW_FAULTS = [
    *("vector_tail_dropped", "one_pass_variance", "dies_on_empty_contraction"),
    *("refuses_one_to_zero", "hangs_on_unit_axis"),
]


@pytest.mark.parametrize(
    "name", [*FAULTS, *(pytest.param(x, marks=pytest.mark.slow) for x in SLOW_FAULTS)]
)
def test_a_fault_is_found_shrunk_and_shown_by_its_repro(project, name):
    done = project.python(PLANTED / "score.py", "faulty", name, "--seconds", "60")
    assert done.stdout.startswith(f"{name}: ok"), done.stdout + done.stderr


@pytest.mark.parametrize(
    ("name", "op"),
    [("left_to_right", "sum"), ("welford", "var"), ("split_contraction", "matmul")],
)
def test_other_roundings_raise_no_alarm(project, name, op):
    project.env.update(PYTHONPATH=str(PLANTED), PLANTED=name)
    done = project.fuzzspec(f"run --target module:correct --op {op} --max-examples 4000 --seed 1")
    assert (done.returncode, project.report()["findings"]) == (0, [])
    assert project.report()["cases"] > 3000


@pytest.mark.slow
def test_a_fault_in_a_gradient_is_found_in_its_phase(project):
    project.env.update(PYTHONPATH=str(PLANTED / "gradients"), PLANTED="second_use_forgotten")
    project.fuzzspec(
        "run --target torch --op matmul --dtype float32 --max-examples 800 --seed 1 --jobs 1"
    )
    (finding,) = [found for found in project.findings() if found["op"] == "matmul"]
    assert (finding["phase"], finding["steps"]) == ("backward", ["matmul"])
    assert "Only when both operands are the same tensor." in finding["explanation"]
    assert "torch:compile" in finding["backends"]


@pytest.mark.parametrize(
    "name", ["last_lane_after_a_vector", "negative_index_clamped", "side_ignored"]
)
@pytest.mark.slow
def test_a_fault_in_a_wider_op(project, name):
    done = project.python(PLANTED / "score.py", "wide", name, "--seconds", "60")
    assert done.stdout.startswith(f"{name}: ok"), done.stdout + done.stderr


@pytest.mark.parametrize("way", [pytest.param("precise", marks=pytest.mark.slow), "rough"])
def test_kernels_that_round_otherwise_raise_no_alarm_in_any_op(project, way):
    project.env.update(PYTHONPATH=str(PLANTED), PLANTED=way)
    done = project.fuzzspec("run --target module:unlike --max-examples 30 --seed 1 --jobs 1")
    assert (done.returncode, project.report()["findings"]) == (0, [])
    assert sum(row["cases"] > 0 for row in project.report()["coverage"]) > 140
