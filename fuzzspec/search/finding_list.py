"""The findings of a run whose conditions are known, one for each cause on each target."""

from collections import defaultdict

from fuzzspec.identity.conditions import Causes, Sighting
from fuzzspec.model.report import Conditions, Finding, KnownFinding
from fuzzspec.triage.inquiry import Inquiry

COMPLETED_LATER = ("explanation", "backends", "repeats", "needs_poison", "script")


class FindingList:
    def __init__(self) -> None:
        self._findings: list[Finding] = []
        self._sightings: dict[tuple[str, str], Sighting] = {}
        self._present_ids: dict[tuple[str, str], str] = {}  # Of known findings, to stored ids.
        self._assumed: dict[str, dict[str, list[Conditions]]] = defaultdict(dict)

    def listed(self) -> list[Finding]:
        """An entry that another release of the target still needs is not fixed."""
        needed = {finding.id for finding in self._findings if finding.status == "known"}
        return [f for f in self._findings if f.status != "fixed" or f.id not in needed]

    def holds(self, finding: Finding | None) -> bool:
        return any(other is finding for other in self._findings)

    def assume(self, target: str, known: KnownFinding) -> None:
        """Excuse a known finding whose case is not replayed."""
        self._assumed[target].setdefault(known.id, []).extend(known.conditions)

    def add_rechecked(self, finding: Finding, present_id: str) -> Finding:
        """Entries that were accepted on two releases can share an id."""
        if present_id:
            self._present_ids[finding.target, present_id] = finding.id
        same = self._named(finding.target, finding.id)
        if same and finding.status == "known" == same.status:
            _add_conditions(same, finding.conditions)
        if same and (same.status == "known" or finding.status == "fixed"):
            return same
        self._findings = [*(other for other in self._findings if other is not same), finding]
        return finding

    def causes(self, target: str) -> Causes:
        return self._assumed[target] | {
            finding.id: finding.conditions
            for finding in self._findings
            if finding.target == target and finding.status in ("new", "known")
        }

    def count(self, target: str, name: str, sightings: int = 1) -> None:
        if finding := self._named(target, name):
            finding.sightings += sightings

    def enter(self, target: str, inquiry: Inquiry, known: Finding | None) -> Finding | None:
        """Record an explained failure, and return its finding if its cause was not listed."""
        finding = inquiry.finding
        ways = [*(finding.conditions if finding else []), *inquiry.aliases]
        if known and finding and ways:
            self._present_ids[target, finding.id] = known.id
            _add_conditions(known, ways)
        if known:
            return None
        causes, name = self.causes(target), inquiry.duplicate_of
        if finding:  # Another job may have found the same cause in the meantime.
            name = inquiry.sighting.cause_among(causes) or finding.id
            name = self._present_ids.get((target, name), name)
        same = self._named(target, name)
        if same and same.status != "fixed":
            same.sightings += 1
            _add_conditions(same, ways)
            return None
        if finding is None or name in causes:
            return None
        finding.conditions = ways
        for other in list(self._findings):
            if other is same or self._is_special_case(other, finding):
                self._findings = [kept for kept in self._findings if kept is not other]
                finding.sightings += other.sightings
                _add_conditions(finding, other.conditions if other is not same else [])
        self._sightings[target, finding.id] = inquiry.sighting
        self._findings.append(finding)
        return finding

    def complete(self, listed: Finding, later: Finding) -> None:
        for name in COMPLETED_LATER:
            setattr(listed, name, getattr(later, name))

    def _is_special_case(self, earlier: Finding, later: Finding) -> bool:
        """Whether the earlier finding is the later one's cause, less well shrunk."""
        return (
            earlier.status in ("new", "unconfirmed")
            and earlier.target == later.target
            and (later.case.elements() <= earlier.case.elements() or later.kind == "dtype")
            and any(map(self._sightings[earlier.target, earlier.id].fits, later.conditions))
        )

    def _named(self, target: str, name: str) -> Finding | None:
        return next((f for f in self._findings if (f.target, f.id) == (target, name)), None)


def _add_conditions(finding: Finding, ways: list[Conditions]) -> None:
    finding.conditions = list(dict.fromkeys([*finding.conditions, *ways]))
