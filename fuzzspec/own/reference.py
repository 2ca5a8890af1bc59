"""A user's NumPy function, as the reference of an op."""

import traceback
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from fuzzspec.errors import Unchecked, UsageError
from fuzzspec.model.dtypes import Array
from fuzzspec.model.plain_text import first_line
from fuzzspec.oracles.references.bounding import Bounding
from fuzzspec.oracles.references.following import followed, with_watched_makers
from fuzzspec.oracles.references.watched import Unsupported
from fuzzspec.oracles.traced import Traced
from fuzzspec.program.contracts import RAISES


class Reference:
    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self.name, self.function, self.watched = name, function, with_watched_makers(function)

    def __call__(self, *operands: Any, keywords: Mapping[str, Any]) -> tuple[Any, ...]:
        if isinstance(operands[0], Traced):
            return self.bounded(Bounding(operands), keywords)
        return self.plain(operands, keywords)

    def plain(self, operands: Sequence[Array], options: Mapping[str, Any]) -> tuple[Any, ...]:
        results = self.function(*(np.array(x) for x in operands), **options)
        return results if isinstance(results, tuple) else (results,)

    def bounded(self, bounding: Bounding, options: Mapping[str, Any]) -> tuple[Traced, ...]:
        try:
            return tuple(followed(self.watched, bounding, bounding.operands, options))
        except Unchecked:
            raise
        except Exception as error:
            try:
                self.plain([x.estimate.value for x in bounding.operands], options)
            except Exception:
                raise Unchecked(RAISES) from error
            # NumPy wraps an error that comes up as it fills a plain array.
            cause = error.__cause__ if isinstance(error.__cause__, Unsupported) else error
            what = str(cause)
            if not isinstance(cause, Unsupported):
                what = (
                    f"does what fuzzspec cannot follow ({type(cause).__name__}: {first_line(what)})"
                )
            raise UsageError(f"The reference {self.name}{users_line(error)} {what}.") from None


def users_line(error: BaseException) -> str:
    """Where in the user's code it was raised, as ", at line 3 of ops.py (`...`),"."""
    ours = Path(np.__file__).parent, Path(__file__).parent.parent
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        path = Path(frame.filename)
        foreign = "site-packages" in path.parts or frame.filename.startswith("<frozen")
        if not (foreign or any(map(path.is_relative_to, ours))):
            return f", at line {frame.lineno} of {path}{f' (`{frame.line}`)' * bool(frame.line)},"
    return ""
