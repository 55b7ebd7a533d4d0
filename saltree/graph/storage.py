"""Reads and writes of a whole graph, straight from and to networkx's dicts."""

from collections.abc import Hashable, Iterable, Mapping
from itertools import chain, compress, count, repeat
from numbers import Integral
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from saltree._internal.types import Array, Bools, Ints
from saltree.errors import HierarchyError
from saltree.graph.arrays.labels import Labels
from saltree.graph.schema import ADJACENCY, CONTOUR, INCLUSION, PYRAMID, STRUCTURES
from saltree.graph.table import Attributes, Edges
from saltree.image.working import WorkingPicture


def is_simple(graph: object) -> bool:
    """Tell whether this is an undirected networkx graph without parallel edges."""
    return isinstance(graph, nx.Graph) and not (graph.is_directed() or graph.is_multigraph())


def read_bulk(h: nx.Graph) -> tuple[str, WorkingPicture, Labels]:
    """Return a hierarchy's structure, picture and labels."""
    if not is_simple(h):
        hint = "; saltree.bpt builds one, and saltree.saliency runs a model on a picture"
        is_picture = isinstance(h, np.ndarray | str)
        raise HierarchyError(f"expected a Hierarchy; got {type(h).__name__}{hint * is_picture}")
    structure, picture, labels = map(h.graph.get, ("structure", "picture", "labels"))
    has_pixels = isinstance(picture, WorkingPicture) and isinstance(labels, Labels)
    if not has_pixels or structure not in STRUCTURES:
        raise HierarchyError(
            "this graph is not a hierarchy: h.graph lacks its structure, picture or labels"
        )
    return structure, picture, labels


class Contents(NamedTuple):
    """A graph sorted into its regions with their two kinds of edge, and the user's additions."""

    nodes: Ints
    data: list[Attributes]
    inclusion: Edges
    adjacency: Edges
    other_nodes: dict[Hashable, Attributes]
    other_edges: list[tuple[Hashable, Hashable, Attributes]]


def read_contents(h: nx.Graph, structure: str, labels: Labels) -> Contents:
    """Read a graph. Its regions are the nodes that an inclusion edge or a label image names."""
    place, u, v, data = read_edges(h)
    names = list(place)
    kinds = np.fromiter(map(dict.get, data, repeat("kind")), object, len(data))
    is_adjacency = kinds == ADJACENCY
    is_inclusion = ~is_adjacency  # most are adjacency, and need no second comparison
    is_inclusion[is_inclusion] = kinds[is_inclusion] == INCLUSION

    is_region = np.zeros(len(names) + 1, bool)  # the last entry serves labels without a node
    is_region[u[is_inclusion]] = is_region[v[is_inclusion]] = True
    is_region[list(map(place.get, labels.nodes.tolist(), repeat(-1)))] = True
    ids = _region_ids(list(compress(names, is_region.tolist())))
    order, row = ids.argsort(kind="stable"), np.full(len(names), -1)
    row[np.flatnonzero(is_region[:-1])[order]] = np.arange(len(ids))
    nodes, ends = ids[order], (row[u], row[v])
    first, second = np.minimum(*ends), np.maximum(*ends)

    is_adjacency &= first >= 0
    is_own = is_adjacency | is_inclusion
    if len(loops := np.flatnonzero(is_own & (u == v))):
        raise HierarchyError(f"node {names[u[loops[0]]]} has an {kinds[loops[0]]} edge to itself")

    def edges(chosen: Bools) -> Edges:
        return Edges(nodes, first[chosen], second[chosen], data[chosen].tolist(), structure)

    return Contents(
        nodes,
        list(map(h._node.__getitem__, nodes.tolist())),
        edges(is_inclusion),
        edges(is_adjacency),
        {names[k]: h._node[names[k]] for k in np.flatnonzero(row < 0).tolist()},
        [(names[u[k]], names[v[k]], data[k]) for k in np.flatnonzero(~is_own).tolist()],
    )


def read_edges(h: nx.Graph) -> tuple[dict[Hashable, int], Ints, Ints, Array]:
    """Return each node's place, and each edge once: the places of its nodes, and its attributes."""
    by_node = dict(h.adjacency())
    place, neighborhoods = dict(zip(by_node, count())), list(by_node.values())
    u = np.arange(len(place)).repeat(list(map(len, neighborhoods)))
    ends = chain.from_iterable(neighborhoods)
    is_as_built = list(place) == list(place.values())  # each node's name is its place
    v = np.fromiter(ends if is_as_built else map(place.__getitem__, ends), np.int64, len(u))
    both_ways = chain.from_iterable(each.values() for each in neighborhoods)
    once = np.flatnonzero(is_first := u <= v)
    data = np.fromiter(compress(both_ways, is_first.tobytes()), object, len(once))
    return place, u[once], v[once], data


def _region_ids(names: list[Any]) -> Ints:
    if not names:
        raise HierarchyError("the graph has no regions")
    if set(map(type, names)) != {int} or min(names) < 0 or max(names) >= 2**31:
        for name in names:
            check_region_id(name)
    return np.array(names, np.int64)


def check_region_id(node: object) -> None:
    if not (isinstance(node, Integral) and 0 <= int(node) < 2**31):
        raise HierarchyError(
            f"node {node!r} has an inclusion edge, which only regions have, and their ids are "
            "integers from 0 to 2**31 - 1; give your own edges another kind"
        )


def no_region(h: nx.Graph, node: Hashable) -> HierarchyError:
    return HierarchyError(
        f"node {node!r} is no region" if node in h else f"the graph has no node {node!r}"
    )


def put_nodes(graph: nx.Graph, nodes: Iterable[tuple[Hashable, Attributes]]) -> None:
    """Add new nodes. The graph keeps the attribute dicts themselves."""
    added = dict(nodes)
    graph._node.update(added)
    graph._adj.update({node: {} for node in added})


def put_edges(graph: nx.Graph, first: Ints, second: Ints, data: Iterable[Attributes]) -> None:
    """Add new edges between nodes that exist. The graph keeps the attribute dicts themselves."""
    neighbors = graph._adj
    for u, v, edge in zip(first.tolist(), second.tolist(), data, strict=True):
        neighbors[u][v] = neighbors[v][u] = edge


def put_copy(graph: nx.Graph, source: nx.Graph, names: Mapping[Any, Any]) -> None:
    """Add some nodes of another graph under these names, and their edges, with copies of dicts."""
    put_nodes(graph, ((name, source._node[node].copy()) for node, name in names.items()))
    neighbors, waiting = graph._adj, dict(names)
    for node, u in names.items():
        own = neighbors[u]
        for other, edge in source._adj[node].items():
            if other in waiting:
                v = waiting[other]
                own[v] = neighbors[v][u] = edge.copy()
        del waiting[node]


def put_inclusion(graph: nx.Graph, children: Ints, parents: Ints, *, contour: bool = False) -> None:
    """With `contour`, they get that attribute as 0, since the adjacency edges have it."""
    edge = {"kind": INCLUSION, "weight": 1.0, "boundary": 0} | ({CONTOUR: 0.0} if contour else {})
    put_edges(graph, children, parents, map(dict.copy, repeat(edge, len(children))))


def complete_edges(h: nx.Graph) -> None:
    """Give a hierarchy's two kinds of edge the same attributes, as PyTorch Geometric requires."""
    is_pyramid = h.graph["structure"] == PYRAMID
    for *_, edge in h.edges(data=True):
        if edge.get("kind") == INCLUSION:
            edge.setdefault("boundary", 0)
        elif is_pyramid and edge.get("kind") == ADJACENCY:
            edge.setdefault("fraction", 0.0)
