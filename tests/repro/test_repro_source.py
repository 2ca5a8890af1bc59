"""A repro holds the very inputs that ran, and passes on a kernel that is right."""

import numpy as np
import pytest
from helpers import drawn_cases, searched_cases

from fuzzspec.errors import Unchecked
from fuzzspec.execution.case_runner import CaseRunner
from fuzzspec.execution.job import Job
from fuzzspec.execution.prepared import PreparedProgram, prepare
from fuzzspec.repro.array_source import input_lines
from fuzzspec.targets.registry import target_for
from fuzzspec.targets.spec import parse_spec
from fuzzspec.triage.findings import finding_of, scripted


@pytest.mark.parametrize("name", ["torch", "module:numpy"])
@pytest.mark.parametrize("op", ["moments", "multiply"])
def test_written_inputs_are_those_that_ran(name, op):
    target, compared = target_for(parse_spec(name)), 0
    for case in drawn_cases(op, 500):
        try:
            prepared = prepare(case, PreparedProgram(case, target))
        except Unchecked:
            continue
        namespace = {"np": np}
        exec("\n".join(input_lines(prepared)), namespace)
        for array_name, array in zip(prepared.program.source.arrays, prepared.arrays, strict=True):
            np.testing.assert_array_equal(namespace[array_name], array, strict=True)
            compared += 1
    assert compared > 200


@pytest.mark.parametrize("op", ["tensordot", "var", "argmax", "add_part"])
def test_a_repro_passes_where_the_case_does(start, op):
    numpy, ran = start("module:numpy"), 0
    with CaseRunner(numpy, Job(numpy.target.spec)) as runner:
        for case in searched_cases(numpy, op, 300):
            try:
                outcome = runner.run(case)[0]
            except Unchecked:
                continue
            if not (outcome.failure or outcome.unchecked) and case.elements() < 500:
                exec(
                    scripted(
                        runner, finding_of(runner, outcome, "x", "fixed"), outcome, False
                    ).script,
                    {},
                )
                ran += 1
    assert ran > 150
