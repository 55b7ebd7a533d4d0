"""One region with its context, as `Hierarchy.region` gives it and plain-function cues get it."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import networkx as nx
import numpy as np

from saltree._internal.types import Bools, Bytes, Floats, Ints
from saltree.errors import HierarchyError
from saltree.graph.regions import Regions
from saltree.graph.schema import ADJACENCY, EDGE_KINDS, NODE_SHAPES, PYRAMID, STACK, TREE
from saltree.graph.storage import check_region_id, no_region, read_bulk
from saltree.graph.table import Attributes, has_shape, misshapen
from saltree.graph.tree_view import included, is_region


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
        self._lookup: Lookup = regions.cached(Region, lambda: _LookupInRead(regions))
        self.node = int(regions.nodes[row])

    def __getitem__(self, name: str) -> Any:
        lookup, shape = self._lookup, NODE_SHAPES.get(name)
        if (data := lookup.graph._node.get(self.node)) is None:
            raise no_region(lookup.graph, self.node)
        if shape is not None and not has_shape(data[name], shape):
            raise misshapen(f"{name!r} of node {self.node}", data[name], shape)
        return data[name]

    def __getattr__(self, name: str) -> Any:
        if name in self.__slots__:  # unset, as during copying
            raise AttributeError(name)
        try:
            return self[name]
        except KeyError:
            known = ", ".join(map(str, self._lookup.graph.nodes[self.node]))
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
        return self._lookup.read()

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
            row, column = self["centroid"]
        except KeyError:
            raise HierarchyError(f"node {self.node} has no 'centroid'") from None
        height, width = self._lookup.picture.grid.shape
        return (float(row) + 0.5) / height, (float(column) + 0.5) / width

    @property
    def parent(self) -> Region | None:
        """The next larger region, and None for the root."""
        node = self._lookup.parent(self.node)
        return None if node is None else self._lookup.regions_at([node])[0]

    @property
    def ancestors(self) -> list[Region]:
        """The regions above this one, from its parent to the root."""
        return self._lookup.regions_at(self._lookup.ancestors(self.node))

    @property
    def children(self) -> list[Region]:
        """The regions whose parent this is, in ascending order of id."""
        return self._lookup.regions_at(self._lookup.children(self.node))

    @property
    def peers(self) -> list[Region]:
        """The other regions of the partition in which this one first appears."""
        regions = self.regions
        is_peer = regions.is_peer(regions.row(self.node), np.arange(len(regions)))
        return self._lookup.regions_at(regions.nodes[is_peer].tolist())

    @property
    def neighbors(self) -> list[Region]:
        """The peers that share an adjacency edge with this region, in ascending order of id."""
        return self._lookup.regions_at(self._lookup.neighbors(self.node))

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
            edge = self._lookup.derived_edges(self.node).get(other.node, edge)
        if edge is None:
            raise HierarchyError(f"there is no edge between nodes {self.node} and {other.node}")
        return dict(edge)

    @property
    def mask(self) -> Bools:
        """The region's pixels in the input, H x W."""
        lookup = self._lookup
        return lookup.labels.mask(lookup.labels_in(self.node), lookup.picture.grid)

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
        return self._lookup.labels.pixel_indices(self._lookup.labels_in(self.node))


def all_regions(regions: Regions) -> list[Region]:
    """Return a `Region` for each row."""
    return _LookupInRead(regions).regions_at(regions.nodes.tolist())


class Lookup:
    """Answers about single nodes, read from the few dicts of the graph that they need.

    Where one of those looks wrong, the whole graph is read, which names the cause or shows that it
    was a harmless edit. Nothing is kept, so each answer sees all edits.
    """

    def __init__(self, h: nx.Graph) -> None:
        self.graph = h
        self.structure, self.picture, self.labels = read_bulk(h)
        self.footprints = self.labels.footprints(self.picture)

    def read(self) -> Regions:
        return Regions(self.graph)

    def _expect(self, is_sound: bool) -> None:
        if not is_sound:
            self.read()

    def region(self, node: Any) -> Region:
        """Return a node that must be a region."""
        if node not in self.graph or not is_region(self.graph, node):
            raise no_region(self.graph, node)
        if type(node) is not int:
            check_region_id(node)
        return self.regions_at([int(node)])[0]

    def regions_at(self, nodes: list[int]) -> list[Region]:
        self.check(nodes)
        regions = []
        for node in nodes:
            regions.append(region := object.__new__(Region))
            region._lookup, region.node = self, node
        return regions

    def check(self, nodes: Iterable[int]) -> None:
        """Refuse nodes that are gone, or that took the id of other pixels."""
        if labeled := [node for node in nodes if node in self.footprints.true]:
            attributes = list(map(self.graph._node.get, labeled))
            self._expect(None not in attributes)
            for edited in self.footprints.check(labeled, attributes):
                # It may be an inner node under a leaf's id, which its edges would show.
                self.parent(edited)
                self.children(edited)

    def edges(self, node: int) -> Any:
        try:
            return self.graph._adj[node]
        except KeyError:
            raise no_region(self.graph, node) from None

    def _number(self, node: int, name: str) -> float:
        value = self.graph._node[node].get(name)
        return value if has_shape(value, ()) else math.nan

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
        parents = included(self.edges(node), node, upward=True)
        if not parents:  # it must be the root, which holds all pixels and in a pyramid has no label
            has_label = self.structure == PYRAMID and node in self.footprints.true
            self._expect(self._number(node, "area") == self.footprints.area and not has_label)
            return None
        self._expect(len(parents) == 1)
        if self.structure != TREE:
            self._expect(self._number(parents[0], "level") == self._number(node, "level") + 1)
        return int(parents[0])

    def children(self, node: int) -> list[int]:
        children = sorted(map(int, included(self.edges(node), node, upward=False)))
        if node in self.footprints.leaves:
            self._expect(not children)
        elif self.structure == TREE:
            self._expect(len(children) == 2)
        elif self.structure == STACK or node not in self.footprints.true:
            parts = sum(self._number(child, "area") for child in children)
            self._expect(parts == self._number(node, "area"))
        return children

    def neighbors(self, node: int) -> list[int]:
        """Return the peers that touch a region, in ascending order."""
        if self.derives(node):
            return sorted(self.derived_edges(node))
        graph, leaves = self.graph, self.footprints.leaves
        touching = [
            int(other)
            for other, edge in self.edges(node).items()
            if edge.get("kind") == ADJACENCY and (other in leaves or is_region(graph, other))
        ]
        self._expect(node not in touching)
        if self.structure != TREE:
            level = self._number(node, "level")
            self._expect(all(self._number(other, "level") == level for other in touching))
            return sorted(touching)
        # Adjacent regions stand together at some time, so the one that is there first is a peer.
        birth = -1 if node in leaves else node
        peers = sorted([other for other in touching if other < birth or other in leaves])
        self._expect(birth < 0 or all((parent or -1) > birth for parent in map(self.parent, peers)))
        return peers

    def derives(self, node: int) -> bool:
        """Tell whether the graph leaves out a node's adjacency, which a whole read derives."""
        return node not in self.footprints.leaves and self.graph.graph.get("adjacency") == "leaves"

    def derived_edges(self, node: int) -> dict[int, Attributes]:
        """Return the edge to each neighbor."""
        regions = self.read()
        _, j, edges = regions.neighbor_pairs
        return {int(regions.nodes[j[k]]): edges.data[k] for k in self._pairs(regions, node)}

    def _pairs(self, regions: Regions, node: int) -> Ints:
        return np.flatnonzero(regions.neighbor_pairs[0] == regions.row(node))

    def labels_in(self, node: int) -> Ints:
        """Return the ids that the label images have inside a region, in ascending order."""
        if self.structure != PYRAMID:
            below = [node]
            for each in below:  # it grows on the way
                below += self.children(each)
            found = list(self.footprints.leaves.keys() & below)
        elif node in self.footprints.true:
            found = [node]
        else:
            self._expect(self.parent(node) is None)
            found = list(self.footprints.leaves)
        self.check(found)
        return np.array(sorted(found), np.int64)


class _LookupInRead(Lookup):
    """The same answers from a whole read, which has checked them. A cue asks about every node."""

    def __init__(self, regions: Regions) -> None:
        super().__init__(regions.graph)
        self._regions = regions

    def read(self) -> Regions:
        return self._regions

    def check(self, nodes: Iterable[int]) -> None:
        pass

    def parent(self, node: int) -> int | None:
        return self._parents.get(node)

    def neighbors(self, node: int) -> list[int]:
        spans, others, _ = self._neighbors
        return others[spans[node]]

    def _pairs(self, regions: Regions, node: int) -> Ints:
        spans, _, pairs = self._neighbors
        return pairs[spans[node]]

    def labels_in(self, node: int) -> Ints:
        return self._regions._labels_in(self._regions.row(node))

    @cached_property
    def _parents(self) -> dict[int, int]:
        nodes, parent = self._regions.nodes, self._regions.parent
        return dict(zip(nodes[:-1].tolist(), nodes[parent[:-1]].tolist(), strict=True))

    @cached_property
    def _neighbors(self) -> tuple[dict[int, slice], list[int], Ints]:
        """Each node's span in a list of all neighbors, that list, and the pair of each entry."""
        nodes, (i, j, _) = self._regions.nodes, self._regions.neighbor_pairs
        pairs = np.argsort(i * len(nodes) + j)
        ends = i[pairs].searchsorted(np.arange(len(nodes) + 1)).tolist()
        spans = dict(zip(nodes.tolist(), map(slice, ends, ends[1:]), strict=True))
        return spans, nodes[j[pairs]].tolist(), pairs
