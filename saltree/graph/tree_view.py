"""The inclusion edges of a hierarchy as a live, read-only directed graph."""

from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import networkx as nx

from saltree.graph.schema import INCLUSION
from saltree.graph.storage import check_region_id

_OTHERS = "saltree.other_nodes"


def tree_view(h: nx.Graph) -> nx.DiGraph:
    """Return the regions, with edges from parent to child. It shares all attributes with `h`."""
    view = nx.freeze(nx.DiGraph())
    view.graph, view.__networkx_cache__ = h.graph, None  # it is not told of edits
    view._node = nodes = _RegionNodes(h)
    view._succ, view._pred = _Links(h, nodes, upward=False), _Links(h, nodes, upward=True)
    # Searches call these for each node. networkx's own would go through two mappings.
    view.successors = view.neighbors = view._succ.linked
    view.predecessors = view._pred.linked
    return view


def included(neighbors: Mapping[Any, Any], node: Any, *, upward: bool) -> list[int]:
    """Return a node's parents, or its children, from its entry in the adjacency."""
    try:
        if upward:  # a large region has many lower neighbors, whose edges need not be fetched
            return [n for n in neighbors if n > node and neighbors[n].get("kind") == INCLUSION]
        return [n for n, edge in neighbors.items() if edge.get("kind") == INCLUSION and n < node]
    except TypeError:  # a node of the user's own, whose name is no number
        linked = [n for n, edge in neighbors.items() if edge.get("kind") == INCLUSION]
        for each in (node, *linked):
            check_region_id(each)
        return [n for n in linked if (n > node if upward else n < node)]


def is_region(h: nx.Graph, node: Hashable) -> bool:
    """Tell whether a label image or an inclusion edge names this node of the graph."""
    for edge in h._adj[node].values():
        if edge.get("kind") == INCLUSION:
            return True
    return node in getattr(h.graph.get("labels"), "ids", ())


class _RegionNodes(Mapping[Any, Any]):
    """The attributes of each node that is a region."""

    def __init__(self, h: nx.Graph) -> None:
        self.h = h

    def _others(self) -> Mapping[Hashable, None]:
        """Return the nodes that were no regions when a node or an edge last came or went."""
        # Every search asks for the number of nodes, which must not cost a pass over the graph.
        # networkx empties this cache on such edits, but not the cache of a view.
        h = self.h
        cache = None if nx.is_frozen(h) else h.__networkx_cache__
        others: dict[Hashable, None] | None = cache.get(_OTHERS) if cache else None
        if others is None:
            others = dict.fromkeys(node for node in h if not is_region(h, node))
            if cache is not None:
                cache[_OTHERS] = others
        return others

    def __contains__(self, node: object) -> bool:
        h = self.h
        return node in h._node and (is_region(h, node) or node not in self._others())

    def __getitem__(self, node: Hashable) -> Any:
        if node not in self:
            raise KeyError(node)
        return self.h._node[node]

    def __iter__(self) -> Iterator[Hashable]:
        h, others = self.h, self._others()
        return (node for node in h if node not in others or is_region(h, node))

    def __len__(self) -> int:
        return len(self.h) - sum(not is_region(self.h, node) for node in self._others())


class _Links(Mapping[Any, Any]):
    """The parents, or the children, of each region."""

    def __init__(self, h: nx.Graph, nodes: _RegionNodes, upward: bool) -> None:
        self.h, self.nodes, self.upward = h, nodes, upward

    def linked(self, node: Hashable) -> Iterator[int]:
        found = included(self.h._adj.get(node, {}), node, upward=self.upward)
        if not found and node not in self.nodes:
            raise nx.NetworkXError(f"The node {node} is not in the digraph.")
        return iter(found)

    def __getitem__(self, node: Hashable) -> "_Linked":
        if node not in self.nodes:
            raise KeyError(node)
        return _Linked(self.h._adj[node], node, self.upward)

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.nodes)

    def __len__(self) -> int:
        return len(self.nodes)


class _Linked(Mapping[Any, Any]):
    """The edges to the parent, or to the children, of one region."""

    __slots__ = ("neighbors", "node", "upward")

    def __init__(self, neighbors: Mapping[Any, Any], node: Hashable, upward: bool) -> None:
        self.neighbors, self.node, self.upward = neighbors, node, upward

    def __getitem__(self, other: Hashable) -> Any:
        edge = self.neighbors[other]
        if not included({other: edge}, self.node, upward=self.upward):
            raise KeyError(other)
        return edge

    def __iter__(self) -> Iterator[int]:
        return iter(included(self.neighbors, self.node, upward=self.upward))

    def __len__(self) -> int:
        return len(included(self.neighbors, self.node, upward=self.upward))

    def copy(self) -> dict[Any, Any]:
        """Return a dict, as networkx expects of every adjacency."""
        return dict(self)
