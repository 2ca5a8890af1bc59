"""Bringing a failure back: in a fresh worker, by repeating it, or after earlier calls."""

import math
from collections.abc import Callable

from msgspec.structs import replace

from fuzzspec.execution.case_runner import CaseRunner, OutOfBudget
from fuzzspec.model.case import Case

STEADY_RUNS = 8
FRESH_RUNS = 3
FLAKY_RUNS = 200
MOST_REPEATS = 2000
CHANCE_OF_A_MISS = 1e-4


def confirm(runner: CaseRunner, case: Case) -> float:
    """The share of calls that fail, or 0. It sets the runner up to see the failure each time."""
    runner.repeats, runner.isolated = 1, False
    first = runner.run(case, fresh=True)
    failure = first[0].failure if first else None
    if failure is None:
        return _flaky_rate(runner, case)
    runner.symptom = failure.symptom  # Stray memory can crash one process and mislead the next.
    if failure.kind == "hang":
        return 1.0
    if failure.kind != "crash" and not case.earlier:
        runs = 1 if failure.kind == "exception" else STEADY_RUNS
        if all(map(runner.shows, runner.run(case, repeats=runs))):
            return 1.0
    if all(runner.showing(case) for _ in range(FRESH_RUNS)):
        runner.isolated = failure.kind != "crash" or bool(case.earlier)
        return 1.0
    return _flaky_rate(runner, case, seen=1)


def _flaky_rate(runner: CaseRunner, case: Case, seen: int = 0) -> float:
    outcomes = runner.run(case, repeats=FLAKY_RUNS)
    failures = [outcome.failure for outcome in outcomes if outcome.failure]
    if failures and not any(map(runner.shows, outcomes)):
        runner.symptom = failures[0].symptom
    rate = (seen + sum(map(runner.shows, outcomes))) / (1 + len(outcomes))
    if rate:
        enough = math.log(CHANCE_OF_A_MISS) / math.log(1 - min(rate, 0.5))
        runner.repeats = min(math.ceil(enough), MOST_REPEATS)
    return rate


def with_history(
    runner: CaseRunner, case: Case, history: Callable[[int], list[Case]]
) -> Case | None:
    """The case with the fewest earlier calls that bring its failure back.

    `history` gives at least that many of the latest calls, or all of them.
    """
    runner.repeats, runner.isolated = 1, True
    wanted, earlier = 16, history(16)
    try:
        while not runner.fails(replace(case, earlier=tuple(earlier[-wanted:]))):
            if len(earlier) < wanted:
                return None
            wanted *= 8
            earlier = history(wanted)
    except OutOfBudget:
        return None
    return _fewest(runner, replace(case, earlier=tuple(earlier[-wanted:])))


def _fewest(runner: CaseRunner, case: Case) -> Case:
    chunk = len(case.earlier)
    try:
        while chunk > 1:
            chunk, start = (chunk + 1) // 2, 0
            while start < len(case.earlier):
                shorter = replace(
                    case, earlier=case.earlier[:start] + case.earlier[start + chunk :]
                )
                if runner.fails(shorter):
                    case = shorter
                else:
                    start += chunk
    except OutOfBudget:
        pass
    return case
