"""Local processes and Dask clusters behind one interface. Each worker gets the function once."""

import gc
import io
import logging
import os
import pickle
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from multiprocessing import Pipe
from pathlib import Path
from typing import Any, Protocol

import cloudpickle
from PIL import Image

from saltree._internal.source import source_digest
from saltree.errors import ClusterError, OptionError

# Enough work is queued ahead that one slow item leaves no worker idle.
_ITEMS_AHEAD = 16
_PATIENCE = 20
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")

_own_parcel = b""


class WorkerDiedError(Exception):
    """The worker that had an item, or in a process pool any worker, has died."""


class Pool(Protocol):
    #: How many items to keep in flight.
    window: int

    def submit(self, item: Any) -> Any: ...
    def result(self, future: Any) -> Any: ...
    def close(self) -> None: ...


def cores() -> int:
    from joblib import cpu_count

    return int(cpu_count())


class ProcessPool:
    """joblib's process pool, started anew whenever a worker has died.

    ``joblib.Parallel`` would give up all items at a death, and not say which were in flight.
    """

    def __init__(self, function: Callable[[Any], Any], jobs: int) -> None:
        self.window = _ITEMS_AHEAD * jobs
        self._jobs, self._parcel = jobs, _pack(function, cloudpickle.dumps)
        # Workers end when this pipe closes, which it also does if this process is killed.
        self._lifeline, self._alive = Pipe(duplex=False)
        self._executor = self._start()
        self._running: set[Any] = set()

    def _start(self) -> Any:
        from joblib.externals.loky import ProcessPoolExecutor

        return ProcessPoolExecutor(
            self._jobs,
            initializer=_enter_process,
            initargs=(self._parcel, self._lifeline, Image.MAX_IMAGE_PIXELS),
            env=dict.fromkeys(_THREAD_LIMITS, "1"),
        )

    def submit(self, item: Any) -> Any:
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
            self._alive.close()
        self._executor.shutdown()
        self._alive.close()
        self._lifeline.close()


def _enter_process(parcel: bytes, lifeline: Any, pixel_limit: int | None) -> None:
    global _own_parcel
    _own_parcel, Image.MAX_IMAGE_PIXELS = parcel, pixel_limit
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent takes Ctrl-C, and ends its workers
    threading.Thread(target=_exit_with, args=(lifeline,), daemon=True).start()


def _exit_with(lifeline: Any) -> None:
    with suppress(EOFError, OSError):
        lifeline.recv_bytes()
    os._exit(1)


def _work_in_process(item: Any, is_first: bool) -> Any:
    logging.getLogger("saltree").disabled = not is_first  # or every worker says that it compiles
    result = _unpack(_own_parcel)(item)
    _freeze_heap()
    return result


@cache
def _freeze_heap() -> None:
    """Spare the collector, which the pool runs every second, all that the first item loaded."""
    gc.freeze()


class DaskPool:
    """A Dask cluster, whose workers have other working folders than the caller."""

    def __init__(self, function: Callable[[Any], Any], scheduler: Any) -> None:
        try:
            import distributed
        except ImportError as error:
            raise ClusterError(
                "a scheduler needs Dask; install saltree's extra dask, "
                'as with pip install ".[dask]" in its folder'
            ) from error
        parcel = _pack(function, _dumps_with_full_paths)
        self._is_own = not isinstance(scheduler, distributed.Client)
        try:
            self._client = (
                distributed.Client(scheduler, timeout=_PATIENCE, set_as_default=False)
                if self._is_own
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
        self._parcel = self._client.submit(bytes, parcel, pure=False)

    def submit(self, item: Any) -> Any:
        packed = _dumps_with_full_paths(item)
        with self._connected():
            return self._client.submit(_work_on_cluster, self._parcel, packed, pure=False)

    def result(self, future: Any) -> Any:
        from distributed import KilledWorker

        with self._connected():
            while True:
                try:
                    return future.result(timeout=_PATIENCE)
                except KilledWorker as error:
                    raise WorkerDiedError from error
                except TimeoutError:
                    self._wait_for_a_worker()

    def _wait_for_a_worker(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_PATIENCE)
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
        if self._is_own:
            self._client.close()


def _work_on_cluster(parcel: bytes, item: bytes) -> Any:
    return _unpack(parcel)(pickle.loads(item))


def _dumps_with_full_paths(value: Any) -> bytes:
    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, part: Any) -> Any:
            if isinstance(part, Path):
                return Path, (str(part.absolute()),)
            return super().reducer_override(part)

    stream = io.BytesIO()
    Pickler(stream).dump(value)
    return stream.getvalue()


def _pack(function: Callable[[Any], Any], dumps: Callable[[Any], bytes]) -> bytes:
    try:
        return pickle.dumps((source_digest(), dumps(function)))
    except (pickle.PicklingError, TypeError) as error:
        raise OptionError(f"cannot send your code to workers ({error}); use jobs=1") from error


@lru_cache(maxsize=1)
def _unpack(parcel: bytes) -> Any:
    digest, function = pickle.loads(parcel)
    if digest != source_digest():
        raise ClusterError("a worker has another version of saltree; install the same on all")
    try:
        return pickle.loads(function)
    except (ImportError, AttributeError) as error:
        raise ClusterError(f"a worker cannot import your code: {error}") from error
