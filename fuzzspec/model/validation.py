"""Checks on a case that was stored or typed.

After them every name in the case comes from one of our own tables, and every number is a number,
so nothing in it can become code when it is rendered.
"""

import math
import re

import numpy as np

from fuzzspec.errors import UsageError, known_name, shortened
from fuzzspec.model import limits
from fuzzspec.model.calls import calls_of, largest_tensor, most_work
from fuzzspec.model.case import (
    BROADCAST_SPELLINGS,
    PARTS,
    SIZE_INDEX,
    Case,
    Input,
    Recipe,
    Shape,
    Step,
    factors_of,
)
from fuzzspec.model.dtypes import DTYPES, INEXACT
from fuzzspec.model.ops import BLANK_STEP, OPS, OPTIONS
from fuzzspec.model.recipes import RECIPES, SEEDS, SPECIALS, parsed_literals

_FACTOR = r"n?(0|[1-9]\d{0,18})"
INT64 = 2**63 - 1
HIGHEST_RESULT_RANK = 2 * limits.MOST_AXES


def validate(case: Case) -> None:
    _require(bool(case.steps), "a case needs at least one step")
    for what, count, most in (
        ("steps", len(case.steps), limits.MOST_STEPS),
        ("inputs", len(case.inputs), limits.MOST_INPUTS),
        ("sizes", len(case.sizes), len(SIZE_INDEX) // 2),
        ("earlier calls", len(case.earlier), limits.MOST_EARLIER_CALLS),
    ):
        _require(count <= most, f"{count} {what} are past the limit of {most}")
    _require(all(size >= 0 for size in case.sizes), "a size is negative")
    _within("a size", case.sizes, INT64)
    seen: dict[str, Input] = {}
    for name, operand in case.named_inputs().items():
        _input(case, name, operand, seen)
        seen[name] = operand
    names = list(seen)
    for name, step in case.named_steps().items():
        _step(case, step, names)
        names += [name] * OPS[step.op].feeds
    used = {arg for step in case.steps for arg in step.args} | {x.overlaps for x in case.inputs}
    for name in [*seen, *list(case.named_steps())[:-1]]:
        _require(name in used, f"no step uses {name}")
    calls = calls_of(case)
    rank = max(len(call.shape) for call in calls)
    _require(rank <= HIGHEST_RESULT_RANK, f"a result has {rank} axes, past {HIGHEST_RESULT_RANK}")
    for what, count, most in (
        ("a tensor of {} elements", largest_tensor(case, calls), limits.MOST_ELEMENTS),
        ("a contraction of {} products", most_work(case, calls), limits.MOST_WORK),
    ):
        size = f"{count:,}" if count <= INT64 else "countless"
        _require(count <= most, f"{what.format(size)} is past the limit of {most:,}")
    for name, operand in seen.items():
        _values(name, operand, math.prod(case.concrete(operand.shape)))
    for earlier in case.earlier:
        _require(not earlier.earlier, "an earlier call cannot have earlier calls of its own")
        validate(earlier)


def _require(holds: bool, complaint: str) -> None:
    if not holds:
        raise UsageError(f"{complaint}.")


def _within(what: str, value: object, most: int) -> None:
    """For a whole number, or any nesting of them."""
    if isinstance(value, tuple):
        for item in value:
            _within(what, item, most)
    elif isinstance(value, int):
        _require(abs(value) <= most, f"{what} is {shortened(value)}, past the limit of {most:,}")


def _shape(case: Case, shape: Shape) -> None:
    most = limits.MOST_AXES
    _require(len(shape) <= most, f"rank {len(shape)} is past the limit of {most}")
    _within("a length", shape, INT64)
    for length in shape:
        factors, most = str(length).count("*") + 1, limits.MOST_FACTORS
        _require(factors <= most, f"a length has {factors:,} factors, past the limit of {most}")
        wellformed = re.fullmatch(rf"{_FACTOR}(\*{_FACTOR})*", str(length), re.ASCII)
        _require(
            bool(wellformed), f"{shortened(length)} is no length: write a whole number from 0 up"
        )
        for factor in factors_of(length):
            given = isinstance(factor, int) or SIZE_INDEX.get(factor, math.inf) < len(case.sizes)
            _require(given, f'"sizes" has no value for {factor}')


def _input(case: Case, name: str, operand: Input, before: dict[str, Input]) -> None:
    known_name("dtype", operand.dtype, DTYPES)
    _shape(case, operand.shape)
    rank, layout = len(operand.shape), operand.layout
    _require(
        sorted(layout.order) in ([], list(range(rank))) and len(layout.strides) in (0, rank),
        f"the layout of {name} does not fit its {rank} axes",
    )
    gaps = 2 ** (layout.strides.count("step") + layout.strides.count("offset"))
    _require(gaps <= 16, f"the layout of {name} has gaps along more than four axes")
    if operand.overlaps is not None:
        owner = before.get(operand.overlaps)
        _require(
            owner is not None and operand.can_overlap(owner),
            f"{name} must overlap an earlier input with an offset, and its own shape and dtype",
        )


def _values(name: str, operand: Input, count: int) -> None:
    values = operand.values
    if isinstance(values, Recipe):
        known_name("recipe", values.name, RECIPES)
        _require(0 <= values.seed < SEEDS, f"a recipe's seed is from 0 to {SEEDS - 1}")
        for _, special in values.specials:
            known_name("special value", special, SPECIALS)
        return
    _require(len(values) == count, f"{name} has {len(values)} values for {count} elements")
    try:
        with np.errstate(all="ignore"):
            parsed = parsed_literals(values, operand.dtype)
    except (ValueError, OverflowError) as error:
        raise UsageError(
            f"{name} has a value that is no {operand.dtype}: {str(error)[:100]}."
        ) from None
    exact = operand.dtype in INEXACT or parsed.tolist() == list(values)
    _require(exact, f"{name} has a value that {operand.dtype} cannot hold")


def _step(case: Case, step: Step, names: list[str]) -> None:
    op = OPS[known_name("op", step.op, OPS)]
    _require(step.op == op.name, f"write {op.name} in lower case")
    counts = " or ".join(map(str, op.operands))
    _require(len(step.args) in op.operands, f'{op.name} takes {counts} in "args"')
    for at, arg in enumerate(step.args):
        if isinstance(arg, str):
            _require(
                arg in names,
                f"{op.name} uses {shortened(arg)}, and only {', '.join(names)} come before",
            )
        else:
            allowed = at == 1 and op.family in ("elementwise", "write")
            _require(allowed, f"{op.name} takes no number as operand {at + 1}")
    for option in OPTIONS:
        given = getattr(step, option) != getattr(BLANK_STEP, option)
        _require(option in op.options or not given, f"{op.name} takes no {option}")
        _require(given or option not in op.required, f"{op.name} needs {option}")
    _require(not (op.one_axis and isinstance(step.axis, tuple)), f"{op.name} takes one axis")
    for option in ("axis", "axes"):
        value = getattr(step, option)
        _within(option, value, limits.LARGEST_AXIS)
        for axes in (value, *value) if isinstance(value, tuple) else ():
            count = len(axes) if isinstance(axes, tuple) else 1
            _require(count <= HIGHEST_RESULT_RANK, f"{option} lists {count:,} axes")
    for option in ("ddof", "indices"):
        _within(option, getattr(step, option), INT64 // 2)
    _within("a number", (step.fill_value, *(x for x in step.args if isinstance(x, int))), 2**64)
    most = limits.LONGEST_SUBSCRIPTS
    _require(len(step.subscripts or "") <= most, f"the subscripts are longer than {most}")
    _require(step.ddof >= 0, "ddof is negative")
    _shape(case, step.shape or ())
    for what, name, choices in (
        ("dtype", step.dtype, DTYPES),
        ("part", step.part, PARTS),
        ("spelling", step.via, BROADCAST_SPELLINGS),
    ):
        if name is not None:
            _require(name == known_name(what, name, choices), f"write {name!r} in lower case")
    subscripts = re.fullmatch(r"[A-Za-z.,]*(->[A-Za-z.]*)?", step.subscripts or "")
    _require(bool(subscripts), f"{step.subscripts!r} is no einsum formula")
