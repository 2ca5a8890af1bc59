"""Functions that would never hand a call on to a watched array, written so that they do."""

from functools import partial
from typing import Any

import numpy as np

from fuzzspec.ops.reductions import log_softmax, softmax
from fuzzspec.oracles.references.further_rules import OF_MATH
from fuzzspec.oracles.references.watched import Watched


def logsumexp(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    top = np.max(a, axis, keepdims=True, initial=-np.inf)
    top = np.where(np.isfinite(top), top, 0)
    result = top + np.log(np.sum(np.exp(a - top), axis, keepdims=True))
    return result if keepdims else np.squeeze(result, axis)


# By their names, since fuzzspec does not need SciPy.
_OF_SCIPY = {function.__name__: function for function in (softmax, log_softmax, logsumexp)}


def _vectorised(original: np.vectorize, x: Any) -> Any:
    return x.primitive(OF_MATH[original.pyfunc], x) if isinstance(x, Watched) else original(x)


def stand_in_for(value: Any) -> Any:
    if value is np.vectorize:
        return lambda *args, **options: stand_in_for(np.vectorize(*args, **options))
    if isinstance(value, np.vectorize):
        return partial(_vectorised, value) if value.pyfunc in OF_MATH else value
    if callable(value) and str(getattr(value, "__module__", "")).startswith("scipy.special"):
        return _OF_SCIPY.get(getattr(value, "__name__", ""), value)
    return value
