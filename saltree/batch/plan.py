"""A run that writes files, and can continue one that was interrupted."""

from __future__ import annotations

import hashlib
import json
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from saltree._internal.files import remove_partial_files, source_digest
from saltree._internal.options import check_flag
from saltree._internal.outputs import check_not_inputs, check_replaceable, name_key
from saltree._internal.parts import walk
from saltree._internal.stamps import Origin
from saltree.batch.results import Made, Result, remarks, update_results, with_objects
from saltree.batch.tasks import Task
from saltree.builders import UCM
from saltree.errors import DatasetError, OptionError
from saltree.models.files.description import Describer
from saltree.models.learned.classifiers import Stored
from saltree.parallel import Failure, Scheduler, Workers, failure_report

# A file of this size takes about as long again as a small picture.
_BYTES_PER_UNIT = 300_000


class Plan:
    """The files that a run will write, as `plan_maps` and its like return it.

    Nothing is written until you call `run` or iterate over `results`. ``len()`` counts the inputs.
    Those functions make plans; the parameters below are what they pass.

    Parameters
    ----------
    tasks : list
        Each input, with its outputs.
    passed_over : list of Path
        The other files of the input folders.
    make : callable
        Gives the contents of a task's outputs.
    options : tuple
        All that the results depend on, beside their input files.
    overwrite : bool
        As in `plan_maps`.

    Raises
    ------
    DatasetError
        If a file would be lost.

    Notes
    -----
    An empty file, or a PNG of saltree's that is cut off, is always replaced. A new picture at the
    very path of an old one counts as an edit of it, and a graph counts as its picture. A replaced
    file keeps its permissions. A symbolic link that you name stays, and its target is replaced. If
    saltree chose the name, the link itself is replaced, so that no file elsewhere changes.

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
        tasks: list[Task],
        passed_over: list[Path],
        make: Callable[[Task], Made],
        options: tuple[Any, ...],
        overwrite: bool,
    ) -> None:
        check_flag("overwrite", overwrite)
        self._tasks = [replace(task, outputs=with_objects(task.outputs)) for task in tasks]
        self._make, self._fingerprint, self._overwrite = make, fingerprint(*options), overwrite
        self._check_nothing_is_lost()
        written = {path.resolve() for path in self.outputs if passed_over}
        self._others = [path for path in passed_over if path.resolve() not in written]

    @property
    def sources(self) -> list[Path]:
        """The inputs, in order."""
        return [task.source for task in self._tasks]

    @property
    def outputs(self) -> list[Path]:
        """The files that the run writes, in the order of their inputs."""
        return [path for task in self._tasks for path in task.outputs.values()]

    @property
    def passed_over(self) -> list[Path]:
        """The files in the input folders that are neither read nor hidden."""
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
        redo = redo or (self._fingerprint.has_own_code and not keep)
        workers = Workers(jobs, scheduler, progress)
        for role, path in self._tasks[0].outputs.items():  # fail once, not for every input
            folder = path.parent.parent if role.startswith("object") else path.parent
            folder.mkdir(parents=True, exist_ok=True)
        work = partial(update_results, self._make, self._fingerprint.digest, self._overwrite, redo)
        outcomes = workers.map(work, self._tasks, weight=self._weight())
        try:
            for task, outcome in zip(self._tasks, outcomes, strict=True):
                if isinstance(outcome, Failure):
                    outcome = Failure(task.source, outcome.message)
                yield outcome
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

    def _check_nothing_is_lost(self) -> None:
        check_not_inputs(self.outputs, (path for task in self._tasks for path in task.inputs))
        taken: dict[str, Path] = {}
        for task in self._tasks:
            origin = Origin(task.source)
            for role, path in task.outputs.items():
                key = name_key(path.resolve())
                if key in taken:
                    raise DatasetError(
                        f"the result {path} of {task.source} would replace a result of "
                        f"{taken[key]}; write to another folder, or rename one"
                    )
                check_replaceable(path, role, self._overwrite, origin)
                taken[key] = task.source

    def _weight(self) -> float:
        """Return the work for one input, counted in small pictures."""
        sample, size = self._tasks[:100], 0
        for task in sample:
            with suppress(OSError):  # it fails by name later
                size += task.source.stat().st_size
        return 1 + size / len(sample) / _BYTES_PER_UNIT


class Fingerprint(NamedTuple):
    """A digest of saltree's code and weights and of a run's options, with those of its model.

    No digest can see all that a user's code reads, so that code counts by its module, its name and
    its parameters.
    """

    digest: str
    has_own_code: bool


def fingerprint(*options: Any) -> Fingerprint:
    foreign = []

    def weights(classifier: Any) -> str:
        if isinstance(classifier, Stored):
            arrays = (getattr(classifier, each.name).tobytes() for each in fields(classifier))
            return hashlib.sha256(b"".join(arrays)).hexdigest()
        from joblib import hash as hash_of_pickle

        foreign.append(classifier)
        return str(hash_of_pickle(classifier))

    describe = Describer(weights)
    described = describe(options)
    modules = [getattr(getattr(own, "function", own), "__module__", None) for own in describe.own]
    text = json.dumps([source_digest(), described, modules])
    reads_files = any(
        isinstance(part, UCM) and isinstance(part.contours, str | os.PathLike)
        for part in walk(options)
    )
    return Fingerprint(
        hashlib.sha256(text.encode()).hexdigest(), bool(describe.own or foreign or reads_files)
    )
