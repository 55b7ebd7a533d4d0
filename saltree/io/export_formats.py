"""Writing and reading a plain graph as GraphML, GEXF, node-link JSON and DOT."""

import json
import math
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO
from xml.etree.ElementTree import SubElement

import networkx as nx
import numpy as np
from networkx.readwrite.gexf import GEXFReader, GEXFWriter

from saltree.io.columns import Row

_LOOKS = ("centroid(0)", "centroid(1)", "area", "lab(0)", "lab(1)", "lab(2)")
# GEXF has no graph attributes and only float weights, so its description holds what it would lose.
_GEXF_MARK = "saltree "


def _write_json(graph: nx.Graph, stream: BinaryIO) -> None:
    data = nx.node_link_data(graph, edges="edges")
    for row in (data["graph"], *data["nodes"], *data["edges"]):
        for name, value in row.items():
            if isinstance(value, float) and not math.isfinite(value):
                row[name] = None  # JSON has no such number
    stream.write(json.dumps(data).encode())


def _write_gexf(graph: nx.Graph, stream: BinaryIO) -> None:
    _add_looks(graph)
    writer = GEXFWriter()
    writer.add_graph(graph)
    has_integers = any(type(weight) is int for *_, weight in graph.edges(data="weight"))
    rest = {"graph": graph.graph, "integer_weights": has_integers}
    SubElement(writer.xml.find("meta"), "description").text = _GEXF_MARK + json.dumps(rest)
    writer.write(stream)


def _read_gexf(stream: BinaryIO) -> nx.Graph:
    reader = GEXFReader()
    graph = reader(stream)
    description = reader.xml.findtext("{*}meta/{*}description", "")
    if description.startswith(_GEXF_MARK):
        rest = json.loads(description.removeprefix(_GEXF_MARK))
        graph.graph.update(rest["graph"])
        for *_, data in graph.edges(data=True) if rest["integer_weights"] else ():
            with suppress(KeyError):
                data["weight"] = int(data["weight"])
    return graph


def _add_looks(graph: nx.Graph) -> None:
    """Give each region its place, color and size, so that Gephi opens on the picture."""
    from skimage.color import lab2rgb

    def has_looks(data: Row) -> bool:
        return all(isinstance(v, int | float) and math.isfinite(v) for v in map(data.get, _LOOKS))

    regions = list(filter(has_looks, graph.nodes.values()))
    if not regions:
        return
    table = np.array([[data[name] for name in _LOOKS] for data in regions], float)
    with warnings.catch_warnings(action="ignore"):  # a mean color can lie just outside sRGB
        colors = np.rint(255 * lab2rgb(table[:, 3:])).astype(int).tolist()
    for data, (y, x, area), rgb in zip(regions, table[:, :3].tolist(), colors, strict=True):
        data["viz"] = {
            "position": {"x": x, "y": -y, "z": 0.0},
            "size": abs(area) ** 0.25,
            "color": dict(zip("rgb", rgb, strict=True)),
        }


def _write_dot(graph: nx.Graph, stream: BinaryIO) -> None:
    # networkx's DOT writers need pydot or pygraphviz, and pass text in <> on as markup.
    def quoted(value: Any) -> str:
        # Only JSON text has backslashes. DOT cannot hold one before a quote, so spell those out.
        text = re.sub(
            r"\\(.)", lambda m: f"\\u{ord(m[1]):04x}" if m[1] in '"\\' else m[0], str(value)
        )
        return '"' + text.replace('"', '\\"') + '"'

    def listed(data: Row) -> str:
        return ", ".join(f"{quoted(name)}={quoted(value)}" for name, value in data.items())

    kind, link = ("digraph", "->") if graph.is_directed() else ("graph", "--")
    ids = {node: node if isinstance(node, int) else quoted(node) for node in graph}
    lines = [f"{kind} saltree {{", f"graph [{listed(graph.graph)}];"]
    lines += [f"{ids[node]} [{listed(data)}];" for node, data in graph.nodes(data=True)]
    lines += [
        f"{ids[u]} {link} {ids[v]} [{listed(data)}];" for u, v, data in graph.edges(data=True)
    ]
    stream.write("\n".join([*lines, "}\n"]).encode())


WRITERS: dict[str, Callable[[nx.Graph, BinaryIO], None]] = {
    ".graphml": nx.write_graphml,
    ".gexf": _write_gexf,
    ".json": _write_json,
    ".dot": _write_dot,
}
READERS: dict[str, Callable[[BinaryIO], nx.Graph]] = {
    ".graphml": nx.read_graphml,
    ".gexf": _read_gexf,
    ".json": lambda stream: nx.node_link_graph(json.load(stream), edges="edges"),
}
