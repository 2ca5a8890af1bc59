"""Score the installed `fuzzspec` command on a module of planted kernels.

    python score.py faulty     every fault found, shrunk, and shown by its repro file
    python score.py correct    no finding on kernels that only round differently

`wide` and `wide_correct` are the same for the wider ops.

A fault counts when the run reports it as the right kind, the case holds at most twice the
elements of the smallest known one plus four, and the repro fails with the fault and passes
without it.
"""

from __future__ import annotations

import argparse
import importlib
import json
import math
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from planting import Fault

HERE = Path(__file__).resolve().parent
FEWEST_CASES = 200  # A clean run on fewer cases than this proves nothing.


@dataclass
class Trial:
    module: str
    name: str
    op: str
    out: Path

    def call(self, command: list[str], planted: str, limit: float) -> int | None:
        path = os.pathsep.join(filter(None, [str(HERE), os.environ.get("PYTHONPATH")]))
        env = {**os.environ, "PYTHONPATH": path, "PLANTED": planted}
        try:
            done = subprocess.run(
                command, env=env, cwd=self.out, capture_output=True, timeout=limit
            )
        except subprocess.TimeoutExpired:
            return None
        return done.returncode

    def fuzz(
        self, seconds: float, seed: int, target: str = "", stop: str = "--max-findings 1"
    ) -> tuple[int | None, dict[str, Any]]:
        command = (
            f"fuzzspec run --target {target or 'module:' + self.module} --op {self.op}"
            f" --seed {seed} --max-time {seconds} --timeout 2 --jobs 1 {stop} --out report"
        )
        status = self.call(command.split(), self.name, seconds + 120)
        report = self.out / "report" / "report.json"
        return status, json.loads(report.read_text()) if report.exists() else {}

    def false_alarm(self, seconds: float, seed: int) -> str | None:
        status, report = self.fuzz(seconds, seed)
        if status != 0 or report["findings"]:
            return f"exit status {status}, {len(report.get('findings', []))} findings"
        return f"only {report['cases']} cases" if report["cases"] < FEWEST_CASES else None

    def miss(self, seconds: float, seed: int, fault: Fault) -> str | None:
        status, report = self.fuzz(seconds, seed)
        finding = next((f for f in report.get("findings", []) if f["status"] == "new"), None)
        if status != 1 or finding is None:
            return f"not found (exit status {status})"
        if finding["kind"] not in fault.kinds:
            return f"reported as {finding['kind']}"
        repro = [sys.executable, str(self.out / "report" / finding["repro"])]
        if self.call(repro, self.name, 60) in (0, None):
            return "the repro does not fail"
        if self.call(repro, "", 60) != 0:
            return "the repro fails without the fault"
        size = sum(math.prod(operand["shape"]) for operand in finding["inputs"])
        return f"shrunk to {size}, not {fault.smallest}" if size > 2 * fault.smallest + 4 else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("module")
    parser.add_argument("names", nargs="*", help="score only these kernels")
    parser.add_argument("--seconds", type=float, default=15)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()

    plot = importlib.import_module(args.module).plot
    names, good = args.names or list(plot.swaps), 0
    for name in names:
        with tempfile.TemporaryDirectory() as out:
            trial = Trial(args.module, name, list(plot.swaps[name])[-1], Path(out))
            if args.module.endswith("correct"):
                problem = trial.false_alarm(args.seconds, args.seed)
            else:
                problem = trial.miss(args.seconds, args.seed, plot.faults[name])
        good += problem is None
        print(f"{name}: {problem or 'ok'}", flush=True)
    print(f"{args.module}: {good} of {len(names)}")
    return 0 if good == len(names) else 1


if __name__ == "__main__":
    sys.exit(main())
