"""The driver's end of a worker: starts it, sends it calls, and notices crashes and hangs."""

import contextlib
import os
import pickle
import re
import select
import signal
import socket
import struct
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

from fuzzspec.errors import TargetUnavailable

WORKER = Path(__file__).with_name("fuzzspec_worker.py")
LENGTH = struct.Struct("<Q")
START_SECONDS = 300
COMPILE_SECONDS = 60
PRINTED_KEPT = 4000
# Fresh blocks from malloc then read as NaN or huge, small ones too.
POISON_ENVIRONMENT = {"MALLOC_PERTURB_": "128", "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
# Parallel paths need two threads. Idle ones must sleep, or they take the time of other jobs.
THREAD_ENVIRONMENT = {
    "OMP_NUM_THREADS": "2",
    "OMP_WAIT_POLICY": "PASSIVE",
    "KMP_BLOCKTIME": "0",
    "OPENBLAS_NUM_THREADS": "2",
    "OPENBLAS_THREAD_TIMEOUT": "4",
}

# What the worker's Runner gives, or ("crashed", how), ("hung",) or ("compiling",).
Reply = tuple[Any, ...]


class Setup(NamedTuple):
    header: str
    poison: str
    poison_interval: int
    audit: str
    settle: str


class _Line:
    """Length-prefixed messages. Only built-in types are pickled, so any Python can read them."""

    def __init__(self, end: socket.socket) -> None:
        self.socket, self._buffer = end, bytearray()
        self._poll = select.poll()
        self._poll.register(end, select.POLLIN)

    def send(self, message: Any) -> None:
        data = pickle.dumps(message, protocol=4)
        self.socket.sendall(LENGTH.pack(len(data)) + data)

    def receive(self, seconds: float) -> Any:
        self._fill(LENGTH.size, seconds)
        end = LENGTH.size + LENGTH.unpack_from(self._buffer)[0]
        self._fill(end, seconds)
        message = pickle.loads(self._buffer[LENGTH.size : end])
        del self._buffer[:end]
        return message

    def _fill(self, size: int, seconds: float) -> None:
        while len(self._buffer) < size:
            if not self._poll.poll(seconds * 1000):
                raise TimeoutError
            chunk = self.socket.recv(1 << 16)
            if not chunk:
                raise EOFError
            self._buffer += chunk


class Host:
    """A process that has imported a framework and run nothing, from which sessions fork."""

    def __init__(self, python: str, preload: str, environment: Mapping[str, str]) -> None:
        ours, theirs = socket.socketpair()
        self._line = _Line(ours)
        with theirs, tempfile.TemporaryFile() as log:
            self._process = subprocess.Popen(
                [python, str(WORKER), str(theirs.fileno()), preload],
                env={**THREAD_ENVIRONMENT, **environment, **os.environ, **POISON_ENVIRONMENT},
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
            theirs.close()
            try:
                problem = self._line.receive(START_SECONDS)
            except (EOFError, TimeoutError, ConnectionError):
                problem = (_text_of(log).splitlines() or ["the worker did not start"])[-1]
            except BaseException:
                self._process.kill()
                self.close()
                raise
        if problem:
            self.close()
            raise TargetUnavailable(problem)

    def fork(self, line: socket.socket, log: IO[bytes]) -> int:
        socket.send_fds(self._line.socket, [LENGTH.pack(0)], [line.fileno(), log.fileno()])
        return self._line.receive(START_SECONDS)

    def end(self, pid: int) -> int:
        """End a session and whatever it started, and return its exit status."""
        self._line.socket.sendall(LENGTH.pack(pid))
        return self._line.receive(START_SECONDS)

    def run_script(self, command: list[str], seconds: float) -> int:
        """Run a command in the driver's environment. As a session, it cannot outlive the driver."""
        ours, theirs = socket.socketpair()
        with ours, theirs, tempfile.TemporaryFile() as log:
            pid, line = self.fork(theirs, log), _Line(ours)
            theirs.close()
            line.send((command, dict(os.environ)))
            try:
                status = line.receive(seconds)
            except (EOFError, TimeoutError):
                status = 1
        self.end(pid)
        return status

    def close(self) -> None:
        with contextlib.suppress(OSError):  # Unlike close, it also reaches a thread that waits.
            self._line.socket.shutdown(socket.SHUT_RDWR)
        self._line.socket.close()
        try:
            self._process.wait(2)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()


class Session:
    """One forked worker. After a crash or a hang it is closed."""

    def __init__(self, host: Host, setup: Setup, compiler_frames: str, poisoned: bool) -> None:
        self._host, self._compiler_frames = host, compiler_frames
        self._log = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115 (closed with us)
        ours, theirs = socket.socketpair()
        theirs.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 22)
        with theirs:
            self._pid: int | None = host.fork(theirs, self._log)
        self._line = _Line(ours)
        self.printed, self.memory = "", 0
        self._ask((tuple(setup if poisoned else setup._replace(poison="")), poisoned))

    @property
    def alive(self) -> bool:
        return self._pid is not None

    def probe(self, source: str, ops: Sequence[str]) -> dict[str, Any]:
        return self._ask(("probe", (source, list(ops))))[1]

    def run(self, calls: Sequence[Any], timeout: float) -> Iterator[Reply]:
        """A reply for each call, up to and including one that crashes or hangs."""
        self._log.truncate(0)
        try:
            self._line.send(("run", calls))
            for at in range(len(calls)):
                reply = self._reply(timeout)
                if at == len(calls) - 1:
                    self.memory = self._line.receive(timeout)
                    self.printed = _text_of(self._log)
                yield reply
        except TimeoutError as timeout_error:
            self.close()
            yield timeout_error.args or ("hung",)
        except (EOFError, ConnectionError):
            yield "crashed", _ending(self.close(dying=True))

    def close(self, dying: bool = False) -> int:
        if self._pid is None:
            return 0
        if dying:
            time.sleep(0.005)  # Its socket closes a moment before its exit status is settled.
        status, self._pid = self._host.end(self._pid), None
        self.printed = _text_of(self._log)
        self._line.socket.close()
        self._log.close()
        return status

    def _ask(self, request: Any) -> Reply:
        try:
            self._line.send(request)
            reply = self._line.receive(START_SECONDS)
        except (EOFError, TimeoutError, ConnectionError):
            reply = "raised", f"the worker ended as it started: {_ending(self.close(dying=True))}"
        if reply[0] == "raised":
            self.close()
            raise TargetUnavailable(reply[1].strip().splitlines()[0])
        return reply

    def _reply(self, timeout: float) -> Reply:
        """Wait `timeout` for the call itself. Time in a compiler does not count."""
        began, was_compiling = time.monotonic(), bool(self._compiler_frames)
        while True:
            with contextlib.suppress(TimeoutError):
                return self._line.receive(timeout)
            stack = self._stack()
            compiling = bool(self._compiler_frames and re.search(self._compiler_frames, stack))
            if compiling and time.monotonic() - began > COMPILE_SECONDS:
                raise TimeoutError("compiling")
            if not (compiling or was_compiling):
                raise TimeoutError
            was_compiling = compiling

    def _stack(self) -> str:
        assert self._pid is not None
        start = os.fstat(self._log.fileno()).st_size
        os.kill(self._pid, signal.SIGUSR1)
        time.sleep(0.05)
        return os.pread(self._log.fileno(), 1 << 16, start).decode(errors="replace")


def _text_of(log: IO[bytes]) -> str:
    start = max(os.fstat(log.fileno()).st_size - PRINTED_KEPT, 0)
    return os.pread(log.fileno(), PRINTED_KEPT, start).decode(errors="replace").strip()


def _ending(status: int) -> str:
    if status >= 0:
        return f"exit status {status}"
    return next((known.name for known in signal.Signals if known == -status), f"signal {-status}")
