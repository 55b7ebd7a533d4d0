"""Where each result goes, so that it replaces nothing but a result of an earlier run."""

import os
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from saltree._files import PathLike
from saltree.batch.files import PICTURES_AND_GRAPHS, find_files, pairing_name, partners
from saltree.batch.stamps import InPng, Stamps, check_replaceable
from saltree.errors import DatasetError

Inputs = PathLike | Iterable[PathLike]


@dataclass(frozen=True)
class Task:
    """One input, the second file that goes with it if any, and the outputs by their roles."""

    source: Path
    partner: Path | None
    outputs: dict[str, Path]

    def __str__(self) -> str:
        return str(self.source)


def name_tasks(
    inputs: Inputs,
    outputs: Mapping[str, tuple[Path, str]],
    stamps: Stamps,
    partner: tuple[PathLike | None, str],
) -> list[Task]:
    """Name the results of each input.

    Parameters
    ----------
    outputs : mapping
        For each role, its folder and the ending of its files.
    partner : (path or None, str)
        A folder with a file for each input, and what such a file is called.

    Raises
    ------
    DatasetError
        If there is no input, or if anything would be lost.
    """
    roots = [Path(inputs)] if isinstance(inputs, str | os.PathLike) else list(map(Path, inputs))
    named = dict(_named_sources(roots, [] if partner[0] is None else [Path(partner[0])]))
    folders, given = [folder.resolve() for folder, _ in outputs.values()], set(roots)

    def is_result(source: Path) -> bool:
        if any(map(source.parent.resolve().is_relative_to, folders)):
            return stamps.read(source) is not None
        return source not in given and source.suffix == ".png" and InPng().read(source) is not None

    # Earlier results that lie among the pictures are no input, but a folder of only those is.
    named = {source: name for source, name in named.items() if not is_result(source)} or named
    if not named:
        raise DatasetError(f"no pictures in {', '.join(map(str, roots))}")
    beside = {}
    if partner[0] is not None:
        names = {source: pairing_name(name) for source, name in named.items()}
        beside = partners(names, partner[0], partner[1])
    stems = Counter(_key(name.with_suffix("")) for name in named.values())
    tasks = []
    for source, name in named.items():
        stem = name if stems[_key(name.with_suffix(""))] > 1 else name.with_suffix("")
        for folder, ending in outputs.values() if stem == name else ():
            stale = folder / f"{name.with_suffix('')}{ending}"
            if name.suffix and stamps.read(stale) is not None:
                raise DatasetError(f"{source} now has a namesake; remove the old result {stale}")
        paths = {role: folder / f"{stem}{ending}" for role, (folder, ending) in outputs.items()}
        tasks.append(Task(source, beside.get(source), paths))
    _check_nothing_is_lost(tasks, stamps)
    return tasks


def _named_sources(roots: list[Path], skipped: list[Path]) -> Iterator[tuple[Path, Path]]:
    roots = list({os.path.abspath(root): root for root in roots}.values())  # noqa: PTH100 (keeps links)
    several = sum(root.is_dir() for root in roots) > 1
    for root in roots:
        if not root.is_dir():
            yield root, Path(root.name)
            continue
        prefix = Path(root.resolve().name if several else "")
        for path in find_files(root, PICTURES_AND_GRAPHS, skipped):
            yield path, prefix / path.relative_to(root)


def _check_nothing_is_lost(tasks: list[Task], stamps: Stamps) -> None:
    read = (path for task in tasks for path in (task.source, task.partner) if path is not None)
    taken = {_key(path.resolve()): f"the input {path}" for path in read}
    for task in tasks:
        for role, path in task.outputs.items():
            key = _key(path.resolve())
            if key in taken:
                raise DatasetError(
                    f"the result {path} of {task} would replace {taken[key]}; "
                    "write to another folder, or rename one"
                )
            check_replaceable(stamps, path, role)
            taken[key] = f"a result of {task}"


def _key(path: Path) -> str:
    """Return the same text for paths that some file system would take to be one."""
    return unicodedata.normalize("NFC", path.as_posix()).casefold()
