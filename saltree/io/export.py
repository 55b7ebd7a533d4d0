"""Graphs in the formats of other tools."""

import io
import json
import math
import os
import re
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

import networkx as nx
import numpy as np

from saltree._internal.files import PathLike, link_target, reading, write_file
from saltree._internal.kinds import EXPORTS
from saltree._internal.options import check_choice
from saltree._internal.replacing import check_named
from saltree._internal.tables import to_csv
from saltree.errors import OptionError
from saltree.io.archive import BULK, SUFFIX, encode_archive
from saltree.io.arrays import to_arrays
from saltree.io.columns import Row, flatten, restore
from saltree.io.stamps import InHiddenFolder, Origin, check_replaceable

# Names to which one of the formats, or its writer or reader, gives a meaning of its own.
_ANYWHERE = {"id", "label", "start", "end", "viz", "spells", "slices", "key"}
_DRAWING = {"image", "shapefile", "href", "URL", "fontpath", "imagepath", "stylesheet"}
_RESERVED_FOR_NODES = _ANYWHERE | _DRAWING | {"pid", "parents"}
_RESERVED_FOR_EDGES = _ANYWHERE | _DRAWING | {"source", "target", "type", "networkx_key"}
_RESERVED_FOR_GRAPHS = _ANYWHERE | _DRAWING | {"mode", "name", "node_default", "edge_default"}


def export(graph: nx.Graph, path: PathLike, *, overwrite: bool = False) -> list[Path]:
    """Write a hierarchy, or a cut, in the format that the file's suffix names.

    Parameters
    ----------
    graph : networkx.Graph
        A hierarchy, or a cut of one.
    path : path
        It ends in .graphml, .gexf, .json (node-link), .dot, .csv, .npz (see `to_arrays`) or
        .saltree. ``a.csv`` stands for the two tables ``a.nodes.csv`` and ``a.edges.csv``.
    overwrite : bool
        Also replace a file of another kind, or tables that are not saltree's own, unedited.

    Returns
    -------
    list of Path
        The files that were written.

    Raises
    ------
    OptionError
        If the suffix names no format.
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
    return write_export(graph, Path(path), overwrite)


def check_export(path: Path, overwrite: bool) -> None:
    """Refuse an export of which any file may not be written."""
    for role, target in export_roles(path).items():
        if target == path:
            check_named(path, EXPORTS[path.suffix.lower()], overwrite)
        else:
            check_replaceable(InHiddenFolder(), target, role, overwrite)


def write_export(
    graph: nx.Graph, path: Path, overwrite: bool, origin: Origin | None = None
) -> list[Path]:
    """Stamp the tables, and any file with an `origin`, so that later writes know them."""
    check_export(path, overwrite)
    targets = export_roles(path)
    for role, contents in zip(targets, encode_export(graph, path.suffix), strict=True):
        target = link_target(path) if targets[role] == path else targets[role]
        if origin:  # with no options, so that a folder run makes it anew
            InHiddenFolder().write(target, contents, origin.stamp(target, role, ""))
        elif targets[role] == path:
            write_file(path, contents, overwrite=overwrite)
        else:
            InHiddenFolder().write(target, contents, role)
    return list(targets.values())


def encode_export(graph: nx.Graph, suffix: str) -> list[bytes]:
    """Return the contents of each of the `export_roles`."""
    suffix, stream = suffix.lower(), io.BytesIO()
    if suffix == SUFFIX:
        return [encode_archive(graph)]
    if suffix == ".csv":
        plain = to_plain(graph)
        nodes = [{"id": node} | data for node, data in plain.nodes(data=True)]
        edges = [{"source": u, "target": v} | data for u, v, data in plain.edges(data=True)]
        return [to_csv(nodes, ["id"]).encode(), to_csv(edges, ["source", "target"]).encode()]
    if suffix == ".npz":
        arrays: dict[str, Any] = to_arrays(graph)
        np.savez_compressed(stream, **arrays)
    else:
        _WRITERS[suffix](to_plain(graph), stream)
    return [stream.getvalue()]


def export_roles(path: PathLike) -> dict[str, Path]:
    """Check the suffix, and return the files that `export` would write, by their roles."""
    target = Path(path)
    check_choice("the file's suffix", target.suffix.lower(), [*_WRITERS, ".csv", ".npz", SUFFIX])
    if target.suffix.lower() == ".csv":
        return {role: target.with_suffix(f".{role}{target.suffix}") for role in ("nodes", "edges")}
    return {"graph": target}


def to_plain(graph: nx.Graph) -> nx.Graph:
    """Return a copy without pixels, whose attributes any of networkx's writers takes."""
    if graph.is_directed():
        raise OptionError(
            "export the hierarchy itself; of its inclusion edges, the higher id is the parent"
        )
    own = {name: value for name, value in graph.graph.items() if name not in BULK}
    if "picture" in graph.graph:
        own["image_shape"] = graph.graph["picture"].grid.shape
    nodes, edges = list(graph), list(graph.edges)
    plain = nx.Graph()
    plain.graph.update(flatten([own], ["the graph"], _RESERVED_FOR_GRAPHS)[0])
    rows = flatten(list(graph.nodes.values()), [f"node {n}" for n in nodes], _RESERVED_FOR_NODES)
    plain.add_nodes_from(zip(map(int, nodes), rows, strict=True))
    rows = flatten(list(graph.edges.values()), [f"edge {e}" for e in edges], _RESERVED_FOR_EDGES)
    plain.add_edges_from((int(u), int(v), row) for (u, v), row in zip(edges, rows, strict=True))
    return plain


def read_export(path: PathLike) -> nx.Graph:
    """Read an exported GraphML, GEXF or JSON file, with integer ids and the attributes' types."""
    suffix = Path(path).suffix.lower()
    check_choice("the file's suffix", suffix, _READERS)
    with Path(path).open("rb") as stream, reading(os.fspath(path), "export"):
        plain = _READERS[suffix](stream)

        def own(row: Row, reserved: set[str]) -> Row:
            return restore({name: value for name, value in row.items() if name not in reserved})

        graph = nx.Graph()
        graph.graph.update(own(plain.graph, _RESERVED_FOR_GRAPHS))
        graph.add_nodes_from(
            (n, own(data, _RESERVED_FOR_NODES)) for n, data in plain.nodes(data=True)
        )
        graph.add_edges_from(
            (u, v, own(d, _RESERVED_FOR_EDGES)) for u, v, d in plain.edges(data=True)
        )
        return graph


def _write_json(graph: nx.Graph, stream: BinaryIO) -> None:
    data = nx.node_link_data(graph, edges="edges")
    for row in (data["graph"], *data["nodes"], *data["edges"]):
        for name, value in row.items():
            if isinstance(value, float) and not math.isfinite(value):
                row[name] = None  # JSON has no such number
    stream.write(json.dumps(data).encode())


def _write_gexf(graph: nx.Graph, stream: BinaryIO) -> None:
    """Give each region its place, color and size, so that Gephi opens on the picture."""
    from skimage.color import lab2rgb

    looks = ("centroid(0)", "centroid(1)", "area", "lab(0)", "lab(1)", "lab(2)")
    table = np.array([[data.get(name) for name in looks] for data in graph.nodes.values()])
    if table.size and table.dtype.kind == "f" and np.isfinite(table).all():
        with warnings.catch_warnings(action="ignore"):  # a mean color can lie just outside sRGB
            colors = np.rint(255 * lab2rgb(table[:, 3:])).astype(int).tolist()
        for data, (y, x, area), rgb in zip(
            graph.nodes.values(), table[:, :3].tolist(), colors, strict=True
        ):
            data["viz"] = {
                "position": {"x": x, "y": -y, "z": 0.0},
                "size": abs(area) ** 0.25,
                "color": dict(zip("rgb", rgb, strict=True)),
            }
    nx.write_gexf(graph, stream)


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

    lines = ["graph saltree {", f"graph [{listed(graph.graph)}];"]
    lines += [f"{node} [{listed(data)}];" for node, data in graph.nodes(data=True)]
    lines += [f"{u} -- {v} [{listed(data)}];" for u, v, data in graph.edges(data=True)]
    stream.write("\n".join([*lines, "}\n"]).encode())


_WRITERS: dict[str, Callable[[nx.Graph, BinaryIO], None]] = {
    ".graphml": nx.write_graphml,
    ".gexf": _write_gexf,
    ".json": _write_json,
    ".dot": _write_dot,
}
_READERS: dict[str, Callable[[BinaryIO], nx.Graph]] = {
    ".graphml": lambda stream: nx.read_graphml(stream, node_type=int),
    ".gexf": lambda stream: nx.read_gexf(stream, node_type=int),
    ".json": lambda stream: nx.node_link_graph(json.load(stream), edges="edges"),
}
