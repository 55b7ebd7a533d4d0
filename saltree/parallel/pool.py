"""Feeding a pool of workers: in order, in flat memory, and past the death of a worker."""

from collections import deque
from collections.abc import Generator, Iterable
from contextlib import closing
from itertools import islice
from typing import Any, Protocol

from saltree.parallel.failures import Failure
from saltree.parallel.job import dumps

# Enough work is queued ahead that one slow item leaves no worker idle.
ITEMS_AHEAD = 16
_KILLED = Failure(None, "its worker died twice, as in a crash or when memory runs out")
_LOST = object()


class WorkerDiedError(Exception):
    """The worker that had an item, or in a process pool any worker, has died."""


class Pool(Protocol):
    #: How many items to keep in flight.
    window: int

    def submit(self, item: bytes) -> Any: ...
    def result(self, future: Any) -> Any: ...
    def close(self) -> None: ...


def in_order(pool: Pool, items: Iterable[Any]) -> Generator[Any, None, None]:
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
            # A death takes other items with it. Run alone, only the guilty one dies again.
            settled = [(item, outcome(future)) for item, future in pending]
            pending.clear()
            for item, result in settled:
                yield alone(item) if result is _LOST else result
