"""One region with its context, as `Hierarchy.region` gives it and plain-function cues get it."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, Self

import networkx as nx
import numpy as np

from saltree._internal.types import Bools, Bytes, Floats, Ints
from saltree.errors import HierarchyError
from saltree.graph.arrays.labels import Footprints
from saltree.graph.regions import Regions, no_region
from saltree.graph.schema import ADJACENCY, EDGE_KINDS, NODE_SHAPES, PYRAMID, STACK, TREE
from saltree.graph.storage import is_region_id
from saltree.graph.table import has_shape, misshapen, read_bulk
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


class Region:
    """A node of a hierarchy with its context. Each part is read when it is asked for.

    Node attributes, your own included, read as ``region.area`` or ``region["area"]``. Get a
    region from `Hierarchy.region`, or as the argument of a cue.

    Parameters
    ----------
    regions : Regions
        A read of the whole graph.
    row : int
        The region's place in its arrays.

    Attributes
    ----------
    node : int
        The node's id in the graph.

    Examples
    --------
    >>> import numpy as np, saltree
    >>> h = saltree.from_merges(np.zeros((1, 4)), [[0, 1, 1, 2]], [[0, 1], [2, 3]])
    >>> region = h.region(1)
    >>> region.area, region.parent, region.neighbors
    (2, <Region 3>, [<Region 0>, <Region 2>])
    """

    __slots__ = ("_lookup", "node")

    def __init__(self, regions: Regions, row: int) -> None:
        self._lookup = Lookup(regions.graph, regions)
        self.node = int(regions.nodes[row])

    @classmethod
    def _at(cls, lookup: Lookup, node: int) -> Self:
        region = cls.__new__(cls)
        region._lookup, region.node = lookup, node
        return region

    def _others(self, nodes: list[int]) -> list[Region]:
        lookup, at = self._lookup, self._at
        lookup.check(nodes)
        return [at(lookup, node) for node in nodes]

    def __getitem__(self, name: str) -> Any:
        return self._lookup.attribute(self.node, name)

    def __getattr__(self, name: str) -> Any:
        if name in self.__slots__:  # unset, as during copying
            raise AttributeError(name)
        try:
            return self._lookup.attribute(self.node, name)
        except KeyError:
            known = ", ".join(map(str, self._lookup.attributes(self.node)))
            raise AttributeError(f"node {self.node} has no {name!r}; it has {known}") from None

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Region)
            and self._lookup.graph is other._lookup.graph
            and self.node == other.node
        )

    def __hash__(self) -> int:
        return self.node

    def __repr__(self) -> str:
        return f"<Region {self.node}>"

    @property
    def regions(self) -> Regions:
        """The read of the whole graph: the cue's own, or else a new one."""
        return self._lookup.regions

    @property
    def row(self) -> int:
        """The region's place in the arrays of `regions`."""
        return self.regions.row(self.node)

    @property
    def is_leaf(self) -> bool:
        """Whether the region is in the finest partition."""
        return self.node in self._lookup.footprints.leaves

    @property
    def position(self) -> tuple[float, float]:
        """The centroid as (y, x), scaled so that the image spans 0-1 on both axes."""
        try:
            centroid = self["centroid"]
        except KeyError:
            raise HierarchyError(f"node {self.node} has no 'centroid'") from None
        y, x = self._lookup.picture.position(np.asarray(centroid, float)).tolist()
        return y, x

    @property
    def parent(self) -> Region | None:
        """The next larger region, and None for the root."""
        node = self._lookup.parent(self.node)
        return None if node is None else self._others([node])[0]

    @property
    def ancestors(self) -> list[Region]:
        """The regions above this one, from its parent to the root."""
        return self._others(self._lookup.ancestors(self.node))

    @property
    def children(self) -> list[Region]:
        """The regions whose parent this is, in ascending order of id."""
        return self._others(self._lookup.children(self.node))

    @property
    def peers(self) -> list[Region]:
        """The other regions of the partition in which this one first appears."""
        regions = self.regions
        is_peer = regions.is_peer(regions.row(self.node), np.arange(len(regions)))
        return self._others(regions.nodes[is_peer].tolist())

    @property
    def neighbors(self) -> list[Region]:
        """The peers that share an adjacency edge with this region, in ascending order of id."""
        if self._lookup.derives(self.node):
            return self._others(sorted(self._derived_edges()))
        return self._others(self._lookup.neighbors(self.node))

    def edge(self, other: Region) -> dict[str, Any]:
        """Return the attributes of the edge to another region.

        Parameters
        ----------
        other : Region
            A neighbor, the parent, a child, or a region that an edge of your own leads to.

        Returns
        -------
        dict
            A copy of the attributes, such as ``"boundary"`` and ``"weight"``.

        Raises
        ------
        HierarchyError
            If there is no such edge.
        """
        edge = self._lookup.graph.get_edge_data(self.node, other.node)
        if (edge is None or edge.get("kind") not in EDGE_KINDS) and self._lookup.derives(self.node):
            edge = self._derived_edges().get(other.node, edge)
        if edge is None:
            raise HierarchyError(f"there is no edge between nodes {self.node} and {other.node}")
        return dict(edge)

    def _derived_edges(self) -> dict[int, dict[str, Any]]:
        """Return the edge to each neighbor, for a node whose edges the graph does not hold."""
        regions = self.regions
        i, j, edges = regions.neighbor_pairs
        order = regions.cached((Region, "pairs"), lambda: i.argsort(kind="stable"))
        row = regions.row(self.node)
        start, stop = i.searchsorted([row, row + 1], sorter=order)
        return {int(regions.nodes[j[pair]]): edges.data[pair] for pair in order[start:stop]}

    @property
    def mask(self) -> Bools:
        """The region's pixels in the input, H x W."""
        return self._lookup.footprints.mask(self._lookup.labels_in(self.node))

    @property
    def pixels(self) -> Bytes:
        """The RGB colors of the region's pixels at the working size, n x 3."""
        return self._lookup.picture.rgb.reshape(-1, 3)[self._pixel_indices()]

    @property
    def lab_pixels(self) -> Floats:
        """The same pixels in CIELab, n x 3."""
        return self._lookup.picture.lab.reshape(-1, 3)[self._pixel_indices()]

    def layer_pixels(self, name: str) -> Floats:
        """Return the values of one of the picture's named layers at the same pixels.

        Parameters
        ----------
        name : str
            The layer.

        Returns
        -------
        ndarray of float32, n or n x C
            NaN where a value is unknown.

        Raises
        ------
        ImageError
            If the picture lacks the layer.
        """
        values = self._lookup.picture.layer(name)
        return values.reshape(-1, *values.shape[2:])[self._pixel_indices()]

    def _pixel_indices(self) -> Ints:
        return self._lookup.footprints.pixel_indices(self._lookup.labels_in(self.node))
