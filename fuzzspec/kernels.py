"""Checks for people with a kernel of their own."""

import contextlib
import inspect
import secrets
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fuzzspec.errors import UsageError, known_name, shortened
from fuzzspec.execution.in_process import StartedKernel
from fuzzspec.execution.job import Job
from fuzzspec.execution.pools import InlinePool, quiet_numpy
from fuzzspec.execution.started import StartedTargets
from fuzzspec.model.arrays import input_arrays
from fuzzspec.model.case import PHASES, Case
from fuzzspec.model.report import Report
from fuzzspec.ops import KERNEL_OPS, OF_FUNCTION, OPS, OWN_OPS, op_named
from fuzzspec.ops.parts.declaration import Op
from fuzzspec.oracles.compare import mismatch_of
from fuzzspec.oracles.expectation import expectation_of
from fuzzspec.output.text import finding_text, gaps_of
from fuzzspec.own.building import declared_op, with_own_kernel
from fuzzspec.own.declaring import Declaration, Index, Mask, Range, declaration_of
from fuzzspec.program.calls import calls_of, concrete_options
from fuzzspec.program.describe import describe
from fuzzspec.program.scope import Arguments, Scope, kernel_scope
from fuzzspec.program.semantics import NUMPY
from fuzzspec.search.clock import Budget
from fuzzspec.search.run import Run
from fuzzspec.search.stored import Stored
from fuzzspec.targets.registry import target_for
from fuzzspec.targets.spec import parse_spec

EXAMPLES = 3000
SECONDS_IN_A_WORKER = 8


def assert_matches_numpy(
    kernel: Callable[..., Any],
    op: str | Callable[..., Any],
    *,
    dtypes: Iterable[Any] | None = None,
    ranks: Iterable[int] | None = None,
    arguments: Arguments | None = None,
    max_examples: int | None = None,
    seed: int | None = None,
    target: str | None = None,
    shapes: str | Iterable[str] | None = None,
    options: Mapping[str, Iterable[Any]] | None = None,
    values: Mapping[str, Range | Index | Mask] | None = None,
    sizes: Mapping[str, Iterable[int]] | None = None,
    layouts: Iterable[str] | None = None,
    empty: bool | None = None,
    finite: bool | None = None,
    gradients: bool | None = None,
    rtol: float | None = None,
    atol: float | None = None,
) -> None:
    """Raise AssertionError, with the shrunk case, if `kernel` disagrees with `op`.

    `op` names a built-in op, or is a function in plain NumPy. docs/kernels.md has the keywords.
    """
    given = {name: value for name, value in locals().items() if value is not None}
    __tracebackhide__ = True
    seed = secrets.randbelow(10**9) if seed is None else seed
    first_release = {"kernel", "op", "dtypes", "ranks", "arguments", "max_examples", "seed"}
    if isinstance(op, str) and given.keys() <= first_release:
        op = op_named(op, KERNEL_OPS)
        taken = _taken_by(kernel, op) if arguments is None else arguments
        scope = kernel_scope(op, dtypes, ranks, taken)
        report = _in_this_process(kernel, scope, seed, max_examples or EXAMPLES)
    else:
        report = _in_a_worker(given, seed)
    if report.findings:
        worst = (report.with_status("new") or report.findings)[0]
        raise AssertionError(f"{finding_text(worst)}\nRepeat it with seed={seed}.")
    if not report.cases:
        (coverage,) = report.coverage
        problem = f"No case of {coverage.op} fits these dtypes, ranks and arguments."
        raise UsageError(" ".join([problem, *gaps_of(coverage)]))
    if report.unfinished:
        raise UsageError(". ".join(report.unfinished))
    for note in report.notes:
        if "Triton" in note:
            print(note)


def _in_this_process(kernel: Callable[..., Any], scope: Scope, seed: int, examples: int) -> Report:
    targets = StartedTargets()
    started = StartedKernel(kernel, targets)
    targets.running[started.target.spec] = started
    job = Job(started.target.spec, seed, scope.ops, scope)
    return Run(
        [job], Budget(examples=examples, findings=1), Stored(), InlinePool(targets)
    ).execute()


def _in_a_worker(given: dict[str, Any], seed: int) -> Report:
    if "fuzzspec_calls" in sys.modules:
        raise UsageError("The kernel's module calls assert_matches_numpy as it is imported.")
    spec = parse_spec(given.get("target", "module:numpy"))
    op, scope = _op_for(given | {"kernels": {target_for(spec).framework: given["kernel"]}})
    OWN_OPS[op.name] = op
    job = Job(spec, seed, (op.name,), replace(scope, ops=(op.name,)), tries_other_backends=False)
    budget = Budget(examples=given.get("max_examples", EXAMPLES), findings=1)
    if "max_examples" not in given:
        budget = replace(budget, seconds=SECONDS_IN_A_WORKER)
    with contextlib.closing(InlinePool()) as pool:
        return Run([job], budget, Stored(), pool).execute()


def _op_for(given: dict[str, Any]) -> tuple[Op, Scope]:
    function, arguments = given["op"], given.get("arguments")
    if not (callable(function) or isinstance(function, str)):
        raise UsageError(f"{shortened(function)} is neither the name of an op nor a function.")
    if declaration := declaration_of(function):
        given = {**declaration.given, **given}
    if "shapes" not in given:
        return _built_in(given)
    if isinstance(function, str):
        name, function = function, _reference_of(OPS[op_named(function, KERNEL_OPS)])
    else:
        names = (getattr(x, "__name__", "") for x in (function, given["kernel"]))
        name = next(filter(str.isidentifier, names), "kernel")
    if arguments is not None:
        given["options"] = _narrowed(given.get("options", {}), arguments)
    return declared_op(name, Declaration(function, given), ()), Scope()


def _built_in(given: dict[str, Any]) -> tuple[Op, Scope]:
    function = given["op"]
    if not isinstance(function, str) and function not in OF_FUNCTION:
        raise UsageError('Give the shapes of the operands, as in shapes="... n, n".')
    name = op_named(
        function if isinstance(function, str) else OF_FUNCTION[function].name, KERNEL_OPS
    )
    if "values" in given:
        raise UsageError("values needs shapes too.")
    arguments = given.get("arguments", given.get("options", _taken_by(given["kernel"], name)))
    scope = kernel_scope(name, None, given.get("ranks"), arguments)
    whole = Scope(ranks=scope.ranks, phases=PHASES, arguments=scope.arguments)
    return with_own_kernel(OPS[name], given), whole


def _reference_of(op: Op) -> Callable[..., Any]:
    def reference(*operands: Any, **options: Any) -> Any:
        declared = {
            known_name(f"argument of {op.name}", k, op.options): x for k, x in options.items()
        }
        args, keywords = op.arguments(operands, declared)
        return op.reference(*args, **keywords)

    return reference


def _narrowed(options: Mapping[str, Any], arguments: Arguments) -> dict[str, Any]:
    names = [arguments] if isinstance(arguments, str) else arguments
    chosen = dict(names) if isinstance(names, Mapping) else dict.fromkeys(names)
    if missing := [
        name for name, values in chosen.items() if values is None and name not in options
    ]:
        raise UsageError(
            f"Give the values of {missing[0]}, as in arguments={{{missing[0]!r}: [1, 2]}}."
        )
    narrowed = {
        name: options[name] if values is None else values for name, values in chosen.items()
    }
    return {**options, **narrowed} if isinstance(names, Mapping) else narrowed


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
