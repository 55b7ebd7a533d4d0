"""Reading labelled pictures: salient masks, COCO's instances and BSDS500's segmentations."""

import json
from abc import ABC, abstractmethod
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from scipy import ndimage

from saltree._internal.files import PathLike
from saltree._internal.messages import cause
from saltree._internal.types import Bytes
from saltree.datasets import Dataset, Example
from saltree.datasets.coco import instance_mask
from saltree.datasets.find import Found, find_inputs, pairing_name
from saltree.datasets.pair import partners
from saltree.errors import DatasetError, OptionError
from saltree.image import Picture
from saltree.io.sources import is_graph_file
from saltree.training.decoder.scenes import IGNORED, Labelled, Scene


@dataclass(frozen=True)
class Source(ABC):
    """A picture and the file of its labels."""

    name: str
    image: Path
    labels: Path

    @property
    def settings(self) -> tuple[Any, ...]:
        """What the scene depends on, besides the contents of the two files."""
        return (self.name,)

    @abstractmethod
    def read(self) -> Scene: ...


@dataclass(frozen=True)
class SalientMask(Source):
    """A picture and its mask. Each connected part of the mask counts as an object."""

    example: Example

    @property
    def settings(self) -> tuple[Any, ...]:
        return self.name, self.example.mask_reader, self.example.transparency

    def read(self) -> Scene:
        mask = self.example.read_mask()
        parts = np.minimum(ndimage.label(mask.objects, np.ones((3, 3)))[0], IGNORED - 1)
        if mask.counted is not None:
            parts[~mask.counted] = IGNORED
        picture = Picture.read(self.image, transparency=self.example.transparency)
        return _scene(picture, [parts], "some objects", salient=True)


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
        return _scene(Picture.read(self.image), [labels], "all objects", salient=False)


@dataclass(frozen=True)
class Segmentations(Source):
    """A picture and a MATLAB file of BSDS500 with several people's regions."""

    def read(self) -> Scene:
        from scipy.io import loadmat

        people = loadmat(self.labels)["groundTruth"][0]
        labels = [np.minimum(each["Segmentation"][0, 0], IGNORED) for each in people]
        return _scene(Picture.read(self.image), labels, "regions", salient=False)


def salient_masks(data: Dataset) -> list[SalientMask]:
    if data[0].layers or any(is_graph_file(each.image) for each in data):
        raise OptionError("a decoder learns from the colors of pictures, not from layers or graphs")
    return [SalientMask(e.name, e.image, e.mask, e) for e in data if e.image and e.mask]


def find_instances(images: PathLike, annotations: PathLike) -> list[Instances]:
    """List the pictures of a folder that a COCO file annotates. It may annotate others too."""
    by_name = {name: path for path, name in find_inputs(images).names.items()}
    try:
        contents = json.loads(Path(annotations).read_bytes())
        by_image = defaultdict(list)
        for each in contents["annotations"]:
            by_image[each["image_id"]].append(each)
        found = [
            Instances(
                name,
                by_name[name],
                Path(annotations),
                (each["height"], each["width"]),
                by_image[each["id"]],
            )
            for each in contents["images"]
            if (name := pairing_name(Path(each["file_name"]))) in by_name
        ]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise DatasetError(f"cannot read {annotations} as COCO's JSON: {cause(error)}") from error
    if not found:
        raise DatasetError(f"{annotations} names no picture of {images}")
    return found


def find_segmentations(images: PathLike, truth: PathLike) -> list[Segmentations]:
    """Pair each picture with the MATLAB file of its name."""
    root, names = Path(truth), find_inputs(images).names
    files = {path: pairing_name(path.relative_to(root)) for path in root.rglob("*.mat")}
    pairs = partners(names, Found(root, files), ".mat file")
    return [Segmentations(names[image], image, labels) for image, labels in pairs.items()]


def _scene(picture: Picture, labels: list[Bytes], labelled: Labelled, *, salient: bool) -> Scene:
    shape = picture.shape[:2]
    if labels[0].shape != shape:
        raise DatasetError(f"{picture.name} has shape {shape}; its labels, {labels[0].shape}")
    return Scene(picture.exposed(), np.stack(labels).astype(np.uint8), labelled, salient)
