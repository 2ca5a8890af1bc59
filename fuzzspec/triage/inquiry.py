"""A failure on its way to a finding, as data that one task hands to the next."""

from dataclasses import dataclass, field
from typing import Any, Literal

from fuzzspec.execution.case_runner import Study
from fuzzspec.identity.conditions import Sighting, is_telling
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


@dataclass
class Suspect:
    """A failure that has been seen once."""

    case: Case
    sighting: Sighting
    seen: Finding  # What to report of it, or of one like it, if it is never confirmed.
    history: list[Any] = field(default_factory=list)  # What its worker had run before.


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
    aliases: list[Conditions] = field(default_factory=list)  # Other symptoms of the same cause.
    cut_short: bool = False  # Its budget ended before shrinking did.
    reblamed: bool = False

    def may_explain(self, other: Sighting) -> bool:
        """Whether another failure had better wait for this one's conditions."""
        symptom = self.sighting.symptom
        if is_telling(symptom) and other.symptom == symptom:
            return True
        return other.fits(Conditions((self.case.op,), self.case.phase, symptom))


def inquiry_into(suspect: Suspect, spec: TargetSpec, name: str = "") -> Inquiry:
    name = name or provisional_id(spec, suspect.case)
    return Inquiry(suspect, suspect.case, suspect.sighting, Study(suspect.sighting.symptom), name)
