"""Time in a compiler is not a hang."""

from contextlib import closing

import numpy as np
import pytest
from helpers import case_of

from fuzzspec.execution.case_runner import CaseRunner
from fuzzspec.execution.job import Job
from fuzzspec.execution.started import StartedTargets
from fuzzspec.targets.spec import parse_spec

KERNELS = """
import os

os.environ["TRITON_INTERPRET"] = "0"
os.environ["TRITON_ALWAYS_COMPILE"] = "1"

import time
import numpy as np
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget

__getattr__ = np.__getattribute__

@triton.jit
def one(out):
    tl.store(out, 1.0)

def lowering():
    time.sleep(1.5)

def sum(a, **options):
    source = triton.compiler.ASTSource(one, {"out": "*fp32"})
    triton.compile(source, target=GPUTarget("cuda", 90, 32))
    lowering() if a.ndim == 1 else time.sleep(60)
    return np.sum(a, **options)
"""


def test_a_slow_compile_is_told_from_a_hang_after_llvm_has_set_its_signal_handlers(
    project, monkeypatch
):
    pytest.importorskip("triton")
    project.write("kernels.py", KERNELS)
    monkeypatch.chdir(project.path)
    with closing(StartedTargets()) as targets:
        started = targets.get(parse_spec("module:kernels"))
        started.target.compiler_frames = "in lowering"
        with CaseRunner(started, Job(started.target.spec, timeout=0.3)) as runner:
            (slow,), (stuck,) = (runner.run(case_of("sum", np.ones(x))) for x in (2, (2, 2)))
    assert (slow.failure, slow.unchecked) == (None, "")
    assert stuck.failure.symptom == "hang"
