"""Finding pictures and saved graphs in folders."""

import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from saltree.io.archive import SUFFIX
from saltree.io.stamps import without_own_results

# Formats that need a Pillow plugin are listed too, so that they fail by name and are not missed.
PICTURES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".jfif", ".jp2", ".jpe", ".jpeg", ".jpg"}
    | {".jxl", ".pbm", ".pgm", ".png", ".pnm", ".ppm", ".tga", ".tif", ".tiff", ".webp"}
)


def find_files(
    folder: Path, suffixes: Collection[str] = PICTURES, skip: Iterable[Path] = ()
) -> Iterator[Path]:
    """Yield the files in a folder and below it, in order, but no hidden ones."""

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
        for name in sorted(names):
            if not name.startswith(".") and Path(name).suffix.lower() in suffixes:
                yield Path(parent, name)


def inputs_in(folder: Path, skip: Iterable[Path] = ()) -> list[Path]:
    return without_own_results(list(find_files(folder, PICTURES | {SUFFIX}, skip)))
