"""Reading a graph's nodes and edges into arrays, and saying why when that fails."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from itertools import chain, compress, repeat
from numbers import Integral
from typing import Any, NamedTuple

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

    def __init__(self, nodes: Ints, first: Ints, second: Ints, data: list[dict[str, Any]]) -> None:
        self.first, self.second = first, second
        super().__init__(data, lambda row: f"edge ({nodes[first[row]]}, {nodes[second[row]]})")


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


def is_region_id(node: object) -> bool:
    return isinstance(node, Integral) and 0 <= int(node) < 2**31


def bad_region_id(node: object) -> HierarchyError:
    return HierarchyError(
        f"node {node!r} has an inclusion edge, which only regions have, and their ids are "
        "integers from 0 to 2**31 - 1; give your own edges another kind"
    )


class Contents(NamedTuple):
    """A graph sorted into its regions with their two kinds of edge, and the user's additions."""

    nodes: Ints
    data: list[dict[str, Any]]
    inclusion: Edges
    adjacency: Edges
    other_nodes: dict[Hashable, dict[str, Any]]
    other_edges: list[tuple[Hashable, Hashable, dict[str, Any]]]


def read_contents(h: nx.Graph, labels: Labels) -> Contents:
    """Read a graph. Its regions are the nodes that an inclusion edge or a label image names."""
    neighborhoods = dict(h.adjacency())
    names = list(neighborhoods)
    place = dict(zip(names, range(len(names)), strict=True))
    u, v, data = _read_edges(list(neighborhoods.values()), place)
    kinds = np.fromiter(map(dict.get, data.tolist(), repeat("kind")), object, len(data))
    is_adjacency = kinds == ADJACENCY
    rest = np.flatnonzero(~is_adjacency)
    inclusion = rest[kinds[rest] == INCLUSION]

    is_region = np.zeros(len(names) + 1, bool)  # the last entry serves labels without a node
    is_region[u[inclusion]] = is_region[v[inclusion]] = True
    is_region[list(map(place.get, labels.nodes.tolist(), repeat(-1)))] = True
    places = np.flatnonzero(is_region[:-1])
    nodes = _region_ids(list(compress(names, is_region.tolist())))
    order = nodes.argsort(kind="stable")
    nodes, row = nodes[order], np.full(len(names), -1)
    row[places[order]] = np.arange(len(nodes))

    first, second = np.minimum(row[u], row[v]), np.maximum(row[u], row[v])
    is_own = is_adjacency & (first >= 0)
    adjacency = np.flatnonzero(is_own)
    is_own[inclusion] = True
    if (loops := is_own & (u == v)).any():
        edge = loops.argmax()
        raise HierarchyError(f"node {names[u[edge]]} has an {kinds[edge]} edge to itself")
    attributes = h._node
    return Contents(
        nodes,
        list(map(attributes.__getitem__, nodes.tolist())),
        Edges(nodes, first[inclusion], second[inclusion], data[inclusion].tolist()),
        Edges(nodes, first[adjacency], second[adjacency], data[adjacency].tolist()),
        {names[k]: attributes[names[k]] for k in np.flatnonzero(row < 0).tolist()},
        [(names[u[k]], names[v[k]], data[k]) for k in np.flatnonzero(~is_own).tolist()],
    )


def _read_edges(neighborhoods: list[Any], place: dict[Hashable, int]) -> tuple[Ints, Ints, Array]:
    """Return each edge once: the places of its two nodes, and its attribute dict."""
    # Every step pays for this, so the loops over edges are left to C.
    u = np.arange(len(place)).repeat(list(map(len, neighborhoods)))
    v = np.fromiter(map(place.__getitem__, chain.from_iterable(neighborhoods)), np.int64, len(u))
    both_ways = chain.from_iterable([neighbors.values() for neighbors in neighborhoods])
    once = np.flatnonzero(u <= v)
    return u[once], v[once], np.fromiter(both_ways, object, len(u))[once]


def _region_ids(names: list[Any]) -> Ints:
    if not names:
        raise HierarchyError("the graph has no regions")
    if set(map(type, names)) != {int} or min(names) < 0 or max(names) >= 2**31:
        for name in names:
            if not is_region_id(name):
                raise bad_region_id(name)
    return np.array(names, np.int64)
