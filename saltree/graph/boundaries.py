"""Which regions of a label image touch, and along how many pixel sides."""

from typing import NamedTuple, Self

import numpy as np

from saltree._internal.jit import in_place_kernel
from saltree._internal.types import Floats, Ints
from saltree.image import Grid


class Boundaries(NamedTuple):
    """Pairs of touching regions, each pair once and with `first` < `second`."""

    first: Ints
    second: Ints
    length: Floats

    @classmethod
    def summed(cls, first: Ints, second: Ints, length: Floats) -> Self:
        """Add up repeated pairs, and drop those of a region with itself or with the outside."""
        return cls(*_sum_pairs(first, second, length))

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
        flat, found = labels.ravel(), np.empty(2 * labels.size + 1, np.int32)
        side_by_side, count = _find_cracks(flat, len(widths), found)
        before, after, first, second = np.empty((4, count), np.int64)
        length = np.empty(count)
        _describe_cracks(
            flat, heights, widths, found, side_by_side, before, after, first, second, length
        )
        return cls(before, after, first, second, length)

    def boundaries(self, weight: Floats | float = 1.0) -> Boundaries:
        """Sum the length times `weight` for each pair. The pairs' order ignores the weights."""
        return Boundaries.summed(self.first, self.second, self.length * weight)


def overlaps(labels: Ints, others: Ints, grid: Grid) -> tuple[Ints, Ints, Floats]:
    """Return the pairs of labels of two working-size images that share pixels, and how many."""
    cell_areas = np.outer(*map(np.diff, grid.edges)).ravel().astype(np.float64)
    shift = np.int64(labels.max()) + 1
    first, second, area = _sum_pairs(
        labels.ravel().astype(np.int64), others.ravel().astype(np.int64) + shift, cell_areas
    )
    return first, second - shift, area


@in_place_kernel
def _find_cracks(flat: Ints, width: int, found: Ints) -> tuple[int, int]:
    """Write the pixel before each crack. Return how many have a neighbor beside them, and all."""
    # Every pixel is written down and only cracks are kept: a branch here would be mispredicted.
    count = 0
    for row in range(len(flat) // width):
        for pixel in range(row * width, (row + 1) * width - 1):
            found[count] = pixel
            count += flat[pixel] != flat[pixel + 1]
    side_by_side = count
    for pixel in range(len(flat) - width):
        found[count] = pixel
        count += flat[pixel] != flat[pixel + width]

    return side_by_side, count


@in_place_kernel
def _describe_cracks(
    flat: Ints,
    heights: Floats,
    widths: Floats,
    found: Ints,
    side_by_side: int,
    before: Ints,
    after: Ints,
    first: Ints,
    second: Ints,
    length: Floats,
) -> None:
    width = len(widths)
    for crack in range(len(length)):
        pixel = found[crack]
        other = pixel + 1 if crack < side_by_side else pixel + width
        before[crack], after[crack] = pixel, other
        first[crack], second[crack] = flat[pixel], flat[other]
        length[crack] = heights[pixel // width] if crack < side_by_side else widths[pixel % width]


def _sum_pairs(first: Ints, second: Ints, length: Floats) -> tuple[Ints, Ints, Floats]:
    n_regions = max(first.max(initial=-1), second.max(initial=-1)) + 1
    head, slot = np.full((2, n_regions), -1)
    following, lows, highs = (np.empty(len(first), np.int64) for _ in range(3))
    sums = np.empty(len(first))
    count = _add_pairs(first, second, length, head, following, slot, lows, highs, sums)
    return lows[:count], highs[:count], sums[:count]


@in_place_kernel
def _add_pairs(
    first: Ints,
    second: Ints,
    length: Floats,
    head: Ints,
    following: Ints,
    slot: Ints,
    lows: Ints,
    highs: Ints,
    sums: Floats,
) -> int:
    """Chain the pairs of each lower region, then give each of its partners one slot."""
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
