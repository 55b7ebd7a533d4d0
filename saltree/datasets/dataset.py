"""A data set: pictures paired with true masks and layers, and how to read them."""

from __future__ import annotations

import copy
import inspect
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, TypeVar, overload

from saltree._internal.arrays import sample
from saltree._internal.messages import listing
from saltree._internal.options import check_count, check_flag, check_share
from saltree.datasets.coco import Annotations
from saltree.datasets.find import Files, Found, find_inputs, find_masks, refuse
from saltree.datasets.pair import LayerFolders, layer_files, layer_paths, match_names, partners
from saltree.errors import DatasetError, OptionError
from saltree.graph import Hierarchy
from saltree.image import LayerSource, Picture
from saltree.image.masks import LabelImage, Mask, MaskValues
from saltree.image.masks.labels import read_labels
from saltree.image.masks.mask import MaskReader
from saltree.io.sources import read_source

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Example:
    """One picture of a `Dataset`, with its files. It is small and picklable, so workers take it.

    Parameters
    ----------
    name : str
        The path of its mask, or else of its picture, within the folder and without suffix.
    image, mask : Path or None
        The picture or saved graph, and its true mask.
    layers : dict of LayerSource
        The file of each layer.
    transparency : bool, optional
        As in `Dataset`.
    mask_reader : callable, optional
        What reads the masks of its folder.
    annotations : Annotations, optional
        Its objects, if the masks are a COCO file. Then `mask` only names them, and is no file.

    Examples
    --------
    >>> print(Example("a", Path("a.jpg"), Path("a.png")))
    a.jpg
    """

    name: str
    image: Path | None
    mask: Path | None = None
    layers: Mapping[str, LayerSource] = field(default_factory=dict)
    transparency: bool | None = None
    mask_reader: MaskReader = field(default=MaskReader(), repr=False)
    annotations: Annotations | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        check_flag("transparency", self.transparency, optional=True)

    def read_image(self) -> Picture | Hierarchy:
        """Read the picture or the saved graph.

        Returns
        -------
        Picture or Hierarchy
            With its layers.
        """
        if self.image is None:
            raise OptionError(f"the mask {self.mask} has no picture: pass images=")
        return read_source(self.image, self.layers, self.transparency)

    def read_mask(self) -> Mask:
        """Read the true mask, as the options of its data set and the rest of its folder say.

        Returns
        -------
        Mask
            The object, and the pixels that count.
        """
        reader = self.mask_reader
        if self.annotations is None:
            return reader(self._mask_file())
        objects = reader.numbers(reader.object_values, self.annotations.names) or None
        ignored = reader.numbers(reader.ignore_values, self.annotations.names)
        return self.annotations.mask(objects, ignored)

    def read_labels(self, instances: bool = False) -> LabelImage:
        """Read the true mask as classes or instances, without the data set's `ignore_values`.

        Parameters
        ----------
        instances : bool
            Number the objects of a COCO file, in place of their classes, and keep the numbers of
            any other file. By default, one name has one number in all files of the folder.

        Returns
        -------
        LabelImage
            As from `LabelImage.read` or `Annotations.labels`.
        """
        reader = self.mask_reader
        if reader.object_values is not None:
            raise OptionError("object_values= is for masks of one object, and not for labels")
        if self.annotations is None:
            return read_labels(self._mask_file(), reader, keep_numbers=instances)
        ignored = reader.numbers(reader.ignore_values, self.annotations.names)
        return self.annotations.labels(instances, ignored)

    def _mask_file(self) -> Path:
        if self.mask is None:
            raise OptionError(f"{self.image} has no true mask: pass masks=")
        return self.mask

    def __str__(self) -> str:
        return str(self.image or self.mask)


class Dataset(Sequence[Example]):
    """Pictures paired by name with their true masks and layers, and how to read them.

    It is a sequence of `saltree.datasets.Example`, and a slice of it is a data set too. Every
    function that trains or compares takes one in place of `images` and `masks`, or else makes one
    from those and the keywords below.

    Parameters
    ----------
    images : path, list of paths, or None
        A folder or list of pictures or saved graphs. None will do to score maps that are files.
    masks : path, or list of paths, optional
        Files pair by their path without suffix, and without any prefix or suffix that all names of
        one folder have. Each picture needs its mask, but a list of masks beside a folder of
        pictures chooses among those. Saved graphs that have ``object_share`` train without masks.
        A ``.json`` file in COCO's format chooses the pictures that it lists, too.
    layers : dict, optional
        For each layer's name, a folder or list of files that pair with the pictures as masks do.
        See `saltree.with_layers`.
    transparency : bool, optional
        Whether the last of a picture's two or four channels is alpha. By default its values decide.
    object_values, ignore_values : int, iterable of int or str, optional
        The masks' values for the object, and for pixels that count nowhere. In a COCO file, they
        are the ids or names of categories.
    max_images : int, optional
        Take only so many, spread evenly over the folder.

    Raises
    ------
    DatasetError
        If a file lacks its partner, or a name is ambiguous.

    Examples
    --------
    >>> import tempfile, saltree
    >>> photo = saltree.demo_photo()[::4, ::4]
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     for name in "abc":
    ...         saltree.write_png(f"{folder}/images/{name}.png", photo)
    ...         saltree.write_png(f"{folder}/masks/{name}_gt.png", photo[..., 2] > 128)
    ...     data = saltree.Dataset(f"{folder}/images", f"{folder}/masks")
    ...     data[0].mask.name, data[0].read_mask().objects.shape, len(data[1:])
    ('a_gt.png', (100, 150), 2)
    """

    def __init__(
        self,
        images: Files | None,
        masks: Files | None = None,
        *,
        layers: LayerFolders | None = None,
        transparency: bool | None = None,
        object_values: MaskValues = None,
        ignore_values: MaskValues = None,
        max_images: int | None = None,
    ) -> None:
        pictures = None if images is None else find_inputs(images)
        truths = None if masks is None else find_masks(masks, pictures.names if pictures else {})
        if pictures is None and (truths is None or layers):
            raise OptionError("a data set with layers or without masks needs images=")
        check_count("max_images", max_images, optional=True)
        reader = mask_reader(truths, object_values, ignore_values)
        pairs = _pairs(pictures, truths)
        names = {**(pictures.names if pictures else {}), **(truths.names if truths else {})}
        found = layer_files({image: names[image] for image, _ in pairs if image}, layers)
        entries, examples = truths.annotations if truths else {}, []
        for image, mask in pairs:
            files = image, mask, found.get(image, {})
            name = names[mask or image]
            examples.append(Example(name, *files, transparency, reader, entries.get(mask)))
        self._examples = sample(examples, max_images or len(examples))
        self._pictures, self._truths, self._layer_paths = pictures, truths, layer_paths(layers)
        self._paired = {mask for _, mask in pairs}

    def split(self, share: float) -> tuple[Self, Self]:
        """Hold out a share of the examples, spread evenly, as ``validation=`` does in training.

        Parameters
        ----------
        share : float
            From 0 to 1. At least one example is not held out.

        Returns
        -------
        rest : Dataset
            Those that are not held out.
        held_out : Dataset
            The others. Both keep the order of this one.
        """
        rest, held_out = split(self._examples, share)
        return self._of(rest), self._of(held_out)

    def _of(self, examples: list[Example]) -> Self:
        part = copy.copy(self)
        part._examples = examples
        return part

    @overload
    def __getitem__(self, place: int) -> Example: ...
    @overload
    def __getitem__(self, place: slice) -> Self: ...
    def __getitem__(self, place: int | slice) -> Example | Self:
        return (
            self._of(self._examples[place]) if isinstance(place, slice) else self._examples[place]
        )

    def __len__(self) -> int:
        return len(self._examples)

    def __repr__(self) -> str:
        return f"<Dataset of {len(self)} from {', '.join(map(str, folders_of(self)))}>"


#: The keywords with which the functions that train and compare make a data set.
OPTIONS = tuple(inspect.signature(Dataset).parameters)[2:]


def as_dataset(
    images: Dataset | Files | None, masks: Files | None, options: Mapping[str, Any]
) -> tuple[Dataset, dict[str, Any]]:
    """Return the data set that a function's arguments name, and the options that are left."""
    own = {name: options[name] for name in OPTIONS if options.get(name) is not None}
    others = {name: value for name, value in options.items() if name not in OPTIONS}
    if not isinstance(images, Dataset):
        images = Dataset(images, masks, **own)
    elif masks is not None:
        raise OptionError("a Dataset has its own masks, so pass what follows it by keyword")
    elif own:
        raise OptionError(f"{min(own)}= is an option of the Dataset; give it there")
    if not images:
        raise DatasetError("the Dataset is empty")
    images[0].mask_reader.refuse_doubt()
    return images, others


def _pairs(pictures: Found | None, truths: Found | None) -> list[tuple[Any, Any]]:
    """Return each picture with its mask. None stands for one side that is not given."""
    if pictures is None or truths is None:
        alone = (path for found in (pictures, truths) if found for path in found.names)
        return [(path, None) if pictures else (None, path) for path in alone]
    if truths.is_list and not pictures.is_list:
        return [(image, mask) for mask, image in partners(truths.names, pictures, "image").items()]
    wanted = pictures.names
    if truths.annotations and not pictures.is_list:
        listed = match_names(set(wanted.values()), set(truths.names.values()))
        wanted = {path: name for path, name in wanted.items() if name in listed} or wanted
    return list(partners(wanted, truths, "mask").items())


def mask_reader(
    masks: Found | None, object_values: MaskValues = None, ignore_values: MaskValues = None
) -> MaskReader:
    """Return the reader for all the masks of a folder, whichever of them are used."""
    if masks is None and (object_values is not None or ignore_values is not None):
        raise OptionError("object_values= and ignore_values= need masks=")
    reader = MaskReader.of(object_values, ignore_values)
    if masks is None or not masks.annotations:
        return reader if masks is None else reader.for_files(list(masks.names))
    categories = next(iter(masks.annotations.values())).names
    reader.numbers(reader.ignore_values, categories)  # refuses an unknown name
    objects = reader.numbers(reader.object_values, categories)
    if objects and categories.keys().isdisjoint(objects):
        known = listing(f"{number} ({name})" for number, name in categories.items())
        raise DatasetError(f"{masks.root} has no category of object_values=, but {known}")
    return reader


def with_maps(
    data: Dataset, methods: Mapping[str, object], partial: bool
) -> list[tuple[Example, dict[str, Path]]]:
    """Return each example with its map from each method that is `Found`.

    No mask or map may be left over. But with `partial`, the masks count only that the first method
    covers, by its maps or else by the pictures.
    """
    truths, folders = data._truths, {k: v for k, v in methods.items() if isinstance(v, Found)}
    if truths is None:
        raise OptionError("there is nothing to score against: pass masks=")
    first = next(iter(methods.values()))
    wanted = set(truths.names)
    if partial and isinstance(first, Found):
        wanted = set(partners(first.names, truths, "mask").values())
    elif partial:
        wanted = data._paired
    elif not truths.is_list:
        for folder in folders.values():
            partners(folder.names, truths, "mask")
    if data._pictures and not (data._pictures.is_list and not truths.is_list):
        refuse(sorted(wanted - data._paired), f"no image in {data._pictures.root}")
    examples = {each.mask: each for each in data if each.mask and each.mask in wanted}
    names = {mask: each.name for mask, each in examples.items()}
    maps = {method: partners(names, folder, "map") for method, folder in folders.items()}
    return [(each, {k: own[mask] for k, own in maps.items()}) for mask, each in examples.items()]


def folders_of(data: Dataset) -> list[Path]:
    """Return the folders or files that a data set is found in."""
    return [each.root for each in (data._pictures, data._truths) if each] + data._layer_paths


def split(items: Sequence[T], share: float) -> tuple[list[T], list[T]]:
    """Hold out a share of the items, evenly spread, and leave at least one."""
    check_share("validation", share)
    count = min(math.ceil(share * len(items)), len(items) - 1)
    held = {(2 * k + 1) * len(items) // (2 * count) for k in range(count)}
    return [each for k, each in enumerate(items) if k not in held], [items[k] for k in sorted(held)]
