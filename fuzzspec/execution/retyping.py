"""What results should hold where a limit lets a step give another dtype than NumPy's."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fuzzspec.errors import OracleFault, Unchecked
from fuzzspec.execution.prepared import PreparedCase
from fuzzspec.model.dtypes import CARRIER, DTYPES, INEXACT, KIND, KIND_ORDER, float_format
from fuzzspec.ops.parts.call import Call
from fuzzspec.oracles.estimate import UNJUDGED, Estimate, cast
from fuzzspec.oracles.expectation import expectation_of
from fuzzspec.program.calls import calls_of
from fuzzspec.targets.limits import Limit


class Allowance(NamedTuple):
    reason: str
    estimates: list[Estimate]  # In the result's actual dtype. It has to match one of them.


class _Reading(NamedTuple):
    """The program as it runs if a limit has changed the dtype of some steps."""

    limit: Limit
    calls: list[Call]
    dtypes: list[str]  # Of the results.


def allowance(prepared: PreparedCase, at: int, dtypes: Sequence[str]) -> Allowance | None:
    """For result number `at`, given the dtypes that all results have."""
    expected, dtype = prepared.expectation.results[at], dtypes[at]
    outputs = len(prepared.expectation.outputs)
    usual = [x.dtype for x in prepared.expectation.outputs] == dtypes[:outputs]
    readings = [
        reading
        for reading in _readings(prepared)
        if reading.dtypes[:outputs] == dtypes[:outputs] and reading.dtypes[at] == dtype
        # A message may fit any dtype, so it is believed only where a result shows the change.
        if reading.limit.gives or not usual
    ]
    estimates = [_evaluated(prepared, reading, at) for reading in readings]
    if limit := _own_limit(prepared, at, dtype):
        if not readings and _is_coarser(dtype, expected.dtype):
            return Allowance(limit.reason, [_any_values(expected, dtype)])
        makers = [prepared.program.calls[step] for step in _makers(prepared, at)]
        staged = any(map(_has_stages, makers))
        return Allowance(limit.reason, [*estimates, _converted(expected, dtype, staged)])
    if readings and {dtype, expected.dtype} <= INEXACT:  # That step may have converted at its end.
        estimates.append(_converted(expected, dtype, staged=False))
    return Allowance(readings[0].limit.reason, estimates) if readings else None


def allowed_dtypes(prepared: PreparedCase, at: int) -> list[str]:
    """The one that is expected comes first."""
    own = [dtype for dtype in DTYPES if _own_limit(prepared, at, dtype)]
    carried = [reading.dtypes[at] for reading in _readings(prepared)]
    return list(dict.fromkeys([prepared.expectation.results[at].dtype, *own, *carried]))


def excuse_after_retyping(prepared: PreparedCase, error: str) -> str:
    """A dtype that one limit allows can bring a later step under another."""
    program, phase = prepared.program, prepared.case.phase
    for reading in _readings(prepared):
        pairs = list(zip(reading.calls, program.calls, strict=True))
        for limit in program.target.limits:
            expects = limit.holds_in(program.target.release) and (
                limit.forbids or limit.excuses(error)
            )
            if expects and any(
                limit.covers(new, phase) and not limit.covers(old, phase) for new, old in pairs
            ):
                return limit.reason
    return ""


def _result_values(prepared: PreparedCase) -> list[str]:
    program, case = prepared.program, prepared.case
    return [*program.calls[-1].names, *case.returns, *program.written, *case.differentiated()]


def _makers(prepared: PreparedCase, at: int) -> set[int]:
    """The step that gives a result. For an input or its gradient, those that use the input."""
    name, calls = _result_values(prepared)[at], list(enumerate(prepared.program.calls))
    giving = {step for step, call in calls if name in call.names}
    return giving or {step for step, call in calls if name in call.step.names}


def _own_limit(prepared: PreparedCase, at: int, dtype: str) -> Limit | None:
    due = prepared.expectation.results[at].dtype
    of_an_input = _result_values(prepared)[at] in prepared.case.named_inputs()
    for limit, steps in prepared.program.covered:
        applies = steps & _makers(prepared, at) and not (limit.gives and of_an_input)
        if applies and limit.allows(dtype, due):
            return limit
    return None


def _readings(prepared: PreparedCase) -> Iterator[_Reading]:
    program, case = prepared.program, prepared.case
    inputs = {name: operand.dtype for name, operand in case.named_inputs().items()}
    for limit, steps in program.covered:
        for dtype in DTYPES:
            able = tuple(
                step
                for step in sorted(steps)
                if limit.allows(dtype, program.calls[step].dtype)
                and program.calls[step].dtype in program.calls[step].result_dtypes
            )
            for group in filter(None, dict.fromkeys([able, *zip(able)])):
                calls = calls_of(case, program.target, dict.fromkeys(group, dtype))
                known = inputs | {
                    name: given
                    for call in calls
                    for name, given in zip(call.names, call.result_dtypes, strict=True)
                }
                yield _Reading(limit, calls, [known[name] for name in _result_values(prepared)])


def _evaluated(prepared: PreparedCase, reading: _Reading, at: int) -> Estimate:
    unknown = _any_values(prepared.expectation.results[at], reading.dtypes[at])
    pairs = list(zip(reading.calls, prepared.program.calls, strict=True))
    if any(_is_lower_kind(new.dtype, old.dtype) for new, old in pairs):
        return unknown
    if any(new.dtype != old.dtype and _has_stages(new) for new, old in pairs[:-1]):
        return unknown  # Later steps may bring its uncertain high bits down.
    try:
        expectation = expectation_of(
            prepared.case, reading.calls, prepared.inputs.values, prepared.program.target
        )
    except (Unchecked, OracleFault):  # A later step may have no meaning in that dtype.
        return unknown
    return expectation.results[at]


def _converted(expected: Estimate, dtype: str, staged: bool) -> Estimate:
    """For a kernel that computes in the usual dtype, and converts at the end."""
    if dtype not in DTYPES or _is_lower_kind(dtype, expected.dtype):
        return _any_values(expected, dtype)
    if dtype in INEXACT:
        return cast(expected, dtype)
    admits = expected.admits
    if staged:  # One stage may wrap and the next widen, so only the low bits are certain.
        admits = lambda actual: actual.astype(expected.value.dtype) == expected.value  # noqa: E731
    return Estimate(expected.value.astype(CARRIER[dtype]), dtype, expected.error, admits)


def _any_values(like: Estimate, dtype: str) -> Estimate:
    """It asks only for the shape."""
    return Estimate(np.zeros(like.value.shape), dtype, np.full(like.value.shape, UNJUDGED))


def _has_stages(call: Call) -> bool:
    return call.op.family == "contraction" and len(call.operands) > 2


def _is_lower_kind(dtype: str, than: str) -> bool:
    """The cast then drops a fraction or an imaginary part, at a point that is not known."""
    return KIND_ORDER[KIND[dtype]] < KIND_ORDER[KIND[than]]


def _is_coarser(dtype: str, than: str) -> bool:
    return {dtype, than} <= INEXACT and float_format(dtype).eps > float_format(than).eps
