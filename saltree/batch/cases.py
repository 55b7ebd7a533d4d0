"""The cases of a comparison: each example of a data set, with its map from each method."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from saltree._internal.arrays import sample
from saltree._internal.messages import cause
from saltree._internal.types import Floats
from saltree.batch.methods import Makers, printable
from saltree.datasets import Dataset, Example
from saltree.datasets.dataset import folders_of, with_maps
from saltree.datasets.find import Found
from saltree.errors import DatasetError, ImageError, OptionError
from saltree.graph import Hierarchy
from saltree.image import ImageLike, to_bytes
from saltree.image.masks import read_map
from saltree.image.masks.maps import may_be_swapped
from saltree.io.sources import is_graph_file

_PAIRS_COMPARED = 12


class Case(NamedTuple):
    """One example, and by method those of its maps that are files."""

    example: Example
    files: dict[str, Path]

    @property
    def name(self) -> str:
        return printable(self.example.name)

    def __str__(self) -> str:
        return str(self.example)

    def maps(self, makers: Makers) -> Iterator[ImageLike]:
        source = self.example.read_image() if len(self.files) < len(makers) else None
        for name, make in makers.items():
            yield self.files[name] if isinstance(make, Found) else _computed(name, make, source)


def _computed(name: str, make: Callable[[Any], ImageLike], source: Any) -> Floats:
    """Return a method's map as if it was saved in 8 bits."""
    is_graph = isinstance(source, Hierarchy)
    shape = source.image_shape if is_graph else source.shape[:2]
    try:
        own = (source if is_graph else source.for_user()).copy()  # a function may change it
        saliency = to_bytes(read_map(make(own))) / 255
        if saliency.shape != shape:
            raise ImageError(f"the map has shape {saliency.shape}; its image, {shape}")
    except OptionError:
        raise
    except Exception as error:  # the user's function can raise anything
        raise DatasetError(f"{name}: {cause(error)}") from error
    return saliency


class Trial(NamedTuple):
    """The methods on one data set, and the folders that they read."""

    makers: Makers
    cases: list[Case]
    folders: list[Path]


def trial_of(data: Dataset, makers: Makers, partial: bool, segments: bool) -> Trial:
    """Pair the files, and refuse before the long work what could not be scored."""
    folders = [each for each in makers.values() if isinstance(each, Found)]
    if len(folders) < len(makers) and data[0].image is None:
        raise OptionError("models and functions need the pictures: pass images=")
    if len(folders) == len(makers) and data[0].layers:
        raise OptionError("layers= is for models and functions among the methods")
    if segments and any(each.image is None or is_graph_file(each.image) for each in data):
        raise OptionError("segments need the pictures themselves: pass images=")
    cases = [Case(*each) for each in with_maps(data, makers, partial)]
    if folders:
        _refuse_swap(cases, folders[-1].root)
    return Trial(makers, cases, folders_of(data) + [each.root for each in folders])


def _refuse_swap(cases: Sequence[Case], folder: Path) -> None:
    """Catch maps in the place of masks, even if each is crisp enough to pass for a mask.

    `folder` is the last of maps, which stands beside the masks among a command's arguments.
    """
    reader, swapped = cases[0].example.mask_reader, 0
    if reader.object_values or reader.convention:
        return
    compared = sample(cases, _PAIRS_COMPARED)
    for example, files in compared:
        with suppress(ImageError):  # it is named when its turn comes
            swapped += may_be_swapped([*files.values()][-1], str(example.mask))
    if swapped > len(compared) / 2:
        raise DatasetError(
            f"the masks have shaded areas and the maps in {folder} have none, so the arguments "
            'may be swapped; if the masks are mattes, pass object_values="129-255"'
        )
