"""`fuzzspec accept`, `repro` and `replay`: the commands that start from a finding."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from rich import box
from rich.table import Table
from rich.text import Text

from fuzzspec.errors import TargetUnavailable, UsageError, unknown_name
from fuzzspec.execution.pools import perform
from fuzzspec.execution.started import StartedTargets
from fuzzspec.model.describe import describe, printable
from fuzzspec.model.report import Finding, KnownFinding
from fuzzspec.output.markdown import finding_markdown
from fuzzspec.output.pytest_file import pytest_file
from fuzzspec.output.terminal import announce_environments, make_console
from fuzzspec.store.cases import load_case
from fuzzspec.store.files import write_text
from fuzzspec.store.known import accept, load_known
from fuzzspec.store.reports import REPORT, load_report
from fuzzspec.store.settings import Settings
from fuzzspec.triage.replay import Recheck, restate

FORMATS: dict[str, Any] = {
    "script": lambda finding: finding.script,
    "pytest": pytest_file,
    "markdown": finding_markdown,
}


def accept_findings(settings: Settings, names: list[str], reason: str) -> int:
    if not reason.strip():
        raise UsageError("Give a --reason: it tells the next reader why the finding may stay.")
    listed = load_report(Path(settings.out)).findings
    chosen = {finding.id: finding for finding in (_named(name, listed) for name in names)}
    for finding in chosen.values():
        if finding.status in ("unconfirmed", "fixed"):
            raise UsageError(f"{finding.id} is {finding.status}, so it fails no run as it is.")
    accept(Path(settings.known), list(chosen.values()), reason)
    print(f"Accepted {', '.join(chosen)} in {settings.known}.")
    return 0


def write_repro(
    settings: Settings, name: str, targets: list[str], format: str, output: Path | None
) -> int:
    found: Any = _look_up(settings, name)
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
    found = _look_up(settings, name)
    table = Table("Target", "Release", "Shows", "What happens", box=box.SIMPLE_HEAD)
    answers = []
    for target, result in _restated(settings, found, targets):
        finding = result.finding
        answers.append("not run" if not finding else "no" if finding.status == "fixed" else "yes")
        what = finding.message if finding else result.unchecked
        cells = (target, finding.version if finding else "", answers[-1], what)
        table.add_row(*(Text(printable(cell), overflow="fold") for cell in cells))
    console = make_console()
    console.print(describe(found.case), soft_wrap=True)
    console.print(table)
    if "yes" in answers:
        return 1
    named = targets or found.target or settings.target
    return 2 if "no" not in answers or (named and "not run" in answers) else 0


def _named(name: str, listed: list[Any]) -> Any:
    for finding in listed:
        if finding.id.lower() == name.strip().lower():
            return finding
    if not listed:
        raise UsageError(f"Unknown finding {name!r}. The report lists none.")
    raise unknown_name("finding", name, [finding.id for finding in listed])


def _look_up(settings: Settings, name: str) -> Finding | KnownFinding:
    """A case in a file, a finding of the last run, or a known finding."""
    if name.lower().endswith(".json") or Path(name).is_file():
        case = load_case(Path(name))
        return KnownFinding(id="case", target="", reason="", kind="value", case=case, conditions=[])
    out, known = Path(settings.out), load_known(Path(settings.known))
    reported = load_report(out).findings if (out / REPORT).exists() or not known else []
    return _named(name, [*reported, *known])


def _restated(
    settings: Settings, found: Finding | KnownFinding, targets: list[str]
) -> Iterator[tuple[str, Recheck]]:
    settings = replace(
        settings, target=targets or ([found.target] if found.target else settings.target)
    )
    with closing(StartedTargets()) as started:
        for job in settings.make_jobs():
            announce_environments([job.spec])
            result, _ = perform(started, restate, job, found)
            unavailable = isinstance(result, TargetUnavailable)
            yield job.spec.text, Recheck(unchecked=str(result)) if unavailable else result
