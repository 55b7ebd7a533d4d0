"""What stands out from a flat color, such as lettering, lines, or twigs against the sky.

The networks see too few pixels to outline these. So each tile of the picture takes the most common
color around it for its ground. If that is flat, the tile's pixels that are unlike it are set apart.
"""

from typing import NamedTuple, Self

import numpy as np

from saltree._internal.jit import in_place_kernel, kernel
from saltree._internal.types import Bools, Bytes, Floats, Ints
from saltree.graph.arrays.partition import Cracks
from saltree.image import Grid
from saltree.image.working import WorkingPicture

#: About the side of a tile, and how far around it the ground is sought, in working pixels.
_TILE, _AROUND = 32, 96
#: The samples lie on this Fibonacci lattice, with which no ruling in a picture lines up.
_N_SAMPLES, _STRIDE = 34, 21
#: The squared distance in Lab at which two samples count as half alike.
_HALF_ALIKE = 50.0
#: A tile's contrast is its largest distance in Lab from the ground. Below this, the tile is empty.
_LEAST_CONTRAST = 12.0
#: The ground is flat if this share of the samples lies within this share of the contrast from it.
_FLAT_SHARE, _FLAT_WITHIN = 0.4, 0.06
#: A pixel stands out from this share of the contrast on, which is above JPEG's ringing.
_APART = 0.27
#: A tile in which a larger share would stand out does not lie on that ground.
_MOST_APART = 0.8

#: The top, bottom, left and right of a tile.
_Box = tuple[int, int, int, int]


class FlatShapes(NamedTuple):
    """Where pixels stand out from a flat color."""

    #: 0, or for a pixel that stands out, a number that no neighboring tile uses.
    zones: Bytes
    #: Whether an outline runs to the right of each pixel, and whether below it: 2 x h x w.
    outlines: Bools

    @classmethod
    def find(cls, picture: WorkingPicture) -> Self:
        height, width = shape = picture.grid.working_shape
        tiles = Grid(shape, (max(round(height / _TILE), 1), max(round(width / _TILE), 1)))
        found = cls(np.zeros(shape, np.uint8), np.zeros((2, *shape), bool))
        _mark_tiles(picture.planes, *tiles.edges, *found)
        return found

    def crossed_by(self, cracks: Cracks) -> Bools:
        """Return which cracks lie on an outline."""
        is_below = cracks.after - cracks.before == self.zones.shape[1]
        return np.asarray(self.outlines.take(cracks.before + is_below * self.zones.size))


@kernel
def _mark_tiles(lab: Floats, rows: Ints, columns: Ints, zones: Bytes, outlines: Bools) -> None:
    height, width = zones.shape
    samples = np.empty((3, _N_SAMPLES), np.float32)
    squared = np.empty((2 * _TILE, 2 * _TILE), np.float32)
    for row in range(len(rows) - 1):
        for column in range(len(columns) - 1):
            # With a margin of one pixel, a tile also finds the outlines along its own sides.
            top, bottom = max(rows[row] - 1, 0), min(rows[row + 1] + 1, height)
            left, right = max(columns[column] - 1, 0), min(columns[column + 1] + 1, width)
            limit = _measure_tile(lab, (top, bottom, left, right), samples, squared)
            if limit == np.inf:
                continue
            _bridge_corners(squared, bottom - top, right - left, limit)
            zone = 1 + 2 * (row % 2) + column % 2
            for y in range(rows[row], rows[row + 1]):
                own = squared[y - top, columns[column] - left :]
                marks = zones[y, columns[column] : columns[column + 1]]
                for x in range(len(marks)):
                    marks[x] = zone * (own[x] > limit)
            for down in range(2):
                for y in range(top, bottom - down):
                    own, other = squared[y - top], squared[y - top + down, 1 - down :]
                    crossed = outlines[down, y, left : right - 1 + down]
                    for x in range(len(crossed)):
                        crossed[x] |= (own[x] > limit) != (other[x] > limit)


@in_place_kernel
def _bridge_corners(squared: Floats, height: int, width: int, limit: float) -> None:
    """Where two pixels stand out and touch only at a corner, let one between them do so too.

    Regions are 4-connected, so a line along a diagonal would otherwise fall into single pixels.
    """
    for y in range(height - 1):
        upper, lower = squared[y], squared[y + 1]
        for x in range(width - 1):
            a, b = upper[x] > limit, upper[x + 1] > limit
            if a != b and a == (lower[x + 1] > limit) and b == (lower[x] > limit):
                above, below = x + a, x + b
                if upper[above] >= lower[below]:
                    upper[above] = np.inf
                else:
                    lower[below] = np.inf


@in_place_kernel
def _sample_ground(lab: Floats, box: _Box, samples: Floats) -> int:
    """Sample the colors in and around a tile, and return the sample that most others are like."""
    top, bottom = max(box[0] - _AROUND, 0), min(box[1] + _AROUND, lab.shape[1])
    left, right = max(box[2] - _AROUND, 0), min(box[3] + _AROUND, lab.shape[2])
    for k in range(_N_SAMPLES):
        y = top + (2 * k + 1) * (bottom - top) // (2 * _N_SAMPLES)
        x = left + (2 * (k * _STRIDE % _N_SAMPLES) + 1) * (right - left) // (2 * _N_SAMPLES)
        for channel in range(3):
            samples[channel, k] = lab[channel, y, x]
    ground, most = 0, 0.0
    for k in range(_N_SAMPLES):
        alike = 0.0
        for other in range(_N_SAMPLES):
            d0, d1 = samples[0, k] - samples[0, other], samples[1, k] - samples[1, other]
            d2 = samples[2, k] - samples[2, other]
            alike += 1 / (_HALF_ALIKE + d0 * d0 + d1 * d1 + d2 * d2)
        if alike > most:
            ground, most = k, alike
    return ground


@in_place_kernel
def _measure_tile(lab: Floats, box: _Box, samples: Floats, squared: Floats) -> float:
    """Write the squared distances from the ground, and return that above which pixels stand out."""
    top, bottom, left, right = box
    height, width = bottom - top, right - left
    ground = _sample_ground(lab, box, samples)
    light, red, yellow = samples[0, ground], samples[1, ground], samples[2, ground]
    highest = squared[-1]  # a spare row for each column's maximum, which lets the loop use SIMD
    highest[:] = 0
    for y in range(top, bottom):
        own, lights = squared[y - top], lab[0, y, left:]
        reds, yellows = lab[1, y, left:], lab[2, y, left:]
        for x in range(width):
            d0, d1, d2 = lights[x] - light, reds[x] - red, yellows[x] - yellow
            own[x] = d0 * d0 + d1 * d1 + d2 * d2
        for x in range(width):
            highest[x] = own[x] if own[x] > highest[x] else highest[x]
    contrast, n_flat, n_apart = 0.0, 0, 0
    for x in range(width):
        contrast = max(contrast, highest[x])
    for k in range(_N_SAMPLES):
        d0, d1, d2 = samples[0, k] - light, samples[1, k] - red, samples[2, k] - yellow
        n_flat += d0 * d0 + d1 * d1 + d2 * d2 <= _FLAT_WITHIN**2 * contrast
    if contrast < _LEAST_CONTRAST**2 or n_flat < _FLAT_SHARE * _N_SAMPLES:
        return np.inf
    limit = _APART**2 * contrast
    for y in range(height):
        for x in range(width):
            n_apart += squared[y, x] > limit
    return limit if n_apart <= _MOST_APART * height * width else np.inf
