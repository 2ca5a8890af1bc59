"""Score `fuzzspec` on the faults in gradients/, as score.py does on modules."""

import os
import runpy
import sys
import tempfile
from pathlib import Path

from planting import Fault
from score import HERE, Trial

FOLDER = HERE / "gradients"


class TorchTrial(Trial):
    def fuzz(self, seconds, seed):
        # torch has real bugs in these ops and their feeders, so look past them.
        status, report = super().fuzz(seconds, seed, "torch", "")
        report["findings"] = [
            f for f in report.get("findings", []) if f["phase"] != "forward" and f["op"] == self.op
        ]
        return status, report


def main() -> int:
    faults = runpy.run_path(str(FOLDER / "sitecustomize.py"))["FAULTS"]
    os.environ["PYTHONPATH"] = str(FOLDER)
    good = 0
    for fault, (op, _, smallest) in faults.items():
        with tempfile.TemporaryDirectory() as out:
            trial = TorchTrial("", fault.__name__, op, Path(out))
            problem = trial.miss(15, 1, Fault(smallest, ("value",)))
        good += problem is None
        print(f"{fault.__name__}: {problem or 'ok'}", flush=True)
    print(f"gradients: {good} of {len(faults)}")
    return 0 if good == len(faults) else 1


if __name__ == "__main__":
    sys.exit(main())
