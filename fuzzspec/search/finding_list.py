"""The findings of a run, one for each cause."""

from collections import defaultdict

from fuzzspec.identity.conditions import Causes, Sighting
from fuzzspec.model.report import Conditions, Finding, KnownFinding
from fuzzspec.triage.investigate import Verdict


class FindingList:
    def __init__(self, findings: list[Finding]) -> None:
        self.findings = findings
        self._sightings: dict[str, Sighting] = {}
        self._assumed: dict[str, dict[str, list[Conditions]]] = defaultdict(dict)

    def assume(self, target: str, known: KnownFinding) -> None:
        """Excuse a known finding in an op that is not searched, but can feed one that is."""
        self._assumed[target][known.id] = known.conditions

    def causes(self, target: str) -> Causes:
        return self._assumed[target] | {
            finding.id: finding.conditions
            for finding in self.findings
            if finding.target == target and finding.status in ("new", "known")
        }

    def count(self, target: str, name: str, sightings: int = 1) -> None:
        if finding := self._named(target, name):
            finding.sightings += sightings

    def enter(self, target: str, verdict: Verdict) -> Finding | None:
        """Record a verdict, and return its finding if the cause was not listed before."""
        finding, sighting = verdict.finding, verdict.sighting
        if finding is None:
            if original := self._named(target, verdict.duplicate_of or ""):
                _add_sighting(original, verdict.aliases)
            return None
        finding.conditions += verdict.aliases
        # Another job may have found the same cause in the meantime.
        fitting = sighting and sighting.cause_among(self.causes(target))
        same = self._named(target, fitting or finding.id)
        if same and same.status != "fixed":
            _add_sighting(same, finding.conditions)
            return None
        if not finding.script:  # Its cause is assumed, or has been merged into another.
            return None
        for other in list(self.findings):
            if other is same or self._is_special_case(other, finding):
                self.findings.remove(other)
                finding.sightings += other.sightings
                finding.conditions += other.conditions if other is not same else []
        if sighting:
            self._sightings[finding.id] = sighting
        self.findings.append(finding)
        return finding

    def _is_special_case(self, earlier: Finding, later: Finding) -> bool:
        """Whether the earlier finding is the later one's cause, less well shrunk."""
        return (
            earlier.status in ("new", "unconfirmed")
            and earlier.target == later.target
            and (later.case.elements() <= earlier.case.elements() or later.kind == "dtype")
            and any(map(self._sightings[earlier.id].fits, later.conditions))
        )

    def _named(self, target: str, name: str) -> Finding | None:
        return next((f for f in self.findings if (f.target, f.id) == (target, name)), None)


def _add_sighting(finding: Finding, conditions: list[Conditions]) -> None:
    finding.sightings += 1
    finding.conditions += [way for way in conditions if way not in finding.conditions]
