"""`module:NAME`: any importable module with NumPy's function names, arguments and dtypes."""

import keyword
from collections.abc import Mapping, Sequence
from importlib.machinery import PathFinder
from pathlib import Path

from fuzzspec.errors import UsageError
from fuzzspec.ops import OPS
from fuzzspec.targets.base import Target
from fuzzspec.targets.limits import Limit
from fuzzspec.targets.spec import TargetSpec

NEEDS = {"moments": ["mean", "var"], "norm": ["linalg.norm"], "add_at": ["copy", "add.at"]}
NEEDS |= {name: ["copy"] for name in ("set_part", "add_part", "setitem", "getitem")}

NUMPY_READS_PAST = Limit(
    "NumPy's own add.at reads past the end of a vector that is broadcast over an index",
    ["add_at"],
    lambda call: call.ranks[:2] == (1, 1) and max(call.ranks) > 1,
    source="Observed only, in NumPy 2.4.6. No second call matches an answer from stray memory",
)


class ModuleTarget(Target):
    module = "xp"
    imitates_numpy = True
    limits = (NUMPY_READS_PAST,)
    more_ops, numbers_first, writes_in_place = OPS, True, True

    def __init__(self, spec: TargetSpec) -> None:
        super().__init__(spec)
        self.imports = importing(spec.backend, spec, "module:numpy")
        if spec.version:
            raise UsageError(f"{spec.text!r}: a module takes no version. Use --python instead.")
        self.probe = probe_for({op: NEEDS.get(op, [op]) for op in OPS}, spec.backend)

    @property
    def framework(self) -> str:
        return self.spec.backend.lower()

    def siblings(self) -> list[str]:
        return []


def importing(name: str, spec: TargetSpec, example: str) -> str:
    """Source that imports the module as `xp`, from the current folder if it is there."""
    if not all(part.isidentifier() and not keyword.iskeyword(part) for part in name.split(".")):
        raise UsageError(f"{spec.text!r} names no module. Write, for instance, {example}.")
    folders = [str(Path.cwd()), *[str(Path(spec.path).parent)] * bool(spec.path)]
    for folder in folders:
        found = PathFinder.find_spec(name.partition(".")[0], [folder])
        if found and found.origin:
            return f"import sys\n\nsys.path.insert(0, {folder!r})\nimport {name} as xp"
    return f"import {name} as xp"


def probe_for(needs: Mapping[str, Sequence[str]], versioned: str) -> str:
    """An op is there if `xp` has each function that it needs."""
    return (
        "import sys\n"
        f"version = str(getattr(sys.modules.get({versioned!r}), '__version__', ''))\n"
        "def has(owner, name, *rest):\n"
        "    return hasattr(owner, name) and (not rest or has(getattr(owner, name), *rest))\n"
        f"needs = {needs}\n"
        "ops = [op for op in needs if all(has(xp, *name.split('.')) for name in needs[op])]"
    )
