"""The measures that both networks read, each brought to about the range from -2 to 2."""

from typing import Any

import numpy as np

from saltree._internal.types import Floats
from saltree.analysis.selection.marks import Marks
from saltree.analysis.selection.network import Points
from saltree.analysis.selection.patches import Patches


def columns(shape: tuple[int, ...], *values: Any) -> Floats:
    """Stack numbers and arrays that broadcast to a shape along a new last axis."""
    table = np.empty((len(values), *shape), np.float32)
    for row, value in enumerate(values):
        table[row] = value
    return np.moveaxis(table, 0, -1)


def squared_norms(points: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", points, points))


def squared_gaps(points: Floats, others: Floats) -> Floats:
    """Return the squared distance of each of the points to each of the others."""
    own, theirs = squared_norms(points), squared_norms(others)
    return np.asarray((own[:, None] - 2 * (points @ others.T) + theirs).clip(0), np.float32)


def log_gap(squared: Floats, unit: float, floor: float = 0.01) -> Floats:
    """Return the logarithm of a distance in a unit. It levels off at the root of `floor`."""
    return np.asarray(0.5 * np.log(squared / np.float32(unit**2) + np.float32(floor)))


def of_outline(patches: Patches) -> list[Floats]:
    """Describe each patch by the share of its outline on the border, and by its raggedness."""
    outline = patches.border + patches.contact
    return [patches.border / outline, np.log(outline / np.sqrt(patches.area) + 1) - 2]


def of_points(marks: Marks, unit: float) -> list[Any]:
    """Describe each point by what tells how far it reaches: its order and its neighbors."""
    places, inside = marks.pixels[marks.points].astype(float), marks.inside[marks.points]
    gaps, order = squared_gaps(places, places), np.arange(len(places))
    is_same = inside[:, None] == inside
    among = ~is_same, is_same & (order[:, None] != order), order[:, None] > order
    nearest = (gaps.min(axis=1, where=which, initial=4 * unit**2) for which in among)
    return [
        inside & (np.cumsum(inside) == 1),
        np.log1p(order) - 1,
        marks.points >= marks.n_clicks,
        *(log_gap(each, unit, 1e-4) + 1 for each in nearest),
    ]


def by_side(marks: Marks, pairs: Floats, points: Floats) -> tuple[Points, Points]:
    """Divide the features of the points into those inside the object and those outside it."""
    inside = marks.inside[marks.points]
    return (pairs[inside], points[inside]), (pairs[~inside], points[~inside])


def of_marks(marks: Marks, patches: Patches, sides: Floats) -> list[Any]:
    """Describe each patch by the marks on it, their number, and its place in the box."""
    n_inside = marks.inside[marks.points].sum()
    counts = np.log1p([n_inside, len(marks.points) - n_inside]) - 0.7
    described = [sides == 1, sides == 0, *counts]
    if marks.box is None:
        return [*described, 0, 0, 0, 0]
    start, end = marks.box.reshape(2, 2) - 0.5
    offsets = np.abs(2 * patches.centroid - start - end) / (end - start)
    depth = np.tanh(4 * (1 - offsets))
    return [*described, 1, depth.min(axis=1), depth.max(axis=1), offsets.clip(max=2).mean(axis=1)]
