"""Whether an error comes from a step that a limit covers."""

from collections.abc import Callable

from msgspec.structs import replace

from fuzzspec.execution.prepared import PreparedCase
from fuzzspec.model.case import PHASES, Case, Phase
from fuzzspec.program.editing import prefix
from fuzzspec.targets.limits import Limit
from fuzzspec.worker.replies import Raised

ErrorOf = Callable[[Case], str | None]  # A case's error if it has one, or None if it cannot run.


def excuse_for(prepared: PreparedCase, raised: Raised, error_of: ErrorOf) -> str:
    """The reason of a limit that covers the step which raised, and expects this error."""
    for limit, steps in prepared.program.covered:
        if limit.excuses(raised.error) and _raised_by(steps, limit, prepared, raised, error_of):
            return limit.reason
    return ""


def _raised_by(
    steps: frozenset[int], limit: Limit, prepared: PreparedCase, raised: Raised, error_of: ErrorOf
) -> bool:
    """Where the line does not settle it, the shortest part of the chain that raises does."""
    suspects = _suspects(steps, prepared, raised)
    for at, (phase, step) in enumerate(suspects):
        if len({other in steps for _, other in suspects[at:]}) == 1:
            break
        error = error_of(replace(prefix(prepared.case, step + 1), phase=phase))
        cannot_be_cleared = error is None and step in steps
        if cannot_be_cleared or (error and limit.excuses(error)):
            break
    return step in steps


def _suspects(
    steps: frozenset[int], prepared: PreparedCase, raised: Raised
) -> list[tuple[Phase, int]]:
    """In the order in which they run."""
    case = prepared.case
    on_line = prepared.program.source.steps_by_line.get(raised.line)
    if not on_line:  # A compiled graph, a backward pass or the reading of a lazy result.
        phases = PHASES[: PHASES.index(case.phase) + 1]
        return [(phase, step) for phase in phases for step in range(len(case.steps))]
    # An asynchronous error can surface on the line of a later step.
    suspects = sorted(on_line) if on_line <= steps else range(max(on_line) + 1)
    return [("forward", step) for step in suspects]
