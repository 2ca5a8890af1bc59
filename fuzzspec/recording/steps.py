"""A trace as steps, each with the operands that it really had."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fuzzspec.errors import UsageError
from fuzzspec.model.dtypes import DTYPES, INEXACT
from fuzzspec.model.step import Step
from fuzzspec.ops import OPS
from fuzzspec.ops.parts.declaration import Op
from fuzzspec.program.validation import step_from
from fuzzspec.recording import numpy_calls, torch_calls
from fuzzspec.recording.reading import NoOp, Reading, constant
from fuzzspec.recording.trace import SeenCall, Tensor, Trace

SAME_VALUES = ("detach", "cpu", "cuda", "requires_grad_", "positive", "__pos__")
OPERAND_NAMES = ("a", "x", "other", "b", "y", "v", "exponent", "mat2", "indices", "weights")


class Recorded(NamedTuple):
    step: Step
    operands: dict[str, Tensor]
    place: str  # In the user's file.


@dataclass
class Program:
    steps: dict[str, Recorded] = field(default_factory=dict)
    returned: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)  # The calls that have no op.


def program_of(trace: Trace) -> Program:
    program, names = Program(), _Names()
    read = torch_calls.read if trace.library == "torch" else numpy_calls.read
    for call in trace.calls:
        given = _tensors_in([call.args, list(call.keywords.values())])
        if call.name in SAME_VALUES and call.results:
            names.of[call.results[0].identity] = names.name(given[0])
        elif not _changes_nothing(call, given):
            try:
                _add(program, names, call, read(call))
            except (NoOp, UsageError, TypeError, ValueError, IndexError, AttributeError) as form:
                for result in call.results or ():  # From here on it is an input.
                    names.of.pop(result.identity, None)
                if given and not call.name.endswith("_like") and not call.name.startswith("new_"):
                    program.gaps.append(f"line {call.line}: {_gap(call, form)}")
    program.returned = [names.of[x] for x in trace.returned if x in names.of]
    program.gaps = list(dict.fromkeys(program.gaps))
    return program


class _Names:
    def __init__(self) -> None:
        self.of: dict[int, str] = {}
        self._inputs = 0

    def name(self, tensor: Tensor) -> str:
        if tensor.identity not in self.of:
            self._inputs += 1
            self.of[tensor.identity] = f"x{self._inputs}"
        return self.of[tensor.identity]


def _gap(call: SeenCall, form: Exception) -> str:
    if isinstance(form, NoOp):
        return f"{call.name} has no op" + f" with {form}" * bool(form.args)
    return f"{call.name} has no op with these arguments"


def _tensors_in(value: Any) -> list[Tensor]:
    if isinstance(value, list | tuple):
        return [tensor for item in value for tensor in _tensors_in(item)]
    return [value] if isinstance(value, Tensor) else []


def _changes_nothing(call: SeenCall, given: list[Tensor]) -> bool:
    """It gives no tensor, as `item` does, or hands its operand back, as `to` may."""
    in_place = call.name.endswith("_") and not call.name.endswith("__")
    writes = in_place or call.name.startswith(("__i", "__set")) or call.keywords.get("out")
    writes = writes or call.name in ("fill", "copyto", "put") or call.name.endswith(".at")
    if call.results is None or (writes and call.name not in ("__int__", "__index__", "__iter__")):
        return False
    return {x.identity for x in call.results} <= {x.identity for x in given}


def _add(program: Program, names: _Names, call: SeenCall, reading: Reading) -> None:
    if reading.op not in OPS:
        raise NoOp
    op = OPS[reading.op]
    operands, options = _bound(op, reading)
    tensors = _tensors_in([operands, reading.into])
    if odd := [x.dtype for x in tensors if x.dtype not in DTYPES]:
        raise NoOp(odd[0])
    args = [names.name(x) if isinstance(x, Tensor) else x for x in operands]
    into = names.name(reading.into) if reading.into else None
    step = step_from(
        Step, {"op": op.name, "args": args, "into": into, "via": reading.via, **options}
    )
    if _writes_back(step, program):
        return
    name, place = f"s{len(program.steps)}", f"line {call.line}: {call.name}"
    program.steps[name] = Recorded(step, {names.name(x): x for x in tensors}, place)
    # No step may use these results, or their lengths could never shrink.
    stands_alone = op.final or not operands or "m" in options.get("index", "")
    if call.results and not (into or stands_alone):
        for at, value in zip(reading.results, op.value_names(name), strict=True):
            names.of[call.results[at].identity] = value


def _writes_back(step: Step, program: Program) -> bool:
    """`a[1:] += b` ends by writing a view, which it has changed already, over itself."""
    made = program.steps.get(str(step.args[1])) if OPS[step.op].reads else None
    part = OPS[step.op].reads, (step.args or "")[:1], step.options
    return bool(made and step.into and (made.step.op, made.step.args, made.step.options) == part)


def _bound(op: Op, reading: Reading) -> tuple[list[Any], dict[str, Any]]:
    args, keywords = list(reading.args), dict(reading.keywords)
    if len(args) < len(op.operands):
        args += [keywords.pop(name) for name in OPERAND_NAMES if name in keywords]
    operands = []
    for domain in op.operands:
        if args and isinstance(args[0], list):
            operands.append(constant(args.pop(0)))
        elif args and (
            isinstance(args[0], Tensor) or (domain.number and isinstance(args[0], int | float))
        ):
            operands.append(args.pop(0))
    floats = [x.dtype for x in operands if isinstance(x, Tensor) and x.dtype in INEXACT]
    for at, number in enumerate(operands):
        if isinstance(number, bool):
            operands[at] = int(number)
        elif isinstance(number, float) and not math.isfinite(number):  # JSON has no such number.
            operands[at] = constant(number, [*floats, "float32"][0])
    declared = [name for name in op.options if name != "via"]
    if len(operands) not in op.arities or len(args) > len(declared):
        raise NoOp("these operands")
    options = {**dict(zip(declared, args, strict=False)), **keywords}
    options = {name: _plain(value) for name, value in options.items() if value is not None}
    if unknown := [name for name in options if name not in declared]:
        raise NoOp(f"{unknown[0]}=")
    return operands, options


def _plain(option: Any) -> Any:
    return option.array.item() if isinstance(option, Tensor) and not option.array.ndim else option
