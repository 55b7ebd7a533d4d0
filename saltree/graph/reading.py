"""Reading a graph's nodes and edges into arrays, and saying why when that fails."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import chain, compress
from numbers import Integral
from typing import Any

import networkx as nx
import numpy as np

from saltree._internal.types import Array, Bools, Floats, Ints
from saltree.errors import HierarchyError
from saltree.graph.raster import Labels, Picture
from saltree.graph.schema import ADJACENCY, INCLUSION, STRUCTURES


class Table:
    """The attribute dicts of some nodes or edges. Indexing gives one attribute as an array."""

    def __init__(self, data: list[dict[str, Any]], describe: Callable[[int], str]) -> None:
        self.data = data
        self.describe = describe
        self._columns: dict[str, Floats] = {}

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, name: str) -> Floats:
        """Return read-only floats, one number or vector a row. All rows must have a finite one."""
        if name not in self._columns:
            column = self.partial(name)
            if np.isnan(column).any():
                raise HierarchyError(f"{self.describe(_first(np.isnan(column)))} has no {name!r}")
            column.flags.writeable = False
            self._columns[name] = column
        return self._columns[name]

    def attributes(self) -> list[Any]:
        """Return the names that any row has."""
        return list(dict.fromkeys(chain.from_iterable(self.data)))

    def numeric_attributes(self) -> list[str]:
        """Return the names that are a finite number or vector in every row."""
        names = []
        for name in self.attributes():
            with suppress(HierarchyError):
                self[name]
                names.append(name)
        return names

    def nonnegative(self, name: str) -> Floats:
        """Return an attribute that must be one number, 0 or more, in each row."""
        column = self[name]
        if column.ndim > 1 or (column < 0).any():
            row = 0 if column.ndim > 1 else _first(column < 0)
            raise HierarchyError(
                f"{name!r} of {self.describe(row)} is {column[row]}; expected a number, 0 or more"
            )
        return column

    def partial(self, name: str) -> Floats:
        """Return an attribute that some rows may lack, with NaN in those."""
        values = [data.get(name) for data in self.data]
        if values and all(value is None for value in values):
            known = ", ".join(map(str, self.data[0])) or "nothing"
            raise HierarchyError(f"{self.describe(0)} has no {name!r}; it has {known}")
        return numbers(values, lambda row: f"{name!r} of {self.describe(row)}")

    def write(self, name: str, values: Array) -> None:
        """Store a number or a vector for each row in the graph, as the attribute `name`."""
        plain = values.tolist() if values.ndim == 1 else np.array(values)
        for data, value in zip(self.data, plain, strict=True):
            data[name] = value
        self._columns.pop(name, None)

    def erase(self, names: Sequence[str]) -> None:
        """Remove these attributes from every row, in the graph."""
        for name in names:
            for data in self.data:
                data.pop(name, None)


def column_names(name: str, values: Floats) -> list[str]:
    """Name each entry of an attribute's vectors, or its one number."""
    return [f"{name}[{k}]" for k in range(values.shape[1])] if values.ndim > 1 else [name]


def numbers(values: Sequence[Any], describe: Callable[[int], str]) -> Floats:
    """Stack finite numbers, or vectors of one length. None becomes NaN."""
    rows = [row for row, value in enumerate(values) if value is not None]
    given = _finite([values[row] for row in rows])
    if given is None or given.ndim > 2:
        for row in rows:
            one = _finite(values[row])
            if one is None or one.ndim > 1 or one.shape != np.shape(values[rows[0]]):
                raise HierarchyError(
                    f"{describe(row)} is {values[row]!r:.60}; "
                    "expected finite numbers, or vectors of one length"
                )
    assert given is not None
    if len(rows) == len(values):
        return as_scores(given)
    stacked = np.full((len(values), *given.shape[1:]), np.nan)
    stacked[rows] = given
    return stacked


def as_scores(values: Array) -> Floats:
    """Convert to float64, but for float32 vectors, which can be long."""
    return (
        values if values.ndim > 1 and values.dtype == np.float32 else np.asarray(values, np.float64)
    )


def _finite(values: object) -> Floats | None:
    try:
        array = np.asarray(values)
    except ValueError:  # ragged
        return None
    return array if array.dtype.kind in "biuf" and np.isfinite(array).all() else None


def _first(flags: Bools) -> int:
    return int(np.argwhere(flags)[0, 0])


class Edges(Table):
    """The edges of one kind.

    Attributes
    ----------
    first, second : ndarray of int
        The rows of each edge's nodes, with `first` < `second`: child and parent, for inclusion.
    """

    def __init__(self, nodes: Ints, ends: Ints, data: list[dict[str, Any]]) -> None:
        self.first, self.second = ends if nodes[-1] == len(nodes) - 1 else nodes.searchsorted(ends)
        super().__init__(data, lambda row: f"edge ({ends[0, row]}, {ends[1, row]})")


def read_bulk(h: nx.Graph) -> tuple[str, Picture, Labels]:
    """Return a hierarchy's structure, picture and labels."""
    if not isinstance(h, nx.Graph) or h.is_directed() or h.is_multigraph():
        hint = "; saltree.bpt builds one, and saltree.saliency runs a model on a picture"
        is_picture = isinstance(h, np.ndarray | str)
        raise HierarchyError(f"expected a Hierarchy; got {type(h).__name__}{hint * is_picture}")
    structure, picture, labels = (h.graph.get(key) for key in ("structure", "picture", "labels"))
    if not (
        structure in STRUCTURES and isinstance(picture, Picture) and isinstance(labels, Labels)
    ):
        raise HierarchyError(
            "this graph is not a hierarchy: h.graph lacks its structure, picture or labels"
        )
    return structure, picture, labels


def read_nodes(h: nx.Graph) -> tuple[Ints, list[dict[str, Any]]]:
    """Return the node ids in ascending order, and their attribute dicts."""
    data = dict(h.nodes(data=True))
    if not data:
        raise HierarchyError("the graph has no nodes")
    if set(map(type, data)) != {int} or min(data) < 0 or max(data) >= 2**31:
        for node in data:
            if not isinstance(node, Integral) or not 0 <= int(node) < 2**31:
                raise HierarchyError(f"node ids are integers from 0 to 2**31 - 1; got {node!r}")
    nodes = sorted(data)
    return np.array(nodes, np.int64), [data[node] for node in nodes]


def read_edges(h: nx.Graph, nodes: Ints) -> tuple[Edges, Edges]:
    """Return the inclusion edges and the adjacency edges."""
    # Every public call pays for this, so the loops over edges are left to C.
    adjacent = dict(h.adjacency())
    neighborhoods = adjacent.values()
    u = np.repeat(list(adjacent), list(map(len, neighborhoods)))
    v = np.fromiter(chain.from_iterable(neighborhoods), np.int64, len(u))
    if (u == v).any():
        raise HierarchyError(f"node {u[u == v][0]} has an edge to itself")
    both_ways = chain.from_iterable(neighbors.values() for neighbors in neighborhoods)
    data = list(compress(both_ways, (u < v).tolist()))
    ends = np.stack([u, v])[:, u < v]
    kinds = np.fromiter([edge.get("kind") for edge in data], object, len(data))
    is_inclusion, is_adjacency = kinds == INCLUSION, kinds == ADJACENCY
    if not (is_inclusion | is_adjacency).all():
        edge = _first(~(is_inclusion | is_adjacency))
        raise HierarchyError(
            f"edge {tuple(ends[:, edge].tolist())} has kind {kinds[edge]!r}; "
            f"expected {INCLUSION!r} or {ADJACENCY!r}"
        )
    inclusion, adjacency = (
        Edges(nodes, ends[:, chosen], list(compress(data, chosen.tolist())))
        for chosen in (is_inclusion, is_adjacency)
    )
    return inclusion, adjacency
