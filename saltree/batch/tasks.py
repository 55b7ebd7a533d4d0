"""Where each result goes, so that it replaces nothing but a result of an earlier run."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple, Self

from saltree._internal.files import PathLike
from saltree._internal.outputs import check_not_inputs, check_replaceable, name_key, result_stamp
from saltree._internal.stamps import Origin, read_stamp
from saltree.batch.results import FIRST_OBJECT, Task, with_objects
from saltree.datasets.dataset import examples_of
from saltree.datasets.find import find_maps, inputs_and_others, pairing_name
from saltree.datasets.pair import LayerFolders, layer_paths, partners
from saltree.errors import DatasetError

Inputs = PathLike | Iterable[PathLike]


class Partners(NamedTuple):
    """A folder with a file for each input, and what such a file is called."""

    folder: Path
    noun: str

    @classmethod
    def of(cls, folder: PathLike | None, noun: str) -> Self | None:
        return None if folder is None else cls(Path(folder), noun)


def name_tasks(
    inputs: Inputs,
    outputs: Mapping[str, tuple[Path, str]],
    second: Partners | None,
    overwrite: bool,
    layers: LayerFolders | None,
    transparency: bool | None,
) -> tuple[list[Task], list[Path]]:
    """Name the results of each input. Also return the files that are passed over.

    Parameters
    ----------
    outputs : mapping
        For each role, its folder and the ending of its files.

    Raises
    ------
    DatasetError
        If there is no input, or if anything would be lost.
    """
    roots = [Path(inputs)] if isinstance(inputs, str | os.PathLike) else list(map(Path, inputs))
    skipped = layer_paths(layers) + ([second.folder] if second else [])
    named, others = _named_sources(roots, outputs.values(), skipped)
    if not named:
        among = f", but {len(others)} other file(s)" if others else ""
        raise DatasetError(f"no pictures in {', '.join(map(str, roots))}{among}")
    names = {source: pairing_name(name) for source, name in named.items()}
    examples, beside = examples_of(names, layers, transparency), {}
    if second is not None:
        beside = partners(names, find_maps(second.folder), second.noun)
    stems = Counter(name_key(name.with_suffix("")) for name in named.values())
    by_folder = defaultdict(list)
    if FIRST_OBJECT in outputs:
        for path in (
            *named,
            *beside.values(),
            *(p for e in examples.values() for p in layer_paths(e.layers)),
        ):
            by_folder[path.resolve().parent].append(path)
    tasks = []
    for source, name in named.items():
        stem = name if stems[name_key(name.with_suffix(""))] > 1 else name.with_suffix("")
        if stem == name and name.suffix:
            _check_no_stale_result(source, name.with_suffix(""), outputs.values())
        paths = {role: folder / f"{stem}{ending}" for role, (folder, ending) in outputs.items()}
        nearby = by_folder[paths[FIRST_OBJECT].parent.resolve()] if FIRST_OBJECT in paths else []
        tasks.append(
            Task(source, beside.get(source), with_objects(paths), examples[source], nearby)
        )
    _check_nothing_is_lost(tasks, overwrite)
    written = {path.resolve() for task in tasks for path in task.outputs.values() if others}
    return tasks, [path for path in others if path.resolve() not in written]


def _named_sources(
    roots: list[Path], outputs: Collection[tuple[Path, str]], skipped: list[Path]
) -> tuple[dict[Path, Path], list[Path]]:
    """Return each input's name below the output folder, and the files of other kinds.

    This job's results are neither.
    """
    named, passed_over = {}, []
    roots = list({os.path.abspath(root): root for root in roots}.values())  # noqa: PTH100 (keeps links)
    several = sum(root.is_dir() for root in roots) > 1
    for root in roots:
        if not root.is_dir():
            here = [each for each in outputs if each[0].resolve() == root.parent.resolve()]
            if not any(_is_result(root, *each) for each in here):
                named[root] = Path(root.name)
            continue
        prefix = Path(root.resolve().name if several else "")
        inside = [(folder / prefix, ending) for folder, ending in outputs]
        inside = [each for each in inside if each[0].resolve().is_relative_to(root.resolve())]
        inputs, others = inputs_and_others(root, skipped)
        passed_over += others
        for path in inputs:
            if not any(_is_result(path, *each) for each in inside):
                named[path] = prefix / path.relative_to(root)
    return named, passed_over


def _is_result(path: Path, folder: Path, ending: str) -> bool:
    has_suffix = path.suffix == Path(f"stem{ending}").suffix
    is_there = has_suffix and path.resolve().is_relative_to(folder.resolve())
    return is_there and result_stamp(path) is not None


def _check_no_stale_result(source: Path, stem: Path, outputs: Iterable[tuple[Path, str]]) -> None:
    for folder, ending in outputs:
        stale = folder / f"{stem}{ending}"
        if read_stamp(stale) is not None:
            raise DatasetError(f"{source} now has a namesake; remove the old result {stale}")


def _check_nothing_is_lost(tasks: list[Task], overwrite: bool) -> None:
    check_not_inputs(
        (path for task in tasks for path in task.outputs.values()),
        (
            path
            for task in tasks
            for path in (task.source, task.partner, *layer_paths(task.example.layers))
        ),
    )
    taken: dict[str, Task] = {}
    for task in tasks:
        origin = Origin(task.source)
        for role, path in task.outputs.items():
            key = name_key(path.resolve())
            if key in taken:
                raise DatasetError(
                    f"the result {path} of {task} would replace a result of {taken[key]}; "
                    "write to another folder, or rename one"
                )
            check_replaceable(path, role, overwrite, origin)
            taken[key] = task
