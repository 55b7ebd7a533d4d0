"""The label images of a hierarchy, and where the pixels of each label lie."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from operator import eq, itemgetter
from typing import Any

import numpy as np

from saltree._internal.jit import frozen, in_place_kernel
from saltree._internal.types import Array, Bools, Ints
from saltree.errors import HierarchyError
from saltree.graph.arrays.partition import Footprint, Moments
from saltree.image import Grid
from saltree.image.working import WorkingPicture

OUTSIDE = -1
_FOOTPRINT = ("area", "centroid", "bbox")
_stored_footprint = itemgetter(*_FOOTPRINT)


@dataclass(frozen=True, eq=False)
class Labels:
    """Label images at the working size, whose values are node ids.

    They never change, so what follows from them is found once, and copies of a graph share it.

    Attributes
    ----------
    layers : ndarray of int32, n_levels x h x w
        The leaves, and for a pyramid each further level. -1 marks pixels outside the root.
    """

    layers: Ints
    _footprints: dict[Grid, Footprints] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "layers", frozen(self.layers, np.int32))

    @cached_property
    def runs(self) -> Ints:
        """The label, row, first column and end of each run of equal labels, as 4 x n."""
        flat, (_, height, width) = self.layers.reshape(-1), self.layers.shape
        is_start = np.empty(len(flat), bool)
        np.not_equal(flat[1:], flat[:-1], out=is_start[1:])
        is_start[::width] = True
        starts = np.flatnonzero(is_start)
        rows, columns = np.divmod(starts, width)
        ends = columns + np.diff(starts, append=len(flat))
        return np.array([flat[starts], rows % height, columns, ends], np.int32)

    @cached_property
    def counts(self) -> Ints:
        """The working pixels that carry each id. The last entry is for pixels outside."""
        label, _, start, stop = self.runs
        return np.roll(np.bincount(label + 1, stop - start), -1).astype(np.int64)

    @cached_property
    def nodes(self) -> Ints:
        """The ids that occur, in ascending order."""
        return np.flatnonzero(self.counts[:-1])

    @cached_property
    def ids(self) -> frozenset[int]:
        """The same ids as a set."""
        return frozenset(self.nodes.tolist())

    def table(self, values: Array, outside: float) -> Array:
        """Turn one value for each of `nodes` into a table that the label images can index."""
        table = np.full((len(self.counts), *values.shape[1:]), outside, values.dtype)
        table[self.nodes] = values
        return table

    def mask(self, ids: Ints, grid: Grid) -> Bools:
        """Return the pixels of these labels at the size of the input."""
        mask = np.zeros(grid.shape, bool)
        _fill(ids, *self._runs_by_label, *grid.edges, mask)
        return mask

    def pixel_indices(self, ids: Ints) -> Ints:
        """Return the flat indices of the working pixels of these labels."""
        pixels = np.empty(self.counts[ids].sum(), np.int64)
        _list_pixels(ids, *self._runs_by_label, self.layers.shape[2], pixels)
        return pixels

    @cached_property
    def _runs_by_label(self) -> tuple[Ints, Ints]:
        """The row, first column and end of each run, and the first run of each label."""
        label, *places = self.runs[:, self.runs[0].argsort(kind="stable")]
        return np.column_stack(places), label.searchsorted(np.arange(len(self.counts)))

    def footprints(self, picture: WorkingPicture) -> Footprints:
        """Return what the labels measure in a picture."""
        if (found := self._footprints.get(picture.grid)) is None:
            count, levels = len(self.nodes), []
            places = self.table(np.arange(count, dtype=np.int32), outside=count)
            for image in self.layers:
                moments = Moments.measure(picture, look_up(places, image), count + 1)
                rows = np.flatnonzero(moments.area[:count])
                measured = Moments(moments.sums[rows], moments.extent[rows]).footprints()
                levels.append(dict(zip(self.nodes[rows].tolist(), measured, strict=True)))
            found = self._footprints[picture.grid] = Footprints(levels)
        return found

    def keep_footprints(self, grid: Grid, leaves: list[dict[str, Any]]) -> None:
        """Take them from the attributes of the leaves 0 to N - 1, which were just measured."""
        self._footprints[grid] = Footprints([dict(enumerate(map(_stored_footprint, leaves)))])

    def stand_for(self, grid: Grid, footprints: Footprints) -> None:
        """Take those of finer labels, since one cell can have the footprint of another region."""
        self._footprints[grid] = footprints

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Labels) and np.array_equal(self.layers, other.layers)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.layers,)

    def __repr__(self) -> str:
        return f"<Labels {self.layers.shape}>"


class Footprints:
    """The area, centroid and bounding box of each label's pixels, by which a renaming shows."""

    def __init__(self, levels: list[dict[int, Footprint]]) -> None:
        self.leaves = levels[0]
        self.true = {node: footprint for level in levels for node, footprint in level.items()}
        #: The input pixels that have a label.
        self.area = sum(area for area, _, _ in self.leaves.values())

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
            stored = tuple(_comparable(data.get(name)) for name in _FOOTPRINT)
            own = sum(map(eq, stored, self.true[node]))
            if own < len(_FOOTPRINT):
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


def _comparable(value: object) -> Any:
    """Return a number or a tuple of numbers, and None for anything else."""
    with suppress(ValueError, TypeError):
        array = np.asarray(value, float)
        if array.ndim < 2:
            return tuple(array.tolist()) if array.ndim else float(array)
    return None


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
def _fill(ids: Ints, runs: Ints, starts: Ints, rows: Ints, columns: Ints, mask: Bools) -> None:
    for label in ids:
        for run in range(starts[label], starts[label + 1]):
            for row in range(rows[runs[run, 0]], rows[runs[run, 0] + 1]):
                for column in range(columns[runs[run, 1]], columns[runs[run, 2]]):
                    mask[row, column] = True


@in_place_kernel
def _list_pixels(ids: Ints, runs: Ints, starts: Ints, width: int, pixels: Ints) -> None:
    count = 0
    for label in ids:
        for run in range(starts[label], starts[label + 1]):
            for column in range(runs[run, 1], runs[run, 2]):
                pixels[count] = runs[run, 0] * width + column
                count += 1
