"""Finding pictures and saved graphs in folders."""

import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from saltree._internal.outputs import without_own_results
from saltree.image.decode.formats import has_picture_suffix, holds_picture
from saltree.image.decode.npy import NPY, holds_channels
from saltree.io.archive import SUFFIX

_HIDDEN_ON_WINDOWS = ("Thumbs.db", "desktop.ini")


def find_files(folder: Path, suffixes: Collection[str] | None = None) -> Iterator[Path]:
    """Yield the pictures, or the files with these suffixes, in a folder and below it, in order."""
    if suffixes is not None:
        paths = (path for paths in _files_by_folder(folder, ()) for path in paths)
        return (path for path in paths if path.suffix.lower() in suffixes)
    return (path for path in _sort_out(folder, ())[0] if path.suffix.lower() not in (SUFFIX, NPY))


def maps_in(folder: Path) -> list[Path]:
    """Return the pictures, and the arrays that have no picture of their name."""
    return _one_of_each_name(find_files(folder), find_files(folder, [NPY]))


def layers_in(folder: Path) -> list[Path]:
    """Return the arrays and pictures. A picture of an array's name is only its preview."""
    return _one_of_each_name(find_files(folder, [NPY]), find_files(folder))


def _one_of_each_name(preferred: Iterable[Path], others: Iterable[Path]) -> list[Path]:
    paths = list(preferred)
    names = {path.with_suffix("") for path in paths}
    return paths + [path for path in others if path.with_suffix("") not in names]


def inputs_in(folder: Path) -> list[Path]:
    """Return the pictures and saved graphs, without saltree's own results."""
    return inputs_and_others(folder)[0]


def inputs_and_others(folder: Path, skip: Iterable[Path] = ()) -> tuple[list[Path], list[Path]]:
    """Return `inputs_in` a folder, and its other files."""
    inputs, others = _sort_out(folder, skip)
    kept = without_own_results(inputs)
    return kept, others + sorted(set(inputs) - set(kept))


def _sort_out(folder: Path, skip: Iterable[Path]) -> tuple[list[Path], list[Path]]:
    inputs: list[Path] = []
    others: list[Path] = []
    for paths in _files_by_folder(folder, skip):
        known = {p for p in paths if p.suffix.lower() == SUFFIX or has_picture_suffix(p)}
        # A file that goes with a picture, such as a.dng or a.jpg.bak with a.jpg, is not another.
        names = {name for path in known for name in (path.stem, path.name)}
        for path in paths:
            is_companion = path.stem in names or path.name.rstrip("~") in names
            is_input = path in known or (
                not is_companion and (holds_channels(path) or holds_picture(path))
            )
            (inputs if is_input else others).append(path)
    return inputs, others


def _files_by_folder(folder: Path, skip: Iterable[Path]) -> Iterator[list[Path]]:
    """Yield the files of a folder and of each one below it, in order, but no hidden ones."""

    def refuse(error: OSError) -> None:
        raise error

    seen = {path.resolve() for path in skip}
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        seen.add(Path(parent).resolve())
        folders[:] = sorted(
            name
            for name in folders
            if not name.startswith(".") and Path(parent, name).resolve() not in seen
        )
        visible = (n for n in names if not n.startswith(".") and n not in _HIDDEN_ON_WINDOWS)
        yield [Path(parent, name) for name in sorted(visible)]
