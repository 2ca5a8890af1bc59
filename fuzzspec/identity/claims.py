"""What the listed findings of a target claim, and whether a failure falls under a claim."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from fuzzspec.execution.outcome import Outcome
from fuzzspec.execution.prepared import PreparedCase
from fuzzspec.execution.symptoms import (
    ANY_LOOK,
    GROSS_LOOKS,
    NOT_FINITE,
    RAISES,
    SLIGHTLY_OFF,
    WRONG_RESULT,
    WRONG_ZERO,
    ZERO,
)
from fuzzspec.identity.traits import WRAPS, traits_of
from fuzzspec.model.case import PHASES, Case, Phase
from fuzzspec.model.report import Conditions

_PASSED_ON = {ZERO: "zero value", NOT_FINITE: "not finite"}


class StepFacts(NamedTuple):
    op: str
    dtypes: frozenset[str]
    traits: frozenset[str]

    def fits(self, way: Conditions) -> bool:
        return (
            self.op in way.ops
            and (not way.dtypes or not self.dtypes.isdisjoint(way.dtypes))
            and self.traits.issuperset(way.needs)
        )


@dataclass(frozen=True)
class Sighting:
    """A failure, reduced to what conditions ask about."""

    symptom: str
    look: str
    phase: Phase
    steps: tuple[StepFacts, ...]

    def fits(self, way: Conditions) -> bool:
        """With its last step, and whatever its look."""
        return self.symptom == way.symptom and reaches(self.phase, way) and self.steps[-1].fits(way)

    def may_look_otherwise(self) -> bool:
        """A misplaced zero or NaN may be the operand's own, and what wraps can land anywhere.

        A gradient goes on through feeders.
        """
        traits = self.steps[-1].traits
        fed = len(self.steps) > 1 and self.phase != "forward"
        scrambled = (fed or WRAPS in traits) and self.look in GROSS_LOOKS
        return scrambled or _PASSED_ON.get(self.look) in traits

    def given(self, trait: str) -> "Sighting":
        steps = tuple(step._replace(traits=step.traits | {trait}) for step in self.steps)
        return replace(self, steps=steps)


def facts_of(prepared: PreparedCase, at: int = -1) -> StepFacts:
    step = traits_of(prepared, at)
    return StepFacts(step.op, step.dtypes, frozenset(step.traits))


def sighting_of(prepared: PreparedCase, symptom: str, look: str) -> Sighting:
    steps = tuple(facts_of(prepared, at) for at in range(len(prepared.case.steps)))
    return Sighting(symptom, look, prepared.case.phase, steps)


def sighted(outcome: Outcome) -> Sighting:
    assert outcome.failure
    return sighting_of(outcome.prepared, outcome.failure.symptom, outcome.failure.look)


def reaches(phase: Phase, way: Conditions) -> bool:
    return PHASES.index(way.phase) <= PHASES.index(phase)


def is_among(look: str, looks: tuple[str, ...]) -> bool:
    """A gross error is slight beside enough right terms. A slight one excuses no gross one."""
    milder = look == SLIGHTLY_OFF and any(gross in looks for gross in GROSS_LOOKS)
    return not looks or ANY_LOOK in looks or look in looks or milder


@dataclass
class Claim:
    """That a finding shows under these conditions, and does not show next to them."""

    id: str
    case: Case
    ways: list[Conditions]
    # For one whose conditions were not learned on this backend, or by an earlier method.
    inherited: list[Conditions] | None = None


class Match(NamedTuple):
    id: str
    way: Conditions
    at: int = -1  # The step that fits.


class Claims:
    """Only their conditions, as every task is sent them."""

    def __init__(self, claims: Iterable[Claim] = ()) -> None:
        self._by_op: dict[str, dict[Conditions, str]] = {}
        for claim in claims:
            for way in claim.ways:
                for op in way.ops:
                    self._by_op.setdefault(op, {}).setdefault(way, claim.id)

    def concern(self, case: Case) -> bool:
        return any(step.op in self._by_op for step in case.steps)

    def covering(self, sighting: Sighting) -> Match | None:
        """The first step that fits is to blame, since it may have upset the others."""
        for at, step in enumerate(sighting.steps[:-1]):
            for way, name in self._on(step.op, sighting.phase):
                upsets = way.symptom == sighting.symptom or way.symptom.startswith(WRONG_RESULT)
                if upsets and step.fits(way):
                    return Match(name, way, at)
        looks = GROSS_LOOKS if sighting.may_look_otherwise() else (sighting.look,)
        fitting = self.fitting(sighting)
        alike = (x for x in fitting if any(is_among(look, x.way.looks) for look in looks))
        return next(alike, None)

    def fitting(self, sighting: Sighting) -> Iterator[Match]:
        """Whatever their looks."""
        ways = self._on(sighting.steps[-1].op, sighting.phase)
        return (Match(name, way) for way, name in ways if sighting.fits(way))

    def foresee_a_hang(self, prepared: PreparedCase) -> bool:
        return any(self._foresee(prepared, len(prepared.case.steps), ("hang",)))

    def of_an_error(self, prepared: PreparedCase) -> Iterator[Conditions]:
        return self._foresee(prepared, len(prepared.case.steps), (RAISES, "crash"))

    def of_a_bad_feeder(self, prepared: PreparedCase, op: str) -> Iterator[Conditions]:
        """Of the last step of `op`, which updates in place may follow."""
        places = [at for at, step in enumerate(prepared.case.steps) if step.op == op]
        return self._foresee(prepared, max(places, default=0), ("",))

    def _foresee(
        self, prepared: PreparedCase, steps: int, symptoms: tuple[str, ...]
    ) -> Iterator[Conditions]:
        case = prepared.case
        for at, step in enumerate(case.steps[:steps]):
            ways = [x for x, _ in self._on(step.op, case.phase) if x.symptom.startswith(symptoms)]
            ways = [way for way in ways if way.symptom != WRONG_ZERO]  # That upsets no later step.
            if ways:
                yield from filter(facts_of(prepared, at).fits, ways)

    def _on(self, op: str, phase: Phase) -> Iterator[tuple[Conditions, str]]:
        return (pair for pair in self._by_op.get(op, {}).items() if reaches(phase, pair[0]))
