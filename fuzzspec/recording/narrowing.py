"""Which few steps of a recorded program fail. The shrinker takes it from there."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from fuzzspec.errors import Unchecked
from fuzzspec.execution.case_runner import CaseRunner
from fuzzspec.execution.job import Job
from fuzzspec.execution.started import StartedTarget
from fuzzspec.model.case import Case, Phase
from fuzzspec.model.limits import MOST_STEPS
from fuzzspec.recording.steps import Program
from fuzzspec.recording.windows import Window
from fuzzspec.triage.replay import CORPUS_REPEATS, CORPUS_SECONDS

WIDTHS = (1, 2, 3, 4, 6, 8, 12, MOST_STEPS)


class Mode(NamedTuple):
    scaled: bool
    phase: Phase
    static: bool


class Tried(NamedTuple):
    failing: Case | None = None
    symptom: str = ""
    unchecked: str = ""


class Narrowed(NamedTuple):
    cases: list[Case]
    unchecked: list[str]  # If there is no case: the steps that were never compared, and why.


def narrow(started: StartedTarget, job: Job, program: Program) -> Narrowed:
    with CaseRunner(started, job) as runner:
        runner.repeat_seconds = CORPUS_SECONDS
        narrower = _Narrower(runner, program)
        found = {(x.failing.op, x.symptom): x.failing for x in narrower.failures() if x.failing}
        return Narrowed(list(found.values()), [] if found else list(narrower.unchecked()))


class _Narrower:
    def __init__(self, runner: CaseRunner, program: Program) -> None:
        self.runner, self.program, self.target = runner, program, runner.started.target
        self._tried: dict[object, Tried] = {}

    def failures(self) -> list[Tried]:
        """Each step alone is sharpest, but where that costs a compile, the whole goes first."""
        modes = self._modes()
        for mode in modes if self.target.specialisation != "nothing" else ():
            if (whole := self._whole(mode)).failing:
                return [self._first_run(mode) or whole]
        for mode in modes:
            alone = [self._try(name, 1, mode) for name in reversed(self.program.steps)]
            if any(tried.failing for tried in alone):
                return alone
            if (found := self._first_run(mode) or self._whole(mode)).failing:
                return [found]
        return []

    def unchecked(self) -> Iterator[str]:
        for name, recorded in self.program.steps.items():
            if reason := self._try(name, 1, Mode(False, "forward", True)).unchecked:
                yield f"{recorded.place} was not checked: {reason}"

    def _modes(self) -> list[Mode]:
        operands = [x for step in self.program.steps.values() for x in step.operands.values()]
        gradients = any(x.wants_gradient for x in operands)
        phases: list[Phase] = ["forward", "backward"] if gradients else ["forward"]
        statics = [True, False] if self.target.has_dynamic_shapes else [True]
        return [Mode(*mode) for mode in product([True, False], phases, statics)]

    def _whole(self, mode: Mode) -> Tried:
        return self._widest(list(self.program.steps)[-1], mode, self.program.returned)

    def _first_run(self, mode: Mode) -> Tried | None:
        """The first step that fails after others, with the fewest of them."""
        for name in self.program.steps:
            if self._widest(name, mode).failing:
                tries = (self._try(name, width, mode) for width in WIDTHS)
                return next(tried for tried in tries if tried.failing)
        return None

    def _widest(self, name: str, mode: Mode, returns: Sequence[str] = ()) -> Tried:
        tries = (self._try(name, width, mode, returns) for width in reversed(WIDTHS))
        return next((tried for tried in tries if not tried.unchecked), Tried())

    def _try(self, name: str, width: int, mode: Mode, returns: Sequence[str] = ()) -> Tried:
        try:
            window = Window(self.program, name, width, returns)
        except Unchecked as reason:
            return Tried(unchecked=str(reason))
        mode = mode._replace(scaled=mode.scaled and window.is_too_large)
        key = mode, *window.names, *window.returns
        if key not in self._tried:
            self._tried[key] = self._run(window, mode)
        return self._tried[key]

    def _run(self, window: Window, mode: Mode) -> Tried:
        try:
            case = window.case(mode.phase, mode.static, scaled=mode.scaled)
            if self.runner.prepare(case).expectation.refusal and mode.scaled:
                raise Unchecked("its lengths no longer fit each other")
            outcomes = self.runner.run(case, repeats=CORPUS_REPEATS)
        except Unchecked as reason:
            return Tried(unchecked=str(reason))
        failure = next((outcome.failure for outcome in outcomes if outcome.failure), None)
        return Tried(case, failure.symptom) if failure else Tried(unchecked=outcomes[0].unchecked)
