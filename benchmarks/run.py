"""Measure what docs/performance.md reports: `python benchmarks/run.py [PART...]`. Linux only."""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple
from pathlib import Path

import faults
import punctuality
import tomlkit
from hypothesis import HealthCheck, given, settings
from measure import HERE, accept_findings, baseline, measure, whole_run

from fuzzspec.ops import RELEASED_OPS
from fuzzspec.store.known import load_known
from fuzzspec.strategies import cases
from fuzzspec.strategies.seeded import seeded

FIRST_RELEASE = "eb26ade"
KNOWN = HERE.parent / "reports" / "known.toml"
EAGER_OPS = ("tensordot", "matmul", "add")


def times_the_baseline(op: str, flags: str) -> float:
    """A run of 35 seconds less one of 5, which takes start-up out."""
    plain = baseline("torch", op, 5)
    theirs = plain["cases"] / plain["cpu_seconds"]
    flags = f"--target torch --op {op} --jobs 1 {flags} --max-time"
    (few, brief), (many, long) = (whole_run(f"{flags} {seconds}") for seconds in (5, 35))
    ours = (many - few) / (long - brief)
    print(f"  {op}: {ours:.0f} cases per CPU-second, {ours / theirs:.1f} times {theirs:.0f}")
    return ours / theirs


def eager(flags: str = "") -> None:
    medians = {
        op: statistics.median(times_the_baseline(op, f"--seed {n} {flags}") for n in (1, 2, 3))
        for op in EAGER_OPS
    }
    print("medians:", ", ".join(f"{op} {ratio:.1f}" for op, ratio in medians.items()))


def eager_known() -> None:
    with tempfile.TemporaryDirectory() as folder:
        known = Path(folder, "known.toml")
        accept_findings("--target torch --max-time 120", known)
        eager(f"--known {known}")


def side_by_side(runs: list[tuple[str, Path]], count: int) -> None:
    """Both run at once, as a shared machine's speed drifts."""
    ratios = []
    with ThreadPoolExecutor(2) as pool:
        for _ in range(count):
            one, other = pool.map(lambda run: measure(*run), runs)
            ratios.append(one.rate / other.rate)
            print(
                f"  {one.rate:.0f} cases per CPU-second, {ratios[-1]:.2f} of {other.rate:.0f},"
                f" with {one.findings} and {other.findings} new findings"
            )
    print(f"  median: {statistics.median(ratios):.2f}")


def first_release() -> None:
    ops = "".join(f" --op {op}" for op in RELEASED_OPS[: RELEASED_OPS.index("subtract")])
    flags = f"--target torch --jobs 1 --max-time 40{ops}"
    with tempfile.TemporaryDirectory() as old, tempfile.TemporaryDirectory() as new:
        archive = subprocess.check_output(["git", "archive", FIRST_RELEASE], cwd=HERE.parent)
        subprocess.run(["tar", "-x", "-C", old], input=archive, check=True)
        runs = []
        for source, folder in (HERE.parent, new), (Path(old), old):
            known = Path(folder, "known.toml")
            accept_findings(f"{flags} --max-time 80", known, source)
            runs.append((f"{flags} --known {known}", source))
        print(f"torch, against {FIRST_RELEASE}:")
        side_by_side(runs, 5)


def tenfold(known: Path) -> Path:
    """Each copy has conditions of its own too, as equal ones are looked at once."""
    document = tomlkit.parse(known.read_text())
    for copy in range(1, 10):
        for entry in tomlkit.parse(known.read_text())["finding"]:
            entry["id"] += f"-{copy}"
            for way in entry["conditions"].unwrap():
                needs = [*way.get("needs", ()), f"length is {100 + copy}"]
                entry["conditions"].append(way | {"needs": needs})
            document["finding"].append(entry)
    larger = known.with_stem("tenfold")
    larger.write_text(tomlkit.dumps(document))
    return larger


def many_known() -> None:
    for target in ("torch", "mxnet@2.0.0b1"):
        flags = f"--target {target} --jobs 1 --max-time 60"
        with tempfile.TemporaryDirectory() as folder:
            known = Path(shutil.copy(KNOWN, folder))
            accept_findings(f"{flags} --max-time 80 --max-findings 100", known)
            larger = tenfold(known)
            began = time.process_time()
            count = len(load_known(larger))
            print(f"{count} known findings are read in {time.process_time() - began:.2f} s")
            print(f"{target}, against a tenth of them:")
            side_by_side([(f"{flags} --known {x}", HERE.parent) for x in (larger, known)], 3)


def compiled(target: str, flags: str = "") -> None:
    run = measure(f"--target {target} --max-time 300 --jobs 1 {flags}")
    _, cpu, cases, programs = astuple(run.last)
    print(
        f"{target}: {programs} programs and {cases} cases in {run.searching:.0f} CPU-seconds of"
        f" start-up and search, or {programs / run.searching:.2f} and {cases / run.searching:.0f}"
        f" in each. With the work on {run.findings} new findings, {programs / cpu:.2f} programs"
    )


def jobs() -> None:
    flags = "--target torch" + "".join(f" --op {op}" for op in EAGER_OPS)
    with tempfile.TemporaryDirectory() as folder:
        known = Path(shutil.copy(KNOWN, folder))
        accept_findings(f"{flags} --jobs 2 --max-time 60 --max-findings 100", known)
        one, two = (measure(f"{flags} --max-time 30 --jobs {n} --known {known}") for n in (1, 2))
    print(
        f"--jobs 2: {two.cores:.2f} cores busy, at {two.rate / one.rate:.0%} of --jobs 1's rate,"
        f" with {two.findings} and {one.findings} new findings"
    )


def memory() -> None:
    flags = "--target module:numpy --dtype float32 --dtype int32 --jobs 1 --max-time"
    short, long = (measure(f"{flags} {seconds}").peak_megabytes for seconds in (10, 100))
    print(f"the driver's peak: {short:.0f} MB in 10 s, and {long:.0f} MB in 100 s")


def start() -> None:
    command = [sys.executable, "-X", "importtime", "-m", "fuzzspec", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    print(f"--help imports: {[name for name in ('numpy', 'hypothesis') if name in imports]}")


def draws() -> None:
    count, strategy = 1000, cases("tensordot")
    began, draw = time.process_time(), seeded("1")
    for _ in range(count):
        draw(strategy)
    unrecorded = time.process_time() - began
    quick = settings(max_examples=count, database=None, suppress_health_check=list(HealthCheck))
    quick(given(strategy)(lambda case: None))()
    ratio = (time.process_time() - began - unrecorded) / unrecorded
    print(f"a draw under @given costs {ratio:.0f} times one in the search")


PARTS = {
    "eager": eager,
    "eager-known": eager_known,
    "first-release": first_release,
    "many-known": many_known,
    "inductor": lambda: compiled("torch:compile"),
    "numba": lambda: compiled("pytensor:numba@3.4.1", f"--known {KNOWN}"),
    "jobs": jobs,
    "memory": memory,
    "start": start,
    "draws": draws,
    "deadline": punctuality.deadline,
    "breadth": punctuality.breadth,
    "faults": lambda: faults.print_table(runs=3),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    for part in parser.parse_args().parts or PARTS:
        PARTS[part]()
        sys.stdout.flush()
