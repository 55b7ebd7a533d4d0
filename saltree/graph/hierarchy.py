"""The graph of regions."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from html import escape
from numbers import Integral
from typing import Any, Self, cast

import networkx as nx
import numpy as np

from saltree._internal.options import check_count
from saltree._internal.types import Bools, Ints
from saltree.errors import HierarchyError, OptionError
from saltree.graph.arrays.labels import OUTSIDE
from saltree.graph.arrays.partition import Cracks
from saltree.graph.cut import flag_nodes, select_cut
from saltree.graph.derived import (
    cut_graph,
    filtered,
    geometric_counts,
    level_graph,
    pruned,
    reordered,
    subtree,
)
from saltree.graph.region import Lookup, Region
from saltree.graph.regions import Regions
from saltree.graph.schema import EDGE_KINDS, NODE_ATTRIBUTES, STRUCTURES, TREE
from saltree.graph.storage import put_copy, read_bulk
from saltree.graph.tree_view import tree_view
from saltree.graph.values import NodeValues
from saltree.image import Grid
from saltree.image.working import WorkingPicture
from saltree.image.write import data_uri


class Hierarchy(nx.Graph):  # type: ignore[misc]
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

    Notes
    -----
    ``graph["picture"]`` and ``graph["labels"]`` are read-only, and copies share them. As in any
    networkx copy, so is an array in an attribute: assign a new one, and do not change it in place.
    ``graph["builder"]`` records the builder with its options, if those are plain values and the
    graph is not a derived one.

    Where a derived graph needs an adjacency edge that its source never had, that edge gets the
    default weight, and takes the place of any edge of your own. An adjacency edge between regions
    that never stand in one partition is refused. So is a renamed leaf, which is known by its
    ``area``, ``centroid`` and ``bbox``.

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
        lookup.check(lookup.footprints.true)
        return lookup.picture.grid.enlarge(lookup.labels.layers[0])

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
        return Lookup(self).region(node)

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
        nodes: Iterable[int] | None = None,
    ) -> nx.Graph:
        """Return one partition as a plain region adjacency graph.

        Parameters
        ----------
        n_regions : int, optional
            Stop merging when exactly so many regions are left.
        altitude : float, optional
            In a merge tree, take the largest regions in which no merge has a higher ``altitude``.
        level : int, optional
            In a stack or pyramid, take this level. The finest is 0.
        nodes : iterable of int, optional
            In a merge tree or stack, take these regions, of any scales.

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
            If the tree has fewer leaves, the nodes do not cover the picture exactly once, or the
            argument is one for another structure.
        """
        regions = Regions(self)
        return cut_graph(regions, select_cut(regions, n_regions, altitude, level, nodes))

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
        if below is not None:
            return cast(Self, pruned(regions, flag_nodes(regions, below)))
        return cast(Self, pruned(regions, select_cut(regions, n_regions, altitude)))

    def filter(self, keep: NodeValues) -> Self:
        """Return a merge tree of the same picture, without the regions that are not kept.

        A region that goes takes its parts with it. Its pixels join that leaf of its sibling to
        which it has the adjacency edge of highest ``weight``, and the grown sibling takes the
        place of their parent. If both children go, the parent becomes a leaf.

        Parameters
        ----------
        keep : str, dict, array, tensor, cue or function of one Region
            True or False for each region. The root's value does not count.

        Returns
        -------
        Hierarchy
            Ids stay as they are. What saltree has measured on pixels is measured anew for the
            regions that grew, and for their edges. Other attributes, scores included, stay as they
            were. Your own nodes stay, and your own edges whose ends do.

        Raises
        ------
        HierarchyError
            If this is no merge tree, or a region has no value or another one.

        Notes
        -----
        If a region does not touch its sibling, it joins the sibling's leaf of highest id. A leaf
        that grew loses its ``label``. An adjacency edge that you removed stays away. The records of
        the builder and of the fusion go, since neither gave this tree.

        Examples
        --------
        >>> import saltree
        >>> h = saltree.bpt(saltree.demo_photo(), 300).filter(lambda region: region.area >= 2000)
        >>> min(area for _, area in h.nodes(data="area")) >= 2000
        True
        """
        return cast(Self, filtered(Regions(self), keep))

    def reorder(self, values: NodeValues) -> Self:
        """Return a merge tree of the same regions, which merge in the order of these values.

        Each value is first raised to the highest one below it, and then is the region's
        ``altitude``. Merges that tie keep their order.

        Parameters
        ----------
        values : str, dict, array, tensor, cue or function of one Region
            A number for each region. A leaf may have none, and then gets the altitude 0.

        Returns
        -------
        Hierarchy
            Leaves keep their ids, and merges are numbered on from there in their new order. Each
            region copies its ``source`` node. Your own nodes and edges stay.

        Raises
        ------
        HierarchyError
            If this is no merge tree, or a merge has no finite value.

        Examples
        --------
        >>> import saltree
        >>> h = saltree.bpt(saltree.demo_photo(), 300).reorder("area")
        >>> max(area for _, area in h.cut(altitude=50_000).nodes(data="area")) <= 50_000
        True
        """
        return cast(Self, reordered(Regions(self), values))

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
            If the node is no region, or this is a pyramid, whose levels do not nest.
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

    # networkx's own methods, where a hierarchy needs them to differ

    def to_undirected_class(self) -> type[Self]:
        return type(self)

    def copy(self, as_view: bool = False) -> Self:
        """Return a copy as networkx does, whose attribute dicts are its own."""
        if as_view:
            return cast(Self, super().copy(as_view=True))
        graph = type(self)()
        graph.graph.update(self.graph)
        put_copy(graph, self, {node: node for node in self})
        return graph

    def add_edge(self, u_of_edge: Hashable, v_of_edge: Hashable, **attr: Any) -> None:
        """Add an edge as networkx does, but never in place of an inclusion or adjacency edge."""
        self._protect(u_of_edge, v_of_edge, attr)
        super().add_edge(u_of_edge, v_of_edge, **attr)

    def add_edges_from(self, ebunch_to_add: Iterable[Any], **attr: Any) -> None:
        """Add edges as networkx does, but never in place of inclusion or adjacency edges."""

        def checked() -> Iterator[Any]:
            neighborhoods = self._adj
            for edge in ebunch_to_add:
                ends = edge if type(edge) is tuple else tuple(edge)
                if len(ends) in (2, 3) and ends[1] in neighborhoods.get(ends[0], ()):
                    self._protect(ends[0], ends[1], attr | dict(*ends[2:]))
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

    def __repr__(self) -> str:
        try:
            return _summary_line(Regions(self))
        except HierarchyError as error:
            return f"<Hierarchy of {len(self)} nodes, invalid: {error}>"

    __str__ = __repr__

    def _repr_html_(self) -> str | None:
        try:
            return _summary_html(Regions(self))
        except HierarchyError:
            return None  # the notebook then shows the repr, which names the cause


_MOST_ROWS = 40


def _summary_line(regions: Regions) -> str:
    """Return the structure, the size of the image, and the numbers of nodes and edges."""
    height, width = regions.picture.grid.shape
    others = {"other nodes": regions.other_nodes, "other edges": regions.other_edges}
    added = "".join(f"; {noun}: {len(each)}" for noun, each in others.items() if each)
    return (
        f"<Hierarchy: {STRUCTURES[regions.structure]} of a {width} x {height} image; "
        f"{len(regions)} nodes, {regions.is_leaf.sum()} leaves, "
        f"{len(regions.adjacency)} adjacency edges{added}>"
    )


def _summary_html(regions: Regions) -> str:
    """Return the image with its leaves outlined, beside the range of each node attribute."""
    grid = Grid.fit(regions.picture.grid.working_shape, 260)
    thumbnail = grid.shrink(regions.picture.rgb)
    labels = np.array(grid.sample(regions.labels.layers[0]))
    thumbnail.reshape(-1, 3)[Cracks.find(labels, grid).before] = (255, 255, 0)

    numeric = set(regions.numeric_attributes())
    rows = []
    for name in regions.attributes()[:_MOST_ROWS]:
        count = sum(name in data for data in regions.data)
        span = f"{regions[name].min():.4g} to {regions[name].max():.4g}" if name in numeric else ""
        rows.append(f"<tr><td>{escape(str(name))}</td><td>{count}</td><td>{span}</td></tr>")
    return (
        f"<div><p><code>{escape(_summary_line(regions))}</code></p>"
        '<div style="display: flex; gap: 1em; align-items: start">'
        f'<img src="{data_uri(thumbnail)}" alt="The leaves">'
        f"<table><tr><th>attribute</th><th>nodes</th><th>range</th></tr>{''.join(rows)}</table>"
        "</div></div>"
    )
