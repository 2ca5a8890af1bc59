"""An accepted finding covers its own fault on any seed, and hides no other."""

import pytest
from helpers import OFF_BY_ONE, PLANTED


def run_planted(project, planted, ops, seed):
    project.env = {"PYTHONPATH": str(PLANTED), "PLANTED": planted}
    flags = "--max-examples 600 --jobs 1 --dtype float64 --dtype float16 --dtype int32"
    project.fuzzspec(f"run --target module:twofold {ops} --seed {seed} {flags}")
    return project.findings()


@pytest.mark.parametrize(
    ("accepted", "added", "ops"),
    [
        ("nan_skipped", "positive_infinity_clamped", "--op max"),
        pytest.param(
            "dot_refuses_scalars",
            "tensordot_refuses_float16",
            "--op dot --op tensordot",
            marks=pytest.mark.slow,
        ),
        ("long_mean_slightly_low", "long_reversed_mean_is_zero", "--op mean"),
    ],
)
def test_an_accepted_fault_hides_no_other(project, accepted, added, ops):
    assert len(run_planted(project, accepted, ops, 1)) == 1
    project.fuzzspec("accept --all --reason x")
    (new,) = run_planted(project, f"{accepted},{added}", ops, 2)
    assert len(project.findings("known")) == 1
    project.env["PLANTED"] = added
    assert project.repro_status(new) != 0


def test_the_report_counts_the_hits_that_were_examined(project):
    project.kernels(OFF_BY_ONE)
    project.fuzz(more="--max-examples 300")
    project.fuzzspec("accept --all --reason x")
    done = project.fuzz(more="--max-examples 300", seed=2)
    assert (done.returncode, "examined" in done.stdout) == (0, True)
    hits = project.report()["known_hits"]
    assert hits["seen"] > hits["examined"] > hits["something_else"] == 0


def test_a_gross_error_that_grows_from_a_slight_one_is_one_finding(project):
    (finding,) = run_planted(project, "long_axis_loses_its_tail", "--op sum", 1)
    assert {"slightly off", "far off"} <= set(finding["conditions"][0]["looks"])


def test_a_bug_in_a_feeder_does_not_crowd_out_the_op_that_was_asked_for(project):
    project.kernels(
        """
        def transpose(a, *rest, **options):
            return np.transpose(a, *rest, **options) + 100
        def reshape(a, shape):
            return -np.reshape(a, shape)
        def argmax(a, **options):
            out = np.argmax(a, **options)
            return out * 0 if a.size > 2000 else out
        """
    )
    project.fuzz("argmax", "--max-findings 1")
    assert "argmax" in [finding["op"] for finding in project.findings()]


def test_a_fault_that_needs_a_python_number_says_so(project):
    project.kernels(
        """
        def add(a, b, **options):
            out = np.add(a, b, **options)
            return out * 2 if type(a) is int or type(b) is int else out
        """
    )
    project.fuzz("add", "--max-examples 300 --dtype float32")
    (finding,) = project.findings()
    assert "number" in finding["conditions"][0]["needs"]


def test_coarse_rounding_is_one_finding_and_hides_no_gross_error(project):
    source = """
        def sum(a, **options):
            if a.dtype != np.float16 or "dtype" in options:
                return np.sum(a, **options)
            coarse = (np.array(a).view(np.uint16) & 0xFFFC).view(np.float16)
            terms = np.where(abs(a) > 0.001, coarse, a).astype(np.float32)
            return (np.sum(terms, **options) * {}).astype(np.float16)
        """
    flags = "--max-examples 600 --dtype float16"
    project.kernels(source.format(1))
    project.fuzz("sum", flags)
    assert len(project.findings()) == 1
    project.fuzzspec("accept --all --reason x")
    assert project.fuzz("sum", flags, seed=2).returncode == 0
    project.kernels(source.format("(1 + (a.size > 4))"))
    assert project.fuzz("sum", flags, seed=2).returncode == 1
