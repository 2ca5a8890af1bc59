"""A run ends at its deadline, and says what that cost. Each kernel would take far longer."""

import math

import pytest
from helpers import OFF_BY_ONE, eventually

from fuzzspec.store.settings import load_settings

RUN = "run --target module:kernels --op sum --dtype int32 --seed 1"
# Confirming takes the quick path. Every smaller case then takes longer than the run has.
SLOW_TO_SHRINK = """
def sum(a, **options):
    if a.size < 6 and os.path.exists("slow"):
        open("shrinking", "w").close()
        time.sleep(1000)
    return np.sum(a, **options) + 1
"""
UNTIL_SHRINKING = f"{RUN} --max-examples 1 --timeout 1000"


def junit(project):
    return (project.path / "reports/latest/junit.xml").read_text()


@pytest.mark.parametrize(
    ("flags", "seconds"),
    [
        ({}, 180),
        ({"max_time": 10}, 80),
        ({"max_examples": 5}, math.inf),
        ({"max_examples": 5, "deadline": 9}, 9),
        ({"deadline": math.inf}, math.inf),
    ],
)
def test_the_default(tmp_path, flags, seconds):
    left = load_settings(tmp_path, **flags).budget().deadline.left()
    assert left == pytest.approx(seconds, abs=5)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_call_that_is_cut_off_is_no_hang_and_no_pass(project, jobs):
    project.kernels("def sum(a, **options):\n    time.sleep(1000)")
    done = project.fuzzspec(f"{RUN} --timeout 1000 --deadline 8 --jobs {jobs}")
    assert (done.returncode, project.report()["findings"]) == (2, [])
    assert "the deadline came before" in done.stderr
    assert 'errors="1"' in junit(project)


def test_a_call_that_looks_like_a_hang_at_the_deadline_is_shown(project):
    project.kernels("def max(a, **options):\n    time.sleep(1000)")
    done = project.fuzzspec(
        "run --target module:kernels --timeout 1000 --deadline 8 --jobs 1 --seed 1"
    )
    assert (done.returncode, project.report()["cases"] > 0) == (2, True)
    assert "may hang" in done.stderr
    assert "max(" in done.stderr


def test_a_corpus_that_was_not_replayed_is_not_green(project):
    project.kernels(
        "def sum(a, **options):\n    time.sleep(a.size == 77)\n    return np.sum(a, **options)"
    )
    case = (
        '{"inputs": [{"shape": [77], "dtype": "int32"}], "steps": [{"op": "sum", "args": ["a"]}]}'
    )
    for number in range(20):
        project.write(f"reports/latest/corpus/module-kernels/{number}.json", case)
    done = project.fuzzspec(f"{RUN} --max-examples 1 --deadline 8 --jobs 1")
    assert (done.returncode, project.report()["cases"]) == (2, 1)
    assert "corpus cases were replayed" in done.stderr


def test_a_run_that_is_killed_as_it_starts_leaves_nothing_green(project):
    project.kernels("")
    assert project.fuzzspec(UNTIL_SHRINKING).returncode == 0
    project.kernels("open('importing', 'w').close()\ntime.sleep(1000)")
    driver = project.start(UNTIL_SHRINKING)
    eventually((project.path / "importing").exists)
    driver.kill()
    driver.wait()
    assert ('errors="1"' in junit(project), project.report()["state"]) == (True, "running")


def test_an_import_that_never_ends(project):
    project.kernels("time.sleep(1000)")
    done = project.fuzzspec(f"{RUN} --deadline 3 --jobs 1")
    assert done.returncode == 2
    assert "the deadline came before it had started" in done.stderr


def test_an_unshrunk_finding_is_reported_and_taken_up_by_the_next_run(project):
    project.kernels(SLOW_TO_SHRINK)
    slow = project.write("slow", "")
    done = project.fuzzspec(f"{UNTIL_SHRINKING} --deadline 8 --jobs 1")
    (finding,) = project.findings()
    assert (done.returncode, finding["shrunk"]) == (1, False)
    assert "shrinking sum on module:kernels" in done.stderr
    assert project.repro_status(finding) == 1

    slow.unlink()
    assert project.fuzzspec(f"{RUN} --max-findings 1 --jobs 1").returncode == 1
    (finding,) = project.findings()
    assert (finding["shrunk"], finding["inputs"][0]["shape"]) == (True, [])
    assert project.report()["cases"] == 0
    corpus = (project.path / "reports/latest/corpus").rglob("*.json")
    assert [path.stem for path in corpus] == [finding["id"]]


@pytest.mark.slow
def test_an_accepted_unshrunk_finding_covers_its_fault_and_no_other(project):
    project.kernels(SLOW_TO_SHRINK)
    slow = project.write("slow", "")
    project.fuzzspec(f"{UNTIL_SHRINKING} --deadline 8 --jobs 1")
    assert "has not been shrunk" in project.fuzzspec("accept --all --reason x").stderr
    # While its case is still being shrunk, nobody can tell whether it explains a like failure.
    done = project.fuzzspec(f"{RUN} --max-examples 2 --timeout 1000 --deadline 8 --jobs 1")
    assert (done.returncode, len(project.findings("unconfirmed"))) == (2, 1)
    slow.unlink()
    assert project.fuzzspec(f"{RUN} --max-examples 300").returncode == 0
    project.kernels(SLOW_TO_SHRINK + "def max(a, **options):\n    return np.min(a, **options)")
    assert project.fuzzspec(f"{RUN} --op max --max-examples 300").returncode == 1
    assert [finding["op"] for finding in project.findings()] == ["max"]


def test_a_failure_that_time_left_unconfirmed_is_not_green(project):
    project.kernels("""
        def sum(a, **options):
            if os.path.exists("seen"):
                time.sleep(1000)
            open("seen", "w").close()
            return np.sum(a, **options) + 1
    """)
    done = project.fuzzspec(f"{UNTIL_SHRINKING} --deadline 8 --jobs 1")
    assert (done.returncode, len(project.findings("unconfirmed"))) == (2, 1)
    project.kernels("def sum(a, **options):\n    return np.sum(a, **options) + 1")
    assert project.fuzzspec(f"{RUN} --max-findings 1 --jobs 1").returncode == 1
    assert project.report()["cases"] == 0


@pytest.mark.parametrize("stop", ["terminate", "kill"])
def test_a_signal_while_shrinking_leaves_four_red_reports(project, stop):
    project.kernels("")
    assert project.fuzzspec(UNTIL_SHRINKING).returncode == 0
    assert 'failures="0" errors="0"' in junit(project)
    project.kernels(SLOW_TO_SHRINK)
    project.write("slow", "")
    driver = project.start(UNTIL_SHRINKING)
    eventually((project.path / "shrinking").exists)
    getattr(driver, stop)()
    driver.wait(60)
    (finding,) = project.findings()
    assert 'failures="1" errors="1"' in junit(project)
    for name in ("summary.md", "report.html"):
        assert "1 new finding" in (project.path / "reports/latest" / name).read_text()
    assert [path.stem for path in project.path.rglob("corpus/*/*")] == [finding["id"]]


def test_shrinking_in_many_slices_ends_at_the_same_finding(project):
    project.kernels(OFF_BY_ONE)
    project.fuzz(more="--out whole")
    sliced = (
        "from fuzzspec.search import clock; clock.TRIAGE_SLICE = 0;"
        "from fuzzspec.cli.main import main; main()"
    )
    flags = f"{RUN} --dtype float32 --dtype float64 --max-examples 1500 --jobs 1"
    assert project.python("-c", sliced, *flags.split()).returncode == 1
    (whole,), (finding,) = project.findings(out="whole"), project.findings()
    assert (finding["id"], finding["case"], finding["shrunk"]) == (whole["id"], whole["case"], True)
