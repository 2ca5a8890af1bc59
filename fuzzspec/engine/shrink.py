"""Shrinking a failing case to its most telling form."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from fuzzspec.engine.lab import Lab
from fuzzspec.engine.moves import axes, inputs, lengths, steps
from fuzzspec.engine.trial import Trial
from fuzzspec.model.case import Case
from fuzzspec.model.ops import OPS

Move = Callable[[Trial], Iterable[Case]]


def named(trial: Trial) -> list[Case]:
    renamed = axes.with_named_lengths(trial.case, trial.plan.calls)
    return [renamed] if renamed != trial.case else []


# Cheap and far-reaching moves come first, since a compiled target has few tries to spend.
SIMPLIFICATIONS: tuple[Move, ...] = (
    lambda trial: steps.earlier_ends(trial.case),
    steps.fewer_steps,
    lambda trial: steps.unshared(trial.case),
    named,
    lambda trial: lengths.not_empty(trial.case),
    lambda trial: inputs.plainer_layouts(trial.case),
    steps.plainer_options,
    lambda trial: inputs.plainer_dtypes(trial.case, ["float32"]),
    inputs.plainer_values,
    lengths.shorter,
    lambda trial: axes.fewer_axes(trial.case, trial.plan.calls),
)


class Shrinker:
    """`trail` holds each case that was accepted, so that a spent budget loses nothing."""

    def __init__(
        self,
        lab: Lab,
        case: Case,
        fails: Callable[[Case], bool | None],
        on_progress: Callable[[Trial], None] = lambda trial: None,
    ) -> None:
        self.lab, self.fails, self.on_progress = lab, fails, on_progress
        self.trail, self.trial = [case], lab.trial(case)

    @property
    def case(self) -> Case:
        return self.trail[-1]

    def shrink(self, relatives: Callable[[str], Iterable[str]] = lambda op: ()) -> None:
        def plainer_op(trial: Trial) -> Iterable[Case]:
            before = list(OPS)[: list(OPS).index(trial.case.op)]
            wanted = set(relatives(trial.case.op)) & set(self.lab.job.ops)
            yield from steps.with_op(trial, filter(wanted.__contains__, before))
            yield from steps.plainer_consumers(trial.case, self.lab.job.ops)

        target = self.lab.bench.target
        if target.has_dynamic_shapes and len(self.case.sizes) <= target.most_unknown_lengths:
            self._try(replace(self.case, static=False))  # Then other lengths need no compile.
        last_moves = (plainer_op, lambda trial: inputs.plainer_dtypes(trial.case))
        while sum(map(self._apply, SIMPLIFICATIONS)) or any(map(self._apply, last_moves)):
            pass

    def make_static(self) -> None:
        if not self.case.static and self.fails(replace(self.case, static=True)):
            self.trail.append(replace(self.case, static=True))

    def _apply(self, move: Move) -> bool:
        progressed = False
        while any(map(self._try, move(self.trial))):
            progressed = True
        return progressed

    def _try(self, case: Case) -> bool:
        if case in self.trail or not self.fails(case):
            return False
        self.trail.append(case)
        self.trial = self.lab.trial(case)
        self.on_progress(self.trial)
        return True
