"""Findings and coverage in plain words, shared by every output."""

import math
from collections import Counter

from fuzzspec.model.plain_text import printable
from fuzzspec.model.report import STATUSES, Coverage, Finding, Report

ENDINGS = {"running": " so far", "interrupted": ", when interrupted", "failed": ", when it failed"}
MOST_NAMED = 8
NOT_SHRUNK = "Not fully. A later run takes it up from the corpus."


def title(finding: Finding) -> str:
    return printable(f"{finding.op} on {finding.target}: {finding.message}")


def details(finding: Finding) -> list[tuple[str, str]]:
    backends = "; ".join(f"{name} {answer}" for name, answer in finding.backends.items())
    rows = [
        ("Case", finding.call),
        ("When", " ".join(finding.explanation)),
        ("Shrunk", NOT_SHRUNK if not finding.shrunk and finding.status == "new" else ""),
        ("Passes", finding.nearest_passing),
        ("Backends", backends),
        ("Baseline", finding.baseline),
        ("Accepted", finding.reason),
    ]
    return [(label, printable(text)) for label, text in rows if text]


def finding_text(finding: Finding) -> str:
    rows = [f"  {label}: {text}" for label, text in details(finding)]
    return "\n".join([f"{title(finding)} [{finding.id}]", *rows, "", finding.script])


def causes(report: Report) -> list[list[Finding]]:
    """The findings that are shown together: the new ones first, and of those the worst."""
    groups: dict[tuple[str, str], list[Finding]] = {}
    for finding in sorted(report.findings, key=lambda f: STATUSES.index(f.status)):
        # Each entry that can leave the known findings has to be named.
        label = finding.id if finding.status == "fixed" else finding.cause
        groups.setdefault((finding.status, label), []).append(finding)
    return list(groups.values())


def group_title(group: list[Finding]) -> str:
    ops, targets = dict.fromkeys(f.op for f in group), dict.fromkeys(f.target for f in group)
    return printable(f"{', '.join(ops)} on {', '.join(targets)}: {group[0].message}")


def headline(report: Report) -> str:
    counts = Counter(finding.status for finding in report.findings)
    new = f"{counts['new'] or 'No'} new finding{'s' * (counts['new'] != 1)}"
    distinct = len({finding.cause for finding in report.with_status("new")})
    if distinct < counts["new"]:
        new += f" of {distinct} cause{'s' * (distinct != 1)}"
    others = [f"{counts[status]} {status}" for status in STATUSES[1:] if counts[status]]
    ending = ENDINGS.get(report.state, ", with work left undone" * bool(report.unfinished))
    return f"{', '.join([new, *others])} in {report.cases:,} cases{ending} (seed {report.seed})"


def known_hits(report: Report) -> list[str]:
    hits = report.known_hits
    line = (
        f"Known findings were hit {hits.seen:,} times. Of {hits.examined:,} hits that were"
        f" examined, {hits.something_else:,} turned out to be something else."
    )
    return [line] * bool(hits.seen)


def inherited(report: Report) -> list[str]:
    """One line for each target, however many there are."""
    lines = []
    for target in report.targets:
        found = [f for f in report.with_status("inherited") if f.target == target.target]
        ops, count = sorted({f.op for f in found}), sum(f.sightings for f in found)
        line = f"{count:,} failures on {target.target} are inherited from {target.baseline}"
        lines += [printable(f"{line}, in {listed(ops)}.")] * bool(found)
    return lines


def listed(names: list[str]) -> str:
    more = f" and {len(names) - MOST_NAMED} others" * (len(names) > MOST_NAMED)
    return ", ".join(names[:MOST_NAMED]) + more


def colour(report: Report) -> str:
    if report.with_status("new"):
        return "red"
    return "green" if report.state == "finished" and not report.unfinished else "yellow"


def gaps_of(coverage: Coverage) -> list[str]:
    """What was left out of one op on one target, and how often."""
    weak = {
        "compared under a bound as large as the values": coverage.weak,
        "compared in part, as some elements could overflow": coverage.partly_judged,
    }
    counts = {**coverage.not_checked, **coverage.fallbacks, **{k: n for k, n in weak.items() if n}}
    return [printable(f"{reason} ({n:,})" if n else reason) for reason, n in counts.items()]


def not_checked(report: Report) -> list[tuple[str, list[str]]]:
    """For each target, what the run did not check and why."""
    sections = []
    for target in report.targets:
        lines = [f"cannot run: {target.unavailable}"] if target.unavailable else list(target.gaps)
        rows = [row for row in report.coverage if row.target == target.target]
        totals: Counter[str] = Counter()
        for row in rows:
            totals.update({**row.not_checked, **row.fallbacks})
        for reason, count in sorted(totals.items(), key=lambda pair: -(pair[1] or math.inf)):
            ops = [row.op for row in rows if reason in row.not_checked or reason in row.fallbacks]
            where = ", ".join(ops) if len(ops) <= 4 or not count else f"{len(ops)} ops"
            lines.append(f"{reason} ({f'{count:,} in ' * bool(count)}{where})")
        if weak := sum(row.weak for row in rows):
            lines.append(f"{weak:,} cases were compared under a bound as large as their values")
        if lines:
            sections.append((target.target, [printable(line) for line in lines]))
    return sections


def grid(report: Report) -> tuple[list[str], dict[str, list[Coverage]]]:
    """The targets that ran, and for each op its coverage on each of them."""
    rows: dict[str, list[Coverage]] = {}
    for coverage in report.coverage:
        rows.setdefault(coverage.op, []).append(coverage)
    return [target.target for target in report.targets if not target.unavailable], rows


def findings_in(report: Report, coverage: Coverage, status: str) -> list[Finding]:
    key = coverage.target, coverage.op, status
    return [f for f in report.findings if (f.target, f.op, f.status) == key]
