"""The tasks that are under way in a pool, each with what to do with its result."""

from collections.abc import Callable
from typing import Any

from fuzzspec.errors import TargetUnavailable
from fuzzspec.execution.job import Job
from fuzzspec.execution.pools import Pool, Task
from fuzzspec.search.clock import Clock
from fuzzspec.search.events import Activity, Event
from fuzzspec.worker.deadline import Deadline, OutOfTime

Handler = Callable[[Any, float], None]  # It takes the result and the task's seconds.
GRACE_SECONDS = 2  # Tasks stop by themselves at the deadline. This is for one that does not.


class Dispatcher:
    def __init__(self, pool: Pool, clock: Clock, emit: Callable[[Event], None]) -> None:
        self._pool, self.clock, self._emit = pool, clock, emit
        self._running: dict[Any, tuple[str, Handler]] = {}

    @property
    def has_room(self) -> bool:
        return len(self._running) < self._pool.slots

    @property
    def is_idle(self) -> bool:
        return not self._running

    def submit(
        self, activity: str, handler: Handler, task: Task, job: Job, *arguments: Any
    ) -> None:
        self.make_room()
        self._emit(Activity([*(text for text, _ in self._running.values()), activity]))
        future = self._pool.submit(task, job, Deadline(self.clock.left()), *arguments)
        self._running[future] = activity, handler

    def make_room(self) -> None:
        while not self.has_room:
            self.collect()

    def collect(self) -> None:
        """Wait for one task. Its result may be an OutOfTime or a TargetUnavailable."""
        future = self._pool.next_done(self._running, self.clock.left() + GRACE_SECONDS)
        if future is None:
            abandoned, self._running = self._running, {}
            for _, handler in abandoned.values():
                handler(OutOfTime(), 0.0)
            return
        _, handler = self._running.pop(future)
        handler(*future.result())
        self._emit(Activity([text for text, _ in self._running.values()]))

    def drain(self) -> None:
        while self._running:
            self.collect()


def completed(result: object) -> bool:
    """False for a task that the deadline ended."""
    if isinstance(result, TargetUnavailable):
        raise TargetUnavailable(f"A target stopped working during the run: {result}")
    return not isinstance(result, OutOfTime)
