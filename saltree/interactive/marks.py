"""What a user has marked: clicks, strokes and a box."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from saltree._internal.arrays import finite_numbers
from saltree._internal.types import Bools, Floats, Ints
from saltree.errors import OptionError
from saltree.graph import Regions
from saltree.image.grid import read_box
from saltree.inference.strokes import Stroke, stroke_pixels

#: A row, a column, and whether that pixel belongs to the object.
Click = tuple[float, float, bool]
_Pixel = tuple[int, int]

# The networks compare each of `Marks.points` with each region, so their number is limited.
_MOST_CLICKS, _MOST_OF_STROKES = 48, 12


@dataclass(frozen=True)
class Marks:
    """The marked pixels of the input, each once, with the clicks first and in their order."""

    pixels: Ints
    inside: Bools
    cells: tuple[Ints, Ints]  # the same pixels at the working size
    n_clicks: int
    box: Ints | None

    @cached_property
    def points(self) -> Ints:
        """The indices of a sample: the first click inside, the latest, and some of each stroke."""
        first = np.flatnonzero(self.inside[: self.n_clicks])[:1]
        chosen = [np.union1d(first, np.arange(self.n_clicks)[-_MOST_CLICKS:])]
        for side in (True, False):
            places = self.n_clicks + np.flatnonzero(self.inside[self.n_clicks :] == side)
            count = min(math.ceil(len(places) / 8), _MOST_OF_STROKES)
            spread = places[(2 * np.arange(count) + 1) * len(places) // max(2 * count, 1)]
            chosen.append(np.roll(spread, -(count // 2)))  # the middle comes first
        return np.concatenate(chosen)

    @property
    def is_empty(self) -> bool:
        return self.box is None and not self.inside.any()

    def only(self, kept: Bools) -> "Marks":
        """Return the box and some of the pixels."""
        cells, n_clicks = (self.cells[0][kept], self.cells[1][kept]), kept[: self.n_clicks].sum()
        return Marks(self.pixels[kept], self.inside[kept], cells, int(n_clicks), self.box)

    def impose(self, selection: Floats) -> Floats:
        """Clear the map outside the box, and put each marked pixel on its side."""
        if self.box is not None:
            top, left, bottom, right = self.box
            selection[:top] = selection[bottom:] = selection[:, :left] = selection[:, right:] = 0
        selection[tuple(self.pixels.T)] = self.inside
        return selection


def read_marks(
    regions: Regions,
    clicks: Iterable[Click],
    box: ArrayLike | None = None,
    foreground: Stroke | None = None,
    background: Stroke | None = None,
) -> Marks:
    """Check the marks. Of several on one pixel the last counts, and clicks come after strokes."""
    grid, labels = regions.picture.grid, regions.labels.layers[0]
    clicked: dict[_Pixel, bool] = {}
    for pixel, side in _clicks(clicks, grid.shape):
        if labels[grid.cell_of(*pixel)] < 0:
            if side:
                raise OptionError(f"the click at {pixel} is outside this subtree")
        elif clicked.get(pixel) != side:  # a mere repeat must not change the order of the clicks
            clicked.pop(pixel, None)
            clicked[pixel] = side
    pixels, inside = stroke_pixels(foreground, background, grid.shape)
    pixels = np.vstack([pixels, *clicked])
    inside = np.append(inside, list(clicked.values())).astype(bool)
    last = len(pixels) - 1 - np.unique((pixels @ [grid.shape[1], 1])[::-1], return_index=True)[1]
    kept = np.roll(np.sort(last[labels[grid.cell_of(*pixels[last].T)] >= 0]), len(clicked))
    pixels, inside = pixels[kept], inside[kept]
    corners = None if box is None else _box(box, grid.shape, pixels[inside])
    return Marks(pixels, inside, grid.cell_of(*pixels.T), len(clicked), corners)


def _clicks(clicks: Iterable[Click], shape: tuple[int, int]) -> Iterator[tuple[_Pixel, bool]]:
    if isinstance(clicks, str) or not isinstance(clicks, Iterable):
        raise OptionError(f"clicks is a list of (row, column, True or False); got {clicks!r:.60}")
    for click in clicks:
        given = finite_numbers(click, 3)
        if given is None or given[2] not in (0, 1):
            raise OptionError(
                f"each of the clicks is (row, column, True or False); got {click!r:.60}"
            )
        row, column = round(given[0]), round(given[1])
        if not (0 <= row < shape[0] and 0 <= column < shape[1]):
            raise OptionError(
                f"the click's (row, column) ({given[0]:g}, {given[1]:g}) is outside an image of "
                f"shape {shape}"
            )
        yield (row, column), bool(given[2])


def _box(box: ArrayLike, shape: tuple[int, int], held: Ints) -> Ints:
    """Cut the box to the image, and widen it to hold these pixels."""
    start, end = read_box(box, shape)
    return np.append(np.vstack([start, held]).min(axis=0), np.vstack([end, held + 1]).max(axis=0))
