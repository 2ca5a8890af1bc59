"""What the tests share."""

import json
import os
import subprocess
import sys
import textwrap
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import psutil
from forked import run_forked
from msgspec.structs import replace

from fuzzspec.errors import Unchecked
from fuzzspec.execution.case_runner import CaseRunner
from fuzzspec.execution.job import Job
from fuzzspec.model.arrays import input_arrays
from fuzzspec.model.case import Case, Input
from fuzzspec.model.recipes import literals_of
from fuzzspec.model.step import Step
from fuzzspec.ops import OPS
from fuzzspec.oracles.compare import mismatch_of
from fuzzspec.oracles.expectation import expectation_of
from fuzzspec.program.calls import calls_of
from fuzzspec.program.defined import require_defined
from fuzzspec.program.scope import Scope
from fuzzspec.program.semantics import NUMPY
from fuzzspec.search.draws import Draw, drawn_programs
from fuzzspec.strategies.programs import programs
from fuzzspec.strategies.seeded import seeded
from fuzzspec.strategies.variants import variants

ROOT = Path(__file__).parent.parent
PLANTED = ROOT / "benchmarks" / "planted"
EVERYTHING = Scope()


def case_of(op, *arrays, phase="forward", **options):
    inputs = tuple(Input(x.shape, x.dtype.name, literals_of(x)) for x in arrays)
    return Case(inputs, (OPS[op].step("abc"[: len(arrays)], **options),), phase=phase)


def expected(case, semantics=NUMPY):
    return expectation_of(case, calls_of(case, semantics), input_arrays(case).values, semantics)


def passes(estimate, actual):
    return mismatch_of(estimate, actual, actual.dtype.name) is None


def f32(*numbers):
    return np.array(numbers, "float32")


def then(case, op, *args, **options):
    return replace(case, steps=(*case.steps, Step(op, (f"t{len(case.steps)}", *args), **options)))


def verdicts(case, answers, semantics=NUMPY):
    estimate = expected(case, semantics).outputs[0]
    return [passes(estimate, np.array(x, estimate.dtype)) for x in answers]


def drawn_cases(op, count, scope=EVERYTHING, form=None):
    draw, strategy = seeded(f"tests/{op}"), programs(op, scope, form=form)
    for _ in range(count):
        program = draw(strategy)
        calls = calls_of(program)
        try:
            require_defined(program, calls)
        except Unchecked:
            continue
        yield next(variants(draw, program, calls, scope))


def searched_cases(started, op, count):
    found = drawn_programs(started, Job(started.target.spec, 1), Draw(op, 1, count), Counter())
    return [case for drawn in found for case in drawn.cases]


def outcome_on(started, case):
    with CaseRunner(started, Job(started.target.spec)) as runner:
        return runner.run(case)[0]


def python_blocks(page):
    """The Python examples of a page of the docs."""
    blocks = (ROOT / page).read_text().split("```python\n")[1:]
    return [block.partition("```")[0] for block in blocks]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (answer := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return answer


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@dataclass
class Project:
    """A user's folder, outside the checkout."""

    path: Path
    env: dict = field(default_factory=dict)

    def write(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(textwrap.dedent(text))
        return self.path / name

    def kernels(self, source):
        """The module `kernels`: NumPy, but for the functions in `source`."""
        start = "import os, time\nimport numpy as np\n\n__getattr__ = np.__getattribute__\n"
        self.write("kernels.py", start + textwrap.dedent(source))

    def environment(self):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        return {**os.environ, "PATH": path, "PYTHONDONTWRITEBYTECODE": "1", **self.env}

    def call(self, *command):
        return subprocess.run(
            list(map(str, command)),
            cwd=self.path,
            env=self.environment(),
            capture_output=True,
            text=True,
            timeout=600,
        )

    def start(self, arguments):
        command = [sys.executable, "-m", "fuzzspec", *arguments.split()]
        quiet = subprocess.DEVNULL
        return subprocess.Popen(
            command, cwd=self.path, env=self.environment(), stdout=quiet, stderr=quiet
        )

    def python(self, *arguments):
        return self.call(sys.executable, *arguments)

    def fuzzspec(self, arguments, *more):
        words = [*arguments.split(), *map(str, more)]
        if self.env:  # An interpreter reads some variables only as it starts.
            return self.python("-m", "fuzzspec", *words)
        return run_forked(words, self.path, self.environment(), timeout=600)

    def fuzz(self, op="sum", more="", seed=1):
        return self.fuzzspec(
            f"run --target module:kernels --op {op} --seed {seed} --max-examples 500 --jobs 1"
            f" --dtype float32 --dtype float64 --dtype int32 {more}"
        )

    def report(self, out="reports/latest"):
        return json.loads((self.path / out / "report.json").read_text())

    def findings(self, status="new", out="reports/latest"):
        return [found for found in self.report(out)["findings"] if found["status"] == status]

    def repro_status(self, finding):
        return self.call(finding["python"], Path("reports/latest", finding["repro"])).returncode


OFF_BY_ONE = """
def sum(a, **options):
    return np.sum(a, **options) + (1 if options.get("keepdims") else 0)
"""
