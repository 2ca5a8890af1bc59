"""Inductor's GPU code, in Triton's interpreter."""

from contextlib import closing

import numpy as np
import pytest
from helpers import PLANTED, case_of, outcome_on
from msgspec.structs import replace

from fuzzspec.execution.case_runner import CaseRunner
from fuzzspec.execution.job import Job
from fuzzspec.execution.prepared import loaded
from fuzzspec.model.case import Blocks, Case, Input
from fuzzspec.ops import OPS
from fuzzspec.store.cases import case_text, parse_case

SUM = Case((Input((3, 11, 5), "float32"),), (OPS["sum"].step("a", axis=1),))
EDIT = """
import re
from torch._inductor.async_compile import AsyncCompile

build = AsyncCompile.triton
AsyncCompile.triton = lambda self, name, text, **k: build(self, name, re.sub({!r}, {!r}, text), **k)
"""


@pytest.fixture
def started(start):
    return start("torch:triton")


@pytest.mark.parametrize(
    ("blocks", "sizes"),
    [
        (Blocks(outer=8), {"XBLOCK": 8}),
        (Blocks(4, 32, looped=True), {"XBLOCK": 4, "R0_BLOCK": 32}),
        (Blocks(1, 1024, looped=True), {"XBLOCK": 4, "R0_BLOCK": 64}),
    ],
)
def test_a_launch_has_the_blocks_of_its_case(started, blocks, sizes):
    case = parse_case(case_text(replace(SUM, blocks=blocks)))
    with closing(started.new_worker()) as worker:
        list(worker.run([loaded(case, started.target).request()], 60))
        assert worker.probe("version = launches", []).version == str([sizes])


WITH_NAN = np.array([[3, np.nan, 1, np.nan, 0, 1, 0, 4, 5]] * 2, "float32")
LONG = np.linspace(0.9, 1.1, 129 * 3).reshape(129, 3)


@pytest.mark.parametrize(
    "case",
    [
        case_of("argmin", WITH_NAN, axis=1),
        case_of("moments", LONG, axis=0),
        case_of("cumprod", LONG, axis=0),
        case_of("maximum", np.array(1e300), np.array(np.nan)),
        case_of("nextafter", np.array(1.0), np.array(2.0)),
    ],
    ids=lambda case: case.op,
)
def test_the_interpreter_is_not_blamed_on_inductor(started, case):
    outcome = outcome_on(started, replace(case, blocks=Blocks(2, 4, looped=True)))
    assert (outcome.failure, outcome.unchecked, outcome.fallback) == (None, "", "")


def test_a_block_of_one_lane_keeps_a_default_of_zero(started):
    case = case_of("pad", np.ones(2, "float32"), pad_width=((0, 1),))
    outcome = outcome_on(started, replace(case, blocks=Blocks(1, 0)))
    assert (outcome.failure, outcome.unchecked, outcome.fallback) == (None, "", "")


def test_a_case_without_a_kernel_says_so(started):
    with CaseRunner(started, Job(started.target.spec)) as runner:
        outcomes = [runner.run(x)[0] for x in (SUM, case_of("transpose", np.ones((2, 3))))]
    assert [x.fallback[:20] for x in outcomes] == ["", "ran no Triton kernel"]


@pytest.mark.parametrize(
    ("old", "new", "failure"),
    [
        (r"tmp4, xmask\)", "tmp4, None)", "an access outside the kernel's tensors"),
        (r"tl\.sum\(tmp3", "tl.sum(tmp9", "NameError"),
        (r"tl\.sum\(tmp3", "tl.sum(libdevice.j0(tmp3)", ""),
        (r"r0_mask & xmask, tmp1", "r0_mask and xmask, tmp1", ""),
    ],
)
def test_a_gap_of_the_interpreter_is_no_finding_but_a_broken_kernel_is(started, old, new, failure):
    job = Job(started.target.spec)
    prepared = CaseRunner(started, job).prepare(replace(SUM, blocks=Blocks(outer=8)))
    with closing(started.new_worker()) as worker:
        worker.probe(EDIT.format(old, new), [])
        (reply,) = worker.run([prepared.request()], 60)
    outcome = started.judge(prepared, reply, job)
    if failure:
        assert failure in outcome.failure.message
    else:
        assert "interpreter lacks" in outcome.unchecked


def test_a_release_with_other_private_names_cannot_start(project):
    project.write("triton/__init__.py", "")
    project.env["PYTHONPATH"] = str(project.path)
    done = project.fuzzspec("run --target torch:triton --op sum --jobs 1")
    assert done.returncode == 2
    assert done.stderr.startswith("fuzzspec: torch:triton cannot start: ")


@pytest.mark.slow
def test_lanes_past_a_short_axis_in_the_accumulator_are_found_and_shrunk(project):
    # Without a C++ compiler, which also spares the replay on torch:compile.
    project.env.update(
        PYTHONPATH=str(PLANTED / "generated"), PLANTED="idle_lanes_added", CXX="/absent/g++"
    )
    flags = "--op sum --dtype float32 --seed 1 --max-examples 300 --max-findings 1 --jobs 1"
    project.fuzzspec(f"run --target torch:triton {flags}")
    (finding,) = project.findings()
    assert (finding["kind"], finding["steps"][1:], finding["shrunk"]) == ("value", ["sum"], True)
    assert [x["shape"] for x in finding["inputs"]] == [[3]]
    assert "in place" not in " ".join(finding["explanation"])
    assert not any("run alone" in sentence for sentence in finding["explanation"])
    del project.env["PLANTED"]
    assert project.repro_status(finding) == 0
