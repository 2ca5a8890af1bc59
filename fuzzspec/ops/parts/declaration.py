"""All that is particular to one op."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from fuzzspec.model.case import Stride
from fuzzspec.model.step import Argument, Step
from fuzzspec.ops.parts.call import Call
from fuzzspec.ops.parts.contract import Own
from fuzzspec.ops.parts.domains import ANY, Domain
from fuzzspec.ops.parts.options import Option, Via
from fuzzspec.ops.parts.shape_rules import ShapeRule

Family = Literal[
    "contraction",
    "reduction",
    "ordering",
    "elementwise",
    "broadcast",
    "write",
    "view",
    "copy",
    "constant",
    "own",
]
MOVING = ("broadcast", "view", "copy")
# The dtype that a step computes in: its operands' common one, or the first one's. Where that is
# not inexact, a "total" widens it, and an "average" and a "floating" function each take a float.
# A "count" is int64 unless it is weighted.
DtypeRule = Literal["common", "first", "total", "average", "floating", "count"]
Aliasing = Literal["never", "on some targets", "always"]
Arguments = tuple[list[Any], dict[str, Any]]


class Result(NamedTuple):
    name: str = "out"  # In source.
    words: str = "result"  # In messages.
    dtype: str | None = None  # None for the step's own, or "real" for its real part.


class Undefined(NamedTuple):
    """Calls for which NumPy's answer is no standard that a framework has to meet."""

    reason: str
    when: Callable[[Call], object]


@dataclass(frozen=True, eq=False)
class Op:
    name: str
    family: Family
    reference: Callable[..., Any]  # Plain NumPy code. It gets operands in the step's dtype.
    shapes: ShapeRule
    operands: tuple[Domain, ...] = (ANY,)
    options: Mapping[str, Option] = field(default_factory=dict)
    results: tuple[Result, ...] = (Result(),)
    dtype: DtypeRule = "common"
    makes: str = "biufc"  # The kinds of dtype that it can give, if no operand decides that.
    fewest_operands: int | None = None  # If the last ones may be left out.
    undefined: tuple[Undefined, ...] = ()
    differentiable: bool = True
    running_means: bool = False  # A kernel may update its means term by term, as Welford's does.
    subtracts_its_parts: bool = False  # It takes one part of its operand from another.
    exact: bool = False  # It never rounds. That goes without saying for one that moves elements.
    fractions: bool = (
        False  # It makes them of whole numbers, though its dtype rule does not say so.
    )
    signs_zeros: bool = False  # IEEE 754 or the array API standard fixes the sign of its zeros.
    aliases: Aliasing | Callable[[Call], Aliasing] = "never"  # The result's memory.
    # From its operands and options to NumPy's arguments, if they are not the same.
    arrange: Callable[[list[Any], dict[str, Any]], Arguments] | None = None
    released: tuple[str, ...] = ()  # Options that the first release always gave as one integer.

    feeds: int = (
        1  # Its weight among the steps that are drawn to feed another. From 3 it is common.
    )
    undoes: tuple[str, ...] = ()  # A rewrite may cancel it against one of these.
    reads: str = ""  # The op that reads the part which this one writes, by the same options.
    final: bool = False  # No later step may use its result, as several answers can be right.
    recipes: tuple[str, ...] = ()  # Of values that suit it better than most.
    kin: str = ""  # Labels. Ops with one in common usually share a kernel, and so its bugs.
    leaves: Stride | None = None  # The layout of an input that can stand in for its result.
    plain_consumer: tuple[Argument, ...] | None = None  # Its other operands, if shrinking may
    # put it in place of a last step that only reveals an earlier one's fault.
    own: Own | None = None  # Of an op that a user declares, or gives a kernel for.

    def __post_init__(self) -> None:
        object.__setattr__(self, "options", {**self.options, "via": Via()})

    @property
    def rounds(self) -> bool:
        return not self.exact and self.family not in MOVING

    @property
    def gives_fractions(self) -> bool:
        return self.fractions or self.dtype in ("average", "floating")

    def is_newer(self, options: Mapping[str, Any]) -> bool:
        """Whether the first release, which had the op, could not call it so."""
        return not all(isinstance(options.get(name), int) for name in self.released)

    @property
    def arities(self) -> range:
        most = len(self.operands)
        return range(most if self.fewest_operands is None else self.fewest_operands, most + 1)

    @cached_property
    def kinds(self) -> str:
        """The kinds of dtype that it can compute in."""
        data = [domain for domain in self.operands if not domain.steering_dtype]
        return "".join(kind for kind in self.makes if all(kind in domain.kinds for domain in data))

    @cached_property
    def required(self) -> list[str]:
        return [name for name, option in self.options.items() if option.required]

    @cached_property
    def defaults(self) -> dict[str, Any]:
        return {name: option.default for name, option in self.options.items()}

    def step(self, args: Sequence[Argument] = (), into: str | None = None, **options: Any) -> Step:
        """The one form of a call: options in their declared order, and none at its default."""
        given = {
            name: options[name]
            for name, default in self.defaults.items()
            if options.get(name, default) != default
        }
        return Step(self.name, tuple(args), into, **given)

    def value_names(self, step_name: str) -> tuple[str, ...]:
        if len(self.results) == 1:
            return (step_name,)
        return tuple(f"{step_name}_{result.name}" for result in self.results)

    def arguments(self, operands: Sequence[Any], options: Mapping[str, Any]) -> Arguments:
        """As NumPy's function takes them. They may be values, or the source of each."""
        leading = [options[name] for name in options if self.options[name].leads]
        keywords = {name: options[name] for name in options if not self.options[name].leads}
        arranged = [*leading, *operands], keywords
        return self.arrange(*arranged) if self.arrange else arranged
