"""The one place where maps and masks enter, and which of their pixels are the subject."""

import numpy as np
from PIL import Image

from saltree._internal.types import Array, Bytes
from saltree.errors import ImageError
from saltree.image import read_gray, to_bytes
from saltree.image.bands import bands
from saltree.image.mask_kinds import DARK
from saltree.metrics.thresholds import otsu_threshold

_HALF = 128


def read_levels(mask_or_map: Array, shape: tuple[int, ...] | None = None) -> tuple[Bytes, bool]:
    """Return a map or mask in 8 bits, and whether it is a mask."""
    values = np.asarray(mask_or_map)
    if not values.ndim:
        raise ImageError("the mask must be an array; read a file with read_gray or read_mask first")
    if shape is not None and values.shape != shape:
        raise ImageError(f"the mask has shape {values.shape}; the image, {shape}")
    if values.ndim != 2 or not values.size:
        raise ImageError(f"a mask or map is H x W; got shape {values.shape}")
    top = values.max() if values.dtype.kind in "iub" else None
    if top is not None and 1 < top < DARK:
        raise ImageError(
            f"the mask's largest value is {top}, so it could be labels or a faint map; "
            "pass mask != 0 or mask / 255"
        )
    if top in (0, 1, 255) and not np.any((values != 0) & (values != top)):
        return (values != 0) * np.uint8(255), True
    if values.dtype == np.uint8:
        return values, False
    levels, is_mask = np.empty(values.shape, np.uint8), True
    for rows in bands(values.shape):
        try:
            gray = read_gray(values[rows])
        except ImageError as error:
            raise ImageError(f"the mask: {error}") from None
        levels[rows] = to_bytes(gray)
        is_mask = is_mask and not np.any((gray > 0) & (gray < 1))
    return levels, is_mask


def subject_level(levels: Bytes) -> int:
    """Return the level at which the subject starts: one half, or less by Otsu's method.

    So a cut-out has all that the binary mask of its map has, and is empty only if that is.
    """
    histogram = np.array(Image.fromarray(levels).histogram())
    if not histogram[_HALF + 1 :].any():
        return _HALF + 1
    start = otsu_threshold(histogram) if histogram[1:_HALF].any() else None
    if start is None:
        return _HALF
    # Cells average the map, so the level lies midway between the two classes.
    return min(_HALF, start + int(np.flatnonzero(histogram[start:])[0]) // 2)
