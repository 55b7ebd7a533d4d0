"""Finding pictures and saved graphs in folders, and pairing them by name."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from saltree._files import PathLike
from saltree.errors import DatasetError
from saltree.io.archive import SUFFIX
from saltree.parallel import listing

# Formats that need a Pillow plugin are listed too, so that they fail by name and are not missed.
PICTURES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".jfif", ".jp2", ".jpe", ".jpeg", ".jpg"}
    | {".jxl", ".pbm", ".pgm", ".png", ".pnm", ".ppm", ".tga", ".tif", ".tiff", ".webp"}
)
PICTURES_AND_GRAPHS = PICTURES | {SUFFIX}


class Pair(NamedTuple):
    """A picture or saved graph, and the mask of the same name."""

    image: Path
    mask: Path

    def __str__(self) -> str:
        return str(self.image)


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


def pairing_name(relative: Path) -> str:
    return unicodedata.normalize("NFC", relative.with_suffix("").as_posix())


def by_name(source: PathLike, suffixes: Collection[str] = PICTURES) -> dict[str, Path]:
    """Return the files of a folder, or one file, by their path without suffix."""
    root = Path(source)
    if root.is_file():
        return {pairing_name(Path(root.name)): root}
    if not root.is_dir():
        raise DatasetError(f"{root} is not a folder")
    groups = defaultdict(list)
    for path in find_files(root, suffixes):
        groups[pairing_name(path.relative_to(root))].append(path)
    if not groups:
        raise DatasetError(f"{root} holds no pictures")
    twins = [path for paths in groups.values() if len(paths) > 1 for path in paths]
    _refuse(twins, "names that differ only in suffix")
    return {name: paths[0] for name, paths in groups.items()}


def partners(
    names: Mapping[Path, str], source: PathLike, noun: str, suffixes: Collection[str] = PICTURES
) -> dict[Path, Path]:
    """Return for each file the one of its name in `source`. One file is the partner of one.

    Raises
    ------
    DatasetError
        If a file lacks its partner, or a name is ambiguous.
    """
    if len(names) == 1 and Path(source).is_file():
        return dict.fromkeys(names, Path(source))
    found = by_name(source, suffixes)
    _refuse([path for path, name in names.items() if name not in found], f"no {noun} in {source}")
    return {path: found[name] for path, name in names.items()}


def names_in(source: PathLike, suffixes: Collection[str] = PICTURES) -> dict[Path, str]:
    return {path: name for name, path in by_name(source, suffixes).items()}


def pair_with_masks(images: PathLike, masks: PathLike) -> list[Pair]:
    """Pair each picture or saved graph with the mask that has its path without suffix.

    Raises
    ------
    DatasetError
        If a mask is missing, or a name is ambiguous.
    """
    found = partners(names_in(images, PICTURES_AND_GRAPHS), masks, "mask")
    return [Pair(image, mask) for image, mask in found.items()]


def _refuse(paths: list[Path], cause: str) -> None:
    if paths:
        raise DatasetError(f"{cause} for {len(paths)} file(s): {listing(paths)}")
