"""The one place where a map and its mask enter the metrics."""

from __future__ import annotations

import numpy as np

from saltree._internal.options import check_flag
from saltree._internal.types import Array, Floats
from saltree.errors import ImageError
from saltree.graph.arrays.statistics import resized
from saltree.image import ImageLike
from saltree.image.masks import Mask, MaskLike, MaskReader
from saltree.image.masks.maps import read_map
from saltree.image.masks.mask import named


def read_pair(
    saliency: ImageLike, mask: MaskLike, reader: MaskReader, *, rescale: bool, resize: bool
) -> tuple[Floats, Mask]:
    """Return a mask, and a new C-ordered map of its size in 0-1 that is 0 where it ignores."""
    check_flag("rescale", rescale)
    check_flag("resize", resize)
    values, truth = read_map(saliency), reader(mask)
    if truth.counted is not None and not truth.counted.any():
        raise ImageError(f"the mask{named(mask)} ignores every pixel, so there is nothing to score")
    if values.shape != truth.objects.shape:
        if not resize:
            raise ImageError(
                f"the map{named(saliency)} is {_size(values)} pixels, but the mask{named(mask)} is "
                f"{_size(truth.objects)}; resize=True resizes the map"
            )
        values = np.ascontiguousarray(resized(values, truth.objects.shape), np.float64).clip(0, 1)
    if rescale:
        counted = counted_pixels(values, truth)
        low, high = counted.min(), counted.max()
        if low < high:
            values -= low
            values /= high - low
    if truth.counted is not None:
        values[~truth.counted] = 0
    return values, truth


def counted_pixels(pixels: Array, mask: Mask) -> Array:
    """Return the pixels that count, as one row."""
    return pixels.reshape(1, -1) if mask.counted is None else pixels[mask.counted][None]


def _size(pixels: Array) -> str:
    return f"{pixels.shape[1]} x {pixels.shape[0]}"
