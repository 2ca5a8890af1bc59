"""A failure on its way to a finding, as data that one task hands to the next."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from fuzzspec.execution.case_runner import Study
from fuzzspec.execution.symptoms import RAISES, WRONG_RESULT
from fuzzspec.identity.claims import Claim, Claims, Sighting
from fuzzspec.identity.ids import provisional_id
from fuzzspec.model.case import Case
from fuzzspec.model.report import Conditions, Finding
from fuzzspec.targets.spec import TargetSpec

Stage = Literal[
    "confirming",
    "finding the earlier calls for",
    "shrinking",
    "explaining",
    "running the repro of",
    "trying other backends with",
    "closed",
]
SHRINKING: tuple[Stage, ...] = ("finding the earlier calls for", "shrinking", "explaining")
# By these stages the finding has its conditions and its id.
EXPLAINED: tuple[Stage, ...] = ("running the repro of", "trying other backends with", "closed")


class Listing(NamedTuple):
    """What is listed for a target, as far as one inquiry has to know."""

    claims: Claims
    alike: list[Claim]  # Those with its symptom.
    ids: frozenset[str]


@dataclass
class Suspect:
    """A failure that has been seen once."""

    case: Case
    sighting: Sighting
    seen: Finding  # What to report of it, or of one like it, if it is never confirmed.
    history: list[Any] = field(default_factory=list)  # What its worker had run before.
    beside: tuple[Case, ...] = ()  # The other programs of the graph that it ran in.
    doubts: str = ""  # The finding that covered it, or the case that it was edited from.


@dataclass
class Inquiry:
    suspect: Suspect
    case: Case  # The best so far.
    sighting: Sighting  # Of that case.
    study: Study
    name: str  # The finding's id until it has been explained.
    stage: Stage = "confirming"
    finding: Finding | None = None
    duplicate_of: str = ""
    baseline: str = ""  # What it does with the case.
    learned: Conditions | None = None  # Under which that finding turned out to show too.
    cut_short: bool = False  # Its budget ended before shrinking did.
    reblamed: bool = False

    def may_explain(self, other: Sighting) -> bool:
        """Whether another failure had better wait for this one's conditions."""
        symptom, ops = self.sighting.symptom, [step.op for step in other.steps]
        if other.symptom != symptom:
            return symptom.startswith(WRONG_RESULT) and self.case.op in ops[:-1]
        return symptom.startswith(RAISES) or self.case.op in ops


def inquiry_into(suspect: Suspect, spec: TargetSpec, name: str = "") -> Inquiry:
    name = name or provisional_id(spec, suspect.case)
    return Inquiry(suspect, suspect.case, suspect.sighting, Study(suspect.sighting.symptom), name)
