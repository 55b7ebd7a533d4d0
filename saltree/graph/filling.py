"""Filling a new graph, without the checks and copies that networkx makes for each item."""

from collections.abc import Hashable, Iterable
from typing import Any

import networkx as nx

from saltree._internal.types import Ints
from saltree.graph.schema import ADJACENCY, CONTOUR, INCLUSION, PYRAMID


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
