"""How a failure shows. Two with one cause have the same symptom, and may differ in their look."""

import re

import numpy as np

from fuzzspec.model.dtypes import Array

WRONG_RESULT, WRONG_GRADIENT, WRONG_DTYPE = "wrong result", "wrong gradient", " dtype"
WRONG_ZERO = "wrong sign of zero"
RAISES, MUTATION = "raises ", "mutation"
ANY_LOOK = "any"
WRONG_SHAPE, NOT_FINITE, ZERO = "wrong shape", "not finite", "zero"
FAR_OFF, SLIGHTLY_OFF = "far off", "slightly off"
GROSS_LOOKS = (WRONG_SHAPE, NOT_FINITE, ZERO, FAR_OFF)
SLIGHT = 1 / 32  # Of the right value.

# What differs between two sightings of one error: whatever is in brackets, with the name before
# them, and addresses, hashes, paths, numbers and dtypes.
_BRACKETED = re.compile(r"\w*[(\[][^()\[\]]*[)\]]")
_PARTICULARS = re.compile(
    r"0x[0-9a-f]+|\b[0-9a-f]{16,}\b|(?:[\w.-]*/)+|(?:-(?![0-9a-f]{16}))?\d+(?:\.\d+)?"
    r"|\b(?:u?int|b?float|complex)\d*(?:_t)?\b|\b(?:bool|double|half|long|short|char|byte)\b",
    re.IGNORECASE,
)
# What is left of a number with a unit, an exponent or an ending, and then of a list of numbers.
_NUMBER = r"(?:\b_\w*|\b\w*_\b|-?\b(?:inf|nan|true|false|none|bytes)\b)"
_NUMBERS = re.compile(rf"{_NUMBER}(?:[-+*,.\sx]*{_NUMBER})*", re.IGNORECASE)
# What is left of a dtype that C++ names in several words.
_TYPE_NAMES = re.compile(
    r"\b(?:(?:un)?signed |\w+::)_\b(?:<(?:\w+::)?_>)?|\bComplex(?:Half|Float|Double)\b"
)
_OPEN_ARRAY = re.compile(r"\[+(?=_)")  # One that goes on in the next line: a bracket for each axis.
_COUNTED = re.compile(r"(_ [a-z]{3,}?)s\b")


def symptom_of(headline: str) -> str:
    """The first sentence of an error, without its particulars."""
    replaced = 1
    while replaced:
        headline, replaced = _BRACKETED.subn("_", headline)
    words = _PARTICULARS.sub("_", headline).partition(". ")[0].split()
    return without_numbers(RAISES + " ".join(words))[:160]


def without_numbers(symptom: str) -> str:
    """Also for a stored symptom, in which each number has left a mark of its own."""
    symptom = _TYPE_NAMES.sub("_", _OPEN_ARRAY.sub("", symptom))
    return _COUNTED.sub(r"\1", _NUMBERS.sub("_", symptom))


def spelled_look(typed: str) -> str:
    """A look as a failure has it. Only the name of a function keeps its letter case."""
    first, space, rest = " ".join(typed.split()).partition(" ")
    if first.lower() == "in":
        return f"in {rest}"
    if re.fullmatch("sig[a-z0-9]+", first, re.IGNORECASE) and not rest:
        return first.upper()
    return f"{first}{space}{rest}".lower()


def look_of_values(right: Array, actual: Array) -> str:
    """For the elements that are wrong."""
    right, actual = right.astype(complex), actual.astype(complex)
    if (np.isfinite(right) & ~np.isfinite(actual)).any():
        return NOT_FINITE
    if not actual.any():
        return ZERO
    near = np.isfinite(right) & (np.abs(actual - right) <= SLIGHT * np.abs(right))
    return SLIGHTLY_OFF if near.all() else FAR_OFF
