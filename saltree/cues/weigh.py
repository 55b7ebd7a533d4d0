"""`weigh`, which stores weights on edges."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Hashable, Mapping, Sized
from numbers import Real
from typing import Any

import networkx as nx
import numpy as np

from saltree._internal.options import check_number
from saltree._internal.types import Floats, Ints
from saltree.cues.distances import Distance, as_distance
from saltree.errors import CueError, HierarchyError, OptionError
from saltree.graph import Region, Regions
from saltree.graph.operations.join import read_graph
from saltree.graph.schema import ADJACENCY
from saltree.graph.table import Table, numbers
from saltree.graph.values import NodeValues, Scorer, WeightedGraph, graph_values, plain_values


def weigh(
    h: nx.Graph | Regions,
    weight: Distance | Callable[[Region, Region], Any] | NodeValues,
    name: str = "weight",
    *,
    kind: Hashable = ADJACENCY,
    sigma: float | None = None,
) -> None:
    """Store a number, 0 or more, as an attribute of each edge of one kind.

    Parameters
    ----------
    h : Hierarchy, its Regions, or any networkx graph
        The graph to write on.
    weight : values for the edges, or for the nodes
        For the edges: an `Affinity`, a `Distance` or a function of two regions, of which the one
        with the lower id comes first; a dict by edge; an array or tensor in the order in which
        ``h.edges`` lists the edges of this kind; the name of an edge attribute; or one number.
        For the nodes: whatever `saltree.score` takes. An edge whose nodes have values d apart
        then gets exp(-d^2 / sigma^2).
    name : str
        The attribute to write.
    kind : str
        "adjacency", "inclusion", or a kind of your own.
    sigma : float, optional
        For node values. The default is the root mean square of d over these edges.

    Raises
    ------
    HierarchyError
        If an edge gets no weight, or one that is negative or not finite.

    Notes
    -----
    Values that could be meant for the nodes or for the edges are refused. Give a dict by edge for
    the edges, or add `sigma` for the nodes.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 10)
    >>> saltree.weigh(h, lambda child, parent: child.area / parent.area, kind="inclusion")
    >>> saltree.weigh(h, "lab", sigma=20)
    """
    read = WeightedGraph.of_regions(Regions.of(h)) if isinstance(h, Regions) else read_graph(h)
    read.check_kinds("kind=", [kind])
    listed = [edge for edge in read.graph.edges(data=True) if edge[2].get("kind") == kind]
    if not listed:
        return
    pairs = [edge[:2] for edge in listed]
    edges = Table([edge[2] for edge in listed], lambda row: f"edge {pairs[row]}")
    given = plain_values(weight)
    if _is_for_nodes(given, read, edges, sigma):
        weights = _affinities(read, given, *_rows(read, pairs), sigma)
    elif callable(given):
        first, second = np.sort(_rows(read, pairs), axis=0)
        if len(read.parts) != 1 or second.max() >= read.n_regions:
            raise CueError(
                "a function of two regions needs edges among the regions of one hierarchy"
            )
        weights = as_distance(given)(read.parts[0], first, second)
    else:
        weights = _edge_values(given, edges, pairs)
    checked = Table([{name: value} for value in weights.tolist()], edges.describe)
    edges.write(name, checked.nonnegative(name))


def _rows(read: WeightedGraph, pairs: list[Any]) -> tuple[Ints, Ints]:
    first, second = (
        np.array([read.row(node) for node in ends]) for ends in zip(*pairs, strict=True)
    )
    return first, second


def _is_for_nodes(given: Any, read: WeightedGraph, edges: Table, sigma: float | None) -> bool:
    """Tell values for the nodes from values for the edges, and refuse those that fit both."""
    if isinstance(given, Distance | Real | type):
        fits = False, True
    elif callable(given):
        takes_two = not isinstance(given, Scorer) and _takes_two(given)
        fits = not takes_two, takes_two
    elif isinstance(given, str):
        fits = given in read, given in edges
    elif isinstance(given, Mapping):
        by_node = all(key in read.graph for key in given)
        fits = by_node, not by_node
    else:
        count = len(given) if isinstance(given, Sized) else None
        fits = count in (len(read), read.n_regions), count == len(edges)
    for_nodes, for_edges = fits
    if sigma is not None and for_edges and not for_nodes:
        raise OptionError("sigma= goes with values for the nodes, and these are for the edges")
    if for_nodes and for_edges and sigma is None:
        raise OptionError(
            "these values fit both the nodes and the edges; give a dict by edge, or sigma= to "
            "take them for the nodes"
        )
    if not (for_nodes or for_edges):
        raise HierarchyError(
            f"expected values for {len(edges)} edges or {len(read)} nodes, or the name of an "
            f"attribute of theirs; got {given!r:.60}"
        )
    return for_nodes


def _takes_two(function: Callable[..., Any]) -> bool:
    """Tell whether a function needs two regions. ``lambda region, k=k`` needs only one."""
    try:
        bound = inspect.signature(function).bind(None, None)
    except (TypeError, ValueError):  # some built-in functions have no signature
        return False
    taken = (bound.signature.parameters[name] for name in bound.arguments)
    return all(parameter.default is parameter.empty for parameter in taken)


def _affinities(
    read: WeightedGraph, given: Any, first: Ints, second: Ints, sigma: float | None
) -> Floats:
    values = graph_values(read, given).reshape(len(read), -1)
    ends = np.union1d(first, second)
    if (lacks := np.isnan(values[ends]).any(axis=1)).any():
        raise HierarchyError(f"{read.describe(int(ends[lacks.argmax()]))} has no value to weigh by")
    squared = sum(np.square(column[first] - column[second], dtype=float) for column in values.T)
    if sigma is None:
        sigma = float(np.sqrt(np.mean(squared))) or 1.0
    check_number("sigma", sigma)
    return np.asarray(np.exp(-squared / sigma**2))


def _edge_values(given: Any, edges: Table, pairs: list[Any]) -> Floats:
    if isinstance(given, str):
        return edges[given]
    if isinstance(given, Real):
        return np.full(len(edges), float(given))
    if isinstance(given, Mapping):
        given = [given.get((u, v), given.get((v, u))) for u, v in pairs]
    weights = numbers(list(given), lambda row: f"the weight of {edges.describe(row)}")
    if np.isnan(weights).any():
        row = int(np.argwhere(np.isnan(weights))[0, 0])
        raise HierarchyError(f"{edges.describe(row)} is given no weight")
    return weights
