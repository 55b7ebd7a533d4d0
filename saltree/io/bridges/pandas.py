"""Nodes and edges to and from pandas, which is imported only when called."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np

from saltree.errors import FormatError, HierarchyError
from saltree.graph.operations.join import read_graph
from saltree.graph.schema import EDGE_KINDS
from saltree.graph.storage import is_simple
from saltree.io.plain import Row, flatten, restore

if TYPE_CHECKING:
    from pandas import DataFrame

#: A node, or the two ends of an edge.
Key = tuple[Any, ...]

_NO_VALUE = object()
_NODE, _ENDS = ("node",), ("source", "target")
# pandas' ordinary types would turn these into floats and objects where a row has no value.
_WITH_GAPS = {int: "Int64", bool: "boolean"}


def to_pandas(graph: nx.Graph) -> tuple["DataFrame", "DataFrame"]:
    """Return the nodes and the edges of a graph as two frames, with a column for each attribute.

    A tuple becomes the columns ``lab(0)``, ``lab(1)``, ..., and a vector ``feature[0]``, ....
    What fits no plain column becomes JSON text in a column such as ``note:json``.
    A cell is empty where the attribute is missing or None.

    Parameters
    ----------
    graph : networkx.Graph
        A `Hierarchy`, a cut, a joint graph, or any undirected graph without parallel edges.

    Returns
    -------
    nodes : DataFrame
        Its index, named ``node``, is in the order that `saltree.infer` states.
    edges : DataFrame
        Its columns ``source`` and ``target`` name the two nodes, the earlier row first.
        The edges are in the order of ``graph.edges``.

    Raises
    ------
    HierarchyError
        If the graph is directed or a multigraph.
    FormatError
        If an attribute holds something other than data, such as a function.

    Examples
    --------
    >>> import saltree
    >>> nodes, edges = saltree.io.to_pandas(saltree.bpt(saltree.demo_photo(), 10))
    >>> int(nodes["area"].idxmax()), int((edges["kind"] == "inclusion").sum())
    (18, 18)
    """
    import pandas as pd

    _check_simple(graph)
    read = read_graph(graph)
    names = read.nodes.tolist()
    nodes = _frame(_cells(read.data, [(node,) for node in names], _NODE))
    nodes.index = pd.Index(read.nodes.copy(), name="node", tupleize_cols=False)
    rows = [sorted(map(read.row, edge)) for edge in graph.edges]
    pairs = [(names[i], names[j]) for i, j in rows]
    edges = _frame(_cells([graph.edges[pair] for pair in pairs], pairs, _ENDS))
    for place, end in enumerate(_ENDS):
        edges.insert(place, end, read.nodes[[pair[place] for pair in rows]])
    return nodes, edges


def from_pandas(nodes: "DataFrame | None" = None, edges: "DataFrame | None" = None) -> nx.Graph:
    """Make a plain graph of frames like those of `to_pandas`.

    Frames hold no pixels. To get edits back onto a hierarchy, use `update_from_pandas`.

    Parameters
    ----------
    nodes : DataFrame, optional
        Its index or one of its columns is named ``node``.
    edges : DataFrame, optional
        It has ``source`` and ``target``, as columns or in its index.

    Returns
    -------
    networkx.Graph
        Numbered columns are tuples and vectors again. An empty cell gives no attribute.

    Raises
    ------
    FormatError
        If a frame does not name its nodes, names one twice, or has only a part of a vector.

    Examples
    --------
    >>> import pandas as pd, saltree
    >>> nodes = pd.DataFrame({"node": ["a"], "at(0)": [3], "at(1)": [4]})
    >>> saltree.io.from_pandas(nodes).nodes["a"]
    {'at': (3, 4)}
    """
    graph = nx.Graph()
    for frame, keys in ((nodes, _NODE), (edges, _ENDS)):
        graph.add_nodes_from(node for key in _rows(frame, keys) for node in key)
    update_from_pandas(graph, nodes, edges)
    return graph


def update_from_pandas(
    graph: nx.Graph, nodes: "DataFrame | None" = None, edges: "DataFrame | None" = None
) -> None:
    """Write frames like those of `to_pandas` onto a graph. Rows are matched by node.

    A frame may be sorted, filtered or cut down to some columns: what it does not hold stays as it
    is. A new column adds an attribute, an emptied cell removes one, and a new pair of nodes adds
    an edge. If an error is raised, the graph is unchanged.

    Parameters
    ----------
    graph : networkx.Graph
        A `Hierarchy`, or any undirected graph without parallel edges.
    nodes : DataFrame, optional
        Its index or one of its columns is named ``node``.
    edges : DataFrame, optional
        It has ``source`` and ``target``, in either order, as columns or in its index.

    Raises
    ------
    FormatError
        If a frame does not name its nodes, names one twice, or leaves a gap in a vector.
    HierarchyError
        If the graph lacks a node, is directed or is a multigraph. Also if the frames would break
        a hierarchy, or change the ``kind`` of one of its inclusion or adjacency edges.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 10)
    >>> nodes, _ = saltree.io.to_pandas(h)
    >>> nodes["share"] = nodes["area"] / nodes["area"].max()
    >>> saltree.io.update_from_pandas(h, nodes.sort_values("share"))
    >>> h.nodes[h.root]["share"]
    1.0
    """
    _check_simple(graph)
    node_rows = _matched(graph, _rows(nodes, _NODE))
    edge_rows = _matched(graph, _rows(edges, _ENDS))
    edits = _edits([graph.nodes[node] for (node,) in node_rows], node_rows, _NODE)
    edits |= _edits([graph.get_edge_data(*pair, {}) for pair in edge_rows], edge_rows, _ENDS)
    if _holds_hierarchies(graph):
        _check_kinds(graph, edits)
        _apply(edits, trial := graph.copy())
        read_graph(trial)  # refuses a broken hierarchy
    _apply(edits, graph)


def _matched(graph: nx.Graph, rows: dict[Key, Row]) -> dict[Key, Row]:
    """Use the graph's own names, since pandas turns 3 into 3.0 in a column that had gaps."""
    names = {node: node for node in graph}
    try:
        return {tuple(names[node] for node in key): cells for key, cells in rows.items()}
    except (KeyError, TypeError) as error:
        raise HierarchyError(f"the graph has no node {error}") from None


def _apply(edits: dict[Key, Row], graph: nx.Graph) -> None:
    graph.add_edges_from([key for key in edits if len(key) == 2 and not graph.has_edge(*key)])
    for key, changes in edits.items():
        for name, value in changes.items():
            data = graph.nodes[key[0]] if len(key) == 1 else graph.edges[key]
            if value is not _NO_VALUE:
                data[name] = value
            elif data.get(name) is not None:
                del data[name]


def _holds_hierarchies(graph: nx.Graph) -> bool:
    try:
        return bool(read_graph(graph).parts)
    except HierarchyError:  # a broken one, which the frames may mend
        return False


def _check_kinds(graph: nx.Graph, edits: dict[Key, Row]) -> None:
    for key, changes in edits.items():
        if len(key) == 2 and "kind" in changes:
            old = graph.get_edge_data(*key, {}).get("kind")
            if old in EDGE_KINDS and changes["kind"] != old:
                raise HierarchyError(
                    f"the frame would change the kind of the {old} edge {key}; leave out the "
                    "pairs for which h.has_edge(u, v), or use a column of another name"
                )


def _check_simple(graph: nx.Graph) -> None:
    if not is_simple(graph):
        raise HierarchyError(
            f"frames hold an undirected graph without parallel edges; got a {type(graph).__name__}"
        )


def _frame(rows: list[Row]) -> "DataFrame":
    import pandas as pd

    columns = {}
    for name in dict.fromkeys(name for row in rows for name in row):
        cells = [row.get(name) for row in rows]
        given = [cell for cell in cells if cell is not None]
        dtype = _WITH_GAPS.get(type(given[0])) if len(given) < len(cells) else None
        columns[name] = pd.Series(cells, dtype=dtype)
    return pd.DataFrame(columns, index=range(len(rows)))


def _rows(frame: "DataFrame | None", keys: tuple[str, ...]) -> dict[Key, Row]:
    """Return the cells of each node or pair of nodes, with None in the empty ones."""
    import pandas as pd

    if frame is None:
        return {}
    if not isinstance(frame, pd.DataFrame):
        raise FormatError(f"expected a pandas DataFrame; got a {type(frame).__name__}")
    if not frame.columns.is_unique or not all(isinstance(name, str) for name in frame.columns):
        raise FormatError("each column of a frame needs a name of its own, as text")
    for key in keys:
        if key not in frame.columns and key not in frame.index.names:
            raise FormatError(
                f"the frame has no column or index named {key!r}; rows are matched by it, "
                "and never by position"
            )
    ends = (frame[k] if k in frame.columns else frame.index.get_level_values(k) for k in keys)
    names = [name for name in frame.columns if name not in keys]
    cells = frame[names].to_numpy(object, copy=True)
    cells[frame[names].isna().to_numpy(bool)] = None
    rows: dict[Key, Row] = {}
    for named, row in zip(zip(*(end.tolist() for end in ends), strict=True), cells, strict=True):
        if any(pd.isna(node) is True for node in named):
            raise FormatError(f"a row of the frame has no {' or no '.join(keys)}")
        if named in rows or named[::-1] in rows:
            raise FormatError(f"the frame has {_owner(named)} twice")
        rows[named] = dict(zip(names, row.tolist(), strict=True))
    return rows


def _owner(key: Key) -> str:
    return f"node {key[0]!r}" if len(key) == 1 else f"edge {key}"


def _cells(data: Sequence[Row], keys: Iterable[Key], reserved: Collection[str]) -> list[Row]:
    """Flatten attributes. Vectors of float32, such as a network's features, get columns too."""
    widened = [
        {n: v.astype(np.float64) if _is_float32(v) else v for n, v in row.items() if v is not None}
        for row in data
    ]
    return flatten(widened, list(map(_owner, keys)), reserved)


def _is_float32(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype == np.float32


def _edits(data: list[Row], rows: dict[Key, Row], reserved: Collection[str]) -> dict[Key, Row]:
    """Return the attributes that each row changes. The others keep their values and types."""
    given = _by_attribute(next(iter(rows.values()), ()))
    held = _cells([{n: own[n] for n in given if n in own} for own in data], rows, reserved)
    known = _by_attribute({column for row in held for column in row})
    columns = {name: _all_columns(name, parts, known[name]) for name, parts in given.items()}
    edits: dict[Key, Row] = {key: {} for key in rows}
    for own, before, (key, cells) in zip(data, held, rows.items(), strict=True):
        differing = {c for c, cell in cells.items() if not _same(cell, before.get(c, _NO_VALUE))}
        for name, parts in columns.items():
            if not differing.isdisjoint(parts):
                after = {part: cells.get(part, before.get(part)) for part in parts}
                edits[key][name] = _value(name, after, own.get(name), _owner(key))
    return edits


def _by_attribute(columns: Collection[str]) -> defaultdict[str, list[str]]:
    grouped = defaultdict(list)
    for column in columns:
        (name,) = restore({column: "0"})  # any kind of column can hold this cell
        grouped[name].append(column)
    return grouped


def _all_columns(name: str, given: list[str], known: list[str]) -> list[str]:
    """Complete a frame's columns of a vector by the graph's. Columns of another form replace it."""
    parts = known if set(given) <= set(known) else given
    whole = restore(dict.fromkeys(parts, "0"))
    is_single = len(parts) == 1 and isinstance(whole[name], str | int)
    if not is_single and set(flatten([whole], [""], ())[0]) != set(parts):
        raise FormatError(f"the columns {sorted(given)} do not make one whole {name!r}")
    return parts


def _same(cell: Any, held: Any) -> bool:
    if cell is None:
        return bool(held != held)  # a NaN in the graph is an empty cell in the frame
    return type(cell) is type(held) and bool(cell == held)


def _value(name: str, cells: Row, old: Any, owner: str) -> Any:
    """Join the cells of one attribute. If all are empty, return `_NO_VALUE`."""
    if all(cell is None for cell in cells.values()):
        return _NO_VALUE
    if any(cell is None for cell in cells.values()):
        raise FormatError(f"{name!r} of {owner} has an empty cell beside full ones")
    try:
        value = restore(cells)[name]
    except (KeyError, TypeError, ValueError) as error:
        raise FormatError(f"the frame's {name!r} of {owner} cannot be read: {error}") from None
    return value.astype(np.float32) if _is_float32(old) and isinstance(value, np.ndarray) else value
