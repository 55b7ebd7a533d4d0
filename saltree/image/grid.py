"""The link between the pixels of an input and those of its working size."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from saltree._internal.jit import frozen, kernel
from saltree._internal.options import check_count
from saltree._internal.types import Array, Bytes, Ints
from saltree.image.bands import bands
from saltree.image.samples import Samples

#: Builders analyze at most this number squared of pixels.
DEFAULT_WORKING_SIZE = 400


@dataclass(frozen=True)
class Grid:
    """Tiles an input with rectangular cells, one for each working pixel.

    Attributes
    ----------
    shape, working_shape : (int, int)
        Height and width of the upright input, and at the working size.
    """

    shape: tuple[int, int]
    working_shape: tuple[int, int]

    @classmethod
    def fit(cls, shape: tuple[int, ...], working_size: int | None) -> Self:
        """Keep the aspect ratio, and at most `working_size` squared pixels. None keeps them all."""
        height, width = shape[:2]
        if working_size is None:
            return cls((height, width), (height, width))
        check_count("working_size", working_size)
        budget = int(working_size) ** 2
        scale = min(1.0, math.sqrt(budget / (height * width)))
        rows, columns = (min(max(1, int(side * scale)), budget) for side in (height, width))
        return cls((height, width), (rows, columns))

    @property
    def is_reduced(self) -> bool:
        """Whether the working size is below that of the input."""
        return self.shape != self.working_shape

    @property
    def edges(self) -> tuple[Ints, Ints]:
        """The input rows and columns at which the cells start, and the last one ends."""
        rows, columns = (
            np.arange(cells + 1) * side // cells
            for side, cells in zip(self.shape, self.working_shape, strict=True)
        )
        return rows, columns

    def cell_of(self, row: Ints | int, column: Ints | int) -> tuple[Any, Any]:
        """Return the working pixels that cover pixels of the input."""
        rows, columns = self.edges
        return rows.searchsorted(row, "right") - 1, columns.searchsorted(column, "right") - 1

    def neighbor_pairs(self) -> tuple[Ints, Ints]:
        """Return the flat indices of all working pixels side by side, then one above the other."""
        pixels = np.arange(math.prod(self.working_shape)).reshape(self.working_shape)
        return np.append(pixels[:, :-1], pixels[:-1]), np.append(pixels[:, 1:], pixels[1:])

    def bands(self) -> Iterator[tuple[slice, slice]]:
        """Yield a few rows of cells at a time, with the input rows that they cover."""
        rows, height = self.edges[0], self.working_shape[0]
        for cells in bands((height, math.prod(self.shape) // height)):
            yield cells, slice(int(rows[cells.start]), int(rows[min(cells.stop, height)]))

    def shrink(self, rgb: Samples) -> Bytes:
        """Return a new working-size picture, of each cell's mean color."""
        (rows, columns), small = self.edges, np.empty((*self.working_shape, 3), np.uint8)
        for cells, covered in self.bands():
            band, edges = rgb[covered], rows[cells.start : cells.stop + 1] - covered.start
            small[cells] = _cell_means(frozen(band), edges, columns) if self.is_reduced else band
        return small

    def sample(self, values: Array) -> Array:
        """Return the value at the middle of each cell."""
        if not self.is_reduced:
            return values
        rows, columns = ((edges[:-1] + edges[1:]) // 2 for edges in self.edges)
        return values.take(rows, axis=0).take(columns, axis=1)

    def enlarge(self, values: Array) -> Array:
        """Return working-size values at the size of the input, each filling its cell."""
        if not self.is_reduced:
            return values
        rows, columns = self.edges
        wide = values.take(np.arange(len(columns) - 1).repeat(np.diff(columns)), axis=1)
        return wide.repeat(np.diff(rows), axis=0)


@kernel
def _cell_means(rgb: Bytes, rows: Ints, columns: Ints) -> Bytes:
    means = np.empty((len(rows) - 1, len(columns) - 1, 3), np.uint8)
    lines = rgb.reshape(len(rgb), -1)
    band = np.empty(lines.shape[1], np.int64)
    for r in range(len(rows) - 1):
        band[:] = 0
        for row in range(rows[r], rows[r + 1]):
            for k in range(len(band)):
                band[k] += lines[row, k]
        for c in range(len(columns) - 1):
            count = (rows[r + 1] - rows[r]) * (columns[c + 1] - columns[c])
            for channel in range(3):
                total = 0
                for column in range(columns[c], columns[c + 1]):
                    total += band[3 * column + channel]
                means[r, c, channel] = (total + count // 2) // count
    return means
