"""Time in a compiler is not a hang."""

from contextlib import closing

import numpy as np
import pytest
from helpers import case_of

from fuzzspec.execution.case_runner import CaseRunner
from fuzzspec.execution.job import Job
from fuzzspec.execution.started import StartedTargets
from fuzzspec.targets.spec import parse_spec

TRITON = """
os.environ["TRITON_INTERPRET"] = "0"
os.environ["TRITON_ALWAYS_COMPILE"] = "1"

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget

@triton.jit
def one(out):
    tl.store(out, 1.0)

def sum(a, **options):
    source = triton.compiler.ASTSource(one, {"out": "*fp32"})
    triton.compile(source, target=GPUTarget("cuda", 90, 32))
    lowering() if a.ndim == 1 else time.sleep(60)
    return np.sum(a, **options)
"""
CHATTY = """
def sum(a, **options):
    os.write(2, b"A warning\\n" * 200_000) if a.ndim == 1 else lowering()
    return np.sum(a, **options)
"""
# Python's own dump can crash on the frames of a thread that runs, but not at will.
FRAGILE = """
import signal

def dump(*_):
    os.write(2, b"  File ")
    os.kill(os.getpid(), signal.SIGSEGV)

def sum(a, **options):
    signal.signal(signal.SIGVTALRM, dump)
    lowering()
"""


@pytest.fixture
def outcomes(project, monkeypatch):
    """Of the sums of a vector and then of a matrix, where `lowering` is a slow compiler."""

    def run(source):
        project.kernels(source + "\ndef lowering():\n    time.sleep(1.5)\n")
        monkeypatch.chdir(project.path)
        with closing(StartedTargets()) as targets:
            started = targets.get(parse_spec("module:kernels"))
            started.target.compiler_frames = "in lowering"
            with CaseRunner(started, Job(started.target.spec, timeout=0.3)) as runner:
                return [runner.run(case_of("sum", np.ones(x)))[0] for x in (2, (2, 2))]

    return run


def test_a_slow_compile_is_told_from_a_hang_after_llvm_has_set_its_signal_handlers(outcomes):
    pytest.importorskip("triton")
    slow, stuck = outcomes(TRITON)
    assert (slow.failure, slow.unchecked) == (None, "")
    assert stuck.failure.symptom == "hang"


def test_a_slow_compile_is_no_hang_after_the_worker_has_printed_a_lot(outcomes):
    assert [(x.failure, x.unchecked) for x in outcomes(CHATTY)] == [(None, "")] * 2


def test_a_worker_that_dies_of_showing_its_stack_is_no_crash_of_the_compiler(outcomes):
    for outcome in outcomes(FRAGILE):
        assert outcome.failure is None
        assert "compile" in outcome.unchecked
