"""The label images of a hierarchy, and where the pixels of each label lie."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from operator import eq, itemgetter
from typing import Any, Self

import numpy as np

from saltree._internal.jit import frozen, in_place_kernel, kernel
from saltree._internal.types import Array, Bools, Ints
from saltree.errors import HierarchyError
from saltree.graph.arrays.partition import Footprint, Moments
from saltree.graph.raster import WorkingPicture

OUTSIDE = -1
_NAMES = ("area", "centroid", "bbox")
_stored_footprint = itemgetter(*_NAMES)


@dataclass(frozen=True, eq=False)
class Labels:
    """Label images at the working size, whose values are node ids.

    Attributes
    ----------
    layers : ndarray of int32, n_layers x h x w
        The leaves, and for a pyramid each further layer. -1 marks pixels outside the root.
    """

    layers: Ints

    def __post_init__(self) -> None:
        object.__setattr__(self, "layers", frozen(self.layers, np.int32))

    @cached_property
    def counts(self) -> Ints:
        """The working pixels that carry each id. The last entry is for pixels outside."""
        counts = np.zeros(int(self.layers.max()) + 2, np.int64)
        _count(self.layers.reshape(-1), counts)
        return counts

    @cached_property
    def nodes(self) -> Ints:
        """The ids that occur, in ascending order."""
        return np.flatnonzero(self.counts[:-1])

    @cached_property
    def ids(self) -> frozenset[int]:
        """The same ids as a set."""
        return frozenset(self.nodes.tolist())

    @cached_property
    def cache(self) -> dict[Any, Any]:
        """For what follows from these images alone, which never change."""
        return {}

    def table(self, values: Array, outside: float) -> Array:
        """Turn one value for each of `nodes` into a table that the layers can index."""
        table = np.full((len(self.counts), *values.shape[1:]), outside, values.dtype)
        table[self.nodes] = values
        return table

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Labels) and np.array_equal(self.layers, other.layers)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.layers,)

    def __repr__(self) -> str:
        return f"<Labels {self.layers.shape}>"


def look_up(table: Array, labels: Ints) -> Array:
    """Return ``table[labels]``, without the 64-bit copy of the labels that numpy would make."""
    if table.ndim > 1 or table.itemsize != 4:
        return table.take(labels, axis=0)
    found = np.empty(labels.shape, table.dtype)
    _look_up(table.view(np.int32), frozen(labels, np.int32).ravel(), found.view(np.int32).ravel())
    return found


@in_place_kernel
def _look_up(table: Ints, labels: Ints, found: Ints) -> None:
    for pixel in range(len(labels)):
        found[pixel] = table[labels[pixel]]


@in_place_kernel
def _count(labels: Ints, counts: Ints) -> None:
    for pixel in range(len(labels)):
        counts[labels[pixel]] += 1


class Footprints:
    """An index of the label images. They never change, so it is made once and shared by copies."""

    def __init__(
        self, picture: WorkingPicture, labels: Labels, known: Moments | None = None
    ) -> None:
        # The labels hold this object. To hold them in turn would delay freeing both.
        self._layers, self._n_ids = labels.layers, len(labels.counts)
        self._grid, self._edges = picture.grid, picture.grid.edges
        #: The true area, centroid and bounding box of each label.
        self.true: dict[int, Footprint] = {}
        count = len(labels.nodes)
        places = labels.table(np.arange(count, dtype=np.int32), outside=count)
        for depth, layer in enumerate(labels.layers):
            moments = known or Moments.measure(picture, look_up(places, layer), count + 1)
            found = np.flatnonzero(moments.area[:count])
            ids, moments = labels.nodes[found].tolist(), Moments(*(part[found] for part in moments))
            self.true.update(zip(ids, moments.footprints(), strict=True))
            if depth == 0:
                self.leaves = frozenset(ids)
                #: The input pixels that have a label.
                self.area = int(moments.area.sum())

    @classmethod
    def of(cls, picture: WorkingPicture, labels: Labels, known: Moments | None = None) -> Self:
        """Return the index. `known` starts with the labels' moments, if they are at hand."""
        found: Self | None = labels.cache.get(picture.grid)
        if found is None:
            found = labels.cache[picture.grid] = cls(picture, labels, known)
        return found

    def check(self, nodes: list[int], attributes: list[dict[str, Any]]) -> list[int]:
        """Refuse a labeled node that carries the measurements of another label's pixels.

        Renaming nodes leaves that behind, since the label images keep the old ids. An edit does
        not: it would have to fit another region better than the node's own. Return the nodes
        that pass for edited.
        """
        with suppress(KeyError, ValueError):  # an attribute was removed, or is an array
            if all(map(eq, map(_stored_footprint, attributes), map(self.true.get, nodes))):
                return []
        edited = []
        for node, data in zip(nodes, attributes, strict=True):
            stored = tuple(_comparable(data.get(name)) for name in _NAMES)
            own = sum(map(eq, stored, self.true[node]))
            if own < len(_NAMES):
                edited.append(node)
            for other in (*self._alike.get(stored[1], ()), *self._alike.get(stored[2], ())):
                if sum(map(eq, stored, self.true[other])) > max(own, 1):
                    raise HierarchyError(
                        f"node {node} has the size and place of the pixels labeled {other}; a "
                        "region's id names its pixels and cannot change, so keep other names in "
                        "an attribute, or rename the nodes of a plain nx.Graph(h) for display"
                    )
        return edited

    @cached_property
    def _alike(self) -> Mapping[Any, list[int]]:
        """The labels that have each centroid, and each bounding box."""
        found = defaultdict(list)
        for node, (_, centroid, box) in self.true.items():
            found[centroid].append(node)
            found[box].append(node)
        return found

    def mask(self, ids: Ints) -> Bools:
        """Return the pixels of these labels at the size of the input."""
        mask = np.zeros(self._grid.shape, bool)
        _fill(mask, ids, *self._runs, *self._edges)
        return mask

    def pixel_indices(self, ids: Ints) -> Ints:
        """Return the flat indices of the working pixels of these labels."""
        return _list_pixels(ids, *self._runs, self._layers.shape[2])

    @cached_property
    def _runs(self) -> tuple[Ints, Ints]:
        return _find_runs(self._layers, self._n_ids)


def _comparable(value: object) -> Any:
    """Return a number or a tuple of numbers, and None for anything else."""
    with suppress(ValueError, TypeError):
        array = np.asarray(value, float)
        if array.ndim < 2:
            return tuple(array.tolist()) if array.ndim else float(array)
    return None


@kernel
def _find_runs(layers: Ints, n_ids: int) -> tuple[Ints, Ints]:
    """Return each run of one label as (row, start, stop), by label, and where a label's begin."""
    n_layers, height, width = layers.shape
    starts, runs = np.zeros(n_ids + 1, np.int64), np.empty((0, 3), np.int32)
    for is_counted in (False, True):
        for layer in range(n_layers):
            for row in range(height):
                start = 0
                for stop in range(1, width + 1):
                    label = layers[layer, row, start]
                    if stop < width and layers[layer, row, stop] == label:
                        continue
                    if label >= 0 and is_counted:
                        run = starts[label + 1]
                        runs[run, 0], runs[run, 1], runs[run, 2] = row, start, stop
                        starts[label + 1] += 1
                    elif label >= 0:
                        starts[label + 2] += 1
                    start = stop
        if not is_counted:
            for label in range(n_ids):
                starts[label + 1] += starts[label]
            runs = np.empty((starts[-1], 3), np.int32)
    return runs, starts


@kernel
def _fill(mask: Bools, ids: Ints, runs: Ints, starts: Ints, rows: Ints, columns: Ints) -> None:
    for label in ids:
        for run in range(starts[label], starts[label + 1]):
            for row in range(rows[runs[run, 0]], rows[runs[run, 0] + 1]):
                for column in range(columns[runs[run, 1]], columns[runs[run, 2]]):
                    mask[row, column] = True


@kernel
def _list_pixels(ids: Ints, runs: Ints, starts: Ints, width: int) -> Ints:
    count = 0
    for label in ids:
        for run in range(starts[label], starts[label + 1]):
            count += runs[run, 2] - runs[run, 1]
    pixels, count = np.empty(count, np.int64), 0
    for label in ids:
        for run in range(starts[label], starts[label + 1]):
            for column in range(runs[run, 1], runs[run, 2]):
                pixels[count] = runs[run, 0] * width + column
                count += 1
    return pixels
