"""What a shrunk failure needs, learned by changing one thing at a time."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from fuzzspec.execution.case_runner import CaseRunner, OutOfBudget
from fuzzspec.execution.symptoms import ANY_LOOK, FAR_OFF, SLIGHTLY_OFF, WRONG_DTYPE
from fuzzspec.identity.claims import Claims, StepFacts, facts_of, is_among
from fuzzspec.identity.needs import (
    OF_A_WHOLE_OPERAND,
    brings_special_input,
    may_be_a_need,
    needed_traits,
    of_one_element,
)
from fuzzspec.identity.traits import EARLIER_CALLS, traits_of
from fuzzspec.model.case import Case
from fuzzspec.model.dtypes import DTYPES
from fuzzspec.model.report import Conditions
from fuzzspec.ops import OPS
from fuzzspec.program.describe import describe
from fuzzspec.triage import neighbours
from fuzzspec.triage.moves import elements, inputs, lengths, steps
from fuzzspec.triage.unlisted import Trial, trial


@dataclass
class Evidence:
    """What the neighbours of one failing case do."""

    own: StepFacts
    looks: list[str]  # Its own comes first.
    failing: list[frozenset[str]] = field(default_factory=list)
    passing: dict[Case, StepFacts] = field(default_factory=dict)
    # With every input in one dtype: the dtypes that the last step then has, if it fails.
    failing_dtypes: dict[str, frozenset[str]] = field(default_factory=dict)
    spared_dtypes: list[str] = field(default_factory=list)
    ops: set[str] = field(default_factory=set)  # Others in which the case fails too.
    any_consumer: bool = False  # The last step only reveals what an earlier one did.
    # The neighbours that a listed finding covers, by its id.
    borders: dict[str, list[frozenset[str]]] = field(default_factory=lambda: defaultdict(list))
    complete: bool = False


@dataclass
class Explanation:
    conditions: Conditions
    evidence: Evidence
    sentences: list[str]
    nearest_passing: str


def explain(runner: CaseRunner, claims: Claims, case: Case, look: str) -> Explanation:
    gatherer = _Gatherer(runner, claims, case, look)
    with contextlib.suppress(OutOfBudget):
        gatherer.gather()
    evidence, words = gatherer.evidence, traits_of(gatherer.prepared).traits
    possible = [trait for trait in words if may_be_a_need(trait, look)]
    if elements.repeats_one_element(gatherer.prepared):
        possible = of_one_element(possible)
    told = _needs(possible, evidence)
    clauses = [words[trait] for trait in told if trait != "~not empty"]
    sentences = [f"Only when {', and '.join(clauses)}."] if clauses else []
    nearest = _nearest(case, told, evidence)

    dtypes: tuple[str, ...] = ()
    if spared := evidence.spared_dtypes:
        (present,) = inputs.dtypes_in(case)
        shown = [name for name in DTYPES if name in evidence.failing_dtypes or name == present]
        few = len(shown) <= len(spared)
        sentences.append(f"Only in {', '.join(shown)}." if few else f"Not in {', '.join(spared)}.")
        nearest = nearest if clauses else inputs.with_dtype(case, present, spared[0])
        met = evidence.own.dtypes.union(*evidence.failing_dtypes.values())
        dtypes = tuple(name for name in DTYPES if name in met)
    if evidence.any_consumer:
        sentences.append("Other last steps show it too.")
    elif evidence.ops:
        sentences.append(f"The same with {', '.join(filter(evidence.ops.__contains__, OPS))}.")
    if not evidence.complete:
        sentences.append("The budget ended before every trait was tried.")

    symptom = runner.study.symptom
    needs = _needs([trait for trait in possible if trait not in OF_A_WHOLE_OPERAND], evidence)
    if symptom.endswith(WRONG_DTYPE):  # Lengths only decide whether a step is optimised away.
        needs = [trait for trait in needs if not trait.startswith("~")]
    ops = tuple(op for op in OPS if evidence.any_consumer or op in {*evidence.ops, case.op})
    ops += (case.op,) * (case.op not in OPS)
    looks = (ANY_LOOK,) if ANY_LOOK in evidence.looks else tuple(evidence.looks)
    conditions = Conditions(ops, case.phase, symptom, tuple(needs), dtypes, looks)
    return Explanation(conditions, evidence, sentences, describe(nearest) if nearest else "")


def _needs(among: list[str], evidence: Evidence) -> list[str]:
    needs = needed_traits(among, evidence.failing, (x.traits for x in evidence.passing.values()))
    return [EARLIER_CALLS] * (EARLIER_CALLS in among and EARLIER_CALLS not in needs) + needs


def _nearest(case: Case, needs: list[str], evidence: Evidence) -> Case | None:
    """Best of all, one that lacks the first need and is otherwise the same."""

    def distance(other: Case) -> tuple[bool, int, int]:
        traits = evidence.passing[other].traits
        keeps_need = bool(needs) and needs[0] in traits
        changes = len(evidence.own.traits ^ traits)
        return keeps_need, abs(other.elements() - case.elements()), changes

    return min(evidence.passing, key=distance, default=None)


class _Gatherer:
    def __init__(self, runner: CaseRunner, claims: Claims, case: Case, look: str) -> None:
        self.runner, self.claims, self.case, self.look = runner, claims, case, look
        self.prepared = runner.prepare(case)
        self.evidence = Evidence(facts_of(self.prepared), [look])

    def gather(self) -> None:
        """The most informative tries come first, in case the budget ends."""
        evidence, prepared = self.evidence, self.prepared
        self._compare(neighbours.simpler(prepared))
        self._try_dtypes()
        for other in neighbours.in_other_ops(prepared, self.runner.study.symptom):
            if self._fails(self._try(other)):
                evidence.ops.add(other.op)
        self._try_consumers()
        self._compare(neighbours.further(prepared))
        evidence.complete = True

    def _try(self, case: Case) -> Trial:
        tried = trial(self.runner, self.claims, case)
        if tried.listed:
            self.evidence.borders[tried.listed.id].append(self._facts(case).traits)
            # What is left without this failure may be a listed one, which looks different.
            unlike = tried.look != self.look and not is_among(self.look, tried.listed.way.looks)
            return tried._replace(passes=tried.listed.at < 0 and unlike)
        return tried

    def _fails(self, tried: Trial, may_grow: bool = False) -> bool:
        """In this way. A gross error next to a slight one may well have a cause of its own."""
        grown = tried.look == FAR_OFF and (may_grow or FAR_OFF in self.evidence.looks)
        if not tried.fails or (self.look == SLIGHTLY_OFF != tried.look and not grown):
            return False
        self.evidence.looks += [tried.look] * (tried.look not in self.evidence.looks)
        return True

    def _has_other_terms(self, case: Case) -> bool:
        """One lost term weighs more among other values, and a longer axis may lose more."""
        values = inputs.other_finite_values(self.prepared)
        return case in {*values, *lengths.other_lengths(self.case)}

    def _grew_other_values(self, case: Case) -> bool:
        """Then it differs in two ways, and its size may not be why it passes."""
        lost = (self.evidence.own.traits & OF_A_WHOLE_OPERAND) - self._facts(case).traits
        return bool(lost) and case.elements() > self.case.elements()

    def _facts(self, case: Case) -> StepFacts:
        return facts_of(self.runner.prepare(case))

    def _compare(self, cases: Iterable[Case]) -> None:
        evidence = self.evidence
        for case in cases:
            tried = Trial() if case == self.case else self._try(case)
            if tried.passes and not self._grew_other_values(case):
                evidence.passing[case] = self._facts(case)
            elif tried.fails:
                traits = self._facts(case).traits
                special = brings_special_input(traits, evidence.own.traits)
                if not special and self._fails(tried, self._has_other_terms(case)):
                    evidence.failing.append(traits)

    def _try_dtypes(self) -> None:
        evidence, own = self.evidence, self.evidence.own.traits
        others = neighbours.in_other_dtypes(self.prepared, finite="not finite" not in own)
        if len(inputs.dtypes_in(self.case)) > 1 or "mixed dtypes" in own:
            self._compare(case for _, case in others)
            return
        for dtype, case in others:
            tried = self._try(case)
            if tried.passes:  # A narrower dtype needs more elements to fill a vector.
                longer = elements.lengthened(self.runner.prepare(case))
                tried = next((x for x in map(self._try, longer) if x.look), tried)
            if tried.passes:
                evidence.spared_dtypes.append(dtype)
            elif self._fails(tried):
                evidence.failing_dtypes[dtype] = self._facts(case).dtypes

    def _try_consumers(self) -> None:
        consumed = list(steps.with_plain_consumers(self.case))
        failing = [case for case in consumed if self._fails(self._try(case))]
        if {case.op for case in failing} == {case.op for case in consumed} != set():
            self.evidence.any_consumer = True
            self.evidence.failing += [self._facts(case).traits for case in failing]
