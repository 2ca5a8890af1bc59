"""report.json."""

from pathlib import Path

import msgspec

from fuzzspec.errors import UsageError
from fuzzspec.model.report import Report
from fuzzspec.model.step import Step
from fuzzspec.program.validation import step_from, validate
from fuzzspec.store.files import about, read_text, require_format

REPORT = "report.json"
SHRUNK = "shrunk"  # The folder of `fuzzspec shrink`, inside that of a run.
MOST_REPORT_BYTES = 256 << 20


def report_text(report: Report) -> str:
    text = msgspec.json.encode(report, enc_hook=Step.fields)
    return msgspec.json.format(text, indent=1).decode() + "\n"


def load_report(folder: Path) -> Report:
    path = folder / REPORT
    if not path.exists():
        raise UsageError(f"There is no {path}. Run fuzzspec first, or name the run's --out.")
    with about(path):
        data = msgspec.json.decode(read_text(path, MOST_REPORT_BYTES), type=dict)
        require_format(data.get("format"))
        report = msgspec.convert(data, Report, dec_hook=step_from)
        for finding in report.findings:
            validate(finding.case)
    return report
