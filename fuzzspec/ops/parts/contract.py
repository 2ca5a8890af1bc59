"""What a user says of their own op: the calls that its kernel takes, and where that kernel is."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from hypothesis.strategies import DrawFn

from fuzzspec.errors import UsageError, shortened
from fuzzspec.model.case import STRIDES, Stride
from fuzzspec.ops.parts.call import Call
from fuzzspec.ops.parts.drawing import RANK_WEIGHTS, Room, pick
from fuzzspec.ops.parts.options import Option, Ranks, Trait
from fuzzspec.ops.parts.patterns import PatternRule

if TYPE_CHECKING:
    from fuzzspec.ops.parts.declaration import Op

KEYWORDS = "keywords"  # The one option of a user's op. A stored step with it names no built-in op.


@dataclass(frozen=True)
class Contract:
    dtypes: tuple[str, ...]
    sizes: Mapping[str, Sequence[int]] = field(default_factory=dict)  # Each in ascending order.
    strides: tuple[Stride, ...] = STRIDES
    permuted: bool = True
    empty: bool = True
    finite: bool = False
    gradients: bool = True
    rtol: float = 0.0
    atol: float = 0.0
    ranks: tuple[int, ...] = tuple(RANK_WEIGHTS)


class Kernel(NamedTuple):
    label: str  # For messages.
    source: str  # Defines `kernel`.


class Conduct(NamedTuple):
    """What a reference was seen to do."""

    powers: Mapping[str, int] = {}  # Of each named length, in the size of its largest array.
    looped: frozenset[str] = frozenset()  # Python loops over these lengths.
    narrowest: str = "float64"  # Of the floats that it casts to.
    rounds_once: bool = False  # It is one primitive, so no kernel has another formula.
    constants: frozenset[int] = frozenset()  # The operands that no gradient reaches.


@dataclass(frozen=True)
class Own:
    name: str  # The user's, which a built-in op may have too.
    contract: Contract
    kernels: Mapping[str, Kernel]  # By framework.
    rule: PatternRule | None = None  # None for a user's kernel of a built-in op.
    conduct: Conduct = field(default_factory=Conduct)
    returned: tuple[str, ...] = ("out",)  # The names of all that the kernel returns.
    for_gradients: "Op | None" = None  # The op without those of its results that have none.


class Keywords(Option):
    """All the options of a user's op, each as its source, so that none clashes with a step's."""

    stored = tuple[str, ...]

    def __init__(self, choices: Mapping[str, Iterable[Any]]) -> None:
        super().__init__(required=True)
        self.names = list(choices)
        self.choices = [
            {f"{name}={literal(value, name)}": (name, value) for value in values}
            for name, values in choices.items()
        ]

    def draw(self, draw: DrawFn, ranks: Ranks, room: Room) -> tuple[str, ...]:
        return tuple(pick(draw, list(choices)) for choices in self.choices)

    def declares(self, texts: Sequence[str]) -> bool:
        return len(texts) == len(self.choices) and all(map(dict.__contains__, self.choices, texts))

    def undefined(self, value: tuple[str, ...], call: Call) -> str | None:
        return None if self.declares(value) else f"{call.op.name} declares no such options"

    def for_call(self, value: tuple[str, ...]) -> dict[str, Any]:
        return dict(choices[text] for choices, text in zip(self.choices, value, strict=True))

    def plainer(self, value: tuple[str, ...], call: Call) -> Iterable[tuple[str, ...]]:
        for at, choices in enumerate(map(list, self.choices)):
            for text in choices[: choices.index(value[at])]:
                yield *value[:at], text, *value[at + 1 :]

    def others(self, value: tuple[str, ...], call: Call) -> Iterable[tuple[str, ...]]:
        for at, choices in enumerate(self.choices):
            yield from ((*value[:at], text, *value[at + 1 :]) for text in choices)

    def traits(self, name: str, value: tuple[str, ...], call: Call) -> Iterable[Trait]:
        for choices, text in zip(self.choices, value, strict=True):
            option, first = choices[text][0], next(iter(choices))
            if text != first and len(choices) > 2:
                yield f"not {first}", f"{option} is not {first.partition('=')[2]}"
            yield f"{'~' * (text == first)}{text}", re.sub("=", " is ", text, count=1)


def literal(value: Any, option: str) -> str:
    """Source that gives `value` in any interpreter."""
    if type(value) in (list, tuple):
        items = ", ".join(literal(item, option) for item in value)
        return f"[{items}]" if type(value) is list else f"({items}{',' * (len(value) == 1)})"
    if isinstance(value, float):
        return repr(float(value)) if math.isfinite(value) else f'float("{value}")'
    if value is None or type(value) in (bool, int, str):
        return repr(value)
    raise UsageError(
        f"the option {option} has the value {shortened(value)}. Give numbers, text, True, False,"
        " None, or tuples of these."
    )
