"""Every op is reached, the core ones first, and what was not run is counted."""

import math
from collections import Counter

import pytest

from fuzzspec.execution.case_runner import CaseRunner
from fuzzspec.execution.job import Job
from fuzzspec.execution.pools import InlinePool
from fuzzspec.execution.prepared import PreparedProgram
from fuzzspec.identity.claims import Claims
from fuzzspec.model.case import Case
from fuzzspec.model.report import Coverage, TargetReport
from fuzzspec.ops import FIRST_OPS, OPS, RELEASED_OPS
from fuzzspec.program.scope import Scope
from fuzzspec.search.calling import AFTER_ERRORS
from fuzzspec.search.clock import Budget, Clock
from fuzzspec.search.draws import Draw, drawn_programs, plain_programs
from fuzzspec.search.events import Activity
from fuzzspec.search.rounds import Round, search
from fuzzspec.search.run import Run
from fuzzspec.search.schedule import Lane, Schedule
from fuzzspec.search.sorting import RoundResult, Sorter
from fuzzspec.search.stored import Stored
from fuzzspec.targets.spec import parse_spec

NAMED = ("sum", "max", "min", "mean", "prod", "cumsum")
SLOW = """
def __getattr__(name):
    function = getattr(np, name)
    return lambda *args, **options: time.sleep(0.2) or function(*args, **options)
"""


@pytest.mark.slow
def test_every_op_on_every_target_has_a_round_before_any_has_two(start):
    targets, rounds = [start("module:numpy"), start("module:numpy.ma")], []

    def listen(event):
        if isinstance(event, Activity):
            rounds.extend(text.split()[1::2] for text in event.texts if "searching" in text)

    jobs = [Job(started.target.spec, 1, scope=Scope(dtypes=("int32",))) for started in targets]
    Run(jobs, Budget(examples=8), Stored(), InlinePool(targets[0].peers), listen).execute()
    lanes = set(map(tuple, rounds))
    assert set(map(tuple, rounds[: len(lanes)])) == lanes
    assert len(rounds) > len(lanes) > len(OPS)
    assert {op for op, name in rounds[: len(lanes)] if name == "module:numpy"} == set(
        targets[0].scope(Scope()).ops
    )
    assert set([op for op, name in rounds if name == "module:numpy"][:6]) == set(FIRST_OPS)


@pytest.mark.parametrize("name", ["torch", "pytensor:py", "mxnet@2.0.0b1", "jax"])
def test_the_plainest_call_of_each_op_is_one_that_the_target_takes(start, name):
    started = start(name)
    scope = started.scope(Scope())
    for op in filter(started.target.offers, OPS):
        programs = plain_programs(started.target, scope, op)
        assert programs, op
        case = programs[0].case
        assert len(case.steps) == 1
        assert min(case.sizes, default=2) > 1
        if op in FIRST_OPS:
            assert (programs[0].limits, case.inputs[0].dtype) == ([], "float32")
            assert {program.case.phase for program in programs} == set(started.target.phases)


def test_the_first_draw_starts_with_each_phase_and_a_3d_reduction(start):
    torch = start("torch")
    drawn = list(drawn_programs(torch, Job(torch.target.spec, 5), Draw("sum", 0, 48), Counter()))
    firsts = [(len(x.cases[0].inputs[0].shape), x.cases[0].phase) for x in drawn if x.plain]
    assert firsts == [(2, "forward"), (2, "backward"), (2, "accumulate"), (3, "forward")]
    assert sum(len(x.cases) for x in drawn) == 48


def test_named_ops_are_all_compared_on_a_slow_target(project):
    project.kernels(SLOW)
    ops = "".join(f" --op {op}" for op in NAMED)
    done = project.fuzzspec(f"run --target module:kernels --max-time 0.1 --dtype int32 {ops}")
    assert done.returncode == 0, done.stderr
    assert [0 < row["cases"] < 10 for row in project.report()["coverage"]] == [True] * 6


@pytest.mark.slow
def test_a_hang_in_a_feeding_step_does_not_hold_up_the_other_ops(project):
    project.kernels("def reshape(a, shape):\n    time.sleep(1000)")
    ops = "".join(f" --op {op}" for op in RELEASED_OPS[:20])
    project.fuzzspec(f"run --target module:kernels --timeout 1 --max-time 4 --jobs 1 --seed 1{ops}")
    assert [finding["op"] for finding in project.findings()] == ["reshape"]
    assert all(row["cases"] for row in project.report()["coverage"])


def test_a_named_op_that_was_never_compared_is_status_2(project):
    project.kernels("def max(a, **options):\n    time.sleep(1000)")
    flags = "--op sum --op max --timeout 1000 --deadline 8 --jobs 1"
    done = project.fuzzspec(f"run --target module:kernels {flags}")
    assert (done.returncode, project.report()["cases"] > 0) == (2, True)
    assert "Never compared: max on module:kernels" in done.stderr


def test_a_named_op_that_the_target_lacks_is_a_gap(project):
    flags = "--op dot --op kron --op set_part --dtype int64 --dtype float64 --max-examples 1"
    done = project.fuzzspec(f"run --target mxnet:hybrid {flags} --jobs 1")
    assert done.returncode == 0, done.stderr
    assert [row["cases"] for row in project.report()["coverage"]] == [1, 0, 0]


def test_a_compiled_program_that_raises_loses_no_case_without_a_word(start):
    started = start("pytensor:py")
    job = Job(started.target.spec, 1, scope=Scope(ranks=(1, 2)))
    draw, undrawn = Draw("kron", 1, 480), Counter()
    cases = sum(len(drawn.cases) for drawn in drawn_programs(started, job, draw, undrawn))
    result = search(started, job, Round([draw], math.inf, math.inf), Claims())["kron"]
    assert result.unchecked[AFTER_ERRORS] > 20
    assert len(result.digests) + (result.unchecked - undrawn).total() == cases


def test_one_case_that_raises_does_not_end_its_program(start):
    started = start("pytensor:py")  # NumPy refuses the maximum of nothing, and so does PyTensor.
    job = Job(
        started.target.spec, 1, scope=Scope(("float32",), (2,), ("max",), phases=("forward",))
    )
    draw = Draw("max", 0, 400)
    result = search(started, job, Round([draw], math.inf, math.inf), Claims())["max"]
    (drawn,) = drawn_programs(started, job, draw, Counter())
    assert any(0 in case.sizes for case in drawn.cases[:100])
    assert result.calls == 400


def test_the_core_ops_keep_their_share_among_all_the_others():
    """In the schedule's own account of time, with rounds of one second."""
    job, schedule = Job(parse_spec("torch")), Schedule(Clock(Budget(seconds=400), 1))
    schedule.lanes = [Lane(job, TargetReport("torch"), Coverage("torch", op), 384) for op in OPS]
    spent = Counter()
    while lane := schedule.first_rounds().get("torch") or schedule.least_tried(()):
        round, _ = schedule.take_round(lane, frozenset(), ())
        schedule.end_round(lane, round.draws, RoundResult(calls=384), 1.0)
        spent[lane.coverage.op] += 1
        if spent.total() == 400:
            break
    assert set(spent) == set(OPS)
    assert 100 <= sum(spent[op] for op in FIRST_OPS) <= 140


def test_fixed_lengths_past_the_limit_are_counted_and_not_run(start):
    started, eye = start("module:numpy"), OPS["eye"].step(n=65, dtype="uint8")
    case = Case((), (eye, OPS["tensordot"].step(["t1", "t1"], axes=0)))
    sorter = Sorter(
        CaseRunner(started, Job(started.target.spec)), Claims(), Draw("tensordot", 1, 1), False
    )
    assert not list(sorter.prepared(PreparedProgram(case, started.target), [(case, 0)]))
    assert sorter.result.unchecked == {"the case is past the limit on elements": 1}
