"""Which listed conditions are believed when they foretell that a program will fail.

Conditions can be far wider than their bug, as when they name every op for one error message. So
they are believed only for a few programs after each one that did fail under them.
"""

from collections import Counter
from collections.abc import Iterable

from fuzzspec.execution.prepared import PreparedCase
from fuzzspec.model.report import Conditions

PROGRAMS_PER_FAILURE = 8
MOST_PROGRAMS = 64


class Forecasts:
    def __init__(self, credit: Counter[Conditions]) -> None:
        self._credit = credit
        self._failed: set[tuple[Conditions, int]] = set()
        self._believed: set[tuple[Conditions, int]] = set()

    def came_true(self, way: Conditions, prepared: PreparedCase) -> None:
        if (key := (way, prepared.program.identity)) not in self._failed:
            self._failed.add(key)
            self._credit[way] = min(self._credit[way] + PROGRAMS_PER_FAILURE, MOST_PROGRAMS)

    def believes(self, ways: Iterable[Conditions], prepared: PreparedCase) -> bool:
        for way in ways:
            if (key := (way, prepared.program.identity)) in self._believed:
                return True
            if self._credit[way]:
                self._credit[way] -= 1
                self._believed.add(key)
                return True
        return False
