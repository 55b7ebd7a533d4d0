"""The graph of regions."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from numbers import Integral
from typing import Any, Self, cast

import networkx as nx
import numpy as np

from saltree._internal.options import check_count
from saltree._internal.types import Bools, Ints
from saltree.errors import HierarchyError, OptionError
from saltree.graph import derive
from saltree.graph.cuts import select_cut
from saltree.graph.raster import OUTSIDE, Picture
from saltree.graph.reading import read_bulk
from saltree.graph.region import Region
from saltree.graph.regions import Regions
from saltree.graph.schema import EDGE_KINDS, NODE_ATTRIBUTES, STRUCTURES, TREE
from saltree.graph.summary import summary_html
from saltree.graph.tree_view import tree_view


class Hierarchy(nx.Graph):  # type: ignore[misc]
    """A networkx graph whose nodes are the regions of an image, at all scales.

    An edge's ``kind`` is ``"inclusion"`` (parent and child) or ``"adjacency"`` (two regions that
    touch in some partition). A parent's id exceeds its children's. Builders such as `saltree.bpt`
    make hierarchies; edit one with plain networkx calls, and the next step sees the change.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo(), n_regions=50)
    >>> len(h), h.root, len(h.cut(12))
    (99, 98, 12)
    """

    @property
    def structure(self) -> str:
        """``"tree"`` (a merge tree), ``"stack"`` (nested partitions) or ``"pyramid"``."""
        return read_bulk(self)[0]

    @property
    def picture(self) -> Picture:
        """The image at its working size, as `rgb` and `lab`, with its `grid`."""
        return read_bulk(self)[1]

    @property
    def image_shape(self) -> tuple[int, int]:
        """The height and width of the upright input."""
        return self.picture.grid.shape

    @property
    def labels(self) -> Ints:
        """The id of the leaf at each pixel of the input, H x W."""
        _, picture, labels = read_bulk(self)
        return picture.grid.enlarge(labels.layers[0])

    @property
    def root(self) -> int:
        """The node that holds all others, which has the highest id."""
        return int(Regions(self).nodes[-1])

    @property
    def leaves(self) -> list[int]:
        """The regions of the finest partition, in ascending order."""
        regions = Regions(self)
        return cast(list[int], regions.nodes[regions.is_leaf].tolist())

    @property
    def tree(self) -> nx.DiGraph:
        """A live, read-only view of the inclusion edges, directed from parent to child."""
        return tree_view(self)

    def to_undirected_class(self) -> type[Self]:
        return type(self)

    def add_edge(self, u_of_edge: Hashable, v_of_edge: Hashable, **attr: Any) -> None:
        """Add an edge as networkx does, but never in place of an inclusion or adjacency edge."""
        self._protect(u_of_edge, v_of_edge, attr)
        super().add_edge(u_of_edge, v_of_edge, **attr)

    def add_edges_from(self, ebunch_to_add: Iterable[Any], **attr: Any) -> None:
        """Add edges as networkx does, but never in place of inclusion or adjacency edges."""

        def checked() -> Iterator[Any]:
            neighborhoods = self._adj
            for edge in ebunch_to_add:
                if len(edge) in (2, 3):  # networkx refuses the others
                    u, v, *data = edge
                    if v in neighborhoods.get(u, ()):
                        self._protect(u, v, attr | dict(*data))
                yield edge

        super().add_edges_from(checked(), **attr)

    def _protect(self, u: Hashable, v: Hashable, changes: dict[str, Any]) -> None:
        kind = self.get_edge_data(u, v, {}).get("kind")
        if kind in EDGE_KINDS and changes.get("kind", kind) != kind:
            raise HierarchyError(
                f"nodes {u!r} and {v!r} have an {kind} edge, and one of kind "
                f"{changes['kind']!r} would replace it; skip the pairs for which h.has_edge(u, v), "
                "or give their edge an attribute of your own"
            )

    def region(self, node: int) -> Region:
        """Return a node with its context, as a cue would receive it."""
        regions = Regions(self)
        return Region(regions, regions.row(node))

    def region_at(self, row: int, column: int) -> int:
        """Return the leaf that holds a pixel of the input."""
        _, picture, labels = read_bulk(self)
        for name, index, size in zip(
            ("row", "column"), (row, column), picture.grid.shape, strict=True
        ):
            if not isinstance(index, Integral) or not 0 <= index < size:
                raise OptionError(f"{name} must be an integer from 0 to {size - 1}; got {index!r}")
        node = int(labels.layers[0][picture.grid.cell_of(row, column)])
        if node == OUTSIDE:
            raise OptionError(f"pixel ({row}, {column}) is outside this subtree")
        return node

    def mask(self, node: int) -> Bools:
        """Return a node's pixels in the input, H x W."""
        return self.region(node).mask

    def cut(
        self,
        n_regions: int | None = None,
        *,
        altitude: float | None = None,
        level: int | None = None,
    ) -> nx.Graph:
        """Return one partition as a plain region adjacency graph.

        Nodes keep their ids and attributes, and ``graph["labels"]`` is the H x W image of ids.

        Parameters
        ----------
        n_regions : int
            Stop merging when exactly so many regions are left.
        altitude : float
            In a merge tree, stop before the first merge whose altitude is higher.
        level : int
            In a stack or pyramid, take this level. The finest is 0.
        """
        regions = Regions(self)
        return derive.cut_graph(regions, select_cut(regions, n_regions, altitude, level))

    def levels(
        self, counts: int | Sequence[int] = 6, *, finest: int = 100, coarsest: int = 3
    ) -> Self:
        """Return nested cuts of a merge tree as a stack under one root.

        Each node copies its ``source`` node, and has a ``level`` that counts from the finest.

        Parameters
        ----------
        counts : int or sequence of int
            The number of regions in each level, or the number of levels in a geometric
            progression from `finest` to `coarsest` regions. The progression ends at the leaves
            if there are fewer of those.
        """
        regions = Regions(self)
        if not isinstance(counts, Iterable):
            check_count("the number of levels", counts)
            check_count("coarsest", coarsest)
            check_count("finest", finest, least=coarsest)
            n_leaves = int(regions.is_leaf.sum())
            counts = derive.geometric_counts(counts, min(finest, n_leaves), min(coarsest, n_leaves))
        return cast(Self, derive.level_graph(regions, list(counts)))

    def prune(
        self,
        n_regions: int | None = None,
        *,
        altitude: float | None = None,
        below: Iterable[int] | None = None,
    ) -> Self:
        """Return a copy of a merge tree without its finer nodes. Node ids stay as they are.

        The new leaves are the cut at `n_regions` or `altitude`, or the nodes `below`.
        """
        regions = Regions(self)
        regions.require("pruning", TREE)
        if sum(choice is not None for choice in (n_regions, altitude, below)) != 1:
            raise OptionError("prune by exactly one of n_regions, altitude and below")
        if below is None:
            tips = select_cut(regions, n_regions, altitude)
        else:
            tips = np.zeros(len(regions), bool)
            tips[[regions.row(node) for node in below]] = True
        return cast(Self, derive.pruned(regions, tips))

    def subtree(self, node: int) -> Self:
        """Return a copy of a node and its descendants. Other pixels have the label -1."""
        return cast(Self, derive.subtree(Regions(self), node))

    def validate(self) -> None:
        """Raise a `HierarchyError` that names the cause if this is not a complete hierarchy."""
        regions = Regions(self)
        for name in (*NODE_ATTRIBUTES, "altitude" if regions.structure == TREE else "level"):
            regions[name]
        for name in ("area", "perimeter", "border"):
            regions.nonnegative(name)
        edges = regions.adjacency
        for table, name in ((regions.inclusion, "weight"), (edges, "weight"), (edges, "boundary")):
            table.nonnegative(name)
        apart = ~(
            regions.is_peer(edges.first, edges.second) | regions.is_peer(edges.second, edges.first)
        )
        if apart.any():
            raise HierarchyError(
                f"adjacency {edges.describe(int(apart.argmax()))} joins regions of no one partition"
            )

    def __repr__(self) -> str:
        try:
            regions = Regions(self)
        except HierarchyError as error:
            return f"<Hierarchy of {len(self)} nodes, invalid: {error}>"
        height, width = self.image_shape
        others = {"other nodes": regions.other_nodes, "other edges": regions.other_edges}
        added = "".join(f"; {noun}: {len(each)}" for noun, each in others.items() if each)
        return (
            f"<Hierarchy: {STRUCTURES[regions.structure]} of a {width} x {height} image; "
            f"{len(regions)} nodes, {regions.is_leaf.sum()} leaves, "
            f"{len(regions.adjacency)} adjacency edges{added}>"
        )

    __str__ = __repr__

    def _repr_html_(self) -> str | None:
        try:
            return summary_html(Regions(self), repr(self))
        except HierarchyError:
            return None  # the notebook then shows the repr, which names the cause
