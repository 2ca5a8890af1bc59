"""The name of a target: NAME[:BACKEND][:gpu][@VERSION]."""

import re
from dataclasses import dataclass

from fuzzspec.errors import UsageError

_GRAMMAR = re.compile(
    r"(?P<name>[\w-]+)(?::(?!gpu(?:@|$))(?P<backend>[\w.]+))?(?P<gpu>:gpu)?"
    r"(?:@(?P<version>\d[a-z\d.+]*))?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class TargetSpec:
    text: str  # As it was given.
    name: str
    backend: str = ""
    gpu: bool = False
    version: str = ""
    python: str = ""  # An interpreter that the user named.

    @property
    def unversioned(self) -> str:
        return ":".join(filter(None, [self.name, self.backend, "gpu" * self.gpu]))

    @property
    def canonical(self) -> str:
        return self.unversioned + (f"@{self.version}" if self.version else "")


def parse_spec(text: str) -> TargetSpec:
    match = _GRAMMAR.fullmatch(text.strip())
    if not match:
        raise UsageError(
            f"Cannot read the target {text!r}. Write NAME[:BACKEND][:gpu][@VERSION], "
            "such as torch:compile or mxnet@2.0.0b1."
        )
    name, backend = match["name"].lower(), match["backend"] or ""
    if name != "module":  # A module's name keeps its case, as Python's imports do.
        backend = backend.lower()
    return TargetSpec(text, name, backend, bool(match["gpu"]), (match["version"] or "").lower())
