"""The files of one image of a comparison, and each method's map of it."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from saltree._internal.files import PathLike, cause
from saltree.errors import DatasetError, ImageError, OptionError
from saltree.graph import Hierarchy
from saltree.image import ImageLike, read_gray, to_bytes
from saltree.io.pairing import find_inputs, find_pictures, partners
from saltree.io.sources import read_source

#: Each method's function from image to map, or its folder of maps.
Makers = Mapping[str, Callable[[Any], ImageLike] | Path]


@dataclass(frozen=True)
class Case:
    """One mask, with its picture or saved graph, and the maps of it that are files."""

    name: str
    mask: Path
    image: Path | None
    files: dict[str, Path]

    def __str__(self) -> str:
        return str(self.image or self.mask)

    def maps(self, makers: Makers) -> Iterator[ImageLike]:
        source = read_source(self.image) if self.image and len(self.files) < len(makers) else None
        for name, make in makers.items():
            yield self.files[name] if isinstance(make, Path) else _computed(name, make, source)


def _computed(name: str, make: Callable[[Any], ImageLike], source: Any) -> ImageLike:
    try:
        levels = to_bytes(read_gray(make(source.copy())))  # a function may change its input
        shape = source.image_shape if isinstance(source, Hierarchy) else source.shape[:2]
        if levels.shape != shape:
            raise ImageError(f"the map has shape {levels.shape}; its image, {shape}")
    except OptionError:
        raise
    except Exception as error:  # the user's function can raise anything
        raise DatasetError(f"{name}: {cause(error)}") from error
    return levels


def find_cases(
    images: PathLike | None, masks: PathLike, makers: Makers, *, partial: bool
) -> list[Case]:
    """Pair the files. With `partial`, only for the masks that the first method covers."""
    truths, pictures = find_pictures(masks), find_inputs(images) if images else None
    folders = {name: find_pictures(each) for name, each in makers.items() if isinstance(each, Path)}
    wanted = truths.names
    if pictures is None and len(folders) < len(makers):
        raise OptionError("models and functions need the images: pass --images")
    for name in list(makers)[: 1 if partial else None]:
        covered = partners(folders.get(name, pictures or truths).names, truths, "mask").values()
        wanted = {mask: truths.names[mask] for mask in covered} if partial else wanted
    maps = {name: partners(wanted, folder, "map") for name, folder in folders.items()}
    sources = {} if pictures is None else partners(wanted, pictures, "image")
    return [
        Case(printable(name), mask, sources.get(mask), {key: maps[key][mask] for key in maps})
        for mask, name in wanted.items()
    ]


def printable(name: str) -> str:
    return os.fsencode(name).decode(errors="backslashreplace")
