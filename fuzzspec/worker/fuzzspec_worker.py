"""Imports a framework once, then forks a fresh session whenever the driver asks for one.

It is run by its path. When the driver goes away, in whatever manner, the control socket closes,
and this process ends every session and then itself.
"""

from __future__ import annotations

import contextlib
import ctypes
import faulthandler
import gc
import os
import resource
import signal
import socket
import subprocess
import sys
import time
import traceback
from typing import Any

import fuzzspec_calls
from fuzzspec_wire import NUMBER, SHOW_STACK, read_request, reply_bytes

M_PERTURB = -6


def send(line: socket.socket, *fields: Any) -> None:
    line.sendall(reply_bytes(list(fields)))


def session(line: socket.socket) -> None:
    stream = line.makefile("rb")
    setup, poisoned = first = read_request(stream)
    if isinstance(setup, list):
        command, environment = first
        send(line, "number", subprocess.call(command, env=environment))
        return
    if not poisoned and sys.platform == "linux":
        ctypes.CDLL(None).mallopt(M_PERTURB, 0)
    try:
        runner = fuzzspec_calls.Runner(*setup)
    except Exception as error:
        send(line, "raised", fuzzspec_calls.describe(error))
        return
    # After the imports, since a framework may install handlers of its own.
    faulthandler.register(SHOW_STACK)
    send(line, "ready")
    while True:
        request, payload = read_request(stream)
        if request == "run":
            run_batch(line, runner, *payload)
            continue
        try:
            send(line, *runner.probe(*payload))
        except Exception as error:
            send(line, "raised", fuzzspec_calls.describe(error))


def run_batch(line: socket.socket, runner: Any, calls: list[Any], seconds: float) -> None:
    pid, until = os.getpid(), time.monotonic() + seconds
    runner.start_batch()
    for call in calls:
        reply = runner.call(*call)
        if os.getpid() != pid:  # The call forked, and both processes came back from it.
            os._exit(0)
        line.sendall(reply_bytes(*reply))
        if runner.spent or time.monotonic() > until:
            break
    sys.stdout.flush()
    usage = resource.getrusage(resource.RUSAGE_SELF)
    send(line, "done", usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024), runner.spent)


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
        os._exit(leaving.code or 0 if isinstance(leaving.code, (int, type(None))) else 1)
    except BaseException:
        traceback.print_exc()
    os._exit(1)


def end_session(pid: int) -> int:
    os.kill(pid, signal.SIGKILL)  # It may have left its group.
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def status_of(pid: int) -> int | None:
    """The exit status of a session that has ended. It stays to be reaped, and so keeps its id."""
    ended = os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    return ended.si_status if ended else None


def serve(control: socket.socket) -> None:
    """Descriptors ask for a session, its id for its end, and the negative id for its status."""
    sessions = set()
    try:
        while True:
            data, descriptors, _, _ = socket.recv_fds(control, NUMBER.size, 2)
            if not data:
                return
            (pid,) = NUMBER.unpack(data)
            if descriptors:
                pid = fork_session(control, *descriptors)
                sessions.add(pid)
                send(control, "number", pid)
            elif pid < 0:
                send(control, "number", status_of(-pid))
            else:
                sessions.remove(pid)
                send(control, "number", end_session(pid))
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
        gc.disable()  # Importing a framework makes many objects, and little garbage.
        try:
            exec(sys.argv[2], {})
        except Exception as error:
            send(control, "raised", fuzzspec_calls.describe(error))
            return
        gc.freeze()  # A fork that looked through these objects would copy every page of them.
        gc.enable()
        send(control, "ready")
        serve(control)


if __name__ == "__main__":
    main()
    os._exit(0)  # A framework's own clean-up can take seconds.
