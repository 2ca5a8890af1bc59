"""A run's budget, and how its time is shared between searching and what follows a failure."""

import math
from dataclasses import dataclass, field

from fuzzspec.worker.deadline import Deadline

LAST_SHRINKS = 30  # Seconds kept for failures that come up at the very end of the search.
REPORT_SECONDS = 1
TRIAGE_SLICE = 20


@dataclass(frozen=True)
class Budget:
    seconds: float = math.inf  # Of search.
    examples: float = math.inf  # For each target and op.
    findings: float = math.inf
    deadline: Deadline = field(default_factory=Deadline)


class Clock:
    """Seconds that tasks have spent are divided by the slots, to compare with the wall clock."""

    def __init__(self, budget: Budget, slots: int) -> None:
        self.budget, self.slots = budget, slots
        self.searched = self.triaged = 0.0
        self.whole = budget.deadline.left()

    def left(self) -> float:
        """For tasks. The reports are written in the rest."""
        return self.budget.deadline.left() - min(REPORT_SECONDS, self.whole / 20)

    def search_left(self) -> float:
        reserve = min(LAST_SHRINKS, self.whole / 8)
        return min(self.budget.seconds - self.searched, self.left() - reserve)

    def has_slack(self) -> bool:
        """Whether the rest of the search, and as much again for triage, would still fit."""
        needed = 2 * max(self.budget.seconds - self.searched, 0) + LAST_SHRINKS
        return self.whole == math.inf or self.left() > needed

    def triage_is_due(self) -> bool:
        return self.has_slack() or self.triaged < self.searched

    def triage_seconds(self) -> float:
        """The other half is for showing the best case again in a fresh worker."""
        return min(TRIAGE_SLICE, self.left() / 2)

    def may_replay(self) -> bool:
        """Stored cases come first, but must not take the place of the search."""
        return self.whole == math.inf or self.left() > self.whole / 3
