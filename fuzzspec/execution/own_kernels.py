"""Tries each of the user's kernels once, so that a wrong name or signature is no finding."""

import contextlib
from collections.abc import Iterable

from fuzzspec.errors import TargetUnavailable, Unchecked, UsageError
from fuzzspec.execution.prepared import loaded
from fuzzspec.execution.started import StartedTarget, Worker
from fuzzspec.ops import OPS
from fuzzspec.ops.parts.contract import KEYWORDS, Kernel, Keywords
from fuzzspec.ops.parts.declaration import Op
from fuzzspec.program.scope import Scope
from fuzzspec.strategies.plainest import plain_calls
from fuzzspec.targets import triton
from fuzzspec.worker.replies import Returned

SIGNATURE = """
import inspect

try:
    signature = inspect.signature(kernel)
except ValueError:
    pass
else:
    signature.bind(*range({operands}), **dict.fromkeys({options!r}))
"""


def try_kernels(started: StartedTarget, names: Iterable[str], timeout: float) -> None:
    target, worker = started.target, None
    try:
        for op in (OPS[name] for name in names if name not in OPS):
            if (kernel := target.kernel_for(op.name)) and op not in started.tried_kernels:
                worker = worker if worker and worker.alive else started.new_worker()
                target.interpreted.discard(op.name)
                has_triton = _import(worker, op, kernel, started)
                if target.interprets_triton and _launches(worker, op, started, timeout, has_triton):
                    target.interpreted.add(op.name)
                started.tried_kernels.add(op)
    finally:
        if worker:
            worker.close()


def _import(worker: Worker, op: Op, kernel: Kernel, started: StartedTarget) -> bool:
    """Whether that loads Triton's interpreter."""
    source, keywords = triton.SWITCH + kernel.source, op.options.get(KEYWORDS)
    source = source if started.target.interprets_triton else kernel.source
    about = f"The kernel {kernel.label} of {op.name}"
    try:
        has_triton = bool(worker.probe(source + triton.IS_LOADED, []).gaps)
    except TargetUnavailable as error:
        where = started.target.spec.text
        raise UsageError(f"{about} cannot be imported on {where}: {error}") from None
    if isinstance(keywords, Keywords):
        try:
            check = SIGNATURE.format(operands=len(op.operands), options=keywords.names)
            worker.probe(source + check, [])
        except TargetUnavailable as error:
            given = ", ".join([f"{len(op.operands)} tensor(s) by position", *keywords.names])
            raise UsageError(f"{about} cannot be called with {given}: {error}") from None
    return has_triton


def _launches(
    worker: Worker, op: Op, started: StartedTarget, timeout: float, has_triton: bool
) -> bool:
    """A module can hold other kernels beside Triton's, and a kernel can import Triton late."""
    if started.target.specialisation != "nothing":  # The call would cost a compile.
        return has_triton
    scope = started.scope(Scope(ops=(op.name,))).of_op(op.name)
    for case in (case for dtype in scope.dtypes[:1] for case in plain_calls(op.name, dtype, scope)):
        with contextlib.suppress(Unchecked):
            (reply,) = worker.run([loaded(case, started.target).request()], timeout)
            if not worker.alive:
                break
            seen = worker.probe(triton.WAS_LAUNCHED, []).gaps
            return len(seen) > isinstance(reply, Returned)
    return has_triton
