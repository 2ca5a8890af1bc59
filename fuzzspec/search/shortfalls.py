"""What a run that has ended says about the work that it did not get to."""

import math

from fuzzspec.execution.job import Job
from fuzzspec.identity.ids import is_provisional
from fuzzspec.model.report import Report
from fuzzspec.search.backlog import Backlog
from fuzzspec.search.calling import CUT_OFF
from fuzzspec.search.schedule import Lane, Schedule

NO_TIME_TO_START = "the deadline came before it had started"
NOT_REACHED = "not reached before the search ended"


def count_toward_limit(report: Report, job: Job) -> int:
    """Bugs in the steps that feed an op must not use up what was asked for that op."""
    return sum(f.op in job.ops or not job.ops_were_named for f in report.with_status("new"))


def record_shortfalls(
    report: Report, schedule: Schedule, backlog: Backlog, all_targets_needed: bool
) -> None:
    clock, budget = schedule.clock, schedule.budget
    for lane in schedule.lanes:
        if not lane.coverage.cases and not lane.coverage.not_checked:
            lane.coverage.not_checked[NOT_REACHED] = 0
    found_enough = (
        bool(schedule.lanes)
        and count_toward_limit(report, schedule.lanes[0].job) >= budget.findings
    )
    if (undone := backlog.undone()) and not (found_enough and clock.left() > 0):
        report.notes.append(f"Time ran out: {'; '.join(undone)}.")
    if report.state != "finished":
        return
    if clock.search_left() <= 0 and schedule.fraction() < 0.95:
        of = f" of {budget.seconds:g}" * (budget.seconds < math.inf)
        report.notes.append(
            f"The deadline ended the search after {clock.searched:.0f}{of} seconds."
        )
    if found_enough:
        return
    for target in report.targets:
        if target.unavailable and all_targets_needed:
            report.unfinished.append(f"{target.target} did not run: {target.unavailable}")
    if budget.examples:
        report.unfinished += _never_compared(report, schedule.lanes)
    report.unfinished += [
        f"Time ran out before a failure of {finding.op} on {finding.target} could be confirmed"
        for finding in report.with_status("unconfirmed")
        if is_provisional(finding.id)
    ]


def _never_compared(report: Report, lanes: list[Lane]) -> list[str]:
    # The case of a known hang was compared, and the search then keeps away from all like it.
    replayed = {(f.target, f.op) for f in report.with_status("known") if f.kind == "hang"}
    empty = [x for x in lanes if not x.coverage.cases and x.key not in replayed]
    missed: dict[tuple[str, str], list[str]] = {}
    for lane in empty:
        if lane.job.ops_were_named and not lane.lacks:
            missed.setdefault((lane.coverage.target, _reason(lane)), []).append(lane.coverage.op)
    lines = [f"{', '.join(ops)} on {target}: {why}" for (target, why), ops in missed.items()]
    if len(empty) == len(lanes) and not report.with_status("new"):
        whys = [*lines, *map(_reason, lanes), *(target.unavailable for target in report.targets)]
        return [f"Nothing was checked: {whys[0]}"]
    return [f"Never compared: {line}" for line in lines]


def _reason(lane: Lane) -> str:
    """A call that was cut off is the cause, however many other cases were left out before it."""
    reasons = lane.coverage.not_checked
    return CUT_OFF if CUT_OFF in reasons else max(reasons, key=reasons.__getitem__)
