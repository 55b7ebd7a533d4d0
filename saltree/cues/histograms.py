"""Color histograms of regions: 64 x 64 x 64 bins in CIELab."""

from typing import NamedTuple

import numpy as np

from saltree._internal.types import Bytes, Floats, Ints
from saltree.graph import Regions

N_BINS = 64
# Gray lies in the middle of a bin of a and b. On an edge, rounding would split it in two.
FIRST_CENTER = np.array([0.0, -128.0, -128.0])
BIN_WIDTH = np.array([100 / (N_BINS - 1), 4.0, 4.0])
_BINS_PER_UNIT = (1 / BIN_WIDTH).astype(np.float32)[:, None]
_BIN_OF_ZERO = (0.5 - FIRST_CENTER / BIN_WIDTH).astype(np.float32)[:, None]


class Signature(NamedTuple):
    """A region's most frequent colors."""

    bins: Ints  # flat indices into the 64 x 64 x 64 bins, ascending
    weights: Floats  # they sum to 1


def pixel_bins(regions: Regions) -> Bytes:
    """Return the bin of each working pixel along L, a and b, 3 x n."""

    def quantize() -> Bytes:
        scaled = regions.picture.planes.reshape(3, -1) * _BINS_PER_UNIT
        scaled += _BIN_OF_ZERO
        return np.asarray(scaled, np.uint8)

    return regions.cached(pixel_bins, quantize)


def split_bins(bins: Ints) -> Bytes:
    """Turn flat bin indices into bins along L, a and b, 3 x n."""
    return np.array(np.unravel_index(bins, (N_BINS,) * 3), np.uint8)


def bin_colors(bins: Ints) -> Floats:
    """Return the Lab color at the middle of each flat bin index, n x 3."""
    colors: Floats = FIRST_CENTER + split_bins(bins).T * BIN_WIDTH
    return colors


def signature(regions: Regions, row: int, size: int | None) -> Signature:
    """Return the `size` fullest bins of a region, or all for None. Lower bins win ties."""

    def select() -> Signature:
        pixels = pixel_bins(regions)[:, regions.pixel_indices(row)]
        flat = np.ravel_multi_index(tuple(pixels), (N_BINS,) * 3)
        bins, counts = np.unique(flat, return_counts=True)
        top = np.sort(np.argsort(-counts, kind="stable")[:size])
        return Signature(bins[top], counts[top] / counts[top].sum())

    return regions.cached((signature, row, size), select)


def renumbered(codes: Ints) -> tuple[Ints, int]:
    """Number small codes from 0, in order, among those that occur. Also return their count."""
    numbers = np.cumsum(np.bincount(codes.ravel()) > 0) - 1
    return numbers[codes], int(numbers[-1]) + 1
