"""The id of a finding, and the label of the cause that it is shown under."""

import hashlib
import re

from fuzzspec.execution.case_runner import digest_of
from fuzzspec.execution.prepared import PreparedCase
from fuzzspec.identity.conditions import is_telling
from fuzzspec.identity.traits import traits_of
from fuzzspec.model.case import Case
from fuzzspec.model.report import Conditions, Finding
from fuzzspec.ops import kin_of
from fuzzspec.targets.spec import TargetSpec

# An op that mishandles one of these does so on many paths, which differ in rank, axes and dtype.
DOMINANT_TRAITS = {"empty", "not finite"}
PROVISIONAL = "-unshrunk"


def finding_id(spec: TargetSpec, prepared: PreparedCase, conditions: Conditions) -> str:
    """Built from what the failure needs, so that any seed and any release give the same."""
    op = prepared.case.op
    dominant = DOMINANT_TRAITS.intersection(traits_of(prepared).traits)
    features = _features(conditions, dominant)
    digest = _digest(spec.unversioned, op, conditions.phase, conditions.symptom, *features)
    return f"{_slug(spec.unversioned)}-{op}-{digest}"


def provisional_id(spec: TargetSpec, case: Case) -> str:
    """For a failure whose needs are not known yet."""
    return f"{_slug(spec.unversioned)}-{case.op}-{digest_of(case).hex()[:6]}{PROVISIONAL}"


def is_provisional(name: str) -> bool:
    return name.endswith(PROVISIONAL)


def framework_of(target: str) -> str:
    name, _, rest = target.strip().partition("@")[0].partition(":")
    return rest if name.lower() == "module" else name.lower()


def cause_of(finding: Finding, dominant: set[str]) -> str:
    """The same for look-alikes on other releases and backends, and in ops that share a kernel."""
    framework, parts = framework_of(finding.target), [finding.id]
    if finding.conditions:
        way = finding.conditions[0]
        features = sorted(dominant) if is_provisional(finding.id) else _features(way, dominant)
        parts = [(kin_of(finding.op) or [finding.op])[0], way.phase, way.symptom, *features]
        if is_telling(way.symptom):
            parts = [way.symptom]
        elif is_provisional(finding.id):
            parts.append(PROVISIONAL)
    return f"{_slug(framework)}-{_digest(framework, *parts)}"


def _features(conditions: Conditions, dominant: set[str]) -> list[str]:
    marked = {
        re.sub(r", operand \d|(?<=>) \d+|^(reduced|length|result|elements) (?=>)", "", trait)
        for trait in conditions.needs
        if not trait.startswith("~")
    }
    if dominant and conditions.needs:
        return sorted(dominant)
    return [*sorted(marked), *conditions.dtypes[:1]]


def _digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:6]


def _slug(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]+", "-", name)
