"""Reads and writes of a whole graph, straight from and to networkx's dicts."""

import struct
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from functools import partial, reduce
from itertools import chain, compress, repeat
from numbers import Integral
from operator import iadd, methodcaller
from typing import Any, NamedTuple, Self

import networkx as nx
import numpy as np

from saltree._internal.types import Array, Bools, Floats, Ints
from saltree.errors import HierarchyError
from saltree.graph.arrays.labels import Labels
from saltree.graph.schema import ADJACENCY, CONTOUR, EDGE_SHAPES, INCLUSION, PYRAMID
from saltree.graph.table import Table

_BLOCK = 512


class Edges(Table):
    """The edges of one kind.

    Attributes
    ----------
    first, second : ndarray of int
        The rows of each edge's nodes, with `first` < `second`: child and parent, for inclusion.
    """

    def __init__(
        self,
        nodes: Ints,
        first: Ints,
        second: Ints,
        data: list[dict[str, Any]] | Callable[[], list[dict[str, Any]]],
        weights: Floats | None = None,
    ) -> None:
        self._nodes, self.first, self.second = nodes, first, second
        super().__init__(
            data, lambda k: f"edge ({nodes[first[k]]}, {nodes[second[k]]})", EDGE_SHAPES
        )
        if weights is not None:
            weights.flags.writeable = False
            self._columns["weight"] = weights

    def __len__(self) -> int:
        return len(self.first)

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
    is_adjacency, inclusion, weights = _sort_edges(data)

    is_region = np.zeros(len(names) + 1, bool)  # the last entry serves labels without a node
    is_region[u[inclusion]] = is_region[v[inclusion]] = True
    is_region[_integers(list(map(place.get, labels.nodes.tolist(), repeat(-1))))] = True
    places = is_region[:-1].nonzero()[0]
    nodes = _region_ids(list(compress(names, is_region.tolist())))
    order = nodes.argsort(kind="stable")
    nodes, row = nodes[order], np.full(len(names), -1)
    row[places[order]] = np.arange(len(nodes))

    of_u, of_v = row[u], row[v]
    first, second = np.minimum(of_u, of_v), np.maximum(of_u, of_v)
    is_own = is_adjacency & (first >= 0)
    adjacency = is_own.nonzero()[0]
    is_own[inclusion] = True
    if (loops := is_own & (u == v)).any():
        edge = loops.argmax()
        raise HierarchyError(f"node {names[u[edge]]} has an {data[edge]['kind']} edge to itself")

    def edges(chosen: Ints) -> Edges:
        # Inference needs the weights alone, and listing the dicts would fetch each from memory.
        known = None if weights is None else weights[chosen]
        return Edges(nodes, first[chosen], second[chosen], partial(_listed, data, chosen), known)

    attributes = h._node
    return Contents(
        nodes,
        list(map(attributes.__getitem__, nodes.tolist())),
        edges(inclusion),
        edges(adjacency),
        {names[k]: attributes[names[k]] for k in (row < 0).nonzero()[0].tolist()},
        [(names[u[k]], names[v[k]], data[k]) for k in (~is_own).nonzero()[0].tolist()],
    )


def read_edges(neighborhoods: list[Any], place: dict[Hashable, int]) -> tuple[Ints, Ints, Array]:
    """Return each edge once: the places of its two nodes, and its attribute dict."""
    # Every step pays for this, so the loops over edges are left to C.
    u = np.arange(len(place)).repeat(_integers(list(map(len, neighborhoods))))
    ends: list[Any] = reduce(iadd, neighborhoods, [])
    if list(place) != list(place.values()):  # as built, each node's name is its place
        ends = list(map(place.__getitem__, ends))
    v = _integers(ends)
    is_plain = set(map(type, neighborhoods)) == {dict}  # a view's are other mappings
    values: Any = dict.values if is_plain else methodcaller("values")
    both_ways = chain.from_iterable(map(values, neighborhoods))
    once = (is_first := u <= v).nonzero()[0]
    return u[once], v[once], np.fromiter(compress(both_ways, is_first.tobytes()), object, len(once))


def _sort_edges(data: Array) -> tuple[Bools, Ints, Floats | None]:
    """Flag the adjacency edges, list the inclusion edges, and read the weights if all are plain.

    Most of the time goes to fetching a dict from memory, so both are read while it is in the cache.
    """
    listed: list[Any] = []
    weights = np.full(len(data), np.nan)
    for start in range(0, len(data), _BLOCK):
        block = data[start : start + _BLOCK].tolist()
        listed += map(dict.get, block, repeat("kind"))
        values: list[Any] = list(map(dict.get, block, repeat("weight")))
        with suppress(TypeError, ValueError, OverflowError, struct.error):  # `Table` says why
            if isinstance(sum(values, 0.0), float):
                struct.Struct(f"{len(values)}d").pack_into(weights.data, 8 * start, *values)
    kinds = np.fromiter(listed, object, len(listed))
    is_adjacency = kinds == ADJACENCY
    rest = (~is_adjacency).nonzero()[0]
    is_plain = np.isfinite(weights).all()
    return is_adjacency, rest[kinds[rest] == INCLUSION], weights if is_plain else None


def _integers(values: list[Any]) -> Ints:
    """Convert a list, twice as fast as numpy does."""
    try:
        return np.frombuffer(struct.Struct(f"{len(values)}q").pack(*values), np.int64)
    except struct.error:  # a node such as 2.0, which is equal to its place
        return np.array(values, np.int64)


def _listed(data: Array, chosen: Ints) -> list[dict[str, Any]]:
    return data[chosen].tolist()  # type: ignore[no-any-return]


def _region_ids(names: list[Any]) -> Ints:
    if not names:
        raise HierarchyError("the graph has no regions")
    if set(map(type, names)) != {int} or min(names) < 0 or max(names) >= 2**31:
        for name in names:
            if not is_region_id(name):
                raise bad_region_id(name)
    return _integers(names)


def put_nodes(graph: nx.Graph, nodes: Iterable[tuple[Hashable, dict[str, Any]]]) -> None:
    """Add new nodes. The graph keeps the attribute dicts themselves."""
    added = dict(nodes)
    graph._node.update(added)
    graph._adj.update({node: {} for node in added})


def put_edges(graph: nx.Graph, first: Ints, second: Ints, data: Iterable[dict[str, Any]]) -> None:
    """Add new edges between nodes that exist. The graph keeps the attribute dicts themselves."""
    neighbors = graph._adj
    for u, v, edge in zip(first.tolist(), second.tolist(), data, strict=True):
        neighbors[u][v] = neighbors[v][u] = edge


def put_copy(graph: nx.Graph, source: nx.Graph) -> None:
    """Add all of another graph, with copies of its attribute dicts."""
    graph.graph.update(source.graph)
    put_nodes(graph, ((node, data.copy()) for node, data in source._node.items()))
    neighbors = graph._adj
    for u, edges in source.adjacency():
        own = neighbors[u]
        for v, edge in edges.items():
            if v not in own:
                own[v] = neighbors[v][u] = edge.copy()


def put_inclusion(graph: nx.Graph, children: Ints, parents: Ints, *, contour: bool = False) -> None:
    """With `contour`, they get that attribute as 0, since the adjacency edges have it."""
    edge = {"kind": INCLUSION, "weight": 1.0, "boundary": 0} | ({CONTOUR: 0.0} if contour else {})
    data = [edge.copy() for _ in range(len(children))]
    put_edges(graph, children, parents, data)


def complete_edges(h: nx.Graph) -> None:
    """Give a hierarchy's two kinds of edge the same attributes, as PyTorch Geometric requires."""
    is_pyramid = h.graph["structure"] == PYRAMID
    for *_, edge in h.edges(data=True):
        if edge.get("kind") == INCLUSION:
            edge.setdefault("boundary", 0)
        elif is_pyramid and edge.get("kind") == ADJACENCY:
            edge.setdefault("fraction", 0.0)
