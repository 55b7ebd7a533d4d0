"""Reading labelled pictures: salient masks, COCO's instances and BSDS500's segmentations."""

import json
from abc import ABC, abstractmethod
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from saltree._internal.files import PathLike
from saltree._internal.messages import cause
from saltree._internal.types import Array, Bytes
from saltree.errors import DatasetError
from saltree.image import Picture
from saltree.image.masks import MaskReader, MaskValues
from saltree.io.pairing import Found, find_pictures, mask_reader, pairing_name, partners
from saltree.training.decoder.scenes import IGNORED, Labelled, Scene

_SUPERSAMPLING = 3


@dataclass(frozen=True)
class Source(ABC):
    """A picture and the file of its labels."""

    folder: Path
    image: Path
    labels: Path

    @property
    def name(self) -> str:
        return self.image.relative_to(self.folder).as_posix()

    @property
    def settings(self) -> tuple[Any, ...]:
        """What the scene depends on, besides the contents of the two files."""
        return (self.name,)

    @abstractmethod
    def read(self) -> Scene: ...


@dataclass(frozen=True)
class SalientMask(Source):
    """A picture and its mask. Each connected part of the mask counts as an object."""

    reader: MaskReader

    @property
    def settings(self) -> tuple[Any, ...]:
        return self.name, self.reader.object_values, self.reader.ignore_values

    def read(self) -> Scene:
        mask = self.reader(self.labels)
        parts = np.minimum(ndimage.label(mask.objects, np.ones((3, 3)))[0], IGNORED - 1)
        if mask.counted is not None:
            parts[~mask.counted] = IGNORED
        return _scene(self.image, [parts], "some objects", salient=True)


@dataclass(frozen=True)
class Instances(Source):
    """A picture and its annotations from a file in COCO's format."""

    shape: tuple[int, int]
    annotations: list[dict[str, Any]] = field(repr=False)

    def read(self) -> Scene:
        masks = [instance_mask(each["segmentation"], self.shape) for each in self.annotations]
        labels = np.zeros(self.shape, np.uint8)
        # Large ones first, since the outline of a table often takes in what stands on it.
        for rank, k in enumerate(np.argsort([-mask.sum() for mask in masks], kind="stable"), 1):
            labels[masks[k]] = IGNORED if self.annotations[k].get("iscrowd") else min(rank, IGNORED)
        return _scene(self.image, [labels], "all objects", salient=False)


@dataclass(frozen=True)
class Segmentations(Source):
    """A picture and a MATLAB file of BSDS500 with several people's regions."""

    def read(self) -> Scene:
        from scipy.io import loadmat

        people = loadmat(self.labels)["groundTruth"][0]
        layers = [np.minimum(each["Segmentation"][0, 0], IGNORED) for each in people]
        return _scene(self.image, layers, "regions", salient=False)


def find_masks(
    images: PathLike, masks: PathLike, object_values: MaskValues, ignore_values: MaskValues
) -> list[SalientMask]:
    """Pair each picture with its mask."""
    reader = mask_reader(masks, object_values, ignore_values)
    pairs = partners(find_pictures(images).names, find_pictures(masks), "mask")
    return [SalientMask(_folder(images), *pair, reader) for pair in pairs.items()]


def find_instances(images: PathLike, annotations: PathLike) -> list[Instances]:
    """List the pictures of a folder that a COCO file annotates. It may annotate others too."""
    by_name = {name: path for path, name in find_pictures(images).names.items()}
    try:
        contents = json.loads(Path(annotations).read_bytes())
        by_image = defaultdict(list)
        for each in contents["annotations"]:
            by_image[each["image_id"]].append(each)
        found = [
            Instances(
                _folder(images),
                path,
                Path(annotations),
                (each["height"], each["width"]),
                by_image[each["id"]],
            )
            for each in contents["images"]
            if (path := by_name.get(pairing_name(Path(each["file_name"]))))
        ]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise DatasetError(f"cannot read {annotations} as COCO's JSON: {cause(error)}") from error
    if not found:
        raise DatasetError(f"{annotations} names no picture of {images}")
    return found


def find_segmentations(images: PathLike, truth: PathLike) -> list[Segmentations]:
    """Pair each picture with the MATLAB file of its name."""
    root = Path(truth)
    files = Found(
        root, {path: pairing_name(path.relative_to(root)) for path in root.rglob("*.mat")}
    )
    pairs = partners(find_pictures(images).names, files, ".mat file")
    return [Segmentations(_folder(images), *pair) for pair in pairs.items()]


def instance_mask(segmentation: Any, shape: tuple[int, int]) -> Array:
    """Draw one of COCO's segmentations: polygons, or lengths of runs down the columns."""
    height, width = shape
    if isinstance(segmentation, dict):
        counts = segmentation["counts"]
        runs = _unpacked_runs(counts) if isinstance(counts, str) else counts
        return np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(width, height).T
    # Pillow also fills the pixels that an outline touches, so draw on a finer grid.
    canvas = Image.new("L", (width * _SUPERSAMPLING, height * _SUPERSAMPLING))
    for polygon in segmentation:
        if len(polygon) >= 6:
            ImageDraw.Draw(canvas).polygon([_SUPERSAMPLING * x for x in polygon], fill=255)
    return np.asarray(canvas.reduce(_SUPERSAMPLING)) > 127


def _unpacked_runs(text: str) -> list[int]:
    """Read signed numbers, five bits a letter. From the fourth on, add the last but one."""
    runs: list[int] = []
    value = shift = 0
    for code in (ord(letter) - 48 for letter in text):
        value, shift = value | (code & 31) << shift, shift + 5
        if not code & 32:
            value -= bool(code & 16) << shift
            runs.append(value + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    return runs


def _folder(images: PathLike) -> Path:
    return Path(images) if Path(images).is_dir() else Path(images).parent


def _scene(image: Path, layers: list[Bytes], labelled: Labelled, *, salient: bool) -> Scene:
    rgb = Picture.read(image).exposed()
    if layers[0].shape != rgb.shape[:2]:
        raise DatasetError(f"{image} has shape {rgb.shape[:2]}; its labels, {layers[0].shape}")
    return Scene(rgb, np.stack(layers).astype(np.uint8), labelled, salient)
