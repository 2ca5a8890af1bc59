"""Checks for people with a kernel of their own."""

import contextlib
import inspect
import secrets
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from fuzzspec.errors import UsageError
from fuzzspec.execution.in_process import StartedKernel
from fuzzspec.execution.job import Job
from fuzzspec.execution.pools import InlinePool, quiet_numpy
from fuzzspec.execution.started import StartedTargets
from fuzzspec.model.arrays import input_arrays
from fuzzspec.model.case import Case
from fuzzspec.ops import KERNEL_OPS, OPS, op_named
from fuzzspec.oracles.compare import mismatch_of
from fuzzspec.oracles.expectation import expectation_of
from fuzzspec.output.text import finding_text
from fuzzspec.program.calls import calls_of, concrete_options
from fuzzspec.program.describe import describe
from fuzzspec.program.scope import Arguments, kernel_scope
from fuzzspec.program.semantics import NUMPY
from fuzzspec.search.clock import Budget
from fuzzspec.search.run import Run
from fuzzspec.search.stored import Stored


def assert_matches_numpy(
    kernel: Callable[..., Any],
    op: str,
    *,
    dtypes: Iterable[Any] | None = None,
    ranks: Iterable[int] | None = None,
    arguments: Arguments | None = None,
    max_examples: int = 3000,
    seed: int | None = None,
) -> None:
    """Raise AssertionError, with the shrunk case, if `kernel` disagrees with NumPy's `op`.

    `arguments` names the optional arguments to pass, or maps each to its values. By default they
    are those that the kernel's signature takes.
    """
    __tracebackhide__ = True
    op = op_named(op, KERNEL_OPS)
    scope = kernel_scope(
        op, dtypes, ranks, _taken_by(kernel, op) if arguments is None else arguments
    )
    seed = secrets.randbelow(10**9) if seed is None else seed
    targets = StartedTargets()
    started = StartedKernel(kernel, targets)
    targets.running[started.target.spec] = started
    job = Job(started.target.spec, seed, (op,), scope)
    budget = Budget(examples=max_examples, findings=1)
    report = Run([job], budget, Stored(), InlinePool(targets)).execute()
    if report.findings:
        worst = (report.with_status("new") or report.findings)[0]
        raise AssertionError(f"{finding_text(worst)}\nRepeat it with seed={seed}.")
    if not report.cases:
        raise UsageError(f"No case of {op} fits these dtypes, ranks and arguments.")


def arguments_of(case: Case) -> tuple[list[Any], dict[str, Any]]:
    """The positional and keyword arguments that NumPy's function takes for this case."""
    step = case.steps[-1]
    with quiet_numpy():
        arrays = dict(zip(case.named_inputs(), input_arrays(case).values, strict=True))
    operands = [arrays[str(arg)] for arg in step.args]
    return OPS[step.op].arguments(operands, concrete_options(step, case))


def assert_result(case: Case, actual: Any) -> None:
    """Raise AssertionError unless `actual` has the right dtype, shape and values."""
    __tracebackhide__ = True
    with quiet_numpy():
        outputs = expectation_of(case, calls_of(case), input_arrays(case).values, NUMPY).outputs
        results = map(np.asarray, actual if len(OPS[case.op].results) > 1 else [actual])
        for expected, result in zip(outputs, results, strict=True):
            if mismatch := mismatch_of(expected, result, result.dtype.name):
                raise AssertionError(f"{describe(case)}: the result {mismatch.message}")


def _taken_by(kernel: Callable[..., Any], op: str) -> list[str] | None:
    with contextlib.suppress(ValueError):  # A function in C may have no signature.
        parameters = inspect.signature(kernel).parameters
        if all(parameter.kind != parameter.VAR_KEYWORD for parameter in parameters.values()):
            return [
                name
                for name in OPS[op].options
                if name in parameters and OPS[op].options[name].for_numpy
            ]
    return None
