"""The first stage of `select`: a rough guess at the object, as a logit for each leaf."""

from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from saltree._internal.numerics import logistic
from saltree._internal.types import Bools, Floats, Ints
from saltree.errors import HierarchyError
from saltree.graph import Regions
from saltree.graph.adjacency import has_contours
from saltree.graph.arrays.partition import contact
from saltree.graph.arrays.trees import common_ancestors, gather_down, gather_up
from saltree.graph.schema import DECODER_SALIENCY, EMBEDDING, SALIENCY
from saltree.graph.table import Table
from saltree.inference.solvers.conjugate_gradients import Approximation
from saltree.interactive.correct import pulls
from saltree.interactive.select.guidance import Marked, Step
from saltree.interactive.select.network import Guesses, Inputs
from saltree.interactive.select.patches import (
    Patches,
    columns,
    leaf_table,
    log_gap,
    point_features,
    squared_gaps,
    squared_norms,
)

#: The node attributes that are read. The first of each kind that the leaves have counts.
SCORES, EMBEDDINGS, FEATURES = (SALIENCY, DECODER_SALIENCY), (EMBEDDING,), ("dino", "compact")

#: The strength of the edges when the marks spread, and when the network smooths its state.
_REACH, _SMOOTHING = 3.0, 60.0


class Leaves(NamedTuple):
    """One read of a hierarchy's leaves."""

    regions: Regions
    patches: Patches
    #: The saliency, from -1 to 1, or 0 if there is none.
    scores: Floats
    #: Position, color, embedding and features, each scaled so that typical distances are near 1.
    spaces: list[Floats]
    #: Whether the graph has scores, an embedding, features, those of DINOv2, and contours.
    flags: list[bool]
    smoother: Approximation
    #: Each node's outline, and the mean contours along that and between its children.
    outlines: tuple[Floats, Floats, Floats]

    @classmethod
    def read(cls, regions: Regions) -> Self:
        patches, table = Patches.of_leaves(regions), leaf_table(regions)
        scores, embedding, features = (_first(table, n) for n in (SCORES, EMBEDDINGS, FEATURES))
        if scores.shape[1] > 1:
            raise HierarchyError(f"the {SALIENCY} must be one number a node, not a vector")
        flags = [each.size > 0 for each in (scores, embedding, features)]
        flags += ["dino" in table.data[0], has_contours(regions)]
        position = patches.centroid / _unit(patches)
        spaces = [position, patches.lab / 20, embedding, _directions(features)]
        centered = 2 * scores[:, 0].clip(0, 1) - 1 if scores.size else np.zeros(len(patches))
        spaces = [space.astype(np.float32) for space in spaces]
        smoother, outlines = patches.smoother(_SMOOTHING), _outlines(regions, patches)
        return cls(regions, patches, centered, spaces, flags, smoother, outlines)

    def shares(self, step: Step) -> tuple[Floats | float, Floats | float]:
        """Return the share of each leaf that stays selected, and the share that is open."""
        if step.request is None:
            return 0.0, 1.0
        settled = self.patches.means(step.request.is_settled)
        return settled * (step.request.sign > 0), 1 - settled

    def inputs(self, step: Step) -> Inputs:
        """Return what the network reads: the leaves, the tree above them, and the marks."""
        patches, regions, unit = self.patches, self.regions, _unit(self.patches)
        marks, shares = step.marked, self.shares(step)
        at, inside = patches.at_points(marks)
        of_rows = np.full(len(regions), np.nan)
        of_rows[regions.is_leaf] = patches.sides(marks)
        pulled = pulls(regions, of_rows, _REACH, tol=1e-4)[regions.is_leaf].clip(0)

        gaps = [squared_gaps(marks.points / unit, self.spaces[0])]
        gaps += [squared_gaps(space[at], space) for space in self.spaces[1:]]
        pairs = columns(
            (len(at), len(patches)),
            log_gap(gaps[0], 1, 1e-3),
            np.sqrt(gaps[0]).clip(max=3) - 1,
            log_gap(gaps[1], 1),
            self.flags[1] * log_gap(gaps[2], 1),
            self.flags[2] * 2 * (gaps[3] - 1),
            0.5 * np.log(patches.path_lengths(at) + 1e-3) + 1,
            np.abs(self.scores[at, None] - self.scores),
            at[:, None] == np.arange(len(patches)),
        )
        sizes = 0.5 * np.log(patches.area / unit**2) + 1.5
        points = columns((len(at),), *point_features(marks, unit), sizes[at], self.scores[at])
        anchor = np.flatnonzero(inside)[:1]  # the first point inside; without one, sums are 0
        own = columns(
            (len(patches),),
            sizes,
            self.scores,
            self.scores[at[anchor]].sum(),
            self.scores * self.scores[at[anchor]].sum(),
            *patches.outline_features(),
            3 * patches.along_outline(patches.contour) - 0.5,
            *(0.3 * np.log(pulled.T + 1e-4) + 1.5),
            *_regressions(gaps, at, inside),
            *pairs[anchor].sum(axis=0).T,
            *self.flags,
            *patches.mark_features(marks),
            *patches.step_features(step, pairs),
            *([1 - shares[1]] if step.request else []),
        )
        norms = [squared_norms(space) for space in self.spaces]
        return Inputs(
            own,
            (pairs[inside], points[inside]),
            (pairs[~inside], points[~inside]),
            patches.neighbor_means,
            self.smoother,
            guesses=_guesses(self, step),
            likeness=partial(_likeness, self.spaces, norms, patches.area, shares),
        )


def _unit(patches: Patches) -> np.float64:
    """Return the unit of distances in the picture: a fifth of its side."""
    return np.float64(0.2 * np.sqrt(patches.area.sum()))


def _first(table: Table, names: tuple[str, ...]) -> Floats:
    """Return the first of these attributes that the leaves have, as columns, or no columns."""
    for name in names:
        if name in table.data[0]:
            return table[name].reshape(len(table), -1)
    return np.empty((len(table), 0))


def _directions(features: Floats) -> Floats:
    """Standardize each column, and bring each row to the length 1."""
    centered = features - features.mean(axis=0)
    centered /= np.sqrt(np.einsum("ij,ij->j", centered, centered)) + 1e-12
    centered /= np.sqrt(squared_norms(centered))[:, None] + 1e-12
    return np.asarray(centered)


def _regressions(gaps: list[Floats], at: Ints, inside: Bools) -> list[Floats]:
    """Predict each leaf's side from the points', by kernel ridge regression with two kernels.

    One compares features and color, and the other embedding, color and position.
    """
    found = []
    for exponent in (gaps[3] + 0.1 * gaps[1], 0.5 * gaps[2] + 0.2 * gaps[1] + 0.3 * gaps[0]):
        kernel = np.exp(-exponent)
        among = np.exp(-np.maximum(exponent[:, at], exponent[:, at].T))
        factors = np.linalg.lstsq(among + 0.2 * np.eye(len(at)), 2.0 * inside - 1)[0]
        found.append((2 * factors @ kernel).clip(-3, 3))
    return found


def _likeness(
    spaces: list[Floats], norms: list[Floats], area: Floats, parts: Any, logits: Floats
) -> Floats:
    """Compare each leaf with the selection that the logits make.

    For each space, give the distance to the selection's mean and the selection's spread. Last
    comes the selection's size.
    """
    held = (parts[0] + parts[1] * logistic(logits)) ** 2 * area + 1e-6
    shares, found = (held / held.sum()).astype(np.float32), []
    for space, norm in zip(spaces, norms, strict=True):
        mean = shares @ space
        gaps = (norm - 2 * (space @ mean) + mean @ mean).clip(0)
        found += [log_gap(gaps, 1), log_gap(shares @ gaps, 1)]
    return columns((len(area),), *found, 0.5 * np.log(held.sum() / area.sum() + 1e-4) + 1.5)


def _guesses(read: Leaves, step: Step) -> Guesses:
    """Describe the nodes that hold a point inside the object, or that overlap the box."""
    (regions, patches, scores), marks = read[:3], step.marked
    parent, leaves = regions.parent, np.flatnonzero(regions.is_leaf)
    above = np.where(parent < 0, len(parent) - 1, parent)
    at, inside = patches.at_points(marks)
    votes = [np.bincount(at[which], minlength=len(leaves)) for which in (inside, ~inside)]
    means = (np.vstack([scores, patches.centroid.T]) * patches.area).T
    sums = _over_leaves(regions, np.column_stack([patches.area, patches.border, *votes, means]))
    area, border, held, wrong = sums[:, :4].T
    score, centroid = sums[:, 4] / area.clip(1), sums[:, 5:] / area.clip(1)[:, None]
    outline, outer, inner = read.outlines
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
        *_of_step(regions, patches, step, area.clip(1)),
    )
    rows = np.flatnonzero(is_guess)
    return Guesses(features[rows], partial(_over_ancestors, parent, rows, leaves))


def _of_step(regions: Regions, patches: Patches, step: Step, area: Floats) -> list[Any]:
    """Describe each node by its overlap with the selection or the box, and by the request."""
    if step.kind == "first":
        return []
    if step.request is None:
        boxed = patches.means(step.marked.in_box) * patches.area
        both = _over_leaves(regions, boxed[:, None])[:, 0]
        return [2 * (both / area) ** 4, 3 * both / (both[-1] + 1)]
    is_newest = np.arange(len(patches)) == patches.labels[step.marked.cells][-1]
    chosen = patches.means(step.request.before) * patches.area
    both, holds = _over_leaves(regions, np.column_stack([chosen, is_newest])).T
    sign = step.request.sign
    return [2 * both / area, 2 * both / (both[-1] + 1), sign, sign * (2 * holds - 1)]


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
    regions: Regions, patches: Patches, marks: Marked, centroid: Floats, area: Floats
) -> list[Any]:
    """Describe each node by whether it holds the first point inside, and by two distances.

    They run from that point to the node's centroid, and to the nearest leaf outside the node.
    """
    inside = np.flatnonzero(marks.inside)
    if not len(inside):
        return [0, 0, 0]
    point, leaves = marks.points[inside[:1]].astype(float), np.flatnonzero(regions.is_leaf)
    own = leaves[patches.labels[marks.cells][inside[0]]]
    meeting = common_ancestors(regions.parent, leaves, np.full(len(leaves), own))
    holds = gather_up(regions.parent, np.arange(len(regions)) == own) > 0
    # The leaves outside a node are those that meet the point's leaf at one of its ancestors.
    closeness = np.full(len(regions) + 1, -4 * area[-1])  # the last entry is for the root's parent
    np.maximum.at(closeness, meeting, -squared_gaps(point, patches.centroid)[0].astype(float))
    depth = -gather_down(regions.parent, closeness[regions.parent], maximum=True)
    gaps = squared_gaps(point, centroid)[0], depth
    return [2 * holds, *(holds * (log_gap(gap / area, 1).clip(max=1) + 1) for gap in gaps)]
