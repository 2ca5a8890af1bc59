"""A target that has been started: its host process, and what its probe found."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from fuzzspec.errors import TargetUnavailable, Unchecked
from fuzzspec.execution.job import Job
from fuzzspec.execution.numpy_twin import NumPyTwin
from fuzzspec.execution.outcome import AS_NUMPY, Outcome, judge
from fuzzspec.execution.plugin_mistakes import require_round_trip
from fuzzspec.execution.prepared import PreparedCase, loaded
from fuzzspec.model.case import Case
from fuzzspec.model.report import Conditions, Finding, TargetReport
from fuzzspec.ops import OPS, RELEASED_OPS
from fuzzspec.ops.parts.declaration import Op
from fuzzspec.program.scope import Scope
from fuzzspec.targets.base import Target
from fuzzspec.targets.environments import interpreter_for
from fuzzspec.targets.registry import target_for
from fuzzspec.targets.spec import TargetSpec
from fuzzspec.worker.deadline import Deadline
from fuzzspec.worker.host import Host, inherited
from fuzzspec.worker.replies import Facts, Raised, Reply
from fuzzspec.worker.session import Session, Setup

SPARE_MEMORY = 1 << 30  # Bytes. Past this, the spare worker is replaced.


class Worker(Protocol):
    printed: str
    memory: int

    @property
    def alive(self) -> bool: ...

    def run(
        self, calls: Sequence[Any], timeout: float, seconds: float = math.inf
    ) -> Iterator[Reply]: ...

    def probe(self, source: str, ops: Sequence[str]) -> Facts: ...

    def close(self) -> int: ...


class StartedTarget:
    isolates = True  # Whether a new worker is a new process.
    _has_threads = True

    def __init__(self, target: Target, peers: "StartedTargets") -> None:
        self.target, self.peers = target, peers
        self.setup = Setup(
            *(target.header(), target.poison, target.poison_interval),
            *(target.audit, target.settle, target.wake),
        )
        self._twin: NumPyTwin | None = None
        self._spare: Worker | None = None
        self.python = self._start()
        # The search keeps one worker for a long time, so that calls can affect later ones.
        self.search_worker: Worker | None = None
        self.tried_kernels: set[Op] = set()
        self.history: list[Any] = []  # Its draws, with the positions of the cases that ran.
        self.credit: Counter[Conditions] = Counter()  # Of the search's forecasts.
        # The smallest failure that the baseline had too, for each blamed op and symptom.
        self.inherited: dict[tuple[str, str], Finding] = {}
        try:
            worker = self.new_worker()
            self.facts = worker.probe(target.probe, list(OPS))
            if target.is_plugin:
                require_round_trip(target, worker.run)
            worker.close()
        except BaseException:
            self.close()
            raise
        target.version, target.probed_ops = self.facts.version, self.facts.ops
        self._spellings = {op: ways for op in OPS if (ways := target.spellings(op))}

    def _start(self) -> str:
        python = interpreter_for(self.target)
        settings = {**inherited(self.target.environment), **self.peers.overrides}
        self._has_threads = settings["OMP_NUM_THREADS"].strip() != "1"
        self._host = Host(python, self.target.preload, settings, self.peers.deadline)
        if self.target.imitates_numpy:
            self._twin = NumPyTwin(self._host, self.target.module)
        return python

    def new_worker(self, poisoned: bool = True) -> Worker:
        return Session(self._host, self.setup, self.target.compiler_frames, poisoned)

    def judge(self, prepared: PreparedCase, reply: Reply, job: Job) -> Outcome:
        outcome = judge(prepared, reply, job.tolerance, lambda case: self._error_of(case, job))
        own_kernel = outcome.failure and self.target.kernel_for(prepared.case.op)
        twin = self._twin if outcome.failure and not own_kernel else None
        if twin and twin.answers_alike(prepared, reply, job.timeout):
            return Outcome(prepared, unchecked=AS_NUMPY)
        return outcome

    def _error_of(self, case: Case, job: Job) -> str | None:
        """In a spare worker, as the one whose reply is being judged is in the middle of a batch."""
        try:
            request = loaded(case, self.target).request()
        except Unchecked:
            return None
        if self._spare and self._spare.memory > SPARE_MEMORY:
            self._spare.close()
        if self._spare is None or not self._spare.alive:
            self._spare = self.new_worker()
        (reply,) = self._spare.run([request], job.timeout)
        return reply.error if isinstance(reply, Raised) else ""

    def run_script(self, path: Path, seconds: float) -> int:
        """The exit status of `python PATH`."""
        return self._host.run_script([self.python, str(path)], seconds)

    def close(self) -> None:
        self._host.close()

    def scope(self, wanted: Scope) -> Scope:
        """The part of `wanted` that this target has."""
        target = self.target
        return replace(
            wanted,
            dtypes=tuple(dtype for dtype in wanted.dtypes if dtype in target.dtypes),
            ops=tuple(filter(target.offers, wanted.ops)),
            phases=tuple(phase for phase in wanted.phases if phase in target.phases),
            strides=tuple(stride for stride in wanted.strides if stride in target.strides),
            permuted=wanted.permuted and target.permuted,
            large=wanted.large and target.large,
            numbers_first=wanted.numbers_first and target.numbers_first,
            spellings=self._spellings,
            as_released=[
                op for op in RELEASED_OPS if op in wanted.as_released or op not in target.more_ops
            ],
            writes=wanted.writes and target.writes_in_place,
            refusals=wanted.refusals and target.must_refuse,
            recipes=target.recipes,
            interpreted=target.interpreted,
            blocks=target.has_blocks,
        )

    def report(self, wanted: Scope) -> TargetReport:
        scope, gaps = self.scope(wanted), list(self.facts.gaps)
        layouts = [f"{stride} stride" for stride in wanted.strides if stride not in scope.strides]
        missing: dict[str, Sequence[str]] = {
            "ops": [op for op in wanted.ops if op not in scope.ops],
            "dtypes": [dtype for dtype in wanted.dtypes if dtype not in scope.dtypes],
            "phases": [phase for phase in wanted.phases if phase not in scope.phases],
            "layouts": layouts + ["permuted"] * (not scope.permuted),
        }
        gaps += [f"{what} that it lacks: {', '.join(v)}" for what, v in missing.items() if v]
        if self.target.interpreted.intersection(scope.ops):
            gaps.append("bfloat16 and a GPU for Triton's kernels, which ran in its interpreter")
        if not self._has_threads and not any(x.startswith("parallel kernels") for x in gaps):
            gaps.append("parallel kernels, as OMP_NUM_THREADS is 1")
        if not scope.large:
            gaps.append("axes longer than 130, as this backend loops in Python")
        version, device = self.facts.version, self.facts.device
        return TargetReport(self.target.spec.text, "", version, device, self.python, {}, gaps)


class StartedTargets:
    """The targets that one process or thread has started."""

    def __init__(self, overrides: Mapping[str, str] = {}) -> None:
        self.overrides = overrides  # Of the environment that their processes inherit.
        self.running: dict[TargetSpec, StartedTarget] = {}
        self.deadline = Deadline()  # Each task sets it anew.
        self._refusals: dict[TargetSpec, str] = {}

    def get(self, spec: TargetSpec) -> StartedTarget:
        if spec not in self.running and spec not in self._refusals:
            self.deadline.check()
            try:
                self.running[spec] = StartedTarget(target_for(spec), self)
            except TargetUnavailable as refusal:
                self._refusals[spec] = str(refusal)
        if spec in self._refusals:
            raise TargetUnavailable(self._refusals[spec])
        return self.running[spec]

    def close(self) -> None:
        while self.running:
            self.running.popitem()[1].close()
