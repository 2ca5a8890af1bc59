"""The driver's end of a socket to a worker. No wait on it outlasts the deadline."""

import select
import socket
import time
from collections.abc import Callable
from typing import Any

from fuzzspec.worker.deadline import Deadline
from fuzzspec.worker.fuzzspec_wire import MARK, REPLY_START, request_bytes
from fuzzspec.worker.replies import Garbled, decoded

MOST_REPLY_BYTES = 1 << 30
FIRST_PAUSE, LONGEST_PAUSE = 0.02, 0.5


class Line:
    """`ended` says whether the worker is dead: a child of its own can keep the socket open."""

    def __init__(
        self, end: socket.socket, deadline: Deadline, ended: Callable[[], bool] = lambda: False
    ) -> None:
        self.socket, self.deadline, self._ended = end, deadline, ended
        self._buffer = bytearray()
        self._poll = select.poll()
        self._poll.register(end, select.POLLIN)

    def send(self, request: Any, seconds: float) -> None:
        self.deadline.check()
        self.socket.settimeout(max(min(seconds, self.deadline.left()), FIRST_PAUSE))
        try:
            self.socket.sendall(request_bytes(request))
        except TimeoutError:
            self.deadline.check()
            raise

    def receive(self, seconds: float, *expected: type) -> Any:
        """Raises TimeoutError, EOFError, Garbled or OutOfTime."""
        until = time.monotonic() + seconds
        self._fill(REPLY_START.size, until)
        _, text_size, data_size = REPLY_START.unpack_from(self._buffer)
        if text_size + data_size > MOST_REPLY_BYTES:
            raise Garbled
        middle = REPLY_START.size + text_size
        self._fill(middle + data_size, until)
        end = middle + data_size
        text, data = self._buffer[REPLY_START.size : middle], self._buffer[middle:end]
        del self._buffer[:end]
        message = decoded(bytes(text), bytes(data))
        if not isinstance(message, expected):
            raise Garbled
        return message

    def _fill(self, size: int, until: float) -> None:
        pause = FIRST_PAUSE
        while MARK.startswith(self._buffer[: len(MARK)]):
            if len(self._buffer) >= size:
                return
            self.deadline.check()
            wait = min(pause, until - time.monotonic(), self.deadline.left())
            if self._poll.poll(max(wait, 0) * 1000):
                chunk = self.socket.recv(1 << 16)
                if not chunk:
                    raise EOFError
                self._buffer += chunk
            elif self._ended() and not self._poll.poll(0):
                raise EOFError
            elif time.monotonic() >= until:
                raise TimeoutError
            pause = min(pause * 2, LONGEST_PAUSE)
        raise Garbled
