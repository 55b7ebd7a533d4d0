"""Pairing the files of two folders by name."""

from __future__ import annotations

import os
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from saltree._internal.files import PathLike
from saltree._internal.messages import listing
from saltree.errors import DatasetError
from saltree.image.masks import MaskReader, MaskValues
from saltree.io.affixes import match_names
from saltree.io.folders import inputs_in, layers_in, maps_in

#: A folder, a file, or a list of files.
Files = PathLike | Iterable[PathLike]


class Pair(NamedTuple):
    """A picture or saved graph, and the mask of the same name.

    Parameters
    ----------
    image : Path
        The picture or saved graph.
    mask : Path or None
        Its true mask. For training, a graph that has ``object_share`` needs none.

    Examples
    --------
    >>> print(Pair(Path("a.jpg"), Path("a.png")))
    a.jpg
    """

    image: Path
    mask: Path | None

    def __str__(self) -> str:
        return str(self.image)


def pairing_name(relative: Path) -> str:
    return unicodedata.normalize("NFC", relative.with_suffix("").as_posix())


class Found(NamedTuple):
    """Some files, each with its path below their common folder, without suffix."""

    root: Path
    names: dict[Path, str]


def find_pictures(source: Files) -> Found:
    """Find maps or masks."""
    return _found(source, maps_in)


def find_inputs(source: Files) -> Found:
    """Find pictures and saved graphs."""
    return _found(source, inputs_in)


def find_layers(source: Files) -> Found:
    """Find the files of one layer."""
    return _found(source, layers_in)


def _found(source: Files, search: Callable[[Path], Iterable[Path]]) -> Found:
    if isinstance(source, str | os.PathLike):
        root = Path(source)
        if root.is_file():
            return Found(root, {root: pairing_name(Path(root.name))})
        if not root.is_dir():
            raise DatasetError(f"{root} is not a folder")
        names = {path: pairing_name(path.relative_to(root)) for path in search(root)}
        if not names:
            raise DatasetError(f"{root} holds no pictures")
    else:
        paths = list(source)
        if not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
            raise DatasetError(
                f"expected a folder, or the paths of one or more files; got {paths!r:.60}"
            )
        whole = {Path(path): Path(os.path.abspath(path)) for path in paths}  # noqa: PTH100 (keeps links)
        _refuse([path for path in whole if not path.is_file()], "no such file")
        root = Path(os.path.commonpath([path.parent for path in whole.values()]))
        names = {path: pairing_name(whole[path].relative_to(root)) for path in whole}
    counts = Counter(names.values())
    _refuse([path for path in names if counts[names[path]] > 1], "names that differ only in suffix")
    return Found(root, names)


def partners(
    names: Mapping[Path, str], others: Found, noun: str, role: str = ""
) -> dict[Path, Path]:
    """Return for each file the one of its name among `others`. One file is the partner of one.

    The names may differ by a prefix or suffix that all files on one side have. `role` is a word
    for what `others` hold, which may be theirs.

    Raises
    ------
    DatasetError
        If a file lacks its partner.
    """
    if len(names) == 1 and others.root.is_file():
        return dict.fromkeys(names, others.root)
    by_name = {name: path for path, name in others.names.items()}
    matched = match_names(set(names.values()), by_name, role)
    _refuse([path for path in names if names[path] not in matched], f"no {noun} in {others.root}")
    return {path: by_name[matched[name]] for path, name in names.items()}


def mask_reader(
    masks: Files, object_values: MaskValues = None, ignore_values: MaskValues = None
) -> MaskReader:
    """Return the reader for the masks of a folder, whichever of them are used."""
    return MaskReader.of(object_values, ignore_values).for_files(list(find_pictures(masks).names))


def pair_with_masks(images: Files, masks: Files) -> list[Pair]:
    """Pair each picture or saved graph with the mask that has its path without suffix.

    The names may differ by a prefix or suffix that all files of one folder have, such as ``_gt``.

    Parameters
    ----------
    images, masks : path, or list of paths
        Folders, files or lists of files.

    Returns
    -------
    list of Pair
        In the order of the pictures' paths.

    Raises
    ------
    DatasetError
        If a mask is missing, or a name is ambiguous.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     for name in ("images/a.jpg", "masks/a_gt.png"):
    ...         Path(folder, name).parent.mkdir()
    ...         Path(folder, name).touch()
    ...     [pair] = pair_with_masks(Path(folder, "images"), Path(folder, "masks"))
    >>> pair.mask.name
    'a_gt.png'
    """
    found = partners(find_inputs(images).names, find_pictures(masks), "mask")
    return [Pair(image, mask) for image, mask in found.items()]


def _refuse(paths: list[Path], cause: str) -> None:
    if paths:
        raise DatasetError(f"{cause} for {len(paths)} file(s): {listing(paths)}")
