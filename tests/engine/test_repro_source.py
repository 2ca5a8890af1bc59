"""A repro holds the very inputs that ran, and passes on a kernel that is right."""

import numpy as np
import pytest
from helpers import drawn_cases, searched_cases

from fuzzspec.engine.array_source import input_lines
from fuzzspec.engine.findings import finding_of, repro_of
from fuzzspec.engine.job import Job
from fuzzspec.engine.lab import Lab
from fuzzspec.engine.trial import Plan, trial_of
from fuzzspec.model.semantics import Unchecked
from fuzzspec.targets.registry import target_for
from fuzzspec.targets.spec import parse_spec


@pytest.mark.parametrize("name", ["torch", "module:numpy"])
@pytest.mark.parametrize("op", ["moments", "multiply"])
def test_written_inputs_are_those_that_ran(name, op):
    target, compared = target_for(parse_spec(name)), 0
    for case in drawn_cases(op, 500):
        try:
            trial = trial_of(case, Plan(case, target))
        except Unchecked:
            continue
        namespace = {"np": np}
        exec("\n".join(input_lines(trial)), namespace)
        for array_name, array in zip(trial.plan.source.arrays, trial.arrays, strict=True):
            np.testing.assert_array_equal(namespace[array_name], array, strict=True)
            compared += 1
    assert compared > 200


@pytest.mark.parametrize("op", ["tensordot", "var", "argmax", "add_part"])
def test_a_repro_passes_where_the_case_does(bench, op):
    numpy, ran = bench("module:numpy"), 0
    with Lab(numpy, Job(numpy.target.spec)) as lab:
        for case in searched_cases(numpy, op, 300):
            try:
                outcome = lab.run(case)[0]
            except Unchecked:
                continue
            if not outcome.failure and case.elements() < 500:
                exec(repro_of(lab, finding_of(lab, outcome, "x", "fixed"), outcome).script(), {})
                ran += 1
    assert ran > 150
