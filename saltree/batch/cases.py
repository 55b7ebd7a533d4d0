"""The files of one image of a comparison, and each method's map of it."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from saltree._internal.messages import cause
from saltree.errors import DatasetError, ImageError, OptionError
from saltree.graph import Hierarchy
from saltree.image import ImageLike, Picture, to_bytes
from saltree.image.masks import MaskReader, MaskValues, read_map
from saltree.image.masks.mask import sample
from saltree.image.masks.planes import DARK
from saltree.image.masks.rules import CUT, Values
from saltree.io.layer_folders import LayerFolders, source_readers
from saltree.io.pairing import Found, partners
from saltree.io.sources import SourceReader

#: Each method's function from image to map, or its maps in files.
Makers = Mapping[str, Callable[[Any], ImageLike] | Found]

_PAIRS_COMPARED = 12
_MOST_SHADING = 0.005


@dataclass(frozen=True)
class Case:
    """One mask, with its picture or saved graph, and the maps of it that are files."""

    name: str
    mask: Path
    image: Path | None
    files: dict[str, Path]
    reader: MaskReader
    read: SourceReader

    def __str__(self) -> str:
        return str(self.image or self.mask)

    def maps(self, makers: Makers) -> Iterator[ImageLike]:
        source = self.read(self.image) if self.image and len(self.files) < len(makers) else None
        for name, make in makers.items():
            yield self.files[name] if isinstance(make, Found) else _computed(name, make, source)


def _computed(name: str, make: Callable[[Any], ImageLike], source: Any) -> ImageLike:
    try:
        levels = to_bytes(read_map(make(_own_copy(source))))
        shape = source.image_shape if isinstance(source, Hierarchy) else source.shape[:2]
        if levels.shape != shape:
            raise ImageError(f"the map has shape {levels.shape}; its image, {shape}")
    except OptionError:
        raise
    except Exception as error:  # the user's function can raise anything
        raise DatasetError(f"{name}: {cause(error)}") from error
    return levels / 255


def find_cases(
    pictures: Found | None,
    truths: Found,
    makers: Makers,
    *,
    partial: bool,
    object_values: MaskValues = None,
    ignore_values: MaskValues = None,
    layers: LayerFolders | None = None,
    transparency: bool | None = None,
) -> list[Case]:
    """Pair the files. With `partial`, only for the masks that the first method covers."""
    folders = {name: each for name, each in makers.items() if isinstance(each, Found)}
    wanted = truths.names
    if pictures is None and len(folders) < len(makers):
        raise OptionError("models and functions need the pictures: pass images=")
    for name in list(makers)[: 1 if partial else None]:
        covered = partners(folders.get(name, pictures or truths).names, truths, "mask").values()
        wanted = {mask: truths.names[mask] for mask in covered} if partial else wanted
    maps = {name: partners(wanted, folder, "map") for name, folder in folders.items()}
    sources = {} if pictures is None else partners(wanted, pictures, "image")
    if layers and len(folders) == len(makers):
        raise OptionError("layers= is for models and functions among the methods")
    names = {path: pictures.names[path] for path in sources.values()} if pictures else {}
    readers = source_readers(names, layers, transparency)
    reader = MaskReader.of(object_values, ignore_values).for_files(list(truths.names))
    if reader.object_values is None and reader.convention is None and maps:
        last = list(maps)[-1]  # the folder that stands beside the masks among the arguments
        _refuse_swap(maps[last], folders[last].root, truths.root)
    return [
        Case(
            printable(name),
            mask,
            sources.get(mask),
            {key: maps[key][mask] for key in maps},
            reader,
            readers[sources[mask]] if sources else SourceReader(),
        )
        for mask, name in wanted.items()
    ]


def _refuse_swap(maps: Mapping[Path, Path], map_folder: Path, mask_folder: Path) -> None:
    """Catch maps in the place of masks, even if each is crisp enough to pass for a mask."""
    pairs, swapped = sample(list(maps.items()), _PAIRS_COMPARED), 0
    for mask, saliency in pairs:
        with suppress(ImageError):  # it is named when its turn comes
            swapped += _is_shaded(mask, _MOST_SHADING) and not _is_shaded(
                saliency, _MOST_SHADING / 10
            )
    if swapped > len(pairs) / 2:
        raise DatasetError(
            f"the masks in {mask_folder} have shaded areas and the maps in {map_folder} have none: "
            "the arguments may be swapped; if not, say what the masks mean with object_values="
        )


def _is_shaded(path: Path, share: float) -> bool:
    values = Values(to_bytes(read_map(path)))
    return values.top > CUT and values.is_shaded(share, darkest=DARK)


def printable(name: str) -> str:
    return os.fsencode(name).decode(errors="backslashreplace")


def _own_copy(source: Picture | Hierarchy) -> Any:
    """Return a method's input, which it may change."""
    return (source.for_user() if isinstance(source, Picture) else source).copy()
