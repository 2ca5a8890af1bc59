import re

import numpy as np
import pytest
from helpers import OFF_BY_ONE
from hypothesis import given

import fuzzspec
from fuzzspec.ops import OPS


def run_pytest(project, flags):
    return project.python("-m", "pytest", "--fuzzspec", "--fuzzspec-seed=1", *flags.split())


@pytest.mark.slow
def test_under_xdist_torch_kron_fails_with_its_repro_and_dot_passes(project):
    flags = "--fuzzspec-target torch --fuzzspec-op kron --fuzzspec-op dot -rA -n 2"
    flags += " --fuzzspec-dtype float32 --fuzzspec-max-examples 300"
    output = run_pytest(project, flags).stdout
    assert "FAILED fuzzspec::torch-kron" in output
    assert "PASSED fuzzspec::torch-dot" in output
    assert "out = torch.kron(a, b)" in output


def test_a_crash_fails_one_item_and_a_known_finding_is_expected(project):
    project.kernels(OFF_BY_ONE + "def kron(a, b):\n    os.abort()\n")
    project.write("test_mine.py", "def test_mine():\n    assert 1 + 1 == 2\n")
    flags = "--fuzzspec-target module:kernels --fuzzspec-dtype int32 --fuzzspec-max-examples 40"
    output = run_pytest(project, f"{flags} -k kron").stdout
    assert f"1 failed, {len(OPS)} deselected" in output
    assert "SIGABRT" in output

    flags += " --fuzzspec-op kron --fuzzspec-op sum --fuzzspec-op dot"
    output = run_pytest(project, flags).stdout
    assert "2 failed, 2 passed" in output
    accept = re.search(r"To accept: fuzzspec (accept module-kernels-sum.*) --reason", output)[1]
    assert project.fuzzspec(f"{accept} --reason later").returncode == 0
    output = run_pytest(project, f"{flags} --junitxml out.xml").stdout
    assert "1 failed, 2 passed, 1 xfailed" in output
    assert 'name="module:kernels-kron"' in (project.path / "out.xml").read_text()
    assert "xfailed" not in run_pytest(project, f"{flags} -x").stdout


def test_without_the_flag_nothing_is_added_or_imported(project):
    project.write(
        "test_light.py",
        """
        import sys

        def test_light():
            assert "fuzzspec.pytest_plugin" in sys.modules
            assert not {"numpy", "hypothesis"} & set(sys.modules)
        """,
    )
    project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"  # Hypothesis has a plugin of its own.
    assert " 1 passed in" in project.python("-m", "pytest", "-p", "fuzzspec").stdout


def test_a_flag_without_the_main_one_gets_a_warning(project):
    project.write("test_mine.py", "def test_mine():\n    assert 1 + 1 == 2\n")
    done = project.python("-m", "pytest", "-W", "error", "--fuzzspec-target", "torch")
    assert done.returncode == 0
    assert "warning: --fuzzspec-target does nothing without --fuzzspec" in done.stdout


def test_a_right_kernel_passes_with_the_arguments_that_it_takes():
    calls = []

    def kernel(a, axis=None):
        calls.append(axis)
        return np.add.reduce(a, axis)

    fuzzspec.assert_matches_numpy(kernel, "sum", max_examples=500, seed=1)
    assert len(calls) == 500
    assert {None, 0, -1, (0, 1)} <= set(calls)


def test_a_wrong_kernel_is_shrunk_within_the_narrowing():
    def kernel(a, axis):
        return np.take(a, range(min(a.shape[axis], 32)), axis).sum(axis)

    with pytest.raises(AssertionError, match=r"sum\(a, axis=1\) with a = float64\[1, 33\]"):
        fuzzspec.assert_matches_numpy(
            kernel, "sum", dtypes=["float64"], ranks=[2], arguments={"axis": [1]}, seed=1
        )


@given(fuzzspec.strategies.cases("einsum", dtypes=["int32", "float64"]))
def test_the_comparison_under_plain_given(case):
    args, options = fuzzspec.arguments_of(case)
    result = np.einsum(*args, **options)
    fuzzspec.assert_result(case, result)
    with pytest.raises(AssertionError, match="has shape"):
        fuzzspec.assert_result(case, result[None])
