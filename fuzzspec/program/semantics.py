"""What counts as right for a target: NumPy's rules, unless the target declares its own."""

from collections.abc import Sequence
from functools import reduce
from typing import Literal

import numpy as np

from fuzzspec.model.case import Case
from fuzzspec.model.dtypes import HALVES, INEXACT, KIND, bits
from fuzzspec.model.step import Step
from fuzzspec.ops import OPS
from fuzzspec.ops.parts.call import Call, Operand


class Semantics:
    """NumPy's behaviour. A target overrides what its framework documents otherwise."""

    imitates_numpy = False  # Whether NumPy's own answer is right, even outside the bounds.
    flushes_to_zero = False
    half_accumulators: tuple[str, ...] = ()  # Ops that hold partial results of half types in half.
    unwidened: tuple[str, ...] = ()  # The totals, such as sum, that keep an integer dtype.
    narrow_indices: tuple[str, ...] = ()  # The ops whose positions are int32.
    # What a function such as exp gives for bool and integers of 8, 16, 32 and 64 bits.
    floats_for_integers = ("float16", "float32", "float64", "float64")
    promotes_in_order = False  # Whether several dtypes are promoted from left to right.
    adds_integers_first = False  # Whether a mean of integers divides their 64-bit sum.
    gradient_keeps_dtype = True
    rounded_gradients: tuple[str, ...] = ()  # Ops with an exact slope that a kernel may round.
    # Whether x - x and x * 0 may become 0, and x / x become 1, even where x is NaN or infinite.
    cancels_terms = False
    last_write_wins = True  # Where an index repeats. Otherwise any of the values may stay.
    # The gradient of tied maxima: any valid subgradient, an even split, or the whole to each.
    tied_gradient: Literal["any", "even", "whole"] = "any"

    def restated(self, step: Step) -> Step:
        """The NumPy call that means what the framework means by `step`."""
        return step

    def may_flush(self, calls: Sequence[Call]) -> bool:
        """Whether subnormal numbers may become zero in this program."""
        return self.flushes_to_zero

    def stores_products(self, call: Call, case: Case) -> bool:
        """Whether a contraction may round each product to its dtype before it adds them up."""
        return False

    def accumulator(self, step: Step, dtype: str) -> str:
        """The narrowest dtype in which the op may hold partial results."""
        # In NumPy, dtype= names the accumulator too.
        narrow = step.dtype is not None or step.op in self.half_accumulators
        narrow |= OPS[step.op].family == "write"  # It adds into its result.
        return "float32" if dtype in HALVES and not narrow else dtype

    def promoted(self, left: str, right: str) -> str:
        if "bfloat16" not in (left, right):
            return np.promote_types(left, right).name
        other = right if left == "bfloat16" else left
        if other not in INEXACT or other == "bfloat16":
            return "bfloat16"
        return np.promote_types("float32", other).name

    def common_dtype(self, step: Step, operands: Sequence[Operand]) -> str:
        dtypes = [operand.dtype for operand in operands if operand.scalar is None]
        if not self.promotes_in_order:  # int8 and uint16 each fit float32, but not their int32.
            dtypes.sort(key=lambda dtype: dtype not in INEXACT)
        return reduce(self.promoted, dtypes)

    def sum_dtype(self, step: Step, dtype: str) -> str:
        """Of a total such as sum, for integers and bool."""
        if step.op in self.unwidened and dtype != "bool":
            return dtype
        return "uint64" if KIND[dtype] == "u" else "int64"

    def mean_dtype(self, step: Step, dtype: str) -> str:
        """Of a mean, a variance or a quotient, for integers and bool."""
        return "float64"

    def float_for(self, dtype: str) -> str:
        return self.floats_for_integers[(8, 16, 32, 64).index(bits(dtype))]

    def result_dtype(self, step: Step, operands: Sequence[Operand]) -> str:
        """The dtype that the step computes in. For var and std it may be complex."""
        if step.dtype is not None:
            return step.dtype
        rule = OPS[step.op].dtype
        if rule == "count":
            return "float64" if step.args[1:] else "int64"
        dtype = operands[0].dtype if rule == "first" else self.common_dtype(step, operands)
        if dtype in INEXACT or rule in ("common", "first"):
            return dtype
        if rule == "floating":
            return self.float_for(dtype)
        return self.sum_dtype(step, dtype) if rule == "total" else self.mean_dtype(step, dtype)


NUMPY = Semantics()
