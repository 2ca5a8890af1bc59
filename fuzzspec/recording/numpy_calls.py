"""Which op a call of NumPy is."""

from typing import Any

import numpy as np

from fuzzspec.recording import reading
from fuzzspec.recording.reading import SHARED, Reader, Reading
from fuzzspec.recording.trace import SeenCall, Tensor

SYNONYMS = {"absolute": "abs", "conjugate": "conj", "rint": "round", "around": "round"}
SYNONYMS |= {"amax": "max", "amin": "min"}
KEYWORDS = {"correction": "ddof", "a_min": "min", "a_max": "max"}


def _padded(_: SeenCall, x: Tensor, pad_width: Any, *rest: Any, **keywords: Any) -> Reading:
    return Reading(
        "pad", [x, np.broadcast_to(pad_width, (x.array.ndim, 2)).tolist(), *rest], keywords
    )


READERS: dict[str, Reader] = {
    **SHARED,
    "astype": reading.cast,
    "transpose": reading.permuted,
    "matrix_transpose": reading.swapped,
    "pad": _padded,
    "add.at": reading.written("add_at"),
    "copyto": reading.filled,
    "sort_": lambda _, x, *args, **keywords: Reading("sort", [x, *args], keywords, into=x),
}


def read(call: SeenCall) -> Reading:
    name = SYNONYMS.get(call.name, call.name)
    keywords = {KEYWORDS.get(key, key): value for key, value in call.keywords.items()}
    (out,) = reading.gathered([keywords.pop("out", None)])
    if name in READERS:
        found = READERS[name](call, *call.args, **keywords)
    else:
        found = Reading(name, call.args, keywords)
    found.into = out or found.into
    return found
