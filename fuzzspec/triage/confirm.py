"""Bringing a failure back: in a fresh worker, by repeating it, or after earlier calls."""

import math
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from fuzzspec.execution.case_runner import CaseRunner
from fuzzspec.execution.outcome import Outcome
from fuzzspec.model.case import Case

LatestCalls = Callable[[int], list[Case]]  # At least that many of a worker's calls, or all.
STEADY_RUNS = 8
FRESH_RUNS = 3
FLAKY_RUNS = 200
MOST_REPEATS = 2000
CHANCE_OF_A_MISS = 1e-4


def confirm(runner: CaseRunner, case: Case) -> Outcome | None:
    """The failure, if it comes back. It sets the study up to see the failure each time."""
    study = runner.study
    study.repeats, study.isolated = 1, False
    first = next(iter(runner.run(case, fresh=True)), None)
    if first is None or first.failure is None:
        return _flaky(runner, case)
    failure = first.failure
    study.symptom = failure.symptom  # Stray memory can crash one process and mislead the next.
    if failure.kind == "hang":
        return first
    if failure.kind != "crash" and not case.earlier:
        runs = 1 if failure.kind == "exception" else STEADY_RUNS
        if all(map(runner.shows, runner.run(case, repeats=runs))):
            return first
    if all(runner.showing(case) for _ in range(FRESH_RUNS)):
        study.isolated = failure.kind != "crash" or bool(case.earlier)
        return first
    return _flaky(runner, case, first)


def _flaky(runner: CaseRunner, case: Case, seen: Outcome | None = None) -> Outcome | None:
    outcomes = [*filter(None, [seen]), *runner.run(case, repeats=FLAKY_RUNS)]
    failures = [outcome.failure for outcome in outcomes if outcome.failure]
    if not failures:
        return None
    if not any(map(runner.shows, outcomes)):
        runner.study.symptom = failures[0].symptom
    showing = list(filter(runner.shows, outcomes))
    rate = len(showing) / (len(outcomes) + (seen is None))
    enough = math.log(CHANCE_OF_A_MISS) / math.log(1 - min(rate, 0.5))
    runner.study.repeats = min(math.ceil(enough), MOST_REPEATS)
    return showing[0]


def with_history(runner: CaseRunner, case: Case, latest_calls: LatestCalls) -> Case | None:
    """The case after enough of the calls before it to bring its failure back."""
    runner.study.repeats, runner.study.isolated = 1, True
    wanted = 16
    while True:
        earlier = latest_calls(wanted)
        recalled = replace(case, earlier=tuple(earlier[-wanted:]))
        if runner.fails(recalled):
            return recalled
        if len(earlier) < wanted:
            return None
        wanted *= 8


def with_fewer_earlier_calls(runner: CaseRunner, case: Case) -> Iterator[Case]:
    """Ever fewer, so that the caller keeps the last when time ends."""
    chunk = len(case.earlier)
    while chunk > 1:
        chunk, start = (chunk + 1) // 2, 0
        while start < len(case.earlier):
            shorter = replace(case, earlier=case.earlier[:start] + case.earlier[start + chunk :])
            if runner.fails(shorter):
                yield (case := shorter)
            else:
                start += chunk
