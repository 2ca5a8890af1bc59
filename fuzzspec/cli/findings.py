"""`fuzzspec accept`, `repro` and `replay`: the commands that start from a finding."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from fuzzspec.errors import TargetUnavailable, UsageError, unknown_name
from fuzzspec.execution.pools import perform
from fuzzspec.execution.started import StartedTargets
from fuzzspec.identity.ids import is_provisional
from fuzzspec.model.plain_text import printable
from fuzzspec.model.report import Finding, KnownFinding
from fuzzspec.output.markdown import finding_markdown
from fuzzspec.output.pytest_file import pytest_file
from fuzzspec.output.terminal import announce_environments, make_console, warn
from fuzzspec.program.describe import describe
from fuzzspec.store.cases import load_case
from fuzzspec.store.files import write_text
from fuzzspec.store.known import accept, doubts_about, load_known
from fuzzspec.store.reports import REPORT, SHRUNK, load_report
from fuzzspec.store.settings import Settings
from fuzzspec.targets.spec import parse_spec
from fuzzspec.triage.replay import Recheck, restate
from fuzzspec.worker.deadline import Deadline

FORMATS: dict[str, Any] = {
    "script": lambda finding: finding.script,
    "pytest": pytest_file,
    "markdown": finding_markdown,
}


def accept_findings(settings: Settings, names: list[str], reason: str) -> int:
    if not reason.strip():
        raise UsageError("Give a --reason: it tells the next reader why the finding may stay.")
    report, path = load_report(Path(settings.out)), settings.known_file()
    chosen = [finding for name in names for finding in _named(name, report.findings)]
    for name in {finding.id for finding in chosen}:
        statuses = {finding.status for finding in chosen if finding.id == name}
        if statuses.isdisjoint(("new", "known")):
            raise UsageError(f"{name} is {statuses.pop()}, so it fails no run as it is.")
    chosen = [f for f in chosen if f.status in ("new", "known")] or report.with_status("new")
    if not chosen:
        print("The last run has no new finding to accept.")
        return 0
    accept(path, chosen, reason)
    ids = dict.fromkeys(finding.id for finding in chosen)
    print(printable(f"Accepted {', '.join(ids)} in {path}."))
    causes = {finding.cause for finding in chosen if finding.cause}
    alike = [f.id for f in report.with_status("new") if f.cause in causes and f.id not in ids]
    if alike:
        print(printable(f"Shown with it, and still new: {' '.join(dict.fromkeys(alike))}"))
    for name in filter(is_provisional, ids):
        warn(
            f"{name} has not been shrunk, so every run spends time on shrinking it. To end that,"
            " delete its entry, run again, and accept the shrunk finding."
        )
    return 0


def write_repro(
    settings: Settings, name: str, targets: list[str], format: str, output: Path | None
) -> int:
    found: Any = look_up(settings, name)
    if targets or not isinstance(found, Finding):
        if not targets and not found.target:
            raise UsageError("A case has no target of its own. Name one with --target.")
        ((target, result),) = _restated(settings, found, targets)
        if result.finding is None:
            raise UsageError(f"{name} cannot run on {target}: {result.unchecked}.")
        found = result.finding
        if found.status == "fixed":
            make_console(stderr=True).print(f"The case passes on {target}, and so will this repro.")
    if output:
        write_text(output, FORMATS[format](found))
    else:
        print(FORMATS[format](found), end="")
    return 0


def replay_finding(settings: Settings, name: str, targets: list[str]) -> int:
    found = look_up(settings, name)
    rows = [("Target", "Release", "Shows", "What happens")]
    for target, result in _restated(settings, found, targets):
        finding = result.finding
        answer = "not run" if not finding else "no" if finding.status == "fixed" else "yes"
        what = finding.message if finding else result.unchecked
        rows.append((target, printable(finding.version) if finding else "", answer, what))
    console, widths = make_console(), [max(len(row[at]) for row in rows) for at in range(3)]
    console.print(describe(found.case))
    for row in rows:
        line = "  ".join([*map(str.ljust, row, widths), printable(row[-1])])
        console.print(line, style="bold" if row is rows[0] else "")
    answers = [row[2] for row in rows[1:]]
    if "yes" in answers:
        return 1
    named = targets or found.target or settings.target
    return 2 if "no" not in answers or (named and "not run" in answers) else 0


def _named(name: str, listed: list[Any]) -> list[Any]:
    """One for each release that has it."""
    if found := [finding for finding in listed if finding.id.lower() == name.strip().lower()]:
        return found
    if not listed:
        raise UsageError(f"Unknown finding {name!r}. The report lists none.")
    raise unknown_name("finding", name, [finding.id for finding in listed])


def look_up(settings: Settings, name: str) -> Finding | KnownFinding:
    """A case in a file, a finding of the last run or shrink, or a known finding."""
    if name.lower().endswith(".json") or Path(name).is_file():
        case = load_case(Path(name))
        return KnownFinding(id="case", target="", reason="", kind="value", case=case, conditions=[])
    out, known = Path(settings.out), load_known(settings.known_file())
    for doubt in doubts_about(known, settings.known_file(), named=bool(settings.known)):
        warn(doubt)
    folders = [x for x in (out / SHRUNK, out) if (x / REPORT).exists()] or [out] * (not known)
    folders.sort(key=lambda x: (x / REPORT).exists() and -(x / REPORT).stat().st_mtime)
    reported = [finding for folder in folders for finding in load_report(folder).findings]
    return _named(name, [*reported, *known])[0]


def targets_for(settings: Settings, found: Finding | KnownFinding, targets: list[str]) -> list[str]:
    """Those that are named, or else the finding's own, or else those of the settings."""
    if not targets and found.target and (own := parse_spec(found.target)).path:
        if own.unversioned not in (parse_spec(name).unversioned for name in settings.target):
            raise UsageError(f"What is stored never makes a file run. Give --target {own.text}.")
        targets = [x for x in settings.target if parse_spec(x).unversioned == own.unversioned]
    return targets or ([found.target] if found.target else settings.target)


def _restated(
    settings: Settings, found: Finding | KnownFinding, targets: list[str]
) -> Iterator[tuple[str, Recheck]]:
    settings = replace(settings, target=targets_for(settings, found, targets))
    with closing(StartedTargets()) as started:
        for job in settings.jobs_for(found.case):
            announce_environments([job.spec])
            result, _ = perform(started, restate, job, Deadline(), found)
            unavailable = isinstance(result, TargetUnavailable)
            yield job.spec.text, Recheck(unchecked=str(result)) if unavailable else result
