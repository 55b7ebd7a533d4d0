"""Graphs in the formats of other tools."""

from __future__ import annotations

import io
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

from saltree._internal.files import PathLike
from saltree._internal.messages import reading
from saltree._internal.options import check_choice
from saltree._internal.outputs import check_replaceable, link_target
from saltree._internal.stamps import Stamp, write_stamped
from saltree._internal.tables import to_csv
from saltree.io.archive import SUFFIX, encode_archive
from saltree.io.bridges.arrays import to_arrays
from saltree.io.export_formats import READERS, WRITERS
from saltree.io.plain import from_plain, to_plain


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
    if suffix == ".csv":
        plain = to_plain(graph)
        nodes = [{"id": node} | data for node, data in plain.nodes(data=True)]
        edges = [{"source": u, "target": v} | data for u, v, data in plain.edges(data=True)]
        return [to_csv(nodes, ["id"]).encode(), to_csv(edges, ["source", "target"]).encode()]
    if suffix == ".npz":
        arrays: dict[str, Any] = to_arrays(graph)
        np.savez_compressed(stream := io.BytesIO(), **arrays)
        return [stream.getvalue()]
    return ["\n".join(WRITERS[suffix](to_plain(graph))).encode()]


def export_roles(path: PathLike) -> dict[str, Path]:
    """Check the suffix, and return the files that `export` would write, by their roles."""
    target = Path(path)
    check_choice("the file's suffix", target.suffix.lower(), [*WRITERS, ".csv", ".npz", SUFFIX])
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
    check_choice("the file's suffix", suffix, READERS)
    with Path(path).open("rb") as stream, reading(str(Path(path)), "export"):
        return from_plain(READERS[suffix](stream))
