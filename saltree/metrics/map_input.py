"""The one place where a map and its mask enter the metrics."""

import os

import numpy as np

from saltree._internal.types import Array, Bools, Floats
from saltree.errors import ImageError
from saltree.image import ImageLike, read_gray, read_rgba

# Half of an 8-bit range as PySODMetrics draws it: 128 itself is background.
_HALF_RANGE = 128 / 255


def read_pair(saliency: ImageLike, mask: ImageLike, *, rescale: bool) -> tuple[Floats, Bools]:
    """Return a map in 0-1 and a boolean mask of the same size, as new C-ordered arrays."""
    values, objects = _read_map(saliency, rescale), read_mask(mask)
    if values.shape != objects.shape:
        raise ImageError(
            f"the map{_name(saliency)} is {_size(values)} pixels, "
            f"but the mask{_name(mask)} is {_size(objects)}"
        )
    return values, objects


def _read_map(saliency: ImageLike, rescale: bool) -> Floats:
    values = np.ascontiguousarray(read_gray(saliency))
    np.clip(values, 0, 1, out=values)  # the reader lets rounding errors through
    if rescale:
        low, high = values.min(), values.max()
        if low < high:
            values -= low
            values /= high - low
    return values


def read_mask(mask: ImageLike) -> Bools:
    """Return the object of a mask: the pixels above half of its largest value."""
    if isinstance(mask, np.ndarray) and mask.dtype.kind in "iu" and mask.dtype != np.uint8:
        # The reader refuses wide integers for lack of a range, but a mask brings its own.
        narrow = mask.astype(np.uint16)
        if not np.array_equal(narrow, mask):
            raise ImageError(
                f"an integer mask must lie in 0-65535; this one spans {mask.min()} to {mask.max()}"
            )
        mask = narrow
    gray = read_gray(mask)
    top = gray.max()
    if not top and np.ptp(read_rgba(mask)[..., 3]):
        raise ImageError(
            f"the mask{_name(mask)} is black on transparency, so either could be the object; "
            "paint the object white"
        )
    return np.ascontiguousarray(gray > _HALF_RANGE * top)


def _name(image: ImageLike) -> str:
    return f" {os.fspath(image)}" if isinstance(image, str | os.PathLike) else ""


def _size(pixels: Array) -> str:
    return f"{pixels.shape[1]} x {pixels.shape[0]}"
