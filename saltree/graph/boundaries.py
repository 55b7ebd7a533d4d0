"""Which regions of a label image touch, and along how many pixel sides."""

from typing import NamedTuple, Self

import numpy as np

from saltree._internal.jit import kernel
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
        return cls(*_find_cracks(labels, heights, widths))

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


@kernel
def _find_cracks(
    labels: Ints, heights: Floats, widths: Floats
) -> tuple[Ints, Ints, Ints, Ints, Floats]:
    height, width = labels.shape
    flat = labels.reshape(-1)
    # Every pixel is written down and only cracks are kept: a branch here would be mispredicted.
    found = np.empty(2 * len(flat) + 1, np.int32)
    count = 0
    for row in range(height):
        for pixel in range(row * width, (row + 1) * width - 1):
            found[count] = pixel
            count += flat[pixel] != flat[pixel + 1]
    side_by_side = count
    for pixel in range(len(flat) - width):
        found[count] = pixel
        count += flat[pixel] != flat[pixel + width]

    before, after = np.empty(count, np.int64), np.empty(count, np.int64)
    first, second = np.empty(count, np.int64), np.empty(count, np.int64)
    length = np.empty(count)
    for crack in range(count):
        pixel = found[crack]
        row, column = divmod(pixel, width)
        other = pixel + 1 if crack < side_by_side else pixel + width
        before[crack], after[crack] = pixel, other
        first[crack], second[crack] = flat[pixel], flat[other]
        length[crack] = heights[row] if crack < side_by_side else widths[column]
    return before, after, first, second, length


@kernel
def _sum_pairs(first: Ints, second: Ints, length: Floats) -> tuple[Ints, Ints, Floats]:
    n_regions = 0
    for pair in range(len(first)):
        n_regions = max(n_regions, first[pair] + 1, second[pair] + 1)
    head, following = np.full(n_regions, -1), np.empty(len(first), np.int64)
    for pair in range(len(first)):
        low = min(first[pair], second[pair])
        if low >= 0 and first[pair] != second[pair]:
            following[pair], head[low] = head[low], pair

    lows, highs = np.empty(len(first), np.int64), np.empty(len(first), np.int64)
    sums = np.empty(len(first))
    slot = np.full(n_regions, -1)
    count = 0
    for low in range(n_regions):
        start, pair = count, head[low]
        while pair >= 0:
            high = max(first[pair], second[pair])
            if slot[high] < start:
                slot[high] = count
                lows[count], highs[count], sums[count] = low, high, 0.0
                count += 1
            sums[slot[high]] += length[pair]
            pair = following[pair]
    return lows[:count], highs[:count], sums[:count]
