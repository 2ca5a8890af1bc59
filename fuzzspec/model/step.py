"""One call in a case."""

from collections.abc import Mapping
from typing import Any

Argument = str | int | float  # The name of a value, or a Python number.

# Every step once had all of these, so stored steps may spell them out and a `Limit` may read them.
FIRST_FIELDS: Mapping[str, Any] = {
    **dict.fromkeys(["axis", "axes", "dtype", "subscripts", "shape", "indices", "fill_value"]),
    "part": None,
    "via": None,
    "keepdims": False,
    "ddof": 0,
}


class Step:
    """Immutable and hashable. `options` holds those that differ from the op's defaults.

    `into` names a value that the result is written over, as `out=` does in NumPy.
    """

    __slots__ = ("args", "into", "op", "options")

    def __init__(
        self, op: str, args: tuple[Argument, ...] = (), into: str | None = None, **options: Any
    ) -> None:
        self.op, self.args, self.into, self.options = op, args, into, options

    def __getattr__(self, name: str) -> Any:
        if name not in self.__slots__ and name in self.options:
            return self.options[name]
        if name in FIRST_FIELDS:
            return FIRST_FIELDS[name]
        raise AttributeError(f"a step has no {name}")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Step) and self.fields() == other.fields()

    def __hash__(self) -> int:
        return hash((self.op, self.args, self.into, frozenset(self.options.items())))

    def __repr__(self) -> str:
        return f"Step({', '.join(f'{name}={value!r}' for name, value in self.fields().items())})"

    @property
    def dtype(self) -> Any:
        """Read for every case, and `__getattr__` is reached only by way of an exception."""
        return self.options.get("dtype")

    @property
    def names(self) -> list[str]:
        """The values that it reads or writes."""
        return [arg for arg in (*self.args, self.into) if isinstance(arg, str)]

    def fields(self) -> dict[str, Any]:
        """The stored form."""
        given = {"args": self.args or None, "into": self.into}
        return {"op": self.op, **{k: v for k, v in given.items() if v}, **self.options}

    def with_args(self, args: tuple[Argument, ...]) -> "Step":
        return Step(self.op, args, self.into, **self.options)

    def renamed(self, new: Mapping[Any, str]) -> "Step":
        args = tuple(new.get(arg, arg) for arg in self.args)
        return Step(self.op, args, new.get(self.into, self.into), **self.options)
