"""Crashes, hangs and signals, and that no process is left behind."""

import signal

import psutil
import pytest
from helpers import OFF_BY_ONE, eventually, is_gone

HANG = """
import subprocess
def sum(a, **options):
    subprocess.Popen(["sleep", "1000"])
    open("hanging", "w").close()
    time.sleep(1000)
"""


def test_a_crash_is_blamed_on_its_case_and_the_run_goes_on(project):
    project.kernels("""
        def sum(a, **options):
            print("noise on standard output")
            if a.ndim == 5:
                os._exit(255)
            return np.sum(a, **options)
    """)
    assert project.fuzz().returncode == 1
    (finding,) = project.findings()
    assert (finding["kind"], finding["inputs"][0]["shape"]) == ("crash", [1] * 5)
    assert "255" in finding["message"]
    assert project.report()["cases"] > 430
    assert project.repro_status(finding) == 255


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_ends_every_process(project, stop, jobs):
    project.kernels(HANG)
    driver = project.start(f"run --target module:kernels --op sum --timeout 500 --jobs {jobs}")
    eventually((project.path / "hanging").exists)
    family = psutil.Process(driver.pid).children(recursive=True)
    assert "sleep" in [process.name() for process in family]
    driver.send_signal(stop)
    assert driver.wait(60) == (-stop if stop == signal.SIGKILL else 130)
    eventually(lambda: all(map(is_gone, family)))
    if stop != signal.SIGKILL:
        assert project.report()["state"] == "interrupted"


def test_an_interrupted_run_keeps_its_findings(project):
    project.kernels(OFF_BY_ONE)
    driver = project.start("run --target module:kernels --op sum --dtype int32 --max-time 500")
    eventually(
        lambda: (project.path / "reports/latest/report.json").exists() and project.findings()
    )
    driver.terminate()
    assert driver.wait(60) == 130
    assert project.findings()[0]["id"] in (project.path / "reports/latest/report.html").read_text()
