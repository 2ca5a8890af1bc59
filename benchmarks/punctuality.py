"""Whether runs end on time and reach their ops, on an idle machine and on a busy one."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from measure import HERE, with_empty_caches

from fuzzspec.ops import FIRST_OPS

HANGS = "import time\n\ndef __getattr__(name):\n    return lambda *a, **k: time.sleep(3600)\n"
RUNS = [
    ("--target torch:compile --target pytensor", (10, 30, 90)),
    ("--target module:hangs", (5, 15, 45)),
    ("--target module:hangs --jobs 1", (25,)),
]


@contextmanager
def busy(processes: int) -> Iterator[None]:
    spinning = [subprocess.Popen([sys.executable, "-c", "while 1: pass"]) for _ in range(processes)]
    try:
        yield
    finally:
        for process in spinning:
            process.kill()
            process.wait()


def timed(
    command: list[str], folder: Path | str
) -> tuple[float, subprocess.CompletedProcess, dict]:
    with tempfile.TemporaryDirectory() as caches:
        began = time.monotonic()
        done = subprocess.run(
            command, cwd=folder, env=with_empty_caches(caches), capture_output=True, text=True
        )
        seconds = time.monotonic() - began
    return seconds, done, json.loads(Path(folder, "reports/latest/report.json").read_text())


def deadline() -> None:
    for load in (0, os.cpu_count() or 1):
        for flags, deadlines in RUNS:
            for limit in deadlines:
                with tempfile.TemporaryDirectory() as folder, busy(load):
                    Path(folder, "hangs.py").write_text(HANGS)
                    arguments = f"-m fuzzspec run {flags} --max-time 600 --deadline {limit}"
                    seconds, done, report = timed([sys.executable, *arguments.split()], folder)
                print(
                    f"{flags} --deadline {limit}, {load} busy: {seconds - limit:+.1f} s, status"
                    f" {done.returncode}, {report['cases']} cases, {len(report['findings'])} found"
                )


def breadth() -> None:
    for load in (0, os.cpu_count() or 1):
        with tempfile.TemporaryDirectory() as fresh, busy(load):
            # As in a fresh clone, there is no corpus, and MXNet's environments have to be built.
            command = ["make", "fuzz", f"FLAGS=--corpus {fresh}/corpus", f"FUZZSPEC_CACHE={fresh}"]
            seconds, done, report = timed(command, HERE.parent)
        lines = (done.stdout + done.stderr).count("\n")
        print(f"make fuzz, {load} busy: {seconds:.0f} s, {lines} lines, status {done.returncode}")
        for target in report["targets"]:
            rows = [row for row in report["coverage"] if row["target"] == target["target"]]
            reached = {row["op"] for row in rows if row["cases"]}
            print(f"  {target['target']}: {len(reached)} ops, {len(reached & {*FIRST_OPS})} core")
