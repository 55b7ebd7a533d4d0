"""networkx's own methods, where a hierarchy needs them to differ."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any, Self, cast

import networkx as nx

from saltree.errors import HierarchyError
from saltree.graph.filling import put_copy
from saltree.graph.schema import EDGE_KINDS


class GuardedGraph(nx.Graph):  # type: ignore[misc]
    """A graph in which a new edge cannot take the place of an inclusion or adjacency edge."""

    def to_undirected_class(self) -> type[Self]:
        return type(self)

    def copy(self, as_view: bool = False) -> Self:
        """Return a copy as networkx does, whose attribute dicts are its own."""
        if as_view:
            return cast(Self, super().copy(as_view=True))
        put_copy(graph := type(self)(), self)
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
