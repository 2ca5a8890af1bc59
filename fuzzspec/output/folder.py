"""The --out folder. It replaces and deletes only what fuzzspec wrote."""

import contextlib
import fcntl
import itertools
import time
from pathlib import Path

from msgspec.structs import replace

from fuzzspec.errors import UsageError
from fuzzspec.model.report import Finding, Report
from fuzzspec.output.junit import junit_xml
from fuzzspec.output.markdown import summary_markdown
from fuzzspec.output.page import report_html
from fuzzspec.store.files import about, write_text
from fuzzspec.store.reports import REPORT, load_report, report_text

# Each file, with the words near its start that show it to be ours. They are written in this order,
# so a run that is killed never leaves a report.json with worse news than CI's own files have.
FILES = {
    "junit.xml": (junit_xml, '<testsuites name="fuzzspec"'),
    "summary.md": (summary_markdown, "# fuzzspec: "),
    "report.html": (report_html, '<meta name="generator" content="fuzzspec">'),
    REPORT: (report_text, '"fuzzspec":'),
}
SECONDS_BETWEEN_WRITES = 2
MOST_TIME_WRITING = 0.05  # As a share of the run.


class OutFolder:
    """One run has it at a time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._written_at = self._cost = 0.0
        with about(path):
            path.mkdir(parents=True, exist_ok=True)
            for name, (_, mark) in FILES.items():
                if (path / name).exists() and mark.encode() not in (path / name).read_bytes()[:400]:
                    raise UsageError(f"fuzzspec did not write its {name}. Choose another --out.")
            self._lock = (path / ".lock").open("a")
            try:
                fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                self.close()
                raise UsageError("another run is writing there. Choose another --out.") from None
        self._before: dict[str, bytes | None] = {}
        self._ours: dict[str, str] = {}  # What fuzzspec last wrote to each repro file.
        with contextlib.suppress(UsageError):  # Without a report, no repro is known as ours.
            self._ours = {
                f"repros/{Path(f.repro).name}": f.script for f in load_report(path).findings
            }

    def close(self) -> None:
        self._lock.close()

    def begin(self, report: Report) -> None:
        """From here on, nothing in the folder can be taken for this run's verdict."""
        with about(self.path):
            self._before = {name: self._content(name) for name in [*self._ours, *FILES]}
        self.write(report)
        self._written_at = 0.0

    def restore(self) -> None:
        """For a run that could not begin: the last run's findings may still be wanted."""
        for name, content in self._before.items():
            if content is None:
                (self.path / name).unlink(missing_ok=True)
            elif content != self._content(name):
                write_text(self.path / name, content.decode())

    def write_if_due(self, report: Report, seconds: float = SECONDS_BETWEEN_WRITES) -> None:
        if time.monotonic() - self._written_at >= max(seconds, self._cost / MOST_TIME_WRITING):
            self.write(report)

    def write(self, report: Report) -> Report:
        """Return the report as it was written, with the paths that its repros got."""
        began = time.monotonic()
        scripts: dict[str, str] = {}
        with about(self.path):
            report = replace(report, findings=[self._placed(f, scripts) for f in report.findings])
            for name, (content, _) in FILES.items():
                write_text(self.path / name, content(report))
            for name in self._ours.keys() - scripts.keys():
                if self._content(name) == self._ours[name].encode():
                    (self.path / name).unlink()
        self._ours, self._written_at = scripts, time.monotonic()
        self._cost = self._written_at - began
        return report

    def _placed(self, finding: Finding, scripts: dict[str, str]) -> Finding:
        """A repro that someone has edited stays, and the new one goes beside it."""
        stem = finding.repro.removesuffix(".py")
        for name in itertools.chain(
            [finding.repro], (f"{stem}_v{n}.py" for n in itertools.count(2))
        ):
            present, ours = self._content(name), self._ours.get(name, finding.script)
            if name not in scripts and present in (None, ours.encode(), finding.script.encode()):
                break
        if present != finding.script.encode():
            write_text(self.path / name, finding.script)
        scripts[name] = self._ours[name] = finding.script
        return replace(finding, repro=name)

    def _content(self, name: str) -> bytes | None:
        path = self.path / name
        return path.read_bytes() if path.is_file() else None
