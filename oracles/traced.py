"""An array on which plain NumPy code gives a value, an error bound and a gradient.

NumPy hands each call to the primitive's rule in `RULES`. A rule's pullback is NumPy code on traced
arrays too, so gradients get their bounds in the same way.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from fuzzspec.errors import OracleFault
from fuzzspec.model.dtypes import INEXACT, REAL_PART, Array
from fuzzspec.oracles.estimate import Estimate, Precision, any_unknown, cast, exactly, judged_unless

Rule = TypeVar("Rule", bound=Callable[..., Any])
Pullback = Callable[["Traced"], "Traced"]  # From the result's gradient to an operand's.
RULES: dict[Any, Callable[..., Any]] = {}


def rule(*functions: Any) -> Callable[[Rule], Rule]:
    def register(implementation: Rule) -> Rule:
        RULES.update(dict.fromkeys(functions, implementation))
        return implementation

    return register


def composite(function: Any) -> Callable[[Rule], Rule]:
    """A rule that is NumPy code on traced arrays, and stands for any kernel like it."""

    def register(implementation: Rule) -> Rule:
        def run(*args: Any, **options: Any) -> Any:
            fused = [x.fused() if isinstance(x, Traced) else x for x in args]
            return implementation(*fused, **options)

        RULES[function] = run
        return implementation

    return register


@dataclass(slots=True)
class Arithmetic:
    """What a correct kernel for one step, or a correct backward pass, is free to do."""

    precision: Precision
    regroups: bool = False  # It may associate a product with another in its chain.
    cancels: bool = False  # It may turn x - x into 0 even where x is NaN or infinite.
    repeats: bool = False  # Some value is used twice, so there may be an x - x.
    constants: bool = False  # Some operand is known to a compiler, so there may be an x * 0.
    running_means: bool = False
    # The gradient of tied maxima, as in `Semantics`, or anything in the "interval" up to the whole.
    ties: str = "any"
    fused: bool = False  # It may be merged with other steps, and need not store its result.
    last_write_wins: bool = True
    stores_products: bool = False
    # Where a comparison ties, so that either branch's slope is right. Filled for users' ops.
    kinks: "list[tuple[Node, Array]]" = field(default_factory=list)


class Node(NamedTuple):
    """A value that a gradient flows through."""

    shape: tuple[int, ...]
    links: Sequence[tuple["Node", Pullback]] = ()


class Traced(NDArrayOperatorsMixin):
    """Unlike an ndarray it has no views: a write reaches no other traced array."""

    __slots__ = ("arithmetic", "estimate", "node")

    def __init__(
        self, estimate: Estimate, arithmetic: Arithmetic, node: Node | None = None
    ) -> None:
        self.estimate, self.arithmetic, self.node = estimate, arithmetic, node

    @property
    def shape(self) -> tuple[int, ...]:
        return self.estimate.value.shape

    @property
    def ndim(self) -> int:
        return self.estimate.value.ndim

    @property
    def size(self) -> int:
        return self.estimate.value.size

    @property
    def precision(self) -> Precision:
        return self.arithmetic.precision

    @property
    def inexact(self) -> bool:
        return self.estimate.dtype in INEXACT

    def __array_ufunc__(self, ufunc: Any, method: str, *operands: Any, **options: Any) -> Any:
        key = ufunc if method == "__call__" else getattr(ufunc, method)
        (out,) = options.pop("out", (None,))
        result = self.__array_function__(key, (), operands, options)
        return result if out is None else out.becoming(result)

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        if function not in RULES:
            raise OracleFault(f"The oracle has no rule for NumPy's {function.__name__}.")
        return RULES[function](*args, **options)

    def __array__(self, *args: Any, **options: Any) -> Array:
        raise OracleFault("A reference turns an operand into a plain array, which loses its bound.")

    def __getitem__(self, index: Any) -> "Traced":
        return RULES[np.ndarray.__getitem__](self, index)

    def __setitem__(self, index: Any, value: Any) -> None:
        self.becoming(RULES[np.ndarray.__setitem__](self, index, value))

    def becoming(self, other: "Traced") -> "Traced":
        self.estimate, self.node = other.estimate, other.node
        return self

    def derived(self, estimate: Estimate, *links: "tuple[Traced, Pullback]") -> "Traced":
        """A result in the same arithmetic. Each link is an operand, and the way back to it."""
        live = [(operand.node, pull) for operand, pull in links if operand.node is not None]
        return Traced(estimate, self.arithmetic, Node(estimate.value.shape, live) if live else None)

    def cast(self, dtype: str) -> "Traced":
        if self.estimate.dtype == dtype:
            return self
        return Traced(cast(self.estimate, dtype), self.arithmetic, self.node)

    def fused(self) -> "Traced":
        return Traced(self.estimate, replace(self.arithmetic, fused=True), self.node)

    def in_floats(self) -> "Traced":
        return self if self.inexact else self.cast(self.precision.dtype)

    def constant(self, value: "Estimate | Array | float") -> "Traced":
        """Something that no gradient flows to, in this array's arithmetic and dtype."""
        if not isinstance(value, Estimate):
            value = exactly(np.asarray(value), np.asarray(value).dtype.name)
        return Traced(cast(value, self.estimate.dtype), self.arithmetic)


def unified(operands: Sequence[Any]) -> list[Traced]:
    """Traced arrays of one dtype, from any mix of them, plain arrays and numbers."""
    first = next(x for x in operands if isinstance(x, Traced))
    dtype = first.estimate.dtype
    if all(isinstance(x, Traced) and x.estimate.dtype == dtype for x in operands):
        return list(operands)
    common = np.result_type(*(x.estimate.value if isinstance(x, Traced) else x for x in operands))
    if common.kind in "fc":  # A modulus stays real in a complex step.
        dtype = first.precision.dtype
        model = first.cast(dtype if common.kind == "c" else REAL_PART.get(dtype, dtype))
    else:
        model = first.cast(common.name)
    return [
        x.cast(model.estimate.dtype) if isinstance(x, Traced) else model.constant(x)
        for x in operands
    ]


def exact_result(value: Any, *operands: Traced, elementwise: bool = False) -> Traced:
    """Of integers, which NumPy computes as every framework must."""
    estimates = [x.estimate for x in operands]
    doubt = (
        any_unknown(*estimates)
        if elementwise
        else any(x.error is not None and x.error.any() for x in estimates)
    )
    return Traced(judged_unless(doubt, value), operands[0].arithmetic)
