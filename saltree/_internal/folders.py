"""Walking through folders."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

_HIDDEN_ON_WINDOWS = ("Thumbs.db", "desktop.ini")


def files_with_suffix(folder: Path, suffix: str) -> list[Path]:
    """Return those in a folder and below it, in order."""
    paths = (path for paths in files_by_folder(folder) for path in paths)
    return [path for path in paths if path.suffix.lower() == suffix]


def files_by_folder(folder: Path, skip: Iterable[Path] = ()) -> Iterator[list[Path]]:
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
