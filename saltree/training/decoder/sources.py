"""Reading labelled pictures: salient masks, COCO's instances and BSDS500's segmentations."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from scipy import ndimage

from saltree._internal.files import PathLike
from saltree._internal.types import Bytes
from saltree.datasets import Annotations, Dataset, Example
from saltree.datasets.dataset import folders_of
from saltree.datasets.find import Found, find_inputs, pairing_name
from saltree.datasets.pair import partners
from saltree.errors import DatasetError, OptionError
from saltree.image import Picture
from saltree.image.masks.mask import check_fits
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

    annotations: Annotations = field(repr=False)

    def read(self) -> Scene:
        numbers = self.annotations.labels(instances=True).values
        labels = np.where(numbers < 0, IGNORED, np.minimum(numbers, IGNORED))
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
    file = folders_of(data)[-1] if data[0].annotations else None
    return [SalientMask(e.name, e.image, file or e.mask, e) for e in data if e.image and e.mask]


def find_instances(images: PathLike, annotations: PathLike) -> list[Instances]:
    """List the pictures of a folder that a COCO file annotates. It may annotate others too."""
    data = Dataset(images, annotations)
    if data[0].annotations is None:
        raise DatasetError(f"{annotations} is no .json file in COCO's format")
    file = Path(annotations)
    return [
        Instances(e.name, e.image, file, e.annotations) for e in data if e.image and e.annotations
    ]


def find_segmentations(images: PathLike, truth: PathLike) -> list[Segmentations]:
    """Pair each picture with the MATLAB file of its name."""
    root, names = Path(truth), find_inputs(images).names
    files = {path: pairing_name(path.relative_to(root)) for path in root.rglob("*.mat")}
    pairs = partners(names, Found(root, files), ".mat file")
    return [Segmentations(names[image], image, labels) for image, labels in pairs.items()]


def _scene(picture: Picture, labels: list[Bytes], labelled: Labelled, *, salient: bool) -> Scene:
    check_fits(labels[0].shape, picture.shape[:2], f"the mask of {picture.name}")
    return Scene(picture.exposed(), np.stack(labels).astype(np.uint8), labelled, salient)
