"""Reading graph files of format 1, which holds nodes and edges as rows of JSON."""

from typing import Any

import numpy as np

from saltree.graph import Hierarchy
from saltree.graph.schema import FACTORS, FUSION
from saltree.graph.storage import complete_edges


def fill_from_rows(h: Hierarchy, document: dict[str, Any]) -> None:
    """Give an empty graph the nodes, edges and attributes of a file, as format 2 has them."""
    h.graph.update(_rows(document["graph"])[0][1])
    h.add_nodes_from(_rows(document["nodes"]))
    h.add_edges_from((u, v, data) for (u, v), data in _rows(document["edges"]))
    complete_edges(h)
    fusion = h.graph.get(FUSION)
    if isinstance(fusion, dict) and "scores" in fusion:
        fusion.setdefault("settings", fusion.pop("strengths", {}))
        if factors := _factors(h, fusion["scores"]):
            h.graph.setdefault(FACTORS, {fusion["scores"]: factors})


def _rows(table: dict[str, Any]) -> list[tuple[Any, dict[Any, Any]]]:
    """A row has its key, the index of its attribute names, and their values."""
    names = table["names"]
    return [(row[0], dict(zip(names[row[1]], row[2:], strict=True))) for row in table["rows"]]


def _factors(h: Hierarchy, scores: str) -> list[str]:
    """Format 1 lists no factors. They have the scores' prefix, and numbers wherever those do."""
    scored = [data for data in h.nodes.values() if scores in data]
    return [
        name
        for name in (scored[0] if scored else ())
        if isinstance(name, str)
        and name.startswith(f"{scores}.")
        and all(isinstance(data.get(name), float | np.ndarray) for data in scored)
    ]
