"""Any graph as one of plain names and columns, and back.

A column's name tells how to get the attribute back: ``lab(0)`` is an entry of a tuple,
``feature[0]`` an entry of an array, and ``note:json`` holds text in the encoding of `values`.
"""

from __future__ import annotations

import json
import math
import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from contextlib import suppress
from numbers import Integral
from typing import Any

import networkx as nx
import numpy as np

from saltree.errors import FormatError, HierarchyError
from saltree.graph.arrays.labels import Labels
from saltree.graph.operations.join import Parts
from saltree.image.working import WorkingPicture
from saltree.io.values import decode, encode_attribute

Row = dict[str, Any]

_ENTRY = re.compile(r"(.*)(?:\((\d+)\)|\[(\d+)\])", re.S)
_JSON = ":json"
_NUMPY_SCALARS = (np.number, np.bool_, np.str_)
#: The column for the key of an edge in a multigraph, since the formats need unique keys.
_KEY = "multigraph_key"
# Names to which one of the formats, or its writer or reader, gives a meaning of its own.
_DRAWING = {"image", "shapefile", "href", "URL", "fontpath", "imagepath", "stylesheet"}
_ANYWHERE = {"id", "label", "start", "end", "viz", "spells", "slices", "key", "self", *_DRAWING}
_FOR_NODES = _ANYWHERE | {"pid", "parents", "node_for_adding"}
_FOR_EDGES = _ANYWHERE | {"source", "target", "type", "networkx_key", _KEY}
_FOR_EDGES |= {"u_of_edge", "v_of_edge", "u_for_edge", "v_for_edge"}
_FOR_GRAPHS = _ANYWHERE | {"mode", "name", "node_default", "edge_default"}


def to_plain(graph: nx.Graph) -> nx.Graph:
    """Return a copy whose names and attributes any of networkx's writers takes.

    Each attribute becomes columns of one plain type: ``lab(0)`` is an entry of a tuple,
    ``feature[0]`` one of a float64 vector, and ``note:json`` holds anything else as JSON. Nodes
    keep a name that is an integer or starts with a letter. Other names become JSON text, so that
    1 and "1" stay apart. Pixels, labels and layers are left out.

    Parameters
    ----------
    graph : networkx.Graph
        A hierarchy, a cut, a joint graph or any other graph. It stays unchanged.

    Returns
    -------
    networkx.Graph
        It is directed, or a multigraph, if `graph` is. The edges of a multigraph are numbered, and
        have their own key in the column ``multigraph_key``.

    Raises
    ------
    FormatError
        If an attribute, or the name of a node, cannot be stored as data.
    HierarchyError
        If `graph` is no networkx graph.

    Examples
    --------
    >>> import networkx as nx, saltree
    >>> graph = nx.Graph([(1, "1"), ("sky", (0, 5))])
    >>> graph.nodes[1]["place"] = (2, 3)
    >>> plain = saltree.io.to_plain(graph)
    >>> list(plain), plain.nodes[1]
    ([1, '"1"', 'sky', '[0, 5]'], {'place(0)': 2, 'place(1)': 3})
    """
    if not isinstance(graph, nx.Graph):
        raise HierarchyError(f"expected a networkx graph; got {type(graph).__name__}")
    plain = _empty(graph.is_directed(), graph.is_multigraph())
    plain.graph.update(flatten([_without_images(graph.graph)], ["the graph"], _FOR_GRAPHS)[0])
    names = dict(zip(graph, plain_names(graph), strict=True))
    rows = flatten([graph.nodes[n] for n in names], [f"node {n!r}" for n in names], _FOR_NODES)
    plain.add_nodes_from(zip(names.values(), rows, strict=True))

    edges = dict(graph.edges.items())
    # GEXF takes only a number as the weight.
    is_numeric = all(_is_number(data.get("weight", 1)) for data in edges.values())
    reserved = _FOR_EDGES if is_numeric else _FOR_EDGES | {"weight"}
    rows = flatten(list(edges.values()), [f"edge {edge}" for edge in edges], reserved)
    plain.add_edges_from(
        (names[u], names[v], number, row | {_KEY: str(_plain_name(key[0]))})
        if key
        else (names[u], names[v], row)
        for number, ((u, v, *key), row) in enumerate(zip(edges, rows, strict=True))
    )
    return plain


def from_plain(plain: nx.Graph) -> nx.Graph:
    """Undo `to_plain`, and drop what a format's reader has added."""
    edges = list(plain.edges(data=True))
    has_keys = any(_KEY in row for *_, row in edges)
    graph = _empty(plain.is_directed(), has_keys or plain.is_multigraph())
    graph.graph.update(_restored(plain.graph, _FOR_GRAPHS))
    names = {node: _original_name(node) for node in plain}
    graph.add_nodes_from((names[n], _restored(row, _FOR_NODES)) for n, row in plain.nodes.items())
    if len(graph) < len(plain):
        raise ValueError("two of its ids stand for one node")
    for u, v, row in edges:
        key = [_original_name(row.get(_KEY))] if has_keys else []
        graph.add_edges_from([(names[u], names[v], *key, _restored(row, _FOR_EDGES))])
    return graph


def _empty(is_directed: bool, is_multigraph: bool) -> nx.Graph:
    if is_multigraph:
        return nx.MultiDiGraph() if is_directed else nx.MultiGraph()
    return nx.DiGraph() if is_directed else nx.Graph()


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.number) and not isinstance(value, bool)


def _without_images(attributes: dict[Any, Any]) -> dict[Any, Any]:
    own: dict[Any, Any] = {}
    for name, value in attributes.items():
        is_cut_image = name == "labels" and isinstance(value, np.ndarray) and value.ndim == 2
        if isinstance(value, WorkingPicture):
            own["image_shape"] = value.grid.shape
        elif isinstance(value, Parts):
            own[name] = list(map(_without_images, value.attributes))
        elif not (is_cut_image or isinstance(value, Labels)):
            own[name] = value
    return own


def _restored(row: Row, reserved: Collection[str]) -> Row:
    return restore({name: value for name, value in row.items() if name not in reserved})


def flatten(rows: Sequence[Row], owners: Sequence[str], reserved: Collection[str]) -> list[Row]:
    """Return rows whose columns each hold one type: bool, int, float or str.

    `reserved` names mean something to the format, so attributes of those names become JSON.
    """
    columns: dict[Any, dict[int, Any]] = defaultdict(dict)
    for row, data in enumerate(rows):
        for name, value in data.items():
            columns[name][row] = value.item() if isinstance(value, _NUMPY_SCALARS) else value
    flat: list[Row] = [{} for _ in rows]
    for name, values in columns.items():
        if not isinstance(name, str) or not _is_printable(name):
            raise FormatError(
                f"cannot export the attribute {name!r} of {owners[next(iter(values))]}: "
                "a name must be printable text without a backslash"
            )
        is_taken = not name or name in reserved or name.endswith(_JSON) or _ENTRY.fullmatch(name)
        parts = None if is_taken else _plain_columns(name, list(values.values()))
        if parts is None:
            encoded = (encode_attribute(value, name, owners[row]) for row, value in values.items())
            parts = {name + _JSON: list(map(json.dumps, encoded))}
        for column, entries in parts.items():
            for row, entry in zip(values, entries, strict=True):
                flat[row][column] = entry
    return flat


def _plain_columns(name: str, values: list[Any]) -> dict[str, Any] | None:
    """Return one column for plain values, one for each entry of equal vectors, or else None."""
    kinds = set(map(type, values))
    if kinds == {tuple}:
        pattern = "{}({})"
    elif kinds == {np.ndarray} and all(v.ndim == 1 and v.dtype == np.float64 for v in values):
        pattern, values = "{}[{}]", [value.tolist() for value in values]
    else:
        plain = _plain(values)
        return None if plain is None else {name: plain}
    if len(set(map(len, values))) > 1 or not values[0]:
        return None
    parts = {pattern.format(name, k): _plain(v) for k, v in enumerate(zip(*values, strict=True))}
    return None if None in parts.values() else parts


def _plain(values: Sequence[Any]) -> Sequence[Any] | None:
    """Return the values in one type that every format keeps, or None."""
    kinds = set(map(type, values))
    if kinds == {str}:
        return values if all(v and _is_printable(v) and v == v.strip() for v in values) else None
    if int in kinds and any(type(v) is int and abs(v) > 2**53 for v in values):
        return None
    if kinds in ({bool}, {int}):
        return values
    return list(map(float, values)) if kinds <= {int, float, np.float64} else None


def _is_printable(text: str) -> bool:
    return text.isprintable() and "\\" not in text


def restore(row: Row) -> Row:
    """Undo `flatten` for one row."""
    data: Row = {}
    vectors: dict[tuple[str, bool], dict[int, Any]] = defaultdict(dict)
    for name, value in row.items():
        if name.endswith(_JSON):
            data[name.removesuffix(_JSON)] = decode(value)
        elif entry := _ENTRY.fullmatch(name):
            vectors[entry[1], entry[2] is not None][int(entry[2] or entry[3])] = value
        else:
            data[name] = value
    for (name, is_tuple), entries in vectors.items():
        ordered = [entries[k] for k in sorted(entries)]
        data[name] = tuple(ordered) if is_tuple else np.array(ordered, np.float64)
    return data


def _plain_name(name: Hashable) -> int | str:
    """Keep an integer or a word. Any other name becomes JSON, with a tuple as a list."""
    data = _as_data(name)
    if type(data) is int or _is_word(data):
        return data  # type: ignore[no-any-return]
    text = json.dumps(data, ensure_ascii=False)
    return text if text.isprintable() else json.dumps(data)


def plain_names(nodes: Iterable[Hashable]) -> list[int | str]:
    names = list(map(_plain_name, nodes))
    if len(set(names)) < len(names):
        raise FormatError("several nodes have a name such as NaN, which no file can tell apart")
    return names


def _original_name(plain: Any) -> Any:
    """Undo `_plain_name`. Text that is no JSON, such as another tool's ids, stays."""
    if isinstance(plain, str) and not _is_word(plain):
        with suppress(ValueError, KeyError, TypeError, FormatError):
            return _with_tuples(decode(plain))
    return plain


def _is_word(data: Any) -> bool:
    """Tell text that no format escapes, and that is neither JSON, a number nor a formula."""
    if not isinstance(data, str) or data in ("true", "false", "null"):
        return False
    return (data[:1].isalpha() or data[:1] == "_") and _is_printable(data) and data[-1] != " "


def _as_data(name: Any) -> Any:
    if isinstance(name, _NUMPY_SCALARS) and name.dtype.kind != "m":
        name = name.item()
    if isinstance(name, tuple):
        return list(map(_as_data, name))
    if isinstance(name, Integral) and not isinstance(name, bool | np.generic):
        return int(name)
    return encode_attribute(name, "the name", f"node {name!r}")


def _with_tuples(data: Any) -> Any:
    return tuple(map(_with_tuples, data)) if isinstance(data, list) else data


def json_row(row: Row) -> Row:
    """Return the columns with None for NaN and infinity, which JSON lacks."""
    return {k: None if isinstance(v, float) and not math.isfinite(v) else v for k, v in row.items()}
