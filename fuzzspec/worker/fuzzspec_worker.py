"""Imports a framework once, then forks a fresh session whenever the driver asks for one.

It is run by its path. When the driver goes away, in whatever manner, the control socket closes,
and this process ends every session and then itself.
"""

from __future__ import annotations

import contextlib
import ctypes
import faulthandler
import os
import pickle
import resource
import signal
import socket
import struct
import subprocess
import sys
import traceback
from typing import Any

import fuzzspec_calls

LENGTH = struct.Struct("<Q")
M_PERTURB = -6


def send(line: socket.socket, message: Any) -> None:
    data = pickle.dumps(message, protocol=4)
    line.sendall(LENGTH.pack(len(data)) + data)


def receive(stream: Any) -> Any:
    header = stream.read(LENGTH.size)
    if len(header) < LENGTH.size:
        raise EOFError
    return pickle.loads(stream.read(LENGTH.unpack(header)[0]))


def session(line: socket.socket) -> None:
    stream = line.makefile("rb")
    setup, poisoned = first = receive(stream)
    if isinstance(setup, list):
        command, environment = first
        send(line, subprocess.call(command, env=environment))
        return
    if not poisoned and sys.platform == "linux":
        ctypes.CDLL(None).mallopt(M_PERTURB, 0)
    try:
        runner = fuzzspec_calls.Runner(*setup)
    except Exception as error:
        send(line, ("raised", fuzzspec_calls.describe(error)))
        return
    # After the imports, since a framework may install handlers of its own.
    faulthandler.register(signal.SIGUSR1)
    send(line, ("ready",))
    while True:
        request, payload = receive(stream)
        if request == "probe":
            try:
                send(line, ("returned", runner.probe(*payload)))
            except Exception as error:
                send(line, ("raised", fuzzspec_calls.describe(error)))
            continue
        runner.start_batch()
        for call in payload:
            send(line, runner.call(*call))
        sys.stdout.flush()
        usage = resource.getrusage(resource.RUSAGE_SELF)
        send(line, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))


def fork_session(control: socket.socket, line: int, log: int) -> int:
    pid = os.fork()
    if pid:
        with contextlib.suppress(OSError):  # The child does the same, in case it runs first.
            os.setpgid(pid, pid)
        os.close(line)
        os.close(log)
        return pid
    try:
        os.setpgid(0, 0)  # So that a compiler which it starts ends with it.
        control.close()
        os.set_inheritable(line, False)
        os.dup2(log, 1)
        os.dup2(log, 2)
        session(socket.socket(fileno=line))
    except (EOFError, ConnectionError):
        pass
    except SystemExit as leaving:
        os._exit(leaving.code if isinstance(leaving.code, int) else 1)
    except BaseException:
        traceback.print_exc()
    os._exit(1)


def end_session(pid: int) -> int:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def serve(control: socket.socket) -> None:
    sessions = set()
    try:
        while True:
            data, descriptors, _, _ = socket.recv_fds(control, LENGTH.size, 2)
            if not data:
                return
            if descriptors:
                answer = fork_session(control, *descriptors)
                sessions.add(answer)
            else:
                (pid,) = LENGTH.unpack(data)
                sessions.remove(pid)
                answer = end_session(pid)
            send(control, answer)
    finally:
        for pid in sessions:
            end_session(pid)


def main() -> None:
    del sys.path[0]  # This folder must not shadow the modules under test.
    for name in ("MALLOC_PERTURB_", "GLIBC_TUNABLES"):  # Read already. Compilers go without.
        os.environ.pop(name, None)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    control = socket.socket(fileno=int(sys.argv[1]))
    control.set_inheritable(False)
    with contextlib.suppress(ConnectionError):
        try:
            exec(sys.argv[2], {})
        except Exception as error:
            send(control, fuzzspec_calls.describe(error))
            return
        send(control, "")
        serve(control)


if __name__ == "__main__":
    main()
    os._exit(0)  # A framework's own clean-up can take seconds.
