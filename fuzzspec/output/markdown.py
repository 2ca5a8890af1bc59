"""Markdown: the job summary, and a finding for a bug tracker."""

import html
import re

from fuzzspec.model.plain_text import printable
from fuzzspec.model.report import Finding, Report
from fuzzspec.output import text

DETAILED = 10  # A GitHub job summary holds 1 MiB.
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
    if (comparison := finding.comparison) and finding.kind != "dtype":  # The title says it all.
        blocks.append(fenced(f"expected:\n{comparison.expected}\nactual:\n{comparison.actual}"))
    if finding.printed and with_repro:
        blocks += ["The framework printed:", fenced(finding.printed)]
    return "\n\n".join(blocks) + "\n"


def summary_markdown(report: Report) -> str:
    blocks = [f"# fuzzspec: {text.headline(report)}"]
    blocks += [f"**{escaped(reason)}.**" for reason in report.unfinished]
    causes = text.causes(report)
    new = [group for group in causes if group[0].status == "new"]
    if new:
        rows = [
            [str(group[0].severity), escaped(text.group_title(group)), _ids(group)] for group in new
        ]
        blocks.append(_table(["Severity", "Cause", "Findings"], ["--:", "---", "---"], rows))
    for finding, *_ in new[:DETAILED]:
        shown = len(finding.script) < LONGEST_REPRO
        blocks.append(finding_markdown(finding, 2, with_repro=shown).strip())
    others = [
        f"- **{group[0].status}** {_ids(group)}: "
        + escaped(group[0].reason or text.group_title(group))
        for group in causes[len(new) :]
        if group[0].status != "inherited"
    ]
    if others:
        blocks += ["## Other findings", "\n".join(others)]
    blocks += [*text.known_hits(report), *map(escaped, text.inherited(report))]
    targets, grid = text.grid(report)
    rows = [[escaped(op), *(f"{row.cases:,}" for row in cells)] for op, cells in grid.items()]
    programs = [sum(row.programs for row in column) for column in zip(*grid.values(), strict=True)]
    rows.append(["Distinct programs", *(f"{count:,}" for count in programs)])
    heads, aligns = ["Op", *map(escaped, targets)], ["---", *["--:"] * len(targets)]
    blocks += ["## Cases compared", _table(heads, aligns, rows)]
    gaps = [f"{target}: {line}" for target, lines in text.not_checked(report) for line in lines]
    blocks += ["## Not checked", "\n".join(f"- {escaped(gap)}" for gap in gaps + report.notes)]
    return "\n\n".join(blocks) + "\n"


def _ids(group: list[Finding]) -> str:
    return escaped(", ".join(dict.fromkeys(finding.id for finding in group)))


def _table(heads: list[str], aligns: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [heads, aligns, *rows])
