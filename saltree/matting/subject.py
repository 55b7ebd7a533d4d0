"""Which pixels of a map or mask are the subject."""

from typing import Literal

import numpy as np
from PIL import Image

from saltree._internal.types import Bytes
from saltree.image import Picture
from saltree.image.masks import MaskLike, read_map_or_mask
from saltree.metrics.thresholds import otsu_threshold

Kind = Literal["map", "mask", "visible"]
_HALF = 128


def read_subject(picture: Picture, mask_or_map: MaskLike) -> tuple[Bytes, Kind]:
    """Return a picture's map or mask in 8 bits, and which of the two it is.

    Of a picture that is already cut out, a map can only lose parts. So all that is visible is then
    the subject, and the kind is "visible". That goes for a model's floats even if they are only 0
    and 1.
    """
    values, is_mask = read_map_or_mask(mask_or_map, picture.shape[:2])
    is_floats = isinstance(mask_or_map, np.ndarray) and mask_or_map.dtype.kind == "f"
    if picture.is_cut_out and (is_floats or not is_mask):
        return picture.visible * np.uint8(255), "visible"
    return values, "mask" if is_mask else "map"


def subject_tone(tones: Bytes) -> int:
    """Return the tone at which the subject starts: one half, or less by Otsu's method.

    So a cut-out has all that the binary mask of its map has, and is empty only if that is.
    """
    histogram = np.array(Image.fromarray(tones).histogram())
    if not histogram[_HALF + 1 :].any():
        return _HALF + 1
    start = otsu_threshold(histogram) if histogram[1:_HALF].any() else None
    if start is None:
        return _HALF
    # Cells average the map, so the tone lies midway between the two classes.
    return min(_HALF, start + int(np.flatnonzero(histogram[start:])[0]) // 2)
