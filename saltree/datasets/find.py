"""Finding pictures, saved graphs, masks and layers in folders, and naming them."""

import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePath, PureWindowsPath

from saltree._internal.files import PathLike, files_by_folder, files_with_suffix
from saltree._internal.messages import listing
from saltree._internal.outputs import without_own_results
from saltree.datasets.coco import Annotations, read_coco
from saltree.errors import DatasetError
from saltree.image.decode.formats import has_picture_suffix, holds_picture
from saltree.image.decode.npy import NPY, holds_channels
from saltree.io.archive import SUFFIX

#: A folder, a file, or a list of files.
Files = PathLike | Iterable[PathLike]


@dataclass(frozen=True)
class Found:
    """Some files, each with its path below their common folder, without suffix."""

    root: Path
    names: dict[Path, str]
    is_list: bool = False
    #: The pictures of a COCO file, which stand for files in a folder of that file's name.
    annotations: dict[Path, Annotations] = field(default_factory=dict)


def find_inputs(source: Files) -> Found:
    """Find pictures and saved graphs."""
    return find(source, lambda folder: inputs_and_others(folder)[0])


def find_maps(source: Files) -> Found:
    """Find maps or masks: pictures, and the arrays that have no picture of their name."""
    return find(source, lambda folder: _one_per_name(*_pictures_and_arrays(folder)))


def find_masks(source: Files, pictures: Mapping[Path, str]) -> Found:
    """Find masks, or else the entries of a COCO file, which take the names of their `pictures`."""
    if not isinstance(source, str | os.PathLike) or Path(source).suffix.lower() != ".json":
        return find_maps(source)
    root, entries = Path(source), read_coco(source)
    if not entries:
        raise DatasetError(f"{root} lists no pictures")
    parts = [_parts(PureWindowsPath(each.file_name)) for each in entries]  # either kind of slash
    shared = len(os.path.commonprefix([each[:-1] for each in parts]))  # noqa: RUF071 (tuples)
    paths = [root / "/".join(each[shared:]).lstrip("/") for each in parts]
    refuse([path for path, n in Counter(paths).items() if n > 1], "more than one entry")
    names = {path: path.relative_to(root).as_posix() for path in paths}
    names |= _by_endings(dict(zip(paths, parts, strict=True)), pictures)
    return Found(root, names, annotations=dict(zip(paths, entries, strict=True)))


def _parts(path: PurePath) -> tuple[str, ...]:
    return tuple(pairing_name(path).split("/"))


def _by_endings(
    entries: Mapping[Path, tuple[str, ...]], pictures: Mapping[Path, str]
) -> dict[Path, str]:
    """Name each entry as the picture with which it shares the longest end of their paths."""
    left = dict(entries), {path: _parts(path.absolute()) for path in pictures}
    names = {}
    for length in range(max(map(len, entries.values())), 0, -1):
        groups: dict[tuple[str, ...], tuple[list[Path], list[Path]]] = defaultdict(lambda: ([], []))
        for side, paths in enumerate(left):
            for path, parts in paths.items():
                if len(parts) >= length:
                    groups[parts[-length:]][side].append(path)
        for own, others in filter(all, groups.values()):
            if len(own) > 1 or len({pictures[path] for path in others}) > 1:
                raise DatasetError(f"the names pair in more than one way: {listing(own + others)}")
            names[own[0]] = pictures[others[0]]
            del left[0][own[0]], left[1][others[0]]
    return names


def find_layers(source: Files) -> Found:
    """Find the files of one layer. A picture of an array's name is only its preview."""
    return find(source, lambda folder: _one_per_name(*_pictures_and_arrays(folder)[::-1]))


def find(source: Files, search: Callable[[Path], Iterable[Path]]) -> Found:
    """Name a file, a list of files, or those that `search` finds in a folder."""
    if isinstance(source, str | os.PathLike):
        root = Path(source)
        if root.is_file():
            return Found(root, {root: pairing_name(Path(root.name))})
        if not root.is_dir():
            raise DatasetError(f"{root} is not a folder")
        found = Found(root, {path: pairing_name(path.relative_to(root)) for path in search(root)})
        if not found.names:
            raise DatasetError(f"{root} holds no pictures")
    else:
        found = _listed(list(source))
    counts = Counter(found.names.values())
    twins = [path for path, name in found.names.items() if counts[name] > 1]
    refuse(twins, "names that differ only in suffix")
    return found


def _listed(paths: list[PathLike]) -> Found:
    if not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
        raise DatasetError(
            f"expected a folder, or the paths of one or more files; got {paths!r:.60}"
        )
    whole = {Path(path): Path(os.path.abspath(path)) for path in paths}  # noqa: PTH100 (keeps links)
    refuse([path for path in whole if not path.is_file()], "no such file")
    root = Path(os.path.commonpath([path.parent for path in whole.values()]))
    return Found(root, {path: pairing_name(whole[path].relative_to(root)) for path in whole}, True)


def pairing_name(relative: PurePath) -> str:
    return unicodedata.normalize("NFC", relative.with_suffix("").as_posix())


def refuse(paths: list[Path], cause: str) -> None:
    if paths:
        raise DatasetError(f"{cause} for {len(paths)} file(s): {listing(paths)}")


def inputs_and_others(folder: Path, skip: Iterable[Path] = ()) -> tuple[list[Path], list[Path]]:
    """Return a folder's pictures and saved graphs, and its other files or saltree's results."""
    inputs, others = _sort_out(folder, skip)
    kept = without_own_results(inputs)
    return kept, others + sorted(set(inputs) - set(kept))


def _sort_out(folder: Path, skip: Iterable[Path] = ()) -> tuple[list[Path], list[Path]]:
    inputs: list[Path] = []
    others: list[Path] = []
    for paths in files_by_folder(folder, skip):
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


def _pictures_and_arrays(folder: Path) -> tuple[list[Path], list[Path]]:
    pictures = [path for path in _sort_out(folder)[0] if path.suffix.lower() not in (SUFFIX, NPY)]
    return pictures, files_with_suffix(folder, NPY)


def _one_per_name(preferred: list[Path], others: list[Path]) -> list[Path]:
    names = {path.with_suffix("") for path in preferred}
    return preferred + [path for path in others if path.with_suffix("") not in names]
