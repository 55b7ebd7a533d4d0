"""The closer look of `select`: something small is selected on the tree of a crop around it."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np

from saltree._internal.parts import with_options
from saltree._internal.types import Floats, Ints
from saltree.builders.closer_look import Box, bounds_of, framed, zoom_of
from saltree.builders.object_tree import ObjectTree
from saltree.graph import Regions
from saltree.graph.operations.paint import to_input_size
from saltree.graph.schema import BUILDER
from saltree.image import Picture
from saltree.interactive.marks import Mark
from saltree.interactive.select.leaves import Leaves
from saltree.interactive.select.selection import Selection

#: A closer view must enlarge so many times, and show at least so many pixels squared.
_LEAST_ZOOM, _LEAST_SIDE = 1.6, 96
#: After one mark, the view changes at most so many times.
_MOST_CHANGES = 3


@dataclass(frozen=True)
class View:
    """A selection within a frame of the picture, which is the whole or a crop."""

    shape: tuple[int, int]  # of the whole picture
    frame: Box
    pixels: Picture | None
    selection: Selection

    def after(self, *marks: Mark) -> Self:
        (start, end), selection = np.reshape(self.frame, (2, 2)), self.selection
        for mark in marks:
            is_shown = ((start <= mark.pixels) & (mark.pixels < end)).all(axis=1)
            selection = selection.after(replace(mark, pixels=mark.pixels[is_shown] - start))
        return replace(self, selection=selection)

    def corners(self) -> Ints:
        """Return the first and the last selected pixel along each axis, or no pixels."""
        chosen, edges = self.selection.values > 0.5, self.selection.marked.grid.edges
        if not chosen.any():
            return np.empty((0, 2), np.int64)
        (top, left), (bottom, right) = bounds_of(chosen)
        first, last = (edges[0][top], edges[1][left]), (edges[0][bottom] - 1, edges[1][right] - 1)
        return np.add([first, last], self.frame[:2])

    def painted(self) -> Floats:
        """Return the map of the whole picture, in which the box and the marks hold exactly."""
        regions, box = self.selection.leaves.regions, self.selection.marked.box
        shown = to_input_size(regions, self.selection.values, self.pixels)
        for mark in self.selection.marks:
            shown[tuple(mark.pixels.T)] = mark.label
        if box is not None:
            top, left, bottom, right = box
            shown[:top] = shown[bottom:] = shown[:, :left] = shown[:, right:] = 0
        start, end = np.reshape(self.frame, (2, 2))
        return np.pad(shown, np.column_stack([start, self.shape - end]))


def views(
    regions: Regions, box: Ints | None, marks: Iterable[Mark], picture: Picture | None
) -> Iterator[View]:
    """Yield the view before the first mark, and after each. A new one takes all marks again."""
    shape = regions.picture.grid.shape
    whole, record = (0, 0, *shape), regions.graph.graph.get(BUILDER, {})
    can_look = picture is not None and record.get("hierarchy") == ObjectTree.name

    @cache
    def look(frame: Box) -> View:
        seen, pixels = regions, picture
        if picture is not None and frame != whole:
            # With an exposure of its own, a patch of sky would be stretched into noise.
            crop = picture[frame[0] : frame[2], frame[1] : frame[3]]
            pixels = Picture.read(crop.rows(slice(None), regions.picture.exposure_for(picture)))
            seen = Regions(with_options(ObjectTree(), record | {"auto_exposure": False})(pixels))
        own_box = None if box is None else box - np.tile(frame[:2], 2)
        return View(shape, frame, pixels, Selection.start(Leaves.read(seen), own_box))

    view, made = look(_frame(box, shape) if can_look and box is not None else whole), []
    yield view
    for mark in marks:
        view = view.after(mark)
        made.append(mark)
        for _ in range(_MOST_CHANGES if can_look and box is None else 0):
            held = np.vstack([view.corners(), *(each.pixels for each in made if each.label)])
            if not len(held) or (frame := _next_frame(view.frame, held, shape)) == view.frame:
                break
            view = look(frame).after(*made)
        yield view


def _frame(bounds: Ints, shape: tuple[int, int]) -> Box:
    """Return a crop with room around these bounds, or the whole picture if it gains little."""
    frame = framed(bounds, shape, math.sqrt(math.prod(shape)) / _LEAST_SIDE)
    return frame if zoom_of(frame, shape) >= _LEAST_ZOOM else (0, 0, *shape)


def _next_frame(frame: Box, held: Ints, shape: tuple[int, int]) -> Box:
    """Keep a frame, unless these pixels reach where it cuts, or fit a far smaller one."""
    bounds = np.append(held.min(axis=0), held.max(axis=0) + 1)
    is_cut = ((bounds - frame) * [-1, -1, 1, 1] >= 0) & np.not_equal(frame, (0, 0, *shape))
    wanted = _frame(bounds, shape)
    is_loose = zoom_of(wanted, shape) >= _LEAST_ZOOM * zoom_of(frame, shape)
    return wanted if is_cut.any() or is_loose else frame
