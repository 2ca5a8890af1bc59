"""Results in the terminal: a line for each cause, and details for the worst few."""

from collections.abc import Iterable
from pathlib import Path

from rich.console import Console
from rich.text import Text

from fuzzspec.model.plain_text import printable
from fuzzspec.model.report import SEVERITIES, Finding, Report, TargetReport
from fuzzspec.output import text
from fuzzspec.targets.environments import needs_building
from fuzzspec.targets.registry import target_for
from fuzzspec.targets.spec import TargetSpec

STYLES = {"new": "bold red", "unconfirmed": "yellow", "known": "dim", "fixed": "green"}
DETAILED = 3
MOST_LINES = 64  # Of causes. Nobody reads more in a terminal.
LOG_WIDTH = 180
SHORTEST_CUT = 140  # A narrower terminal wraps a cause's line, rather than lose its message.


def make_console(*, stderr: bool = False) -> Console:
    """A framework's text is no markup, and is never wrapped to the start of a line."""
    console = Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)
    if not console.is_terminal:
        console.width = LOG_WIDTH
    return console


def warn(message: str) -> None:
    make_console(stderr=True).print(f"fuzzspec: warning: {printable(message)}", style="yellow")


def announce_environments(specs: Iterable[TargetSpec]) -> None:
    for spec in specs:
        if needs_building(target_for(spec)):
            line = f"Building an environment for {spec.text}, which later runs will reuse"
            make_console(stderr=True).print(line)


def print_finding(console: Console, finding: Finding, out: Path) -> None:
    console.print()
    console.print(_heading(finding), f"(severity {finding.severity})")
    console.print(f"  {text.title(finding)}", style="bold")
    for label, value in [*text.details(finding), ("Repro", str(out / finding.repro))]:
        console.print(Text.assemble((f"  {label:<9}", "dim"), value))


def print_report(report: Report, out: Path) -> None:
    console, causes = make_console(), text.causes(report)
    new = [group for group in causes if group[0].status == "new"]
    if len(new) > 1 or (new and len(new[0]) > 1):
        _print_causes(console, new)
    for group in new[:DETAILED]:
        print_finding(console, group[0], out)
    if others := [group for group in causes[len(new) :] if group[0].status != "inherited"]:
        console.print()
        for group in others:
            _print_line(console, group)
    console.print()
    width = max((len(target.target) for target in report.targets), default=0)
    for target in report.targets:
        console.print(f"{target.target:<{width}}  {_coverage(report, target)}")
    for note in text.known_hits(report) + text.inherited(report) + report.notes:
        console.print(printable(note))
    console.print(f"\n{text.headline(report)}.", style=f"bold {text.colour(report)}")
    if new:
        console.print('Keep them from failing later runs: fuzzspec accept ID|--all --reason "..."')
    console.print(f"Report: {out / 'report.html'} and {out / 'report.json'}")


def _print_causes(console: Console, groups: list[list[Finding]]) -> None:
    width, severity = max(len(group[0].id) for group in groups), None
    for group in groups[:MOST_LINES]:
        if group[0].severity != severity:
            severity = group[0].severity
            console.print(f"Severity {severity}: {SEVERITIES[severity]}", style="bold")
        _print_line(console, group, min(width, 36))
    if len(groups) > MOST_LINES:
        console.print(
            f"The report has {len(groups) - MOST_LINES} more causes, none worse than these."
        )


def _print_line(console: Console, group: list[Finding], width: int = 0) -> None:
    first = group[0]
    words = {
        "known": printable(first.reason),
        "fixed": "its case now passes, so it can leave the known findings",
    }.get(first.status, text.group_title(group))
    line = Text.assemble(_heading(first), " " * (width - len(first.id)), "  ", words)
    line.truncate(max(console.width, SHORTEST_CUT), overflow="ellipsis")
    console.print(line)


def _heading(finding: Finding) -> Text:
    return Text.assemble(
        (finding.status.upper(), STYLES[finding.status]), " ", printable(finding.id)
    )


def _coverage(report: Report, target: TargetReport) -> str:
    if target.unavailable:
        return printable(f"cannot run: {target.unavailable}")
    rows = [row for row in report.coverage if row.target == target.target]
    empty = [row.op for row in rows if not row.cases]
    cases, programs = sum(row.cases for row in rows), sum(row.programs for row in rows)
    parts = [
        f"{cases:,} cases of {programs:,} programs in {len(rows) - len(empty)} of {len(rows)} ops"
    ]
    if unchecked := sum(sum(row.not_checked.values()) for row in rows):
        parts.append(f"{unchecked:,} not checked")
    if fallbacks := sum(sum(row.fallbacks.values()) for row in rows):
        parts.append(f"{fallbacks:,} ran partly on another backend")
    if empty:
        parts.append(f"none in {text.listed(empty)}")
    return "; ".join(parts)
