"""Carrying out a job that writes files, and continuing one that was interrupted."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from saltree._internal.files import remove_partial_files
from saltree._internal.options import check_flag
from saltree.batch.results import Made, Result, Task, remarks, update_results
from saltree.batch.stamping import Recipe
from saltree.batch.tasks import Inputs, Partners, name_tasks
from saltree.datasets.pair import LayerFolders
from saltree.errors import DatasetError, OptionError
from saltree.parallel import Failure, Scheduler, Workers, failure_report

# A file of this size takes about as long again as a small picture.
_BYTES_PER_UNIT = 300_000


class Plan:
    """The files that a job will write, as `plan_maps` and `plan_graphs` return it.

    Nothing is written until you call `run` or iterate over `results`. ``len()`` counts the inputs.
    Those two functions make plans; the parameters below are what they pass.

    Parameters
    ----------
    inputs : path, or several
        Files and folders.
    outputs : mapping
        For each role, its folder and the ending of its files.
    make : callable
        Gives the role and the bytes of each result of one input.
    recipe : object
        A digest of the options, and whether they hold code of the user's own.
    partners : object or None
        The folder that holds a second file for each input.
    overwrite : bool
        Also replace files that are not unedited results of the same pictures, but never an input.
    layers, transparency : optional
        As in `plan_maps`.

    Raises
    ------
    DatasetError
        If there is no input, or if a file would be lost.

    Examples
    --------
    >>> import tempfile, saltree
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     saltree.write_png(f"{folder}/cup.png", saltree.demo_photo()[::8, ::8])
    ...     plan = saltree.batch.plan_maps(folder, f"{folder}/maps", model="soh")
    ...     len(plan), len(plan.run())
    (1, 1)
    """

    def __init__(
        self,
        inputs: Inputs,
        outputs: Mapping[str, tuple[Path, str]],
        make: Callable[[Task], Made],
        recipe: Recipe,
        partners: Partners | None,
        overwrite: bool = False,
        layers: LayerFolders | None = None,
        transparency: bool | None = None,
    ) -> None:
        check_flag("overwrite", overwrite)
        self._tasks, self._others = name_tasks(
            inputs, outputs, partners, overwrite, layers, transparency
        )
        self._folders = [folder for folder, _ in outputs.values()]
        self._make, self._recipe, self._overwrite = make, recipe, overwrite

    @property
    def sources(self) -> list[Path]:
        """The inputs, in order."""
        return [task.source for task in self._tasks]

    @property
    def outputs(self) -> list[Path]:
        """The files that the job writes, in the order of their inputs."""
        return [path for task in self._tasks for path in task.outputs.values()]

    @property
    def passed_over(self) -> list[Path]:
        """The files in the input folders that are not read as pictures or graphs, nor hidden."""
        return list(self._others)

    def __len__(self) -> int:
        return len(self._tasks)

    def __repr__(self) -> str:
        others = f", passing over {len(self._others)} other file(s)" if self._others else ""
        return f"<Plan for {len(self)} inputs{others}; call run() or iterate over results()>"

    def results(
        self,
        *,
        redo: bool = False,
        keep: bool = False,
        jobs: int | None = None,
        scheduler: Scheduler = None,
        progress: bool = True,
    ) -> Iterator[Result | Failure]:
        """Do the work, and yield each input's `Result` or `Failure`, in order.

        Parameters
        ----------
        redo : bool
            Also make the results that are up to date.
        keep : bool
            Trust that your own code, and all that it reads, is unchanged. By default its results
            are made anew, since no stamp can tell.
        jobs : int, optional
            The number of processes. By default all cores, if there is enough to do.
        scheduler : str or distributed.Client, optional
            A Dask cluster to use instead.
        progress : bool
            Show a bar in a terminal or notebook.

        Yields
        ------
        Result or Failure
            One for each input.

        Raises
        ------
        OptionError
            If an option is wrong for every input.
        OSError
            If the output folder cannot be made, or its disk is full.
        """
        check_flag("redo", redo)
        check_flag("keep", keep)
        if redo and keep:
            raise OptionError("give redo=True or keep=True, not both")
        redo = redo or (self._recipe.has_own_code and not keep)
        workers = Workers(jobs, scheduler, progress)
        for folder in self._folders:
            folder.mkdir(parents=True, exist_ok=True)  # fail once, not for every input
        work = partial(update_results, self._make, self._recipe.digest, self._overwrite, redo)
        outcomes = workers.map(work, self._tasks, weight=self._weight())
        try:
            for task, outcome in zip(self._tasks, outcomes, strict=True):
                yield (
                    replace(outcome, item=task.source) if isinstance(outcome, Failure) else outcome
                )
        finally:
            outcomes.close()
            remove_partial_files(self.outputs)

    def run(self, **how: Any) -> list[Result]:
        """Do all the work.

        The logger ``saltree`` tells how many files were passed over, and names the files of several
        frames and the pictures in which nothing was found.

        Parameters
        ----------
        **how
            The keywords of `results`.

        Returns
        -------
        list of Result
            One for each input, in order.

        Raises
        ------
        DatasetError
            If some inputs failed, once the others are done.
        """
        results = list(self.results(**how))
        done = [result for result in results if isinstance(result, Result)]
        warn = logging.getLogger("saltree").warning
        if self._others:
            warn("Passed over %d other file(s), such as %s", len(self._others), self._others[0])
        for remark in remarks(done):
            warn("%s", remark)
        failures = [result for result in results if isinstance(result, Failure)]
        if failures:
            raise DatasetError(failure_report(failures))
        return done

    def _weight(self) -> float:
        sample, size = self._tasks[:100], 0
        for task in sample:
            with suppress(OSError):  # it fails by name later
                size += task.source.stat().st_size
        return 1 + size / len(sample) / _BYTES_PER_UNIT
