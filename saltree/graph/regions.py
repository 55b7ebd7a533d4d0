"""One checked read of a hierarchy into arrays."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property
from itertools import compress
from typing import Any, TypeVar, cast

import networkx as nx
import numpy as np
from numpy.typing import ArrayLike

from saltree._internal.jit import frozen
from saltree._internal.options import check_choice
from saltree._internal.types import Array, Bools, Floats, Ints
from saltree.errors import HierarchyError, OptionError, StructureError
from saltree.graph.adjacency import derived_edges
from saltree.graph.arrays.statistics import (
    Pooling,
    checked_pixels,
    grid_sums,
    min_max,
    pool_pixels,
    resized,
)
from saltree.graph.arrays.trees import (
    accumulate,
    common_ancestors,
    gather_down,
    gather_up,
    lowest_above,
    span_starts,
)
from saltree.graph.cut import Cut, select_cut
from saltree.graph.schema import EXPECTED_IOU, NODE_SHAPES, PYRAMID, SALIENCY, STRUCTURES, TREE
from saltree.graph.storage import no_region, read_bulk, read_contents
from saltree.graph.table import Edges, Table, column_names, subtable
from saltree.image.masks import LabelImage

T = TypeVar("T")


_PAIRS_PER_BLOCK = 1 << 18


class Regions(Table):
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
        Its `layers` are label images, with the id of the leaf at each working pixel, or -1 outside
        a subtree. A pyramid has one for each level. Its `counts` are the pixels of each id, then
        of -1. Its `runs` are the id, row, first column and end of each run of one id, as 4 x n.
    describe : callable
        Names the node of a row, for a message.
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

    def __init__(self, h: nx.Graph) -> None:
        self.graph = h
        self.structure, self.picture, self.labels = read_bulk(h)
        contents = read_contents(h, self.structure, self.labels)
        self.nodes = nodes = contents.nodes
        super().__init__(contents.data, lambda row: f"node {nodes[row]}", NODE_SHAPES)
        self.inclusion, self.adjacency = contents.inclusion, contents.adjacency
        self.other_nodes, self.other_edges = contents.other_nodes, contents.other_edges
        self.parent = self._read_parents()
        self.is_leaf, self.birth, self.death = self._read_steps()
        self.labeled = self._read_labeled()
        self._check_adjacency()
        for array in (nodes, self.birth, self.death, self.labeled):
            array.flags.writeable = False
        self._cache: dict[Hashable, Any] = {}

    def _refuse(self, wrong: Bools, cause: str) -> None:
        if wrong.any():
            node = self.nodes[wrong.argmax()]
            raise HierarchyError(f"not a {STRUCTURES[self.structure]}: node {node} {cause}")

    def _read_parents(self) -> Ints:
        n_parents = np.bincount(self.inclusion.first, minlength=len(self))
        self._refuse(n_parents > 1, "has more than one parent")
        self._refuse(n_parents[:-1] == 0, "has no parent, so there is more than one root")
        parent = np.full(len(self), -1)
        parent[self.inclusion.first] = self.inclusion.second
        return parent

    def _read_steps(self) -> tuple[Bools, Ints, Ints]:
        """Return which rows are leaves, and the steps of each row's birth and death."""
        n_children = np.bincount(self.inclusion.second, minlength=len(self))
        is_leaf = n_children == 0
        if self.structure == TREE:
            self._refuse(~is_leaf & (n_children != 2), "does not have two children")
            birth = np.where(is_leaf, -1, np.arange(len(self)))
            return is_leaf, birth, np.append(self.parent[:-1], len(self))
        levels = self.nonnegative("level")
        self._refuse((levels % 1 != 0) | (levels >= 2**31), "has a level that is no count")
        birth = levels.astype(np.int64)
        self._refuse(birth[self.parent[:-1]] != birth[:-1] + 1, "is not one level below its parent")
        return birth == birth.min() if self.structure == PYRAMID else is_leaf, birth, birth + 1

    def _read_labeled(self) -> Ints:
        """Return the rows of the nodes that the label images name."""
        expected = self.is_leaf | ((self.structure == PYRAMID) & (self.parent >= 0))
        if not np.array_equal(self.nodes[expected], self.labels.nodes):
            self._refuse(expected & ~np.isin(self.nodes, self.labels.nodes), "has no pixels")
            lost = np.setdiff1d(self.labels.nodes, self.nodes[expected])[0]
            raise HierarchyError(
                f"not a {STRUCTURES[self.structure]}: the pixels of node {lost} are in no leaf; "
                "use prune or subtree to take a part"
            )
        rows = np.flatnonzero(expected)
        footprints = self.labels.footprints(self.picture)
        footprints.check(self.labels.nodes.tolist(), subtable(self, rows).data)
        return rows

    def _check_adjacency(self) -> None:
        # The ids of merges are their order, so this also refuses merges that were renamed.
        edges = self.adjacency
        together = self.stand_together(edges.first, edges.second)
        if not together.all():
            raise HierarchyError(
                f"adjacency {edges.describe(int(together.argmin()))} joins regions of no one "
                "partition; keep the ids of regions, and give your own edges another kind"
            )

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

    def require(self, step: str, *structures: str) -> None:
        """Refuse a hierarchy that has none of these structures.

        Parameters
        ----------
        step : str
            What needs them, for the message.
        *structures : {"tree", "stack", "pyramid"}
            Those that will do.

        Raises
        ------
        StructureError
            If the hierarchy has another.
        """
        if self.structure not in structures:
            needed = " or a ".join(STRUCTURES[structure] for structure in structures)
            raise StructureError(f"{step} needs a {needed}; this is a {STRUCTURES[self.structure]}")

    def row(self, node: Hashable) -> int:
        """Return the row of a region.

        Parameters
        ----------
        node : int
            The region's id.

        Returns
        -------
        int
            Its place in the arrays.

        Raises
        ------
        HierarchyError
            If the graph lacks the node, or the node is no region.
        """
        if node not in self.graph or node in self.other_nodes:
            raise no_region(self.graph, node)
        return int(self.nodes.searchsorted(cast(int, node)))

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute something once for all cues that share this read.

        Parameters
        ----------
        key : hashable
            A name that no other cue uses for anything else.
        compute : callable
            Called without arguments, the first time only.

        Returns
        -------
        object
            What `compute` gave.
        """
        if key not in self._cache:
            self._cache[key] = compute()
        return cast(T, self._cache[key])

    def write(self, name: str, values: Array) -> None:
        super().write(name, np.asarray(self._in_order(values)))
        if name == SALIENCY:
            self.graph.graph.pop(EXPECTED_IOU, None)

    @property
    def position(self) -> Floats:
        """The centroids as (y, x), scaled so that the image spans 0-1 on both axes."""
        shape = self.picture.grid.shape
        return self.cached((Regions, "position"), lambda: frozen((self["centroid"] + 0.5) / shape))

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

    # Along the tree

    @cached_property
    def container(self) -> Ints:
        """Like `parent`, but only where the parent holds all of the child's pixels."""
        if self.structure != PYRAMID:
            return self.parent
        return np.where(self.is_leaf & (self.parent >= 0), len(self) - 1, -1)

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

    def common_ancestor(self, first: Ints | int, second: Ints | int) -> Ints:
        """Find the lowest region that is at or above both regions of a pair.

        Parameters
        ----------
        first, second : int or ndarray of int
            The rows of the pairs. The two broadcast together.

        Returns
        -------
        ndarray of int
            A row for each pair. For an adjacency edge, it is the merge that closes that boundary.
        """
        pairs = np.arange(len(self))[np.array(np.broadcast_arrays(first, second))]
        return common_ancestors(self.parent, *pairs.reshape(2, -1)).reshape(pairs.shape[1:])

    # Within partitions

    @property
    def has_leaf_edges_only(self) -> bool:
        """Whether the tree was built with ``adjacency="leaves"``."""
        return bool(self.graph.graph.get("adjacency") == "leaves")

    def is_peer(self, of: Ints | int, other: Ints) -> Bools:
        """Tell whether regions stand in the partition in which others first appear.

        Parameters
        ----------
        of : int or ndarray of int
            The rows that name the partitions.
        other : ndarray of int
            The rows to look for. The two broadcast together.

        Returns
        -------
        ndarray of bool
            A region is not its own peer.
        """
        step = self.birth[of]
        peer: Bools = (self.birth[other] <= step) & (step < self.death[other]) & (other != of)
        return peer

    def stand_together(self, first: Ints, second: Ints) -> Bools:
        """Tell whether some partition holds both regions of a pair.

        Parameters
        ----------
        first, second : ndarray of int
            The rows of the pairs.

        Returns
        -------
        ndarray of bool
            One answer for each pair.
        """
        birth, death = self.birth, self.death
        together: Bools = (birth[first] < death[second]) & (birth[second] < death[first])
        return together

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
    def neighbor_pairs(self) -> tuple[Ints, Ints, Edges]:
        """The rows (i, j) of every region i and each adjacent peer j, and each pair's edge.

        In a tree built with ``adjacency="leaves"``, inner nodes get the edges that they would
        have had, from those of their leaves. These have the default weight.
        """

        def pair_up() -> tuple[Ints, Ints, Edges]:
            stored, derived = self.adjacency, derived_edges(self, np.ones(len(self), bool))
            i = np.concatenate([stored.first, derived.first, stored.second, derived.second])
            j = np.roll(i, len(i) // 2)
            peer = self.is_peer(i, j)
            data = list(compress((stored.data + derived.data) * 2, peer.tolist()))
            i, j = i[peer], j[peer]
            return i, j, Edges(self.nodes, i, j, data, self.structure)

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
        nodes: Iterable[int] | None = None,
    ) -> Cut:
        """Return one partition as arrays.

        Parameters
        ----------
        n_regions, altitude, level, nodes : optional
            Exactly one of them, as in `Hierarchy.cut`.

        Returns
        -------
        Cut
            Its rows, their boundaries and label image, and the way from them to all other rows.
        """
        return Cut(self, select_cut(self, n_regions, altitude, level, nodes))

    # Pixels

    def gather(self, by_label: Array, *, maximum: bool = False) -> Floats:
        """Turn sums or maxima for each label of the label images into those for each row.

        Parameters
        ----------
        by_label : ndarray
            A number or vector at each id that the label images hold.
        maximum : bool
            Take the maximum over a region's labels, and not their sum.

        Returns
        -------
        ndarray
            A number or vector for each row.
        """
        values = np.full((len(self), *by_label.shape[1:]), -np.inf if maximum else 0.0)
        values[self.labeled] = by_label[self.labels.nodes]
        return gather_up(self.container, values, maximum=maximum, in_place=True)

    def pool(
        self, values: Array, how: Pooling = "mean", *, bins: int | Array = 16, resize: bool = False
    ) -> Floats:
        """Pool per-pixel values onto every row.

        Parameters
        ----------
        values : ndarray, H x W or H x W x C
            At the size of the input or at the working size.
        how : {"mean", "variance", "min", "max", "histogram", "majority"}
            As in `saltree.pool`.
        bins : int or array
            The number of histogram bins, or their edges.
        resize : bool
            Take values of any size, and stretch them over the image bilinearly.

        Returns
        -------
        ndarray
            A number or vector for each row.

        Raises
        ------
        ImageError
            If the values have another size, or are not all finite numbers.
        """
        grid = self.picture.grid
        if how == "majority":
            values = LabelImage.read(values).values
            if resize:
                raise OptionError("resize=True would blend labels; give them at the picture's size")
        values = resized(np.asarray(values), grid.working_shape) if resize else values
        return pool_pixels(checked_pixels(values, grid), how, bins, grid, self.labels, self.gather)

    def pool_layer(self, name: str, how: Pooling = "mean", *, channel: int | None = None) -> Floats:
        """Pool one of the picture's named layers onto every row, over its known pixels.

        Parameters
        ----------
        name : str
            The layer.
        how : {"mean", "variance", "min", "max"}
            As in `saltree.pool`.
        channel : int, optional
            Take this channel alone.

        Returns
        -------
        ndarray
            A number or vector for each row, and NaN where no pixel is known.

        Raises
        ------
        ImageError
            If the picture lacks the layer or the channel.
        """
        check_choice("how", how, ("mean", "variance", "min", "max"))
        values = self.picture.layer(name, channel)
        return pool_pixels(values, how, 1, self.picture.grid, self.labels, self.gather)

    def pool_coarse(self, grid: Floats) -> Floats:
        """Return each row's mean of a coarse grid of vectors, as if enlarged bilinearly.

        Parameters
        ----------
        grid : ndarray, h x w x C
            Such as a network's features. It is never enlarged, so C can be large.

        Returns
        -------
        ndarray
            A vector for each row.
        """
        sums = self.gather(grid_sums(self.labels, grid))
        sums /= self.gather(self.labels.counts)[:, None]
        return sums

    def pixel_indices(self, row: int) -> Ints:
        """Return a region's pixels at the working size.

        Parameters
        ----------
        row : int
            The region's row.

        Returns
        -------
        ndarray of int
            Indices into a flattened working-size image.
        """
        return self.labels.pixel_indices(self._labels_in(row))

    def mask(self, row: int) -> Bools:
        """Return a region's pixels in the input.

        Parameters
        ----------
        row : int
            The region's row.

        Returns
        -------
        ndarray of bool, H x W
            True inside the region.
        """
        return self.labels.mask(self._labels_in(row), self.picture.grid)

    def _labels_in(self, row: int) -> Ints:
        ids, start, size = self._label_spans
        return np.sort(ids[start[row] : start[row] + size[row]])

    @cached_property
    def _label_spans(self) -> tuple[Ints, Ints, Ints]:
        """The labels in an order in which each region's lie together, and each row's span."""
        size = self.gather(np.ones_like(self.labels.counts)).astype(np.int64)
        start = span_starts(self.container, size)
        return self.labels.nodes[start[self.labeled].argsort()], start, size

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
