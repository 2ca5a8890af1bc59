"""What a shrunk failure needs, learned by changing one thing at a time."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from dataclasses import replace as changed

from msgspec.structs import replace

from fuzzspec.engine.causes import is_telling, needed_traits
from fuzzspec.engine.lab import Lab, OutOfBudget
from fuzzspec.engine.moves import axes, inputs, lengths, steps
from fuzzspec.engine.shrink import SIMPLIFICATIONS
from fuzzspec.engine.traits import EARLIER_CALLS, traits_of
from fuzzspec.engine.trial import Trial
from fuzzspec.errors import TargetUnavailable
from fuzzspec.model.case import Case
from fuzzspec.model.describe import describe
from fuzzspec.model.dtypes import DTYPES
from fuzzspec.model.ops import OPS
from fuzzspec.model.report import Conditions
from fuzzspec.model.semantics import Unchecked


@dataclass
class Explanation:
    conditions: Conditions
    sentences: list[str] = field(default_factory=list)
    nearest_passing: str = ""


def relatives(op: str, symptom: str) -> list[str]:
    """Ops in which the same failure of the same case is taken to have the same cause."""
    if is_telling(symptom) or symptom in ("crash", "accepted"):
        return [name for name, other in OPS.items() if other.family == OPS[op].family]
    return list(OPS[op].kin)


def explain(lab: Lab, case: Case) -> Explanation:
    trial = lab.trial(case)
    verdicts: dict[Case, bool | None] = {}
    by_dtype: dict[str, bool | None] = {}
    ops, complete = {case.op}, False
    present = inputs.dtypes_in(case)
    one_dtype = len(present) == 1 and "mixed dtypes" not in traits_of(trial).traits

    def attempt(cases: Iterable[Case]) -> None:
        for neighbour in cases:
            if neighbour != case:
                verdicts[neighbour] = lab.fails(neighbour)

    with contextlib.suppress(OutOfBudget):
        attempt(_simpler(trial))
        for dtype in DTYPES:
            others = [inputs.with_dtype(case, old, dtype) for old in present]
            if one_dtype:
                by_dtype[dtype] = lab.fails(others[0])
            else:
                attempt(others)
        cousins = steps.with_op(trial, relatives(case.op, lab.symptom))
        ops.update(other.op for other in cousins if lab.fails(other))
        attempt(_neighbours(trial, lab))
        complete = True

    own = traits_of(trial).traits
    traits = {
        other: traits_of(lab.trial(other)).traits for other, v in verdicts.items() if v is not None
    }
    passing = [other for other in traits if not verdicts[other]]
    # Empty tensors have bugs of their own, so their failures say nothing about this one.
    failing = [
        traits[x] for x in traits if verdicts[x] and ("empty" in traits[x]) <= ("empty" in own)
    ]
    needs = needed_traits(list(own), failing, [traits[other] for other in passing])
    if case.earlier and EARLIER_CALLS not in needs:
        needs.insert(0, EARLIER_CALLS)
    dtypes: tuple[str, ...] = ()
    if False in by_dtype.values():
        dtypes = tuple(dtype for dtype in DTYPES if by_dtype.get(dtype) or dtype == present[0])

    sentences = [f"Only when {own[trait]}." for trait in needs if trait != "~not empty"]
    if dtypes:
        spared = [dtype for dtype, fails in by_dtype.items() if fails is False]
        few = len(dtypes) <= len(spared)
        sentences.append(f"Only in {', '.join(dtypes)}." if few else f"Not in {', '.join(spared)}.")
        passing.append(inputs.with_dtype(case, present[0], spared[0]))
    if len(ops) > 1:
        sentences.append(f"The same with {', '.join(op for op in OPS if op in ops - {case.op})}.")
    if not complete:
        sentences.append("The budget ended before every trait was tried.")
    nearest = min(
        passing, key=lambda other: len(own.keys() ^ traits.get(other, own).keys()), default=None
    )
    if (
        needs
        and nearest
        and (telling := [p for p in passing if needs[0] not in traits.get(p, own)])
    ):
        nearest = min(telling, key=lambda other: len(own.keys() ^ traits[other].keys()))
    conditions = Conditions(tuple(op for op in OPS if op in ops), case.phase, lab.symptom)
    if not is_telling(lab.symptom):
        conditions = replace(conditions, needs=tuple(needs), dtypes=dtypes)
    return Explanation(conditions, sentences, describe(nearest) if nearest else "")


def _simpler(trial: Trial) -> Iterator[Case]:
    """The shrinker has tried these already, so they cost nothing."""
    if trial.case.earlier:
        yield replace(trial.case, earlier=())
    for move in SIMPLIFICATIONS[1:-1]:
        for case in move(trial):
            if inputs.dtypes_in(case) == inputs.dtypes_in(trial.case) or len(case.inputs) > 1:
                yield case
    yield from SIMPLIFICATIONS[-1](trial)


def _neighbours(trial: Trial, lab: Lab) -> Iterator[Case]:
    case = trial.case
    yield from inputs.other_values(case)
    if lab.bench.target.has_dynamic_shapes:
        yield replace(case, static=not case.static)
    yield from lengths.other_lengths(case)
    yield from steps.other_options(trial)
    yield from inputs.other_layouts(case)
    yield from axes.more_axes(case, trial.plan.calls)


def other_backends(lab: Lab, case: Case) -> dict[str, str]:
    """What the framework's other backends make of the case."""
    bench, answers = lab.bench, {}
    spec = bench.target.spec
    for backend in [spec.backend] if spec.gpu else bench.target.siblings():
        sibling = changed(spec, backend=backend, gpu=False, python=bench.python, version="")
        sibling = changed(sibling, text=sibling.canonical)
        try:
            with Lab(bench.benches.get(sibling), lab.job, lab.symptom) as other:
                outcomes = other.run(case, repeats=lab.repeats)
        except (TargetUnavailable, Unchecked) as reason:
            answers[sibling.text] = f"not run: {reason}"
            continue
        failure = next((outcome.failure for outcome in outcomes if outcome.failure), None)
        if failure:
            same = failure.symptom == lab.symptom
            answers[sibling.text] = "fails too" if same else f"fails otherwise: {failure.message}"
        else:
            unchecked = outcomes[0].unchecked if outcomes else "an earlier call ended the worker"
            answers[sibling.text] = f"not run: {unchecked}" if unchecked else "passes"
    return answers
