"""Scores of a whole hierarchy: against people's segmentations, and against another hierarchy."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from saltree._internal.jit import in_place_kernel
from saltree._internal.options import check_count
from saltree._internal.types import Array, Floats, Ints
from saltree.errors import OptionError
from saltree.graph import Hierarchy, Regions
from saltree.graph.arrays.trees import gather_up, span_starts
from saltree.graph.operations.combine import check_covers_picture, leaf_overlaps
from saltree.graph.schema import STACK, TREE
from saltree.metrics.segmentation import (
    SegmentationScores,
    read_references,
    score_overlaps,
    shared_pixels,
)

_SIGNS = np.array([1, 1, -1])  # the variation of information is best when low


@dataclass(frozen=True, eq=False)
class HierarchyScores:
    """The scores of the cuts of one tree, or of a data set's trees, at several scales.

    As in the benchmark of BSDS500, each of the three scores takes its own best scale. Covering
    is a mean over the pixels of all references, and the other two count each picture once.

    Parameters
    ----------
    scales : ndarray
        The numbers of regions, or the altitudes, of the cuts.
    scores : ndarray, pictures x scales x 3
        The covering, PRI and VOI of each cut, as in `SegmentationScores`.
    n_pixels : ndarray
        The pixels of each picture's references together.
    scale_kind : {"n_regions", "altitudes"}
        Which of the two `scales` holds.

    Examples
    --------
    >>> import numpy as np, saltree
    >>> h = saltree.from_merges(np.zeros((1, 4)), [[0, 1, 2, 3]], [[0, 1], [2, 3], [4, 5]])
    >>> each = [score_hierarchy(h, truth) for truth in ([[0, 0, 1, 1]], [[0, 0, 1, 2]])]
    >>> both = HierarchyScores.joined(each)
    >>> both.best.covering, both.best_per_picture.covering
    (0.875, 1.0)
    """

    scales: Array = field(repr=False)
    scores: Floats = field(repr=False)
    n_pixels: Ints = field(repr=False)
    scale_kind: str = "n_regions"

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        """Return the scores of a data set, from those of its pictures.

        Parameters
        ----------
        parts : iterable of HierarchyScores
            One or more, all at the same scales.

        Returns
        -------
        HierarchyScores
            With all their pictures, in order.

        Raises
        ------
        OptionError
            If there are none, or their scales differ in kind or value.
        """
        listed = list(parts)
        if len({(part.scale_kind, *part.scales) for part in listed}) != 1:
            raise OptionError(
                "expected the scores of one or more pictures at the same scales, "
                "all by n_regions or all by altitudes"
            )
        scores, n_pixels = zip(*((part.scores, part.n_pixels) for part in listed), strict=True)
        return replace(listed[0], scores=np.concatenate(scores), n_pixels=np.concatenate(n_pixels))

    @property
    def best(self) -> SegmentationScores:
        """The scores at the best scale for all pictures, which papers call ODS."""
        return SegmentationScores(*np.abs(self._gains.sum(axis=0).max(axis=0)).tolist())

    @property
    def best_scales(self) -> dict[str, float]:
        """That scale, by the name of each score."""
        scales = self.scales[self._gains.sum(axis=0).argmax(axis=0)]
        return dict(zip(SegmentationScores._fields, scales.tolist(), strict=True))

    @property
    def best_per_picture(self) -> SegmentationScores:
        """The scores if each picture takes its own best scale, which papers call OIS."""
        return SegmentationScores(*np.abs(self._gains.max(axis=1).sum(axis=0)).tolist())

    @property
    def _gains(self) -> Floats:
        """What each score adds to its mean over the pictures, signed so that more is better."""
        weights = np.column_stack([self.n_pixels, np.ones((len(self.scores), 2))])
        return np.asarray(_SIGNS * self.scores * (weights / weights.sum(axis=0))[:, None])

    def __repr__(self) -> str:
        best = (
            f"{name} {value:.3f} at {scale:g}"
            for value, (name, scale) in zip(self.best, self.best_scales.items(), strict=True)
        )
        return f"<HierarchyScores: {', '.join(best)}>"


def score_hierarchy(
    h: Hierarchy | Regions,
    references: ArrayLike | Iterable[ArrayLike],
    *,
    n_regions: Iterable[int] | None = None,
    altitudes: Iterable[float] | None = None,
) -> HierarchyScores:
    """Score the cuts of a merge tree against true segmentations, to find its best scales.

    Parameters
    ----------
    h : Hierarchy or Regions
        A merge tree of the whole picture.
    references : array of int, H x W, or a sequence of them
        The true segmentation, or one for each annotator, at the size of the input.
    n_regions : iterable of int, optional
        Score the cuts of these counts, by default 1 to 100. A count above that of the leaves
        stands for the leaves.
    altitudes : iterable of float, optional
        Or else score the cuts at these altitudes.

    Returns
    -------
    HierarchyScores
        The scores of `score_segmentation` for each cut, and the best of them.

    Raises
    ------
    ImageError
        If a reference does not hold H x W integers.
    HierarchyError
        If this is no merge tree, or is a subtree.
    OptionError
        If both kinds of scale are given, or they are no list of numbers.

    References
    ----------
    Arbelaez et al. (2011), Contour detection and hierarchical image segmentation.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 50)
    >>> score_hierarchy(h, h.cut(7).graph["labels"])
    <HierarchyScores: covering 1.000 at 7, pri 1.000 at 7, voi 0.000 at 7>
    """
    regions = Regions.of(h)
    regions.require("scoring at the best scales", TREE)
    check_covers_picture(regions)
    if n_regions is not None and altitudes is not None:
        raise OptionError("give the scales as either n_regions or altitudes")
    given = next(each for each in (n_regions, altitudes, range(1, 101)) if each is not None)
    if not isinstance(given, Iterable) or not (scales := list(given)):
        raise OptionError(f"the scales must be a list of one or more numbers; got {given!r:.60}")

    leaves = regions.cut(len(regions.labeled))
    labels = regions.picture.grid.enlarge(leaves.labels).astype(np.int64)
    tables = [shared_pixels(labels, truth) for truth in read_references(references, labels.shape)]
    scores = []
    for scale in scales:
        if altitudes is None:
            check_count("n_regions", scale)
            cut = regions.cut(min(int(scale), len(leaves)))
        else:
            cut = regions.cut(altitude=scale)
        owner = cut.owner[leaves.rows]
        merged = (shared_pixels(owner[leaf], true, size) for leaf, true, size in tables)
        scores.append(np.mean([score_overlaps(*table) for table in merged], axis=0))
    n_pixels = np.array([len(tables) * labels.size])
    kind = "n_regions" if altitudes is None else "altitudes"
    return HierarchyScores(np.array(scales), np.array([scores]), n_pixels, kind)


def match_regions(h: Hierarchy | Regions, other: Hierarchy | Regions) -> tuple[Ints, Floats]:
    """Find for each region of a hierarchy the most similar region of another, at any scale.

    The time grows with the product of their numbers of nodes.

    Parameters
    ----------
    h, other : Hierarchy or Regions
        Merge trees or stacks of one picture. Their leaves and working sizes may differ.

    Returns
    -------
    nodes : ndarray of int
        For each region of `h`, in ascending order of id, the best node of `other`.
    iou : ndarray
        The intersection over union of the two. It is 1 where `other` has the same region.

    Raises
    ------
    HierarchyError
        If one is a pyramid or a subtree, or they are of different pictures.

    Notes
    -----
    Below a working size of about 100, too few pixels may be left to tell two pictures apart.

    Examples
    --------
    >>> import numpy as np, saltree
    >>> a = saltree.from_merges(np.zeros((1, 4)), [[0, 0, 0, 1]], [[0, 1]])
    >>> b = saltree.from_merges(np.zeros((1, 4)), [[0, 0, 1, 1]], [[0, 1]])
    >>> match_regions(a, b)
    (array([2, 1, 2]), array([0.75, 0.5 , 1.  ]))
    """
    ours, theirs = reads = Regions.of(h), Regions.of(other)
    for regions in reads:
        regions.require("matching regions", TREE, STACK)
    own_leaf, their_leaf, area = leaf_overlaps(ours, theirs)
    # In this order, the overlaps of each of our regions lie together.
    count = gather_up(ours.parent, np.bincount(own_leaf, minlength=len(ours))).astype(np.int64)
    start = span_starts(ours.parent, count)
    order = start[own_leaf].argsort(kind="stable")
    their_areas = gather_up(theirs.parent, np.bincount(their_leaf, area, len(theirs)))
    best, iou = np.zeros(len(ours), np.int64), np.zeros(len(ours))
    pieces, shared = (their_leaf[order], area[order]), np.zeros(len(theirs) + 1)
    _match(start, count, *pieces, theirs.parent, their_areas, shared, best, iou)
    return theirs.nodes[best], iou


@in_place_kernel
def _match(
    start: Ints,
    count: Ints,
    leaf: Ints,
    area: Floats,
    parent: Ints,
    areas: Floats,
    shared: Floats,
    best: Ints,
    iou: Floats,
) -> None:
    """Carry the overlaps of one region after another up the other tree."""
    for row in range(len(start)):
        size = 0.0
        for piece in range(start[row], start[row] + count[row]):
            shared[leaf[piece]] += area[piece]
            size += area[piece]
        for node in range(len(parent)):
            common = shared[node]
            if common:
                shared[node] = 0
                shared[parent[node]] += common
                if common / (size + areas[node] - common) > iou[row]:
                    best[row], iou[row] = node, common / (size + areas[node] - common)
