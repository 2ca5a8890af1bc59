"""Markdown: the job summary, and a finding for a bug tracker."""

import html
import re

from fuzzspec.model.describe import printable
from fuzzspec.model.report import Finding, Report
from fuzzspec.output import text

REPROS_SHOWN = 30  # A GitHub job summary holds 1 MiB.
LONGEST_REPRO = 20_000


def escaped(words: str) -> str:
    return html.escape(re.sub(r"([\\`*_\[\]|#~$@!])", r"\\\1", printable(words)), quote=False)


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    code = printable(code.strip(), keep="\n")
    return f"{fence}{language}\n{code}\n{fence}"


def finding_markdown(finding: Finding, level: int = 1, *, with_repro: bool = True) -> str:
    rows = [*text.details(finding), ("Release", finding.version), ("Id", finding.id)]
    blocks = [
        f"{'#' * level} {escaped(text.title(finding))}",
        "\n".join(f"- **{label}:** {escaped(value)}" for label, value in rows if value),
        fenced(finding.script, "python") if with_repro else f"Repro: {escaped(finding.repro)}",
    ]
    if comparison := finding.comparison:
        blocks.append(fenced(f"expected:\n{comparison.expected}\nactual:\n{comparison.actual}"))
    if finding.printed and with_repro:
        blocks += ["The framework printed:", fenced(finding.printed)]
    return "\n\n".join(blocks) + "\n"


def summary_markdown(report: Report) -> str:
    blocks = [f"# fuzzspec: {text.headline(report)}"]
    findings = text.ordered_findings(report)
    for at, finding in enumerate(f for f in findings if f.status == "new"):
        shown = at < REPROS_SHOWN and len(finding.script) < LONGEST_REPRO
        blocks.append(finding_markdown(finding, 2, with_repro=shown).strip())
    others = [
        f"- **{f.status}** {escaped(f.id)}: {escaped(f.reason or text.title(f))}"
        for f in findings
        if f.status != "new"
    ]
    if others:
        blocks += ["## Other findings", "\n".join(others)]
    targets, rows = text.grid(report)
    table = [["Op", *map(escaped, targets)], ["---", *["--:"] * len(targets)]]
    table += [[escaped(op), *(f"{row.cases:,}" for row in cells)] for op, cells in rows.items()]
    blocks += ["## Cases compared", "\n".join(f"| {' | '.join(row)} |" for row in table)]
    gaps = [f"{target}: {line}" for target, lines in text.not_checked(report) for line in lines]
    blocks += ["## Not checked", "\n".join(f"- {escaped(gap)}" for gap in gaps + report.notes)]
    return "\n\n".join(blocks) + "\n"
