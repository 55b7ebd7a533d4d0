"""Pools of workers, here or on Dask, fed in order, in flat memory and past a worker's death."""

from __future__ import annotations

import gc
import logging
import os
import pickle
import signal
import threading
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import closing, contextmanager, suppress
from functools import cache
from itertools import islice
from multiprocessing import Pipe
from typing import Any

from saltree._internal.messages import missing_extra
from saltree.errors import ClusterError
from saltree.parallel.failures import Failure
from saltree.parallel.job import Job, dumps

# Enough work is queued ahead that one slow item leaves no worker idle.
_ITEMS_AHEAD = 16
_KILLED = Failure(None, "its worker died twice, as in a crash or when memory runs out")
_LOST = object()
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_TIMEOUT_SECONDS = 20
#: In a worker process, the job that it was started for.
_job: Job


class WorkerDiedError(Exception):
    """The worker that had an item, or in a process pool any worker, has died."""


def in_order(pool: ProcessPool | DaskPool, items: Iterable[Any]) -> Generator[Any, None, None]:
    """Yield each item's result, and close the pool."""

    def submit(item: Any) -> Any:
        return pool.submit(dumps(item))

    def outcome(future: Any) -> Any:
        try:
            return pool.result(future)
        except WorkerDiedError:
            return _LOST

    def alone(item: Any) -> Any:
        result = outcome(submit(item))
        return _KILLED if result is _LOST else result

    upcoming = iter(items)
    pending: deque[tuple[Any, Any]] = deque()
    with closing(pool):
        while True:
            for item in islice(upcoming, pool.window - len(pending)):
                pending.append((item, submit(item)))
            if not pending:
                return
            result = outcome(pending[0][1])
            if result is not _LOST:
                pending.popleft()
                yield result
                continue
            # A death loses all items in flight. Each is run again alone, to find the cause.
            settled = [(item, outcome(future)) for item, future in pending]
            pending.clear()
            for item, result in settled:
                yield alone(item) if result is _LOST else result


class ProcessPool:
    """joblib's process pool, started anew whenever a worker has died.

    ``joblib.Parallel`` would give up all items at a death, and not say which were in flight.
    """

    def __init__(self, job: Job, jobs: int) -> None:
        self.window = _ITEMS_AHEAD * jobs
        self._jobs, self._job = jobs, job
        # Workers end when this pipe closes, which it also does if this process is killed.
        self._workers_end, self._callers_end = Pipe(duplex=False)
        self._executor = self._start()
        self._running: set[Any] = set()

    def _start(self) -> Any:
        from joblib.externals.loky import ProcessPoolExecutor

        return ProcessPoolExecutor(
            self._jobs,
            initializer=_enter_process,
            initargs=(self._job, self._workers_end),
            env=dict.fromkeys(_THREAD_LIMITS, "1"),
        )

    def submit(self, item: bytes) -> Any:
        try:
            future = self._executor.submit(_work_in_process, item, not self._running)
        except BrokenExecutor:
            self._executor.shutdown()
            self._executor = self._start()
            future = self._executor.submit(_work_in_process, item, not self._running)
        self._running = {each for each in self._running if not each.done()} | {future}
        return future

    def result(self, future: Any) -> Any:
        try:
            return future.result()
        except BrokenExecutor as error:
            raise WorkerDiedError from error

    def close(self) -> None:
        if not all(each.done() for each in self._running):
            self._callers_end.close()
        self._executor.shutdown()
        self._callers_end.close()
        self._workers_end.close()


def _enter_process(job: Job, pipe: Any) -> None:
    global _job
    _job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent takes Ctrl-C, and ends its workers
    threading.Thread(target=_exit_when_closed, args=(pipe,), daemon=True).start()


def _exit_when_closed(pipe: Any) -> None:
    with suppress(EOFError, OSError):
        pipe.recv_bytes()
    os._exit(1)


def _work_in_process(item: bytes, is_first: bool) -> Any:
    logging.getLogger("saltree").disabled = not is_first  # only one worker announces compiling
    result = _job.run(item)
    _freeze_heap()
    return result


@cache
def _freeze_heap() -> None:
    """Keep what the first item loaded from the garbage collector, which the pool runs often."""
    gc.freeze()


class DaskPool:
    """A Dask cluster, whose workers outlive the job and may serve others meanwhile."""

    def __init__(self, job: Job, scheduler: Any) -> None:
        try:
            import distributed
        except ImportError as error:
            raise ClusterError(missing_extra("a scheduler", "Dask", "dask")) from error
        self._owns_client = not isinstance(scheduler, distributed.Client)
        try:
            self._client = (
                distributed.Client(scheduler, timeout=_TIMEOUT_SECONDS, set_as_default=False)
                if self._owns_client
                else scheduler
            )
        except (OSError, ValueError, TypeError) as error:
            raise ClusterError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from error
        self._address = self._client.scheduler.address
        try:
            self._wait_for_a_worker()
        except ClusterError:
            self.close()
            raise
        self.window = _ITEMS_AHEAD * max(4, sum(self._client.nthreads().values()))
        # As the result of a task, unlike scattered data, it outlives the workers that hold it.
        self._job = self._client.submit(pickle.loads, pickle.dumps(job), pure=False)

    def submit(self, item: bytes) -> Any:
        with self._connected():
            return self._client.submit(Job.run, self._job, item, pure=False)

    def result(self, future: Any) -> Any:
        from distributed import KilledWorker

        with self._connected():
            while True:
                try:
                    return future.result(timeout=_TIMEOUT_SECONDS)
                except KilledWorker as error:
                    raise WorkerDiedError from error
                except TimeoutError:
                    self._wait_for_a_worker()

    def _wait_for_a_worker(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_TIMEOUT_SECONDS)
        except TimeoutError as error:
            raise ClusterError(f"the Dask scheduler at {self._address} has no workers") from error

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if isinstance(error, CancelledError) or self._client.status != "running":
                raise ClusterError(f"lost the Dask scheduler at {self._address}") from error
            raise

    def close(self) -> None:
        if self._owns_client:
            self._client.close()
