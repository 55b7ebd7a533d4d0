"""What the first network reads: the leaves, the tree above them, and the marks."""

from functools import partial
from typing import NamedTuple, Self

import numpy as np

from saltree._internal.logistic import logistic
from saltree._internal.types import Bools, Floats, Ints
from saltree.analysis.pulls import pulls
from saltree.analysis.selection.guesses import read_guesses
from saltree.analysis.selection.marks import Marks
from saltree.analysis.selection.measures import (
    by_side,
    columns,
    log_gap,
    of_marks,
    of_outline,
    of_points,
    squared_gaps,
    squared_norms,
)
from saltree.analysis.selection.network import Inputs
from saltree.analysis.selection.patches import Patches, leaf_table
from saltree.backbones.choice import COMPACT, DINO
from saltree.builders.object_tree import DECODER_SALIENCY, EMBEDDING
from saltree.errors import HierarchyError
from saltree.graph import Regions
from saltree.graph.adjacency import has_contours
from saltree.graph.schema import SALIENCY
from saltree.graph.table import Table
from saltree.inference.strokes import majority

#: The node attributes that are read. The first of each kind that the leaves have counts.
SCORES, EMBEDDINGS, FEATURES = (SALIENCY, DECODER_SALIENCY), (EMBEDDING,), (DINO, COMPACT)

_REACH, _SMOOTHING = 3.0, 60.0


class Leaves(NamedTuple):
    """One read of a hierarchy's leaves."""

    regions: Regions
    patches: Patches
    scores: Floats
    #: Position, color, embedding and features, each scaled so that a distance of 1 is a fair one.
    spaces: list[Floats]
    #: Which of the optional attributes the graph has.
    flags: list[bool]

    @classmethod
    def read(cls, regions: Regions) -> Self:
        patches, table = Patches.of_leaves(regions), leaf_table(regions)
        scores, embedding, features = (_first(table, n) for n in (SCORES, EMBEDDINGS, FEATURES))
        if scores.shape[1] > 1:
            raise HierarchyError(f"the {SALIENCY} must be one number a node, not a vector")
        flags = [each.size > 0 for each in (scores, embedding, features)]
        flags += [DINO in table.data[0], has_contours(regions)]
        position = patches.centroid / _unit(patches)
        spaces = [position, patches.lab / 20, embedding, _directions(features)]
        centered = 2 * scores[:, 0].clip(0, 1) - 1 if scores.size else np.zeros(len(patches))
        return cls(regions, patches, centered, [s.astype(np.float32) for s in spaces], flags)

    def inputs(self, marks: Marks) -> Inputs:
        patches, regions = self.patches, self.regions
        marked = patches.labels[marks.cells]
        sides, at = majority(marked, marks.inside, len(patches)), marked[marks.points]
        inside, unit = marks.inside[marks.points], _unit(patches)
        of_rows = np.full(len(regions), np.nan)
        of_rows[regions.is_leaf] = sides
        pulled = pulls(regions, of_rows, _REACH, tol=1e-4)[regions.is_leaf].clip(0)

        gaps = [squared_gaps(marks.pixels[marks.points] / unit, self.spaces[0])]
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
        points = columns((len(at),), *of_points(marks, unit), sizes[at], self.scores[at])
        anchor = np.flatnonzero(inside)[:1]
        own = columns(
            (len(patches),),
            sizes,
            self.scores,
            self.scores[at[anchor]].sum(),
            self.scores * self.scores[at[anchor]].sum(),
            *of_outline(patches),
            3 * patches.along_outline(patches.contour) - 0.5,
            *(0.3 * np.log(pulled.T + 1e-4) + 1.5),
            *_regressions(gaps, at, inside),
            *pairs[anchor].sum(axis=0).T,
            *self.flags,
            *of_marks(marks, patches, sides),
        )
        return Inputs(
            own,
            *by_side(marks, pairs, points),
            patches.neighbor_means,
            patches.smoother(_SMOOTHING),
            read_guesses(regions, patches, self.scores, marks),
            partial(_likeness, self.spaces, [squared_norms(s) for s in self.spaces], patches.area),
        )


def _unit(patches: Patches) -> np.float64:
    """Return a fair distance in the picture: a fifth of its side."""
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
    """Regress the points' sides on the features, and on the embedding, with color and position."""
    found = []
    for exponent in (gaps[3] + 0.1 * gaps[1], 0.5 * gaps[2] + 0.2 * gaps[1] + 0.3 * gaps[0]):
        kernel = np.exp(-exponent)
        among = np.exp(-np.maximum(exponent[:, at], exponent[:, at].T))
        factors = np.linalg.lstsq(among + 0.2 * np.eye(len(at)), 2.0 * inside - 1)[0]
        found.append((2 * factors @ kernel).clip(-3, 3))
    return found


def _likeness(spaces: list[Floats], norms: list[Floats], area: Floats, logits: Floats) -> Floats:
    """Return each leaf's distances to the mean of a selection, their spreads, and its size."""
    held = logistic(logits) ** 2 * area + 1e-6
    shares, found = (held / held.sum()).astype(np.float32), []
    for space, norm in zip(spaces, norms, strict=True):
        mean = shares @ space
        gaps = (norm - 2 * (space @ mean) + mean @ mean).clip(0)
        found += [log_gap(gaps, 1), log_gap(shares @ gaps, 1)]
    return columns((len(area),), *found, 0.5 * np.log(held.sum() / area.sum() + 1e-4) + 1.5)
