"""How bad a finding is, and which findings are shown together."""

from collections.abc import Iterable

import numpy as np

from fuzzspec.execution.prepared import PreparedCase
from fuzzspec.identity.ids import cause_of, framework_of
from fuzzspec.model.report import STATUSES, Finding, Kind

SILENT: tuple[Kind, ...] = ("value", "shape", "mutation")
EXTREME = {"huge value", "tiny value"}


def special_input(prepared: PreparedCase) -> list[str]:
    """What is out of the ordinary. Shrinking takes these away wherever the failure allows."""
    case = prepared.case
    shapes = [x.shape for x in case.inputs] + [call.shape for call in prepared.program.calls]
    holds = {
        "empty": any(not case.size_of(shape) for shape in shapes),
        "not finite": not all(np.isfinite(array).all() for array in prepared.inputs.values),
    }
    return [name for name in holds if holds[name]]


def severity_of(kind: Kind, special: bool) -> int:
    if kind in ("crash", "hang") or (kind in SILENT and not special):
        return 1
    if not special and kind != "accepted":
        return 2 if kind == "dtype" else 3
    return 4 if kind in SILENT else 5


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    """The worst first, each with its cause."""

    def rank(finding: Finding) -> tuple[object, ...]:
        needs = finding.conditions[0].needs if finding.conditions else ()
        # Of two that are as bad, the one that more programs would run into comes first.
        rare = bool(finding.special_input) or not EXTREME.isdisjoint(needs)
        plainness = rare, not finding.shrunk, len(finding.steps), finding.phase == "accumulate"
        status = STATUSES.index(finding.status)
        return finding.severity, status, *plainness, finding.op, finding.target, finding.id

    ordered = sorted(findings, key=rank)
    causes: dict[tuple[str, ...], str] = {}
    for finding in ordered:
        own = cause_of(finding, set(finding.special_input))
        # Backends that fail alike on the very same call may still differ in what else they spare.
        same_call = framework_of(finding.target), finding.call, finding.message
        keys = [(own,), (finding.id,), same_call]
        finding.cause = next((causes[key] for key in keys if key in causes), own)
        causes = dict.fromkeys(keys, finding.cause) | causes
    return ordered
