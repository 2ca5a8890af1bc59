"""Whether a shrunk failure has the cause of a listed finding that does not cover it.

Conditions are learned from a few neighbours, and so can be narrower than their bug.
"""

import contextlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import permutations

from msgspec.structs import replace

from fuzzspec.errors import Unchecked
from fuzzspec.execution.case_runner import CaseRunner, OutOfBudget
from fuzzspec.execution.symptoms import (
    ANY_LOOK,
    FAR_OFF,
    MUTATION,
    RAISES,
    SLIGHTLY_OFF,
    WRONG_ZERO,
)
from fuzzspec.identity.claims import Claim, Claims, StepFacts, facts_of, is_among
from fuzzspec.identity.needs import (
    are_out_of_range_alike,
    brings_special_input,
    loosened,
    marked,
    need_a_nonfinite_value,
    of_the_call,
    overflow_alike,
    shared_rule,
    telling,
)
from fuzzspec.identity.traits import EARLIER_CALLS
from fuzzspec.model.case import Case
from fuzzspec.model.report import Conditions
from fuzzspec.ops import OPS
from fuzzspec.ops.parts.declaration import MOVING
from fuzzspec.triage import neighbours
from fuzzspec.triage.explain import Explanation, explain
from fuzzspec.triage.moves import inputs
from fuzzspec.triage.rounding import is_a_rounding_error
from fuzzspec.triage.unlisted import Trial, trial


def same_cause(
    runner: CaseRunner, listed: Sequence[Claim], claims: Claims, case: Case, found: Explanation
) -> tuple[str, Conditions] | None:
    """The finding's id, and the conditions that it turns out to have too."""
    for claim in sorted(listed, key=lambda claim: claim.id not in found.evidence.borders):
        with contextlib.suppress(Unchecked, OutOfBudget):
            if way := _Comparison(runner, claims, claim, case, found).further_conditions():
                return claim.id, way
    return None


class _Comparison:
    def __init__(
        self, runner: CaseRunner, claims: Claims, claim: Claim, case: Case, found: Explanation
    ) -> None:
        self.runner, self.claims, self.claim, self.case = runner, claims, claim, case
        self.way, self.evidence = found.conditions, found.evidence
        self.ways = [way for way in claim.ways if way.symptom == self.way.symptom]
        self.by_chance = ANY_LOOK in self.way.looks and ANY_LOOK not in self.evidence.looks
        self.borders, self.look = claim.id in self.evidence.borders, self.evidence.looks[0]

    def further_conditions(self) -> Conditions | None:
        own, claim = self.evidence.own, self.claim
        alike = any(is_among(look, way.looks) for way in self.ways for look in self.evidence.looks)
        if self._is_listed_when_restated() or (alike and self._shares_something_rare()):
            return self.way
        if self._both_are_rounding_errors():
            return self.way
        if claim.case.phase != self.case.phase:
            return None
        if around := next(filter(own.fits, self.ways), None):
            return self._with_another_look(around)
        listed = any(not way.needs and own.fits(way) for way in claim.inherited or ())
        if listed and self.borders and self.way.symptom.startswith(RAISES):
            return self.way  # It lists this op for the message, and now that has been tried.
        near = self.borders or any(own.fits(replace(way, needs=())) for way in self.ways)
        rule = self._shared_rule() if near and (alike or claim.inherited) else None
        if rule is None:
            return None
        holds = self._needs_still_matter(alike) if claim.inherited else self._border_holds(rule)
        return self.way if holds else None

    @cached_property
    def theirs(self) -> StepFacts:
        return facts_of(self.runner.prepare(self.claim.case))

    def _is_listed_when_restated(self) -> bool:
        for case in neighbours.restated(self.runner.prepare(self.case)) if self.borders else ():
            tried = trial(self.runner, self.claims, case)
            # A sum of gradients need not look like its terms.
            alike = tried.look == self.look or self.case.phase != "forward"
            if tried.listed and tried.listed.id == self.claim.id and alike:
                return True
        return False

    def _shares_something_rare(self) -> bool:
        """Two bugs in one op seldom share an error, a feeder, stray memory or loose rounding."""
        way, own = self.way, self.evidence.own
        if way.symptom.startswith(RAISES):
            ops = {step.op for step in self.claim.case.steps}.union(*(x.ops for x in self.ways))
            if self.runner.started.target.raises_in_python:  # The place then ties two ops together.
                ops.update(neighbours.relatives(self.claim.case.op, way.symptom))
            meet = any(step.op in ops for step in self.case.steps)
            return meet and any(
                not set(way.dtypes).isdisjoint(other.dtypes) or self._has_a_need_in_common(other)
                for other in self.ways
            )
        if way.symptom == MUTATION and any(map(self._needs_the_feeder_of, self.ways)):
            return True  # The feeder gives its operand away, and any later op may write to it.
        ways = [other for other in self.ways if own.op in other.ops and other.phase == way.phase]
        if self.by_chance and any(ANY_LOOK in other.looks for other in ways):
            beside = self.evidence.borders.get(self.claim.id, ())
            return any(not brings_special_input(traits, own.traits) for traits in beside)
        if EARLIER_CALLS in way.needs and any(EARLIER_CALLS in other.needs for other in ways):
            return True
        if any(map(self._rounds_loosely_like, ways)):
            return True
        if any(way.symptom == WRONG_ZERO or are_out_of_range_alike(way, x) for x in ways):
            return True
        if OPS[own.op].family in MOVING and any(need_a_nonfinite_value(way, x) for x in ways):
            return True
        return any(self._needs_the_feeder_of(x) or overflow_alike(way, x) for x in ways)

    def _needs_the_feeder_of(self, other: Conditions) -> bool:
        shared = set(self.way.needs).intersection(other.needs)
        if any(need.startswith("fed by ") for need in shared):
            shared |= self.evidence.own.traits & self.theirs.traits
        return any(need.startswith("after ") for need in shared)

    def _both_are_rounding_errors(self) -> bool:
        """Which neighbours pass is then a matter of luck, and so are the needs and the look."""
        meet = any(self.evidence.own.op in way.ops for way in self.ways)
        cases = self.case, self.claim.case
        possible = meet and self.look in (SLIGHTLY_OFF, FAR_OFF)
        return possible and all(is_a_rounding_error(self.runner, case) for case in cases)

    def _rounds_loosely_like(self, other: Conditions) -> bool:
        """Lengths and values only bring loose rounding to light."""
        needs = of_the_call([*self.way.needs, *other.needs])
        slight = self.look == SLIGHTLY_OFF and other.looks[:1] == (SLIGHTLY_OFF,)
        return slight and bool(needs) and needs <= self.evidence.own.traits & self.theirs.traits

    def _has_a_need_in_common(self, other: Conditions) -> bool:
        mine, own = telling(self.way.needs), self.evidence.own.traits
        return bool(mine & self.theirs.traits and telling(other.needs) & own)

    def _shared_rule(self) -> set[str] | None:
        """There is none if this failure needs something that the listed case lacks."""
        evidence, own = self.evidence, self.evidence.own.traits
        # Two cases have many traits in common by accident, which must not outweigh their needs.
        within = [(self.way, self.theirs.traits), *((way, own) for way in self.ways)]
        if not any(marked(of_the_call(way.needs)) <= traits for way, traits in within):
            return None
        kept_out = [x.traits for x in evidence.passing.values() if self._lies_between(x)]
        return shared_rule([evidence.own.traits, self.theirs.traits, *evidence.failing], kept_out)

    def _lies_between(self, passing: StepFacts) -> bool:
        """One that passes within either's conditions only shows that those are rough."""
        ways = [loosened(*pair) for way in self.ways for pair in permutations((way, self.way))]
        return self._is_comparable(passing) and not any(map(passing.fits, ways))

    def _is_comparable(self, neighbour: StepFacts) -> bool:
        """A NaN or an empty axis can mask any fault."""
        return not brings_special_input(
            neighbour.traits, self.evidence.own.traits | self.theirs.traits
        )

    def _border_holds(self, rule: set[str]) -> bool:
        """A case just outside its conditions refutes the rule if it passes, as it used to.

        If it fails now, then a wider bug has come.
        """
        reach = replace(self.way, needs=tuple(rule))
        reach = replace(reach, ops=(*reach.ops, self.claim.case.op))
        if reach.dtypes:
            reach = replace(reach, dtypes=(*reach.dtypes, *self.theirs.dtypes))
        for case, facts in self._their_neighbours():
            if facts.fits(reach) and not any(map(facts.fits, self.ways)):
                tried = trial(self.runner, self.claims, case)
                wider = tried.fails and self._is_comparable(facts)
                if wider or (tried.passes and self._lies_between(facts)):
                    return False
        return True

    def _their_neighbours(self) -> Iterator[tuple[Case, StepFacts]]:
        prepared = self.runner.prepare(self.claim.case)
        finite = "not finite" not in self.theirs.traits
        for case in neighbours.every(prepared, self.way.symptom, finite=finite):
            with contextlib.suppress(Unchecked):
                neighbour = self.runner.prepare(case)
                if neighbour.refused_for == self.runner.study.refused_for:
                    yield case, facts_of(neighbour)

    def _derived(self) -> Explanation:
        """What the listed case needs, learned anew."""
        look = self.runner.verdict(self.claim.case)
        if not isinstance(look, str):
            raise Unchecked("the listed case does not fail so")
        return explain(self.runner, Claims(), self.claim.case, look)

    def _needs_still_matter(self, alike: bool) -> bool:
        """Its neighbours were never tried here. But a new bug that is wider leaves none passing."""
        derived = self._derived()
        passing = derived.evidence.passing.values()
        stated = self.ways[0].needs
        return (alike or is_among(self.look, derived.conditions.looks)) and all(
            any(need not in facts.traits for facts in passing) for need in stated
        )

    def _with_another_look(self, around: Conditions) -> Conditions | None:
        if self.claim.inherited:
            derived = self._derived()
            if _was_widened(around, derived):
                return replace(around, looks=(ANY_LOOK,))
            if is_among(self.look, derived.conditions.looks):
                return replace(around, looks=derived.conditions.looks)
        owed = look_is_owed_to_values(self.runner, self.claims, self.claim, self.case)
        return self.way if owed else None


def look_is_owed_to_values(runner: CaseRunner, claims: Claims, claim: Claim, case: Case) -> bool:
    """One fault can cancel to zero, or overflow, and look as listed on most other values."""

    def with_other_values(case: Case) -> list[Trial]:
        others = list(inputs.other_finite_values(runner.prepare(case)))
        return [trial(runner, claims, other) for other in others]

    def is_listed(tried: Trial) -> bool:
        return tried.listed is not None and tried.listed.id == claim.id

    if not is_listed(trial(runner, claims, inputs.nudged(runner.prepare(case)))):
        mine = with_other_values(case)
        if sum(map(is_listed, mine)) <= sum(tried.fails for tried in mine):
            return False
    return not any(tried.fails for tried in with_other_values(claim.case))


def _was_widened(stored: Conditions, derived: Explanation) -> bool:
    """Whether it takes in cases that pass, which conditions that were learned do not."""
    way = derived.conditions
    any_dtype = not stored.dtypes or not set(stored.dtypes) <= set(way.dtypes)
    return (
        not set(stored.ops) <= set(way.ops)
        or (bool(way.dtypes) and any_dtype)
        or any(x.fits(stored) and not x.fits(way) for x in derived.evidence.passing.values())
    )
