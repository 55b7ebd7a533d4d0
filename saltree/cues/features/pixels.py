"""What features measure on the working pixels: gradients, and histograms of color and texture."""

import numpy as np

from saltree._internal.jit import in_place_kernel, kernel
from saltree._internal.types import Array, Bools, Bytes, Floats, Ints
from saltree.cues.histograms import pixel_bins
from saltree.graph import Regions

_STRENGTHS = tuple(np.array([0.7, 1.5, 3.0, 6.0, 12.0], np.float32))
N_STRENGTHS, N_DIRECTIONS = len(_STRENGTHS) + 1, 4
_DIAGONAL_SLOPE = 2.414  # tan(67.5 degrees), between an axis and a diagonal
_CHROMA_CODES = 33  # the 64 bins of a or b in pairs, with the first and the last bin alone


def color_histograms(regions: Regions) -> Floats:
    """Return each row's shares of the colors that occur in the picture, in bins of 13 x 8 x 8."""
    bins = pixel_bins(regions)
    codes, occurs = np.empty(bins.shape[1], np.uint16), np.zeros(8 * _CHROMA_CODES**2, np.bool_)
    _color_codes(bins, codes, occurs)
    return _histograms(regions, codes, occurs.cumsum() - 1)


def texture_histograms(regions: Regions) -> Floats:
    """Return each row's shares of 6 strengths times 4 directions of the gradient of lightness."""
    codes = _texture_codes(np.pad(regions.picture.planes[0], 1, "edge")).ravel()
    return _histograms(regions, codes, np.arange(N_STRENGTHS * N_DIRECTIONS))


def gradient(regions: Regions, reach: int) -> Floats:
    """Return the Lab difference across each pixel, between the pixels `reach` to either side."""
    return regions.cached((gradient, reach), lambda: _gradient(regions.picture.planes, reach))


def _histograms(regions: Regions, codes: Array, column_of_code: Ints) -> Floats:
    by_label = np.zeros((len(regions.labels.counts), column_of_code[-1] + 1))
    _count(regions.labels.layers[0].ravel(), codes, column_of_code, by_label)
    counts = regions.gather(by_label).astype(np.float32)
    return counts / counts.sum(axis=1, keepdims=True)


@in_place_kernel
def _count(labels: Ints, codes: Array, column_of_code: Ints, by_label: Floats) -> None:
    for pixel in range(len(labels)):
        by_label[labels[pixel], column_of_code[codes[pixel]]] += 1


@in_place_kernel
def _color_codes(bins: Bytes, codes: Array, occurs: Bools) -> None:
    for pixel in range(len(codes)):
        light, red, yellow = bins[0, pixel] >> 3, bins[1, pixel] + 1 >> 1, bins[2, pixel] + 1 >> 1
        codes[pixel] = (light * _CHROMA_CODES + red) * _CHROMA_CODES + yellow
    for code in codes:
        occurs[code] = True


@kernel
def _texture_codes(framed: Floats) -> Array:
    height, width = len(framed) - 2, framed.shape[1] - 2
    codes = np.empty((height, width), np.uint16)
    for y in range(height):
        for x in range(width):
            down = framed[y + 2, x + 1] - framed[y, x + 1]
            across = framed[y + 1, x + 2] - framed[y + 1, x]
            steep = abs(down) > _DIAGONAL_SLOPE * abs(across)
            flat = abs(across) >= _DIAGONAL_SLOPE * abs(down)
            level = 0
            for strength in _STRENGTHS:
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
