"""What every rewrite is written with."""

from collections.abc import Callable
from typing import Any, TypeVar

from fuzzspec.oracles.references.watched import REWRITES, watched_in

Rewrite = TypeVar("Rewrite", bound=Callable[..., Any])


def rewrite(*functions: Any) -> Callable[[Rewrite], Rewrite]:
    def register(implementation: Rewrite) -> Rewrite:
        REWRITES.update(dict.fromkeys(functions, implementation))
        return implementation

    return register


def primitive(function: Any, *args: Any, **options: Any) -> Any:
    return watched_in(args)[0].primitive(function, *args, **options)


def lifted(*arguments: Any) -> list[Any]:
    return list(map(watched_in(arguments)[0].constant, arguments))
