"""One read of a hierarchy into arrays, checked, for kernels and array cues."""

from collections.abc import Callable, Hashable, Iterator
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any, TypeVar, cast

import networkx as nx
import numpy as np

from saltree._internal.types import Array, Bools, Floats, Ints
from saltree.errors import HierarchyError, StructureError
from saltree.graph.boundaries import Boundaries
from saltree.graph.contraction import boundaries_at_all_scales
from saltree.graph.pooling import Pooling, grid_shares, pool_pixels
from saltree.graph.reading import Table, read_bulk, read_contents
from saltree.graph.schema import PYRAMID, STRUCTURES, TREE, adjacency_edges
from saltree.graph.trees import gather_up, span_starts

if TYPE_CHECKING:
    from saltree.graph.hierarchy import Hierarchy

T = TypeVar("T")

_PAIRS_PER_BLOCK = 1 << 18


class Regions(Table):
    """All regions of a hierarchy as arrays, with a row for each node in ascending order of id.

    ``regions["area"]`` is a node attribute as a read-only array. Make a new `Regions` to see
    later edits of the graph.

    Attributes
    ----------
    graph : Hierarchy
        For networkx algorithms.
    nodes : ndarray of int
        The node id of each row. The root is the last.
    parent : ndarray of int
        The row of each row's parent, and -1 for the root.
    is_leaf : ndarray of bool
    inclusion, adjacency : Edges
        With the rows `first` and `second`, and attributes such as ``adjacency["boundary"]``.
    picture : Picture
        With `rgb` and `lab` at the working size, and the `grid` that links it to the input.

    Raises
    ------
    HierarchyError
        If the graph is not a hierarchy.
    """

    def __init__(self, h: nx.Graph) -> None:
        self.graph: Hierarchy = h
        self.structure, self.picture, self.labels = read_bulk(h)
        contents = read_contents(h, self.labels)
        nodes, data, self.inclusion, self.adjacency, self.other_nodes, self.other_edges = contents
        super().__init__(data, lambda row: f"node {nodes[row]}")
        self.nodes = nodes
        self.parent = self._read_parents()
        n_children = np.bincount(self.inclusion.second, minlength=len(self))
        self.is_leaf: Bools = n_children == 0
        # A region stands in the partitions from step `birth` until just before step `death`.
        if self.structure == TREE:
            self._refuse(~self.is_leaf & (n_children != 2), "does not have two children")
            self.birth: Ints = np.where(self.is_leaf, -1, np.arange(len(self)))
            self.death: Ints = np.append(self.parent[:-1], len(self))
        else:
            self.birth = self["level"].astype(np.int64)
            self.death = self.birth + 1
            skips = (self.birth[self.parent] != self.death) & (self.parent >= 0)
            self._refuse(skips, "is not one level below its parent")
            if self.structure == PYRAMID:
                self.is_leaf = self.birth == self.birth.min()
        self.labeled = self._read_labeled()
        for array in (nodes, self.birth, self.death, self.labeled):
            array.flags.writeable = False
        self._cache: dict[Hashable, Any] = {}

    @classmethod
    def of(cls, h: "nx.Graph | Regions") -> "Regions":
        """Read a graph, or pass on a read of its nodes and edges that several steps share."""
        if not isinstance(h, Regions):
            return cls(h)
        # An earlier step may have changed attributes, so all that came from them is dropped.
        for table in (h, h.inclusion, h.adjacency):
            table._columns.clear()
        h._cache.clear()
        for name in ("position", "neighbor_pairs"):
            vars(h).pop(name, None)
        return h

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
        return np.flatnonzero(expected)

    def require(self, step: str, *structures: str) -> None:
        """Raise an error that names `step`, unless the hierarchy has one of these structures."""
        if self.structure not in structures:
            needed = " or a ".join(STRUCTURES[structure] for structure in structures)
            raise StructureError(f"{step} needs a {needed}; this is a {STRUCTURES[self.structure]}")

    def row(self, node: int) -> int:
        """Return the row of a node id."""
        if node not in self.graph:
            raise HierarchyError(f"the graph has no node {node!r}")
        if node in self.other_nodes:
            raise HierarchyError(f"node {node!r} is no region")
        return int(self.nodes.searchsorted(node))

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute something once for all cues that share this read."""
        if key not in self._cache:
            self._cache[key] = compute()
        return cast(T, self._cache[key])

    @cached_property
    def position(self) -> Floats:
        """The centroids as (y, x), scaled so that the image spans 0-1 on both axes."""
        position = (self["centroid"] + 0.5) / self.picture.grid.shape
        position.flags.writeable = False
        return position

    def is_peer(self, of: Ints | int, other: Ints) -> Bools:
        """Tell whether the rows `other` stand in the partition in which the rows `of` appear."""
        step = self.birth[of]
        peer: Bools = (self.birth[other] <= step) & (step < self.death[other]) & (other != of)
        return peer

    def peer_pairs(self) -> Iterator[tuple[Ints, Ints]]:
        """Yield the rows (i, j) of every region i and each peer j, in blocks of bounded size."""
        rows = np.arange(len(self))
        size = max(1, _PAIRS_PER_BLOCK // len(self))
        for start in range(0, len(self), size):
            block = rows[start : start + size]
            steps = self.birth[block]
            near = rows[(self.birth <= steps.max()) & (steps.min() < self.death)]
            table = self.is_peer(block[:, None], near)
            yield block.repeat(table.sum(axis=1)), np.broadcast_to(near, table.shape)[table]

    def partitions(self) -> Iterator[tuple[Ints, Ints]]:
        """Yield the rows of a partition to fit statistics on, and the rows that these serve.

        The leaves serve a whole merge tree. Elsewhere each level serves itself.
        """
        if self.structure == TREE:
            yield np.flatnonzero(self.is_leaf), np.arange(len(self))
            return
        for level in np.unique(self.birth):
            rows = np.flatnonzero(self.birth == level)
            yield rows, rows

    @property
    def has_leaf_edges_only(self) -> bool:
        """Whether the tree was built with ``adjacency="leaves"``."""
        return bool(self.graph.graph.get("adjacency") == "leaves")

    def boundaries(self, chosen: Bools) -> Boundaries:
        """Return the adjacency edges among the chosen rows, with their ``boundary``."""
        edges = self.adjacency
        among = chosen[edges.first] & chosen[edges.second]
        return Boundaries(edges.first[among], edges.second[among], edges["boundary"][among])

    @cached_property
    def neighbor_pairs(self) -> tuple[Ints, Ints, Table]:
        """The rows (i, j) of every region i and each adjacent peer j, and each pair's edge.

        In a tree built with ``adjacency="leaves"``, inner nodes get the edges that they would
        have had, from those of their leaves. These have the default weight.
        """
        first, second, data = self.adjacency.first, self.adjacency.second, self.adjacency.data
        if self.has_leaf_edges_only:
            among = self.is_leaf[first] & self.is_leaf[second]
            leaves = self.boundaries(self.is_leaf)
            first, second, length = boundaries_at_all_scales(self.parent, leaves)
            new, lab = slice(len(leaves.first), None), self["lab"]
            gap = lab[first[new]] - lab[second[new]]
            made = adjacency_edges(first[new], second[new], length[new], gap)
            data = [*compress(data, among.tolist()), *(edge for _, _, edge in made)]
        i, j = np.append(first, second), np.append(second, first)
        peer = self.is_peer(i, j)
        i, j, data = i[peer], j[peer], list(compress(data * 2, peer.tolist()))
        return i, j, Table(data, lambda k: f"edge ({self.nodes[i[k]]}, {self.nodes[j[k]]})")

    @cached_property
    def container(self) -> Ints:
        """Like `parent`, but only where the parent holds all of the child's pixels."""
        if self.structure != PYRAMID:
            return self.parent
        return np.where(self.is_leaf & (self.parent >= 0), len(self) - 1, -1)

    def gather(self, by_label: Array, *, maximum: bool = False) -> Floats:
        """Turn sums or maxima for each label of the label images into those for each row."""
        values = np.full((len(self), *by_label.shape[1:]), -np.inf if maximum else 0.0)
        values[self.labeled] = by_label[self.labels.nodes]
        return gather_up(self.container, values, maximum=maximum, in_place=True)

    def pool(
        self,
        values: Array,
        how: Pooling = "mean",
        *,
        bins: int | Array = 16,
    ) -> Floats:
        """Pool per-pixel values onto every row. See `saltree.pool`."""
        return pool_pixels(values, how, bins, self.picture.grid, self.labels, self.gather)

    def pool_coarse(self, grid: Floats) -> Floats:
        """Return each row's mean of a coarse grid of vectors, as if enlarged bilinearly."""
        from scipy.sparse import csr_array

        shares = csr_array(grid_shares(self.labels, grid.shape[:2]))
        sums = self.gather(shares @ grid.reshape(shares.shape[1], -1))
        sums /= self.gather(self.labels.counts)[:, None]
        return sums

    def pixel_indices(self, row: int) -> Ints:
        """Return the flat indices of a region's pixels at the working size."""
        order, start, size = self._pixel_spans
        return order[start[row] : start[row] + size[row]]

    @cached_property
    def _pixel_spans(self) -> tuple[Ints, Ints, Ints]:
        size = self.gather(self.labels.counts).astype(np.int64)
        start = span_starts(self.container, size)
        layers = self.labels.layers
        keys = self.labels.table(start[self.labeled], outside=layers.size)[layers]
        return keys.argsort(axis=None, kind="stable") % layers[0].size, start, size

    def mask(self, row: int) -> Bools:
        """Return a region's mask at the size of the input."""
        mask = np.zeros(self.picture.grid.working_shape, bool)
        mask.flat[self.pixel_indices(row)] = True
        return self.picture.grid.enlarge(mask)
