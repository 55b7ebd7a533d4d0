"""Writing and reading a plain graph as GraphML, GEXF, node-link JSON and DOT."""

import json
import math
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO

import networkx as nx
from networkx.readwrite.gexf import GEXFReader

from saltree.io.columns import Row
from saltree.io.xml_formats import GEXF_MARK, write_gexf, write_graphml


def _write_json(graph: nx.Graph, stream: BinaryIO) -> None:
    data = nx.node_link_data(graph, edges="edges")
    for row in (data["graph"], *data["nodes"], *data["edges"]):
        for name, value in row.items():
            if isinstance(value, float) and not math.isfinite(value):
                row[name] = None  # JSON has no such number
    stream.write(json.dumps(data).encode())


def _read_gexf(stream: BinaryIO) -> nx.Graph:
    reader = GEXFReader()
    graph = reader(stream)
    description = reader.xml.findtext("{*}meta/{*}description", "")
    if description.startswith(GEXF_MARK):
        rest = json.loads(description.removeprefix(GEXF_MARK))
        graph.graph.pop("description", None)  # where networkx 3.7 puts that text
        graph.graph.update(rest["graph"])
        for *_, data in graph.edges(data=True) if rest["integer_weights"] else ():
            with suppress(KeyError):
                data["weight"] = int(data["weight"])
    return graph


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
    ".graphml": write_graphml,
    ".gexf": write_gexf,
    ".json": _write_json,
    ".dot": _write_dot,
}
READERS: dict[str, Callable[[BinaryIO], nx.Graph]] = {
    ".graphml": nx.read_graphml,
    ".gexf": _read_gexf,
    ".json": lambda stream: nx.node_link_graph(json.load(stream), edges="edges"),
}
