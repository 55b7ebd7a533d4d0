"""The one reader and writer of COCO's JSON format. pycocotools draws and packs the masks."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from pycocotools import mask as coco

from saltree._internal.arrays import as_array
from saltree._internal.files import PathLike
from saltree._internal.options import check_flag
from saltree._internal.outputs import check_suffix, write_file
from saltree._internal.types import Array, Bools
from saltree.errors import DatasetError, ImageError, OptionError
from saltree.image.decode.sources import check_size
from saltree.image.masks import LabelImage, Mask
from saltree.image.masks.mask import check_fits
from saltree.image.masks.names import NO_LABEL, backgrounds, enter_label, joined
from saltree.image.outlines import outlines

Shape = tuple[int, int]


@dataclass(frozen=True)
class Annotations:
    """The objects of one picture, as a file in COCO's format has them. They may overlap.

    Parameters
    ----------
    file_name : str
        The picture's name.
    shape : (int, int)
        Its height and width, when it is upright.
    objects : list of dict
        COCO's annotations, each with ``category_id``, ``segmentation``, ``iscrowd`` and any more.
    names : dict of str
        The name of each category.

    Examples
    --------
    >>> masks = np.array([[[1, 1, 1, 0]], [[0, 1, 0, 0]]], bool)
    >>> found = Annotations.of_masks("a.jpg", (1, 4), masks, [4, 7], {4: "table", 7: "cup"})
    >>> found.labels().values.tolist(), found.labels(instances=True).values.tolist()
    ([[4, 7, 4, 0]], [[1, 2, 1, 0]])
    """

    file_name: str
    shape: Shape
    objects: Sequence[Mapping[str, Any]]
    names: Mapping[int, str]

    @staticmethod
    def of_masks(
        file_name: str,
        shape: Shape,
        masks: Iterable[Bools],
        categories: int | Sequence[int] = 1,
        names: Mapping[int, str] | None = None,
        **columns: Sequence[Any],
    ) -> Annotations:
        """Describe masks by the lengths of their runs.

        Parameters
        ----------
        file_name : str
            The picture's name.
        shape : (int, int)
            Its height and width.
        masks : iterable of H x W arrays of bool
            One for each object.
        categories : int, or list of int
            The category of all objects, or of each.
        names : dict of str, optional
            The names of categories. By default there is one, ``{1: "object"}``.
        **columns : list
            Further fields, such as ``score``, with a value for each object that JSON can hold.

        Returns
        -------
        Annotations
            For `write_coco`.
        """
        objects = [_described(as_array(mask), tuple(shape)) for mask in masks]
        ids = [categories] * len(objects) if np.isscalar(categories) else categories
        for key, values in {"category_id": np.asarray(ids, int).tolist(), **columns}.items():
            if len(values) != len(objects):
                raise OptionError(f"there are {len(objects)} masks, and {len(values)} of {key}")
            for each, value in zip(objects, values, strict=True):
                each[key] = value
        names = {1: "object"} if names is None else names
        return Annotations(file_name, (int(shape[0]), int(shape[1])), objects, names)

    @staticmethod
    def of_labels(file_name: str, labels: LabelImage | Array) -> Annotations:
        """Make one object of each class of a label image, but for the background.

        The background is -1, a label of that name, and 0 unless it has another name.

        Parameters
        ----------
        file_name : str
            The picture's name.
        labels : LabelImage, or H x W array of int
            Its labels become the ids of categories.

        Returns
        -------
        Annotations
            For `write_coco`.
        """
        labels = LabelImage.read(labels)
        values, rest = labels.values, [NO_LABEL, *backgrounds({0: "background", **labels.names})]
        names = {number: name for number, name in labels.names.items() if number not in rest}
        ids = np.setdiff1d(values, rest).tolist()
        return Annotations.of_masks(file_name, values.shape, (values == k for k in ids), ids, names)

    def masks(self) -> Iterator[Bools]:
        """Draw the objects, each whole.

        Yields
        ------
        H x W array of bool
            One for each object, in order.

        Raises
        ------
        DatasetError
            If one has no outline, or one that does not fit the picture.
        """
        yield from map(self._drawn, self.objects)

    def mask(
        self, categories: Collection[int] | None = None, ignored: Collection[int] = ()
    ) -> Mask:
        """Draw the objects, crowds included, as one true mask.

        Parameters
        ----------
        categories : list of int, optional
            Those that are the object. By default all are, but for one named "background".
        ignored : list of int, optional
            Those that count nowhere, but for where they overlap the object.

        Returns
        -------
        Mask
            It is empty for a picture without objects.
        """
        objects, unknown = np.zeros((2, *self.shape), bool)
        for each in self.objects:
            if each["category_id"] in ignored:
                unknown |= self._drawn(each)
            elif categories is None or each["category_id"] in categories:
                objects |= self._drawn(each)
        rest = backgrounds(self.names)
        if categories is None and any(each["category_id"] in rest for each in self.objects):
            objects &= self.labels().values != 0
        return Mask(objects, objects | ~unknown)

    def labels(self, instances: bool = False, ignored: Collection[int] = ()) -> LabelImage:
        """Draw the objects as labels on a background of 0, with smaller ones over larger ones.

        Parameters
        ----------
        instances : bool
            Number the objects from 1, and give crowds no label. By default the label is the id of
            the category, or one more in a file that has objects of a category 0. Objects of a
            category named "background" are 0.
        ignored : list of int, optional
            The categories whose objects get no label. 0 is the background, unless it is a category.

        Returns
        -------
        LabelImage
            With the name of each label's category.
        """
        check_flag("instances", instances)
        ids = [each["category_id"] for each in self.objects]
        rest = backgrounds(self.names)
        shift = int(0 in {*self.names, *ids}.difference(rest))
        values = np.full(self.shape, NO_LABEL if 0 in ignored and not shift else 0, np.int32)
        classes = {
            number: 0 if number in rest else number + shift for number in {*self.names, *ids}
        }
        counts = np.cumsum([number not in rest for number in ids]).tolist()
        areas = [np.count_nonzero(mask) for mask in self.masks()]
        # The outline of a table often takes in what stands on it.
        for k in sorted(range(len(ids)), key=lambda k: -areas[k]):
            label = classes[ids[k]] and (counts[k] if instances else classes[ids[k]])
            has_none = ids[k] in ignored or (instances and self.objects[k].get("iscrowd"))
            values[self._drawn(self.objects[k])] = NO_LABEL if has_none else label
        if instances:
            kept = [self.names.get(number, str(number)) for number in ids if number not in rest]
            return LabelImage(values, dict(enumerate(kept, 1)))
        return LabelImage(values, {classes[number]: name for number, name in self.names.items()})

    def _drawn(self, annotation: Mapping[str, Any]) -> Bools:
        with _reading(f"the annotation {annotation.get('id', '')} of {self.file_name}"):
            check_size(*self.shape)
            segmentation = annotation.get("segmentation")
            if not segmentation:
                raise ValueError("it has no segmentation, and a box is no mask")
            draw = _from_runs if isinstance(segmentation, dict) else _from_polygons
            return draw(segmentation, self.shape)


def read_coco(path: PathLike) -> list[Annotations]:
    """Read a file in COCO's format. A `Dataset` also pairs it with its pictures.

    Parameters
    ----------
    path : path
        A JSON file with ``images`` and ``annotations``, which are polygons or run lengths.

    Returns
    -------
    list of Annotations
        One for each picture that it lists, with or without objects.

    Raises
    ------
    DatasetError
        If it is no such file.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_coco(f"{folder}/all.json", [Annotations.of_labels("a.jpg", [[0, 3]])])
    ...     (found,) = read_coco(f"{folder}/all.json")
    >>> found.file_name, found.objects[0]["bbox"]
    ('a.jpg', [1.0, 0.0, 1.0, 1.0])
    """
    with _reading(f"{path} as COCO's JSON"):
        contents = json.loads(Path(path).read_bytes())
        if not isinstance(contents, dict):
            raise ValueError("it has no list of images, as a file of bare results has none")
        by_image: dict[str, list[Any]] = {str(each["id"]): [] for each in contents["images"]}
        if len(by_image) < len(contents["images"]):
            raise ValueError("two images have the same id")
        used = set()
        for each in contents["annotations"]:
            if str(each["image_id"]) not in by_image:
                raise ValueError(f"it has objects of an image {each['image_id']!r} that it lacks")
            each["category_id"] = int(each.get("category_id", 1))
            each["iscrowd"] = int(each.get("iscrowd") or 0)
            if each["category_id"] < 0:
                raise ValueError(f"it has the negative category {each['category_id']}")
            used.add(each["category_id"])
            by_image[str(each["image_id"])].append(each)
        names = {number: str(number) for number in sorted(used)}
        for each in contents.get("categories") or ():
            names[int(each["id"])] = str(each.get("name") or each["id"])
        if 0 not in used:  # some tools list the background, or the whole data set, as category 0
            names.pop(0, None)
        if not all(isinstance(e["file_name"], str) and e["file_name"] for e in contents["images"]):
            raise ValueError("an image has no file_name")
        return [
            Annotations(each["file_name"], (int(each["height"]), int(each["width"])), own, names)
            for each, own in zip(contents["images"], by_image.values(), strict=True)
        ]


def write_coco(
    path: PathLike,
    pictures: Iterable[Annotations],
    *,
    polygons: bool = False,
    overwrite: bool = False,
) -> None:
    """Write one file in COCO's format, in which pictures and objects are numbered from 1.

    Parameters
    ----------
    path : path
        It ends in .json.
    pictures : iterable of Annotations
        Their categories are put together. If these disagree, they are numbered anew by name.
    polygons : bool
        Turn run lengths into polygons along the edges of the same pixels. Crowds, and objects with
        holes, which COCO's polygons cannot have, keep their run lengths.
    overwrite : bool
        Replace any file. By default only an unchanged one of this function is replaced.

    Raises
    ------
    DatasetError
        If any other file is in the way.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_coco(f"{folder}/a.json", [Annotations.of_labels("a.jpg", [[1]])], polygons=True)
    ...     len(read_coco(f"{folder}/a.json")[0].objects[0]["segmentation"][0])
    8
    """
    check_suffix(Path(path), ".json")
    write_file(path, encode_coco(pictures, polygons), "coco", overwrite)


def encode_coco(pictures: Iterable[Annotations], polygons: bool = False) -> bytes:
    check_flag("polygons", polygons)
    pictures, images = list(pictures), []
    names, renumbers = joined([picture.names for picture in pictures])
    objects: list[dict[str, Any]] = []
    for number, picture in enumerate(map(_with_polygons, pictures) if polygons else pictures, 1):
        size = dict(zip(("height", "width"), picture.shape, strict=True))
        images.append({"id": number, "file_name": str(picture.file_name), **size})
        for each in picture.objects:
            category = each["category_id"]
            if renumbers:
                category = enter_label(names, None, picture.names.get(category, str(category)))
            ids = {"id": len(objects) + 1, "image_id": number, "category_id": category}
            objects.append({**each, **ids})
    names = {each["category_id"]: str(each["category_id"]) for each in objects} | names
    contents = {
        "info": {},  # some versions of pycocotools need it
        "images": images,
        "categories": [{"id": number, "name": names[number]} for number in sorted(names)],
        "annotations": objects,
    }
    return json.dumps(contents, default=lambda value: as_array(value).tolist()).encode()


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        why = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise DatasetError(f"cannot read {name}: {why}") from error


def _from_runs(runs: Mapping[str, Any], shape: Shape) -> Bools:
    check_fits(tuple(map(int, runs.get("size", shape))), shape, "its mask")
    counts = runs["counts"]
    # pycocotools leaves the pixels that too few runs miss as they were in memory.
    if isinstance(counts, str):
        mask = coco.decode({"size": shape, "counts": counts})
        if coco.encode(mask)["counts"].decode() == counts:
            return np.asarray(mask, bool)
    elif sum(lengths := [int(each) for each in counts]) == shape[0] * shape[1]:
        packed = coco.frPyObjects({"size": shape, "counts": lengths}, *shape)
        return np.asarray(coco.decode(packed), bool)
    raise ValueError(f"its runs do not add up to {shape[0]} x {shape[1]} pixels")


def _from_polygons(polygons: Sequence[Any], shape: Shape) -> Bools:
    corners = [np.asarray(each, float).ravel() for each in polygons]
    if any(len(each) % 2 for each in corners):
        raise ValueError("its segmentation is no list of polygons [x, y, x, y, ...]")
    if not all((np.abs(each) <= 2 * max(shape)).all() for each in corners):
        raise ValueError(f"it lies far outside the picture of {shape[0]} x {shape[1]} pixels")
    # Tracing leaves specks of one or two points beside an outline. Anything larger is a shape.
    areas = [each.tolist() for each in corners if len(each) >= 6]
    if not areas or any(len(e) == 4 and np.abs(e[2:] - e[:2]).min() > 1 for e in corners):
        raise ValueError("a polygon needs three corners, and two could be a rectangle or a line")
    if max(map(max, areas)) <= 1 and any(x % 1 for each in areas for x in each):
        raise ValueError("its coordinates lie in 0-1; multiply them by the picture's size")
    return np.asarray(coco.decode(coco.merge(coco.frPyObjects(areas, *shape))), bool)


def _described(mask: Array, shape: tuple[int, ...]) -> dict[str, Any]:
    if mask.dtype != bool:
        raise ImageError(f"an object's mask is an array of bool; got {mask.dtype}")
    check_fits(mask.shape, shape)
    runs = coco.encode(np.asfortranarray(mask, np.uint8))
    return {
        "segmentation": {"size": runs["size"], "counts": runs["counts"].decode()},
        "area": int(coco.area(runs)),
        "bbox": coco.toBbox(runs).tolist(),
        "iscrowd": 0,
    }


def _with_polygons(picture: Annotations) -> Annotations:
    objects = []
    for each, mask in zip(picture.objects, picture.masks(), strict=True):
        is_runs = isinstance(each["segmentation"], dict) and not each.get("iscrowd")
        parts = outlines(mask) if is_runs else []
        if parts and all(len(rings) == 1 for rings in parts):
            each = {**each, "segmentation": [ring[:-1].ravel().tolist() for (ring,) in parts]}
        objects.append(each)
    return replace(picture, objects=objects)
