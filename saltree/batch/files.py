"""Finding pictures in folders, and pairing them by name."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from saltree._files import PathLike
from saltree.errors import DatasetError

# Formats that need a Pillow plugin are listed too, so that they fail by name and are not missed.
PICTURE_SUFFIXES = {
    *(".avif", ".bmp", ".gif", ".heic", ".heif", ".jfif", ".jp2", ".jpe", ".jpeg", ".jpg"),
    *(".jxl", ".pbm", ".pgm", ".png", ".pnm", ".ppm", ".tga", ".tif", ".tiff", ".webp"),
}


class Pair(NamedTuple):
    """A picture or map, and the mask of the same name."""

    image: Path
    mask: Path

    def __str__(self) -> str:
        return str(self.image)


def find_pictures(folder: Path, skip: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield the pictures in a folder and below it, in order, but no hidden ones."""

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
            if not name.startswith(".") and Path(name).suffix.lower() in PICTURE_SUFFIXES:
                yield Path(parent, name)


def name_key(path: Path) -> str:
    """Return the same text for paths that some file system would take to be one."""
    return unicodedata.normalize("NFC", path.as_posix()).casefold()


def pair_with_masks(
    images: PathLike, masks: PathLike, *, partial: bool = False, noun: str = "image"
) -> list[Pair]:
    """Pair two folders by path without suffix, or two files.

    Parameters
    ----------
    partial : bool
        Allow masks that have no image.

    Raises
    ------
    DatasetError
        If a file lacks its partner, or a name is ambiguous.
    """
    if Path(images).is_file() and Path(masks).is_file():
        return [Pair(Path(images), Path(masks))]
    found, truths = _by_name(Path(images)), _by_name(Path(masks))
    _refuse([path for name, path in found.items() if name not in truths], f"no mask in {masks}")
    if not partial:
        _refuse(
            [path for name, path in truths.items() if name not in found], f"no {noun} in {images}"
        )
    return [Pair(path, truths[name]) for name, path in found.items()]


def _by_name(folder: Path) -> dict[str, Path]:
    if not folder.is_dir():
        raise DatasetError(f"{folder} is not a folder")
    groups = defaultdict(list)
    for path in find_pictures(folder):
        name = path.relative_to(folder).with_suffix("").as_posix()
        groups[unicodedata.normalize("NFC", name)].append(path)
    if not groups:
        raise DatasetError(f"{folder} holds no pictures")
    twins = [path for paths in groups.values() if len(paths) > 1 for path in paths]
    _refuse(twins, "names that differ only in suffix")
    return {name: paths[0] for name, paths in groups.items()}


def _refuse(paths: list[Path], cause: str) -> None:
    if paths:
        raise DatasetError(f"{cause} for {len(paths)} file(s): {listing(paths)}")


def listing(items: Iterable[object], most: int = 5) -> str:
    names = [str(item) for item in items]
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
