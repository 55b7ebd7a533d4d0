"""Values of any size and type on a grid of cells, averaged over the pixels that are known."""

import numpy as np

from saltree._internal.types import Array, Floats, Ints

_VALUES_PER_BAND = 1 << 20


def known_means(values: Array, shape: tuple[int, int]) -> Floats:
    """Return the float32 mean of each cell of a grid laid over H x W or H x W x C values.

    NaN and infinite values are left out, and a cell with nothing else is NaN.
    A cell that is smaller than a pixel takes the pixel under its middle.
    """
    (tops, bottoms), (lefts, _) = map(_spans, values.shape[:2], shape)
    means = np.empty((*shape, *values.shape[2:]), np.float32)
    per_row = values[0].size * -(-len(values) // shape[0])
    step = max(1, _VALUES_PER_BAND // max(per_row, means[0].size))
    for first in range(0, shape[0], step):
        starts = tops[first : first + step]
        band = np.asarray(values[starts[0] : bottoms[first : first + step][-1]])
        known = np.isfinite(band)
        total, count = (
            _sums(_sums(each, starts - starts[0], 0), lefts, 1)
            for each in (np.where(known, band, 0), known)
        )
        with np.errstate(invalid="ignore", over="ignore"):
            means[first : first + step] = total / count
    means[np.isinf(means)] = np.nan  # past the range of float32
    return means


def _spans(pixels: int, cells: int) -> tuple[Ints, Ints]:
    """Return where each cell starts and ends. With enough pixels, these are a `Grid`'s edges."""
    if cells > pixels:
        middles = (2 * np.arange(cells) + 1) * pixels // (2 * cells)
        return middles, middles + 1
    edges = np.arange(cells + 1) * pixels // cells
    return edges[:-1], edges[1:]


def _sums(values: Array, starts: Ints, axis: int) -> Floats:
    if len(starts) >= values.shape[axis]:
        return values.take(starts, axis).astype(np.float64, copy=False)
    sums: Floats = np.add.reduceat(values, starts, axis, np.float64)
    return sums
