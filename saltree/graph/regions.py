"""One read of a hierarchy into arrays, for kernels and array cues."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import compress
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import ArrayLike

from saltree._internal.types import Array, Floats, Ints
from saltree.errors import HierarchyError
from saltree.graph.adjacency import derived_edges
from saltree.graph.contents import Edges
from saltree.graph.cut import Cut
from saltree.graph.cuts import select_cut
from saltree.graph.pixels import RegionPixels
from saltree.graph.reading import Table, column_names
from saltree.graph.scaling import min_max
from saltree.graph.schema import TREE
from saltree.graph.trees import accumulate, gather_down, gather_up, lowest_above

_PAIRS_PER_BLOCK = 1 << 18


class Regions(RegionPixels):
    """All regions of a hierarchy as arrays, with a row for each in ascending order of id.

    ``regions["area"]`` is a node attribute as a read-only array. Make a new `Regions` to see
    later edits of the graph.

    Parameters
    ----------
    h : Hierarchy
        The graph to read.

    Attributes
    ----------
    graph : Hierarchy
        For networkx algorithms.
    nodes : ndarray of int
        The node id of each row. The root is the last.
    parent : ndarray of int
        The row of each row's parent, and -1 for the root.
    is_leaf : ndarray of bool
        Which rows are in the finest partition.
    birth, death : ndarray of int
        A row stands in the partitions from step `birth` until just before step `death`. In a merge
        tree they are its own row, or -1 for a leaf, and its parent's, or the number of rows for the
        root. Elsewhere they are its level and the next.
    data : list of dict
        The attributes of each row, as the graph holds them.
    inclusion, adjacency : Edges
        With the rows `first` and `second`, and attributes such as ``adjacency["boundary"]``.
    picture : WorkingPicture
        With `rgb` and `lab` at the working size, and `planes`, which is `lab` as 3 x h x w. Its
        `grid` has the `shape` of the input and the `working_shape`.
    labels : Labels
        Its `layers` hold the id of the leaf at each working pixel, or -1 outside a subtree. A
        pyramid has a layer for each level. Its `counts` are the pixels of each id, then of -1.
    other_nodes : dict
        The attributes of each node that is no region. These have no row.
    other_edges : list of (node, node, dict)
        The edges that are neither inclusion nor adjacency between regions.

    Raises
    ------
    HierarchyError
        If the graph is not a hierarchy.

    Examples
    --------
    >>> import numpy as np, saltree
    >>> h = saltree.from_merges(np.zeros((1, 4)), [[0, 1, 1, 2]], [[0, 1], [2, 3]])
    >>> regions = saltree.Regions(h)
    >>> regions["area"], regions.parent
    (array([1., 2., 1., 3., 4.]), array([ 3,  3,  4,  4, -1]))
    >>> regions.over_descendants(regions.is_leaf)
    array([1., 1., 1., 2., 3.])
    """

    @classmethod
    def of(cls, h: nx.Graph | Regions) -> Regions:
        """Read a graph, or pass on a read of its nodes and edges that several steps share.

        Parameters
        ----------
        h : Hierarchy or Regions
            A `Regions` forgets the attributes that it has read, since a step may have changed them.

        Returns
        -------
        Regions
            A new read, or the one given.
        """
        if not isinstance(h, Regions):
            return cls(h)
        for table in (h, h.inclusion, h.adjacency):
            table._columns.clear()
        h._cache.clear()
        return h

    @property
    def position(self) -> Floats:
        """The centroids as (y, x), scaled so that the image spans 0-1 on both axes."""
        position = self.cached(
            (Regions, "position"), lambda: self.picture.position(self["centroid"])
        )
        position.flags.writeable = False
        return position

    def peer_pairs(self) -> Iterator[tuple[Ints, Ints]]:
        """Yield every region with each of its peers, in blocks of bounded size.

        Yields
        ------
        i, j : ndarray of int
            The rows of the regions, and those of their peers.
        """
        rows = np.arange(len(self))
        size = max(1, _PAIRS_PER_BLOCK // len(self))
        for start in range(0, len(self), size):
            block = rows[start : start + size]
            steps = self.birth[block]
            near = rows[(self.birth <= steps.max()) & (steps.min() < self.death)]
            table = self.is_peer(block[:, None], near)
            yield block.repeat(table.sum(axis=1)), np.broadcast_to(near, table.shape)[table]

    @property
    def neighbor_pairs(self) -> tuple[Ints, Ints, Table]:
        """The rows (i, j) of every region i and each adjacent peer j, and each pair's edge.

        In a tree built with ``adjacency="leaves"``, inner nodes get the edges that they would
        have had, from those of their leaves. These have the default weight.
        """

        def pair_up() -> tuple[Ints, Ints, Table]:
            stored, derived = self.adjacency, derived_edges(self, np.ones(len(self), bool))
            i = np.concatenate([stored.first, derived.first, stored.second, derived.second])
            j = np.roll(i, len(i) // 2)
            peer = self.is_peer(i, j)
            data = list(compress((stored.data + derived.data) * 2, peer.tolist()))
            i, j = i[peer], j[peer]
            return i, j, Edges(self.nodes, i, j, data)

        return self.cached((Regions, "neighbor_pairs"), pair_up)

    def partitions(self) -> Iterator[tuple[Ints, Ints]]:
        """Yield the partitions to fit statistics on.

        The leaves serve a whole merge tree. Elsewhere each level serves itself.

        Yields
        ------
        members, served : ndarray of int
            The rows of a partition, and the rows that its statistics serve.
        """
        if self.structure == TREE:
            yield np.flatnonzero(self.is_leaf), np.arange(len(self))
            return
        for level in np.unique(self.birth):
            rows = np.flatnonzero(self.birth == level)
            yield rows, rows

    def cut(
        self,
        n_regions: int | None = None,
        *,
        altitude: float | None = None,
        level: int | None = None,
    ) -> Cut:
        """Return one partition as arrays.

        Parameters
        ----------
        n_regions, altitude, level : optional
            Exactly one of them, as in `Hierarchy.cut`.

        Returns
        -------
        Cut
            Its rows, their boundaries and label image, and the way from them to all other rows.
        """
        return Cut(self, select_cut(self, n_regions, altitude, level))

    def over_descendants(self, values: ArrayLike, how: str = "sum") -> Floats:
        """Combine values over each region and all those below it.

        Parameters
        ----------
        values : array
            A number or vector for each row.
        how : {"sum", "mean", "min", "max"}
            Every node counts once, whatever its area.

        Returns
        -------
        ndarray
            A number or vector for each row.
        """
        return accumulate(gather_up, self.parent, self._by_row(values), how)

    def over_ancestors(self, values: ArrayLike, how: str = "sum") -> Floats:
        """Combine values over each region and all those above it.

        Parameters
        ----------
        values : array
            A number or vector for each row. The root of a stack or pyramid belongs to no level,
            and counts only for itself.
        how : {"sum", "mean", "min", "max"}
            Every node counts once, whatever its area.

        Returns
        -------
        ndarray
            A number or vector for each row.
        """
        parent = self.parent
        if self.structure != TREE:
            parent = np.where(parent == len(self) - 1, -1, parent)
        return accumulate(gather_down, parent, self._by_row(values), how)

    def lowest_ancestor(self, where: ArrayLike) -> Ints:
        """Find the first region that meets a condition, from each region upward.

        Parameters
        ----------
        where : array of bool
            Which rows meet it.

        Returns
        -------
        ndarray of int
            For each row: itself, the row of an ancestor, or the root's if none meets it.
        """
        return lowest_above(self.parent, np.array(self._by_row(where).reshape(len(self)), bool))

    def rescale(self, values: ArrayLike, among: ArrayLike | None = None) -> Floats:
        """Scale each column of values so that it spans 0-1.

        Parameters
        ----------
        values : array
            A number or vector for each row.
        among : array of int or of bool, optional
            The rows that set the range. Others may then fall outside it. The default is all.

        Returns
        -------
        ndarray
            Of the same shape. A column that varies only by rounding gives 0.
        """
        given = self._by_row(values)
        given = given if given.dtype.kind == "f" else given.astype(np.float64)
        return min_max(given, given if among is None else given[np.asarray(self._in_order(among))])

    @staticmethod
    def column_names(name: str, values: Floats) -> list[str]:
        """Name the columns of some values, as tables and exports do.

        Parameters
        ----------
        name : str
            The name of the attribute or cue.
        values : ndarray
            A number or vector for each row.

        Returns
        -------
        list of str
            The name itself for numbers, and ``name[0]``, ``name[1]`` and so on for vectors.
        """
        return column_names(name, values)

    def write(self, name: str, values: Array) -> None:
        super().write(name, np.asarray(self._in_order(values)))

    def _in_order(self, values: Any) -> Any:
        """Match a pandas Series or frame by node, as every other step does."""
        if not hasattr(values, "iloc"):
            return values
        if not (values.index.is_unique and np.isin(self.nodes, values.index).all()):
            raise HierarchyError("the index must name each region once")
        return values.loc[self.nodes]

    def _by_row(self, values: ArrayLike) -> Array:
        """Check what the kernels rely on, since they do not check their indices."""
        array = np.asarray(self._in_order(values))
        if array.shape[:1] != (len(self),) or array.dtype.kind not in "biuf":
            raise HierarchyError(
                f"expected numbers for each of {len(self)} regions; "
                f"got {array.dtype} of shape {array.shape}"
            )
        return array
