"""Per-pixel measurements for the library's cues, at the working size."""

import numpy as np

from saltree._internal.jit import kernel
from saltree._internal.types import Floats, Ints
from saltree.cues.histograms import pixel_bins, renumbered
from saltree.graph import Regions

_STRENGTHS = np.array([0.7, 1.5, 3.0, 6.0, 12.0], np.float32)
N_STRENGTHS, N_DIRECTIONS = len(_STRENGTHS) + 1, 4
_DIAGONAL_SLOPE = 2.414  # tan(67.5 degrees), between an axis and a diagonal
_CHROMA_CODES = 33  # pairs of the 64 bins, shifted by one


def color_codes(regions: Regions) -> Ints:
    """Number each pixel's color among those that occur, in bins 13 x 8 x 8 in Lab."""
    light, red, yellow = pixel_bins(regions).astype(np.int32)
    codes = ((light >> 3) * _CHROMA_CODES + (red + 1 >> 1)) * _CHROMA_CODES + (yellow + 1 >> 1)
    return renumbered(codes)[0]


def texture_codes(regions: Regions) -> Ints:
    """Number each pixel's gradient of lightness, by 4 directions and 6 strengths."""
    return _texture_codes(regions.picture.planes[0], _STRENGTHS).ravel()


def gradient(regions: Regions, reach: int) -> Floats:
    """Return the Lab difference across each pixel, between the pixels `reach` to either side."""
    return regions.cached((gradient, reach), lambda: _gradient(regions.picture.planes, reach))


@kernel
def _texture_codes(light: Floats, strengths: Floats) -> Ints:
    height, width = light.shape
    codes = np.empty((height, width), np.int64)
    for y in range(height):
        for x in range(width):
            down = light[min(y + 1, height - 1), x] - light[max(y - 1, 0), x]
            across = light[y, min(x + 1, width - 1)] - light[y, max(x - 1, 0)]
            steep = abs(down) > _DIAGONAL_SLOPE * abs(across)
            flat = abs(across) >= _DIAGONAL_SLOPE * abs(down)
            level = 0
            for strength in strengths:
                level += abs(down) + abs(across) > strength
            direction = 0 if flat else 1 if steep else 2 + (down * across > 0)
            codes[y, x] = N_DIRECTIONS * level + direction
    return codes


@kernel
def _gradient(lab: Floats, reach: int) -> Floats:
    _, height, width = lab.shape
    result = np.zeros((height, width))
    for y in range(height):
        above, below = max(y - reach, 0), min(y + reach, height - 1)
        for x in range(width):
            left, right = max(x - reach, 0), min(x + reach, width - 1)
            squared = np.float32(0)
            for k in range(3):
                squared += (lab[k, below, x] - lab[k, above, x]) ** 2
                squared += (lab[k, y, right] - lab[k, y, left]) ** 2
            result[y, x] = np.sqrt(squared)
    return result


@kernel
def barrier_distance(plane: Floats, inset: int) -> Floats:
    """Return about the least range of values on a path to the frame (Zhang et al. 2015)."""
    height, width = plane.shape
    distance, high, low = np.zeros((height, width)), plane.copy(), plane.copy()
    for y in range(inset, height - inset):
        for x in range(inset, width - inset):
            distance[y, x] = np.inf
    for step in (1, -1, 1):  # raster scans, down and up in turn
        for row in range(inset, height - inset):
            y = row if step > 0 else height - 1 - row
            for column in range(inset, width - inset):
                x = column if step > 0 else width - 1 - column
                for v, u in ((y - step, x), (y, x - step)):
                    top, bottom = max(high[v, u], plane[y, x]), min(low[v, u], plane[y, x])
                    if top - bottom < distance[y, x]:
                        distance[y, x], high[y, x], low[y, x] = top - bottom, top, bottom
    return distance
