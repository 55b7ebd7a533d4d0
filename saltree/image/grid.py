"""The link between the pixels of an input and those of its working size."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from saltree._internal.arrays import finite_numbers
from saltree._internal.jit import frozen, kernel
from saltree._internal.options import check_count
from saltree._internal.types import Array, Bytes, Floats, Ints
from saltree.errors import OptionError
from saltree.image.samples import bands

#: Builders analyze at most this number squared of pixels.
DEFAULT_WORKING_SIZE = 400
_VALUES_PER_BAND = 1 << 20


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

    @cached_property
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

    def shrink(self, rgb: Bytes | Callable[[slice], Bytes]) -> Bytes:
        """Return each cell's mean color, from a picture or from a function that gives its rows."""
        (rows, columns), small = self.edges, np.empty((*self.working_shape, 3), np.uint8)
        for cells, covered in self.bands():
            band = rgb(covered) if callable(rgb) else rgb[covered]
            edges = rows[cells.start : cells.stop + 1] - covered.start
            small[cells] = _cell_means(frozen(band), edges, columns) if self.is_reduced else band
        return small

    def shrink_rows(self, rgb: Callable[[slice], Bytes], cells: Ints) -> Bytes:
        """Like `shrink`, for only some rows of cells."""
        rows, columns = self.edges
        covered = [rgb(slice(rows[cell], rows[cell + 1])) for cell in cells]
        band, edges = np.concatenate(covered), np.cumsum([0, *map(len, covered)])
        return _cell_means(frozen(band), edges, columns) if self.is_reduced else band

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


def read_box(box: object, shape: tuple[int, int]) -> Ints:
    """Cut a user's box to the image. Return its first row and column, and those just past it."""
    given = finite_numbers(box, 4)
    if given is None:
        raise OptionError(f"box= is (top, left, bottom, right); got {box!r:.60}")
    corners: Ints = np.rint(given.reshape(2, 2).clip(0, shape)).astype(np.int64)
    if (corners[0] >= corners[1]).any():
        raise OptionError(
            f"box= is (top, left, bottom, right), and {box!r:.60} holds no pixel of an image of "
            f"shape {shape}"
        )
    return corners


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
