"""What every task on one target needs to know."""

from dataclasses import dataclass, field

from fuzzspec.ops import OPS
from fuzzspec.oracles.compare import Tolerance
from fuzzspec.own.files import OpsFile
from fuzzspec.program.scope import Scope
from fuzzspec.targets.spec import TargetSpec

DEFAULT_TIMEOUT = 10.0


@dataclass(frozen=True)
class Job:
    spec: TargetSpec
    seed: int = 0
    ops: tuple[str, ...] = tuple(OPS)
    scope: Scope = field(default_factory=Scope)  # As the user narrowed it.
    timeout: float = DEFAULT_TIMEOUT
    tolerance: Tolerance | None = None
    ops_were_named: bool = False
    ops_files: tuple[OpsFile, ...] = ()
    tries_other_backends: bool = True
    patience: int = 1  # Times the usual budget for shrinking and explaining.
    baseline: TargetSpec | None = None
