"""What the package index lists. uv asks it, so uv's settings and credentials apply."""

import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from typing import Any

from packaging.version import Version
from uv import find_uv_bin

from fuzzspec.errors import TargetUnavailable, UsageError

# Tried in turn: a release may be too old or too new for the interpreter that runs fuzzspec.
PYTHONS = ("3.11", "3.12", "3.13")
LOOK_UP = "pip compile - --no-deps --universal --no-python-downloads --format pylock.toml"


class Unsatisfiable(TargetUnavailable):
    """The index answered, and has nothing that fits."""


def uv(*arguments: str, given: str = "") -> str:
    command = [find_uv_bin(), "--quiet", "--color=never", *arguments]
    done = subprocess.run(command, input=given, capture_output=True, text=True, errors="replace")
    if done.returncode:
        kind = Unsatisfiable if "No solution found" in done.stderr else TargetUnavailable
        raise kind(" ".join(done.stderr.split()) or "uv failed")
    return done.stdout


def _newest(requirement: str, python: str) -> dict[str, Any]:
    flags = "--python", sys.executable, "--python-version", python
    packages = tomllib.loads(uv(*LOOK_UP.split(), *flags, given=requirement))["packages"]
    return max(packages, key=lambda package: Version(package["version"]))


def uploaded(requirement: str) -> datetime | None:
    """When the last file of a release came, if the index says."""
    for python in PYTHONS:
        try:
            release = _newest(requirement, python)
        except TargetUnavailable:
            continue
        files = [release.get("sdist", {}), *release.get("wheels", ())]
        return max((file["upload-time"] for file in files if "upload-time" in file), default=None)
    return None


def releases_between(package: str, oldest: Version, newest: Version) -> list[Version]:
    """With both ends, oldest first. Between them are no yanked ones and no pre-releases."""

    def listed_for(python: str) -> list[Version]:
        found = [newest]
        while found[-1] > oldest:
            try:
                found.append(Version(_newest(f"{package}<{found[-1]}", python)["version"]))
            except Unsatisfiable:
                break
        return found

    ends = [_as_listed(package, end) for end in (oldest, newest)]
    with ThreadPoolExecutor() as threads:
        listed = {version for found in threads.map(listed_for, PYTHONS) for version in found}
    return [ends[0], *sorted(x for x in listed if oldest < x < newest), ends[1]]


def _as_listed(package: str, version: Version) -> Version:
    """One that no interpreter here can install is still a release."""
    try:
        return Version(_newest(f"{package}=={version}", PYTHONS[0])["version"])
    except Unsatisfiable as problem:
        if "no version of" in str(problem) or "was not found" in str(problem):
            raise UsageError(f"The package index lists no {package} {version}.") from None
        return version
    except TargetUnavailable as problem:
        raise UsageError(f"Cannot list the releases of {package}: {problem}") from None
