"""A picture with its label images."""

from dataclasses import dataclass, replace
from typing import Literal, Self, TypeAlias

import numpy as np
from PIL import Image

from saltree._internal.types import Bytes

#: The label of pixels that teach nothing, such as those of a crowd.
IGNORED = 255

#: What the labels cover. With "some objects", others may lie unlabelled in the background.
Labelled: TypeAlias = Literal["some objects", "all objects", "regions"]

_MOST_SMOOTHED_LABELS = 8


@dataclass(frozen=True)
class Scene:
    """A picture, and a label image from each person who drew one. Objects count from 1."""

    rgb: Bytes
    labels: Bytes  # people x H x W
    labelled: Labelled
    salient: bool  # whether the objects are the salient ones

    @property
    def shape(self) -> tuple[int, int]:
        return self.rgb.shape[0], self.rgb.shape[1]

    @property
    def mask(self) -> Bytes:
        return np.asarray((self.labels[0] > 0) & (self.labels[0] != IGNORED), np.uint8)

    @property
    def box(self) -> tuple[int, int, int, int]:
        """The top, left, bottom and right of the objects, or of the picture if it has none."""
        rows, columns = np.nonzero(self.mask)
        if not len(rows):
            return 0, 0, *self.shape
        return rows.min(), columns.min(), rows.max() + 1, columns.max() + 1

    def cropped(self, top: float, left: float, bottom: float, right: float) -> Self:
        """Cut out a box, as far as it lies in the picture, and at least one pixel."""
        rows, columns = (
            slice(first := int(np.clip(start, 0, size - 1)), max(int(stop), first + 1))
            for start, stop, size in zip((top, left), (bottom, right), self.shape, strict=True)
        )
        return replace(self, rgb=self.rgb[rows, columns], labels=self.labels[:, rows, columns])

    def mirrored(self) -> Self:
        return replace(self, rgb=self.rgb[:, ::-1], labels=self.labels[:, :, ::-1])

    def resized(self, height: float, width: float) -> Self:
        size = max(round(width), 1), max(round(height), 1)
        rgb = np.asarray(Image.fromarray(self.rgb).resize(size, Image.Resampling.BICUBIC))
        labels = np.stack([_resized_labels(each, size) for each in self.labels])
        return replace(self, rgb=rgb, labels=labels)


def _resized_labels(labels: Bytes, size: tuple[int, int]) -> Bytes:
    """Resize each label's mask for smooth outlines, unless many labels make that slow."""
    present = np.flatnonzero(np.bincount(labels.ravel())).astype(np.uint8)
    if len(present) > _MOST_SMOOTHED_LABELS:
        return np.asarray(Image.fromarray(labels).resize(size, Image.Resampling.NEAREST))
    most, result = np.zeros((2, size[1], size[0]), np.uint8)
    for label in present:
        plane = Image.fromarray((labels == label) * np.uint8(255))
        share = np.asarray(plane.resize(size, Image.Resampling.BILINEAR))
        result, most = np.where(share > most, label, result), np.maximum(most, share)
    return np.asarray(result)
