"""The part of a picture that is matted, at a reduced size, and the way back to its pixels."""

import math
from typing import NamedTuple, Self

import numpy as np
from PIL import Image

from saltree._internal.arrays import grown
from saltree._internal.jit import frozen, in_place_kernel
from saltree._internal.types import Array, Bools, Bytes, Floats
from saltree.matting.moments import interpolate, solve

#: The subject's box is matted at no more than this number squared of pixels.
_SIZE = 900
#: A map is no finer around a small subject, so the picture stays below this number squared.
_SIZE_OF_PICTURE = 1800
#: The band reaches this share of the picture's size, but no more and no fewer cells than these.
_REACH_SHARE, _MOST_REACH, _LEAST_REACH = 1 / 20, 36, 8
#: Below this size the share shrinks, since a model has seen nearly every pixel.
_SMALL = 650
#: Colors that vary less than this, in 8-bit tones squared, say little of alpha.
_NOISE = 30.0


class View(NamedTuple):
    """A box around all that may have an alpha above 0, in square cells of `step` pixels."""

    rows: slice
    columns: slice
    step: int
    #: How far the band reaches from the mask's edge, in cells.
    reach: float

    @classmethod
    def around(cls, tones: Bytes, least: int) -> Self | None:
        """Return the view of the pixels of a map that reach a tone, if there are any."""
        spans = [np.flatnonzero(tones.max(axis) >= least) for axis in (1, 0)]
        if not len(spans[0]):
            return None
        size = math.sqrt(tones.size)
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


def enlarge(alpha: Floats, small: Bytes, rgb: Bytes, view: View) -> Floats:
    """Return the full-size matte: the smooth enlargement, plus the detail that the colors add.

    Within 3 x 3 cells, alpha is taken for a linear function of color, as in He and Sun's "Fast
    guided filter", 2015. Its slope turns a pixel's difference from its cells into one of alpha.
    """
    result = np.zeros(rgb.shape[:2], np.float32)
    if view.step == 1:
        view.part(result)[:] = alpha
        return result
    varies = grown(alpha > 0, 1) & grown(alpha < 1, 1)
    cells = np.zeros((*alpha.shape, 7), np.float32)
    cells[..., :3], cells[..., 3] = small, alpha
    _fit_slopes(cells, varies, np.empty((5, 4)))
    corner, scratch = (view.rows.start, view.columns.start), np.empty(7, np.float32)
    _add_detail(cells, varies, frozen(rgb), *corner, view.step, scratch, result)
    return result


@in_place_kernel
def _fit_slopes(cells: Floats, varies: Bools, sums: Floats) -> None:
    """After the colors and alpha of each cell, write the slope of alpha along each color."""
    height, width, _ = cells.shape
    for y in range(height):
        for x in range(width):
            if not varies[y, x]:
                continue
            for j in range(5):
                for k in range(4):
                    sums[j, k] = 0
            for near in range(9):
                row = min(max(y + near // 3 - 1, 0), height - 1)
                column = min(max(x + near % 3 - 1, 0), width - 1)
                for j in range(4):
                    value = cells[row, column, j] / 9
                    sums[4, j] += value
                    for k in range(j, 4):
                        sums[j, k] += value * cells[row, column, k]
            for j in range(3):
                for k in range(j, 4):
                    sums[j, k] += _NOISE * (j == k) - sums[4, j] * sums[4, k]
            cells[y, x, 4], cells[y, x, 5], cells[y, x, 6] = solve(
                sums[0, 0], sums[0, 1], sums[0, 2], sums[1, 1], sums[1, 2], sums[2, 2],
                sums[0, 3], sums[1, 3], sums[2, 3],
            )  # fmt: skip


@in_place_kernel
def _add_detail(
    cells: Floats,
    varies: Bools,
    rgb: Bytes,
    top: int,
    left: int,
    step: int,
    found: Floats,
    result: Floats,
) -> None:
    for y in range(min(len(cells) * step, len(rgb) - top)):
        row = y // step
        for column in range(cells.shape[1]):
            for x in range(column * step, min((column + 1) * step, rgb.shape[1] - left)):
                alpha = cells[row, column, 3]
                if varies[row, column]:
                    interpolate(cells, step, y, x, found)
                    alpha = found[3]
                    for k in range(3):
                        alpha += found[4 + k] * (rgb[top + y, left + x, k] - found[k])
                    # Beside a cell that is all or nothing, noise must not leave a haze.
                    alpha = min(max(alpha, 1 - 8 * (1 - found[3]), 0), 8 * found[3], 1)
                result[top + y, left + x] = alpha
