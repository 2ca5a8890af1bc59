"""Programs on the public API, the flags and the `Target` class."""

import numpy as np
import pytest
from hypothesis import given, settings

import fuzzspec
from fuzzspec import Limit, Spelling, Target, arguments_of, assert_matches_numpy, assert_result


def test_a_kernel_with_every_keyword():
    calls = []

    def closure(a, axis=None):
        calls.append((a.dtype.name, a.ndim, axis))
        return np.add.reduce(a, axis)

    assert_matches_numpy(
        closure,
        "sum",
        dtypes=["float32", np.int64],
        ranks=[2],
        arguments={"axis": [0, 1]},
        max_examples=200,
        seed=1,
    )
    assert set(calls) == {(dtype, 2, axis) for dtype in ("float32", "int64") for axis in (0, 1)}
    assert_matches_numpy(
        lambda a, **options: (np.mean(a, **options), np.var(a, **options)),
        "moments",
        dtypes=["float64"],
        arguments=["axis"],
        max_examples=100,
        seed=1,
    )


def test_a_wrong_kernel_and_a_wrong_name():
    with pytest.raises(AssertionError, match=r"(?s)max\(a\) with a = .*def run\("):
        assert_matches_numpy(lambda a: np.min(a), "max", seed=1)
    with pytest.raises(ValueError, match="summ"):
        assert_matches_numpy(np.sum, "summ")


@settings(max_examples=30)
@given(fuzzspec.strategies.cases("var", dtypes=["float64"], ranks=[1, 2], arguments={"axis": None}))
def test_cases(case):
    args, options = arguments_of(case)
    assert_result(case, np.var(*args, **options))
    with pytest.raises(AssertionError):
        assert_result(case, np.var(*args, **options).astype("float32"))


@settings(max_examples=30)
@given(fuzzspec.strategies.arrays(dtypes=["int8"], ranks=[3]))
def test_arrays(array):
    assert (type(array), array.dtype, array.ndim) == (np.ndarray, np.int8, 3)


def test_the_classes_of_a_target():
    limit = Limit("a reason", ["sum"], lambda call: call.ranks[0] > 2, "a message")
    assert (limit.reason, limit.message) == ("a reason", "a message")
    members = "package module imports preload probe load read dtypes has_op strides permuted large"
    assert all(hasattr(Target, name) for name in [*members.split(), "limits"])
    assert callable(Spelling.keywords) and callable(Spelling.index)


def test_the_documented_target(stored):
    stored.write("site/plugin-1.dist-info/METADATA", "Name: plugin\nVersion: 1\n")
    entry = "[fuzzspec.targets]\ndask = fuzzspec_dask:DaskTarget"
    stored.write("site/plugin-1.dist-info/entry_points.txt", entry)
    done = stored.fuzzspec(
        "run --target dask --op take --op add --op kron --seed 1 --max-examples 40 --jobs 1"
    )
    assert done.returncode in (0, 1), done.stderr
    cases = {row["op"]: row["cases"] for row in stored.report()["coverage"]}
    assert (cases["kron"], cases["take"] > 20, cases["add"] > 20) == (0, True, True)
    case = '{"inputs": [{"shape": [4], "dtype": "int64"}], "steps": [%s]}'
    stored.write("case.json", case % '{"op": "take", "args": ["a"], "indices": -1, "axis": 0}')
    assert "out = a[-1]" in stored.fuzzspec("repro case.json --target dask").stdout
    assert stored.fuzzspec("replay case.json --target dask").returncode == 0


def test_every_flag_of_run(stored):
    done = stored.fuzzspec(
        "run --target module:faulty_kernels --op sum --dtype float32 --seed 1 --jobs 1"
        " --max-time 20 --max-examples 500 --max-findings 1 --timeout 5 --rtol 0.01 --atol 0.01"
        " --python module:faulty_kernels=python --known absent.toml --corpus kept --out here"
    )
    assert done.returncode == 1, done.stderr
    names = {path.name for path in (stored.path / "here").iterdir()}
    assert names >= {"report.json", "report.html", "junit.xml", "summary.md", "repros"}
    (path,) = stored.path.glob("kept/*/*.json")
    assert stored.fuzzspec(f"shrink {path} --target module:faulty_kernels").returncode == 1


def test_every_flag_of_the_pytest_plugin(stored):
    flags = (
        "--fuzzspec --fuzzspec-target module:faulty_kernels --fuzzspec-op sum --fuzzspec-op max"
        " --fuzzspec-dtype float32 --fuzzspec-seed 1 --fuzzspec-max-examples 100"
        " --fuzzspec-known known.toml -m fuzzspec"
    )
    assert "1 passed, 1 xfailed" in stored.python("-m", "pytest", *flags.split()).stdout
