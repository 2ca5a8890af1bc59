"""Checks on what was stored or typed. Each raises UsageError."""

import re

from fuzzspec.errors import UsageError, shortened
from fuzzspec.model import limits
from fuzzspec.model.lengths import Shape

_FACTOR = r"n?(0|[1-9]\d{0,18})"
_BRACKETS = re.compile(rf"\({_FACTOR}([*+]{_FACTOR})+\)(?![n\d])", re.ASCII)
_TERM = rf"-?{_FACTOR}(([-*+]|//(?=[1-9])){_FACTOR})*"
_CALL_OR_GROUP = re.compile(rf"(m(in|ax)\({_TERM},{_TERM}\)|\({_TERM}\)(?=//))(?![n\d])", re.ASCII)


def require(holds: object, complaint: str) -> None:
    if not holds:
        raise UsageError(f"{complaint}.")


def require_within(what: str, value: object, most: int) -> None:
    """For a whole number, or any nesting of them."""
    if isinstance(value, tuple):
        for item in value:
            require_within(what, item, most)
    elif isinstance(value, int):
        require(abs(value) <= most, f"{what} is {shortened(value)}, past the limit of {most:,}")


def require_shape(shape: Shape) -> None:
    most = limits.MOST_AXES
    require(len(shape) <= most, f"rank {len(shape)} is past the limit of {most}")
    require_within("a length", shape, limits.INT64)
    for length in shape:
        text, most = str(length), limits.MOST_FACTORS
        factors = len(re.findall("[-*+,]|//", text)) + 1
        require(factors <= most, f"a length has {factors:,} factors, past the limit of {most}")
        for _ in range(factors):
            text = _CALL_OR_GROUP.sub("n0", _BRACKETS.sub("n0", text))
        wellformed = re.fullmatch(rf"{_FACTOR}([*+]{_FACTOR})*", text, re.ASCII)
        require(wellformed, f"{shortened(length)} is no length: write a whole number from 0 up")
