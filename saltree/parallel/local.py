"""Worker processes on this machine."""

import gc
import logging
import os
import signal
import threading
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from functools import cache
from multiprocessing import Pipe
from typing import Any

from saltree.parallel.job import Job
from saltree.parallel.pool import ITEMS_AHEAD, WorkerDiedError

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")

#: In a worker, the job that it was started for.
_job: Job


def cores() -> int:
    from joblib import cpu_count

    return int(cpu_count())


class ProcessPool:
    """joblib's process pool, started anew whenever a worker has died.

    ``joblib.Parallel`` would give up all items at a death, and not say which were in flight.
    """

    def __init__(self, job: Job, jobs: int) -> None:
        self.window = ITEMS_AHEAD * jobs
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
    logging.getLogger("saltree").disabled = not is_first  # or every worker says that it compiles
    result = _job.run(item)
    _freeze_heap()
    return result


@cache
def _freeze_heap() -> None:
    """Spare the collector, which the pool runs every second, all that the first item loaded."""
    gc.freeze()
