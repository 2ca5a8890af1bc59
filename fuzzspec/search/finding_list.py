"""The findings of a run whose conditions are known, and what each claims on its target."""

from collections import defaultdict

from fuzzspec.identity.claims import Claim, Claims
from fuzzspec.identity.ids import is_a_tally
from fuzzspec.model.report import Conditions, Finding
from fuzzspec.search.inheritance import bulk
from fuzzspec.triage.inquiry import Inquiry, Listing

COMPLETED_LATER = ("explanation", "backends", "repeats", "needs_poison", "script")


class FindingList:
    def __init__(self) -> None:
        self._findings: dict[tuple[str, str], Finding] = {}  # By target and id.
        self._claims: dict[str, list[Claim]] = defaultdict(list)
        self._indexed: dict[str, Claims] = {}

    def listed(self) -> list[Finding]:
        """An entry that another release or backend still needs is not fixed."""
        findings = self._findings.values()
        needed = {finding.id for finding in findings if finding.status == "known"}
        return [f for f in findings if f.status != "fixed" or f.id not in needed]

    def is_new(self, target: str, name: str) -> bool:
        finding = self._findings.get((target, name))
        return finding is not None and finding.status == "new"

    def claims(self, target: str) -> Claims:
        if target not in self._indexed:
            self._indexed[target] = Claims(self._claims[target])
        return self._indexed[target]

    def listing(self, target: str, symptom: str, but: str = "") -> Listing:
        """What an inquiry into a failure with this symptom has to know."""
        others = [claim for claim in self._claims[target] if claim.id != but]
        alike = {
            (claim.case, *claim.ways): claim
            for claim in reversed(others)
            if any(way.symptom == symptom for way in claim.ways)
        }
        ids = {name for on, name in self._findings if on == target} | {x.id for x in others}
        claims = Claims(others) if but else self.claims(target)
        return Listing(claims, list(reversed(alike.values())), frozenset(ids - {but}))

    def add_claim(self, target: str, claim: Claim) -> None:
        self._claims[target].append(claim)
        self._indexed.pop(target, None)

    def add_rechecked(self, finding: Finding) -> Finding:
        """Entries that were accepted on two releases can share an id."""
        same = self._findings.get((finding.target, finding.id))
        if same and (same.status == "known" or finding.status == "fixed"):
            return same
        self._findings[finding.target, finding.id] = finding
        return finding

    def count(self, target: str, name: str, sightings: int = 1) -> None:
        if finding := self._findings.get((target, name)):
            finding.sightings += sightings

    def inherit(self, finding: Finding) -> None:
        listed = self._findings.get((finding.target, finding.id))
        smaller = min(filter(None, [listed, finding]), key=lambda x: bulk(x.case))
        smaller.sightings = finding.sightings + (listed.sightings if listed else 0)
        self._findings[finding.target, finding.id] = smaller

    def enter(self, target: str, inquiry: Inquiry, known: Finding | None) -> Finding | None:
        """Record an explained failure, and return its finding if its cause was not listed."""
        finding = inquiry.finding
        if finding is None:
            self.count(target, inquiry.duplicate_of)
            self._extend(target, inquiry.duplicate_of, inquiry.learned)
        elif is_a_tally(finding.id):
            self.inherit(finding)
        elif known and finding.conditions:  # Its entry was accepted before it had been shrunk.
            self.add_claim(target, Claim(known.id, finding.case, list(finding.conditions)))
        elif not known and (target, finding.id) in self._findings:
            self.count(target, finding.id)  # Failures that were seen only once, and look alike.
        elif not known:
            self._findings[target, finding.id] = finding
            self.add_claim(target, Claim(finding.id, finding.case, list(finding.conditions)))
            return finding
        return None

    def complete(self, listed: Finding, later: Finding) -> None:
        for name in COMPLETED_LATER:
            setattr(listed, name, getattr(later, name))

    def _extend(self, target: str, name: str, way: Conditions | None) -> None:
        """A known finding is extended for this run alone."""
        claim = next((claim for claim in self._claims[target] if claim.id == name), None)
        if claim and way and way not in claim.ways:
            claim.ways = [*claim.ways, way]
            self._indexed.pop(target, None)
            if self.is_new(target, name):
                self._findings[target, name].conditions = claim.ways
