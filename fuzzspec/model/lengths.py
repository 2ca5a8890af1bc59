"""Lengths as text: 3, a named size such as "n0", and sums and products such as "(n0+1)*n1".

A length that is cut short is a call of min or max, such as "max(n0-1,0)". Each is valid Python.
"""

import math
import re
from collections.abc import Callable, Iterable, Mapping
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
    if _is_one_call(length):
        return _function_of(length)(sizes)
    return math.prod(length_of(factor, sizes) for factor in _parts(length, "*", alone=True))


def product_of(lengths: Iterable[Length]) -> Length:
    factors = [factor for length in lengths for factor in _factors(length)]
    names = sorted(factor for factor in factors if isinstance(factor, str))
    constant = math.prod(factor for factor in factors if isinstance(factor, int))
    if not names or constant == 0:
        return constant
    if len(names) == 1 and constant == 1:
        return names[0]
    texts = list(map(_bracketed, names))
    return "*".join(texts if constant == 1 else [*texts, str(constant)])


def sum_of(lengths: Iterable[Length]) -> Length:
    terms = [term for length in lengths for term in _parts(length, "+")]
    names = sorted(term for term in terms if isinstance(term, str))
    constant = sum(term for term in terms if isinstance(term, int))
    return "+".join(names + [str(constant)] * bool(constant)) if names else constant


def worked_out(call: str) -> Length:
    """A call of min or max, or its value if it names no size."""
    return call if _NAME.search(call) else _function_of(call)(())


def sliced(length: Length, part: slice) -> Length:
    start, stop, step = part.start, part.stop, part.step or 1
    if isinstance(length, int):
        return len(range(length)[part])
    if step < 0:  # It takes as many as its mirror image does.
        start, stop = (None if end is None else -1 - end for end in (start, stop))
    start, step = start or 0, abs(step)
    if start >= 0 and (stop is None or stop < 0):
        lost = start - (stop or 0)
        if not lost and step == 1:
            return length
        count = f"{length}{-lost:+}" if lost else length
    else:
        high = (
            length if stop is None else f"{length}{stop}" if stop < 0 else f"min({length},{stop})"
        )
        count = f"{high}-{start if start >= 0 else f'max({length}{start},0)'}".removesuffix("-0")
    return f"max({count},0)" if step == 1 else f"max(({count}+{step - 1})//{step},0)"


def is_cut(length: Length) -> bool:
    """Whether it takes more than sums and products."""
    return isinstance(length, str) and "m" in length


def substituted(length: Length, new: Mapping[Any, Length]) -> Length:
    """With other lengths in place of the names and numbers that are keys of `new`."""
    if length in new or isinstance(length, int) or length in SIZE_INDEX:
        return new.get(length, length)
    if len(terms := _parts(length, "+")) > 1:
        return sum_of(substituted(term, new) for term in terms)
    if _is_one_call(length):
        return worked_out(_NAME.sub(lambda name: _bracketed(new.get(name[0], name[0])), length))
    return product_of(substituted(factor, new) for factor in _parts(length, "*", alone=True))


def size_names(shape: Iterable[Length]) -> list[str]:
    return [name for length in shape if isinstance(length, str) for name in _NAME.findall(length)]


def _bracketed(length: Length) -> str:
    return f"({length})" if len(_parts(length, "+")) > 1 else str(length)


def _is_one_call(term: str) -> bool:
    return term.startswith("m") and len(_parts(term, "*")) == 1


@lru_cache(maxsize=4096)
def _function_of(call: str) -> Callable[[tuple[int, ...]], int]:
    """Stored text has been through `require_shape`, and so is only arithmetic."""
    return eval("lambda n: " + _NAME.sub(lambda name: f"n[{name[0][1:]}]", call), {})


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
