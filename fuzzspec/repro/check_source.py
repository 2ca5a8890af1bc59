"""The comparison of `actual` with an estimate, as Python source."""

import numpy as np

from fuzzspec.model.dtypes import INEXACT, Array
from fuzzspec.oracles.compare import worst_index
from fuzzspec.oracles.estimate import Estimate
from fuzzspec.repro.array_source import array_source, number_source

WHOLE_RESULT = 64  # Elements.


def value_check(expected: Estimate, actual: Array, wrong: Array, flaky: bool) -> list[str]:
    """Of a large result only the worst element is checked, unless the errors move about."""
    index = worst_index(expected, actual, wrong)
    if actual[index] == expected.value[index]:  # Only the sign of a zero is wrong.
        element, negative = (
            f"actual[{', '.join(map(str, index)) or '()'}]",
            np.signbit(expected.value[index]),
        )
        return [f"assert {'not ' * (not negative)}np.signbit({element}), {element}"]
    if (flaky or actual.size <= WHOLE_RESULT) and _whole_check_sees(expected, actual, index):
        return whole_check(expected)
    return [_element_check(expected, index)]


def _strict(expected: Estimate) -> Array:
    """The elements that have one right value, give or take their bound."""
    complex_special = np.iscomplexobj(expected.value) & ~np.isfinite(expected.value)
    return np.asarray(~expected.unknown() & ~complex_special)


def _tolerance(errors: Array) -> float:
    """The widest bound, rounded up to three digits."""
    widest = float(np.max(errors, initial=0))
    return float(f"{widest * 1.01:.3g}")


def _whole_check_sees(expected: Estimate, actual: Array, index: tuple[int, ...]) -> bool:
    distance = abs(complex(actual[index]) - complex(expected.value[index]))
    exact = expected.dtype not in INEXACT
    return bool(_strict(expected).all()) and (
        exact or not distance <= _tolerance(expected.errors())
    )


def whole_check(expected: Estimate) -> list[str]:
    strict = _strict(expected)
    atol = _tolerance(expected.errors()[strict])
    lines = [
        f"expected = {array_source(expected.value)}",
        "assert actual.shape == expected.shape, actual.shape",
    ]
    operands = "actual, expected"
    if not strict.all():
        lines.append(f"judged = {array_source(strict)}")
        operands = "actual[judged], expected[judged]"
    if atol:
        return [*lines, f"np.testing.assert_allclose({operands}, rtol=0, atol={atol})"]
    return [*lines, f"np.testing.assert_array_equal({operands})"]


def _element_check(expected: Estimate, index: tuple[int, ...]) -> str:
    element = f"actual[{', '.join(map(str, index))}]" if index else "actual"
    if not _strict(expected)[index]:
        return f"assert not np.isfinite({element}), {element}"
    value, atol = number_source(expected.value[index]), float(expected.errors()[index])
    if atol:
        return f"np.testing.assert_allclose({element}.item(), {value}, rtol=0, atol={atol!r})"
    return f"np.testing.assert_array_equal({element}.item(), {value})"
