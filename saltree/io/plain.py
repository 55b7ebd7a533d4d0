"""Any graph as one of plain names and columns, and back."""

from collections.abc import Collection
from typing import Any

import networkx as nx
import numpy as np

from saltree.errors import HierarchyError
from saltree.graph.arrays.labels import Labels
from saltree.graph.operations.join import Parts
from saltree.graph.raster import WorkingPicture
from saltree.io.columns import Row, flatten, restore
from saltree.io.node_names import original_name, plain_name, plain_names

#: The column for the key of an edge in a multigraph. The formats want keys that are all different.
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
        (names[u], names[v], number, row | {_KEY: str(plain_name(key[0]))})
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
    names = {node: original_name(node) for node in plain}
    graph.add_nodes_from((names[n], _restored(row, _FOR_NODES)) for n, row in plain.nodes.items())
    if len(graph) < len(plain):
        raise ValueError("two of its ids stand for one node")
    for u, v, row in edges:
        key = [original_name(row.get(_KEY))] if has_keys else []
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
