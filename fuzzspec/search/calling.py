"""Makes the calls of a round in the search's own worker, and notes which ones did not answer."""

import time
from collections.abc import Iterator, Sequence

from fuzzspec.execution.job import Job
from fuzzspec.execution.plugin_mistakes import missing_function
from fuzzspec.execution.prepared import PreparedCase, PreparedProgram, Request
from fuzzspec.execution.started import StartedTarget, Worker
from fuzzspec.model.case import Case
from fuzzspec.search.draws import Draw
from fuzzspec.search.sorting import Numbered, Sorter
from fuzzspec.worker.deadline import Deadline
from fuzzspec.worker.replies import Raised, Reply, Returned, Stalled

CALLS_PER_WORKER = 20_000
MEMORY_PER_WORKER = 3 << 30
LARGEST_BATCH = 32  # On a compiled target.
STUCK_SECONDS = 2
MOST_UNANSWERED = 5  # In a row. A compile that fails is not cached, so each may cost one.
AFTER_A_STALL = "not run, as an earlier call of the same round did not return"
AFTER_ERRORS = "not run, as the same program gave no answer for the cases before it"
CUT_OFF = "the deadline came before the call returned"


class Caller:
    def __init__(self, started: StartedTarget, job: Job, per_program: float) -> None:
        self.started, self.job, self.per_program = started, job, per_program
        self.stalled = self.met_a_gap = False
        self.errors = 0  # Calls of single programs that got no answer.
        self._unanswered, self._slowest = 0, 0.0
        self._awaited: tuple[Sorter, PreparedCase, float] | None = None  # And since when.

    def run_program(
        self, sorter: Sorter, draw: Draw, program: PreparedProgram, cases: list[tuple[Case, int]]
    ) -> None:
        """In growing batches: a graph that fails to build would be built again for every case."""
        size, self._unanswered, limit = 1, 0, None
        while cases and not self.stalled and self._unanswered < MOST_UNANSWERED:
            self.run(
                sorter, draw, list(sorter.prepared(program, cases[:size])), limit or Deadline()
            )
            cases, size = cases[size:], 1 if self._unanswered else min(size * 4, LARGEST_BATCH)
            limit = limit or Deadline(self.per_program)
            if limit.passed:
                return
        if cases:
            sorter.result.unchecked[AFTER_A_STALL if self.stalled else AFTER_ERRORS] += len(cases)

    def run(self, sorter: Sorter, draw: Draw, batch: list[Numbered], limit: Deadline) -> None:
        done = 0
        while done < len(batch) and not self.stalled and not (done and limit.passed):
            worker = self._worker()
            ran: list[int] = []
            self.started.history.append((draw, ran))
            rest = [prepared for prepared, _ in batch[done:]]
            for reply in self._replies(worker, sorter, rest, [x.request() for x in rest], limit):
                prepared, position = batch[done]
                sorter.record(self.started.judge(prepared, reply, self.job))
                self._note_health(reply)
                ran.append(position)
                done += 1
        if self.stalled and done < len(batch):
            sorter.result.unchecked[AFTER_A_STALL] += len(batch) - done

    def ask(self, sorter: Sorter, first: PreparedCase, request: Request) -> Reply:
        """One call of a graph with several programs."""
        (reply,) = self._replies(self._worker(), sorter, [first], [request], Deadline())
        return reply

    def note_cut_off(self) -> None:
        if self._awaited is None:
            return
        sorter, prepared, since = self._awaited
        sorter.result.unchecked[CUT_OFF] += 1
        seconds = time.monotonic() - since
        if (
            seconds > max(STUCK_SECONDS, 4 * self._slowest)
            and not self.started.target.compiler_frames
        ):
            sorter.result.stuck = (
                f"This call on {self.job.spec.text} may hang, as the deadline came after"
                f" {seconds:.0f} seconds of it: {prepared.describe()}"
            )

    def _replies(
        self,
        worker: Worker,
        sorter: Sorter,
        cases: Sequence[PreparedCase],
        requests: Sequence[Request],
        limit: Deadline,
    ) -> Iterator[Reply]:
        self._awaited = sorter, cases[0], time.monotonic()
        for at, reply in enumerate(worker.run(requests, self.job.timeout, limit.left()), 1):
            self._slowest = max(self._slowest, time.monotonic() - self._awaited[2])
            yield reply
            self._awaited = sorter, cases[min(at, len(cases) - 1)], time.monotonic()
        self._awaited = None

    def _note_health(self, reply: Reply) -> None:
        self.met_a_gap |= isinstance(reply, Raised) and bool(missing_function(reply))
        self.errors += not isinstance(reply, Returned)
        self.stalled = isinstance(reply, Stalled)  # Each further one would cost the timeout.
        if isinstance(reply, Returned):
            self._unanswered = 0
        elif isinstance(reply, Raised) and reply.building:
            self._unanswered = MOST_UNANSWERED
        else:
            self._unanswered += 1

    def _worker(self) -> Worker:
        started, worker = self.started, self.started.search_worker
        calls = sum(len(positions) for _, positions in started.history)
        if worker and (calls > CALLS_PER_WORKER or worker.memory > MEMORY_PER_WORKER):
            worker.close()
        if worker is None or not worker.alive:
            worker = started.search_worker = started.new_worker()
            started.history = []
        return worker
