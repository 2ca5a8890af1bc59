"""An edit may lead to a case that cannot be checked, and never to a fault of our own."""

import contextlib
from itertools import islice

import pytest
from helpers import drawn_cases

from fuzzspec.execution.prepared import PreparedProgram, prepare
from fuzzspec.identity.traits import traits_of
from fuzzspec.model.ops import OPS
from fuzzspec.model.semantics import Unchecked
from fuzzspec.store.cases import case_text, parse_case
from fuzzspec.targets.registry import target_for
from fuzzspec.targets.spec import parse_spec
from fuzzspec.triage.moves import axes, inputs, lengths, steps
from fuzzspec.triage.shrink import SIMPLIFICATIONS

TORCH = target_for(parse_spec("torch"))
MOVES = (
    *SIMPLIFICATIONS,
    steps.other_options,
    lambda prepared: steps.with_op(prepared, [op for op in OPS if OPS[op].family != "write"]),
    lambda prepared: steps.plainer_consumers(prepared.case, OPS),
    lambda prepared: axes.more_axes(prepared.case, prepared.program.calls),
    lambda prepared: inputs.other_layouts(prepared.case),
    lambda prepared: inputs.plainer_dtypes(prepared.case),
    lambda prepared: lengths.other_lengths(prepared.case),
)


def prepared_cases(cases):
    for case in cases:
        with contextlib.suppress(Unchecked):
            yield prepare(case, PreparedProgram(case, TORCH))


@pytest.mark.parametrize("op", ["kron", "einsum", "tensordot", "var", "add_part", "broadcast_to"])
def test_every_edit_gives_a_trial_or_is_unchecked(op):
    edited = 0
    for prepared in prepared_cases(case for case in drawn_cases(op, 40) if case.elements() < 200):
        assert parse_case(case_text(prepared.case)) == prepared.case
        for move in MOVES:
            for other in prepared_cases(islice(move(prepared), 6)):
                assert traits_of(other).op == other.case.op
                edited += 1
    assert edited > 200
