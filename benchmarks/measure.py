"""CPU time, cores and memory of one `fuzzspec run`."""

import contextlib
import ctypes
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import psutil

HERE = Path(__file__).resolve().parent
REPORT = "reports/latest/report.json"
PR_SET_CHILD_SUBREAPER = 36


@dataclass
class Sample:
    wall: float
    cpu: float
    cases: int
    programs: int


def cpu_seconds(root: psutil.Process) -> float:
    """Of a process and everything under it, with the children that they have waited for."""
    total = 0.0
    for process in [root, *root.children(recursive=True)]:
        try:
            total += sum(process.cpu_times()[:4])
        except psutil.NoSuchProcess:
            continue
    return total


@dataclass
class Measurement:
    first: Sample  # Halfway through, since each job starts its own worker during its first round.
    last: Sample
    peak_megabytes: float  # Of the driver.
    findings: int
    searching: float  # The CPU-seconds of start-up and of the rounds of search, with one job.

    @property
    def rate(self) -> float:
        return (self.last.cases - self.first.cases) / (self.last.cpu - self.first.cpu)

    @property
    def cores(self) -> float:
        return (self.last.cpu - self.first.cpu) / (self.last.wall - self.first.wall)


def with_empty_caches(folder: str) -> dict[str, str]:
    """An environment in which no compile is free."""
    return os.environ | {
        "TMPDIR": folder,  # Inductor keeps its precompiled headers there.
        "TORCHINDUCTOR_CACHE_DIR": f"{folder}/inductor",
        "PYTENSOR_FLAGS": f"base_compiledir={folder}/pytensor",
    }


def run_command(flags: str) -> list[str]:
    return [sys.executable, "-m", "fuzzspec", "run", "--seed", "1", *flags.split()]


def measure(flags: str, source: Path = HERE.parent) -> Measurement:
    """Sample the whole process tree each time that the run writes its report."""
    with tempfile.TemporaryDirectory() as folder:
        quiet = subprocess.DEVNULL
        env = with_empty_caches(folder) | {"PYTHONPATH": str(source)}
        driver = psutil.Popen(run_command(flags), cwd=folder, env=env, stdout=quiet, stderr=quiet)
        path, written, samples, peak = Path(folder, REPORT), 0, [], 0
        while driver.poll() is None:
            time.sleep(0.02)
            if not path.exists() or path.stat().st_mtime_ns == written:
                continue
            written, report = path.stat().st_mtime_ns, json.loads(path.read_text())
            if report["state"] == "running" and report["cases"]:
                counts = report["cases"], report.get("programs", 0)
                samples.append(Sample(time.monotonic(), cpu_seconds(driver), *counts))
                status = Path(f"/proc/{driver.pid}/status").read_text()
                peak = int(status.partition("VmHWM:")[2].split()[0])
        new = sum(finding["status"] == "new" for finding in report["findings"])
        spans = pairwise([Sample(0, 0, 0, 0), *samples])
        searching = sum(end.cpu - start.cpu for start, end in spans if end.cases > start.cases)
        return Measurement(samples[len(samples) // 2 - 1], samples[-1], peak / 1024, new, searching)


def reap_orphans() -> None:
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()


def whole_run(flags: str) -> tuple[int, float]:
    """The cases of a run, and the CPU-seconds of every process that it started."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # So that orphans count too.
    reap_orphans()  # An earlier run's would be charged to this one.
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(run_command(flags), cwd=folder, capture_output=True)
        reap_orphans()
        cases = json.loads(Path(folder, REPORT).read_text())["cases"]
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return cases, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def accept_findings(flags: str, known: Path, source: Path = HERE.parent) -> None:
    """So that a later run has nothing to shrink."""

    def fuzzspec(arguments: str) -> None:
        command = [sys.executable, "-m", "fuzzspec", *arguments.split(), "--known", str(known)]
        env = os.environ | {"PYTHONPATH": str(source)}
        done = subprocess.run(command, cwd=known.parent, env=env, capture_output=True, text=True)
        if done.returncode not in (0, 1):
            raise SystemExit(done.stderr)

    known.touch()
    fuzzspec(f"run --seed 1 {flags}")
    report = json.loads((known.parent / REPORT).read_text())
    if ids := [finding["id"] for finding in report["findings"] if finding["status"] == "new"]:
        fuzzspec(f"accept {' '.join(ids)} --reason seen")


def baseline(module: str, op: str, seconds: float, planted: str = "") -> dict:
    command = [sys.executable, str(HERE / "plain_baseline.py"), module, op, str(seconds)]
    env = os.environ | {"PYTHONPATH": str(HERE / "planted"), "PLANTED": planted}
    try:
        done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=seconds * 8)
    except subprocess.TimeoutExpired:
        return {"found": False, "died": True}
    lines = done.stdout.splitlines()
    return json.loads(lines[-1]) if lines else {"found": False, "died": True}
