"""Many programs in one compile."""

import math
import re

import numpy as np
from helpers import case_of, outcome_on
from msgspec.structs import replace

from fuzzspec.execution.case_runner import CaseRunner
from fuzzspec.execution.job import Job
from fuzzspec.identity.claims import Claims
from fuzzspec.model.case import Case, Input
from fuzzspec.ops import OPS
from fuzzspec.program.scope import Scope
from fuzzspec.search.calling import Caller
from fuzzspec.search.draws import Draw, draw_size
from fuzzspec.search.packs import Member, run_pack
from fuzzspec.search.rounds import Round, search
from fuzzspec.search.sorting import FED_BY_A_BUG, Sorter
from fuzzspec.store.cases import case_text, parse_case
from fuzzspec.triage.moves.steps import fewer_programs

# A compiler with a fault that no real one can be made to have.
FUSING = """
from fuzzspec import Target
from fuzzspec.targets.spelling import function_source


class Fusing(Target):
    dtypes, more_ops = ("float32",), ("sin", "cos", "tan")
    specialisation, cases_per_program, programs_per_graph = "graph", 4, 8

    def has_op(self, op):
        return op in self.more_ops

    def graph(self, body):
        source = function_source("compute", body.inputs, [*body.lines, f"return [{body.returned}]"])
        return FAULT

    def invocation(self, body):
        return [f"return compute({', '.join(body.inputs)})"]
"""


def fuzz_with(project, fault):
    project.write("site/fusing.py", FUSING.replace("FAULT", fault))
    project.write("site/fusing-1.dist-info/METADATA", "Name: fusing\nVersion: 1\n")
    project.write(
        "site/fusing-1.dist-info/entry_points.txt", "[fuzzspec.targets]\nfusing = fusing:Fusing"
    )
    project.env["PYTHONPATH"] = str(project.path / "site")
    done = project.fuzzspec(
        "run --target fusing --op sin --op cos --op tan --max-examples 200 --seed 1 --jobs 1"
    )
    assert done.returncode == 1, done.stderr
    return project.findings()


def test_the_programs_of_several_ops_share_a_compile(start, monkeypatch):
    started, graphs = start("jax"), set()
    worker = started.search_worker = started.new_worker()
    run = worker.run
    monkeypatch.setattr(
        worker,
        "run",
        lambda calls, *rest: graphs.update(x[0][0] for x in calls) or run(calls, *rest),
    )
    ops = ("add", "sum", "flip", "matmul")
    draws = [Draw(op, number, draw_size(started.target)) for op in ops for number in (1, 2)]
    job = Job(started.target.spec, 1, scope=Scope(("float32",), ops=ops))
    results = search(started, job, Round(draws, math.inf, math.inf), Claims())
    assert [len(results[op].digests) > 30 for op in ops] == [True] * 4
    assert sum(len(result.programs) for result in results.values()) >= 4 * len(graphs)


def test_a_case_with_others_beside_it_runs_and_is_stored(start):
    ones = np.ones((2, 3), "float32")
    others = (case_of("exp", ones), case_of("multiply", ones, ones))
    case = replace(case_of("sum", ones, axis=0, phase="backward"), beside=others)
    assert parse_case(case_text(case)) == case
    for name in ("torch", "jax", "pytensor:py"):
        outcome = outcome_on(start(name), case)
        assert (outcome.failure, outcome.unchecked) == (None, "")


def test_inductor_keeps_fixed_lengths_fixed_beside_unknown_ones(start):
    fixed = case_of("sum", np.ones((2, 3), "float32"), axis=0)
    free = Case((Input(("n0",), "float32"),), (OPS["exp"].step("a"),), (5,), static=False)
    started = start("torch:compile")
    outcome = outcome_on(started, replace(free, beside=(fixed,)))
    assert (outcome.failure, outcome.unchecked) == (None, "")
    source = outcome.prepared.program.source
    assert "dynamic=True" in source.graph
    assert re.findall(r"mark_static\((\w+)\)", source.run) == ["a_1"]


def test_a_failure_that_needs_company_is_a_finding_about_fusion(project):
    fault = 'source.replace("np.cos", "np.sin") if body.packed and "np.tan" in source else source'
    (finding,) = fuzz_with(project, fault)
    assert finding["steps"] == ["cos"]
    assert [step["op"] for other in finding["case"]["beside"] for step in other["steps"]] == ["tan"]
    assert "other programs" in finding["conditions"][0]["needs"]
    assert project.repro_status(finding) == 1


def test_the_last_program_beside_a_case_is_tried_alone():
    other = case_of("tan", np.ones(2))
    case = replace(case_of("sin", np.ones(2)), beside=(other,))
    assert list(fewer_programs(case)) == [replace(case, beside=()), other]


def test_no_program_is_blamed_for_a_neighbour_that_is_passed_over_when_it_runs_alone(
    start, monkeypatch
):
    """PyTensor cannot build this norm. Its bug comes to be foreseen once it is in a pack."""
    started, ones = start("pytensor:jax"), np.ones((1, 1, 1), "float32")
    job, members = Job(started.target.spec), []
    with CaseRunner(started, job) as runner:
        for case in case_of("negative", ones), case_of("norm", ones, axis=(0, 2)):
            draw = Draw(case.op, 1, draw_size(started.target))
            sorter = Sorter(runner, Claims(), draw, timed=True)
            members.append(Member(sorter, draw, [(runner.prepare(case), 0)]))
        monkeypatch.setattr(sorter, "_has_a_bad_feeder", lambda prepared: True)
        run_pack(Caller(started, job, math.inf), members)
    innocent = members[0].sorter.result
    assert (len(innocent.digests), innocent.suspects) == (1, [])
    assert sorter.result.unchecked == {FED_BY_A_BUG: 1}


def test_one_program_that_cannot_be_compiled_costs_the_others_nothing(project):
    (finding,) = fuzz_with(project, '"raise ValueError(1)" if "np.tan" in source else source')
    assert (finding["steps"], "beside" in finding["case"]) == (["tan"], False)
    rows = {row["op"]: row for row in project.report()["coverage"]}
    assert min(rows[op]["cases"] for op in ("sin", "cos")) > 100
    assert 0 < rows["sin"]["programs"] < rows["sin"]["cases"]
