"""The one place where a map and its mask enter the metrics."""

from __future__ import annotations

import numpy as np

from saltree._internal.options import check_flag
from saltree._internal.types import Array, Bools, Floats
from saltree.errors import ImageError
from saltree.graph.arrays.statistics import resized
from saltree.image import ImageLike
from saltree.image.mask_planes import read_map
from saltree.image.masks import Mask, MaskLike, MaskReader, MaskValues, named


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
        values = resized(values, truth.objects.shape)
    values = np.ascontiguousarray(values, np.float64)
    np.clip(values, 0, 1, out=values)  # the reader lets rounding errors through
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


def read_mask(
    mask: MaskLike, *, object_values: MaskValues = None, ignore_values: MaskValues = None
) -> Bools:
    """Return the object of a true mask. `Mask.read` also tells which pixels are ignored.

    Parameters
    ----------
    mask : path, PIL image, array or Mask
        Black and white, gray levels, labels, a palette, one color on black, or an alpha channel.
    object_values, ignore_values : int or iterable of int, optional
        The values that mark the object, and those of pixels that count nowhere.

    Returns
    -------
    H x W array of bool
        True on the object, and False on the background and on ignored pixels.

    Raises
    ------
    ImageError
        If it cannot be read, or its meaning is in doubt, as that of a trimap or a photo is.

    Examples
    --------
    >>> read_mask(np.array([[0, 1, 2]])).tolist()
    [[False, True, True]]
    """
    return Mask.read(mask, object_values=object_values, ignore_values=ignore_values).objects


def _size(pixels: Array) -> str:
    return f"{pixels.shape[1]} x {pixels.shape[0]}"
