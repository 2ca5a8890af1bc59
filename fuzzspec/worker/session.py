"""One forked worker: sends it calls, and notices crashes and hangs."""

import contextlib
import math
import os
import re
import signal
import socket
import tempfile
import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from fuzzspec.errors import TargetUnavailable
from fuzzspec.model.plain_text import first_line
from fuzzspec.worker.deadline import OutOfTime
from fuzzspec.worker.fuzzspec_wire import SHOW_STACK
from fuzzspec.worker.host import NO_ANSWER, START_SECONDS, Host, tail_of
from fuzzspec.worker.line import Line
from fuzzspec.worker.replies import (
    Crashed,
    Done,
    Facts,
    Garbled,
    Raised,
    Ready,
    Reply,
    Returned,
    Stalled,
)

COMPILE_SECONDS = 60
# A user's kernel may take long to import, and Triton to compile and tune it.
PREPARING = r"importlib\._bootstrap|triton/(compiler|runtime/build)|autotuner\.py.* in _bench"
ENDS_WITH = "the process ends with "
GARBLED = "the call writes to a file descriptor that it does not own"


class Setup(NamedTuple):
    header: str
    poison: str = ""
    poison_interval: int = 1
    audit: str = ""
    settle: str = ""
    wake: str = ""


class Session:
    """After a crash, a hang, the loss of its device or the deadline it is closed."""

    def __init__(self, host: Host, setup: Setup, compiler_frames: str, poisoned: bool) -> None:
        self._host, self._compiler_frames = host, compiler_frames
        self._log = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 (closed with us)
        ours, theirs = socket.socketpair()
        theirs.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 22)
        with theirs:
            pid = host.fork(theirs, self._log)
        self._pid: int | None = pid
        self._line = Line(ours, host.deadline, lambda: host.has_ended(pid))
        self.printed, self.memory = "", 0
        self._ask((tuple(setup if poisoned else setup._replace(poison="")), poisoned), Ready)

    @property
    def alive(self) -> bool:
        return self._pid is not None

    def probe(self, source: str, ops: Sequence[str]) -> Facts:
        return self._ask(("probe", (source, list(ops))), Facts)

    def run(
        self, calls: Sequence[Any], timeout: float, seconds: float = math.inf
    ) -> Iterator[Reply]:
        """A reply for each call, up to one that crashes, hangs or ends after `seconds`."""
        self._log.seek(0)  # For the worker too, which would otherwise leave a gap of zeros.
        self._log.truncate()
        answered = 0
        try:
            self._line.send(("run", (calls, seconds)), START_SECONDS)
            while not isinstance(reply := self._reply(timeout), Done):
                if answered == len(calls):
                    raise Garbled
                answered += 1
                yield reply
            if not answered:
                raise Garbled
            self.memory, self.printed = reply.memory, tail_of(self._log)
            if reply.spent:
                self.close()
            return
        except (OutOfTime, GeneratorExit):  # Unread replies would be taken for the next batch's.
            self.close()
            raise
        except TimeoutError as stall:
            last: Reply = Stalled(compiling=stall.args == ("compiling",))
        except Garbled:
            last = Crashed(GARBLED)
        except (EOFError, ConnectionError):
            last = Crashed(ENDS_WITH + _ending(self.close(dying=True)))
        self.close()
        if answered < len(calls):
            yield last

    def close(self, dying: bool = False) -> int:
        if self._pid is None:
            return 0
        for _ in range(40 if dying else 0):  # Its socket closes before its exit status is settled.
            if self._host.has_ended(self._pid):
                break
            time.sleep(0.005)
        status, self._pid = self._host.end(self._pid), None
        self.printed = tail_of(self._log)
        self._line.socket.close()
        self._log.close()
        return status

    def _ask(self, request: Any, expected: type) -> Any:
        try:
            self._line.send(request, START_SECONDS)
            reply = self._line.receive(START_SECONDS, expected, Raised)
        except OutOfTime:
            self.close()
            raise
        except NO_ANSWER:
            reply = Raised(f"the worker ended as it started: {_ending(self.close(dying=True))}")
        if isinstance(reply, Raised):
            self.close()
            raise TargetUnavailable(first_line(reply.error))
        return reply

    def _reply(self, timeout: float) -> Returned | Raised | Done:
        """Wait `timeout` for the call itself. Time in a compiler does not count."""
        began, was_compiling = time.monotonic(), bool(self._compiler_frames)
        while True:
            with contextlib.suppress(TimeoutError):
                return self._line.receive(timeout, Returned, Raised, Done)
            stack = self._stack()
            compiling = bool(
                re.search("|".join(filter(None, [self._compiler_frames, PREPARING])), stack)
            )
            # Python reads the frames of other threads as they change, and can crash on them.
            cut_off = was_compiling and stack and not stack.endswith("\n")
            if cut_off or (compiling and time.monotonic() - began > COMPILE_SECONDS):
                raise TimeoutError("compiling")
            if not (compiling or was_compiling):
                raise TimeoutError
            was_compiling = compiling

    def _stack(self) -> str:
        assert self._pid is not None
        start = os.fstat(self._log.fileno()).st_size
        os.kill(self._pid, SHOW_STACK)
        for _ in range(20):  # It takes longer on a busy machine.
            time.sleep(0.05)
            if (stack := os.pread(self._log.fileno(), 1 << 20, start)).endswith(b"\n"):
                break
        return stack.decode(errors="replace")


def _ending(status: int) -> str:
    if status >= 0:
        return f"exit status {status}"
    return next((known.name for known in signal.Signals if known == -status), f"signal {-status}")
