"""Writing a plain graph as GraphML and GEXF.

networkx's writers make an element for each value, which takes them seconds on a large hierarchy.
"""

import json
import math
import warnings
from collections.abc import Callable, Iterable, Iterator
from html import escape
from itertools import chain
from typing import Any, BinaryIO, NamedTuple

import networkx as nx
import numpy as np

from saltree.io.columns import Row

#: GEXF has no graph attributes and only float weights, so its description holds what it would lose.
GEXF_MARK = "saltree "

_DECLARATION = '<?xml version="1.0" encoding="utf-8"?>\n'
_LOOKS = ("centroid(0)", "centroid(1)", "area", "lab(0)", "lab(1)", "lab(2)")
_NOT_FINITE = {"inf": "Infinity", "-inf": "-Infinity", "nan": "NaN"}  # as Java and C read them


class _Column(NamedTuple):
    id: str
    title: str
    type: str
    text: Callable[[Any], str]


def write_graphml(graph: nx.Graph, stream: BinaryIO) -> None:
    edges = _edges(graph)
    columns = {
        "graph": _columns("g", [graph.graph]),
        "node": _columns("n", graph.nodes.values()),
        "edge": _columns("e", (row for _, row in edges)),
    }

    def data(owner: str, row: Row) -> str:
        own = zip(map(columns[owner].get, row), row.values(), strict=True)
        return "".join([f'<data key="{c.id}">{c.text(value)}</data>' for c, value in own if c])

    def lines() -> Iterator[str]:
        yield f'{_DECLARATION}<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
        for owner, own in columns.items():
            for c in own.values():
                yield f'<key id="{c.id}" for="{owner}" attr.name="{c.title}" attr.type="{c.type}"/>'
        yield f'<graph edgedefault="{_direction(graph)}">{data("graph", graph.graph)}'
        for node, row in graph.nodes.items():
            yield f'<node id="{escape(str(node))}">{data("node", row)}</node>'
        for number, (ends, row) in enumerate(edges):
            key = f' id="{number}"' if graph.is_multigraph() else ""
            yield f"<edge {ends}{key}>{data('edge', row)}</edge>"
        yield "</graph></graphml>"

    _write(lines(), stream)


def write_gexf(graph: nx.Graph, stream: BinaryIO) -> None:
    edges = _edges(graph)
    columns = {
        "node": _columns("n", graph.nodes.values()),
        "edge": _columns("e", (row for _, row in edges)),
    }
    weight = columns["edge"].pop("weight", None)
    rest = {"graph": graph.graph, "integer_weights": weight is not None and weight.type == "long"}

    def values(owner: str, row: Row) -> str:
        own = zip(map(columns[owner].get, row), row.values(), strict=True)
        listed = [f'<attvalue for="{c.id}" value="{c.text(value)}"/>' for c, value in own if c]
        return f"<attvalues>{''.join(listed)}</attvalues>" if listed else ""

    def lines() -> Iterator[str]:
        space = "http://www.gexf.net/1.2draft"
        yield f'{_DECLARATION}<gexf xmlns="{space}" xmlns:viz="{space}/viz" version="1.2">'
        description = escape(GEXF_MARK + json.dumps(rest))
        yield f"<meta><creator>saltree</creator><description>{description}</description></meta>"
        yield f'<graph defaultedgetype="{_direction(graph)}" mode="static">'
        for owner, own in columns.items():
            yield f'<attributes class="{owner}" mode="static">'
            for c in own.values():
                yield f'<attribute id="{c.id}" title="{c.title}" type="{c.type}"/>'
            yield "</attributes>"
        yield "<nodes>"
        looks = _looks(graph)
        for node, row in graph.nodes.items():
            name, inner = escape(str(node)), values("node", row) + looks.get(node, "")
            yield f'<node id="{name}" label="{name}">{inner}</node>'
        yield "</nodes><edges>"
        for number, (ends, row) in enumerate(edges):
            weighs = f' weight="{weight.text(row["weight"])}"' if weight and "weight" in row else ""
            yield f'<edge id="{number}" {ends}{weighs}>{values("edge", row)}</edge>'
        yield "</edges></graph></gexf>"

    _write(lines(), stream)


def _write(lines: Iterable[str], stream: BinaryIO) -> None:
    stream.writelines(f"{line}\n".encode() for line in lines)


def _direction(graph: nx.Graph) -> str:
    return "directed" if graph.is_directed() else "undirected"


def _edges(graph: nx.Graph) -> list[tuple[str, Row]]:
    """Return the ends of each edge as both formats write them, and its row."""
    ids = {node: escape(str(node)) for node in graph}
    return [(f'source="{ids[u]}" target="{ids[v]}"', row) for u, v, row in graph.edges(data=True)]


def _columns(prefix: str, rows: Iterable[Row]) -> dict[str, _Column]:
    """Describe each column by one of its values, since all have the same type."""
    examples = dict(chain.from_iterable(row.items() for row in rows))
    return {
        name: _Column(f"{prefix}{number}", escape(name), *_TYPES[type(value)])
        for number, (name, value) in enumerate(examples.items())
    }


def _double(value: float) -> str:
    text = repr(value)
    return _NOT_FINITE.get(text, text)


_TYPES: dict[type, tuple[str, Callable[[Any], str]]] = {
    bool: ("boolean", json.dumps),
    int: ("long", repr),
    float: ("double", _double),
    str: ("string", escape),
}


def _looks(graph: nx.Graph) -> dict[Any, str]:
    """Give each region its color, place and size, so that Gephi opens on the picture."""
    from skimage.color import lab2rgb

    rows = {node: list(map(row.get, _LOOKS)) for node, row in graph.nodes.items()}
    regions = {
        node: row
        for node, row in rows.items()
        if all(isinstance(value, int | float) and math.isfinite(value) for value in row)
    }
    table = np.array(list(regions.values()), float).reshape(-1, len(_LOOKS))
    with warnings.catch_warnings(action="ignore"):  # a mean color can lie just outside sRGB
        colors = np.rint(255 * lab2rgb(table[:, 3:])).astype(int).tolist() if regions else []
    return {
        node: f'<viz:color r="{r}" g="{g}" b="{b}" a="1.0"/>'
        f'<viz:position x="{x}" y="{-y}" z="0.0"/><viz:size value="{abs(area) ** 0.25}"/>'
        for (node, (y, x, area, *_)), (r, g, b) in zip(regions.items(), colors, strict=True)
    }
