"""The name of a target: NAME[:BACKEND][:gpu][@VERSION]."""

import re
from dataclasses import dataclass
from pathlib import Path

from fuzzspec.errors import UsageError

_GRAMMAR = re.compile(
    r"(?:(?P<path>.+\.py):(?P<kind>\w+)|(?P<name>[\w-]+))(?::(?!gpu(?:@|$))(?P<backend>[\w.]+))?(?P<gpu>:gpu)?"
    r"(?:@(?P<version>\d[a-z\d.+]*))?",
    re.IGNORECASE,
)
OF_A_MODULE = ("module", "array-api")  # A module's name keeps its case, as Python's imports do.


@dataclass(frozen=True)
class TargetSpec:
    text: str  # As it was given.
    name: str
    backend: str = ""
    gpu: bool = False
    version: str = ""
    python: str = ""  # An interpreter that the user named.
    path: str = ""  # Of the file that holds its class. `name` then leaves out the folder.

    @property
    def unversioned(self) -> str:
        return ":".join(filter(None, [self.name, self.backend, "gpu" * self.gpu]))

    @property
    def canonical(self) -> str:
        return self.unversioned + (f"@{self.version}" if self.version else "")

    @property
    def without_version(self) -> str:
        """Unlike `unversioned`, it keeps the folder of a file."""
        return self.text.strip().rpartition("@")[0] if self.version else self.text.strip()

    @property
    def label(self) -> str:
        return f"{self.text} in {self.python}" if self.python else self.text

    @property
    def family(self) -> str:
        """Equal for two of which one can be the baseline of the other."""
        return "a class" if self.path else self.name


def parse_spec(text: str) -> TargetSpec:
    match = _GRAMMAR.fullmatch(text.strip())
    if not match:
        raise UsageError(
            f"Cannot read the target {text!r}. Write NAME[:BACKEND][:gpu][@VERSION], "
            "such as torch:compile or mxnet@2.0.0b1, or FILE.py:CLASS."
        )
    path = Path(match["path"] or "").expanduser()
    name = f"{path.name}:{match['kind']}" if match["path"] else match["name"].lower()
    backend, version = match["backend"] or "", (match["version"] or "").lower()
    if name not in OF_A_MODULE:
        backend = backend.lower()
    place = str(path.absolute()) if match["path"] else ""
    return TargetSpec(text, name, backend, bool(match["gpu"]), version, path=place)
