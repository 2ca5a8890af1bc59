"""The judgement of one reply from a worker."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from fuzzspec.execution import symptoms
from fuzzspec.execution.origin import ErrorOf, excuse_for
from fuzzspec.execution.plugin_mistakes import missing_function, require_no_mistake
from fuzzspec.execution.prepared import PreparedCase
from fuzzspec.execution.retyping import allowance, excuse_after_retyping
from fuzzspec.execution.symptoms import WRONG_DTYPE, WRONG_GRADIENT, WRONG_RESULT, WRONG_ZERO
from fuzzspec.model.dtypes import Array
from fuzzspec.model.report import Kind
from fuzzspec.oracles.compare import Mismatch, Strength, Tolerance, mismatch_of, strength_of
from fuzzspec.oracles.estimate import Estimate
from fuzzspec.program.calls import calls_of
from fuzzspec.program.editing import with_concrete_sizes
from fuzzspec.worker.replies import Crashed, Raised, Reply, Returned, Stalled
from fuzzspec.worker.session import ENDS_WITH, GARBLED

STRENGTHS: tuple[Strength, ...] = ("judged", "partly judged", "weak", "not judged")
NOT_JUDGED = "a correct kernel could overflow, or the result is not defined"
AS_NUMPY = "the answer differs from the reference, but is NumPy's own"
LACKS = "the target has no "


@dataclass(slots=True)
class Failure:
    kind: Kind
    symptom: str  # What two failures must share to have one cause.
    message: str
    result: int = 0  # The position of the wrong result, or of the changed input.
    expected: Estimate | None = None
    actual: Array | None = None
    mismatch: Mismatch | None = None
    actual_dtype: str = ""
    error: str = ""  # An exception's whole text.
    place: str = ""  # The function that raised it.

    @property
    def look(self) -> str:
        """What tells it from others with its symptom."""
        if self.kind == "crash":
            return self.message.removeprefix(ENDS_WITH)
        if self.kind == "exception":
            return f"in {self.place or 'the call'}"
        if self.symptom == WRONG_ZERO:
            return symptoms.ZERO
        if self.expected and self.actual is not None and self.mismatch and self.kind == "value":
            wrong = self.mismatch.wrong
            return symptoms.look_of_values(self.expected.value[wrong], self.actual[wrong])
        return symptoms.WRONG_SHAPE if self.kind == "shape" else symptoms.ANY_LOOK


@dataclass(slots=True)
class Outcome:
    prepared: PreparedCase
    failure: Failure | None = None
    unchecked: str = ""  # The reason, if nothing was compared or a limit excused something.
    strength: Strength = "judged"
    fallback: str = ""
    printed: str = ""
    retyped: dict[int, Estimate] = field(default_factory=dict)  # What excused results matched.


def judge(
    prepared: PreparedCase, reply: Reply, tolerance: Tolerance | None, error_of: ErrorOf
) -> Outcome:
    if isinstance(reply, Crashed):
        return Outcome(prepared, Failure("crash", "crash", reply.how))
    if isinstance(reply, Stalled) and reply.compiling:
        return Outcome(prepared, unchecked="the compile took long, and was abandoned")
    if isinstance(reply, Stalled):
        return Outcome(prepared, Failure("hang", "hang", "the call does not return"))
    if isinstance(reply, Raised):
        return _judge_error(prepared, reply, error_of)
    if prepared.others:
        reply = share_of(reply, [prepared])[0]
    return _judge_results(prepared, reply, tolerance)


def share_of(reply: Returned, members: Sequence[PreparedCase]) -> list[Returned]:
    """The answer of a graph with several programs, as that of each one."""
    shares, results, arrays = [], 0, 0
    for member in members:
        own = reply.results[results : (results := results + len(member.program.result_names))]
        changed = [at - arrays for at in reply.changed if 0 <= at - arrays < len(member.arrays)]
        shares.append(Returned(own, changed, reply.fallback))
        arrays += len(member.arrays)
    return shares


def _judge_error(prepared: PreparedCase, raised: Raised, error_of: ErrorOf) -> Outcome:
    refused = prepared.expectation.refusal is not None
    reason = excuse_for(prepared, raised, error_of) or excuse_after_retyping(prepared, raised.error)
    if not reason:
        require_no_mistake(prepared.program, raised, refused)
    if name := missing_function(raised):
        return Outcome(prepared, unchecked=LACKS + name)
    if refused or reason:
        return Outcome(prepared, unchecked="" if refused else reason)
    headline = prepared.program.target.headline(raised.error)[:300]
    symptom, message = symptoms.symptom_of(headline), f"raises {headline}"
    failure = Failure("exception", symptom, message, error=raised.error, place=raised.place[:80])
    return Outcome(prepared, failure)


def _reason_to_accept(prepared: PreparedCase) -> str:
    """A refused case has one step. Whether a limit holds may turn on the lengths of this case."""
    for limit in prepared.program.limits:
        if limit.accepts:
            (call,) = calls_of(with_concrete_sizes(prepared.case), prepared.program.target)
            if limit.covers(call, prepared.case.phase):
                return limit.reason
    return ""


def _judge_results(prepared: PreparedCase, reply: Returned, tolerance: Tolerance | None) -> Outcome:
    results, changed, _ = reply
    program, expectation = prepared.program, prepared.expectation
    names = program.result_names
    if len(results) != len(names) or not all(0 <= at < len(prepared.arrays) for at in changed):
        return Outcome(prepared, Failure("crash", "crash", GARBLED))
    if expectation.refusal is not None:
        if reason := _reason_to_accept(prepared):
            return Outcome(prepared, unchecked=reason)
        first = results[0]
        answer = first.dtype if first.array is None else f"shape {first.array.shape}"
        message = f"answers with {answer} where NumPy raises: {expectation.refusal}"
        return Outcome(prepared, Failure("accepted", "accepted", message))
    if changed := [at for at in changed if program.source.arrays[at] not in program.written]:
        message = f"changes its input {prepared.program.source.arrays[changed[0]]}"
        return Outcome(prepared, Failure("mutation", symptoms.MUTATION, message, changed[0]))
    return _judge_values(prepared, reply, tolerance)


def _judge_values(prepared: PreparedCase, reply: Returned, tolerance: Tolerance | None) -> Outcome:
    results, names, expectation = reply.results, prepared.program.result_names, prepared.expectation
    strengths, retyped, excuse = set(), {}, ""
    for at, (expected, (dtype, actual)) in enumerate(
        zip(expectation.results, results, strict=True)
    ):
        if tolerance:
            expected = tolerance.applied_to(expected)
        # One wrong index can give a wrong shape or, when lengths coincide, wrong values.
        symptom = WRONG_RESULT if at < len(expectation.outputs) else WRONG_GRADIENT
        if actual is None:
            message = f"{names[at]} is {dtype}, not an array of {expected.dtype}"
            return Outcome(prepared, Failure("dtype", symptom + WRONG_DTYPE, message, at, expected))
        if at >= len(expectation.outputs) and not prepared.program.target.gradient_keeps_dtype:
            dtype = expected.dtype if actual.dtype.kind == "f" else dtype
        mismatch = mismatch_of(expected, actual, dtype)
        if mismatch and prepared.program.limits:
            dtypes = [dtype if other == at else x.dtype for other, x in enumerate(results)]
            if allowed := allowance(prepared, at, dtypes):
                estimates = [tolerance.applied_to(x) if tolerance else x for x in allowed.estimates]
                right = [x for x in estimates if not mismatch_of(x, actual, dtype)]
                if right:
                    retyped[at], excuse = right[0], allowed.reason
                    continue
                if mismatch.kind == "dtype":
                    expected = estimates[0]
                    mismatch = mismatch_of(expected, actual, dtype)
        if mismatch:
            symptom += WRONG_DTYPE * (mismatch.kind == "dtype")
            symptom = WRONG_ZERO if mismatch.of_signs else symptom
            message = f"{names[at]} {mismatch.message}"
            return Outcome(
                prepared,
                Failure(mismatch.kind, symptom, message, at, expected, actual, mismatch, dtype),
            )
        strengths.add(strength_of(expected))
    if retyped:
        return Outcome(prepared, unchecked=excuse, retyped=retyped)
    if strengths == {"not judged"}:
        return Outcome(prepared, unchecked=NOT_JUDGED)
    strength = "partly judged" if "not judged" in strengths else max(strengths, key=STRENGTHS.index)
    return Outcome(prepared, strength=strength, fallback=reply.fallback)
