"""Plainer or other options, as their types give them, and other ops."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any

import msgspec
from msgspec.structs import replace

from fuzzspec.execution.prepared import PreparedCase
from fuzzspec.model.case import Case
from fuzzspec.ops import OPS, kin_of
from fuzzspec.ops.parts.call import Call
from fuzzspec.ops.parts.declaration import Op
from fuzzspec.program.editing import rebuilt, with_step
from fuzzspec.strategies.feeders import COMMON


def plainer_options(prepared: PreparedCase) -> Iterator[Case]:
    for at, call in reversed(list(enumerate(prepared.program.calls))):
        for name, value in call.options.items():
            for plainer in call.op.options[name].plainer(value, call):
                if plainer != value:
                    yield with_step(prepared.case, at, **{name: plainer})
        if call.wiring and len(call.step.args) - 1 in call.op.arities:
            yield from _without_an_operand(prepared.case, at, call)


def _without_an_operand(case: Case, at: int, call: Call) -> Iterator[Case]:
    args, declared, domains = call.step.args, call.op.options, call.op.operands
    # The first can go only where the next is of its sort.
    for dropped in range(domains[0] != domains[1], len(args)):
        if domains[dropped].number and domains[-1].steering_dtype:
            continue
        options = {
            name: declared[name].without_operand(value, call, dropped)
            for name, value in call.options.items()
        }
        smaller = with_step(case, at, args=args[:dropped] + args[dropped + 1 :], **options)
        yield rebuilt(smaller, smaller.named_inputs(), smaller.named_steps())


def other_options(prepared: PreparedCase) -> Iterator[Case]:
    call = prepared.program.calls[-1]
    for name, value in call.options.items():
        for other in call.op.options[name].others(value, call):
            yield with_step(prepared.case, -1, **{name: other})


def with_op(prepared: PreparedCase, ops: Iterable[str], at: int = -1) -> Iterator[Case]:
    """The same operands under other ops."""
    case, call = prepared.case, prepared.program.calls[at]
    for op in (OPS[name] for name in ops if name != call.step.op):
        if _takes_operands_of(op, call):
            choices = [_values_like(op, name, call) for name in op.options]
            for values in product(*choices):
                options, steps = dict(zip(op.options, values, strict=True)), list(case.steps)
                steps[at] = op.step(call.step.args, call.step.into, **options)
                yield replace(case, steps=tuple(steps))


def other_feeders(prepared: PreparedCase) -> Iterator[Case]:
    """Each earlier step as another op of its family."""
    for at, call in enumerate(prepared.program.calls[:-1]):
        alike = [
            op.name
            for op in OPS.values()
            if (op.family, len(op.results)) == (call.op.family, len(call.names))
            and (op.feeds >= COMMON or op.name in kin_of(call.op.name))
            and not op.final
        ]
        yield from with_op(prepared, alike, at)


def _takes_operands_of(op: Op, call: Call) -> bool:
    args = call.step.args
    return (
        len(args) in op.arities
        and (not call.step.into or len(op.results) == 1)
        and all(
            (new.number or isinstance(arg, str)) and new.steering_dtype == old.steering_dtype
            for arg, old, new in zip(args, call.op.operands, op.operands, strict=False)
        )
    )


def _values_like(op: Op, name: str, call: Call) -> list[Any]:
    option = op.options[name]
    if (values := option.like(call)) is not None:
        return values
    if name not in call.step.options:
        return [] if option.required else [option.default]
    try:
        option.check(op.name, name, msgspec.convert(call.step.options[name], option.stored))
    except ValueError:
        return []
    return [call.step.options[name]]
