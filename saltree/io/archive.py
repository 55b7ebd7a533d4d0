"""saltree's own file: a zip of ``graph.json``, ``pixels.npy`` and ``labels.npy``."""

import io
import json
import zipfile
from collections.abc import Iterable
from typing import Any

import numpy as np

from saltree._internal.files import PathLike, check_format, reading, write_file
from saltree._internal.types import Array
from saltree.graph import Hierarchy
from saltree.graph.filling import complete_edges
from saltree.graph.raster import OUTSIDE, Labels, Picture
from saltree.graph.reading import read_bulk
from saltree.image import MAX_PIXELS, Grid
from saltree.image.streams import FileLike, file_name, opened
from saltree.io.values import decode, encode_attribute

FORMAT, VERSION = "saltree-graph", 1
SUFFIX = ".saltree"
BULK = ("picture", "labels")


def save(h: Hierarchy, path: PathLike, *, overwrite: bool = False) -> None:
    """Write a hierarchy with its pixels, and with all attributes and edits. The write is atomic.

    Attributes can be numbers, text, bytes, None, numpy arrays and scalars, and lists, tuples, sets
    and dicts of those.

    Parameters
    ----------
    h : Hierarchy
        The graph to save.
    path : path
        By custom it ends in .saltree. It may hold an earlier saved graph.
    overwrite : bool
        Also replace a file of another kind.

    Raises
    ------
    FormatError
        If an attribute is of another type. The message names it, and no file is touched.
    DatasetError
        If a file of another kind would be replaced.

    Examples
    --------
    >>> import tempfile, saltree
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     saltree.save(saltree.bpt(saltree.demo_photo(), 5), f"{folder}/cup.saltree")
    """
    write_file(path, encode_archive(h), overwrite=overwrite)


def encode_archive(h: Hierarchy) -> bytes:
    _, picture, labels = read_bulk(h)
    own = {key: value for key, value in h.graph.items() if key not in BULK}
    document = {
        "format": FORMAT,
        "version": VERSION,
        "image_shape": picture.grid.shape,
        "graph": _pack([("graph", own)], "the"),
        "nodes": _pack(h.nodes(data=True), "node"),
        "edges": _pack((((u, v), data) for u, v, data in h.edges(data=True)), "edge"),
    }
    members = {"graph.json": json.dumps(document, separators=(",", ":")).encode()}
    for name, array in (("pixels.npy", picture.rgb), ("labels.npy", labels.layers)):
        np.save(stream := io.BytesIO(), array, allow_pickle=False)
        members[name] = stream.getvalue()
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, contents in members.items():
            # A ZipInfo has a fixed date, so that equal graphs give equal files.
            archive.writestr(zipfile.ZipInfo(name), contents, zipfile.ZIP_DEFLATED, compresslevel=1)
    return stream.getvalue()


def _pack(items: Iterable[tuple[Any, dict[Any, Any]]], noun: str) -> dict[str, Any]:
    """Store each set of attribute names once, and each item as its key, its set and its values."""
    layouts: dict[tuple[Any, ...], int] = {}
    rows = []
    for key, data in items:
        owner = f"{noun} {key}"
        values = [encode_attribute(value, name, owner) for name, value in data.items()]
        layout = layouts.setdefault(tuple(data), len(layouts))
        rows.append([encode_attribute(key, "id", owner), layout, *values])
    names = [encode_attribute(list(layout), "a name", f"some {noun}") for layout in layouts]
    return {"names": names, "rows": rows}


def _unpack(table: dict[str, Any]) -> list[tuple[Any, dict[Any, Any]]]:
    names = table["names"]
    return [(row[0], dict(zip(names[row[1]], row[2:], strict=True))) for row in table["rows"]]


def load(path: FileLike) -> Hierarchy:
    """Read a hierarchy that `save` wrote. Loading runs no code from the file.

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

    Examples
    --------
    >>> import tempfile, saltree
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     saltree.save(saltree.bpt(saltree.demo_photo(), 5), f"{folder}/cup.saltree")
    ...     len(saltree.load(f"{folder}/cup.saltree").leaves)
    5
    """
    with opened(path) as stream, reading(file_name(path) or "the file", "graph file"):
        archive = zipfile.ZipFile(stream)
        text = archive.read("graph.json")
        try:
            document = decode(text)
        except KeyError:  # a type of value that may come from a newer version
            check_format(json.loads(text), FORMAT, VERSION)
            raise
        check_format(document, FORMAT, VERSION)
        rgb, layers = (_read_array(archive, name) for name in ("pixels.npy", "labels.npy"))
        nodes = _unpack(document["nodes"])
        h = Hierarchy()
        h.graph.update(_unpack(document["graph"])[0][1])
        h.graph.update(picture=Picture(_grid(document, rgb, layers), rgb), labels=Labels(layers))
        h.add_nodes_from(nodes)
        h.add_edges_from((u, v, data) for (u, v), data in _unpack(document["edges"]))
        read_bulk(h)
        if document["version"] == 1:
            complete_edges(h)
        return h


def _read_array(archive: zipfile.ZipFile, name: str) -> Array:
    with archive.open(name) as member:
        array: Array = np.load(member, allow_pickle=False)
        member.read()  # the checksum is tested at the end of the member
        return array


def _grid(document: dict[str, Any], rgb: Array, layers: Array) -> Grid:
    """Check what the kernels rely on, since they do not check their indices."""
    height, width = map(int, document["image_shape"])
    fits = (
        (rgb.dtype.name, layers.dtype.name) == ("uint8", "int32")
        and layers.ndim == 3
        and rgb.shape == (*layers.shape[1:], 3)
        and layers.size > 0
        and rgb.shape[0] <= height
        and rgb.shape[1] <= width
        and height * width <= MAX_PIXELS
        and OUTSIDE <= layers.min() <= layers.max() < 2**26
    )
    if not fits:
        raise ValueError("its pixels, labels and image size do not agree")
    return Grid((height, width), rgb.shape[:2])
