"""Where tasks run: in this process, in a process for each job, or on a Dask cluster."""

import concurrent.futures
import multiprocessing
import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from multiprocessing.connection import Connection
from typing import Any, Protocol

import numpy as np
from threadpoolctl import ThreadpoolController

from fuzzspec.errors import TargetUnavailable, UsageError
from fuzzspec.execution.job import Job
from fuzzspec.execution.started import StartedTargets

Task = Callable[..., Any]  # It takes a started target and a job first.
_started: dict[tuple[str, int], StartedTargets] = {}  # In this process, by run and thread.
_thread_pools = cache(ThreadpoolController)


@contextmanager
def quiet_numpy() -> Iterator[None]:
    """Overflow, NaN and empty means are everyday input here."""
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        yield


def perform(targets: StartedTargets, task: Task, job: Job, *arguments: Any) -> tuple[Any, float]:
    """The task's result, or the reason that its target cannot start, and the seconds it took."""
    try:
        started = targets.get(job.spec)
    except TargetUnavailable as refusal:
        return refusal, 0.0
    began = time.monotonic()
    # The reference is small work, for which threads would only spin and take other jobs' time.
    with quiet_numpy(), _thread_pools().limit(limits=1, user_api="blas"):
        return task(started, job, *arguments), time.monotonic() - began


def perform_here(run: str, task: Task, job: Job, *arguments: Any) -> tuple[Any, float]:
    targets = _started.setdefault((run, threading.get_ident()), StartedTargets())
    return perform(targets, task, job, *arguments)


def close_here(run: str) -> None:
    for key in [key for key in _started if key[0] == run]:
        _started.pop(key).close()


class Pool(Protocol):
    @property
    def slots(self) -> int: ...

    def submit(self, task: Task, job: Job, *arguments: Any) -> Any: ...

    def next_done(self, futures: Collection[Any]) -> Any: ...

    def close(self) -> None: ...


class InlinePool:
    slots = 1

    def __init__(self, targets: StartedTargets | None = None) -> None:
        self._owned, self.targets = targets is None, targets or StartedTargets()

    def submit(self, task: Task, job: Job, *arguments: Any) -> Any:
        future: concurrent.futures.Future[Any] = concurrent.futures.Future()
        future.set_result(perform(self.targets, task, job, *arguments))
        return future

    def next_done(self, futures: Collection[Any]) -> Any:
        return next(iter(futures))

    def close(self) -> None:
        if self._owned:
            self.targets.close()


class ProcessPool:
    def __init__(self, slots: int) -> None:
        self.slots = slots
        context = multiprocessing.get_context("spawn")
        self._watched, self._lifeline = context.Pipe(duplex=False)
        self._executor = concurrent.futures.ProcessPoolExecutor(
            slots, context, _end_with_driver, (self._watched,)
        )

    def submit(self, task: Task, job: Job, *arguments: Any) -> Any:
        return self._executor.submit(perform_here, "", task, job, *arguments)

    def next_done(self, futures: Collection[Any]) -> Any:
        return next(concurrent.futures.as_completed(futures))

    def close(self) -> None:
        self._lifeline.close()
        self._executor.shutdown(cancel_futures=True)


def _end_with_driver(lifeline: Connection) -> None:
    """The pipe closes when the driver is done, or dead. Workers then end with this process."""

    def watch() -> None:
        with suppress(EOFError):
            lifeline.recv()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


class DaskPool:
    """The scheduler runs the tasks of a lost worker again, and a task holds all that it needs."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise UsageError("--scheduler needs Dask. Install fuzzspec's dask extra.") from None
        try:
            self._client = distributed.Client(address, timeout=10)
        except (OSError, ValueError) as error:
            raise UsageError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
        self._wait = distributed.wait
        self._await_a_worker()
        self.slots = sum(self._client.nthreads().values())

    def submit(self, task: Task, job: Job, *arguments: Any) -> Any:
        # One object, so that Dask does not look inside the arguments for keys and tasks.
        return self._client.submit(_Errand(self._client.id, task, job, *arguments), pure=False)

    def next_done(self, futures: Collection[Any]) -> Any:
        while True:
            try:
                return next(iter(self._wait(list(futures), 10, "FIRST_COMPLETED").done))
            except TimeoutError:
                self._await_a_worker()

    def close(self) -> None:
        # The cluster lives on, so its workers have to be told to end this run's processes.
        self._client.run(close_here, self._client.id, on_error="ignore")
        self._client.close()

    def _await_a_worker(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=60)
        except TimeoutError:
            raise UsageError("The Dask cluster has had no worker for a minute.") from None


class _Errand:
    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __call__(self) -> tuple[Any, float]:
        return perform_here(*self.arguments)
