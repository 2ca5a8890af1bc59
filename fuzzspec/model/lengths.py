"""Lengths as text: 3, a named size such as "n0", and sums and products such as "(n0+1)*n1"."""

import math
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

Length = int | str
Shape = tuple[Length, ...]
SIZE_INDEX: Mapping[str, int] = {f"n{index}": index for index in range(64)}
_NAME = re.compile(r"n\d+")


def length_of(length: Length, sizes: tuple[int, ...]) -> int:
    if isinstance(length, int):
        return length
    if length in SIZE_INDEX:
        return sizes[SIZE_INDEX[length]]
    if len(terms := _parts(length, "+")) > 1:
        return sum(length_of(term, sizes) for term in terms)
    return math.prod(length_of(factor, sizes) for factor in _parts(length, "*", alone=True))


def product_of(lengths: Iterable[Length]) -> Length:
    factors = [factor for length in lengths for factor in _factors(length)]
    names = sorted(factor for factor in factors if isinstance(factor, str))
    constant = math.prod(factor for factor in factors if isinstance(factor, int))
    if not names or constant == 0:
        return constant
    if len(names) == 1 and constant == 1:
        return names[0]
    texts = [f"({name})" if "+" in name else name for name in names]
    return "*".join(texts if constant == 1 else [*texts, str(constant)])


def sum_of(lengths: Iterable[Length]) -> Length:
    terms = [term for length in lengths for term in _parts(length, "+")]
    names = sorted(term for term in terms if isinstance(term, str))
    constant = sum(term for term in terms if isinstance(term, int))
    return "+".join(names + [str(constant)] * bool(constant)) if names else constant


def substituted(length: Length, new: Mapping[Any, Length]) -> Length:
    """With other lengths in place of the names and numbers that are keys of `new`."""
    if length in new or isinstance(length, int) or length in SIZE_INDEX:
        return new.get(length, length)
    if len(terms := _parts(length, "+")) > 1:
        return sum_of(substituted(term, new) for term in terms)
    return product_of(substituted(factor, new) for factor in _parts(length, "*", alone=True))


def size_names(shape: Iterable[Length]) -> list[str]:
    return [name for length in shape if isinstance(length, str) for name in _NAME.findall(length)]


def _factors(length: Length) -> tuple[Length, ...]:
    return (length,) if len(_parts(length, "+")) > 1 else _parts(length, "*", alone=True)


@lru_cache(maxsize=4096)
def _parts(length: Length, sign: str, alone: bool = False) -> tuple[Length, ...]:
    """Split outside brackets. `alone` takes off the brackets around a part."""
    if isinstance(length, int):
        return (length,)
    parts, depth = [""], 0
    for piece in length.split(sign):
        parts[-1] += piece
        depth += piece.count("(") - piece.count(")")
        if depth:
            parts[-1] += sign
        else:
            parts.append("")
    bare = [part[1:-1] if alone and part.startswith("(") else part for part in parts[:-1]]
    return tuple(int(part) if part.isdigit() else part for part in bare)
