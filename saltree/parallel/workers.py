"""Choosing where a map over many items runs."""

import logging
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias

from saltree._internal.options import check_count, check_flag
from saltree.errors import DatasetError, OptionError
from saltree.parallel.cluster import DaskPool
from saltree.parallel.failures import Failure, Item, Result, attempt, failure_report
from saltree.parallel.job import Job, NotSentError
from saltree.parallel.local import ProcessPool, cores
from saltree.parallel.pool import in_order
from saltree.parallel.progress import with_progress

#: The address of a Dask scheduler, or a ``distributed.Client``.
Scheduler: TypeAlias = Any

# Starting a worker costs about as much as this many small images.
_ITEMS_PER_WORKER = 16
_MOST_FAILURES = 20


@dataclass(frozen=True)
class Workers:
    """Where a map runs.

    Workers run the user's code with the state that it has in the caller.

    Parameters
    ----------
    jobs : int, optional
        The number of processes. By default as many as there are cores, if there is enough to do
        and the work can be sent.
    scheduler : str or distributed.Client, optional
        A Dask cluster to use instead.
    progress : bool
        Show a bar in a terminal or notebook.

    Raises
    ------
    OptionError
        If an option is out of range, or both `jobs` and `scheduler` are given.

    Examples
    --------
    >>> list(Workers(jobs=1).map(abs, [-1, 2]))
    [1, 2]
    """

    jobs: int | None = None
    scheduler: Scheduler = None
    progress: bool = False

    def __post_init__(self) -> None:
        check_flag("progress", self.progress)
        if self.jobs is not None:
            check_count("jobs", self.jobs)
            if self.scheduler is not None:
                raise OptionError("give jobs= or scheduler=, not both: a cluster has its workers")

    def map(
        self, function: Callable[[Item], Result], items: Sequence[Item], *, weight: float = 1.0
    ) -> Generator[Result | Failure, None, None]:
        """Yield each item's result, or its `Failure`, in order.

        Parameters
        ----------
        function : callable
            Takes one item.
        items : sequence
            What to work on.
        weight : float
            The work for an item, counted in small images.

        Yields
        ------
        object or Failure
            The outcome of each item.

        Raises
        ------
        OptionError, OSError
            At once for a wrong option or a full disk, which every item would meet.
        ClusterError
            If the workers that were asked for cannot run the function as the caller holds it.
        """
        with closing(self._results(partial(attempt, function), items, weight)) as results:
            shown = with_progress(results, len(items)) if self.progress else results
            for item, result in zip(items, shown, strict=True):
                yield replace(result, item=item) if isinstance(result, Failure) else result

    def map_all(
        self, function: Callable[[Item], Result], items: Sequence[Item]
    ) -> Iterator[Result]:
        """Like `map`, but raise if any item fails, since the rest would pass for the whole.

        Parameters
        ----------
        function : callable
            Takes one item.
        items : sequence
            What to work on.

        Yields
        ------
        object
            The result of each item.

        Raises
        ------
        DatasetError
            If any item failed: at the end, or at the twentieth failure.
        """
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
            return in_order(DaskPool(Job(function), self.scheduler), items)
        worthwhile = int(len(items) * weight / _ITEMS_PER_WORKER)
        jobs = min(self.jobs or (min(cores(), worthwhile) if worthwhile > 1 else 1), len(items))
        if jobs <= 1:
            return (function(item) for item in items)
        return (_on_processes if self.jobs else _on_processes_or_here)(function, items, jobs)


def _on_processes(
    function: Callable[[Any], Any], items: Sequence[Any], jobs: int
) -> Generator[Any, None, None]:
    yield from in_order(ProcessPool(Job(function), jobs), items)


def _on_processes_or_here(
    function: Callable[[Any], Any], items: Sequence[Any], jobs: int
) -> Generator[Any, None, None]:
    """Nobody asked for workers, so do in this process whatever they cannot."""
    done = 0
    try:
        with closing(_on_processes(function, items, jobs)) as results:
            for result in results:
                done += 1
                yield result
    except NotSentError as error:
        logging.getLogger("saltree").warning("saltree: using one process: %s", error.args[0])
    for index in range(done, len(items)):
        yield function(items[index])
