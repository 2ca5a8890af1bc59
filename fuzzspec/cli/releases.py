"""`fuzzspec bisect` and `fuzzspec environments`."""

import json
from contextlib import closing
from dataclasses import replace
from datetime import datetime

import msgspec
from packaging.version import InvalidVersion, Version
from rich.filesize import decimal

from fuzzspec.cli.findings import look_up, targets_for
from fuzzspec.errors import TargetUnavailable, UsageError, unknown_name
from fuzzspec.execution.job import Job
from fuzzspec.execution.pools import perform
from fuzzspec.execution.started import StartedTargets
from fuzzspec.model.plain_text import printable
from fuzzspec.model.report import Finding, KnownFinding
from fuzzspec.output.terminal import announce_environments, make_console
from fuzzspec.store.settings import Settings
from fuzzspec.targets import environment_cache
from fuzzspec.targets.registry import target_for
from fuzzspec.targets.releases import releases_between
from fuzzspec.targets.spec import parse_spec
from fuzzspec.triage.bisection import Verdict, bisect, is_alike, verdict_on
from fuzzspec.worker.deadline import Deadline

LONGEST_REASON = 300


def bisect_finding(
    settings: Settings, name: str, targets: list[str], ends: list[str], as_json: bool
) -> int:
    oldest, newest = sorted(map(_version, ends))
    if oldest == newest:
        raise UsageError("--from and --to name the same release.")
    found = look_up(settings, name)
    targets = targets_for(settings, found, targets)
    if len(targets) != 1:
        raise UsageError("Name the one target to bisect, with --target.")
    (job,) = msgspec.structs.replace(settings, target=targets, python=[]).jobs_for(found.case)
    package = target_for(job.spec).package
    if not package:
        raise UsageError(f"{job.spec.text} has no releases. For its commits, use git bisect run.")
    releases = list(map(str, releases_between(package, oldest, newest)))
    change = bisect(releases, _Trials(job, found).fails)
    if as_json:
        print(json.dumps(change._asdict()))
        return 0
    before, after = sorted(change[:2], key=releases.index)
    between = releases[releases.index(before) + 1 : releases.index(after)]
    happened = "Brought in" if after == change.fails else "Fixed"
    print(f"{happened} by {package} {' or '.join([*between, after])}: ", end="")
    print(f"it passes on {change.passes}, and fails on {change.fails}.")
    if change.skipped:
        print(f"Skipped: {', '.join(change.skipped)}.")
    return 0


def _version(text: str) -> Version:
    try:
        return Version(text)
    except InvalidVersion:
        raise UsageError(f"{text!r} is no version. Write one such as 2.35.1.") from None


class _Trials:
    def __init__(self, job: Job, found: Finding | KnownFinding) -> None:
        self.job, self.found = job, found
        # Another framework fails in its own words. A bare case fails as it is first seen to.
        own = found.target and parse_spec(found.target).unversioned == job.spec.unversioned
        self.symptom = found.conditions[0].symptom if own and found.conditions else ""

    def fails(self, release: str) -> bool | None:
        fails, message, symptom = self._verdict(release)
        self.symptom = self.symptom or symptom
        if fails and not is_alike(symptom, self.symptom):
            fails, message = None, f"it fails in another way: {message}"
        word = {True: "fails: ", False: "passes", None: "skipped: "}[fails]
        make_console(stderr=True).print(f"{release} {word}{printable(message[:LONGEST_REASON])}")
        return fails

    def _verdict(self, release: str) -> Verdict:
        spec = parse_spec(f"{self.job.spec.without_version}@{release}")
        announce_environments([spec])
        with closing(StartedTargets()) as targets:
            job = replace(self.job, spec=spec)
            try:
                verdict, _ = perform(targets, verdict_on, job, Deadline(), self.found)
            except UsageError as problem:  # As a kernel of the user's that it cannot import.
                verdict = TargetUnavailable(str(problem))
        return Verdict(None, str(verdict)) if isinstance(verdict, TargetUnavailable) else verdict


def manage_environments(names: list[str], days: float | None) -> int:
    every = environment_cache.cached()
    for name in names:
        if name not in (x.path.name for x in every):
            raise unknown_name("environment", name, [x.path.name for x in every])
    if not every:
        print(f"There is no environment in {environment_cache.environments_folder()}.")
    for cached in every:
        line = f"{cached.path}  {decimal(cached.bytes())}  last used {cached.used:%Y-%m-%d}"
        idle = (datetime.now() - cached.used).total_seconds() / 86400
        if cached.path.name in names or (days is not None and idle >= days):
            line += "  removed" if environment_cache.remove(cached.path) else "  kept: it is in use"
        print(printable(line))
    return 0
