"""The regions of a label image, measured: their moments, and the boundaries between them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from saltree._internal.jit import in_place_kernel
from saltree._internal.types import Array, Floats, Ints
from saltree.graph.arrays.trees import common_ancestors, gather_up
from saltree.image import Grid
from saltree.image.working import WorkingPicture


class Boundaries(NamedTuple):
    """Pairs of touching regions, each pair once and with `first` < `second`."""

    first: Ints
    second: Ints
    length: Floats

    @classmethod
    def summed(cls, first: Ints, second: Ints, length: Floats) -> Self:
        """Add up repeated pairs, and drop those of a region with itself or with the outside."""
        n_regions = max(first.max(initial=-1), second.max(initial=-1)) + 1
        pairs, sums = np.empty((3, len(first)), np.int64), np.empty(len(first))
        count = _add_pairs(first, second, length, np.full((2, n_regions), -1), pairs, sums)
        return cls(pairs[0, :count], pairs[1, :count], sums[:count])

    def lifted(self, owner: Ints) -> Self:
        """Return the boundaries between the unions that `owner` assigns the regions to."""
        return self.summed(owner[self.first], owner[self.second], self.length)

    def joined(self, more: "Boundaries") -> Self:
        return type(self)(*(np.concatenate(both) for both in zip(self, more, strict=True)))

    def find(self, wanted: "Boundaries") -> Ints:
        """Return the place of each wanted pair among these, and -1 for one that is not here."""
        own, keys = ((each.first << 32) | each.second for each in (self, wanted))
        order = np.append(own.argsort(), -1)
        place = order[own.searchsorted(keys, sorter=order[:-1])]
        return np.where(np.append(own, -1)[place] == keys, place, -1)


class Cracks(NamedTuple):
    """The pixel sides at which labels change.

    `before` and `after` are the flat indices of the two pixels, `first` and `second` their labels,
    and `length` is in input pixels.
    """

    before: Ints
    after: Ints
    first: Ints
    second: Ints
    length: Floats

    @classmethod
    def find(cls, labels: Ints, grid: Grid) -> Self:
        heights, widths = (np.diff(edges).astype(np.float64) for edges in grid.edges)
        flat, width = labels.ravel(), len(widths)
        differs = flat[:-1] != flat[1:]
        differs[width - 1 :: width] = False  # the end of one row and the start of the next
        left, above = np.flatnonzero(differs), np.flatnonzero(flat[:-width] != flat[width:])
        before, after = np.append(left, above), np.append(left + 1, above + width)
        length = np.append(heights[left // width], widths[above % width])
        first, second = (flat[pixels].astype(np.int64) for pixels in (before, after))
        return cls(before, after, first, second, length)

    def boundaries(self, weight: Floats | float = 1.0) -> Boundaries:
        """Sum the length times `weight` for each pair. The pairs' order ignores the weights."""
        return Boundaries.summed(self.first, self.second, self.length * weight)


def overlaps(labels: Ints, others: Ints, edges: tuple[Ints, Ints]) -> tuple[Ints, Ints, Floats]:
    """Return the pairs of labels that share cells between a grid's `edges`, and their pixels."""
    cell_areas = np.outer(*map(np.diff, edges)).ravel().astype(np.float64)
    shift = np.int64(labels.max()) + 1
    first, second, area = Boundaries.summed(
        labels.ravel().astype(np.int64), others.ravel().astype(np.int64) + shift, cell_areas
    )
    return first, second - shift, area


def main_holders(labels: Ints, others: Ints, area: Floats) -> tuple[Ints, Floats]:
    """From `overlaps`, return for each label the other that holds most of it, and how much."""
    order = np.lexsort((others, -area, labels))
    best = order[np.unique(labels[order], return_index=True)[1]]
    return others[best], area[best]


@in_place_kernel
def _add_pairs(
    first: Ints, second: Ints, length: Floats, regions: Ints, pairs: Ints, sums: Floats
) -> int:
    """Chain the pairs of each lower region, then give each of its partners one slot."""
    head, slot, lows, highs, following = regions[0], regions[1], pairs[0], pairs[1], pairs[2]
    for pair in range(len(first)):
        low = min(first[pair], second[pair])
        if low >= 0 and first[pair] != second[pair]:
            following[pair], head[low] = head[low], pair

    count = 0
    for low in range(len(head)):
        start, pair = count, head[low]
        while pair >= 0:
            high = max(first[pair], second[pair])
            if slot[high] < start:
                slot[high] = count
                lows[count], highs[count], sums[count] = low, high, 0.0
                count += 1
            sums[slot[high]] += length[pair]
            pair = following[pair]
    return count


_AREA, _ROW, _COLUMN, _BORDER, _COUNT, _LAB = range(6)

Footprint = tuple[int, tuple[float, ...], tuple[int, ...]]


class Moments(NamedTuple):
    """Measurements of regions in a form that merges exactly, a row for each region."""

    sums: Floats
    extent: Floats  # minus the first row and column, then the ends: a union takes the maximum

    @classmethod
    def measure(cls, picture: WorkingPicture, labels: Ints, n_regions: int) -> Self:
        labels = np.require(labels, np.int32, ["C", "W"])
        sums, extent = np.zeros((n_regions, _LAB + 3)), np.full((n_regions, 4), -np.inf)
        _add_moments(labels, picture.planes, *picture.grid.edges, sums, extent)
        return cls(sums, extent)

    @property
    def area(self) -> Floats:
        return self.sums[:, _AREA]

    @property
    def n_pixels(self) -> Floats:
        """The number of working pixels."""
        return self.sums[:, _COUNT]

    @property
    def border(self) -> Floats:
        return self.sums[:, _BORDER]

    @property
    def lab(self) -> Floats:
        return self.sums[:, _LAB:] / self.sums[:, _COUNT, None]

    def merged(self, parent: Ints, keep: slice | Ints) -> Self:
        """Measure the nodes `keep` of a tree whose first nodes are these regions."""
        inner = len(parent) - len(self.sums)
        sums = gather_up(parent, np.vstack([self.sums, np.zeros((inner, _LAB + 3))]))
        extent = np.vstack([self.extent, np.full((inner, 4), -np.inf)])
        return type(self)(sums[keep], gather_up(parent, extent, maximum=True)[keep])

    def footprints(self) -> Iterator[Footprint]:
        """Yield the area, centroid and bounding box of each region, as plain Python values."""
        centroids = self.sums[:, _ROW : _COLUMN + 1] / self.area[:, None]
        boxes = np.abs(self.extent).astype(np.int64)
        return zip(
            self.area.astype(np.int64).tolist(), _tuples(centroids), _tuples(boxes), strict=True
        )

    def attributes(self, perimeter: Floats) -> list[dict[str, Any]]:
        """Return the node attributes of each region, as plain Python values."""
        outlines, borders = (each.astype(np.int64).tolist() for each in (perimeter, self.border))
        return [
            {
                "area": area,
                "centroid": centroid,
                "bbox": box,
                "lab": lab,
                "perimeter": outline,
                "border": border,
            }
            for (area, centroid, box), lab, outline, border in zip(
                self.footprints(), _tuples(self.lab), outlines, borders, strict=True
            )
        ]


def _tuples(rows: Array) -> Iterator[tuple[Any, ...]]:
    return zip(*rows.T.tolist(), strict=True)


@dataclass(frozen=True)
class Partition:
    """The regions 0 to N - 1 of a working-size label image."""

    picture: WorkingPicture
    labels: Ints
    moments: Moments
    cracks: Cracks
    boundaries: Boundaries

    @classmethod
    def measure(cls, picture: WorkingPicture, labels: Ints) -> Self:
        labels = np.require(labels, np.int32, ["C", "W"])
        moments = Moments.measure(picture, labels, int(labels.max()) + 1)
        cracks = Cracks.find(labels, picture.grid)
        return cls(picture, labels, moments, cracks, cracks.boundaries())

    def merged(self, owner: Ints) -> Self:
        """Return the unions 0 to M - 1 that `owner` assigns the regions to."""
        parent = np.append(owner + len(self), np.full(owner.max() + 1, -1))
        moments = self.moments.merged(parent, slice(len(self), None))
        before, after, first, second, length = self.cracks
        kept = np.flatnonzero(owner[first] != owner[second])
        ends = owner[first[kept]], owner[second[kept]]
        cracks = Cracks(before[kept], after[kept], *ends, length[kept])
        labels = owner.astype(np.int32).take(self.labels)
        return type(self)(self.picture, labels, moments, cracks, cracks.boundaries())

    def __len__(self) -> int:
        return len(self.moments.sums)


def contact(boundaries: Boundaries, n_regions: int) -> Floats:
    """Return the length along which each region touches others."""
    first, second, length = boundaries
    return np.asarray(np.bincount(np.append(first, second), np.append(length, length), n_regions))


def inner_outlines(parent: Ints, boundaries: Boundaries) -> Floats:
    """Return the length along which each node of a tree touches others, from that of its leaves."""
    closing = common_ancestors(parent, boundaries.first, boundaries.second)
    closed = np.bincount(closing, boundaries.length, len(parent))
    return gather_up(parent, contact(boundaries, len(parent)) - 2 * closed)


@in_place_kernel
def _add_moments(
    labels: Ints, lab: Floats, rows: Ints, columns: Ints, sums: Floats, extent: Floats
) -> None:
    height, width = labels.shape
    for row in range(height):
        top, bottom = rows[row], rows[row + 1]
        column = 0
        while column < width:  # one run of equal labels at a time
            start, label = column, labels[row, column]
            light = red = yellow = 0.0
            while column < width and labels[row, column] == label:
                light += lab[0, row, column]
                red += lab[1, row, column]
                yellow += lab[2, row, column]
                column += 1
            left, right = columns[start], columns[column]
            area = (bottom - top) * (right - left)
            sums[label, _AREA] += area
            sums[label, _ROW] += area * (top + bottom - 1) / 2
            sums[label, _COLUMN] += area * (left + right - 1) / 2
            sums[label, _BORDER] += (right - left) * ((row == 0) + (row == height - 1))
            sums[label, _BORDER] += (bottom - top) * ((start == 0) + (column == width))
            sums[label, _COUNT] += column - start
            sums[label, _LAB] += light
            sums[label, _LAB + 1] += red
            sums[label, _LAB + 2] += yellow
            extent[label, 0] = max(extent[label, 0], -top)
            extent[label, 1] = max(extent[label, 1], -left)
            extent[label, 2] = bottom
            extent[label, 3] = max(extent[label, 3], right)
