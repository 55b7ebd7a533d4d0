"""The two rounds of merging in an object tree: basins into leaves, and leaves into objects."""

import math
from typing import NamedTuple

import numpy as np

from saltree._internal.jit import in_place_kernel
from saltree._internal.types import Floats, Ints
from saltree.builders.heap import set_key
from saltree.graph.arrays.labels import look_up
from saltree.graph.arrays.partition import Partition
from saltree.graph.arrays.trees import components
from saltree.builders.merges import Merger, merge_cheapest, start_merging


class Price(NamedTuple):
    """The constants of a merge cost, which `saltree.object_tree` writes out."""

    contour: float
    embedding: float
    half_distance: float  # the squared distance of embeddings that counts half
    small: float  # the share of the picture below which a region merges more readily


LEARNED = Price(0.6, 0.4, 2.0, 0.01)
#: All regions count as small, so the cost is the contour times the root of the smaller area.
_FOR_LEAVES = Price(1.0, 0.0, 1.0, 100.0)


def merge_into_leaves(basins: Partition, strength: Floats, count: int) -> Partition:
    """Merge down to so many regions, the small ones with weak boundaries first."""
    n_merges = len(basins) - count
    if n_merges <= 0:
        return basins
    merger = start_merging(basins, strength)
    _merge(merger, _FOR_LEAVES, basins.moments.area.sum(), n_merges)
    unions = np.arange(len(basins), len(basins) + n_merges)
    leaf = components(len(basins) + n_merges, merger.children[:n_merges].ravel(), unions.repeat(2))
    return Partition.measure(basins.picture, look_up(leaf.astype(np.int32), basins.labels))


def merge_by_embedding(
    leaves: Partition, strength: Floats, embedding: Floats, price: Price = LEARNED
) -> tuple[Ints, Floats]:
    """Return the children and the cost of each merge. `embedding` has a row for each leaf."""
    merger = start_merging(leaves, strength, pooled=[embedding])
    _merge(merger, price, leaves.moments.area.sum(), len(leaves) - 1)
    return merger.children, merger.altitudes


@in_place_kernel
def _merge(merger: Merger, price: Price, whole: float, n_merges: int) -> None:
    ends, sums, touched = merger.graph.ends, merger.graph.sums, merger.graph.touched
    keys, items, place = merger.heap
    segments, means = merger.segments, merger.means
    count = len(touched)
    for step in range(n_merges):
        for k in range(count):
            edge = touched[k]
            a, b = ends[2 * edge], ends[2 * edge + 1]
            squared = 0.0
            for column in range(means.shape[1]):
                squared += (means[a, column] - means[b, column]) ** 2
            value = price.contour * sums[edge, 1] / sums[edge, 0]
            value += price.embedding * squared / (squared + price.half_distance)
            share = min(segments[a, 0], segments[b, 0]) / whole
            value *= math.sqrt(share / (share + price.small))
            set_key(keys, items, place, edge, value)
        count = merge_cheapest(merger, step)
