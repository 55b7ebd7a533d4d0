"""Greedy merging of adjacent regions, cheapest pair first."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from numbers import Real
from types import MappingProxyType
from typing import Any, NamedTuple, Self

import numpy as np

from saltree._internal.jit import frozen, in_place_kernel, kernel
from saltree._internal.types import Floats, Ints
from saltree.errors import CueError
from saltree.graph.adjacency import Contraction, contract
from saltree.graph.arrays.labels import look_up
from saltree.graph.arrays.partition import Partition
from saltree.graph.arrays.trees import components

COLOR_COSTS = ("ward_boundary", "ward", "area", "min_area")
_WARD_BOUNDARY, _WARD, _AREA, _MIN_AREA, _CONTOUR = range(5)


class Segment(NamedTuple):
    """A region while the tree is being built, as a merge cost receives it.

    `layers` has the mean of each named layer over the known pixels, in the layer's own units: a
    number, or a tuple for several channels. It is NaN where no pixel is known.

    In an object tree, `features` has the means of what the networks give: ``"backbone"``,
    ``"embedding"`` and ``"saliency"``. Elsewhere it is empty.
    """

    area: float
    lab: tuple[float, float, float]
    layers: Mapping[str, Any]
    features: Mapping[str, Any] = MappingProxyType({})


class Boundary(float):
    """The length of a common boundary in an object tree. `contour` is its mean strength."""

    contour: float

    @classmethod
    def of(cls, length: float, contour: float) -> Self:
        boundary = cls(length)
        boundary.contour = contour
        return boundary


MergeCost = Callable[[Segment, Segment, Any], float]


class Heap(NamedTuple):
    """Holds every item at all times. An infinite key takes an item out of the running."""

    keys: Floats  # in heap order
    items: Ints
    place: Ints  # of each item

    @classmethod
    def of(cls, n_items: int) -> Self:
        return cls(np.full(n_items, np.inf), np.arange(n_items), np.arange(n_items))


@in_place_kernel
def set_key(keys: Floats, items: Ints, place: Ints, item: int, key: float) -> None:
    hole = place[item]
    while hole > 0 and key < keys[(hole - 1) >> 1]:
        above = (hole - 1) >> 1
        keys[hole], items[hole] = keys[above], items[above]
        place[items[hole]] = hole
        hole = above
    while 2 * hole + 1 < len(keys):
        below = 2 * hole + 1
        below += below + 1 < len(keys) and keys[below + 1] < keys[below]
        if keys[below] >= key:
            break
        keys[hole], items[hole] = keys[below], items[below]
        place[items[hole]] = hole
        hole = below
    keys[hole], items[hole], place[item] = key, item, hole


class Merger(NamedTuple):
    graph: Contraction  # each edge sums its length and its contour strength
    heap: Heap  # of edges
    segments: Floats  # area and mean Lab of each node
    means: Floats  # of each further channel, and 0 if no pixel is known
    known: Floats  # how many pixels each of those is the mean of
    children: Ints
    altitudes: Floats


def merge_by_color(
    partition: Partition, cost: str | MergeCost, extra: Floats | None = None
) -> tuple[Ints, Floats]:
    """Return the children and the cost of each merge.

    Built-in costs count the planes of `extra`, K x h x w, as further channels of the color.
    """
    if callable(cost):
        return merge_by_function(partition, cost)
    merger = start_merging(partition, None, [] if extra is None else list(extra))
    _merge_with_builtin(merger, COLOR_COSTS.index(cost))
    return merger.children, merger.altitudes


def merge_by_contour(partition: Partition, strength: Floats) -> tuple[Ints, Floats]:
    """Merge by the mean along the common boundary of `strength`, given for each crack."""
    merger = start_merging(partition, strength)
    _merge_with_builtin(merger, _CONTOUR)
    return merger.children, merger.altitudes


def merge_by_function(
    partition: Partition,
    cost: MergeCost,
    strength: Floats | None = None,
    features: Mapping[str, Floats] | None = None,
) -> tuple[Ints, Floats]:
    """Merge by a user's cost. `features` has numbers or vectors, one for each region."""
    layers, features = partition.picture.layers, features or {}
    planes = [p for each in layers.values() for p in np.moveaxis(np.atleast_3d(each), 2, 0)]
    merger = start_merging(partition, strength, planes, list(features.values()))

    @lru_cache(maxsize=4096)
    def segment(node: int) -> Segment:
        area, *lab = merger.segments[node].tolist()
        if not layers and not features:
            return Segment(area, tuple(lab), {})
        row = np.where(merger.known[node], merger.means[node], np.nan)
        means, rest = iter(row[: len(planes)].tolist()), frozen(row[len(planes) :])
        of_layers = {
            name: next(means) if values.ndim == 2 else tuple(islice(means, values.shape[2]))
            for name, values in layers.items()
        }
        pooled = {}
        for name, values in features.items():
            own, rest = np.split(rest, [values[0].size])
            pooled[name] = own.item() if values.ndim == 1 else own
        return Segment(area, tuple(lab), of_layers, pooled)

    graph = merger.graph
    count = len(graph.touched)
    for step in range(len(merger.altitudes)):
        for edge in graph.touched[:count].tolist():
            a, b = sorted(graph.ends[2 * edge : 2 * edge + 2].tolist())
            length, total = graph.sums[edge].tolist()
            boundary = length if strength is None else Boundary.of(length, total / length)
            value = cost(segment(a), segment(b), boundary)
            if not isinstance(value, Real) or not math.isfinite(value):
                raise CueError(f"the merge cost must be a finite number; got {value!r}")
            set_key(*merger.heap, edge, float(value))
        count = merge_cheapest(merger, step)
    return merger.children, merger.altitudes


def start_merging(
    partition: Partition,
    strength: Floats | None,
    planes: Sequence[Floats] = (),
    pooled: Sequence[Floats] = (),
) -> Merger:
    """The further channels are the `planes`, and then the columns of what is already `pooled`."""
    first, second, length = partition.boundaries
    n = len(partition)
    total = 0 * length if strength is None else partition.cracks.boundaries(strength).length
    graph = Contraction.of(first, second, np.column_stack([length, total]), 2 * n - 1)
    graph.touched[:] = np.arange(len(first))  # at first, every edge needs its cost
    segments = np.empty((2 * n - 1, 4))
    segments[:n] = np.column_stack([partition.moments.area, partition.moments.lab])
    means, known = np.zeros((2, 2 * n - 1, len(planes) + sum(each[0].size for each in pooled)))
    for k, plane in enumerate(planes):
        is_known = ~np.isnan(plane)
        labels = partition.labels[is_known]
        known[:n, k] = np.bincount(labels, minlength=n)
        means[:n, k] = np.bincount(labels, plane[is_known], n) / known[:n, k].clip(1)
    if pooled:
        means[:n, len(planes) :], known[:n, len(planes) :] = (
            np.column_stack(pooled),
            segments[:n, :1],
        )
    children, altitudes = np.empty((n - 1, 2), np.int64), np.empty(n - 1)
    return Merger(graph, Heap.of(len(first)), segments, means, known, children, altitudes)


@in_place_kernel
def _merge_with_builtin(merger: Merger, cost: int) -> None:
    ends, sums, touched = merger.graph.ends, merger.graph.sums, merger.graph.touched
    keys, items, place = merger.heap
    segments, means, known = merger.segments, merger.means, merger.known
    count = len(touched)
    for step in range(len(merger.altitudes)):
        for k in range(count):
            edge = touched[k]
            a, b = ends[2 * edge], ends[2 * edge + 1]
            squared = 0.0
            for channel in range(1, 4):
                squared += (segments[a, channel] - segments[b, channel]) ** 2
            for channel in range(means.shape[1]):
                if known[a, channel] and known[b, channel]:
                    squared += (means[a, channel] - means[b, channel]) ** 2
            value = _cost(
                cost, segments[a, 0], segments[b, 0], squared, sums[edge, 0], sums[edge, 1]
            )
            set_key(keys, items, place, edge, value)
        count = merge_cheapest(merger, step)


@kernel
def _cost(cost: int, a: float, b: float, squared: float, length: float, strength: float) -> float:
    """Price the merge of regions of areas a and b, whose colors are sqrt(squared) apart."""
    if cost == _WARD_BOUNDARY:
        return a * b / (a + b) * squared / length
    if cost == _WARD:
        return a * b / (a + b) * squared
    if cost == _AREA:  # each area times the distance from its color to the union's
        return 2 * a * b / (a + b) * math.sqrt(squared)
    if cost == _MIN_AREA:
        return min(a, b) * math.sqrt(squared)
    return strength / length


@in_place_kernel
def merge_cheapest(merger: Merger, step: int) -> int:
    """Do one merge, and return how many edges need a new cost."""
    keys, items, place = merger.heap
    ends, segments = merger.graph.ends, merger.segments
    while ends[2 * items[0]] < 0:  # edges that earlier merges removed
        set_key(keys, items, place, items[0], np.inf)
    a, b = ends[2 * items[0]], ends[2 * items[0] + 1]
    union = len(merger.altitudes) + 1 + step
    merger.children[step, 0], merger.children[step, 1] = min(a, b), max(a, b)
    merger.altitudes[step] = keys[0]
    segments[union, 0] = segments[a, 0] + segments[b, 0]
    share = segments[b, 0] / segments[union, 0]
    for k in range(1, 4):
        segments[union, k] = segments[a, k] + share * (segments[b, k] - segments[a, k])
    means, known = merger.means, merger.known
    for k in range(means.shape[1]):
        known[union, k] = known[a, k] + known[b, k]
        share = known[b, k] / max(known[union, k], 1.0)
        means[union, k] = means[a, k] + share * (means[b, k] - means[a, k])
    return contract(merger.graph, a, b, union)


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
