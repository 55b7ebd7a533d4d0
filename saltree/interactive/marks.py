"""Checking what a user has marked: clicks, strokes and a box."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from saltree._internal.types import Array, Bools, Floats, Ints
from saltree.errors import OptionError
from saltree.graph import Regions
from saltree.inference.strokes import Stroke, stroke_pixels

#: A row, a column, and whether that pixel belongs to the object.
Click = tuple[float, float, bool]

# Each point is compared with each region, so only so many speak for the clicks and strokes.
_MOST_CLICKS, _MOST_OF_STROKES = 48, 12


class Marks(NamedTuple):
    """The marked pixels of the input, each once, with the clicks first and in their order."""

    pixels: Ints
    inside: Bools
    cells: tuple[Ints, Ints]  # the same pixels at the working size
    points: Ints  # the places of those that speak for all
    n_clicks: int
    box: Ints | None

    @property
    def is_empty(self) -> bool:
        return self.box is None and not self.inside.any()

    def only(self, kept: Bools) -> "Marks":
        """Return the box and some of the pixels."""
        inside, n_clicks = self.inside[kept], int(kept[: self.n_clicks].sum())
        cells = self.cells[0][kept], self.cells[1][kept]
        return Marks(
            self.pixels[kept], inside, cells, _points(inside, n_clicks), n_clicks, self.box
        )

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
    grid = regions.picture.grid
    clicked, stroked = (
        _clicks(clicks, grid.shape),
        stroke_pixels(foreground, background, grid.shape),
    )
    pixels, inside = np.vstack([stroked[0], clicked[0]]), np.append(stroked[1], clicked[1])
    is_lost = regions.labels.layers[0][grid.cell_of(*pixels.T)] < 0
    is_click = np.arange(len(pixels)) >= len(stroked[0])
    if (wrong := is_lost & inside & is_click).any():
        pixel = tuple(pixels[wrong.argmax()].tolist())
        raise OptionError(f"the click at {pixel} is outside this subtree")
    # The last mark of a pixel counts, so a click overrules a stroke.
    last = len(pixels) - 1 - np.unique((pixels @ [grid.shape[1], 1])[::-1], return_index=True)[1]
    last = np.sort(last[~is_lost[last]])
    kept, n_clicks = np.append(last[is_click[last]], last[~is_click[last]]), is_click[last].sum()
    pixels, inside = pixels[kept], inside[kept]
    corners = None if box is None else _box(box, grid.shape, pixels[inside])
    cells = grid.cell_of(*pixels.T)
    return Marks(pixels, inside, cells, _points(inside, n_clicks), int(n_clicks), corners)


def _clicks(clicks: Iterable[Click], shape: tuple[int, int]) -> tuple[Ints, Bools]:
    if isinstance(clicks, str) or not isinstance(clicks, Iterable):
        raise OptionError(f"clicks is a list of (row, column, True or False); got {clicks!r:.60}")
    rows = []
    for click in clicks:
        row = _numbers(click, 3)
        if row is None or row[2] not in (0, 1):
            raise OptionError(
                f"each of the clicks is (row, column, True or False); got {click!r:.60}"
            )
        if not (0 <= round(row[0]) < shape[0] and 0 <= round(row[1]) < shape[1]):
            raise OptionError(
                f"the click's (row, column) ({row[0]:g}, {row[1]:g}) is outside an image of "
                f"shape {shape}"
            )
        rows.append(row)
    table = np.rint(np.reshape(rows, (-1, 3))).astype(np.int64)
    # The order of the clicks matters, so one that only repeats another must not take its place.
    sides: dict[tuple[int, int], int] = {}
    is_new = np.ones(len(table), bool)
    for k, (top, left, side) in enumerate(table.tolist()):
        is_new[k], sides[top, left] = sides.get((top, left)) != side, side
    table = table[is_new]
    return table[:, :2], table[:, 2] == 1


def _box(box: ArrayLike, shape: tuple[int, int], held: Ints) -> Ints:
    """Cut the box to the image, and widen it to hold these pixels."""
    given = _numbers(box, 4)
    if given is None:
        raise OptionError(f"box= is (top, left, bottom, right); got {box!r:.60}")
    start, end = np.rint(given.reshape(2, 2).clip(0, shape)).astype(np.int64)
    if (start >= end).any():
        raise OptionError(
            f"box= is (top, left, bottom, right), and {box!r:.60} holds no pixel of an image of "
            f"shape {shape}"
        )
    return np.append(np.vstack([start, held]).min(axis=0), np.vstack([end, held + 1]).max(axis=0))


def _numbers(values: Any, count: int) -> Array | None:
    try:
        array = np.asarray(values)
    except (TypeError, ValueError):
        return None
    is_right = array.shape == (count,) and array.dtype.kind in "biuf" and np.isfinite(array).all()
    return array.astype(np.float64) if is_right else None


def _points(inside: Bools, n_clicks: int) -> Ints:
    """Take the first click inside, the latest clicks, and pixels spread along the strokes."""
    first = np.flatnonzero(inside[:n_clicks])[:1]
    chosen = [np.union1d(first, np.arange(n_clicks)[-_MOST_CLICKS:])]
    for side in (True, False):
        places = n_clicks + np.flatnonzero(inside[n_clicks:] == side)
        count = min(-(-len(places) // 8), _MOST_OF_STROKES)
        spread = places[(2 * np.arange(count) + 1) * len(places) // max(2 * count, 1)]
        chosen.append(np.roll(spread, -(count // 2)))  # the middle comes first
    return np.concatenate(chosen)
