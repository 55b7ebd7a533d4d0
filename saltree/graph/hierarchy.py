"""The graph of regions."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any, Self, cast

import networkx as nx
import numpy as np

from saltree._internal.options import check_count
from saltree._internal.types import Bools, Ints
from saltree.errors import HierarchyError, OptionError
from saltree.graph.cuts import select_cut
from saltree.graph.derive import cut_graph, geometric_counts, level_graph, pruned, subtree
from saltree.graph.guarded import GuardedGraph
from saltree.graph.lookup import Lookup
from saltree.graph.raster import OUTSIDE, WorkingPicture
from saltree.graph.reading import read_bulk
from saltree.graph.region import Region
from saltree.graph.regions import Regions
from saltree.graph.schema import NODE_ATTRIBUTES, TREE
from saltree.graph.summary import summary_html, summary_line
from saltree.graph.tree_view import tree_view


class Hierarchy(GuardedGraph):
    """A networkx graph whose nodes are the regions of an image, at all scales.

    An edge's ``kind`` is ``"inclusion"`` (parent and child) or ``"adjacency"`` (two regions that
    touch in some partition). A parent's id exceeds its children's. Builders such as `saltree.bpt`
    make hierarchies; edit one with plain networkx calls, and the next step sees the change.

    Add edges of any other kind, and nodes of any name. A node is a region only if an inclusion
    edge or the label images say so, and cues and painting leave the rest alone.

    Parameters
    ----------
    incoming_graph_data : graph, optional
        A graph to copy, as in `networkx.Graph`.
    **attr
        Graph attributes.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo(), n_regions=50)
    >>> len(h), h.root, len(h.cut(12))
    (99, 98, 12)
    """

    def __init__(self, incoming_graph_data: Any = None, **attr: Any) -> None:
        # Spelled out for help(), which would show the signature of networkx's dispatcher.
        super().__init__(incoming_graph_data, **attr)

    @property
    def structure(self) -> str:
        """``"tree"`` (a merge tree), ``"stack"`` (nested partitions) or ``"pyramid"``."""
        return read_bulk(self)[0]

    @property
    def picture(self) -> WorkingPicture:
        """The image at its working size, as `rgb`, `lab` and named `layers`, with its `grid`."""
        return read_bulk(self)[1]

    @property
    def image_shape(self) -> tuple[int, int]:
        """The height and width of the upright input."""
        return self.picture.grid.shape

    @property
    def labels(self) -> Ints:
        """The id of the leaf at each pixel of the input, H x W."""
        lookup = Lookup(self)
        lookup.check(list(lookup.footprints.true))
        return lookup.picture.grid.enlarge(self.graph["labels"].layers[0])

    @property
    def root(self) -> int:
        """The region that holds all others, which has the highest id among them."""
        return Lookup(self).root()

    @property
    def leaves(self) -> list[int]:
        """The regions of the finest partition, in ascending order."""
        regions = Regions(self)
        return cast(list[int], regions.nodes[regions.is_leaf].tolist())

    @property
    def tree(self) -> nx.DiGraph:
        """A live, read-only view of the regions, with edges from parent to child."""
        return tree_view(self)

    def region(self, node: int) -> Region:
        """Return a region with its context, as a cue would receive it.

        Parameters
        ----------
        node : int
            The region's id.

        Returns
        -------
        Region
            It reads only the nodes and edges that each answer needs, when asked.

        Raises
        ------
        HierarchyError
            If the graph lacks the node, or the node is no region.
        """
        lookup = Lookup(self)
        return Region._at(lookup, lookup.region(node))

    def region_at(self, row: int, column: int) -> int:
        """Return the leaf that holds a pixel.

        Parameters
        ----------
        row, column : int
            The pixel, in the upright input.

        Returns
        -------
        int
            The leaf's id.

        Raises
        ------
        OptionError
            If the pixel is outside the image, or outside a subtree.
        """
        _, picture, labels = read_bulk(self)
        for name, index, size in zip(
            ("row", "column"), (row, column), picture.grid.shape, strict=True
        ):
            if not isinstance(index, Integral) or not 0 <= index < size:
                raise OptionError(f"{name} must be an integer from 0 to {size - 1}; got {index!r}")
        node = int(labels.layers[0][picture.grid.cell_of(row, column)])
        if node == OUTSIDE:
            raise OptionError(f"pixel ({row}, {column}) is outside this subtree")
        Lookup(self).check([node])
        return node

    def mask(self, node: int) -> Bools:
        """Return a region's pixels in the input.

        Parameters
        ----------
        node : int
            The region's id.

        Returns
        -------
        ndarray of bool, H x W
            True inside the region.

        Raises
        ------
        HierarchyError
            If the node is no region, or the graph below it is damaged.
        """
        return self.region(node).mask

    def cut(
        self,
        n_regions: int | None = None,
        *,
        altitude: float | None = None,
        level: int | None = None,
    ) -> nx.Graph:
        """Return one partition as a plain region adjacency graph.

        Parameters
        ----------
        n_regions : int, optional
            Stop merging when exactly so many regions are left.
        altitude : float, optional
            In a merge tree, stop before the first merge whose altitude is higher.
        level : int, optional
            In a stack or pyramid, take this level. The finest is 0.

        Returns
        -------
        networkx.Graph
            Nodes keep their ids and attributes, and ``graph["labels"]`` is the H x W image of
            ids. Your own edges stay, and so do your own nodes that they link to the partition.

        Raises
        ------
        OptionError
            Unless exactly one argument names a partition.
        HierarchyError
            If the tree has fewer leaves, or the argument is one for another structure.
        """
        regions = Regions(self)
        return cut_graph(regions, select_cut(regions, n_regions, altitude, level))

    def levels(
        self, counts: int | Sequence[int] = 6, *, finest: int = 100, coarsest: int = 3
    ) -> Self:
        """Return nested cuts of a merge tree as a stack under one root.

        Parameters
        ----------
        counts : int or sequence of int
            The number of regions in each level, or the number of levels in a geometric
            progression.
        finest, coarsest : int
            The numbers of regions at the ends of that progression. It ends at the leaves if
            there are fewer of those.

        Returns
        -------
        Hierarchy
            Each region copies its ``source`` node, and has a ``level`` that counts from the
            finest. Your own nodes stay, and your own edges link the copies of their ends.

        Raises
        ------
        HierarchyError
            If this is no merge tree, or has fewer leaves than a count.
        """
        regions = Regions(self)
        if not isinstance(counts, Iterable):
            check_count("the number of levels", counts)
            check_count("coarsest", coarsest)
            check_count("finest", finest, least=coarsest)
            n_leaves = int(regions.is_leaf.sum())
            counts = geometric_counts(counts, min(finest, n_leaves), min(coarsest, n_leaves))
        return cast(Self, level_graph(regions, list(counts)))

    def prune(
        self,
        n_regions: int | None = None,
        *,
        altitude: float | None = None,
        below: Iterable[int] | None = None,
    ) -> Self:
        """Return a copy of a merge tree without its finer nodes.

        Parameters
        ----------
        n_regions : int, optional
            Make the cut of so many regions the new leaves.
        altitude : float, optional
            Make the cut at this altitude the new leaves.
        below : iterable of int, optional
            Drop all that is below these nodes.

        Returns
        -------
        Hierarchy
            Ids stay as they are. Your own nodes stay, and your own edges whose ends do.

        Raises
        ------
        OptionError
            Unless exactly one argument is given.
        HierarchyError
            If this is no merge tree, or lacks the cut or a node.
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
        return cast(Self, pruned(regions, tips))

    def subtree(self, node: int) -> Self:
        """Return a copy of a region and its descendants.

        Parameters
        ----------
        node : int
            The new root.

        Returns
        -------
        Hierarchy
            Other pixels have the label -1. Your own nodes stay, and your own edges whose ends do.

        Raises
        ------
        HierarchyError
            If the node is no region, or this is a pyramid, whose layers do not nest.
        """
        return cast(Self, subtree(Regions(self), node))

    def validate(self) -> None:
        """Check the whole graph, with all the attributes that a builder gives it.

        Raises
        ------
        HierarchyError
            If this is not a complete hierarchy. The message names the node or edge.
        """
        regions = Regions(self)
        for name in (*NODE_ATTRIBUTES, "altitude" if regions.structure == TREE else "level"):
            regions[name]
        for name in ("area", "perimeter", "border"):
            regions.nonnegative(name)
        edges = regions.adjacency
        for table, name in ((regions.inclusion, "weight"), (edges, "weight"), (edges, "boundary")):
            table.nonnegative(name)

    def __repr__(self) -> str:
        try:
            return summary_line(Regions(self))
        except HierarchyError as error:
            return f"<Hierarchy of {len(self)} nodes, invalid: {error}>"

    __str__ = __repr__

    def _repr_html_(self) -> str | None:
        try:
            return summary_html(Regions(self))
        except HierarchyError:
            return None  # the notebook then shows the repr, which names the cause
