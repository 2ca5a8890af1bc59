"""The id of a finding, and the label of the cause that it is shown under."""

import hashlib
import re
from collections.abc import Collection

from fuzzspec.execution.case_runner import digest_of
from fuzzspec.execution.symptoms import RAISES
from fuzzspec.identity.needs import marked
from fuzzspec.model.case import Case
from fuzzspec.model.report import Conditions, Finding
from fuzzspec.ops import kin_of
from fuzzspec.targets.spec import OF_A_MODULE, TargetSpec

PROVISIONAL = "-unshrunk"
TALLY = "-inherited"  # Of the failures in one op that the baseline has too.
TELLING_WORDS = 5  # A longer message is particular enough to show its findings together.


def finding_id(spec: TargetSpec, op: str, way: Conditions, taken: Collection[str] = ()) -> str:
    """Built from what the failure needs, so that any seed and any release give the same.

    It is only a label. Where another finding has it already, more goes into it.
    """
    parts = [
        spec.unversioned,
        op,
        way.phase,
        way.symptom,
        *sorted(marked(way.needs)),
        *way.dtypes[:1],
    ]
    while (name := f"{_slug(spec.unversioned)}-{op}-{_digest(*parts)}") in taken:
        parts += ["", *way.needs, *way.looks[:1]]
    return name


def provisional_id(spec: TargetSpec, case: Case) -> str:
    """For a failure whose needs are not known yet."""
    return f"{_slug(spec.unversioned)}-{case.op}-{digest_of(case).hex()[:6]}{PROVISIONAL}"


def inherited_id(spec: TargetSpec, op: str, symptom: str) -> str:
    return f"{_slug(spec.unversioned)}-{op}-{_digest(symptom)}{TALLY}"


def is_a_tally(name: str) -> bool:
    return name.endswith(TALLY)


def is_provisional(name: str) -> bool:
    return name.endswith(PROVISIONAL)


def framework_of(target: str) -> str:
    name, _, rest = target.strip().partition("@")[0].partition(":")
    return rest if name.lower() in OF_A_MODULE or name.endswith(".py") else name.lower()


def cause_of(finding: Finding, dominant: set[str]) -> str:
    """The same for look-alikes on other releases and backends, and in ops that share a kernel."""
    framework, parts = framework_of(finding.target), [finding.id]
    if finding.conditions:
        way = finding.conditions[0]
        features = sorted(dominant) if is_provisional(finding.id) else _features(way, dominant)
        parts = [(kin_of(finding.op) or [finding.op])[0], way.phase, way.symptom, *features]
        if (
            way.symptom.startswith(RAISES)
            and len(re.findall("[A-Za-z]+", way.symptom)) > TELLING_WORDS
        ):
            parts = [way.symptom]
        elif is_provisional(finding.id):
            parts.append(PROVISIONAL)
    return f"{_slug(framework)}-{_digest(framework, *parts)}"


def _features(conditions: Conditions, dominant: set[str]) -> list[str]:
    alike = r", operand \d|(?<=>) \d+|^(reduced|length|result|elements) (?=>)"
    features = {re.sub(alike, "", trait) for trait in marked(conditions.needs)}
    # An op that mishandles empty or non-finite input does so on many paths.
    if dominant and conditions.needs:
        return sorted(dominant)
    return [*sorted(features), *conditions.dtypes[:1]]


def _digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:6]


def _slug(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]+", "-", name)
