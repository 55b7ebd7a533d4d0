"""Edges between nodes that are alike."""

from __future__ import annotations

from collections.abc import Hashable

import networkx as nx
import numpy as np

from saltree._internal.numerics import one_thread
from saltree._internal.options import check_count, check_flag, check_number
from saltree._internal.types import Floats, Ints
from saltree.errors import HierarchyError, OptionError
from saltree.graph.operations.join import is_joint, part_numbers, read_graph
from saltree.graph.schema import EDGE_KINDS
from saltree.graph.storage import is_simple
from saltree.graph.values import NodeValues, WeightedGraph, graph_values


def link_nearest(
    graph: nx.Graph,
    attribute: NodeValues,
    k: int = 5,
    kind: str = "similar",
    *,
    across: bool = False,
    leaves: bool = False,
    sigma: float | None = None,
) -> list[tuple[Hashable, Hashable]]:
    """Add an edge from each node to the k nodes whose values are nearest to its own.

    An edge between values that are d apart has the ``weight`` exp(-d^2 / sigma^2), where d is the
    Euclidean distance. Two nodes that already have an edge keep it as it is, and count among the
    k, so a second call adds nothing. Memory grows with k times the number of nodes.

    Parameters
    ----------
    graph : networkx.Graph
        A `Hierarchy`, a result of `join`, or any undirected graph. It gets the edges.
    attribute : str, dict, Series, array, tensor, cue or function
        A number or a vector for each node, in any form that `infer` takes as evidence. A node
        without a value gets no edge.
    k : int
        How many neighbors each node chooses, if there are so many. Others can choose it too.
    kind : str
        The ``kind`` of the new edges, by which `infer` gives them a strength.
    across : bool
        In a joint graph, choose only among the nodes of the other parts.
    leaves : bool
        Link only the leaves of the hierarchies.
    sigma : float, optional
        The distance at which the weight falls to 1/e. The default is the root mean square of the
        distances to the chosen neighbors.

    Returns
    -------
    list of tuple
        The two nodes of each new edge.

    Raises
    ------
    HierarchyError
        If the graph is directed or a multigraph, or the values are not finite or are all missing.
    OptionError
        If `kind` is inclusion or adjacency, or `across` or `leaves` does not apply to the graph.

    Examples
    --------
    >>> import networkx as nx, saltree
    >>> graph = nx.empty_graph("abcd")
    >>> saltree.link_nearest(graph, {"a": 0, "b": 1, "c": 7, "d": 9}, k=1)
    [('a', 'b'), ('c', 'd')]
    """
    check_count("k", k)
    check_flag("across", across)
    check_flag("leaves", leaves)
    check_number("sigma", sigma, optional=True)
    if not isinstance(kind, str) or kind in EDGE_KINDS:
        raise OptionError(f"kind= takes a name other than inclusion and adjacency; got {kind!r}")
    if not is_simple(graph):
        raise HierarchyError(f"linking needs a networkx.Graph; got a {type(graph).__name__}")
    read = read_graph(graph)
    values = graph_values(read, attribute)
    values = values[:, None] if values.ndim == 1 else values
    groups = _candidates(read, values, across, leaves)
    with one_thread("sklearn.neighbors"):
        first, second, distance = _nearest_pairs(values, groups, k, across)
    if not len(distance):
        return []
    scale = sigma or float(np.sqrt(np.mean(distance**2))) or 1.0
    pairs, once = np.unique(np.sort([first, second], axis=0), axis=1, return_index=True)
    weights = np.exp(-np.square(distance[once] / scale))
    new = [
        (u, v, {"kind": kind, "weight": weight})
        for u, v, weight in zip(*read.nodes[pairs].tolist(), weights.tolist(), strict=True)
        if not graph.has_edge(u, v)
    ]
    graph.add_edges_from(new)
    return [(u, v) for u, v, _ in new]


def _candidates(read: WeightedGraph, values: Floats, across: bool, leaves: bool) -> list[Ints]:
    """Return the rows that get edges: those of each part, or all in one group."""
    chosen = ~np.isnan(values[:, 0])
    if not chosen.any():
        raise HierarchyError("no node has a value to link it by")
    if leaves:
        if not read.parts:
            raise OptionError("leaves= needs a hierarchy or a joint graph")
        chosen[: read.n_regions] &= np.concatenate([part.is_leaf for part in read.parts])
        chosen[read.n_regions :] = False
    rows = np.flatnonzero(chosen)
    if not across:
        return [rows]
    if not is_joint(read.graph):
        raise OptionError("across= needs a graph that saltree.join made")
    numbers = part_numbers(read.graph)
    groups: dict[int, list[int]] = {}
    for row, node in zip(rows.tolist(), read.nodes[rows].tolist(), strict=True):
        if node in numbers:
            groups.setdefault(numbers[node], []).append(row)
    return [np.array(group) for group in groups.values()]


def _nearest_pairs(
    values: Floats, groups: list[Ints], k: int, across: bool
) -> tuple[Ints, Ints, Floats]:
    """Return each row once for each of its neighbors, that neighbor, and their distance."""
    from sklearn.neighbors import NearestNeighbors

    # The search expands squares, which loses the digits of points far from the origin.
    points = values - np.nanmean(values, axis=0, dtype=np.float64)
    k = min(k, sum(map(len, groups)))
    neighbor, distance = np.zeros((len(points), k), np.int64), np.full((len(points), k), np.inf)

    def search(rows: Ints, among: Ints) -> None:
        is_same = rows is among  # without queries, scikit-learn leaves each point itself out
        index = NearestNeighbors(n_neighbors=min(k, len(among) - is_same)).fit(points[among])
        apart, found = index.kneighbors(None if is_same else points[rows])
        apart, found = np.hstack([distance[rows], apart]), np.hstack([neighbor[rows], among[found]])
        best = apart.argsort(axis=1, kind="stable")[:, :k]
        distance[rows], neighbor[rows] = (np.take_along_axis(x, best, 1) for x in (apart, found))

    def search_across(parts: list[Ints]) -> None:
        """Halve the parts, so that a row is searched log(parts) times, and not once a part."""
        if len(parts) > 1:
            halves = parts[: len(parts) // 2], parts[len(parts) // 2 :]
            left, right = map(np.concatenate, halves)
            search(left, right)
            search(right, left)
            for half in halves:
                search_across(half)

    if across:
        search_across(groups)
    elif len(groups[0]) > 1:
        search(groups[0], groups[0])
    is_found = np.isfinite(distance)
    return is_found.nonzero()[0], neighbor[is_found], distance[is_found]
