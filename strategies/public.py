"""The strategies that users get: the engine's own, narrowed to single calls."""

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
from hypothesis import reject
from hypothesis import strategies as st

from fuzzspec.errors import Unchecked
from fuzzspec.model.arrays import input_arrays
from fuzzspec.model.case import Case
from fuzzspec.model.dtypes import Array
from fuzzspec.ops import KERNEL_OPS, op_named
from fuzzspec.ops.parts.call import Call
from fuzzspec.ops.reductions import SUM
from fuzzspec.oracles.expectation import expectation_of
from fuzzspec.program.calls import calls_of
from fuzzspec.program.defined import require_defined
from fuzzspec.program.editing import with_concrete_sizes
from fuzzspec.program.scope import Arguments, Scope, kernel_scope
from fuzzspec.program.semantics import NUMPY
from fuzzspec.strategies.programs import programs
from fuzzspec.strategies.variants import variants

DRAWS = 20


def cases(
    op: str,
    *,
    dtypes: Iterable[Any] | None = None,
    ranks: Iterable[int] | None = None,
    arguments: Arguments | None = None,
) -> st.SearchStrategy[Case]:
    """Single calls of `op` that NumPy accepts. `fuzzspec.arguments_of` gives their arguments."""
    op = op_named(op, KERNEL_OPS)
    return _cases(op, kernel_scope(op, dtypes, ranks, arguments))


def arrays(
    *, dtypes: Iterable[Any] | None = None, ranks: Iterable[int] | None = None
) -> st.SearchStrategy[Array]:
    """Arrays with the lengths, layouts and values that fuzzspec gives to operands."""
    return cases(SUM.name, dtypes=dtypes, ranks=ranks, arguments=()).map(_first_input)


def _first_input(case: Case) -> Array:
    with np.errstate(all="ignore"):
        return input_arrays(case).values[0]


@st.composite
def _cases(draw: st.DrawFn, op: str, scope: Scope) -> Case:
    for _ in range(DRAWS):  # More than one only where the narrowing rules a draw out.
        program = draw(programs(op, scope))
        calls = calls_of(program)
        try:
            require_defined(program, calls)
        except Unchecked:
            continue
        if calls[-1].wiring and scope.admits(program):
            case = next(variants(draw, program, calls, scope))
            if _is_answered(case, calls):
                return with_concrete_sizes(case)
    return reject()


def _is_answered(case: Case, calls: list[Call]) -> bool:
    """Nothing has no maximum, and no integer is divided by zero."""
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            return expectation_of(case, calls, input_arrays(case).values, NUMPY).refusal is None
    except Unchecked:
        return False
