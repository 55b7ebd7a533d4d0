"""Workers on a Dask cluster."""

import pickle
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from saltree._internal.extras import missing_extra
from saltree.errors import ClusterError
from saltree.parallel.job import Job
from saltree.parallel.pool import ITEMS_AHEAD, WorkerDiedError

_TIMEOUT_SECONDS = 20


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
        self.window = ITEMS_AHEAD * max(4, sum(self._client.nthreads().values()))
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
