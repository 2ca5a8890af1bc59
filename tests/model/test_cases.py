import hashlib

import numpy as np
import pytest

from fuzzspec.model.arrays import input_arrays
from fuzzspec.model.case import Case, Input, Layout, Recipe
from fuzzspec.model.dtypes import CARRIER, DTYPES
from fuzzspec.model.recipes import RECIPES, flat_values
from fuzzspec.model.step import Step
from fuzzspec.program.editing import prefix


@pytest.mark.parametrize(
    ("layout", "strides"),
    [
        (Layout(), (12, 4)),
        (Layout((1, 0)), (4, 8)),
        (Layout((), ("dense", "offset")), (16, 4)),
        (Layout((), ("dense", "step")), (24, 8)),
        (Layout((1, 0), ("reversed", "dense")), (-4, 8)),
    ],
)
def test_a_layout_changes_strides_and_not_values(layout, strides):
    (array,) = input_arrays(Case((Input((2, 3), "float32", layout=layout),), ())).values
    assert array.strides == strides
    assert array.tolist() == [[1, 2, 3], [4, 5, 6]]


def test_overlapping_inputs_share_memory():
    first = Input((3,), "int32", layout=Layout((), ("offset",)))
    a, b = input_arrays(Case((first, Input((3,), "int32", overlaps="a")), ())).values
    assert np.shares_memory(a, b)
    assert (a.tolist(), b.tolist()) == ([1, 2, 3], [99, 1, 2])


def test_a_prefix_keeps_only_what_its_last_step_needs():
    inputs = (Input((2,), "int8"), Input((3,), "int8"))
    case = Case(inputs, (Step("negative", ("b",)), Step("outer", ("a", "t1"))))
    assert prefix(case, 1) == Case(inputs[1:], (Step("negative", ("a",)),))


def test_version_1_recipes_keep_their_values():
    """Stored cases name these recipes, so a change here needs a new recipe version."""
    digest, digests = hashlib.sha256(), {}
    for name in RECIPES:
        for dtype in DTYPES:
            values = flat_values(Recipe(name, 17), 50, dtype)
            assert values.dtype == CARRIER[dtype]
            digest.update(" ".join(f"{value:.5g}" for value in values.tolist()).encode())
        digests[name] = digest.hexdigest()[:16]  # Of it and all before it.
    assert (digests["tiny"], digests[name]) == ("cc7eacbb8f27efeb", "58ec0ae627f9c6ec")
