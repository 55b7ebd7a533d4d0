"""The part of a picture that is matted, at the size at which that is done."""

import math
from typing import NamedTuple, Self

import numpy as np
from PIL import Image

from saltree._internal.types import Array, Bytes

#: The subject's box is matted at no more than this number squared of pixels.
_SIZE = 900
#: A map is no finer around a small subject, so the picture stays below this number squared.
_SIZE_OF_PICTURE = 1800
#: The band reaches this share of the picture's size, but no more and no fewer cells than these.
_REACH_SHARE, _MOST_REACH, _LEAST_REACH = 1 / 20, 36, 8
#: Below this size the share shrinks, since a model has seen nearly every pixel.
_SMALL = 650


class View(NamedTuple):
    """A box around all that may have an alpha above 0, in square cells of `step` pixels."""

    rows: slice
    columns: slice
    step: int
    #: How far the band reaches from the mask's edge, in cells.
    reach: float

    @classmethod
    def around(cls, levels: Bytes, least: int) -> Self | None:
        """Return the view of the pixels of a map that reach a level, if there are any."""
        spans = [np.flatnonzero(levels.max(axis) >= least) for axis in (1, 0)]
        if not len(spans[0]):
            return None
        size = math.sqrt(levels.size)
        subject = math.sqrt(math.prod(span[-1] + 1 - span[0] for span in spans))
        step = math.ceil(max(subject / _SIZE, size / _SIZE_OF_PICTURE))
        share = _REACH_SHARE * min(1, size / _SMALL)
        reach = min(_MOST_REACH, max(_LEAST_REACH, share * size / step))
        margin = 2 * math.ceil(reach) * step  # the band, and as much of the background beyond it
        rows, columns = (slice(max(0, s[0] - margin), s[-1] + 1 + margin) for s in spans)
        return cls(rows, columns, step, reach)

    def part(self, values: Array) -> Array:
        """Return a view of the box in a full-size array."""
        return values[self.rows, self.columns]

    def shrink(self, pixels: Bytes) -> Bytes:
        """Return the mean of each cell."""
        part = self.part(pixels)
        if self.step == 1:
            return np.ascontiguousarray(part)
        height = 64 * self.step  # Pillow copies what it is given
        strips = (Image.fromarray(part[top : top + height]) for top in range(0, len(part), height))
        return np.concatenate([np.asarray(strip.reduce(self.step)) for strip in strips])
