"""A plain graph as GraphML, GEXF, node-link JSON and DOT.

networkx's XML writers make an element for each value, and an export with them takes over three
times as long. Its DOT writers need pydot or pygraphviz, and pass text in <> on as markup.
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
from networkx.readwrite.gexf import GEXFReader

from saltree.io.plain import Row

#: GEXF has no graph attributes and only float weights, so its description holds what it would lose.
_GEXF_MARK = "saltree "
_DECLARATION = '<?xml version="1.0" encoding="utf-8"?>\n'
_LOOKS = ("centroid(0)", "centroid(1)", "area", "lab(0)", "lab(1)", "lab(2)")
_NOT_FINITE = {"inf": "Infinity", "-inf": "-Infinity", "nan": "NaN"}  # as Java and C read them
#: The XML type of each plain type, and how its values are written.
_TYPES: dict[type, tuple[str, Callable[[Any], str]]] = {
    bool: ("boolean", json.dumps),
    int: ("long", repr),
    float: ("double", lambda value: _NOT_FINITE.get(text := repr(value), text)),
    str: ("string", escape),
}


class _Column(NamedTuple):
    id: str
    title: str
    type: str
    text: Callable[[Any], str]


def _columns(graph: nx.Graph, *owners: str) -> dict[str, dict[str, _Column]]:
    """Describe the columns of the "graph", each "node" or each "edge". Each has only one type."""
    rows = {"graph": [graph.graph], "node": graph.nodes.values(), "edge": graph.edges.values()}
    columns = {}
    for owner in owners:
        examples = dict(chain.from_iterable(row.items() for row in rows[owner]))
        columns[owner] = {
            name: _Column(f"{owner[0]}{number}", escape(name), *_TYPES[type(value)])
            for number, (name, value) in enumerate(examples.items())
        }
    return columns


def _edges(graph: nx.Graph) -> Iterator[tuple[str, Row]]:
    """Return the ends of each edge as both XML formats write them, and its row."""
    ids = {node: escape(str(node)) for node in graph}
    return ((f'source="{ids[u]}" target="{ids[v]}"', row) for u, v, row in graph.edges(data=True))


def _direction(graph: nx.Graph) -> str:
    return "directed" if graph.is_directed() else "undirected"


def _graphml_lines(graph: nx.Graph) -> Iterator[str]:
    columns = _columns(graph, "graph", "node", "edge")

    def data(owner: str, row: Row) -> str:
        own = zip(map(columns[owner].__getitem__, row), row.values(), strict=True)
        return "".join([f'<data key="{c.id}">{c.text(value)}</data>' for c, value in own])

    yield f'{_DECLARATION}<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    for owner, own in columns.items():
        for c in own.values():
            yield f'<key id="{c.id}" for="{owner}" attr.name="{c.title}" attr.type="{c.type}"/>'
    yield f'<graph edgedefault="{_direction(graph)}">{data("graph", graph.graph)}'
    for node, row in graph.nodes.items():
        yield f'<node id="{escape(str(node))}">{data("node", row)}</node>'
    for number, (ends, row) in enumerate(_edges(graph)):
        key = f' id="{number}"' if graph.is_multigraph() else ""
        yield f"<edge {ends}{key}>{data('edge', row)}</edge>"
    yield "</graph></graphml>\n"


def _gexf_lines(graph: nx.Graph) -> Iterator[str]:
    columns = _columns(graph, "node", "edge")
    weight = columns["edge"].pop("weight", None)
    rest = {"graph": graph.graph, "integer_weights": weight is not None and weight.type == "long"}

    def values(owner: str, row: Row) -> str:
        own = zip(map(columns[owner].get, row), row.values(), strict=True)
        listed = [f'<attvalue for="{c.id}" value="{c.text(value)}"/>' for c, value in own if c]
        return f"<attvalues>{''.join(listed)}</attvalues>" if listed else ""

    space = "http://www.gexf.net/1.2draft"
    yield f'{_DECLARATION}<gexf xmlns="{space}" xmlns:viz="{space}/viz" version="1.2">'
    description = escape(_GEXF_MARK + json.dumps(rest))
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
    for number, (ends, row) in enumerate(_edges(graph)):
        weighs = f' weight="{weight.text(row["weight"])}"' if weight and "weight" in row else ""
        yield f'<edge id="{number}" {ends}{weighs}>{values("edge", row)}</edge>'
    yield "</edges></graph></gexf>\n"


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


def _read_gexf(stream: BinaryIO) -> nx.Graph:
    reader = GEXFReader()
    graph = reader(stream)
    description = reader.xml.findtext("{*}meta/{*}description", "")
    if description.startswith(_GEXF_MARK):
        rest = json.loads(description.removeprefix(_GEXF_MARK))
        graph.graph.pop("description", None)  # where networkx 3.7 puts that text
        graph.graph.update(rest["graph"])
        for data in graph.edges.values():
            if rest["integer_weights"] and "weight" in data:
                data["weight"] = int(data["weight"])
    return graph


def _json_lines(graph: nx.Graph) -> Iterator[str]:
    data = nx.node_link_data(graph, edges="edges")
    for row in (data["graph"], *data["nodes"], *data["edges"]):
        for name, value in row.items():
            if isinstance(value, float) and not math.isfinite(value):
                row[name] = None  # JSON has no such number
    yield json.dumps(data)


def _dot_lines(graph: nx.Graph) -> Iterator[str]:
    def quoted(value: Any) -> str:
        # DOT cannot hold a backslash before a quote. Only JSON has any, so use its other escapes.
        text = str(value).replace("\\\\", "\\u005c").replace('\\"', "\\u0022")
        return '"' + text.replace('"', '\\"') + '"'

    def listed(data: Row) -> str:
        return ", ".join(f"{quoted(name)}={quoted(value)}" for name, value in data.items())

    kind, link = ("digraph", "->") if graph.is_directed() else ("graph", "--")
    ids = {node: node if isinstance(node, int) else quoted(node) for node in graph}
    yield f"{kind} saltree {{\ngraph [{listed(graph.graph)}];"
    yield from (f"{ids[node]} [{listed(data)}];" for node, data in graph.nodes(data=True))
    yield from (f"{ids[u]} {link} {ids[v]} [{listed(row)}];" for u, v, row in graph.edges.data())
    yield "}\n"


#: By suffix: from a plain graph to the lines of its file, and from the file to that graph.
WRITERS: dict[str, Callable[[nx.Graph], Iterable[str]]] = {
    ".graphml": _graphml_lines,
    ".gexf": _gexf_lines,
    ".json": _json_lines,
    ".dot": _dot_lines,
}
READERS: dict[str, Callable[[BinaryIO], nx.Graph]] = {
    ".graphml": nx.read_graphml,
    ".gexf": _read_gexf,
    ".json": lambda stream: nx.node_link_graph(json.load(stream), edges="edges"),
}
