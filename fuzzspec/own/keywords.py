"""Checks the keywords of a declaration. Each function raises UsageError for a mistake."""

import difflib
import inspect
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from keyword import iskeyword
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np

from fuzzspec.errors import UsageError, known_name, shortened, unknown_name
from fuzzspec.model.case import STRIDES
from fuzzspec.model.dtypes import DTYPES, KIND
from fuzzspec.model.limits import MOST_ELEMENTS
from fuzzspec.ops.parts import domains
from fuzzspec.ops.parts.checks import require
from fuzzspec.ops.parts.contract import Contract, Kernel, Keywords
from fuzzspec.ops.parts.patterns import Patterns
from fuzzspec.own.declaring import Index, Mask, Range
from fuzzspec.own.locating import located
from fuzzspec.program.scope import RANKS

FRAMEWORKS = ("torch", "jax", "pytensor", "mxnet", "numpy")
LAYOUTS = ("contiguous", "transposed", *STRIDES)
REAL_DTYPES = [name for name in DTYPES if KIND[name] != "c"]
MOST_LISTED = 1 << 18


def contract_from(given: Mapping[str, Any], patterns: Patterns | None) -> Contract:
    dtypes = map(_dtype_name, _listed("dtypes", given.get("dtypes", ["float32", "float64"])))
    layouts = [
        known_name("layout", str(x), LAYOUTS)
        for x in _listed("layouts", given.get("layouts", LAYOUTS))
    ]
    flags = {name: given[name] for name in ("empty", "finite", "gradients") if name in given}
    bounds = {name: given[name] for name in ("rtol", "atol") if name in given}
    for name, value in flags.items():
        require(isinstance(value, bool), f"{name} is {shortened(value)}, and not True or False")
    for name, value in bounds.items():
        require(
            _is_finite(value) and value >= 0, f"{name} is {shortened(value)}, not a number >= 0"
        )
    ranks = _listed("ranks", given.get("ranks", list(RANKS)))
    require(all(x in RANKS for x in ranks), f"ranks is {shortened(ranks)}, and not from 0 to 7")
    fit = not patterns or patterns.leading_counts(ranks)
    require(fit, f"no operand of shapes can have one of the ranks {ranks}")
    sizes = {
        _among("axis in sizes", name, patterns.names if patterns else []): _lengths(name, lengths)
        for name, lengths in table("sizes", given).items()
    }
    return Contract(
        tuple(filter(set(dtypes).__contains__, DTYPES)),
        sizes,
        tuple(filter(layouts.__contains__, STRIDES)),
        "transposed" in layouts,
        ranks=tuple(ranks),
        **flags,
        **bounds,
    )


def keywords_from(given: Mapping[str, Any]) -> Keywords:
    choices = {}
    for name, values in table("options", given).items():
        require(
            str(name).isidentifier() and not iskeyword(name),
            f"the option {shortened(name)} is no Python name",
        )
        listed = _listed(f"the option {name}", values)
        choices[name] = [x.item() if isinstance(x, np.generic) else x for x in listed]
    return Keywords(choices)


def operands_from(
    reference: Callable[..., Any], given: Mapping[str, Any], patterns: Patterns
) -> tuple[domains.Domain, ...]:
    names = _operand_names(reference, len(patterns.operands), list(table("options", given)))
    values = {_among("operand in values", k, names): x for k, x in table("values", given).items()}
    operands = tuple(_domain(name, values.get(name), patterns) for name in names)
    require(not all(x.steering_dtype for x in operands), "it has only indices and masks")
    return operands


def kernels_from(given: Mapping[str, Any], folders: Sequence[Path]) -> dict[str, Kernel]:
    kernels = {}
    for key, kernel in table("kernels", given).items():
        name = str(key).strip().lower()
        require(":" not in name, f"kernels has {key!r}. Name a framework: all its backends use it")
        if name not in FRAMEWORKS and difflib.get_close_matches(name, FRAMEWORKS, cutoff=0.8):
            raise unknown_name("framework in kernels", name, FRAMEWORKS)
        kernels[name] = located(kernel, folders)
    return kernels


def table(keyword: str, given: Mapping[str, Any]) -> Mapping[Any, Any]:
    value = given.get(keyword, {})
    require(isinstance(value, Mapping), f"{keyword} is {shortened(value)}, and not a dict")
    return value


def _operand_names(reference: Callable[..., Any], count: int, options: list[str]) -> list[str]:
    try:
        signature = inspect.signature(reference)
    except ValueError:  # A function in C may have none.
        return [""] * count
    try:
        bound = signature.bind(*range(count), **dict.fromkeys(options))
    except TypeError as error:
        raise UsageError(
            f"shapes has {count} pattern{'s' * (count != 1)} and options has"
            f" {', '.join(options) or 'no name'}, which do not fit its parameters: {error}."
        ) from None
    names = {at: name for name, at in bound.arguments.items() if isinstance(at, int)}
    return [names.get(at, "") for at in range(count)]


def _domain(name: str, values: object, patterns: Patterns) -> domains.Domain:
    if isinstance(values, Range):
        ordered = _is_finite(values.low) and _is_finite(values.high) and values.low < values.high
        require(ordered, f"{name} has {values}. Give two finite numbers, the lower one first")
        return domains.Between(low=float(values.low), high=float(values.high))
    if isinstance(values, Index):
        axis = _among(f"axis in the Index of {name}", values.length, patterns.names)
        return domains.Position(axis=axis, lengths_in=patterns.lengths_in)
    if isinstance(values, Mask):
        return domains.Mask()
    kinds = "Range(LOW, HIGH), Index(NAME) or Mask()"
    require(values is None, f"values has {shortened(values)} for {name}, and not {kinds}")
    return domains.ANY


def _among(what: str, name: object, choices: Sequence[str]) -> str:
    require(choices, f"there can be no {what}, as shapes names none")
    if name not in choices:
        raise unknown_name(what, str(name), choices)
    return str(name)


def _listed(what: str, values: Any) -> list[Any]:
    """One value may stand for a list of it."""
    several = isinstance(values, Iterable) and not isinstance(values, str | type)
    listed = list(islice(values, MOST_LISTED + 1)) if several else [values]
    require(listed, f"{what} is empty")
    require(len(listed) <= MOST_LISTED, f"{what} has more than {MOST_LISTED:,} values")
    return sorted(listed, key=repr) if isinstance(values, set | frozenset) else listed


def _lengths(name: str, values: Any) -> list[int]:
    lengths = _listed(f"the list of sizes for {name}", values)
    for length in lengths:
        fits = isinstance(length, Integral) and 0 <= int(length) <= MOST_ELEMENTS
        require(fits, f"{name} has the size {shortened(length)}, not 0 to {MOST_ELEMENTS:,}")
    return sorted(set(map(int, lengths)))


def _dtype_name(dtype: object) -> str:
    """From a name, or from NumPy's, torch's or JAX's own dtype."""
    name = getattr(dtype, "__name__", None) or str(dtype).rpartition(".")[2]
    return known_name("dtype", name, REAL_DTYPES)


def _is_finite(number: Any) -> bool:
    return isinstance(number, Real) and math.isfinite(number)
