"""Follows a user's reference with the rules, and allows for kernels that use an equal formula."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fuzzspec.errors import OracleFault, Unchecked
from fuzzspec.model.dtypes import CARRIER, HALVES, INEXACT, Array, float_format
from fuzzspec.model.limits import MOST_ELEMENTS
from fuzzspec.ops.contractions import LABELLED
from fuzzspec.ops.parts.contract import Conduct
from fuzzspec.oracles.estimate import Estimate, cast, exactly, precision_of
from fuzzspec.oracles.references.doubts import (
    all_rounded_if_one_is,
    exact_if_only_scaled,
    through_a_reciprocal,
    with_doubts,
)
from fuzzspec.oracles.references.exponentials import Exponentials
from fuzzspec.oracles.references.further_rules import FURTHER_MOVES, rule_for
from fuzzspec.oracles.references.watched import (
    SETITEM,
    Unsupported,
    flattened,
    name_of,
    unwrapped,
    watched_in,
)
from fuzzspec.oracles.rules.composites import blurred
from fuzzspec.oracles.rules.moves import MOVES, plain
from fuzzspec.oracles.traced import Arithmetic, Node, Traced
from fuzzspec.oracles.undefined import require_exact

MOST_CALLS = 20_000
_PRODUCTS = {np.vecdot, *(op.reference for op in LABELLED)}
_SUMS = {np.sum, np.mean, np.cumsum, *_PRODUCTS}
_JOINS = np.broadcast_to, np.concatenate, np.stack, np.pad, np.where, SETITEM
_EXACT = {*MOVES, *FURTHER_MOVES, *_JOINS, np.astype, np.negative, np.absolute, np.sort}
_EXACT |= {np.max, np.min, np.maximum, np.minimum}
PLAIN_ARRAY = (
    "turns floats into a plain array or a Python number, which has no error bound. Keep to NumPy's"
    " functions, and make an array to write into with np.zeros_like(x, shape=...)"
)


def arithmetic_for(conduct: Conduct, dtype: str, cancels: bool, in_half: bool) -> Arithmetic:
    """A cast to a narrower float says that the kernel may compute in that one."""
    dtype = max(dtype, conduct.narrowest, key=lambda name: float_format(name).eps)
    accumulator = "float32" if dtype in HALVES and not in_half else dtype
    precision = precision_of(dtype, accumulator, flushes_to_zero=True)
    if not conduct.rounds_once:  # Whole numbers cancel exactly only in the reference's own order.
        precision = replace(precision, whole_limit=0)
    return Arithmetic(precision, True, cancels, cancels, cancels, fused=True, last_write_wins=False)


class Bounding:
    """A watcher whose values are traced arrays."""

    def __init__(self, operands: Sequence[Traced]) -> None:
        self.arithmetic, self.dtype = operands[0].arithmetic, operands[0].precision.dtype
        self._differentiates = any(x.node for x in operands)
        # Every float that comes from an operand has a node, whether its gradient is wanted or not.
        self.operands = [
            Traced(x.cast(self.dtype).estimate, self.arithmetic, x.node or Node(x.shape))
            if x.inexact
            else x
            for x in operands
        ]
        whole = replace(self.arithmetic.precision, whole_limit=2 / float_format(self.dtype).eps)
        self._of_counts = replace(self.arithmetic, precision=whole)
        self.calls = self.rounding = self.largest = 0
        self.narrowest = "float64"
        self._exponentials = Exponentials(_SUMS, _EXACT)
        # By the id of a result, which it keeps alive.
        self._scaled_first: dict[int, tuple[Traced, Callable[[], Traced]]] = {}

    def constant(self, array: Array) -> Traced:
        if array.dtype.kind not in "biuf":
            raise Unsupported(f"has values of {array.dtype}, and not real numbers")
        if array.dtype.kind != "f":
            return Traced(Estimate(array, array.dtype.name), self.arithmetic)
        return Traced(cast(exactly(array, "float64"), self.dtype), self.arithmetic)

    def dtype_of(self, value: Traced) -> np.dtype[Any]:
        return CARRIER[value.estimate.dtype]

    def plain(self, value: Traced, fixed: bool) -> Array:
        if value.inexact and not fixed:
            raise Unsupported(PLAIN_ARRAY)
        return value.estimate.value if fixed else require_exact(value.estimate)

    def call(self, function: Any, args: Sequence[Any], options: Mapping[str, Any]) -> Any:
        traced = [x.value for x in watched_in([*args, *options.values()])]
        self.calls += max(len(traced) - 1, 1)  # Joining many arrays costs as much as a loop.
        if self.calls > MOST_CALLS:
            raise Unchecked(f"the reference makes more than {MOST_CALLS:,} calls")
        args = [self._argument(x, function) for x in args]
        options = {name: self._argument(x, None) for name, x in options.items()}
        if isinstance(function, np.ufunc) and not function.signature:
            self._require_room(np.broadcast_shapes(*(x.shape for x in args if _is_traced(x))))
        if not (varies := any(x.node for x in traced)):  # A mask or a count stays exact as a float.
            args = [Traced(x.estimate, self._of_counts) if _is_traced(x) else x for x in args]
        result = self._applied(function, args, options)
        if isinstance(result, tuple):
            return result
        result.arithmetic = self.arithmetic
        self._require_room(result.shape)
        self.rounding += result.inexact and function not in _EXACT
        if result.inexact and result.node is None and varies:
            if self._differentiates:
                raise Unchecked(f"there is no rule for the gradient of {name_of(function)}")
            result.node = Node(result.shape)
        if function in (np.multiply, np.divide) and result.inexact:
            result = exact_if_only_scaled(function, result, args)
        if function is np.divide:
            result = through_a_reciprocal(result, *args)
        if varies:
            result = self._exponentials.allowed_for(function, result, args)
        return with_doubts(function, result, args, options)

    def _argument(self, argument: Any, function: Any) -> Any:
        logical = getattr(function, "__name__", "").startswith("logical")
        is_array = isinstance(argument, list | tuple | np.ndarray) or logical
        if isinstance(function, np.ufunc) and is_array and not watched_in(argument):
            return self.constant(np.asarray(argument))
        return unwrapped(argument, lambda x: x.value)

    def _require_room(self, shape: tuple[int, ...]) -> None:
        self.largest = max(self.largest, math.prod(shape))
        if math.prod(shape) > MOST_ELEMENTS:
            raise Unchecked("the reference makes an array past the limit on elements")

    def _applied(self, function: Any, args: list[Any], options: Mapping[str, Any]) -> Any:
        if function is np.astype and args[1] in INEXACT:
            if args[0].inexact and args[0].node:
                self.narrowest = max(self.narrowest, args[1], key=lambda x: float_format(x).eps)
            return args[0].in_floats()
        if function in (np.multiply, np.divide):
            args = [
                self._scaled_first[id(x)][1]() if id(x) in self._scaled_first else x for x in args
            ]
        if function in _PRODUCTS and self.dtype in HALVES:
            args = all_rounded_if_one_is(args)
        if function == np.add.at:
            args[0] = Traced(args[0].estimate, self.arithmetic, args[0].node)
        if (rule := rule_for(function)) is None:
            return self._without_a_rule(function, args, options)
        try:
            result = rule(*args, **options)
        except (TypeError, AttributeError, NotImplementedError, OracleFault) as error:
            call = name_of(function)
            raise Unsupported(f"calls {call} in a way for which there is no rule") from error
        if function in _SUMS and self.dtype in HALVES and result.inexact:
            # A kernel may scale an operand in place of the sum, and store that in half.
            self._scaled_first[id(result)] = result, partial(self._of_rounded, rule, args, options)
        return args[0] if function == np.add.at else result

    def _of_rounded(self, rule: Any, args: Sequence[Any], options: Mapping[str, Any]) -> Traced:
        share = float_format(self.dtype).eps / 2
        loose = (blurred(x, share) if _is_traced(x) and x.inexact else x for x in args)
        return rule(*loose, **options)

    def _without_a_rule(self, function: Any, args: list[Any], options: Mapping[str, Any]) -> Any:
        """Whole numbers need none."""
        if any(_is_traced(x) and x.inexact for x in flattened([*args, *options.values()])):
            raise Unsupported(f"calls {name_of(function)}, for which there is no rule")
        result = function(*plain(tuple(args)), **{k: plain(x) for k, x in options.items()})
        if isinstance(result, tuple | list):
            return tuple(self.constant(np.asarray(x)) for x in result)
        return self.constant(np.asarray(result))


def _is_traced(argument: Any) -> bool:
    return isinstance(argument, Traced)
