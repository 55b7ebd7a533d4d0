"""Which pixels of a map or mask are the subject."""

from typing import Literal

import numpy as np

from saltree.image import Picture
from saltree.image.masks import MaskLike, read_map_or_mask
from saltree.image.masks.rules import CUT
from saltree.image.samples import Tones
from saltree.metrics.thresholds import otsu_threshold

Kind = Literal["map", "mask", "visible"]


def read_subject(picture: Picture, mask_or_map: MaskLike) -> tuple[Tones, Kind]:
    """Return a picture's map or mask in 8 bits, and which of the two it is.

    Of a picture that is already cut out, a map can only lose parts. So all that is visible is then
    the subject, and the kind is "visible". That goes for a model's floats even if they are only 0
    and 1.
    """
    values, is_mask = read_map_or_mask(mask_or_map, picture.shape[:2])
    is_floats = isinstance(mask_or_map, np.ndarray) and mask_or_map.dtype.kind == "f"
    if picture.is_cut_out and (is_floats or not is_mask):
        return Tones(picture.visible * np.uint8(255)), "visible"
    return values, "mask" if is_mask else "map"


def subject_tone(tones: Tones) -> int:
    """Return the tone at which the subject starts: one half, or less by Otsu's method.

    So a cut-out has all that the binary mask of its map has, and is empty only if that is.
    """
    histogram = tones.counts
    if not histogram[CUT + 1 :].any():
        return CUT + 1
    start = otsu_threshold(histogram) if histogram[1:CUT].any() else None
    if start is None:
        return CUT
    # Cells average the map, so the tone lies midway between the two classes.
    return min(CUT, start + int(np.flatnonzero(histogram[start:])[0]) // 2)
