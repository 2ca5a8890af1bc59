"""The --out folder. It replaces and deletes only what fuzzspec wrote."""

import contextlib
import time
from pathlib import Path

from fuzzspec.errors import UsageError
from fuzzspec.model.report import Report
from fuzzspec.output.junit import junit_xml
from fuzzspec.output.markdown import summary_markdown
from fuzzspec.output.page import report_html
from fuzzspec.store.files import about, write_text
from fuzzspec.store.reports import REPORT, load_report, report_text

# Each file, with the words near its start that show it to be ours.
FILES = {
    REPORT: (report_text, '"fuzzspec":'),
    "junit.xml": (junit_xml, '<testsuites name="fuzzspec"'),
    "summary.md": (summary_markdown, "# fuzzspec: "),
    "report.html": (report_html, '<meta name="generator" content="fuzzspec">'),
}
SECONDS_BETWEEN_WRITES = 2


class OutFolder:
    def __init__(self, path: Path) -> None:
        self.path, self._written_at = path, 0.0
        with about(path):
            path.mkdir(parents=True, exist_ok=True)
            for name, (_, mark) in FILES.items():
                if (path / name).exists() and mark.encode() not in (path / name).read_bytes()[:400]:
                    raise UsageError(f"fuzzspec did not write its {name}. Choose another --out.")
        self._repros: dict[str, str] = {}
        with contextlib.suppress(
            UsageError
        ):  # Without a readable report, no repro is known as ours.
            earlier = load_report(path).findings
            self._repros = {f"repros/{Path(f.repro).name}": f.script for f in earlier}
        self._current: dict[str, str] = {}

    @property
    def is_written(self) -> bool:
        return self._written_at > 0

    def update(self, report: Report, *, now: bool = False) -> None:
        """Keep report.json and the repros up with a run that is going on."""
        if not now and time.monotonic() - self._written_at < SECONDS_BETWEEN_WRITES:
            return
        scripts = {finding.repro: finding.script for finding in report.findings}
        for name, script in scripts.items():
            if self._current.get(name) != script:
                write_text(self.path / name, script)
        write_text(self.path / REPORT, report_text(report))
        for name, script in self._repros.items():
            stale = self.path / name
            if name not in scripts and stale.is_file() and stale.read_bytes() == script.encode():
                stale.unlink()
        self._repros = self._current = scripts
        self._written_at = time.monotonic()

    def finish(self, report: Report) -> None:
        self.update(report, now=True)
        for name, (content, _) in FILES.items():
            if name != REPORT:
                write_text(self.path / name, content(report))
