"""What a run is doing, on standard error."""

import threading
import time

from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.table import Column

from fuzzspec.model.report import Report
from fuzzspec.output.terminal import make_console
from fuzzspec.search.events import Activity, Event, Searched

LOG_SECONDS = 30


class LiveProgress:
    """A bar in a terminal. In a log, a line now and then, and one when shrinking first starts."""

    def __init__(self) -> None:
        self._console = make_console(stderr=True)
        words = Column(no_wrap=True, overflow="ellipsis", ratio=1)
        self._bar = Progress(
            SpinnerColumn(),
            BarColumn(12),
            TimeElapsedColumn(),
            TextColumn("{task.description}", markup=False, table_column=words),
            console=self._console,
            transient=True,
            expand=True,
            refresh_per_second=4,
        )
        self._task = self._bar.add_task("", total=1)
        self._began, self._over = time.monotonic(), threading.Event()
        self._state, self._fraction, self._has_shrunk = "starting", 0.0, False

    def __enter__(self) -> "LiveProgress":
        if self._console.is_terminal:
            self._bar.start()
        else:
            threading.Thread(target=self._keep_logging, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        if self._console.is_terminal:
            self._bar.stop()

    def show(self, event: Event, report: Report) -> None:
        if isinstance(event, Searched):
            self._fraction = event.fraction
        elif isinstance(event, Activity) and event.texts:
            new = len(report.with_status("new"))
            self._state = f"{report.cases:,} cases, {new} new; {'; '.join(event.texts)}"
            first = not self._has_shrunk and any("shrinking" in text for text in event.texts)
            self._has_shrunk |= first
            if self._console.is_terminal:
                done = min(self._fraction, 0.999)
                self._bar.update(self._task, description=self._state, completed=done, refresh=first)
            elif first:
                self._log()

    def _keep_logging(self) -> None:
        while not self._over.wait(LOG_SECONDS):
            self._log()

    def _log(self) -> None:
        seconds = time.monotonic() - self._began
        self._console.print(f"{seconds:.0f} s, {self._fraction:.0%} searched: {self._state}")
