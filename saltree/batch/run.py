"""Saliency maps for files and folders."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from saltree._files import PathLike
from saltree.batch.files import find_pictures, name_key
from saltree.errors import DatasetError
from saltree.image import cutout, to_bytes, write_png
from saltree.image.write import is_own_png
from saltree.metrics import binarize
from saltree.models import Recipe
from saltree.parallel import Failure, map_items


@dataclass(frozen=True)
class Task:
    """One picture, and the files that are made of it."""

    source: Path
    map: Path
    mask: Path | None = None
    cutout: Path | None = None

    @property
    def outputs(self) -> list[Path]:
        return [path for path in (self.map, self.mask, self.cutout) if path is not None]

    def __str__(self) -> str:
        return str(self.source)


def plan(
    inputs: PathLike | Iterable[PathLike],
    output: PathLike,
    *,
    masks: PathLike | None = None,
    cutouts: PathLike | None = None,
) -> list[Task]:
    """Decide where each result goes, so that it replaces nothing but a result of an earlier run.

    A map is ``output/<stem>.png``, and subfolders are mirrored. Pictures whose names differ only
    in suffix keep it: ``a.jpg.png``. Several input folders each get a subfolder of their name.

    Parameters
    ----------
    masks, cutouts : path, optional
        Folders for binary masks and RGBA cut-outs, named like the maps.

    Raises
    ------
    DatasetError
        If there is no picture, or if two files would still have one name.
    """
    roots = [Path(inputs)] if isinstance(inputs, str | os.PathLike) else list(map(Path, inputs))
    folders = [None if folder is None else Path(folder) for folder in (output, masks, cutouts)]
    named = dict(_named_sources(roots, [folder for folder in folders if folder is not None]))
    if not named:
        raise DatasetError(f"no pictures in {', '.join(map(str, roots))}")
    stems = Counter(name_key(name.with_suffix("")) for name in named.values())
    tasks = []
    for source, name in named.items():
        stem = name if stems[name_key(name.with_suffix(""))] > 1 else name.with_suffix("")
        mask, cut = (folder and folder / f"{stem}.png" for folder in folders[1:])
        tasks.append(Task(source, Path(output, f"{stem}.png"), mask, cut))
    _check_nothing_is_lost(tasks)
    return tasks


def _named_sources(roots: list[Path], outputs: list[Path]) -> Iterator[tuple[Path, Path]]:
    roots = list({os.path.abspath(root): root for root in roots}.values())  # noqa: PTH100 (keeps links)
    several = sum(root.is_dir() for root in roots) > 1
    for root in roots:
        if not root.is_dir():
            yield root, Path(root.name)
            continue
        prefix = Path(root.resolve().name if several else "")
        for path in find_pictures(root, skip=outputs):
            yield path, prefix / path.relative_to(root)


def _check_nothing_is_lost(tasks: list[Task]) -> None:
    taken = {name_key(task.source.resolve()): f"the input {task}" for task in tasks}
    for task in tasks:
        for path in task.outputs:
            key = name_key(path.resolve())
            if key in taken:
                raise DatasetError(
                    f"the result {path} of {task} would replace {taken[key]}; "
                    "write to another folder, or rename one"
                )
            if path.exists() and not is_own_png(path):
                raise DatasetError(
                    f"the result of {task} would replace {path}, which saltree did not write; "
                    "write to another folder"
                )
            taken[key] = f"a result of {task}"


def run(tasks: list[Task], *, jobs: int | None = None, **options: Any) -> Iterator[Task | Failure]:
    """Carry out a `plan`, and yield each task once it is done, or its `Failure`.

    `options` are those of `saltree.saliency`.
    """
    recipe = Recipe.of(**options)
    for folder in {path.parent for task in tasks[:1] for path in task.outputs}:
        folder.mkdir(parents=True, exist_ok=True)  # fail once, not for every picture
    return map_items(partial(_process, recipe), tasks, jobs)


def _process(recipe: Recipe, task: Task) -> Task:
    levels = to_bytes(recipe(task.source)[0])
    write_png(task.map, levels)
    if task.mask or task.cutout:
        mask = binarize(levels)
        if task.mask:
            write_png(task.mask, mask * np.uint8(255))
        if task.cutout:
            write_png(task.cutout, cutout(task.source, mask))
    return task
