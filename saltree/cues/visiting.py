"""The regions that a plain function visits. All are asked, so answers are found for all at once."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from saltree._internal.types import Ints
from saltree.errors import HierarchyError
from saltree.graph import Region, Regions
from saltree.graph.region import Lookup
from saltree.graph.schema import NODE_SHAPES


def all_regions(regions: Regions) -> Iterator[Region]:
    """Yield a `Region` for each row."""
    visit = _Visit(regions.graph, regions)
    return (_Visited(visit, node) for node in regions.nodes.tolist())


class _Visit(Lookup):
    """What the regions of one read share, by node."""

    @cached_property
    def data(self) -> dict[int, dict[str, Any]]:
        return self._by_node(self.regions.data)

    @cached_property
    def sound(self) -> "_Soundness":
        return _Soundness(self.regions)

    @cached_property
    def positions(self) -> dict[int, list[float]]:
        return self._by_node(self.regions.position.tolist())

    @cached_property
    def all_neighbors(self) -> dict[int, list[int]]:
        return self._grouped(*self.regions.neighbor_pairs[:2])

    @cached_property
    def all_children(self) -> dict[int, list[int]]:
        return self._grouped(self.regions.inclusion.second, self.regions.inclusion.first)

    def _by_node(self, values: list[Any]) -> dict[int, Any]:
        return dict(zip(self.regions.nodes.tolist(), values, strict=True))

    def _grouped(self, sources: Ints, targets: Ints) -> dict[int, list[int]]:
        """Return the nodes that each is linked to, in ascending order."""
        count = len(self.regions)
        pairs = np.sort(sources.astype(np.int64) * count + targets)
        nodes = self.regions.nodes[pairs % count].tolist()
        ends = pairs.searchsorted(np.arange(count + 1) * count).tolist()
        return self._by_node([nodes[ends[row] : ends[row + 1]] for row in range(count)])


class _Soundness(dict[str, bool]):
    """For each attribute, whether its values need no check one by one."""

    def __init__(self, regions: Regions) -> None:
        self._regions = regions

    def __missing__(self, name: str) -> bool:
        self[name] = name not in NODE_SHAPES
        if not self[name]:
            with suppress(HierarchyError):  # the cue may never ask the node that is wrong
                self._regions[name]
                self[name] = True
        return self[name]


class _Visited(Region):
    __slots__ = ()
    _lookup: _Visit

    def __init__(self, visit: _Visit, node: int) -> None:
        self._lookup, self.node = visit, node

    def _others(self, nodes: list[int]) -> list[Region]:
        visit = self._lookup
        return [_Visited(visit, node) for node in nodes]

    def __getattr__(self, name: str) -> Any:
        if name in Region.__slots__:  # unset, as during copying
            raise AttributeError(name)
        visit = self._lookup
        data = visit.data[self.node]
        return data[name] if name in data and visit.sound[name] else super().__getattr__(name)

    @property
    def position(self) -> tuple[float, float]:
        y, x = self._lookup.positions[self.node]
        return y, x

    @property
    def parent(self) -> Region | None:
        node = self._lookup.parent(self.node)
        return None if node is None else _Visited(self._lookup, node)

    @property
    def children(self) -> list[Region]:
        return self._others(self._lookup.all_children[self.node])

    @property
    def neighbors(self) -> list[Region]:
        return self._others(self._lookup.all_neighbors[self.node])
