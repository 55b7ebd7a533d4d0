"""Carrying out a job that writes files, and continuing one that was interrupted."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from saltree._internal.files import remove_partial_files
from saltree._internal.options import check_flag
from saltree.batch.fingerprint import fingerprint
from saltree.batch.naming import Inputs, Partners, Task, name_tasks
from saltree.errors import DatasetError
from saltree.io.stamps import Stamps, file_digest, make_stamp
from saltree.parallel import Failure, Scheduler, Workers, failure_report

#: Yields the role and contents of each output of a task.
Make = Callable[[Task], Iterable[tuple[str, Any]]]

# A file of this size takes about as long again as a small picture.
_BYTES_PER_UNIT = 300_000


@dataclass(frozen=True)
class Result:
    """What has been made of one input.

    Attributes
    ----------
    source : Path
    outputs : dict of Path
        By role, such as ``"map"``, ``"mask"``, ``"cutout"`` or ``"graph"``.
    is_new : bool
        False if an earlier run had made all of them from the same input and options.
    """

    source: Path
    outputs: dict[str, Path]
    is_new: bool


class Plan:
    """The files that a job will write, as `plan_maps` and `plan_graphs` return it.

    Nothing is written until you call `run` or iterate over `results`. ``len()`` counts the inputs.
    """

    def __init__(
        self,
        inputs: Inputs,
        outputs: Mapping[str, tuple[Path, str]],
        make: Make,
        stamps: Stamps,
        partners: Partners | None,
    ) -> None:
        self._tasks = name_tasks(inputs, outputs, stamps, partners)
        self._folders = [folder for folder, _ in outputs.values()]
        self._make, self._stamps = make, stamps

    @property
    def sources(self) -> list[Path]:
        """The inputs, in order."""
        return [task.source for task in self._tasks]

    def __len__(self) -> int:
        return len(self._tasks)

    def __repr__(self) -> str:
        return f"<Plan for {len(self)} inputs; call run() or iterate over results()>"

    def results(
        self,
        *,
        redo: bool = False,
        jobs: int | None = None,
        scheduler: Scheduler = None,
        progress: bool = True,
    ) -> Iterator[Result | Failure]:
        """Do the work, and yield each input's `Result` or `Failure`, in order.

        Parameters
        ----------
        redo : bool
            Also make the results that are up to date.
        jobs : int, optional
            The number of processes. By default all cores, if there is enough to do.
        scheduler : str or distributed.Client, optional
            A Dask cluster to use instead.
        progress : bool
            Show a bar in a terminal or notebook.
        """
        check_flag("redo", redo)
        workers = Workers(jobs, scheduler, progress)
        for folder in self._folders:
            folder.mkdir(parents=True, exist_ok=True)  # fail once, not for every input
        work = partial(_carry_out, self._make, fingerprint(self._make), self._stamps, redo)
        outcomes = workers.map(work, self._tasks, weight=self._weight())
        try:
            for task, outcome in zip(self._tasks, outcomes, strict=True):
                if isinstance(outcome, Failure):
                    yield Failure(task.source, outcome.message)
                else:
                    yield Result(task.source, task.outputs, outcome)
        finally:
            outcomes.close()
            remove_partial_files(path for task in self._tasks for path in task.outputs.values())

    def run(self, **how: Any) -> list[Result]:
        """Do all the work. The keywords are those of `results`.

        Raises
        ------
        DatasetError
            If some inputs failed, once the others are done.
        """
        results = list(self.results(**how))
        failures = [result for result in results if isinstance(result, Failure)]
        if failures:
            raise DatasetError(failure_report(failures))
        return [result for result in results if isinstance(result, Result)]

    def _weight(self) -> float:
        sample, size = self._tasks[:100], 0
        for task in sample:
            with suppress(OSError):  # it fails by name later
                size += task.source.stat().st_size
        return 1 + size / len(sample) / _BYTES_PER_UNIT


def _carry_out(make: Make, options: str, stamps: Stamps, redo: bool, task: Task) -> bool:
    source = file_digest(task.source)
    rest = options + (file_digest(task.partner) if task.partner else "")
    wanted = {role: make_stamp(role, source, rest) for role in task.outputs}
    due = {k: v for k, v in wanted.items() if redo or stamps.read(task.outputs[k]) != v}
    for role, contents in make(task) if due else ():
        if role in due:
            stamps.write(task.outputs[role], contents, due[role])
    return bool(due)
