"""A listed finding passes over the chains that it would spoil, and no others."""

import math
from contextlib import closing

import numpy as np
import pytest
from helpers import case_of

from fuzzspec.execution.job import Job
from fuzzspec.execution.started import StartedTargets
from fuzzspec.identity.claims import Claim, Claims
from fuzzspec.model.report import Conditions
from fuzzspec.program.scope import Scope
from fuzzspec.search.draws import Draw
from fuzzspec.search.rounds import Round, search
from fuzzspec.search.sorting import FED_BY_A_BUG
from fuzzspec.targets.spec import parse_spec

REFUSING = "def transpose(a, *args, **options):\n    raise ValueError('no')"


@pytest.mark.parametrize(("kernels", "passes_over"), [("", False), (REFUSING, True)])
def test_conditions_are_believed_once_they_come_true(project, monkeypatch, kernels, passes_over):
    project.kernels(kernels)
    monkeypatch.chdir(project.path)
    way = Conditions(("transpose",), "forward", "raises ValueError: no")
    claims = Claims([Claim("listed", case_of("transpose", np.ones(2)), [way])])
    with closing(StartedTargets()) as targets:
        started = targets.get(parse_spec("module:kernels"))
        job = Job(started.target.spec, 1, scope=Scope(("float32",), ops=("sum", "transpose")))
        draws = [Draw("sum", number, 200) for number in (1, 2, 3, 4)]
        timed = Round(draws, math.inf, math.inf, to_examine=0.0)
        result = search(started, job, timed, claims)["sum"]
    assert bool(result.unchecked[FED_BY_A_BUG]) == passes_over
    assert result.unchecked[FED_BY_A_BUG] >= result.sightings["listed"]
