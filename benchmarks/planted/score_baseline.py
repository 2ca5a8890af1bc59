"""Check that a baseline excuses its own fault, and no other.

    python score_baseline.py twofold

For each fault of a pair, the baseline has that one. A target with the same fault must be green.
One with both must be red, and each new finding's repro must fail under the second fault alone.
"""

import importlib
import sys
import tempfile
from pathlib import Path

from score_pairs import Trial


def problem(trial: Trial, shared: str, added: str) -> str:
    python = trial.folder / "python"
    python.write_text(f'#!/bin/sh\nPLANTED={shared} exec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    (trial.folder / "known.toml").touch()
    if same := trial.new_findings(shared, "same"):
        return f"red for the shared fault: {same[0]['call']}"
    new = trial.new_findings(f"{shared},{added}", "both")
    for finding in new:
        if trial.call([sys.executable, f"both/{finding['repro']}"], added) == 0:
            return f"red for the shared fault too: {finding['call']}"
    return "" if new else f"hides {added}"


def main(module: str) -> int:
    pairs = importlib.import_module(module).pairs
    problems = []
    for shared, added in [order for pair in pairs.all() for order in (pair, pair[::-1])]:
        ops = " ".join(f"--op {op}" for op in {pairs.faults[x][0] for x in (shared, added)})
        flags = f"--target module:{module} {ops} --max-time 8 --jobs 1 --baseline-python ./python"
        with tempfile.TemporaryDirectory() as folder:
            problems.append(problem(Trial(flags, 10, Path(folder)), shared, added))
        print(f"{shared}: {problems[-1] or 'ok'}", flush=True)
    print(f"{module}: {problems.count('')} of {len(problems)}")
    return any(problems)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
