"""Choosing where a map over many items runs, and showing its progress."""

import logging
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TextIO, TypeAlias

from saltree._internal.options import check_count, check_flag
from saltree.errors import DatasetError, OptionError
from saltree.parallel.failures import Failure, Item, Result, attempt, failure_report
from saltree.parallel.job import Job, NotSentError
from saltree.parallel.pools import DaskPool, ProcessPool, in_order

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

        `weight` is the work for an item, counted in small pictures. What every item would meet,
        such as a wrong option, a full disk or code that cannot be sent, is raised at once.
        """
        with closing(self._results(partial(attempt, function), items, weight)) as results:
            shown = _with_progress(results, len(items)) if self.progress else results
            for item, result in zip(items, shown, strict=True):
                yield replace(result, item=item) if isinstance(result, Failure) else result

    def map_all(
        self, function: Callable[[Item], Result], items: Sequence[Item]
    ) -> Iterator[Result]:
        """Like `map`, but raise a `DatasetError` if any item fails: at the end, or after many."""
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
            yield from in_order(DaskPool(Job(function), self.scheduler), items)
            return
        worthwhile = int(len(items) * weight / _ITEMS_PER_WORKER)
        jobs = min(self.jobs or (min(cores(), worthwhile) if worthwhile > 1 else 1), len(items))
        done = 0
        try:
            if jobs > 1:
                with closing(in_order(ProcessPool(Job(function), jobs), items)) as results:
                    for result in results:
                        done += 1
                        yield result
        except NotSentError as error:
            if self.jobs:  # workers were asked for
                raise
            logging.getLogger("saltree").warning("saltree: using one process: %s", error.args[0])
        for index in range(done, len(items)):
            yield function(items[index])


def cores() -> int:
    from joblib import cpu_count

    return int(cpu_count())


def _with_progress(results: Iterable[Result], total: int) -> Iterator[Result]:
    """Pass results through, with a bar on standard error if someone is watching."""
    if total < 2 or not (_is_terminal(sys.stderr) or "ipykernel" in sys.modules):
        yield from results
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    # rich would divert standard output to the bar's stream, which is wrong if it is a file.
    options = {"transient": True, "redirect_stdout": _is_terminal(sys.stdout)}
    with Progress(*columns, console=Console(stderr=True), **options) as bar:  # type: ignore[arg-type]
        yield from bar.track(results, total)


def _is_terminal(stream: TextIO | None) -> bool:
    """A program without a console, as under pythonw, has no streams."""
    return stream is not None and stream.isatty()
