"""Greedy merging of adjacent regions, cheapest pair first."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from numbers import Real
from types import MappingProxyType
from typing import Any, NamedTuple, Self

import numpy as np

from saltree._internal.jit import frozen, in_place_kernel
from saltree._internal.types import Floats, Ints
from saltree.errors import CueError
from saltree.graph.adjacency import Contraction, contract
from saltree.graph.arrays.partition import Partition

COLOR_COSTS = ("ward_boundary", "ward", "area", "min_area")
_WARD_BOUNDARY, _WARD, _AREA, _MIN_AREA, _CONTOUR, _SMALL_FIRST, _LEARNED = range(7)

#: The squared distance of two embeddings that counts half in the cost "learned".
HALF_DISTANCE = 2.0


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


def merge_by_color(
    partition: Partition, cost: str | MergeCost, extra: Floats | None = None
) -> tuple[Ints, Floats]:
    """Return the children and the cost of each merge, as all of these functions do.

    Built-in costs count the planes of `extra`, K x h x w, as further channels of the color.
    """
    if callable(cost):
        return merge_by_function(partition, cost)
    merger = _start(partition, None, [partition.moments.lab], [] if extra is None else list(extra))
    return _run(merger, COLOR_COSTS.index(cost))


def merge_by_contour(partition: Partition, strength: Floats) -> tuple[Ints, Floats]:
    """Merge by the mean along the common boundary of `strength`, which is given for each crack."""
    return _run(_start(partition, strength), _CONTOUR)


def merge_by_embedding(
    partition: Partition, strength: Floats, embedding: Floats, area: Floats | None = None
) -> tuple[Ints, Floats]:
    """Merge by the cost "learned" of `saltree.object_tree`. Each region has an `embedding`."""
    return _run(_start(partition, strength, [embedding], area=area), _LEARNED)


def merge_small_first(
    partition: Partition, strength: Floats, n_merges: int, area: Floats | None = None
) -> tuple[Ints, Floats]:
    """Do so many merges, by the mean contour times about the root of the smaller area."""
    return _run(_start(partition, strength, area=area), _SMALL_FIRST, n_merges)


def merge_by_function(
    partition: Partition,
    cost: MergeCost,
    strength: Floats | None = None,
    features: Mapping[str, Floats] | None = None,
) -> tuple[Ints, Floats]:
    """Merge by a user's cost. Each of `features` has a number or a vector for each region."""
    layers, features = partition.picture.layers, features or {}
    planes = [p for each in layers.values() for p in np.moveaxis(np.atleast_3d(each), 2, 0)]
    merger = _start(partition, strength, [partition.moments.lab, *features.values()], planes)

    @lru_cache(maxsize=4096)
    def segment(node: int) -> Segment:
        area, row = merger.areas.item(node), merger.means[node]
        if planes:
            row = np.where(merger.known[node], row, np.nan)
        pooled, start = {}, 3
        for name, values in features.items():
            own = frozen(row[start : start + values[0].size])
            pooled[name], start = own.item() if values.ndim == 1 else own, start + len(own)
        rest = iter(row[start:].tolist())
        of_layers = {
            name: next(rest) if values.ndim == 2 else tuple(islice(rest, values.shape[2]))
            for name, values in layers.items()
        }
        return Segment(area, tuple(row[:3].tolist()), of_layers, pooled)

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
            _set_key(*merger.heap, edge, float(value))
        count = _merge_cheapest(merger, step)
    return merger.children, merger.altitudes


class _Merger(NamedTuple):
    """The state of the merging, as arrays that kernels can take."""

    graph: Contraction  # each edge sums its length and its contour strength
    heap: tuple[Floats, Ints, Ints]  # of the edges by cost, as `_set_key` describes it
    areas: Floats
    means: Floats  # of each channel over each node, and 0 if no pixel is known
    known: Floats  # the weight of each of those means
    children: Ints
    altitudes: Floats


def _start(
    partition: Partition,
    strength: Floats | None,
    pooled: Sequence[Floats] = (),
    planes: Sequence[Floats] = (),
    area: Floats | None = None,
) -> _Merger:
    """The channels are the columns that are `pooled` for each region, and then the `planes`.

    `area` is what each region counts for in the costs, in place of its true area.
    """
    first, second, length = partition.boundaries
    n, area = len(partition), partition.moments.area if area is None else area
    total = 0 * length if strength is None else partition.cracks.boundaries(strength).length
    graph = Contraction.of(first, second, np.column_stack([length, total]), 2 * n - 1)
    graph.touched[:] = np.arange(len(first))  # at first, every edge needs its cost
    heap = np.full(len(first), np.inf), np.arange(len(first)), np.arange(len(first))

    columns = np.column_stack([np.empty((n, 0)), *pooled])
    n_pooled = columns.shape[1]
    means, known = np.zeros((2, 2 * n - 1, n_pooled + len(planes)))
    means[:n, :n_pooled], known[:n, :n_pooled] = columns, area[:, None]
    for k, plane in enumerate(planes, n_pooled):
        is_known = ~np.isnan(plane)
        labels = partition.labels[is_known]
        known[:n, k] = np.bincount(labels, minlength=n)
        means[:n, k] = np.bincount(labels, plane[is_known], n) / known[:n, k].clip(1)
    areas, children = np.append(area, np.zeros(n - 1)), np.empty((n - 1, 2), np.int64)
    return _Merger(graph, heap, areas, means, known, children, np.empty(n - 1))


def _run(merger: _Merger, cost: int, n_merges: int | None = None) -> tuple[Ints, Floats]:
    children, altitudes = merger.children[:n_merges], merger.altitudes[:n_merges]
    _merge_all(merger, cost, merger.areas.sum(), len(altitudes))
    return children, altitudes


@in_place_kernel
def _merge_all(merger: _Merger, cost: int, whole: float, n_merges: int) -> None:
    ends, sums, touched = merger.graph.ends, merger.graph.sums, merger.graph.touched
    keys, items, place = merger.heap
    areas, means, known = merger.areas, merger.means, merger.known
    count = len(touched)
    for step in range(n_merges):
        for k in range(count):
            edge = touched[k]
            a, b = ends[2 * edge], ends[2 * edge + 1]
            squared = 0.0
            for channel in range(means.shape[1]):
                if known[a, channel] and known[b, channel]:
                    squared += (means[a, channel] - means[b, channel]) ** 2
            value = _cost(cost, areas[a], areas[b], whole, squared, sums[edge, 0], sums[edge, 1])
            _set_key(keys, items, place, edge, value)
        count = _merge_cheapest(merger, step)


@in_place_kernel
def _cost(
    cost: int, a: float, b: float, whole: float, squared: float, length: float, strength: float
) -> float:
    """Price the merge of regions of areas a and b, whose means are sqrt(squared) apart."""
    if cost == _WARD_BOUNDARY:
        return a * b / (a + b) * squared / length
    if cost == _WARD:
        return a * b / (a + b) * squared
    if cost == _AREA:  # each area times the distance from its color to the union's
        return 2 * a * b / (a + b) * math.sqrt(squared)
    if cost == _MIN_AREA:
        return min(a, b) * math.sqrt(squared)
    if cost == _CONTOUR:
        return strength / length
    share = min(a, b) / whole
    if cost == _SMALL_FIRST:
        return strength / length * math.sqrt(share / (share + 100))
    unlike = 0.6 * strength / length + 0.4 * squared / (squared + HALF_DISTANCE)
    return unlike * math.sqrt(share / (share + 0.01))


@in_place_kernel
def _merge_cheapest(merger: _Merger, step: int) -> int:
    """Do one merge, and return how many edges need a new cost."""
    keys, items, place = merger.heap
    ends, means, known = merger.graph.ends, merger.means, merger.known
    while ends[2 * items[0]] < 0:  # edges that earlier merges removed
        _set_key(keys, items, place, items[0], np.inf)
    a, b = ends[2 * items[0]], ends[2 * items[0] + 1]
    union = len(merger.altitudes) + 1 + step
    merger.children[step, 0], merger.children[step, 1] = min(a, b), max(a, b)
    merger.altitudes[step] = keys[0]
    merger.areas[union] = merger.areas[a] + merger.areas[b]
    for k in range(means.shape[1]):
        known[union, k] = known[a, k] + known[b, k]
        share = known[b, k] / max(known[union, k], 1.0)
        means[union, k] = means[a, k] + share * (means[b, k] - means[a, k])
    return contract(merger.graph, a, b, union)


@in_place_kernel
def _set_key(keys: Floats, items: Ints, place: Ints, item: int, key: float) -> None:
    """Change an item's key in a min-heap. An item is removed by making its key infinite.

    `keys` and `items` are in the order of the heap, and `place` says where each item is.
    """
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
