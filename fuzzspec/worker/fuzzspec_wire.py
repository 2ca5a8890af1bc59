"""The framing of messages between the driver and a worker, for both ends.

Requests are pickled, with built-in types only, so that any Python can read them. Replies come from
a process in which anything may have happened, so they are JSON and raw bytes, and never a pickle.
"""

from __future__ import annotations

import json
import pickle
import signal
import struct
from typing import Any

NUMBER = struct.Struct("<q")
REPLY_START = struct.Struct("<4sQQ")  # A mark, and the lengths of the JSON and of the bytes.
MARK = b"fzsp"
SHOW_STACK = signal.SIGVTALRM  # LLVM takes SIGUSR1 and SIGUSR2 over when Triton compiles.


def request_bytes(request: Any) -> bytes:
    data = pickle.dumps(request, protocol=4)
    return NUMBER.pack(len(data)) + data


def read_request(stream: Any) -> Any:
    start = stream.read(NUMBER.size)
    if len(start) < NUMBER.size:
        raise EOFError
    return pickle.loads(stream.read(NUMBER.unpack(start)[0]))


def reply_bytes(fields: list[Any], data: bytes = b"") -> bytes:
    text = json.dumps(fields).encode()
    return REPLY_START.pack(MARK, len(text), len(data)) + text + data
