"""The checked read of a whole hierarchy: its rows, their parents, and when each stands."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar, cast

import networkx as nx
import numpy as np

from saltree._internal.types import Bools, Ints
from saltree.errors import HierarchyError, StructureError
from saltree.graph.contents import read_contents
from saltree.graph.footprints import Footprints
from saltree.graph.reading import Table, read_bulk
from saltree.graph.schema import NODE_SHAPES, PYRAMID, STRUCTURES, TREE

T = TypeVar("T")


class Skeleton(Table):
    """The part of `Regions` that reads the graph, and refuses one that is no hierarchy."""

    def __init__(self, h: nx.Graph) -> None:
        self.graph = h
        self.structure, self.picture, self.labels = read_bulk(h)
        contents = read_contents(h, self.labels)
        self.nodes = nodes = contents.nodes
        super().__init__(contents.data, lambda row: f"node {nodes[row]}", NODE_SHAPES)
        self.inclusion, self.adjacency = contents.inclusion, contents.adjacency
        self.other_nodes, self.other_edges = contents.other_nodes, contents.other_edges
        self.parent = self._read_parents()
        n_children = np.bincount(self.inclusion.second, minlength=len(self))
        self.is_leaf: Bools = n_children == 0
        # A region stands in the partitions from step `birth` until just before step `death`.
        if self.structure == TREE:
            self._refuse(~self.is_leaf & (n_children != 2), "does not have two children")
            self.birth: Ints = np.where(self.is_leaf, -1, np.arange(len(self)))
            self.death: Ints = np.append(self.parent[:-1], len(self))
        else:
            self.birth = self._read_levels()
            self.death = self.birth + 1
            skips = (self.birth[self.parent] != self.death) & (self.parent >= 0)
            self._refuse(skips, "is not one level below its parent")
            if self.structure == PYRAMID:
                self.is_leaf = self.birth == self.birth.min()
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

    def _read_levels(self) -> Ints:
        levels = self.nonnegative("level")
        self._refuse((levels % 1 != 0) | (levels >= 2**31), "has a level that is no count")
        return levels.astype(np.int64)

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
        self._footprints = Footprints.of(self.picture, self.labels)
        self._footprints.check(
            self.labels.nodes.tolist(), list(map(self.data.__getitem__, rows.tolist()))
        )
        return rows

    def _check_adjacency(self) -> None:
        # Inner ids are the order of the merges, so this is also how their renaming shows.
        edges = self.adjacency
        together = self.stand_together(edges.first, edges.second)
        if not together.all():
            raise HierarchyError(
                f"adjacency {edges.describe(int(together.argmin()))} joins regions of no one "
                "partition; keep the ids of regions, and give your own edges another kind"
            )

    @property
    def has_leaf_edges_only(self) -> bool:
        """Whether the tree was built with ``adjacency="leaves"``."""
        return bool(self.graph.graph.get("adjacency") == "leaves")

    @cached_property
    def container(self) -> Ints:
        """Like `parent`, but only where the parent holds all of the child's pixels."""
        if self.structure != PYRAMID:
            return self.parent
        return np.where(self.is_leaf & (self.parent >= 0), len(self) - 1, -1)

    @cached_property
    def _parent_ids(self) -> dict[int, int]:
        """The parent of each node but the root, by id."""
        ids = self.nodes[:-1].tolist(), self.nodes[self.parent[:-1]].tolist()
        return dict(zip(*ids, strict=True))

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


def no_region(h: nx.Graph, node: Hashable) -> HierarchyError:
    return HierarchyError(
        f"node {node!r} is no region" if node in h else f"the graph has no node {node!r}"
    )
