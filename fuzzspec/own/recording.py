"""A reference's own steps as a target's source, for an op that has no kernel."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from fuzzspec.errors import Unchecked
from fuzzspec.model.case import Case
from fuzzspec.model.dtypes import CARRIER, INEXACT, Array
from fuzzspec.ops import OF_FUNCTION
from fuzzspec.ops.parts.call import Call
from fuzzspec.ops.parts.contract import KEYWORDS
from fuzzspec.ops.parts.declaration import Op
from fuzzspec.ops.parts.index import index_text
from fuzzspec.oracles.references.following import followed
from fuzzspec.oracles.references.further_rules import FURTHER_MOVES
from fuzzspec.oracles.references.watched import (
    GETITEM,
    SETITEM,
    flattened,
    name_of,
    unwrapped,
    watched_in,
)
from fuzzspec.oracles.rules.moves import MOVES
from fuzzspec.own.reference import Reference
from fuzzspec.own.step_writer import StepWriter, Value
from fuzzspec.program.contracts import RAISES
from fuzzspec.targets.base import Target
from fuzzspec.targets.limits import Limit

NEEDS_A_KERNEL = "the reference's steps depend on its values, so the op needs a kernel"
_SHAPING = np.reshape, np.squeeze, np.expand_dims


class Recording(NamedTuple):
    lines: list[str]
    limits: list[Limit]  # Those that expect an error of some step.


def recorded(case: Case, call: Call, reference: Reference, target: Target) -> Recording:
    assert call.op.own
    recorder = _Recorder(case, call, target)
    operands = [
        Value(np.zeros(case.concrete(x.shape), CARRIER[x.dtype]), x.dtype, str(name))
        for x, name in zip(call.operands, call.step.args, strict=True)
    ]
    options = call.op.options[KEYWORDS].for_call(call.step.options[KEYWORDS])
    try:
        results = followed(reference.watched, recorder, operands, options)
    except Unchecked:
        raise
    except Exception as error:
        raise Unchecked(RAISES) from error
    returned = dict(zip(call.op.own.returned, results, strict=True))
    for result, dtype in zip(call.op.results, call.result_dtypes, strict=True):
        value = recorder.named(recorder.cast(returned[result.name], dtype))
        recorder.lines.append(f"{result.name} = {value.name}")
    return Recording(recorder.lines, recorder.limits)


class _Recorder(StepWriter):
    """A watcher that writes each call as a built-in op. Floats keep the dtype of the case."""

    def constant(self, array: Array) -> Value:
        return Value(array, self.floats if array.dtype.kind == "f" else array.dtype.name)

    def dtype_of(self, value: Value) -> np.dtype[Any]:
        return CARRIER[value.dtype]

    def plain(self, value: Value, fixed: bool) -> Array:
        if value.name:
            raise Unchecked(NEEDS_A_KERNEL)
        return value.array

    def call(self, function: Any, args: Sequence[Any], options: Mapping[str, Any]) -> Any:
        values = [x.value for x in watched_in([*args, *options.values()])]
        is_constant = not any(x.name for x in values)
        if function in (SETITEM, GETITEM) and _has_unknown_mask(args[1]):
            return self._masked(function, *args)
        result = _on_arrays(function, args, options)
        if is_constant:
            return (
                tuple(map(self.constant, result))
                if type(result) is tuple
                else self.constant(result)
            )
        if type(result) is tuple or any(watched_in(x) for x in options.values()):
            raise Unchecked(NEEDS_A_KERNEL)
        args = [unwrapped(x, lambda watched: watched.value) for x in args]
        try:
            return self._translated(function, args, dict(options), result)
        except Unchecked:
            fixed = not any(isinstance(x, Value) and x.name for x in flattened(args[1:]))
            if function not in (*MOVES, *FURTHER_MOVES) or not fixed:
                raise
            return self._gathered(function, args, options)

    def _masked(self, function: Any, x: Any, index: Any, part: Any = None) -> Value:
        if function is GETITEM or len(index) > 1 or np.ndim(part) or index[0].shape != x.shape:
            raise Unchecked(NEEDS_A_KERNEL)
        return np.where(index[0], part, x).value

    def _translated(self, function: Any, args: list[Any], options: Any, result: Array) -> Value:
        if function is np.astype:
            return self.cast(args[0], self.floats if args[1] in INEXACT else args[1])
        if (op := OF_FUNCTION.get(np.reshape if function in _SHAPING else function)) is None:
            raise Unchecked(f"no built-in op stands for {name_of(function)}")
        if function in (*_SHAPING, np.broadcast_to):
            operands, options = args[:1], {"shape": result.shape} | options
        elif "index" in op.options:
            index = args[1] if isinstance(args[1], tuple) else (args[1],)
            index = tuple(self._lifted(x) if isinstance(x, list | np.ndarray) else x for x in index)
            arrays = [x for x in index if isinstance(x, Value)]
            kinds = ("m" if x.dtype == "bool" else "i" for x in arrays)
            operands, options = [args[0], *args[2:], *arrays], {"index": index_text(index, kinds)}
        elif function in (np.concatenate, np.stack):
            return self._joined(function, list(args[0]), args[1] % result.ndim, result)
        else:
            leading = [name for name, option in op.options.items() if option.leads]
            rest, count = args[len(leading) :], len(op.operands)
            given = [*args[: len(leading)], *rest[count:]]
            operands, options = rest[:count], dict(zip(op.options, given, strict=False)) | options
        if function is np.pad:
            options["pad_width"] = np.broadcast_to(options["pad_width"], (result.ndim, 2)).tolist()
        return self.step(op, self._alike(op, operands, result), options, result.shape)

    def _joined(self, function: Any, parts: list[Value], axis: int, result: Array) -> Value:
        op, most = OF_FUNCTION[np.concatenate], len(OF_FUNCTION[np.concatenate].operands)
        if function is np.stack:
            parts = [self._reshaped(x, np.expand_dims(x.array, axis).shape) for x in parts]
        parts = self._alike(op, parts, result)
        while len(parts) > 1:
            shape = np.concatenate([x.array for x in parts[:most]], axis).shape
            parts[:most] = [self.step(op, parts[:most], {"axis": axis}, shape)]
        return parts[0]

    def _reshaped(self, x: Value, shape: tuple[int, ...]) -> Value:
        return self.step(OF_FUNCTION[np.reshape], [x], {"shape": shape}, shape)

    def _gathered(self, function: Any, args: list[Any], options: Mapping[str, Any]) -> Value:
        """Any way of moving elements is a `take` from all of them."""
        size = args[0].array.size
        marks = np.arange(1, size + 1).reshape(args[0].shape)
        rest = [_plain(x) for x in args[1:]]
        sources = np.asarray(function(marks, *rest, **options)) - 1
        indices, flat = self.constant(np.maximum(sources, 0)), self._reshaped(args[0], (size,))
        taken = self.step(OF_FUNCTION[np.take], [flat, indices], {"axis": 0}, sources.shape)
        if sources.min(initial=0) >= 0:
            return taken
        return self.step(
            OF_FUNCTION[np.where], [self.constant(sources >= 0), taken, 0], {}, sources.shape
        )

    def _lifted(self, operand: Any) -> Value:
        return operand if isinstance(operand, Value) else self.constant(np.asarray(operand))

    def _alike(self, op: Op, operands: Sequence[Any], result: Array) -> list[Any]:
        """In one dtype, since frameworks promote in ways of their own."""
        values = list(map(self._lifted, operands))
        domains = [op.operands[min(at, len(op.operands) - 1)] for at in range(len(values))]
        dtypes = [x.dtype for x, d in zip(values, domains, strict=True) if not d.steering_dtype]
        floating = result.dtype.kind == "f" or not INEXACT.isdisjoint(dtypes)
        common = self.floats if floating else np.result_type(*dtypes).name
        alike: list[Any] = []
        for at, (x, domain) in enumerate(zip(values, domains, strict=True)):
            plain = domain.number and not x.name and not x.shape and common != "bool"
            if plain and (at or self.target.numbers_first) and abs(x.array.item()) < 1e4:
                alike.append(x.array.item() + 0)
            else:
                alike.append(self.cast(x, domain.steering_dtype or common))
        if all(
            not isinstance(x, Value)
            for x, d in zip(alike, domains, strict=True)
            if not d.steering_dtype
        ):
            alike[-1] = self.cast(values[-1], common)
        return alike


def _plain(argument: Any) -> Any:
    if type(argument) is tuple:
        return tuple(map(_plain, argument))
    return argument.array if isinstance(argument, Value) else argument


def _has_unknown_mask(index: Any) -> bool:
    return any(x.value.name and x.value.dtype == "bool" for x in watched_in(index))


def _on_arrays(function: Any, args: Sequence[Any], options: Mapping[str, Any]) -> Any:
    arrays = [unwrapped(x, lambda watched: watched.value.array.copy()) for x in args]
    result = function(*arrays, **{k: unwrapped(x, np.asarray) for k, x in options.items()})
    if isinstance(result, tuple):
        return tuple(map(np.asarray, result))
    return np.asarray(arrays[0] if result is None else result)
