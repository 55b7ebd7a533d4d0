"""A view: a square picture to train on, with what is known of it."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.random import Generator

from saltree._internal.types import Array, Bytes, Floats

#: The number of the bars around a picture, among a view's things.
BARS = 255


@dataclass
class View:
    """A part of a lesson or a plain ground, and the things that were laid over it."""

    rgb: Bytes
    saliency: Bytes  # in 0-255
    things: Bytes  # the number of the thing at each pixel, and 0 where there is none
    lesson: Array | None = None
    places: tuple[Floats, Floats] | None = None  # each pixel's column and row in the lesson
    zoom: float = 1.0  # pixels of the view for one of the lesson
    teaches_saliency: bool = True

    @classmethod
    def of_ground(cls, rgb: Bytes) -> Self:
        return cls(rgb, *np.zeros((2, *rgb.shape[:2]), np.uint8))

    @property
    def side(self) -> int:
        return len(self.rgb)

    def lay(self, rgb: Array, alpha: Bytes, top: int, left: int, *, salient: bool = True) -> None:
        """Lay a thing over the view, which may cut it. Its `rgb` can be a single color."""
        rows, columns = (
            slice(max(-start, 0), max(min(size, self.side - start), 0))
            for start, size in zip((top, left), alpha.shape, strict=True)
        )
        rgb = np.broadcast_to(rgb, (*alpha.shape, 3))[rows, columns]
        alpha = alpha[rows, columns]
        top, left = max(top, 0), max(left, 0)
        window = np.s_[top : top + alpha.shape[0], left : left + alpha.shape[1]]
        below = self.rgb[window].astype(np.float32)
        self.rgb[window] = below + (rgb - below) * (alpha[..., None] * np.float32(1 / 255)) + 0.5
        self.things[window][alpha > 127] = self.things.max() + 1
        if salient:
            self.saliency[window] = np.maximum(self.saliency[window], alpha)


def resized(planes: Array, height: float, width: float) -> Array:
    size = max(round(width), 1), max(round(height), 1)
    is_reduced = size[0] < planes.shape[1] and size[1] < planes.shape[0]
    how = cv2.INTER_AREA if is_reduced else cv2.INTER_LINEAR
    return cv2.resize(planes, size, interpolation=how)


def log_uniform(low: float, high: float, random: Generator) -> float:
    return float(low * (high / low) ** random.random())


def any_color(random: Generator) -> Floats:
    """Draw black, white, or a color of any saturation."""
    if (chance := random.random()) < 0.25:
        return np.full(3, 255.0 * (chance < 0.125))
    gray, color = random.uniform(0, 255), random.uniform(0, 255, 3)
    return np.asarray(gray + min(random.uniform(0, 1.8), 1) * (color - gray))


def color_unlike(other: Floats, random: Generator) -> Floats:
    while np.linalg.norm((color := any_color(random)) - other) < 70:
        pass
    return color


def as_bytes(values: Array) -> Bytes:
    return np.asarray((values + 0.5).clip(0, 255), np.uint8)
