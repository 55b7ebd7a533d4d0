"""The whole objects of a scored graph, and the nodes that make them up."""

from __future__ import annotations

import heapq
import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from saltree._internal.options import check_count, check_share
from saltree._internal.types import Array, Bools, Floats, Ints
from saltree.cues import ObjectLikeness
from saltree.graph import Hierarchy, Regions
from saltree.graph.adjacency import color_weights
from saltree.graph.arrays.partition import Boundaries
from saltree.graph.arrays.trees import components, owners
from saltree.graph.cut import label_image
from saltree.graph.operations.best_cut import best_rows
from saltree.graph.operations.paint import map_painting, working_map
from saltree.graph.schema import PYRAMID, TREE
from saltree.metrics import binarize
from saltree.models.fusion.fuse import read_saliency

_SPECK = 2e-4  # of the picture: about 5 x 5 pixels in 400 x 300
# Chosen on held-out pictures of DUTS-TR. docs/guides/objects.md explains each.
_LEAST_BOND = 0.3
#: What a boundary of weight 0 counts. Above the least bond, it keeps a bar of two colors whole.
_BARE_HOLD = 0.33
_WEIGHT_POWER, _GAP_HOLD, _WIDEST_GAP, _LEAST_SIZE_RATIO = 0.25, 0.4, 0.02, 0.3
# Chosen on drawn pictures.
_LIKELY, _SURE, _MANY, _LEAST_COVER = 0.35, 0.8, 4, 0.2


@dataclass(frozen=True, eq=False)
class SalientObject:
    """A whole object that `top_objects` or `proposals` found.

    Parameters
    ----------
    node : int
        The single node that matches it best, by intersection over union, of those that reach into
        no other object.
    score : float
        From `top_objects`, the mean of the map over its pixels. From `proposals`, what ranked it.
    bbox : tuple of int
        Its top, left, bottom and right in the pixels of the input. The last two lie outside it.
    nodes : list of int
        The fewest nodes whose pixels are exactly the object's, the largest first. It is
        ``[node]`` where one node is the object. In a pyramid they are all of one level.
    _draw : callable
        Makes the `mask`.

    Examples
    --------
    >>> import saltree
    >>> square = np.pad(np.ones((8, 8), bool), 8)
    >>> _, h = saltree.saliency(square, "soh", return_graph=True)
    >>> found = top_objects(h)[0]
    >>> found.bbox, found.nodes == [found.node]
    ((8, 8, 16, 16), True)
    """

    node: int
    score: float
    bbox: tuple[int, int, int, int]
    nodes: list[int] = field(repr=False)
    _draw: Callable[[], Bools] = field(repr=False)

    @property
    def mask(self) -> Bools:
        """Its pixels at the size of the input, as a new array each time."""
        return self._draw()


def top_objects(h: Hierarchy, n: int = 5, *, min_share: float = 0.05) -> list[SalientObject]:
    """Return up to `n` whole, disjoint objects of a scored graph, the most salient first.

    The leaves above the map's Otsu threshold are grouped into objects. Two large parts that touch
    stay apart if their boundary is short and its adjacency edges have a low ``weight``. Pieces of
    like color on both sides of a thin gap are one object. Where the map of a merge tree covers many
    things and the ground between them, that ground is left out. Objects are ranked by their mass,
    which is the sum of the map over their pixels. One below 0.02% of the picture is a speck, and
    is left out.

    Parameters
    ----------
    h : Hierarchy
        A tree, stack or pyramid whose nodes have ``saliency``.
    n : int
        The most objects to return.
    min_share : float
        Leave out objects whose mass is below this share of the first one's.

    Returns
    -------
    list of SalientObject
        It is empty if nothing stands out.

    Raises
    ------
    HierarchyError
        If the graph is not scored.
    OptionError
        If an option is out of range.

    Notes
    -----
    Parts that touch join in the order of their bond, down to 0.3. The bond is the length of their
    boundary over the width of the thinner part. Each stretch of it counts a third at the ``weight``
    0, and fully at 1. A part of under 0.3 of its neighbor's area always joins it. Pieces can join
    across a gap of up to 2% of the picture's diagonal. These numbers were chosen on 160 held-out
    pictures of DUTS-TR.

    In a merge tree, four or more salient `proposals` with a score of 0.8 stay apart. The ground
    between things is left out if four with a score of 0.35 cover a fifth of a blob, and their
    median is above the score of the blob itself, so a ladybird keeps its spots. These numbers were
    chosen on drawn pictures and on scikit-image's coins.

    Examples
    --------
    >>> import saltree
    >>> square = np.pad(np.ones((8, 8), bool), 8)
    >>> _, h = saltree.saliency(square, "soh", return_graph=True)
    >>> [int(found.mask.sum()) for found in top_objects(h)]
    [64]
    """
    check_count("n", n)
    check_share("min_share", min_share)
    regions = Regions.of(h)
    salient, means = _bright_leaves(regions)
    if not salient.any():
        return []
    salient, apart = _many_things(regions, salient)
    objects, area = _group_leaves(regions, salient, apart), regions["area"]
    sizes = np.bincount(objects[salient], area[salient])
    masses = np.bincount(objects[salient], (area * means)[salient])
    ranked = np.argsort(-masses, kind="stable")
    ranked = ranked[sizes[ranked] >= _SPECK * area[-1]]
    ranked = ranked[masses[ranked] >= min_share * masses[ranked].max(initial=0)]
    labels = label_image(regions, np.isin(objects, ranked), objects)
    taken = _count(regions, labels >= 0)
    return [_describe(regions, labels == k, taken, float(masses[k] / sizes[k])) for k in ranked[:n]]


def _bright_leaves(regions: Regions) -> tuple[Bools, Floats]:
    """Flag the leaves above the map's Otsu threshold, and return the map's mean in each leaf."""
    values = read_saliency(regions)
    saliency = working_map(regions, values, map_painting(regions.structure))
    bright = binarize(saliency / max(1, saliency.max()))
    if regions.structure == PYRAMID:
        return regions.is_leaf & (regions.pool(bright) > 0.5), regions.pool(saliency)
    values = values.astype(saliency.dtype)  # each leaf has one value in the map
    return regions.is_leaf & (values >= saliency[bright].min(initial=np.inf)), values


def _describe(regions: Regions, pixels: Bools, taken: Floats, score: float) -> SalientObject:
    """Find the nodes of an object's working pixels. `taken` counts all objects' in each row."""
    sizes, hits = regions.gather(regions.labels.counts), _count(regions, pixels)
    iou = hits / (sizes + np.count_nonzero(pixels) - hits)
    iou[taken > hits] = 0
    best = np.flatnonzero(iou == iou.max())[-1]  # of equal regions in a stack, the highest
    rows = _fewest_rows(regions, hits == sizes, sizes)
    rows = rows[np.argsort(-regions["area"][rows], kind="stable")]
    return object_of(regions, rows, int(best), score)


def object_of(regions: Regions, rows: Ints | list[int], best: int, score: float) -> SalientObject:
    """Describe the object that some rows make up, and that the row `best` matches best."""
    tops, lefts, bottoms, rights = regions["bbox"][rows].T.astype(int).tolist()
    bbox = min(tops), min(lefts), max(bottoms), max(rights)
    ids = np.concatenate([regions._labels_in(row) for row in rows])
    draw = partial(regions.labels.mask, ids, regions.picture.grid)
    return SalientObject(int(regions.nodes[best]), score, bbox, regions.nodes[rows].tolist(), draw)


def likely_rows(regions: Regions, scores: Floats) -> Bools:
    """Flag the cut with the best scores. Squares let a likely whole outweigh its doubtful parts."""
    return best_rows(regions, -((scores / (scores.max() or 1)) ** 2))


def _count(regions: Regions, pixels: Bools) -> Floats:
    """Count some working pixels in each row. Unlike a pooled mean, this is free of rounding."""
    found = np.concatenate([image[pixels] for image in regions.labels.layers])
    return regions.gather(np.bincount(found, minlength=len(regions.labels.counts)))


def _fewest_rows(regions: Regions, inside: Bools, sizes: Floats) -> Ints:
    """Return the fewest rows that cover the same pixels as all rows `inside` an object."""
    if regions.structure != PYRAMID:
        return np.flatnonzero(owners(regions.parent, inside) == np.arange(len(regions)))
    levels = [rows[inside[rows]] for rows, _ in regions.partitions()]
    whole = [rows for rows in levels if sizes[rows].sum() == sizes[levels[0]].sum()]
    return min(reversed(whole), key=len)


def _many_things(regions: Regions, salient: Bools) -> tuple[Bools, Ints]:
    """Return the salient leaves that are no mere ground, and the sure thing that holds each row."""
    if regions.structure != TREE:
        return salient, np.full(len(regions), -1)
    scores, area = ObjectLikeness()(regions), regions["area"].clip(1)
    is_thing = likely_rows(regions, scores) & (scores >= _LIKELY)
    if is_thing.sum() < _MANY:
        return salient, np.full(len(regions), -1)
    edges, collections = regions.adjacency.among(salient), []
    blob = components(len(regions), edges.first, edges.second)
    for number in np.flatnonzero(np.bincount(blob) > _MANY):
        inside = regions.over_descendants(area * (blob == number))
        held = is_thing & (inside > area / 2)
        as_one = scores.max(where=inside > (area + inside[-1] - inside) / 2, initial=0)
        is_full = held.sum() >= _MANY and inside[held].sum() >= _LEAST_COVER * inside[-1]
        if is_full and min(np.median(scores[held]), _SURE) > as_one:
            collections.append(number)
    is_ground = np.isin(blob, collections) & (owners(regions.parent, is_thing) < 0)
    is_sure = is_thing & (scores >= _SURE) & (regions.over_descendants(salient) > 0)
    return salient & ~is_ground, owners(regions.parent, is_sure & (is_sure.sum() >= _MANY))


class _Link(NamedTuple):
    hold: float  # the length of the boundary, reduced where its weight is low
    shared: float  # the length along which the parts touch, which is 0 across a gap


def _group_leaves(regions: Regions, salient: Bools, apart: Ints) -> Ints:
    """Return the object of each `salient` row, numbered from 0, and -1 for the other rows.

    Rows that have different numbers in `apart`, other than -1, have no bond.
    """
    edges = regions.adjacency.among(salient)
    touching = Boundaries(edges.first, edges.second, edges["boundary"])
    holds = touching.length * (_BARE_HOLD + (1 - _BARE_HOLD) * _likeness(edges["weight"]))
    gaps = _thin_gaps(regions, salient, touching)
    weights = color_weights(regions["lab"], gaps.first, gaps.second)

    parts = _Parts(regions, salient, apart)
    parts.link(touching, holds, shared=touching.length)
    parts.link(gaps, _GAP_HOLD * gaps.length * _likeness(weights), shared=np.zeros(len(weights)))
    joined = []
    while more := parts.join_all():  # a part that has grown may now bond with a neighbor
        joined += more
    first, second = np.array(joined, np.int64).reshape(-1, 2).T.copy()
    objects, part = np.full(len(regions), -1), components(len(regions), first, second)
    objects[salient] = np.unique(part[salient], return_inverse=True)[1]
    return objects


def _likeness(weights: Array) -> Floats:
    """Flatten the weights, which fall to almost 0 even at the edges within an object."""
    return np.asarray(weights.clip(0) ** _WEIGHT_POWER)


def _thin_gaps(regions: Regions, salient: Bools, touching: Boundaries) -> Boundaries:
    """Return the lengths along which leaves of separate pieces face each other closely."""
    piece = components(len(regions), touching.first, touching.second)
    if not np.ptp(piece[salient]):  # the usual case, which needs no pixels
        return Boundaries(piece[:0], piece[:0], np.zeros(0))
    labels = label_image(regions, salient, np.arange(len(regions)))
    widest = _WIDEST_GAP * math.hypot(*labels.shape)
    heights, widths = map(np.diff, regions.picture.grid.edges)
    facing = _facing(labels, heights, widest).joined(_facing(labels.T, widths, widest))
    apart = piece[facing.first] != piece[facing.second]
    return Boundaries.summed(*(column[apart] for column in facing))


def _facing(labels: Ints, heights: Ints, widest: float) -> Boundaries:
    """Return the labels on both sides of each short run of -1 in a row, and what that row counts.

    That is its height, and less where the gap is wide beside the longer run next to it.
    """
    rows, columns = np.nonzero(labels >= 0)
    found, gaps = labels[rows, columns].astype(np.int64), np.diff(columns) - 1
    ends = np.flatnonzero((gaps > 0) | (np.diff(rows) > 0))
    runs = np.diff(ends, prepend=-1, append=len(rows) - 1)
    is_thin = (gaps[ends] <= widest) & (rows[ends] == rows[ends + 1])
    at, longer = ends[is_thin], np.maximum(runs[:-1], runs[1:])[is_thin]
    thinness = (1 - gaps[at] / longer).clip(0) ** 2
    return Boundaries(found[at], found[at + 1], heights[rows[at]] * thinness)


def _width(area: float, perimeter: float) -> float:
    """Return the short side of the rectangle with this area and perimeter."""
    mean_side = max(perimeter / 4, math.sqrt(area))
    return area / (mean_side + math.sqrt(max(0, mean_side**2 - area)))


class _Parts:
    """Growing unions of leaves. Each goes by the row of one of its leaves."""

    def __init__(self, regions: Regions, salient: Bools, apart: Ints) -> None:
        self._apart: list[int] = apart.tolist()
        self._area: list[float] = regions["area"].clip(1).tolist()
        self._perimeter: list[float] = regions["perimeter"].tolist()
        rows = np.flatnonzero(salient).tolist()
        self._widths = {row: _width(self._area[row], self._perimeter[row]) for row in rows}
        self._links: dict[int, dict[int, _Link]] = defaultdict(dict)

    def link(self, pairs: Boundaries, holds: Floats, shared: Floats) -> None:
        columns = (each.tolist() for each in (pairs.first, pairs.second, holds, shared))
        for a, b, hold, length in zip(*columns, strict=True):
            one, other = self._apart[a], self._apart[b]
            if one == other or one < 0 or other < 0:
                self._links[a][b] = self._links[b][a] = _Link(hold, length)

    def join_all(self) -> list[tuple[int, int]]:
        """Go through the links, the strongest bond first, and return the pairs that joined."""
        links, area, joined = self._links, self._area, []
        queue = [(-self._bond(a, b), a, b) for a, own in links.items() for b in own if a < b]
        heapq.heapify(queue)
        while queue:
            key, a, b = heapq.heappop(queue)
            if b not in links[a]:
                continue
            bond = self._bond(a, b)
            if bond < -key:  # a part has grown since
                heapq.heappush(queue, (-bond, a, b))
                continue
            small, large = sorted((a, b), key=area.__getitem__)
            is_limb = links[a][b].shared > 0 and area[small] < _LEAST_SIZE_RATIO * area[large]
            if is_limb or bond >= _LEAST_BOND:
                joined.append((small, large))
                for other in self._absorb(small, large):
                    heapq.heappush(queue, (-self._bond(large, other), large, other))
        return joined

    def _bond(self, a: int, b: int) -> float:
        """Divide the hold by the thinner part's width, so that a thin limb bonds strongly too."""
        return self._links[a][b].hold / min(self._widths[a], self._widths[b])

    def _absorb(self, source: int, target: int) -> list[int]:
        """Add one part to another, and return the parts whose links to it have changed."""
        links = self._links
        self._area[target] += self._area[source]
        self._perimeter[target] += self._perimeter[source] - 2 * links[source][target].shared
        self._widths[target] = _width(self._area[target], self._perimeter[target])
        del links[source][target], links[target][source]
        moved, links[source] = links[source], {}
        for other, link in moved.items():
            del links[other][source]
            hold, shared = links[target].get(other, (0.0, 0.0))
            links[target][other] = links[other][target] = _Link(
                hold + link.hold, shared + link.shared
            )
        return list(moved)
