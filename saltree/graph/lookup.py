"""Answers about single nodes, read from the few dicts of the graph that they need.

Nothing is kept between calls, so each sees all edits. Where something that it touches looks
wrong, the whole graph is read, which names the cause or shows that it was a harmless edit.
"""

from collections.abc import Hashable
from typing import Any

import networkx as nx
import numpy as np

from saltree._internal.types import Ints
from saltree.graph.contents import is_region_id
from saltree.graph.footprints import Footprints
from saltree.graph.reading import has_shape, misshapen, read_bulk
from saltree.graph.regions import Regions
from saltree.graph.schema import ADJACENCY, NODE_SHAPES, PYRAMID, STACK, TREE
from saltree.graph.skeleton import no_region
from saltree.graph.tree_view import included, is_region


class Lookup:
    """A graph, with the read of all its regions if the caller has made one."""

    __slots__ = ("_read", "footprints", "graph", "picture", "structure")

    def __init__(self, h: nx.Graph, read: Regions | None = None) -> None:
        self.graph, self._read = h, read
        self.structure, self.picture, labels = read_bulk(h)
        self.footprints = Footprints.of(self.picture, labels)

    @property
    def regions(self) -> Regions:
        return Regions(self.graph) if self._read is None else self._read

    def _expect(self, is_sound: bool) -> None:
        if not is_sound and self._read is None:
            Regions(self.graph)

    def region(self, node: Any) -> int:
        """Return the id of a node that must be a region."""
        if node not in self.graph or not is_region(self.graph, node):
            raise no_region(self.graph, node)
        if type(node) is not int:
            self._expect(is_region_id(node))
        self.check([int(node)])
        return int(node)

    def check(self, nodes: list[int]) -> None:
        """Refuse nodes that are gone, or that took the id of other pixels."""
        if self._read is None:
            labeled = [node for node in nodes if node in self.footprints.true]
            attributes = list(map(self.graph._node.get, labeled))
            self._expect(None not in attributes)
            for edited in self.footprints.check(labeled, attributes):
                # It may be an inner node under a leaf's id, which its edges would show.
                self.parent(edited)
                self.children(edited)

    def attributes(self, node: int) -> dict[str, Any]:
        try:
            data: dict[str, Any] = self.graph._node[node]
        except KeyError:
            raise no_region(self.graph, node) from None
        return data

    def attribute(self, node: int, name: str) -> Any:
        value, shape = self.attributes(node)[name], NODE_SHAPES.get(name)
        if shape is not None and not has_shape(value, shape):
            raise misshapen(f"{name!r} of node {node}", value, shape)
        return value

    def _edges(self, node: Hashable) -> Any:
        try:
            return self.graph._adj[node]
        except KeyError:
            raise no_region(self.graph, node) from None

    def root(self) -> int:
        true = self.footprints.true
        node = 2 * len(true) - 2  # that of a tree as it was built
        if node not in self.graph or not is_region(self.graph, node):
            node = next(reversed(true))
            self._expect(node in self.graph)
        return [node, *self.ancestors(node)][-1]

    def ancestors(self, node: int) -> list[int]:
        path, parent = [], self.parent(node)
        while parent is not None:
            path.append(parent)
            parent = self.parent(parent)
        return path

    def parent(self, node: int) -> int | None:
        if self._read is not None:
            return self._read._parent_ids.get(node)
        parents = included(self._edges(node), node, upward=True)
        if parents:
            self._expect(len(parents) == 1)
            if self.structure != TREE:
                self._expect(self._level(parents[0]) == self._level(node) + 1)
            return int(parents[0])
        # Only the root holds all pixels. In a pyramid it is above every layer.
        is_layer = self.structure == PYRAMID and node in self.footprints.true
        self._expect(self._area(node) == self.footprints.area and not is_layer)
        return None

    def children(self, node: int) -> list[int]:
        children = sorted(map(int, included(self._edges(node), node, upward=False)))
        if node in self.footprints.leaves:
            self._expect(not children)
        elif self.structure == TREE:
            self._expect(len(children) == 2)
        elif self.structure == STACK or node not in self.footprints.true:
            self._expect(sum(map(self._area, children)) == self._area(node))
        return children

    def _area(self, node: int) -> float:
        area = self.attributes(node).get("area")
        return area if isinstance(area, int | float) else np.nan

    def derives(self, node: int) -> bool:
        """Tell whether a node's adjacency is left out of the graph, to be derived."""
        return node not in self.footprints.leaves and self.graph.graph.get("adjacency") == "leaves"

    def neighbors(self, node: int) -> list[int]:
        """Return the peers that an adjacency edge of the graph leads to."""
        leaves = self.footprints.leaves
        touching = sorted(
            int(other)
            for other, edge in self._edges(node).items()
            if edge.get("kind") == ADJACENCY and is_region(self.graph, other)
        )
        self._expect(node not in touching)
        if self.structure != TREE:
            if self._read is None:
                self._expect(len({self._level(each) for each in (node, *touching)}) == 1)
            return touching
        # Adjacent regions stand together at some time, so the one that is there first is a peer.
        birth = -1 if node in leaves else node
        peers = [other for other in touching if other in leaves or other < birth]
        if self._read is None and birth >= 0:
            self._expect(all((self.parent(other) or -1) > birth for other in peers))
        return peers

    def _level(self, node: int) -> Any:
        self._expect(has_shape(level := self.attributes(node).get("level"), ()))
        return float(level)  # type: ignore[arg-type]

    def labels_in(self, node: int) -> Ints:
        """Return the ids that the label images have inside a region, in ascending order."""
        if self._read is not None:
            return self._read._labels_in(self._read.row(node))
        if self.structure == PYRAMID and node in self.footprints.true:
            found = [node]
        elif self.structure == PYRAMID:
            self._expect(self.parent(node) is None)
            found = list(self.footprints.leaves)
        else:
            below = [node]
            for each in below:  # it grows on the way
                below += self.children(each)
            found = list(self.footprints.leaves.intersection(below))
        self.check(found)
        return np.array(sorted(found), np.int64)
