"""The CPU time to find and to shrink each planted fault."""

import math
import os
import statistics
import sys
from contextlib import closing

import psutil
from measure import HERE, baseline, cpu_seconds

from fuzzspec.execution.job import Job
from fuzzspec.execution.pools import InlinePool
from fuzzspec.execution.started import StartedTargets
from fuzzspec.search.clock import Budget
from fuzzspec.search.events import Event, FindingsChanged, Searched
from fuzzspec.search.run import Run
from fuzzspec.search.stored import Stored
from fuzzspec.targets.spec import parse_spec

SECONDS = 3  # Of CPU. A fault that takes longer to find counts as missed.


def find_and_shrink(name: str, op: str, seed: int) -> tuple[float, float]:
    """Shrinking includes confirming, explaining and running the repro."""
    os.environ.update(PYTHONPATH=str(HERE / "planted"), PLANTED=name)
    job = Job(parse_spec("module:faulty"), seed, (op,), timeout=2)
    marks = {Searched: math.inf, FindingsChanged: math.inf}

    def mark(event: Event) -> None:
        if type(event) in marks:
            marks[type(event)] = cpu_seconds(psutil.Process())

    with closing(StartedTargets()) as targets:
        targets.get(job.spec)
        run = Run([job], Budget(10 * SECONDS, findings=1), Stored(), InlinePool(targets), mark)
        start = cpu_seconds(psutil.Process())
        run.execute()
    if not run.report.with_status("new") or marks[Searched] - start > SECONDS:
        return math.inf, math.inf
    return marks[Searched] - start, marks[FindingsChanged] - marks[Searched]


def baseline_seconds(name: str, op: str) -> float:
    result = baseline("faulty", op, SECONDS, name)
    return result["cpu_seconds"] if result["found"] else math.inf


def print_table(runs: int) -> None:
    sys.path.insert(0, str(HERE / "planted"))
    from faulty import plot

    print("| Fault | To find | To shrink | The baseline, to find |\n|---|--:|--:|--:|")
    for name, swaps in plot.swaps.items():
        op = list(swaps)[-1]
        finds, shrinks = zip(
            *(find_and_shrink(name, op, seed) for seed in range(runs)), strict=True
        )
        plain = [baseline_seconds(name, op) for _ in range(runs)]
        medians = map(statistics.median, (finds, shrinks, plain))
        cells = [f"{seconds:.2f}" if seconds < math.inf else "missed" for seconds in medians]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
