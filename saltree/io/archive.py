"""saltree's own file: a zip of ``graph.json`` and arrays. docs/guides/saving.md defines it."""

from __future__ import annotations

import json
from typing import Any

import numpy as np

from saltree._internal.files import PathLike
from saltree._internal.messages import check_format, reading
from saltree._internal.outputs import write_file
from saltree._internal.types import Array
from saltree.errors import HierarchyError
from saltree.graph import Hierarchy
from saltree.graph.arrays.labels import OUTSIDE, Labels
from saltree.graph.operations.join import is_joint
from saltree.graph.schema import FACTORS, FUSION
from saltree.graph.storage import complete_edges, put_edges, put_nodes, read_bulk, read_edges
from saltree.image import MAX_PIXELS, Grid
from saltree.image.decode.sources import FileLike, file_name, opened
from saltree.image.exposure import WHITE, Exposure
from saltree.image.working import WorkingPicture
from saltree.io.archive_members import (
    Members,
    Packer,
    read_column,
    read_indices,
    read_table,
    write_zip,
)
from saltree.io.values import decode

FORMAT, VERSION = "saltree-graph", 2
SUFFIX = ".saltree"
_DOCUMENT, _PIXELS, _LABELS, _LAYER = "graph.json", "pixels.npy", "labels.npy", "layers/{}.npy"
_MAX_LABEL = 2**26


def save(h: Hierarchy, path: PathLike, *, overwrite: bool = False) -> None:
    """Write a hierarchy with its pixels and layers, and with all attributes and edits.

    Attributes, and the names of your own nodes, can be numbers, text, bytes, None, numpy arrays
    and scalars, and lists, tuples, sets and dicts of those. Each keeps its type, and nodes, edges
    and attributes keep their order. Equal graphs give equal files. The write is atomic.

    Parameters
    ----------
    h : Hierarchy
        The graph to save.
    path : path
        By custom it ends in .saltree. It may hold an earlier saved graph.
    overwrite : bool
        Also replace a file that saltree did not write as a graph, or that has been changed since.

    Raises
    ------
    FormatError
        If an attribute is of another type. The message names it, and no file is touched.
    HierarchyError
        If the graph is no hierarchy. `export` writes cuts, joint graphs and any others.
    DatasetError
        If such a file is in the way.

    Examples
    --------
    >>> import tempfile, saltree
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     saltree.save(saltree.bpt(saltree.demo_photo(), 5), f"{folder}/cup.saltree")
    """
    write_file(path, encode_archive(h), "graph", overwrite)


def encode_archive(h: Hierarchy) -> bytes:
    if is_joint(h):
        raise HierarchyError(
            f"a {SUFFIX} file holds one hierarchy; save each graph of saltree.split(joint), or "
            "keep the edges between them with saltree.export"
        )
    _, picture, labels = read_bulk(h)
    document, columns = _pack(h)
    header = {"format": FORMAT, "version": VERSION, "image_shape": picture.grid.shape}
    if picture.exposure is not None:
        header["exposure"] = picture.exposure
    text = json.dumps(header | {"layers": list(picture.layers)} | document, separators=(",", ":"))
    members: dict[str, Any] = {
        _DOCUMENT: text.encode(),
        _PIXELS: picture.rgb,
        _LABELS: labels.layers,
    }
    layers = {_LAYER.format(k): layer for k, layer in enumerate(picture.layers.values())}
    return write_zip({**members, **layers, **columns})


def _pack(h: Hierarchy) -> tuple[dict[str, Any], dict[str, Array]]:
    place, first, second, edges = read_edges(h)
    names, packer = list(place), Packer()

    def node(row: int) -> str:
        return f"node {names[row]!r}"

    def edge(row: int) -> str:
        return f"edge {(names[first[row]], names[second[row]])}"

    own = h.graph | {"picture": None, "labels": None}  # placeholders keep the order of the keys
    document = {
        "graph": packer.table([own], lambda _: "the graph"),
        "n_nodes": len(names),
        "names": packer.column(names, "the name", map(node, range(len(names)))),
        "nodes": packer.table(list(map(h._node.__getitem__, names)), node),
        "ends": [packer.integers(first), packer.integers(second)],
        "edges": packer.table(edges.tolist(), edge),
    }
    return document, packer.arrays


def load(path: FileLike) -> Hierarchy:
    """Read a hierarchy that `save` wrote, in any release. Loading runs no code from the file.

    Parameters
    ----------
    path : path, bytes or binary file
        The saved graph.

    Returns
    -------
    Hierarchy
        The graph as it was saved.

    Raises
    ------
    FormatError
        If the file is damaged, or of a newer version.

    Notes
    -----
    A file of format 1 gets what it does not record: the list of a model's factors, and 0 for a
    missing ``boundary`` or ``fraction``. The ``strengths`` of its fusion become ``settings``.

    Examples
    --------
    >>> import tempfile, saltree
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     saltree.save(saltree.bpt(saltree.demo_photo(), 5), f"{folder}/cup.saltree")
    ...     len(saltree.load(f"{folder}/cup.saltree").leaves)
    5
    """
    with opened(path) as stream, reading(file_name(path) or "the file", "graph file"):
        members = Members(stream)
        document = _read_document(members.read(_DOCUMENT))
        picture, labels = _read_images(members, document)
        h = Hierarchy()
        if document["version"] == 1:
            _fill_from_rows(h, document)
        else:
            _fill_from_columns(h, document, members)
        h.graph.update(picture=picture, labels=labels)
        read_bulk(h)
        return h


def _read_document(text: bytes) -> dict[str, Any]:
    try:
        document: dict[str, Any] = decode(text)
    except KeyError:  # a type of value that may come from a newer version
        check_format(json.loads(text), FORMAT, VERSION)
        raise
    check_format(document, FORMAT, VERSION)
    return document


def _read_images(members: Members, document: dict[str, Any]) -> tuple[WorkingPicture, Labels]:
    """Check what the kernels rely on, since they do not check their indices."""
    rgb, labels = members.array(_PIXELS), members.array(_LABELS)
    height, width = map(int, document["image_shape"])
    fits = (
        (rgb.dtype.name, labels.dtype.name) == ("uint8", "int32")
        and labels.ndim == 3
        and rgb.shape == (*labels.shape[1:], 3)
        and labels.size > 0
        and rgb.shape[0] <= height
        and rgb.shape[1] <= width
        and height * width <= MAX_PIXELS
        and OUTSIDE <= labels.min() <= labels.max() < _MAX_LABEL
    )
    if not fits:
        raise ValueError("its pixels, labels and image size do not agree")
    layers = {}
    for k, name in enumerate(document.get("layers", ())):
        layers[name] = layer = members.array(_LAYER.format(k))
        fits = layer.shape[:2] == rgb.shape[:2] and layer.ndim <= 3 and layer.size > 0
        if not (fits and layer.dtype.name == "float32" and isinstance(name, str)):
            raise ValueError(f"its layer {name!r:.60} and its pixels do not agree")
    exposure = Exposure(*map(int, document["exposure"])) if "exposure" in document else None
    if exposure is not None and not 0 <= exposure.black < exposure.white < 2 * WHITE:
        raise ValueError("its exposure is no range of values")
    grid = Grid((height, width), rgb.shape[:2])
    return WorkingPicture(grid, rgb, layers, exposure), Labels(labels)


def _fill_from_columns(h: Hierarchy, document: dict[str, Any], members: Members) -> None:
    names = read_column(members, document["names"], document["n_nodes"])
    first, second = (read_indices(members, end, len(names)) for end in document["ends"])
    if len(first) != len(second) or (first > second).any():
        raise ValueError("the two ends of its edges do not agree")
    pairs = np.sort(first.astype(np.int64) * len(names) + second.astype(np.int64))
    if len(set(names)) < len(names) or None in names or (pairs[1:] == pairs[:-1]).any():
        raise ValueError("it lists a node or an edge twice, or a node without a name")
    h.graph.update(*read_table(members, document["graph"], 1))
    put_nodes(h, zip(names, read_table(members, document["nodes"], len(names)), strict=True))
    named = np.fromiter(names, object, len(names))
    put_edges(h, named[first], named[second], read_table(members, document["edges"], len(first)))


def _fill_from_rows(h: Hierarchy, document: dict[str, Any]) -> None:
    """Read format 1, which holds rows of JSON, and add what format 2 records beyond it."""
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
    """Find the factors of a score: attributes named after it that all scored nodes have."""
    scored = [data for data in h.nodes.values() if scores in data]
    return [
        name
        for name in (scored[0] if scored else ())
        if isinstance(name, str)
        and name.startswith(f"{scores}.")
        and all(isinstance(data.get(name), float | np.ndarray) for data in scored)
    ]
