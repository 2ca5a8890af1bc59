"""Progress and results in the terminal."""

import time
from collections.abc import Iterable
from pathlib import Path

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.table import Column, Table
from rich.text import Text

from fuzzspec.model.describe import printable
from fuzzspec.model.report import Finding, Report
from fuzzspec.output import text
from fuzzspec.search.events import Activity, Event, Found, Searched
from fuzzspec.targets.environments import needs_building
from fuzzspec.targets.registry import target_for
from fuzzspec.targets.spec import TargetSpec

STYLES = {"new": "bold red", "unconfirmed": "yellow", "known": "dim", "fixed": "green"}
LOG_SECONDS = 30


def make_console(*, stderr: bool = False) -> Console:
    """Without markup, so that a framework's brackets stay text."""
    console = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = max(console.width, 120)
    return console


def announce_environments(specs: Iterable[TargetSpec]) -> None:
    for spec in specs:
        if needs_building(target_for(spec)):
            line = f"Building an environment for {spec.text}, which later runs will reuse"
            make_console(stderr=True).print(line)


class LiveProgress:
    """A bar in a terminal, and a line now and then in a log."""

    def __init__(self) -> None:
        self._console = make_console(stderr=True)
        self._progress = Progress(
            SpinnerColumn(),
            BarColumn(20),
            TimeElapsedColumn(),
            TextColumn("{task.fields[counts]}  {task.description}", markup=False),
            console=self._console,
            transient=True,
            refresh_per_second=4,
            disable=not self._console.is_terminal,
        )
        self._task = self._progress.add_task("", total=1, counts="")
        self._logged = time.monotonic()

    def __enter__(self) -> "LiveProgress":
        self._progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._console.is_terminal:
            self._progress.stop()

    def show(self, event: Event, report: Report) -> None:
        if isinstance(event, Activity):
            self._progress.update(self._task, description=event.text)
        elif isinstance(event, Found) and event.finding.status == "new":
            self._console.print(f"found {event.finding.id}", style="red")
        elif isinstance(event, Searched):
            counts = f"{report.cases:,} cases, {len(report.with_status('new'))} new"
            self._progress.update(self._task, completed=min(event.fraction, 0.999), counts=counts)
            if not self._console.is_terminal and time.monotonic() - self._logged > LOG_SECONDS:
                self._logged = time.monotonic()
                self._console.print(f"{event.fraction:.0%}: {counts}")


def print_finding(console: Console, finding: Finding, out: Path) -> None:
    heading = Text.assemble((finding.status.upper(), STYLES[finding.status]), " ", finding.id)
    if finding.status in ("known", "fixed"):
        hint = "its case now passes, so it can leave the known findings"
        console.print(heading, printable(finding.reason) if finding.status == "known" else hint)
        return
    console.print(Padding(heading, (1, 0, 0, 0), expand=False))
    console.print(f"  {text.title(finding)}", style="bold", soft_wrap=True)
    for label, value in [*text.details(finding), ("Repro", str(out / finding.repro))]:
        console.print(Text.assemble((f"  {label:<9}", "dim"), value), soft_wrap=True)


def print_report(report: Report, out: Path) -> None:
    console = make_console()
    for finding in text.ordered_findings(report):
        print_finding(console, finding, out)
    if report.coverage:
        console.print(_coverage_table(report))
    for target, lines in text.not_checked(report):
        console.print(f"Not checked on {target}", style="bold")
        for line in lines:
            console.print(f"  {line}", style="dim", soft_wrap=True)
    for note in report.notes:
        console.print(printable(note), soft_wrap=True)
    new = report.with_status("new")
    console.print(f"\n{text.headline(report)}.", style="bold red" if new else "bold green")
    if new:
        console.print('Keep one from failing later runs: fuzzspec accept ID --reason "..."')
    console.print(f"Report: {out / 'report.html'} and {out / 'report.json'}", soft_wrap=True)


def _coverage_table(report: Report) -> Table:
    targets, rows = text.grid(report)
    columns = [Column(Text(target), justify="right", overflow="fold") for target in targets]
    table = Table("Cases compared", *columns, box=box.SIMPLE_HEAD)
    for op, coverages in rows.items():
        styles = ["red" * bool(text.findings_in(report, row, "new")) for row in coverages]
        cells = [f"{row.cases:,}" if row.cases else "-" for row in coverages]
        table.add_row(op, *map(Text, cells, styles))
    table.add_row()
    ran = [target for target in report.targets if not target.unavailable]
    for kind in max((target.kinds for target in ran), key=len):
        table.add_row(kind, *(f"{target.kinds.get(kind, 0):,}" for target in ran), style="dim")
    return table
