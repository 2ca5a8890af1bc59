"""The folder of environments: where each goes, when it was last used, and removing it."""

import fcntl
import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO, NamedTuple

from platformdirs import user_cache_path

READY = "ready"  # A file that holds the requirements. Each process that uses them locks it.
_in_use: dict[Path, IO[str]] = {}


class Cached(NamedTuple):
    path: Path
    used: datetime

    def bytes(self) -> int:
        walk = os.walk(self.path)
        return sum(Path(at, name).lstat().st_size for at, _, names in walk for name in names)


def environments_folder() -> Path:
    return Path(os.environ.get("FUZZSPEC_CACHE") or user_cache_path("fuzzspec"), "environments")


def folder_for(requirements: list[str]) -> Path:
    digest = hashlib.sha256(" ".join(requirements).encode()).hexdigest()[:8]
    return environments_folder() / f"{requirements[0].replace('==', '-')}-{digest}"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Opening the lock anew also records the time of this use."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def mark_in_use(folder: Path) -> None:
    """Until this process ends."""
    if folder not in _in_use:
        _in_use[folder] = (folder / READY).open()
        fcntl.flock(_in_use[folder], fcntl.LOCK_SH)


def cached() -> list[Cached]:
    """Those that fuzzspec made, whole or cut short, and nothing else that is in the folder."""
    locks = sorted(environments_folder().glob("*.lock"))
    return [
        Cached(lock.with_suffix(""), datetime.fromtimestamp(lock.stat().st_mtime))
        for lock in locks
        if lock.with_suffix("").is_dir()
    ]


def remove(folder: Path) -> bool:
    """False if a run is using it."""
    with locked(folder), (folder / READY).open("a") as ready:
        try:
            fcntl.flock(ready, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        (folder / READY).unlink()  # First, so that half an environment is never taken as whole.
        shutil.rmtree(folder)
    return True
