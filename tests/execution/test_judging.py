import json
import tracemalloc

import numpy as np
from helpers import case_of, outcome_on

from fuzzspec.execution.outcome import AS_NUMPY
from fuzzspec.model.case import Case, Input
from fuzzspec.ops import OPS
from fuzzspec.store.cases import case_text, parse_case


def test_numpys_own_answer_is_no_finding_on_a_module(start):
    coarse = case_of("sum", np.ones((3000, 2), "float16"), axis=0)
    outcome = outcome_on(start("module:numpy"), coarse)
    assert (outcome.failure, outcome.unchecked) == (None, AS_NUMPY)


def test_numpy_itself_is_green_in_half_precision(project):
    ops = "".join(
        f" --op {op}"
        for op in ("sum", "var", "cumsum", "nanmean", "norm", "matmul", "add_at", "less")
    )
    done = project.fuzzspec(
        f"run --target module:numpy --dtype float16 --seed 1 --max-examples 400{ops}"
    )
    assert (done.returncode, project.report()["findings"]) == (0, [])
    assert any(AS_NUMPY in row["not_checked"] for row in project.report()["coverage"])


def test_another_wrong_answer_in_half_precision_is_one(project):
    project.kernels("def sum(a, **options):\n    return np.sum(a, **options) * np.float16(1.1)")
    done = project.fuzzspec("run --target module:kernels --op sum --dtype float16 --max-findings 1")
    assert done.returncode == 1


def test_earlier_calls_are_held_one_at_a_time(start):
    def call(length):
        operand = {"shape": [length, length], "dtype": "float64"}
        return {"inputs": [operand], "steps": [{"op": "negative", "args": ["a"]}]}

    def peak(calls):
        case = parse_case(json.dumps({**call(2), "earlier": [call(1100)] * calls}))
        tracemalloc.start()
        outcome = outcome_on(start("module:numpy"), case)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert (outcome.failure, outcome.unchecked) == (None, "")
        return most

    few = peak(3)
    assert peak(20) < 1.2 * few


def test_numpys_own_answer_is_no_finding_after_a_step_that_numpy_lacks(project):
    project.kernels("from scipy.special import softmax")
    steps = OPS["softmax"].step("a", axis=1), OPS["median"].step(["t1"], axis=())
    case = Case((Input((0, 1), "float32"),), steps)
    project.write("reports/latest/corpus/module-kernels/case.json", case_text(case))
    assert project.fuzz("median", "--max-examples 1").returncode == 0
    project.kernels("""
        from scipy.special import softmax

        def median(a, **options):
            return np.median(a, **options) if a.size else 1 / 0
    """)
    assert project.fuzz("median", "--max-examples 1").returncode == 1
