"""Types of option. Each says how it is drawn, checked, shrunk and described, for every op."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from hypothesis.strategies import DrawFn

from fuzzspec.errors import known_name
from fuzzspec.model.dtypes import DTYPES, INEXACT, KIND, KIND_ORDER, bits
from fuzzspec.model.lengths import Shape
from fuzzspec.ops.parts.call import Call
from fuzzspec.ops.parts.checks import require, require_shape
from fuzzspec.ops.parts.drawing import Room, chance, dtypes_among, pick

Trait = tuple[str, str]  # A key, and a clause that can follow "only when".
Ranks = tuple[int, ...]
NO_PROMOTION = "a Python number that the dtype cannot hold has no agreed promotion"


def either(holds: object, trait: Trait, otherwise: Trait) -> Trait:
    return trait if holds else otherwise


class Kept(NamedTuple):
    """The axes that are left when shrinking takes some away."""

    operands: list[list[int]]
    result: list[int]


class Option:
    """The methods have answers that suit an option which has nothing to do with axes."""

    stored: Any = None  # The type of its value in a file.
    default: Any = None
    leads = False  # NumPy takes it before the operands.
    for_numpy = True  # NumPy's function has it.
    for_reference = True
    names_axes = False

    def __init__(self, *, required: bool = False) -> None:
        self.required = required

    def draw(self, draw: DrawFn, ranks: Ranks, room: Room) -> Any:
        raise NotImplementedError(f"{type(self).__name__} is drawn by its op's shape rule")

    def mistakes(self, ranks: Ranks) -> list[Any]:
        """Values that NumPy refuses."""
        return []

    def check(self, op: str, name: str, value: Any) -> None:
        """Raise UsageError for a value of the right type that could not be rendered safely."""

    def for_call(self, value: Any) -> Any:
        """As NumPy takes it, where a file cannot hold that."""
        return value

    def has_gradient(self, value: Any) -> bool:
        return True

    def undefined(self, value: Any, call: Call) -> str | None:
        return None

    def plainer(self, value: Any, call: Call) -> Iterable[Any]:
        return [] if self.required else [self.default]

    def others(self, value: Any, call: Call) -> Iterable[Any]:
        """Neighbours, which tell what a failure needs."""
        return []

    def like(self, call: Call) -> list[Any] | None:
        """Values that could make this op do what another op's call does. None to copy it."""
        return None

    def with_axes(self, value: Any, call: Call, kept: Kept) -> Any:
        return value

    def with_leading_axis(self, value: Any) -> Any:
        return value

    def without_operand(self, value: Any, call: Call, dropped: int) -> Any:
        return value

    def traits(self, name: str, value: Any, call: Call) -> Iterable[Trait]:
        return []

    def axis_traits(self, value: Any) -> Iterable[Trait]:
        """Those that an explanation turns to only after layouts, sizes and ranks."""
        return []

    def named_axes(self, value: Any) -> Sequence[Any]:
        """For each operand, the axes that the value names in it."""
        return ()


class Flag(Option):
    stored = bool

    def __init__(self, *, default: bool = False) -> None:
        super().__init__()
        self.default = default

    def draw(self, draw: DrawFn, ranks: Ranks, room: Room) -> bool:
        return draw(chance(0.3)) != self.default

    def others(self, value: bool, call: Call) -> list[bool]:
        return [not value]

    def traits(self, name: str, value: bool, call: Call) -> Iterator[Trait]:
        usual = "~" * (value == self.default)
        yield either(
            value, (usual + name, f"{name} is on"), (f"{usual}no {name}", f"{name} is off")
        )


class Choice(Option):
    """One of some words, of which the first is the plainest."""

    stored = str

    def __init__(self, choices: Iterable[str], *, required: bool = False) -> None:
        super().__init__(required=required)
        self.choices = tuple(choices)

    def draw(self, draw: DrawFn, ranks: Ranks, room: Room) -> str | None:
        return pick(draw, self.choices if self.required else (None, *self.choices))

    def check(self, op: str, name: str, value: str) -> None:
        require(value == known_name(name, value, self.choices), f"write {value!r} in lower case")

    def plainer(self, value: str, call: Call) -> list[str | None]:
        return [self.choices[0] if self.required else None]


class Mode(Choice):
    """A word that selects a kernel of its own. The first is NumPy's default."""

    def __init__(self, *choices: str) -> None:
        super().__init__(choices)
        self.default = choices[0]

    def draw(self, draw: DrawFn, ranks: Ranks, room: Room) -> str:
        return pick(draw, self.choices)

    def plainer(self, value: str, call: Call) -> Any:
        return self.choices[: self.choices.index(value)]

    def others(self, value: str, call: Call) -> tuple[str, ...]:
        return self.choices

    def traits(self, name: str, value: str, call: Call) -> Iterator[Trait]:
        if value != self.default:
            yield f"{name} given", f"{name} is not {self.default}"
        yield f"{'~' * (value == self.default)}{name} {value}", f"{name} is {value}"


class Via(Choice):
    """Another way to write the op, which only some targets have."""

    for_numpy = for_reference = False

    def __init__(self) -> None:
        super().__init__(["method", "operator", "index", "out", "alloc", "second", "like"])

    def draw(self, draw: DrawFn, ranks: Ranks, room: Room) -> None:
        """It is chosen once the step's place in its program is known."""

    def traits(self, name: str, value: str | None, call: Call) -> Iterator[Trait]:
        if value:
            yield f"{name} {value}", f"it is spelled with {value}"


class Dtype(Choice):
    """The dtype to compute in. The operands are cast to it before the reference gets them."""

    for_reference = False

    def __init__(self, *, required: bool = False, inexact: bool = False) -> None:
        super().__init__(DTYPES, required=required)
        self.inexact = inexact

    def draw(self, draw: DrawFn, ranks: Ranks, room: Room) -> str | None:
        """Wider or narrower than the operand, but of no lower kind."""
        if self.required:
            return room.dtype
        if room.feeding or not draw(chance(0.15)):
            return None
        lowest = max(KIND_ORDER[KIND[room.dtype]], 2 if self.inexact else 1)
        casts = tuple(dtype for dtype in room.dtypes if KIND_ORDER[KIND[dtype]] >= lowest)
        return draw(dtypes_among(casts)) if casts else None

    def undefined(self, value: str, call: Call) -> str | None:
        if self.inexact and value not in INEXACT:
            return f"a {call.op.name} in an integer dtype has no agreed rounding"
        if any(KIND_ORDER[KIND[dtype]] > KIND_ORDER[KIND[value]] for dtype in call.dtypes):
            return "dtype= of a lower kind has no agreed cast"
        return None

    def plainer(self, value: str, call: Call) -> list[str | None]:
        return [] if self.required else [None]

    def traits(self, name: str, value: str | None, call: Call) -> Iterator[Trait]:
        off = f"~no {name}=", f"{name}= is not given"
        yield either(value, (f"{name}=", f"{name}= is given"), off)


class NewDtype(Dtype):
    """The dtype to convert to."""

    for_reference = True

    def __init__(self) -> None:
        super().__init__(required=True)

    def draw(self, draw: DrawFn, ranks: Ranks, room: Room) -> str:
        if room.feeding:
            return room.dtype
        others = [x for x in room.dtypes if KIND[room.dtype] != "c" or KIND[x] in "cb"]
        return draw(dtypes_among(tuple(others)))

    def undefined(self, value: str, call: Call) -> str | None:
        drops = KIND[call.operands[0].dtype] == "c" and KIND[value] not in "cb"
        return "a complex number has no agreed cast to a real one" if drops else None

    def others(self, value: str, call: Call) -> list[str]:
        return ["float32", "float64", "float16", "int64", "int8", "uint8", "bool"]

    def traits(self, name: str, value: str | None, call: Call) -> Iterator[Trait]:
        kinds = {"b": "bool", "u": "an integer", "i": "an integer", "f": "a float", "c": "complex"}
        kind = kinds[KIND[str(value)]]
        yield f"to {kind.split()[-1]}", f"the cast is to {kind}"
        wider = bits(str(value)) > bits(call.operands[0].dtype)
        yield either(
            wider, ("~widens", "the cast widens"), ("~no wider", "the cast does not widen")
        )
        yield f"~to {value}", f"the cast is to {value}"


class Lengths(Option):
    """The shape of the result, in the case's named sizes."""

    stored = Shape

    def check(self, op: str, name: str, value: Shape) -> None:
        require_shape(value)

    def with_axes(self, value: Shape, call: Call, kept: Kept) -> Shape:
        return tuple(value[axis] for axis in kept.result) if call.wiring else value
