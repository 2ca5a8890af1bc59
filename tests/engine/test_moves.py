"""An edit may lead to a case that cannot be checked, and never to a fault of our own."""

import contextlib
from itertools import islice

import pytest
from helpers import drawn_cases

from fuzzspec.engine.moves import axes, inputs, lengths, steps
from fuzzspec.engine.shrink import SIMPLIFICATIONS
from fuzzspec.engine.traits import traits_of
from fuzzspec.engine.trial import Plan, trial_of
from fuzzspec.model.ops import OPS
from fuzzspec.model.semantics import Unchecked
from fuzzspec.store.cases import case_text, parse_case
from fuzzspec.targets.registry import target_for
from fuzzspec.targets.spec import parse_spec

TORCH = target_for(parse_spec("torch"))
MOVES = (
    *SIMPLIFICATIONS,
    steps.other_options,
    lambda trial: steps.with_op(trial, [op for op in OPS if OPS[op].family != "write"]),
    lambda trial: steps.plainer_consumers(trial.case, OPS),
    lambda trial: axes.more_axes(trial.case, trial.plan.calls),
    lambda trial: inputs.other_layouts(trial.case),
    lambda trial: inputs.plainer_dtypes(trial.case),
    lambda trial: lengths.other_lengths(trial.case),
)


def trials(cases):
    for case in cases:
        with contextlib.suppress(Unchecked):
            yield trial_of(case, Plan(case, TORCH))


@pytest.mark.parametrize("op", ["kron", "einsum", "tensordot", "var", "add_part", "broadcast_to"])
def test_every_edit_gives_a_trial_or_is_unchecked(op):
    edited = 0
    for trial in trials(case for case in drawn_cases(op, 40) if case.elements() < 200):
        assert parse_case(case_text(trial.case)) == trial.case
        for move in MOVES:
            for other in trials(islice(move(trial), 6)):
                assert traits_of(other).op == other.case.op
                edited += 1
    assert edited > 200
