"""Edits of an elementwise program, whose failure is that of one element and of its path."""

import math
from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from fuzzspec.execution.prepared import PreparedCase
from fuzzspec.model.case import PLAIN_LAYOUT, Case, Input, Recipe
from fuzzspec.model.dtypes import Array
from fuzzspec.model.recipes import literals_of
from fuzzspec.ops import OPS
from fuzzspec.triage.moves.steps import MOST_LITERALS

VECTOR = 256  # Elements. Enough for the widest vector path of the narrowest dtype, unrolled.


def _result_shape(prepared: PreparedCase) -> tuple[int, ...]:
    """Empty unless each element of the result comes from one element of every input."""
    case = prepared.case
    if case.returns or any(x.overlaps for x in case.inputs) or not prepared.expectation.outputs:
        return ()
    *earlier, _ = case.steps
    if any(OPS[x.op].family != "elementwise" for x in case.steps) or any(x.into for x in earlier):
        return ()
    shape = prepared.expectation.outputs[0].value.shape
    return shape if math.prod(shape) > 1 else ()


def _is_repeated(operand: Input) -> bool:
    return not isinstance(operand.values, Recipe) and len(operand.values) == 1


def repeats_one_element(prepared: PreparedCase) -> bool:
    return bool(_result_shape(prepared)) and all(map(_is_repeated, prepared.case.inputs))


def has_unlike_elements(prepared: PreparedCase) -> bool:
    return bool(_result_shape(prepared)) and not repeats_one_element(prepared)


def of_one_element(prepared: PreparedCase, wrong: Array) -> Iterator[Case]:
    """Each input filled with what it holds at a wrong element."""
    shape, case = _result_shape(prepared), prepared.case
    for index in np.argwhere(wrong)[[0, -1]] if shape and wrong.shape == shape else ():
        inputs = (
            replace(x, values=literals_of(np.asarray(np.broadcast_to(array, shape)[*index])))
            for x, array in zip(case.inputs, prepared.inputs.values, strict=True)
        )
        yield replace(case, inputs=tuple(inputs))


def flattened(prepared: PreparedCase) -> Iterator[Case]:
    """With one axis, which every input that is not 0-d has in full."""
    shape = _result_shape(prepared)
    if len(shape) > 1 and math.prod(shape) <= MOST_LITERALS:
        yield _as_vectors(prepared, math.prod(shape), scalars_stay=True)


def lengthened(prepared: PreparedCase) -> Iterator[Case]:
    """The same element on a vector path, which starts at another length in each dtype."""
    if repeats_one_element(prepared):
        yield _as_vectors(prepared, _long_enough(prepared), scalars_stay=True)


def unbroadcast(prepared: PreparedCase) -> Iterator[Case]:
    """The same elements, with no gradient that is a sum of several."""
    if 1 < math.prod(_result_shape(prepared)) <= MOST_LITERALS:
        yield _as_vectors(prepared, _long_enough(prepared), scalars_stay=False)


def _long_enough(prepared: PreparedCase) -> int:
    return max(math.prod(_result_shape(prepared)), VECTOR * repeats_one_element(prepared))


def _as_vectors(prepared: PreparedCase, count: int, *, scalars_stay: bool) -> Case:
    shape, inputs = _result_shape(prepared), []
    for x, array in zip(prepared.case.inputs, prepared.inputs.values, strict=True):
        stretched = array.shape != shape and not _is_repeated(x)
        values = literals_of(np.broadcast_to(array, shape)) if stretched else x.values
        vector = replace(x, shape=("n0",), layout=PLAIN_LAYOUT, values=values)
        inputs.append(x if scalars_stay and not x.shape else vector)
    return replace(prepared.case, inputs=tuple(inputs), sizes=(count,))
