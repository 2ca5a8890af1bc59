"""Which interpreter runs a target, and cached environments for releases that are not installed."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from platformdirs import user_cache_path

from fuzzspec.errors import TargetUnavailable
from fuzzspec.targets.base import Target

# Tried in turn: a release may be too old or too new for the interpreter that runs fuzzspec.
PYTHONS = (sys.executable, "3.11", "3.12", "3.13")


def cache_folder() -> Path:
    return Path(os.environ.get("FUZZSPEC_CACHE") or user_cache_path("fuzzspec"))


def needs_building(target: Target) -> bool:
    requirements = _requirements(target)
    usable = not target.spec.gpu or shutil.which("nvidia-smi")
    return bool(requirements and usable) and not (_folder(requirements) / "ready").exists()


def interpreter_for(target: Target) -> str:
    if target.spec.python:
        found = shutil.which(os.path.expanduser(target.spec.python))
        if not found:
            raise TargetUnavailable(f"there is no interpreter at {target.spec.python}")
        return os.path.abspath(found)  # Not resolved: a link is what makes a venv one.
    requirements = _requirements(target)
    if not requirements:
        return sys.executable
    if target.spec.gpu and not shutil.which("nvidia-smi"):
        raise TargetUnavailable("no NVIDIA driver was found, so its CUDA build was not installed")
    folder = _folder(requirements)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "ready").exists() or not (folder / "bin" / "python").exists():
            _build(folder, requirements)
    return str(folder / "bin" / "python")


def _requirements(target: Target) -> list[str]:
    """What to install. Nothing if this interpreter already has the release that is wanted."""
    if target.spec.python or not target.package:
        return []
    try:
        installed = metadata.version(target.package)
    except metadata.PackageNotFoundError:
        installed = ""
    wanted = target.spec.version or ("" if installed else target.own_version())
    if not wanted or wanted in (installed, installed.partition("+")[0]):
        return []
    return target.requirements(wanted)


def _folder(requirements: list[str]) -> Path:
    digest = hashlib.sha256(" ".join(requirements).encode()).hexdigest()[:8]
    return cache_folder() / "environments" / f"{requirements[0].replace('==', '-')}-{digest}"


def _build(folder: Path, requirements: list[str]) -> None:
    problems = []
    for python in PYTHONS:
        problem = _uv("venv", "--clear", "--no-project", "--python", python, str(folder)) or _uv(
            *("pip", "install", "--only-binary=numpy", "--python", str(folder)), *requirements
        )
        if not problem:
            (folder / "ready").write_text("\n".join(requirements))
            return
        problems.append(problem)
        shutil.rmtree(folder, ignore_errors=True)
    raise TargetUnavailable(f"cannot install {' '.join(requirements)}: {problems[0]}")


def _uv(*arguments: str) -> str:
    """Run uv, and return its complaint if it fails."""
    command = [sys.executable, "-m", "uv", "--quiet", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    return (" ".join(done.stderr.split()) or "uv failed") if done.returncode else ""
