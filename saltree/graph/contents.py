"""Sorting a graph into its regions, their two kinds of edge, and what its user has added."""

from collections.abc import Hashable, Iterable
from itertools import chain, compress, repeat
from numbers import Integral
from operator import methodcaller
from typing import Any, NamedTuple, Self

import networkx as nx
import numpy as np

from saltree._internal.types import Array, Bools, Ints
from saltree.errors import HierarchyError
from saltree.graph.raster import Labels
from saltree.graph.reading import Table
from saltree.graph.schema import ADJACENCY, EDGE_SHAPES, INCLUSION


class Edges(Table):
    """The edges of one kind.

    Attributes
    ----------
    first, second : ndarray of int
        The rows of each edge's nodes, with `first` < `second`: child and parent, for inclusion.
    """

    def __init__(self, nodes: Ints, first: Ints, second: Ints, data: list[dict[str, Any]]) -> None:
        self._nodes, self.first, self.second = nodes, first, second
        super().__init__(
            data, lambda k: f"edge ({nodes[first[k]]}, {nodes[second[k]]})", EDGE_SHAPES
        )

    def among(self, chosen: Bools) -> Self:
        """Return the edges whose rows are both chosen."""
        kept = np.flatnonzero(chosen[self.first] & chosen[self.second])
        data = list(map(self.data.__getitem__, kept.tolist()))
        return type(self)(self._nodes, self.first[kept], self.second[kept], data)


def is_region_id(node: object) -> bool:
    return isinstance(node, Integral) and 0 <= int(node) < 2**31


def bad_region_id(node: object) -> HierarchyError:
    return HierarchyError(
        f"node {node!r} has an inclusion edge, which only regions have, and their ids are "
        "integers from 0 to 2**31 - 1; give your own edges another kind"
    )


class Contents(NamedTuple):
    """A graph sorted into its regions with their two kinds of edge, and the user's additions."""

    nodes: Ints
    data: list[dict[str, Any]]
    inclusion: Edges
    adjacency: Edges
    other_nodes: dict[Hashable, dict[str, Any]]
    other_edges: list[tuple[Hashable, Hashable, dict[str, Any]]]


def read_contents(h: nx.Graph, labels: Labels) -> Contents:
    """Read a graph. Its regions are the nodes that an inclusion edge or a label image names."""
    neighborhoods = dict(h.adjacency())
    names = list(neighborhoods)
    place = dict(zip(names, range(len(names)), strict=True))
    u, v, data = read_edges(list(neighborhoods.values()), place)
    kinds = np.fromiter(map(dict.get, data.tolist(), repeat("kind")), object, len(data))
    is_adjacency = kinds == ADJACENCY
    rest = np.flatnonzero(~is_adjacency)
    inclusion = rest[kinds[rest] == INCLUSION]

    is_region = np.zeros(len(names) + 1, bool)  # the last entry serves labels without a node
    is_region[u[inclusion]] = is_region[v[inclusion]] = True
    is_region[list(map(place.get, labels.nodes.tolist(), repeat(-1)))] = True
    places = np.flatnonzero(is_region[:-1])
    nodes = _region_ids(list(compress(names, is_region.tolist())))
    order = nodes.argsort(kind="stable")
    nodes, row = nodes[order], np.full(len(names), -1)
    row[places[order]] = np.arange(len(nodes))

    of_u, of_v = row[u], row[v]
    first, second = np.minimum(of_u, of_v), np.maximum(of_u, of_v)
    is_own = is_adjacency & (first >= 0)
    adjacency = np.flatnonzero(is_own)
    is_own[inclusion] = True
    if (loops := is_own & (u == v)).any():
        edge = loops.argmax()
        raise HierarchyError(f"node {names[u[edge]]} has an {kinds[edge]} edge to itself")
    attributes = h._node
    return Contents(
        nodes,
        list(map(attributes.__getitem__, nodes.tolist())),
        Edges(nodes, first[inclusion], second[inclusion], data[inclusion].tolist()),
        Edges(nodes, first[adjacency], second[adjacency], data[adjacency].tolist()),
        {names[k]: attributes[names[k]] for k in np.flatnonzero(row < 0).tolist()},
        [(names[u[k]], names[v[k]], data[k]) for k in np.flatnonzero(~is_own).tolist()],
    )


def read_edges(neighborhoods: list[Any], place: dict[Hashable, int]) -> tuple[Ints, Ints, Array]:
    """Return each edge once: the places of its two nodes, and its attribute dict."""
    # Every step pays for this, so the loops over edges are left to C.
    u = np.arange(len(place)).repeat(list(map(len, neighborhoods)))
    ends: Iterable[Any] = chain.from_iterable(neighborhoods)
    if list(place) != list(place.values()):  # as built, each node's name is its place
        ends = map(place.__getitem__, ends)
    v = np.fromiter(ends, np.int64, len(u))
    both_ways = chain.from_iterable(map(methodcaller("values"), neighborhoods))
    once = np.flatnonzero(is_first := u <= v)
    return u[once], v[once], np.fromiter(compress(both_ways, is_first.tobytes()), object, len(once))


def _region_ids(names: list[Any]) -> Ints:
    if not names:
        raise HierarchyError("the graph has no regions")
    if set(map(type, names)) != {int} or min(names) < 0 or max(names) >= 2**31:
        for name in names:
            if not is_region_id(name):
                raise bad_region_id(name)
    return np.array(names, np.int64)
