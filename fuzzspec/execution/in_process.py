"""A function of the caller's own as a target. It runs in this process, so it can be a closure."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from fuzzspec.execution.started import StartedTarget, StartedTargets
from fuzzspec.ops import OPS
from fuzzspec.targets.base import Target
from fuzzspec.targets.spec import TargetSpec
from fuzzspec.targets.spelling import Spelling
from fuzzspec.worker.fuzzspec_calls import Runner
from fuzzspec.worker.replies import Facts, Reply, converted


class KernelTarget(Target):
    more_ops = OPS

    def __init__(self, kernel: Callable[..., Any]) -> None:
        name, module = getattr(kernel, "__qualname__", ""), getattr(kernel, "__module__", "")
        super().__init__(TargetSpec(name or "kernel", "kernel"))
        self.imports = "\n# Define or import `kernel` here."
        if name.isidentifier() and module and module != "__main__":
            self.imports = f"from {module} import {name} as kernel"

    def spell(self, step: Spelling) -> str:
        return self.spell_kernel(step)


class _LocalWorker:
    printed, memory, alive = "", 0, True

    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    def run(
        self, calls: Sequence[Any], timeout: float, seconds: float = math.inf
    ) -> Iterator[Reply]:
        self._runner.start_batch()
        return (converted(*self._runner.call(*call)) for call in calls)

    def probe(self, source: str, ops: Sequence[str]) -> Facts:
        return converted(self._runner.probe(source, list(ops)))

    def close(self) -> int:
        return 0


class StartedKernel(StartedTarget):
    isolates = False

    def __init__(self, kernel: Callable[..., Any], targets: StartedTargets) -> None:
        self._kernel = kernel
        super().__init__(KernelTarget(kernel), targets)

    def _start(self) -> str:
        return ""

    def new_worker(self, poisoned: bool = True) -> _LocalWorker:
        runner = Runner(*self.setup._replace(header="import numpy as np"))
        runner.namespace["kernel"] = self._kernel
        return _LocalWorker(runner)

    def close(self) -> None:
        """There is no process to end."""
