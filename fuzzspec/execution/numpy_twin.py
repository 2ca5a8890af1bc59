"""The source of a `module:` or `array-api:` case, run on the NumPy beside the library."""

import numpy as np

from fuzzspec.execution.prepared import PreparedCase
from fuzzspec.targets.base import Target
from fuzzspec.worker.host import Host
from fuzzspec.worker.replies import Raised, Reply, Result, Returned
from fuzzspec.worker.session import Session, Setup


class NumPyTwin:
    """A worker that never imports the module, which may patch NumPy."""

    def __init__(self, host: Host, alias: str) -> None:
        self._host = host
        self._setup = Setup(f"import numpy as np\nimport numpy as {alias}")
        self._session: Session | None = None

    def answers_alike(self, prepared: PreparedCase, reply: Reply, timeout: float) -> bool:
        if not isinstance(reply, Returned | Raised):
            return False
        if self._session is None or not self._session.alive:
            self._session = Session(self._host, self._setup, "", poisoned=False)
        (graph, run, loads, _), arrays, sizes = prepared.request()
        source = graph, run, (Target.load,) * len(loads), Target.read
        (own,) = self._session.run([(source, arrays, sizes)], timeout)
        if isinstance(reply, Raised):
            return isinstance(own, Raised) and own.error == reply.error
        return (
            isinstance(own, Returned)
            and (own.changed, len(own.results)) == (reply.changed, len(reply.results))
            and all(map(_equal, own.results, reply.results))
        )


def _equal(one: Result, other: Result) -> bool:
    if one.dtype != other.dtype or one.array is None or other.array is None:
        return False
    return np.array_equal(one.array, other.array, equal_nan=True)
