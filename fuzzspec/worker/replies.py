"""What a worker can say. Every field is checked before anything is built on it."""

import math
import re
from functools import lru_cache
from typing import Annotated, Any, NamedTuple

import msgspec
import numpy as np
from msgspec import Meta, Struct

from fuzzspec.model.dtypes import Array
from fuzzspec.worker.fuzzspec_calls import MOST_ELEMENTS_SENT

_Length = Annotated[int, Meta(ge=0)]


class Garbled(Exception):
    """The bytes are no message of the protocol."""


class _Message(Struct, tag=str.lower, array_like=True):
    pass


class Ready(_Message):
    pass


class Number(_Message):
    value: int | None


class Facts(_Message):
    version: str
    device: str
    ops: list[str]
    gaps: list[str]
    numpy: str


class Done(_Message):
    """The end of a batch."""

    memory: int
    spent: bool = False  # Whether its last call left the device unusable.


class Raised(_Message):
    error: str
    building: bool = False  # The graph failed to build, as it would for any other input.
    in_source: bool = False  # The rendered source raised it, and no code of the framework's.
    place: str = ""  # The innermost function of the framework's.
    line: str = ""  # The line of the rendered source that was running, or being traced.
    program: int = -1  # The one that it names, of a graph with several.


class _Results(_Message, tag="returned"):
    arrays: list[tuple[str, str, tuple[_Length, ...]]]  # The dtype's name and code, and the shape.
    changed: list[int]
    fallback: str


class Result(NamedTuple):
    dtype: str
    array: Array | None  # None if it holds no numbers. `dtype` then says what it is.


class Returned(NamedTuple):
    results: list[Result]
    changed: list[int]  # The positions of inputs that the call wrote to.
    fallback: str


class Crashed(NamedTuple):
    how: str


class Stalled(NamedTuple):
    compiling: bool


Reply = Returned | Raised | Crashed | Stalled
_SENT = Ready | Number | Facts | Done | Raised | _Results
_DECODER: Any = msgspec.json.Decoder(_SENT)


def decoded(text: bytes, data: bytes) -> Any:
    try:
        return _with_arrays(_DECODER.decode(text), data)
    except (ValueError, TypeError, OverflowError, RecursionError, msgspec.DecodeError) as error:
        raise Garbled from error


def converted(fields: list[Any], data: bytes = b"") -> Any:
    """The message of a runner in this very process."""
    return _with_arrays(msgspec.convert(fields, _SENT), data)


def _with_arrays(message: Any, data: bytes) -> Any:
    if not isinstance(message, _Results):
        return message
    results, start = [], 0
    for name, code, shape in message.arrays:
        array: Array | None = None
        if code and math.prod(shape) > MOST_ELEMENTS_SENT:  # Only its shape can matter.
            array = np.broadcast_to(np.zeros((), _numeric_dtype(code)), shape)
        elif code:
            array = np.frombuffer(data, _numeric_dtype(code), math.prod(shape), start)
            array, start = array.reshape(shape), start + array.nbytes
        results.append(Result(name, array))
    if start != len(data):
        raise ValueError("bytes are left over")
    return Returned(results, message.changed, message.fallback)


@lru_cache(maxsize=64)
def _numeric_dtype(code: str) -> np.dtype[Any]:
    """An object dtype would read the bytes as pointers."""
    if not re.fullmatch(r"[<>|][biufc]\d{1,2}", code):
        raise ValueError(code)
    return np.dtype(code)
