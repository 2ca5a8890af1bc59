"""An edit leads to a case that could have been typed, or to one that cannot be checked."""

from itertools import islice

import pytest
from helpers import drawn_cases

from fuzzspec.errors import Unchecked
from fuzzspec.execution.prepared import checked_program, prepare
from fuzzspec.identity.traits import traits_of
from fuzzspec.model.case import Case, Input
from fuzzspec.ops import OPS
from fuzzspec.program.editing import with_literals
from fuzzspec.store.cases import case_text, parse_case
from fuzzspec.targets.registry import target_for
from fuzzspec.targets.spec import parse_spec
from fuzzspec.triage.moves import axes, elements, inputs, lengths, options, steps
from fuzzspec.triage.shrink import SIMPLIFICATIONS, untied

MOVES = (
    *SIMPLIFICATIONS,
    untied,
    elements.unbroadcast,
    inputs.negated,
    lambda prepared: steps.other_numbers(prepared.case),
    lambda prepared: steps.swapped_operands(prepared.case),
    options.other_feeders,
    options.other_options,
    lambda prepared: options.with_op(prepared, OPS),
    lambda prepared: steps.plainer_consumers(prepared.case, OPS),
    lambda prepared: axes.more_axes(prepared.case, prepared.program.calls),
    lambda prepared: inputs.other_layouts(prepared.case),
    lambda prepared: inputs.plainer_dtypes(prepared.case),
    lambda prepared: lengths.other_lengths(prepared.case),
)


def prepared_cases(cases):
    target = target_for(parse_spec("module:numpy"))
    target.phases = ("forward", "backward")
    for case in cases:
        try:
            yield prepare(case, checked_program(case, target))
        except Unchecked:
            continue


@pytest.mark.slow
def test_every_edit_can_be_stored_and_described(op):
    edited = 0
    for prepared in prepared_cases(c for c in drawn_cases(op.name, 8) if c.elements() < 200):
        for move in MOVES:
            for other in prepared_cases(islice(move(prepared), 2)):
                stored = with_literals(other.case, 64)
                assert parse_case(case_text(stored)) == stored
                assert traits_of(other).traits
                edited += 1
    assert edited > 10


@pytest.mark.slow
def test_shrinking_moves_alone_reach_a_small_single_step(op):
    """As if every case that ends in the op, and that has elements, failed."""
    shrunk = 0
    for prepared in prepared_cases(c for c in drawn_cases(op.name, 12) if c.elements() < 500):
        if prepared.expectation.refusal or 0 in prepared.case.sizes:
            continue
        seen = {prepared.case}
        while simpler := next(_accepted(prepared, seen), None):
            prepared = simpler
            seen.add(prepared.case)
        assert len(prepared.case.steps) == 1, prepared.case
        assert prepared.case.elements() <= (3 if op.name == "cross" else 2) * len(op.operands), (
            prepared.case
        )
        shrunk += 1
    assert shrunk > 2


def _accepted(prepared, seen):
    for move in (*SIMPLIFICATIONS, untied):
        for other in prepared_cases(case for case in move(prepared) if case not in seen):
            if other.case.op == prepared.case.op and not other.expectation.refusal:
                yield other


def test_giving_each_use_its_own_tensor_takes_a_shared_source_away():
    read = OPS["getitem"].step("a", index=":-1")
    write = OPS["setitem"].step(("a", "t1"), index="1:")
    (shared,) = prepared_cases([Case((Input((3,), "float32"),), (read, write))])
    (apart,) = prepared_cases(steps.unshared(shared.case))
    assert traits_of(shared).traits.keys() - traits_of(apart).traits.keys() == {"~one source"}
