"""One region with its context, as `Hierarchy.region` gives it and plain-function cues get it."""

from __future__ import annotations

from typing import Any, Self

import numpy as np

from saltree._internal.types import Bools, Bytes, Floats, Ints
from saltree.errors import HierarchyError
from saltree.graph.lookup import Lookup
from saltree.graph.regions import Regions
from saltree.graph.schema import EDGE_KINDS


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
