"""The source of a `module:` case, run on NumPy itself."""

from functools import cache

import numpy as np

from fuzzspec.execution.prepared import PreparedCase
from fuzzspec.worker.fuzzspec_calls import Runner
from fuzzspec.worker.replies import Result, Returned, converted


def numpy_answers_alike(prepared: PreparedCase, reply: Returned) -> bool:
    own = converted(*_runner(prepared.program.target.module).call(*prepared.request()))
    return (
        isinstance(own, Returned)
        and (own.changed, len(own.results)) == (reply.changed, len(reply.results))
        and all(map(_equal, own.results, reply.results))
    )


def _equal(one: Result, other: Result) -> bool:
    if one.dtype != other.dtype or one.array is None or other.array is None:
        return False
    return np.array_equal(one.array, other.array, equal_nan=True)


@cache
def _runner(alias: str) -> Runner:
    return Runner(f"import numpy as np\nimport numpy as {alias}", "", 1, "", "")
