"""A graph as the arrays that graph learning libraries take."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import networkx as nx
import numpy as np

from saltree._internal.types import Array, Bools, Floats
from saltree.errors import HierarchyError
from saltree.graph.operations.join import read_graph
from saltree.graph.operations.truth import TRUTH_ATTRIBUTES
from saltree.graph.schema import (
    ADJACENCY,
    COUNTED_SHARE,
    INCLUSION,
    LABEL,
    NODE_ATTRIBUTES,
    OBJECT_SHARE,
    TRUE_LABEL,
)
from saltree.graph.table import Edges, feature_matrix, subtable
from saltree.graph.values import WeightedGraph
from saltree.io.plain import plain_names

#: Attributes that can give the answer away, and so are features only if they are asked for.
_ANSWERS = (*TRUTH_ATTRIBUTES, LABEL)
#: The names of the edge types 0, 1 and 2, which every graph has.
OWN_TYPES = ("to_parent", "to_child", ADJACENCY)

Names = str | Sequence[str] | None


def to_arrays(
    graph: nx.Graph, attributes: Names = None, edge_attributes: Names = None
) -> dict[str, Array]:
    """Return node features, targets and edges, named as in PyTorch Geometric.

    The rows are in the order that `saltree.infer` states, which for regions is ascending id.

    Parameters
    ----------
    graph : networkx.Graph
        A `Hierarchy`, a result of `saltree.join`, or any other graph. An undirected edge is listed
        in both directions, but a self-loop or a directed edge once. Parallel edges stay apart.
    attributes : list of str, optional
        The node attributes that make ``x``. By default all that are numbers or vectors on every
        node, but for ``label`` and those that come from a true mask. Beside regions, a node that
        is no region needs none of them, and has 0 where it lacks one.
    edge_attributes : list of str, optional
        The edge attributes that make ``edge_attr``. By default all that are numbers or vectors.
        An edge that lacks one has 0, or 1 for ``weight``.

    Returns
    -------
    dict of ndarray
        ``x`` (float32, nodes x features), with ``feature_names``.

        ``y`` (float32), if the graph has ``object_share``, and ``y_weight``: the share of the
        node's pixels that the mask does not ignore. Both are 0 for a node without a share.
        If the graph has ``true_label``, ``y`` is that (int64), and -1 for a node without one.

        ``node_id`` and ``is_region`` for each row. Unless all nodes are integers, ids are text.

        ``edge_index`` (int64, 2 x edges, in rows of ``x``) and ``edge_weight``.

        ``edge_attr`` (float32, edges x features), with ``edge_feature_names``.

        ``edge_type``, an index into ``edge_type_names``: 0 from child to parent, 1 from parent to
        child, 2 for adjacency, and from 3 the other kinds in the order of their names.

    Raises
    ------
    HierarchyError
        If an attribute that is named is missing, or is no finite number or vector.

    Examples
    --------
    >>> import saltree
    >>> arrays = saltree.io.to_arrays(saltree.bpt(saltree.demo_photo(), 10), ["lab", "area"])
    >>> arrays["x"].shape, arrays["feature_names"].tolist()
    ((19, 4), ['lab[0]', 'lab[1]', 'lab[2]', 'area'])
    """
    read = read_graph(graph)
    is_region = _is_region(read)
    x, feature_names = feature_matrix(_node_columns(read, is_region, attributes), len(read))
    # An array of objects could be saved only as a pickle.
    ids = np.array(plain_names(read.nodes), str) if read.nodes.dtype == object else read.nodes
    arrays = {
        "x": x,
        "feature_names": np.array(feature_names, str),
        "node_id": np.array(ids),
        "is_region": is_region,
    }
    return arrays | _targets(read) | _edge_arrays(read, edge_attributes)


def _targets(read: WeightedGraph) -> dict[str, Array]:
    for name, none, dtype in ((TRUE_LABEL, -1, np.int64), (OBJECT_SHARE, 0, np.float32)):
        if any(data.get(name) is not None for data in read.data):
            target = read.partial(name)
            counted = [data.get(COUNTED_SHARE, 1) for data in read.data]
            weight = np.where(target >= 0, counted, 0).astype(np.float32)
            return {"y": np.nan_to_num(target, nan=none).astype(dtype), "y_weight": weight}
    return {}


def _listed(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _is_region(read: WeightedGraph) -> Bools:
    if read.parts:
        return ~read.is_extra
    return np.array([data.keys() >= set(NODE_ATTRIBUTES) for data in read.data], bool)  # a cut


def _node_columns(read: WeightedGraph, is_region: Bools, attributes: Names) -> dict[str, Floats]:
    """Regions must have each attribute. In a graph without regions, all nodes must."""
    required = subtable(read, np.flatnonzero(is_region)) if is_region.any() else read
    if attributes is None:
        names = [name for name in required.numeric_attributes() if name not in _ANSWERS]
    elif not (names := _listed(attributes)):
        raise HierarchyError("there is no attribute to make features of")
    columns = {name: required[name] for name in names}
    if len(required) < len(read):
        columns = {name: read.partial(name, missing=0.0) for name in names}
    return columns


def _edge_arrays(read: WeightedGraph, attributes: Names) -> dict[str, Array]:
    type_names = list(OWN_TYPES)
    sets: list[Edges] = []
    # For each listed edge: its two rows, its type, and its place among the edges of all sets.
    listed, count = [np.empty((4, 0), np.int64)], 0
    for kind in read.kinds():
        for edges in read.edges(kind):
            if kind == INCLUSION and edges.structure:
                forth, back = 0, 1
            else:
                name = "" if kind is None else str(kind)
                type_names += [name] * (name not in type_names)
                forth = back = type_names.index(name)
            place = count + np.arange(len(edges))
            listed.append(np.stack([edges.first, edges.second, np.full_like(place, forth), place]))
            if not read.graph.is_directed():
                reverse = np.stack([edges.second, edges.first, np.full_like(place, back), place])
                listed.append(reverse[:, edges.first != edges.second])
            sets.append(edges)
            count += len(place)
    source, target, edge_type, place = np.hstack(listed)
    weights = np.concatenate([np.empty(0), *(_weights(edges) for edges in sets)])
    joined = Edges.joined(read.nodes, sets)
    edge_attr, names = feature_matrix(_edge_columns(joined, attributes, weights), count)
    return {
        "edge_index": np.stack([source, target]),
        "edge_weight": weights[place].astype(np.float32),
        "edge_type": edge_type,
        "edge_type_names": np.array(type_names),
        "edge_attr": edge_attr[place],
        "edge_feature_names": np.array(names, str),
    }


def _weights(edges: Edges) -> Floats:
    """Read the weights, which unlike those of an energy may be negative."""
    weights = edges.filled("weight")["weight"]
    if weights.ndim > 1:
        raise HierarchyError(f"the weight of {edges.describe(0)} is a vector")
    return weights


def _edge_columns(table: Edges, attributes: Names, weights: Floats) -> dict[str, Floats]:
    def column(name: Any) -> Floats:
        return weights if name == "weight" else table.partial(name, missing=0.0)

    if attributes is not None:
        return {name: column(name) for name in _listed(attributes)}
    columns = {"weight": weights}
    for name in table.attributes():
        with suppress(HierarchyError):
            if name != "kind":
                columns[name] = column(name)
    return columns
