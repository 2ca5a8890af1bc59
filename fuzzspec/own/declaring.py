"""`@fuzzspec.op`. It only takes notes, as workers import the files that use it too."""

import contextlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

Reference = TypeVar("Reference", bound=Callable[..., Any])
MARK = "_fuzzspec_declaration"


@dataclass(frozen=True)
class Range:
    """Finite values from `low` to `high`."""

    low: float
    high: float


@dataclass(frozen=True)
class Index:
    """int64 positions along the axis with this name."""

    length: str


@dataclass(frozen=True)
class Mask:
    """Values of bool."""


@dataclass(frozen=True, eq=False)
class Declaration:
    """As the user gave it. It is checked when it becomes an op."""

    reference: Callable[..., Any]
    given: Mapping[str, Any]


latest: list[Declaration] = []  # Since the last file of ops began to run.


def op(
    *,
    shapes: str | Sequence[str],
    options: Mapping[str, Iterable[Any]] | None = None,
    dtypes: Iterable[Any] | None = None,
    values: Mapping[str, Range | Index | Mask] | None = None,
    kernels: Mapping[str, str | Callable[..., Any]] | None = None,
    sizes: Mapping[str, Iterable[int]] | None = None,
    layouts: Iterable[str] | None = None,
    empty: bool | None = None,
    finite: bool | None = None,
    gradients: bool | None = None,
    rtol: float | None = None,
    atol: float | None = None,
) -> Callable[[Reference], Reference]:
    """Declare a function in plain NumPy as an op. docs/kernels.md explains each keyword."""
    given = {name: value for name, value in locals().items() if value is not None}

    def declare(reference: Reference) -> Reference:
        latest.append(Declaration(reference, given))
        with contextlib.suppress(AttributeError):  # A function in C takes no attribute.
            setattr(reference, MARK, latest[-1])
        return reference

    return declare


def declaration_of(function: object) -> Declaration | None:
    return getattr(function, MARK, None)
