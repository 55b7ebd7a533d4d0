"""Graphs in the formats of other tools.

networkx's XML writers make an element for each value, and an export with them takes over three
times as long. Its DOT writers need pydot or pygraphviz, and pass text in <> on as markup.
"""

from __future__ import annotations

import io
import json
import math
import warnings
from collections.abc import Callable, Iterable, Iterator
from html import escape
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import networkx as nx
import numpy as np
from networkx.readwrite.gexf import GEXFReader

from saltree._internal.files import PathLike
from saltree._internal.messages import reading
from saltree._internal.options import check_choice
from saltree._internal.outputs import check_replaceable, link_target
from saltree._internal.stamps import Stamp, write_stamped
from saltree._internal.tables import to_csv
from saltree.io.archive import SUFFIX, encode_archive
from saltree.io.bridges.arrays import to_arrays
from saltree.io.geojson import encode_geojson
from saltree.io.plain import Row, from_plain, json_row, to_plain

#: GEXF has no graph attributes and only float weights, so its description holds what it would lose.
_GEXF_MARK = "saltree "
GEOJSON = ".geojson"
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


def export(graph: nx.Graph, path: PathLike, *, overwrite: bool = False) -> list[Path]:
    """Write a graph in the format that the file's suffix names.

    All nodes and edges are kept, with their attributes as the columns of `io.to_plain`. Only
    .saltree holds pixels, labels and layers.

    Parameters
    ----------
    graph : networkx.Graph
        A hierarchy, a cut, a joint graph or any other graph, also a directed one or a multigraph.
    path : path
        It ends in .graphml, .gexf, .json (node-link), .dot, .csv, .npz (see `to_arrays`) or
        .saltree. ``a.csv`` stands for the two tables ``a.nodes.csv`` and ``a.edges.csv``.
        For a cut, .geojson gives its regions as polygons, without the edges. Their points are
        (x, y) in pixels, to the right of and down from the picture's top left corner.
    overwrite : bool
        Also replace a file that saltree did not write as a graph, or that has been changed since.

    Returns
    -------
    list of Path
        The files that were written.

    Raises
    ------
    OptionError
        If the suffix names no format.
    FormatError
        If an attribute, or the name of a node, cannot be stored as data.
    HierarchyError
        If GeoJSON is asked of a graph that is no cut.
    DatasetError
        If a file would be lost. None is written then.

    Examples
    --------
    >>> import tempfile, saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 5)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     [path.name for path in saltree.export(h, f"{folder}/cup.csv")]
    ['cup.nodes.csv', 'cup.edges.csv']
    """
    targets = export_targets(path)
    for role, target in targets.items():
        check_replaceable(target, role, overwrite)
    contents = encode_export(graph, Path(path).suffix)
    for (role, target), each in zip(targets.items(), contents, strict=True):
        write_stamped(target, each, Stamp(role))
    return list(export_roles(path).values())


def export_targets(path: PathLike) -> dict[str, Path]:
    """Like `export_roles`, but a link that the user has named stands for its target."""
    return {
        role: link_target(p) if p == Path(path) else p for role, p in export_roles(path).items()
    }


def encode_export(graph: nx.Graph, suffix: str) -> list[bytes]:
    """Return the contents of each of the `export_roles`."""
    suffix = suffix.lower()
    if suffix == SUFFIX:
        return [encode_archive(graph)]
    if suffix == GEOJSON:
        return [encode_geojson(graph)]
    if suffix == ".csv":
        plain = to_plain(graph)
        nodes = [{"id": node} | data for node, data in plain.nodes(data=True)]
        edges = [{"source": u, "target": v} | data for u, v, data in plain.edges(data=True)]
        return [to_csv(nodes, ["id"]).encode(), to_csv(edges, ["source", "target"]).encode()]
    if suffix == ".npz":
        arrays: dict[str, Any] = to_arrays(graph)
        np.savez_compressed(stream := io.BytesIO(), **arrays)
        return [stream.getvalue()]
    return ["\n".join(_WRITERS[suffix](to_plain(graph))).encode()]


def export_roles(path: PathLike) -> dict[str, Path]:
    """Check the suffix, and return the files that `export` would write, by their roles."""
    target = Path(path)
    check_choice("the file's suffix", target.suffix.lower(), SUFFIXES)
    if target.suffix.lower() == ".csv":
        return {role: target.with_suffix(f".{role}{target.suffix}") for role in ("nodes", "edges")}
    return {"graph": target}


def read_export(path: PathLike) -> nx.Graph:
    """Read an exported GraphML, GEXF or JSON file, with the types of its names and attributes.

    Parameters
    ----------
    path : path
        A file that `saltree.export` wrote. It ends in .graphml, .gexf or .json.

    Returns
    -------
    networkx.Graph
        A plain graph, directed or with parallel edges if the exported one was. Numpy scalars
        return as Python's own, and a mix of ints and floats as floats. JSON has no NaN or infinity,
        and gives None for them.

    Raises
    ------
    OptionError
        If the suffix names none of these formats.
    FormatError
        If the file is damaged.

    Examples
    --------
    >>> import tempfile, networkx as nx, saltree
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     (path,) = saltree.export(nx.path_graph([1, "1", (0, "sky")]), f"{folder}/a.graphml")
    ...     list(saltree.io.read_export(path))
    [1, '1', (0, 'sky')]
    """
    suffix = Path(path).suffix.lower()
    check_choice("the file's suffix", suffix, _READERS)
    with Path(path).open("rb") as stream, reading(str(Path(path)), "export"):
        return from_plain(_READERS[suffix](stream))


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
        row.update(json_row(row))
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
_WRITERS: dict[str, Callable[[nx.Graph], Iterable[str]]] = {
    ".graphml": _graphml_lines,
    ".gexf": _gexf_lines,
    ".json": _json_lines,
    ".dot": _dot_lines,
}
SUFFIXES = (*_WRITERS, ".csv", ".npz", SUFFIX, GEOJSON)
_READERS: dict[str, Callable[[BinaryIO], nx.Graph]] = {
    ".graphml": nx.read_graphml,
    ".gexf": _read_gexf,
    ".json": lambda stream: nx.node_link_graph(json.load(stream), edges="edges"),
}
