"""Where a model looks closer by itself, for each value of its setting ``closer_look``."""

import math
from collections.abc import Callable
from typing import Final

import numpy as np

from saltree._internal.types import Bools
from saltree.builders.closer_look import (
    BOX_SIZE,
    LEAST_ZOOM,
    MOST_OBLONG,
    Box,
    Viewer,
    blended,
    bounds_of,
    fading,
    framed,
    zoom_of,
)
from saltree.builders.object_leaves import Look
from saltree.graph import Hierarchy, Regions
from saltree.graph.arrays.statistics import resized
from saltree.graph.operations.paint import working_map
from saltree.graph.schema import SALIENCY

ANY_SIZE: Final = "any_size"

#: A look enlarges at most so many times, which leaves room for parts that were overlooked.
_MOST_ZOOM = 2.5
#: The factor by which such a look can raise the working size.
MOST_GROWTH_FOR_SUBJECT = BOX_SIZE * _MOST_ZOOM
#: A picture whose sides differ by more than this factor is a panorama.
_PANORAMA = 3
#: Its parts start at most this share of their length apart, and grow so that there are no more.
_STEP, _MOST_PARTS = 0.7, 32

#: With ``closer_look=True``, smaller pictures get one look.
_LARGE = 1_000_000
#: The share of its second look in the planes, and that of the box's side over which it fades in.
_SHARE, _FADE = 0.75, 0.05
#: A second look whose subject has a lower IoU with the first has found something else.
_AGREEMENT = 0.6


def look_at_any_size(viewer: Viewer) -> Hierarchy:
    """Look at each part of a panorama, or at a small subject. Only one tree is built."""
    shape = viewer.picture.shape[:2]
    if max(shape) > _PANORAMA * min(shape):
        return viewer.tree(_parts(*shape))
    subject = viewer.whole.saliency > 0.5
    if not subject.any():
        return viewer.tree()
    box = framed(bounds_of(subject) * shape / subject.shape, shape, _MOST_ZOOM)
    return viewer.tree([box] if zoom_of(box, shape) >= LEAST_ZOOM else [])


def look_at_large_photo(viewer: Viewer, score: Callable[[Hierarchy], Hierarchy]) -> Hierarchy:
    """Look at what the model finds in a large photo, whose thin parts the working size would lose.

    Only the planes and the working size change. The maps of saved models depend on each detail.
    """
    first = viewer.tree()
    if math.prod(viewer.picture.shape[:2]) < _LARGE:
        return first
    regions = Regions(score(first))
    subject = working_map(regions, regions[SALIENCY], "leaves") > 0.5
    if not subject.any() or (zoom := zoom_of(_view_of(subject), subject.shape)) < LEAST_ZOOM:
        return first
    working = viewer.finer(min(zoom, _MOST_ZOOM))
    subject = resized(subject, working.grid.working_shape) > 0.5
    top, left, bottom, right = _view_of(subject)
    box = slice(top, bottom), slice(left, right)
    close = viewer.builder.network(np.ascontiguousarray(working.rgb[box]))
    before = subject[box]
    after = resized(close.saliency, before.shape) > 0.5
    if np.count_nonzero(before & after) < _AGREEMENT * np.count_nonzero(before | after):
        return first
    look = Look(box, close, _SHARE * fading(box, subject.shape, _FADE))
    return viewer.grown(working, blended(viewer.whole, [look], subject.shape))


def _parts(height: int, width: int) -> list[Box]:
    """Cover a panorama with overlapping boxes."""
    if height > width:
        return [(start, 0, end, width) for _, start, _, end in _parts(width, height)]
    length = math.ceil(max(MOST_OBLONG * height, width / (_STEP * (_MOST_PARTS - 1))))
    starts = np.linspace(0, width - length, math.ceil((width - length) / (_STEP * length)) + 1)
    return [(0, start, height, start + length) for start in starts.astype(int).tolist()]


def _view_of(subject: Bools) -> Box:
    return framed(bounds_of(subject), subject.shape, _MOST_ZOOM)
