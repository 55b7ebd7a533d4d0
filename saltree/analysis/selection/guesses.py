"""The nodes of a hierarchy as guesses at the object, and how well each fits the marks."""

from functools import partial
from typing import Any

import numpy as np

from saltree._internal.types import Floats, Ints
from saltree.analysis.selection.marks import Marks
from saltree.analysis.selection.measures import columns, log_gap, squared_gaps
from saltree.analysis.selection.network import Guesses
from saltree.analysis.selection.patches import Patches, leaf_table
from saltree.graph import Regions
from saltree.graph.arrays.partition import contact
from saltree.graph.arrays.trees import common_ancestors, gather_down, gather_up


def read_guesses(regions: Regions, patches: Patches, scores: Floats, marks: Marks) -> Guesses:
    """Describe the nodes that hold a point inside the object, or that overlap the box."""
    parent, leaves = regions.parent, np.flatnonzero(regions.is_leaf)
    above = np.where(parent < 0, len(parent) - 1, parent)
    at, inside = patches.labels[marks.cells][marks.points], marks.inside[marks.points]
    votes = [np.bincount(at[which], minlength=len(leaves)) for which in (inside, ~inside)]
    means = (np.vstack([scores, patches.centroid.T]) * patches.area).T
    sums = _over_leaves(regions, np.column_stack([patches.area, patches.border, *votes, means]))
    area, border, held, wrong = sums[:, :4].T
    score, centroid = sums[:, 4] / area.clip(1), sums[:, 5:] / area.clip(1)[:, None]
    outline, outer, inner = _outlines(regions, patches)
    size = 0.5 * np.log(area.clip(1) / area[-1]) + 1.5
    overlap = np.zeros(len(parent)) if marks.box is None else _box_overlaps(regions, marks.box)
    is_guess = (held > 0) | (overlap > 0) | (parent < 0)
    anchor = _of_anchor(regions, patches, marks, centroid, area.clip(1))
    features = columns(
        (len(parent),),
        size,
        np.sqrt(size[above] - size),
        score,
        score - score[above],
        border / (border + outline),
        np.log((border + outline) / np.sqrt(area.clip(1)) + 1) - 2,
        *(4 * each - 1 for each in (outer, outer[above], inner, inner[above])),
        2 * held / max(inside.sum(), 1) - 1,
        np.log1p(inside.sum() - held),
        np.log1p(held),
        wrong / max((~inside).sum(), 1),
        np.log1p(wrong),
        wrong[above] > wrong,
        held[above] > held,
        np.log1p(len(inside)) - 1,
        marks.box is not None,
        4 * overlap**2,
        *anchor,
    )
    rows = np.flatnonzero(is_guess)
    return Guesses(features[rows], partial(_over_ancestors, parent, rows, leaves))


def _over_leaves(regions: Regions, values: Floats, *, maximum: bool = False) -> Floats:
    table = np.full((len(regions), values.shape[1]), -1e12 if maximum else 0.0)
    table[regions.is_leaf] = values
    return gather_up(regions.parent, table, maximum=maximum, in_place=True)


def _over_ancestors(parent: Ints, rows: Ints, leaves: Ints, values: Floats) -> Floats:
    table = np.zeros((len(parent), values.shape[1]))
    table[rows] = values
    return gather_down(parent, table)[leaves].astype(np.float32)


def _outlines(regions: Regions, patches: Patches) -> tuple[Floats, Floats, Floats]:
    """Return each node's outline, and the mean contours along that and between its children."""
    n, leaves = len(regions), np.flatnonzero(regions.is_leaf)
    first, second, length = patches.edges
    edges = patches.edges._replace(first=leaves[first], second=leaves[second])
    closing = common_ancestors(regions.parent, edges.first, edges.second)
    closed, around = [], []
    for each in (length, length * patches.contour):
        closed.append(np.bincount(closing, each, n))
        around.append(
            gather_up(regions.parent, contact(edges._replace(length=each), n) - 2 * closed[-1])
        )
    outline = around[0].clip(0.5)
    return outline, around[1] / outline, closed[1] / closed[0].clip(0.5)


def _box_overlaps(regions: Regions, box: Ints) -> Floats:
    """Return the IoU of each node's bounding box with this one."""
    signs = np.array([-1, -1, 1, 1])
    extent = _over_leaves(regions, leaf_table(regions)["bbox"] * signs, maximum=True)
    own, given, both = (
        (each[..., :2] + each[..., 2:]).clip(0).prod(axis=-1)
        for each in (extent, box * signs, np.minimum(extent, box * signs))
    )
    return np.asarray(both / (own + given - both))


def _of_anchor(
    regions: Regions, patches: Patches, marks: Marks, centroid: Floats, area: Floats
) -> list[Any]:
    """Tell whether each node holds the first point inside, how centrally, and how deep within."""
    inside = marks.points[marks.inside[marks.points]]
    if not len(inside):
        return [0, 0, 0]
    point, leaves = marks.pixels[inside[:1]].astype(float), np.flatnonzero(regions.is_leaf)
    own = leaves[patches.labels[marks.cells][inside[0]]]
    meeting = common_ancestors(regions.parent, leaves, np.full(len(leaves), own))
    holds = gather_up(regions.parent, np.arange(len(regions)) == own) > 0
    closeness = np.full(len(regions) + 1, -4 * area[-1])  # the last entry is for the root's parent
    np.maximum.at(closeness, meeting, -squared_gaps(point, patches.centroid)[0].astype(float))
    depth = -gather_down(regions.parent, closeness[regions.parent], maximum=True)
    gaps = squared_gaps(point, centroid)[0], depth
    return [2 * holds, *(holds * (log_gap(gap / area, 1).clip(max=1) + 1) for gap in gaps)]
