"""The effect of a write in place on the values that share its memory."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from fuzzspec.errors import Unchecked
from fuzzspec.model.dtypes import Array
from fuzzspec.ops.parts.call import Call
from fuzzspec.oracles.traced import Traced


class Memory:
    def __init__(self, values: dict[str, Traced]) -> None:
        self._values, self._inputs = values, set(values)
        # For each view, the value that owns its elements, and their flat positions there.
        self._views: dict[str, tuple[str, Array]] = {}

    def follow(self, call: Call, reference: Callable[[Call, list[Array]], Any]) -> None:
        """Take note of a step that has just run."""
        (name, *_), into = call.names, call.step.into
        if into:
            self._write(into, self._values[name])
            self._views[name] = self._place(into)
        elif call.aliases == "always":
            owner, positions = self._place(call.step.names[0])
            self._views[name] = owner, np.asarray(reference(call, [positions]))

    def _place(self, name: str) -> tuple[str, Array]:
        shape = self._values[name].shape
        return self._views.get(name) or (name, np.arange(math.prod(shape)).reshape(shape))

    def _write(self, into: str, new: Traced) -> None:
        old = self._values[into]
        if (old.shape, old.estimate.dtype) != (new.shape, new.estimate.dtype):
            raise Unchecked("a result is written over a value of another shape or dtype")
        if not old.ndim and into not in self._inputs:
            raise Unchecked("a 0-d result is a scalar in NumPy, and cannot be written over")
        owner, positions = self._place(into)
        whole: Any = self._values[owner]
        flat: Any = np.reshape(whole, -1)
        flat[positions] = new
        self._values[owner] = flat[np.arange(flat.shape[0]).reshape(whole.shape)]
        for name, (viewed, places) in self._views.items():
            if viewed == owner:
                self._values[name] = flat[places]
