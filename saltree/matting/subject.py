"""Which pixels of a map or mask are the subject."""

import numpy as np
from PIL import Image

from saltree._internal.types import Bytes
from saltree.metrics.thresholds import otsu_threshold

_HALF = 128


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
