"""The comparison of a result with its estimate: dtype, then shape, then values."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from fuzzspec.model.dtypes import INEXACT, Array
from fuzzspec.oracles.estimate import Estimate, peak

Strength = Literal["judged", "weak", "partly judged", "not judged"]


class Tolerance(NamedTuple):
    """Plain allclose, in place of the derived bounds."""

    rtol: float
    atol: float

    def applied_to(self, expected: Estimate) -> Estimate:
        if expected.dtype not in INEXACT:
            return expected
        finite = np.isfinite(expected.value) & ~expected.unknown()
        error = np.where(finite, self.atol + self.rtol * np.abs(expected.value), expected.errors())
        return Estimate(expected.value, expected.dtype, error, expected.admits)


@dataclass
class Mismatch:
    kind: Literal["dtype", "shape", "value"]
    message: str
    wrong: Array | None = None  # For values: which elements.
    of_signs: bool = False  # They are zeros, and only their signs are wrong.


def mismatch_of(expected: Estimate, actual: Array, dtype: str) -> Mismatch | None:
    if dtype != expected.dtype:
        return Mismatch("dtype", f"has dtype {dtype}, not {expected.dtype}")
    if actual.shape != expected.value.shape:
        return Mismatch("shape", f"has shape {actual.shape}, not {expected.value.shape}")
    wrong = None if _is_plainly_right(expected, actual) else wrong_elements(expected, actual)
    of_signs = wrong is None or not wrong.any()
    if of_signs:
        wrong = _wrong_signs(expected, actual)
    if wrong is None:
        return None
    index = worst_index(expected, actual, wrong)
    place = f" at {list(index)}" if actual.size > 1 else ""
    message = f"is {actual[index]!s}{place}, not {shown(expected.value[index], actual)}"
    if actual.size > 1:
        message += f" ({np.count_nonzero(wrong)} of {actual.size} elements are wrong)"
    return Mismatch("value", message, wrong, of_signs)


def _is_plainly_right(expected: Estimate, actual: Array) -> bool:
    if expected.error is None or expected.dtype not in INEXACT:
        return not np.count_nonzero(actual != expected.value)
    return np.count_nonzero(np.abs(actual - expected.value) <= expected.error) == actual.size


def _wrong_signs(expected: Estimate, actual: Array) -> Array | None:
    if not expected.signed or np.count_nonzero(actual) == actual.size:
        return None
    zeros = (actual == 0) & (expected.value == 0) & np.isfinite(expected.errors())
    wrong = np.asarray(zeros & (np.signbit(actual) != np.signbit(expected.value)))
    return wrong if wrong.any() else None


def wrong_elements(expected: Estimate, actual: Array) -> Array:
    value, error = expected.value, expected.errors()
    right = (actual == value) | np.isinf(error)
    if expected.dtype in INEXACT:
        loose = (error > 0) | np.iscomplexobj(value)
        alike = np.where(loose, ~np.isfinite(actual), np.isnan(actual) & np.isnan(value))
        right |= np.where(np.isfinite(value), np.abs(actual - value) <= error, alike)
    if expected.admits is not None:
        right |= expected.admits(actual)
    return np.asarray(~right)


def worst_index(expected: Estimate, actual: Array, wrong: Array) -> tuple[int, ...]:
    distance = np.abs(actual.astype(complex) - expected.value.astype(complex))
    excess = np.where(wrong, np.nan_to_num(distance - expected.errors(), nan=np.inf), -np.inf)
    return tuple(map(int, np.unravel_index(np.argmax(excess), actual.shape)))


def shown(value: np.generic, like: Array) -> str:
    """A reference value with no more digits than the result has."""
    return str(value.astype(like.dtype))


def strength_of(expected: Estimate) -> Strength:
    """How much a pass proves. It is weak where the bound is as large as the values."""
    if expected.error is None or not expected.error.size:
        return "judged"
    widest = peak(expected.error)
    if widest == np.inf:
        return "not judged" if np.isinf(expected.error).all() else "partly judged"
    return "weak" if widest >= peak(np.abs(expected.value)) > 0 else "judged"
