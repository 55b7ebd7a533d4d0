"""Results in order and in flat memory, with each failure kept to its own item."""

import errno
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any, TypeAlias, TypeVar

from saltree._internal.files import cause
from saltree._internal.options import check_count, check_flag
from saltree.errors import DatasetError, OptionError
from saltree.parallel.pools import DaskPool, Pool, ProcessPool, WorkerDiedError, cores
from saltree.parallel.progress import with_progress

Item = TypeVar("Item")
Result = TypeVar("Result")

#: The address of a Dask scheduler, or a ``distributed.Client``.
Scheduler: TypeAlias = Any

# Starting a worker costs about as much as this many small images.
_ITEMS_PER_WORKER = 16
_MOST_FAILURES = 20
_NO_ROOM = {errno.ENOSPC, errno.EDQUOT, errno.EROFS}
_LOST = object()


@dataclass(frozen=True)
class Failure:
    """Why one item could not be done."""

    item: Any
    message: str

    def __str__(self) -> str:
        name = str(self.item)
        return self.message if name in self.message else f"{name}: {self.message}"


@dataclass(frozen=True)
class Workers:
    """Where a map runs.

    Attributes
    ----------
    jobs : int, optional
        The number of processes. By default as many as there are cores, if there is enough to do.
    scheduler : str or distributed.Client, optional
        A Dask cluster to use instead.
    progress : bool
        Show a bar in a terminal or notebook.
    """

    jobs: int | None = None
    scheduler: Scheduler = None
    progress: bool = False

    def __post_init__(self) -> None:
        check_flag("progress", self.progress)
        if self.jobs is not None:
            check_count("jobs", self.jobs)
            if self.scheduler is not None:
                raise OptionError("give jobs or a scheduler, not both: a cluster has its workers")

    def map(
        self, function: Callable[[Item], Result], items: Sequence[Item], *, weight: float = 1.0
    ) -> Generator[Result | Failure, None, None]:
        """Yield each item's result, or its `Failure`, in order.

        `weight` is the work for an item, counted in small images.

        Raises
        ------
        OptionError, OSError
            At once for a wrong option or a full disk, which every item would meet.
        """
        with closing(self._results(partial(_attempt, function), items, weight)) as results:
            shown = with_progress(results, len(items)) if self.progress else results
            for item, result in zip(items, shown, strict=True):
                yield replace(result, item=item) if isinstance(result, Failure) else result

    def map_all(
        self, function: Callable[[Item], Result], items: Sequence[Item]
    ) -> Iterator[Result]:
        """Like `map`, but raise if any item fails, since the rest would pass for the whole."""
        failures = []
        with closing(self.map(function, items)) as results:
            for result in results:
                if not isinstance(result, Failure):
                    yield result
                    continue
                failures.append(result)
                if len(failures) == _MOST_FAILURES:
                    raise DatasetError(f"stopped early; {failure_report(failures)}")
        if failures:
            raise DatasetError(failure_report(failures))

    def _results(
        self, function: Callable[[Any], Any], items: Sequence[Any], weight: float
    ) -> Generator[Any, None, None]:
        if self.scheduler is not None:
            return _in_order(DaskPool(function, self.scheduler), items)
        worthwhile = int(len(items) * weight / _ITEMS_PER_WORKER)
        jobs = min(self.jobs or (min(cores(), worthwhile) if worthwhile > 1 else 1), len(items))
        if jobs > 1:
            return _in_order(ProcessPool(function, jobs), items)
        return (function(item) for item in items)


def _attempt(function: Callable[[Item], Result], item: Item) -> Result | Failure:
    try:
        return function(item)
    except OptionError:
        raise
    except Exception as error:  # a user's cue can raise anything
        if isinstance(error, OSError) and error.errno in _NO_ROOM:
            raise
        return Failure(None, cause(error))


def _in_order(pool: Pool, items: Iterable[Any]) -> Generator[Any, None, None]:
    def outcome(future: Any) -> Any:
        try:
            return pool.result(future)
        except WorkerDiedError:
            return _LOST

    def alone(item: Any) -> Any:
        result = outcome(pool.submit(item))
        why = "its worker died twice, as in a crash or when memory runs out"
        return Failure(None, why) if result is _LOST else result

    upcoming = iter(items)
    pending: deque[tuple[Any, Any]] = deque()
    with closing(pool):
        while True:
            for item in islice(upcoming, pool.window - len(pending)):
                pending.append((item, pool.submit(item)))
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


def failure_report(failures: Sequence[Failure]) -> str:
    """Name the files, and give each cause once."""
    by_cause = defaultdict(list)
    for failure in failures:
        by_cause[failure.message].append(failure)
    causes = [
        f"{listing(each.item for each in alike)}: {message}" if len(alike) > 1 else alike[0]
        for message, alike in by_cause.items()
    ]
    return f"{len(failures)} file(s) failed: {listing(causes)}"


def listing(items: Iterable[object], most: int = 5) -> str:
    names = [str(item) for item in items]
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
