"""Which salient leaves belong to the same object."""

import heapq
import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from saltree._internal.types import Array, Bools, Floats, Ints
from saltree.graph import Regions
from saltree.graph.adjacency import adjacency_data
from saltree.graph.arrays.partition import Boundaries
from saltree.graph.arrays.trees import components
from saltree.graph.cut import label_image

# Chosen on held-out pictures of DUTS-TR. docs/guides/objects.md explains each.
_LEAST_BOND = 0.3
_BARE_HOLD = 0.33  # above the least bond, so that not even the strongest edge divides a bar
_WEIGHT_POWER = 0.25
_GAP_HOLD = 0.4
_WIDEST_GAP = 0.02
_LEAST_SIZE_RATIO = 0.3


class _Link(NamedTuple):
    hold: float  # the length of the border, discounted by how much it divides
    shared: float  # the length along which the parts touch, which is 0 across a gap


def group_leaves(regions: Regions, salient: Bools) -> Ints:
    """Return the object of each `salient` row, numbered from 0, and -1 for the other rows."""
    edges = regions.adjacency.among(salient)
    touching = Boundaries(edges.first, edges.second, edges["boundary"])
    holds = touching.length * (_BARE_HOLD + (1 - _BARE_HOLD) * _likeness(edges["weight"]))
    gaps = _thin_gaps(regions, salient, touching)
    weights = np.array([edge["weight"] for edge in adjacency_data(gaps, regions["lab"])])

    parts = _Parts(regions)
    parts.link(touching, holds, shared=touching.length)
    parts.link(gaps, _GAP_HOLD * gaps.length * _likeness(weights), shared=np.zeros(len(weights)))
    joined = []
    while more := parts.join_all():  # a part that has grown may claim one that it left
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
    labels = label_image(regions, salient, np.arange(len(regions)))
    widest = _WIDEST_GAP * math.hypot(*labels.shape)
    heights, widths = map(np.diff, regions.picture.grid.edges)
    facing = _facing(labels, heights, widest).joined(_facing(labels.T, widths, widest))
    piece = components(len(regions), touching.first, touching.second)
    apart = piece[facing.first] != piece[facing.second]
    return Boundaries.summed(*(column[apart] for column in facing))


def _facing(labels: Ints, heights: Ints, widest: float) -> Boundaries:
    """Return the labels on both sides of each short run of -1 in a row, and that row's height."""
    rows, columns = np.nonzero(labels >= 0)
    found, gaps = labels[rows, columns].astype(np.int64), np.diff(columns) - 1
    at = np.flatnonzero((gaps > 0) & (gaps <= widest) & (np.diff(rows) == 0))
    return Boundaries(found[at], found[at + 1], heights[rows[at]].astype(np.float64))


class _Parts:
    """Growing unions of leaves. Each goes by the row of one of its leaves."""

    def __init__(self, regions: Regions) -> None:
        self._area: list[float] = regions["area"].clip(1).tolist()
        self._perimeter: list[float] = regions["perimeter"].tolist()
        self._links: dict[int, dict[int, _Link]] = defaultdict(dict)

    def link(self, pairs: Boundaries, holds: Floats, shared: Floats) -> None:
        columns = (each.tolist() for each in (pairs.first, pairs.second, holds, shared))
        for a, b, hold, length in zip(*columns, strict=True):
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
        """Return the hold over the thinner part's width, so that a thin arm is not a neck."""
        return self._links[a][b].hold / min(self._width(a), self._width(b))

    def _width(self, part: int) -> float:
        """Return the short side of the rectangle with the same area and perimeter."""
        area = self._area[part]
        mean_side = max(self._perimeter[part] / 4, math.sqrt(area))
        return area / (mean_side + math.sqrt(max(0, mean_side**2 - area)))

    def _absorb(self, source: int, target: int) -> list[int]:
        """Add one part to another, and return the parts whose links to it have changed."""
        links = self._links
        self._area[target] += self._area[source]
        self._perimeter[target] += self._perimeter[source] - 2 * links[source][target].shared
        del links[source][target], links[target][source]
        moved, links[source] = links[source], {}
        for other, link in moved.items():
            del links[other][source]
            hold, shared = links[target].get(other, (0.0, 0.0))
            links[target][other] = links[other][target] = _Link(
                hold + link.hold, shared + link.shared
            )
        return list(moved)
