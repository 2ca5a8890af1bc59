"""The moment at which all waiting for a worker ends."""

import math
import time


class OutOfTime(Exception):
    """The deadline has come. It says nothing about the call that was being waited for."""


class Deadline:
    def __init__(self, seconds: float = math.inf) -> None:
        self.set(seconds)

    def set(self, seconds: float) -> None:
        self._moment = time.monotonic() + seconds

    def extend(self, seconds: float) -> None:
        self._moment += seconds

    def left(self) -> float:
        return self._moment - time.monotonic()

    @property
    def passed(self) -> bool:
        return self.left() <= 0

    def check(self) -> None:
        if self.passed:
            raise OutOfTime
