"""One region with its context, as plain-function cues receive it."""

from typing import Any

import numpy as np

from saltree._internal.types import Bools, Bytes, Floats, Ints
from saltree.errors import HierarchyError
from saltree.graph.regions import Regions
from saltree.graph.schema import EDGE_KINDS


class Region:
    """A node of a hierarchy. Everything is computed only when it is asked for.

    Node attributes, your own included, read as ``region.area`` or ``region["area"]``.

    Attributes
    ----------
    regions : Regions
        The read of the whole graph that this region belongs to.
    row : int
        The region's place in the arrays of `regions`.
    """

    __slots__ = ("regions", "row")

    def __init__(self, regions: Regions, row: int) -> None:
        self.regions = regions
        self.row = row

    def __getitem__(self, name: str) -> Any:
        return self.regions.data[self.row][name]

    def __getattr__(self, name: str) -> Any:
        if name in self.__slots__:  # unset, as during copying
            raise AttributeError(name)
        try:
            return self[name]
        except KeyError:
            known = ", ".join(map(str, self.regions.data[self.row]))
            raise AttributeError(f"node {self.node} has no {name!r}; it has {known}") from None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Region) and (self.regions, self.row) == (other.regions, other.row)

    def __hash__(self) -> int:
        return self.row

    def __repr__(self) -> str:
        return f"<Region {self.node}>"

    @property
    def node(self) -> int:
        """The node's id in the graph."""
        return int(self.regions.nodes[self.row])

    @property
    def is_leaf(self) -> bool:
        """Whether the region is in the finest partition."""
        return bool(self.regions.is_leaf[self.row])

    @property
    def position(self) -> tuple[float, float]:
        """The centroid as (y, x), scaled so that the image spans 0-1 on both axes."""
        y, x = self.regions.position[self.row].tolist()
        return y, x

    @property
    def parent(self) -> "Region | None":
        """The next larger region, and None for the root."""
        row = int(self.regions.parent[self.row])
        return None if row < 0 else Region(self.regions, row)

    @property
    def ancestors(self) -> list["Region"]:
        """The regions above this one, from its parent to the root."""
        path, region = [], self.parent
        while region is not None:
            path.append(region)
            region = region.parent
        return path

    @property
    def children(self) -> list["Region"]:
        """The regions whose parent this is, in ascending order of id."""
        edges = self.regions.inclusion
        return self._linked("children", edges.second, edges.first)

    @property
    def peers(self) -> list["Region"]:
        """The other regions of the partition in which this one first appears."""
        rows = np.arange(len(self.regions))
        return self._at(rows[self.regions.is_peer(self.row, rows)].tolist())

    @property
    def neighbors(self) -> list["Region"]:
        """The peers that share an adjacency edge with this region."""
        return self._linked("neighbors", *self.regions.neighbor_pairs[:2])

    def edge(self, other: "Region") -> dict[str, Any]:
        """Return the attributes of the edge to another region, such as its ``"boundary"``."""
        stored = self.regions.graph.get_edge_data(self.node, other.node)
        if stored is not None and stored.get("kind") in EDGE_KINDS:
            return dict(stored)
        i, j, edges = self.regions.neighbor_pairs
        by_pair = self.regions.cached(
            (Region, "edges"), lambda: dict(zip(zip(i, j, strict=True), edges.data, strict=True))
        )
        if (self.row, other.row) not in by_pair:
            if stored is not None:
                return dict(stored)
            raise HierarchyError(f"there is no edge between nodes {self.node} and {other.node}")
        return dict(by_pair[self.row, other.row])

    @property
    def mask(self) -> Bools:
        """The region's pixels in the input, H x W."""
        return self.regions.mask(self.row)

    @property
    def pixels(self) -> Bytes:
        """The RGB colors of the region's pixels at the working size, n x 3."""
        return self.regions.picture.rgb.reshape(-1, 3)[self.regions.pixel_indices(self.row)]

    @property
    def lab_pixels(self) -> Floats:
        """The same pixels in CIELab, n x 3."""
        return self.regions.picture.lab.reshape(-1, 3)[self.regions.pixel_indices(self.row)]

    def _at(self, rows: list[int]) -> list["Region"]:
        return [Region(self.regions, row) for row in rows]

    def _linked(self, relation: str, sources: Ints, targets: Ints) -> list["Region"]:
        def group() -> list[list[int]]:
            lists: list[list[int]] = [[] for _ in range(len(self.regions))]
            for source, target in zip(sources.tolist(), targets.tolist(), strict=True):
                lists[source].append(target)
            return lists

        return self._at(sorted(self.regions.cached((Region, relation), group)[self.row]))
