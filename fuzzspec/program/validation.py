"""Checks on a case that was stored or typed.

After them every name in the case comes from one of our own tables, and every number is a number,
so nothing in it can become code when it is rendered.
"""

import math
from typing import Any

import msgspec
import numpy as np

from fuzzspec.errors import Unchecked, UsageError, known_name, shortened
from fuzzspec.model import limits
from fuzzspec.model.arrays import range_fits
from fuzzspec.model.case import Case, Input, Recipe, step_behind
from fuzzspec.model.dtypes import DTYPES, INEXACT
from fuzzspec.model.lengths import SIZE_INDEX, size_names
from fuzzspec.model.limits import INT64
from fuzzspec.model.recipes import RECIPES, SEEDS, SPECIALS, parsed_literals
from fuzzspec.model.step import FIRST_FIELDS, Argument, Step
from fuzzspec.ops import OPS, OWN_OPS
from fuzzspec.ops.parts.checks import require, require_shape, require_within
from fuzzspec.ops.parts.contract import KEYWORDS
from fuzzspec.program.calls import calls_of, excess_of
from fuzzspec.program.editing import written_shapes


def step_from(kind: type, fields: Any) -> Step:
    """A `dec_hook` for msgspec, which checks each option by its declared type."""
    if isinstance(fields, Step):
        return fields
    require(isinstance(fields, dict) and "op" in fields, 'a step is an object with an "op"')
    options = dict(fields)
    name = _typed("op", options.pop("op"), str)
    is_own = KEYWORDS in options and name.isidentifier() and name not in OPS
    op = OPS[name.lower() if is_own else known_name("op", name, [*OPS, *OWN_OPS])]
    require(name == op.name, f"write {op.name} in lower case")
    args = _typed("args", options.pop("args", ()), tuple[Argument, ...])
    into = _typed("into", options.pop("into", None), str | None)
    for key, value in options.items():
        if key not in op.options:
            require(value == FIRST_FIELDS.get(key), f"{op.name} takes no {key}")
        elif value is not None or op.defaults[key] is not None:
            options[key] = _typed(key, value, op.options[key].stored)
            op.options[key].check(op.name, key, options[key])
    return op.step(args, into, **options)


def _typed(name: str, value: Any, kind: Any) -> Any:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise UsageError(f'"{name}" is {shortened(value)}: {error}.') from None


def validate(case: Case) -> None:
    require(bool(case.steps), "a case needs at least one step")
    for what, count, most in (
        ("steps", len(case.steps), limits.MOST_STEPS),
        ("inputs", len(case.inputs), limits.MOST_INPUTS),
        ("sizes", len(case.sizes), len(SIZE_INDEX) // 2),
        ("earlier calls", len(case.earlier), limits.MOST_EARLIER_CALLS),
        ("programs beside it", len(case.beside), limits.MOST_BESIDE),
    ):
        require(count <= most, f"{count} {what} are past the limit of {most}")
    require(all(size >= 0 for size in case.sizes), "a size is negative")
    require_within("a size", case.sizes, INT64)
    alone = len(case.steps) == 1 or all(OPS[step.op].family != "own" for step in case.steps)
    require(alone, "an op of your own is the only step of its case")
    if case.cotangent:
        _values("the cotangent", Input((), "float32", case.cotangent.values), 1)
    seen: dict[str, Input] = {}
    for name, operand in case.named_inputs().items():
        _input(name, operand, seen)
        seen[name] = operand
    names = list(seen)
    for name, step in case.named_steps().items():
        _step(step, names)
        names += OPS[step.op].value_names(name) * (not OPS[step.op].final)
    _uses(case)
    for name in size_names(length for shape in written_shapes(case) for length in shape):
        require(
            SIZE_INDEX.get(name, math.inf) < len(case.sizes), f'"sizes" has no value for {name}'
        )
    for shape in written_shapes(case):
        require(min(case.concrete(shape), default=0) >= 0, "a length is negative")
    try:
        calls = calls_of(case)
    except Unchecked as reason:
        raise UsageError(f"{reason}.") from None
    rank, most = max(len(call.shape) for call in calls), limits.MOST_RESULT_AXES
    require(rank <= most, f"a result has {rank} axes, past {most}")
    excess = excess_of(case, calls)
    require(not excess, excess)
    for name, operand in seen.items():
        _values(name, operand, case.size_of(operand.shape))
        fits = not operand.within or range_fits(operand, case)
        require(fits, f'"within" of {name} is no range of {operand.dtype}')
    for earlier in case.earlier:
        require(not earlier.earlier, "an earlier call cannot have earlier calls of its own")
        validate(earlier)
    for other in case.beside:
        require(not (other.earlier or other.beside), "a program beside another stands alone")
        validate(other)


def _uses(case: Case) -> None:
    *before, _ = case.named_steps().items()
    results = [value for name, step in before for value in OPS[step.op].value_names(name)]
    for name in case.returns:
        require(name in results, f'"returns" has {shortened(name)}, which no earlier step gives')
    require(len(set(case.returns)) == len(case.returns), '"returns" has a name twice')
    used = {step_behind(name) for step in case.steps for name in (*step.names, *case.returns)}
    used.update(x.overlaps for x in case.inputs if x.overlaps)
    for name in [*case.named_inputs(), *(name for name, step in before if not step.into)]:
        require(name in used, f"no step uses {name}")


def _input(name: str, operand: Input, before: dict[str, Input]) -> None:
    known_name("dtype", operand.dtype, DTYPES)
    require_shape(operand.shape)
    if operand.within and isinstance(operand.within[1], str):
        require_shape((operand.within[1],))
    require(operand.within or operand.made != "signed", f'{name} is "signed", and has no "within"')
    rank, layout = len(operand.shape), operand.layout
    require(
        sorted(layout.order) in ([], list(range(rank))) and len(layout.strides) in (0, rank),
        f"the layout of {name} does not fit its {rank} axes",
    )
    gaps = 2 ** (layout.strides.count("step") + layout.strides.count("offset"))
    require(gaps <= 16, f"the layout of {name} has gaps along more than four axes")
    if operand.overlaps is not None:
        owner = before.get(operand.overlaps)
        require(
            owner is not None and operand.can_overlap(owner),
            f"{name} must overlap an earlier input with an offset, and its own shape and dtype",
        )


def _values(name: str, operand: Input, count: int) -> None:
    values = operand.values
    if isinstance(values, Recipe):
        known_name("recipe", values.name, RECIPES)
        require(0 <= values.seed < SEEDS, f"a recipe's seed is from 0 to {SEEDS - 1}")
        for _, special in values.specials:
            known_name("special value", special, SPECIALS)
        return
    require(len(values) == count, f"{name} has {len(values)} values for {count} elements")
    try:
        with np.errstate(all="ignore"):
            parsed = parsed_literals(values, operand.dtype)
    except (ValueError, OverflowError) as error:
        raise UsageError(
            f"{name} has a value that is no {operand.dtype}: {str(error)[:100]}."
        ) from None
    exact = operand.dtype in INEXACT or parsed.tolist() == list(values)
    require(exact, f"{name} has a value that {operand.dtype} cannot hold")


def _step(step: Step, names: list[str]) -> None:
    op = OPS[step.op]
    counts = " or ".join(map(str, op.arities))
    if op.family == "own":  # Its declaration may be absent, or have changed. Running it tells.
        plain = step.args and step.names == list(step.args) and not step.into
        require(plain, f'{op.name} takes the names of inputs in "args", and no "into"')
        counts = ""
    require(not counts or len(step.args) in op.arities, f'{op.name} takes {counts} in "args"')
    for name in step.names:
        known = ", ".join(names)
        require(name in names, f"{op.name} uses {shortened(name)}, and only {known} come before")
    data = []
    for at, (arg, domain) in enumerate(zip(step.args, op.operands, strict=False), 1):
        require(domain.number or isinstance(arg, str), f"{op.name} takes no number as operand {at}")
        data += [arg] * (not domain.steering_dtype)
    tensors = [arg for arg in data if isinstance(arg, str)]
    require(tensors or not data, f"{op.name} needs a tensor beside its numbers")
    require_within("a number", step.args, 2**64)
    require(not step.into or len(op.results) == 1, f"{op.name} has several results to write")
    for option in op.required:
        require(option in step.options, f"{op.name} needs {option}")
