"""How drawings name and group the nodes and edges that a user has added."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Any

Edge = tuple[Hashable, Hashable, dict[str, Any]]

#: The colors of the kinds of edge, in turn. None is that of adjacency or of a choice.
KIND_COLORS = ("#ff4fd8", "#ffa726", "#9d7bff", "#8bc34a", "#ff5252", "#c9a27e")


def label(name: object) -> str:
    """Return the text for a node or a kind. It tells 1 from "1"."""
    is_word = isinstance(name, str) and name[:1].isalpha() and name.isprintable()
    return str(name) if is_word else repr(name)


def by_kind(edges: Iterable[Edge]) -> list[tuple[str, str, list[Edge]]]:
    """Return the label, the color and the edges of each kind, in the order of the labels."""
    found = defaultdict(list)
    for edge in edges:
        kind = edge[2].get("kind")
        found["no kind" if kind is None else label(kind)].append(edge)
    return [
        (kind, KIND_COLORS[k % len(KIND_COLORS)], found[kind])
        for k, kind in enumerate(sorted(found))
    ]
