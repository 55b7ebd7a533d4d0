"""The nodes of any networkx graph as rows, and the forms in which steps take a value for each.

The rows have one order everywhere. Regions come first, in ascending order of id, and part by part
in a joint graph. Then come the other integer nodes, ascending, and then the rest as the graph
lists them.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import accumulate
from numbers import Real
from typing import Any, Protocol, Self, TypeAlias, runtime_checkable

import networkx as nx
import numpy as np
from numpy.typing import ArrayLike

from saltree._internal.arrays import as_array
from saltree._internal.types import Array, Bools, Floats
from saltree.errors import HierarchyError, OptionError
from saltree.graph.region import Region, all_regions
from saltree.graph.regions import Regions
from saltree.graph.schema import EDGE_KINDS, INCLUSION
from saltree.graph.table import Edges, Table, numbers

#: A kind of edge, or several.
Kinds = str | Collection[Hashable]


class WeightedGraph(Table):
    """The nodes of a graph as rows, and its edges by kind.

    Attributes
    ----------
    graph : networkx.Graph
    nodes : ndarray
        The node of each row: integers if all are, and else objects.
    parts : list of Regions
        The hierarchies whose regions are the first rows: none, one, or those of a joint graph.
    starts : list of int
        The first row of each part, and then the number of regions.
    """

    def __init__(
        self, graph: nx.Graph, nodes: Array, data: list[dict[str, Any]], parts: list[Regions]
    ) -> None:
        super().__init__(data, lambda row: f"node {nodes.item(row)!r}")
        self.graph, self.nodes, self.parts = graph, nodes, parts
        self.starts: list[int] = list(accumulate(map(len, parts), initial=0))

    @classmethod
    def of_regions(cls, regions: Regions) -> Self:
        """Take the regions alone, from a read that is already made."""
        return cls(regions.graph, regions.nodes, regions.data, [regions])

    @property
    def n_regions(self) -> int:
        return self.starts[-1]

    @property
    def roots(self) -> list[int]:
        """The row of each part's root."""
        return [end - 1 for end in self.starts[1:]]

    @property
    def is_extra(self) -> Bools:
        """Which rows stand beside regions, but are none."""
        return (np.arange(len(self)) >= self.n_regions) & bool(self.parts)

    def row(self, node: Hashable) -> int:
        if node not in self._rows:
            raise HierarchyError(f"the graph has no node {node!r}")
        return self._rows[node]

    @cached_property
    def _rows(self) -> dict[Hashable, int]:
        return {node: row for row, node in enumerate(self.nodes.tolist())}

    def kinds(self) -> list[Hashable]:
        """Return inclusion and adjacency, if the graph can have them, and then the rest by name."""
        own = [kind for kind in EDGE_KINDS if self.parts or kind in self._other_edges]
        return [*own, *sorted(self._other_edges.keys() - own, key=str)]

    def check_kinds(self, option: str, kinds: Kinds) -> list[Hashable]:
        """Return the kinds that an option names, each once. Refuse any that the graph lacks."""
        listed = [kinds] if isinstance(kinds, str) or not isinstance(kinds, Iterable) else kinds
        for kind in listed:
            # A hierarchy, or a cut, of one region has no edge of its own kinds.
            is_own = kind in EDGE_KINDS and (self.parts or len(self) == 1)
            if not is_own and kind not in self.kinds():
                known = ", ".join(map(repr, self.kinds())) or "none"
                raise OptionError(
                    f"{option} names the kind {kind!r}, which no edge has; the kinds are {known}"
                )
        return list(dict.fromkeys(listed))

    def edges(self, kind: Hashable) -> list[Edges]:
        """Return the edges of a kind. A hierarchy's inclusion edges run from child to parent."""
        sets = []
        for start, part in zip(self.starts, self.parts if kind in EDGE_KINDS else (), strict=False):
            own = part.inclusion if kind == INCLUSION else part.adjacency
            first, second = own.first + start, own.second + start
            sets.append(Edges(self.nodes, first, second, own.data, part.structure))
        return [*sets, self._other_edges[kind]] if kind in self._other_edges else sets

    @cached_property
    def _other_edges(self) -> dict[Hashable, Edges]:
        """The edges that are not the hierarchies' own, by kind, which may be None."""
        is_whole = self.parts and self.parts[0].graph is self.graph
        candidates = self.parts[0].other_edges if is_whole else self.graph.edges(data=True)
        if not candidates:
            return {}
        rows, found = self._rows, defaultdict(list)
        part = np.searchsorted(self.starts, np.arange(len(self)), "right").tolist()
        for u, v, data in candidates:
            if u in rows and v in rows:
                i, j, kind = rows[u], rows[v], data.get("kind")
                if not isinstance(kind, Hashable):
                    raise HierarchyError(
                        f"edge {(u, v)} has the kind {kind!r:.60}; expected a name"
                    )
                if not (kind in EDGE_KINDS and part[i] == part[j] and i < self.n_regions):
                    found[kind].append((i, j, data))
        sets = {}
        for kind, edges in found.items():
            first, second = np.array([edge[:2] for edge in edges]).T.copy()
            sets[kind] = Edges(self.nodes, first, second, [edge[2] for edge in edges], None)
        return sets


@runtime_checkable
class Scorer(Protocol):
    """What a `saltree.Cue` is to the steps below the cues."""

    def compute(self, regions: Regions) -> Any: ...
    def __call__(self, regions: Regions) -> Floats: ...


#: An attribute's name; a dict or pandas Series by node; an array or tensor in the order of the
#: rows; a cue; a function of one region; or one number for all.
NodeValues: TypeAlias = str | Mapping[Any, Any] | ArrayLike | Scorer | Callable[[Region], Any]


def plain_values(values: Any) -> Any:
    """Turn a pandas Series or frame into a dict by its index, and a PyTorch tensor into an array.

    A frame or a tensor of one column, as a network gives it, becomes numbers.
    """
    if hasattr(values, "iloc"):
        if not values.index.is_unique:
            node = values.index[values.index.duplicated()].tolist()[0]
            raise HierarchyError(f"the index has node {node!r} twice")
        return dict(zip(values.index, _without_column(values.to_numpy()), strict=True))
    if isinstance(values, np.ma.MaskedArray):
        return np.array(values.tolist())  # with None where it is masked
    if hasattr(values, "detach"):
        array = as_array(values).astype(np.float64)
        return _without_column(array) if array.ndim else array.item()
    return values


def _without_column(array: Array) -> Array:
    return array[:, 0] if array.shape[1:] == (1,) else array


def node_values(regions: Regions, values: NodeValues) -> Floats:
    """Return a number or vector for each region, with NaN where it has none."""
    return graph_values(WeightedGraph.of_regions(regions), values)


def node_numbers(
    regions: Regions, values: NodeValues, name: str, needed: Bools | bool = True
) -> Floats:
    """Return one number for each region. Those that are not `needed` may lack it, and get NaN."""
    given = _without_column(node_values(regions, values))
    if given.ndim > 1:
        raise HierarchyError(f"{name} must be one number for each region; got vectors")
    if (missing := np.isnan(given) & needed).any():
        raise HierarchyError(f"{name} has no value for {regions.describe(int(missing.argmax()))}")
    return np.array(given, np.float64)


def graph_values(read: WeightedGraph, values: NodeValues) -> Floats:
    """Return a number or vector for each row of any graph, with NaN where a node has none."""
    given = plain_values(values)
    if isinstance(given, str):
        return read.partial(given)
    if isinstance(given, type):
        raise HierarchyError(f"{given.__name__} is a class; pass {given.__name__}()")
    if callable(given):
        return _computed(read, given)
    is_floats = isinstance(given, np.ndarray) and given.dtype.kind == "f"
    if is_floats and given.shape == (len(read),) and np.isfinite(given).all():
        return np.array(given, np.float64)  # what the models pass, with nothing to convert
    if isinstance(given, Real):
        listed: list[Any] = [given] * len(read)
    elif isinstance(given, Mapping):
        for node in given:
            if node not in read.graph:
                raise HierarchyError(f"a value is given for node {node!r}, which the graph lacks")
        listed = [given.get(node) for node in read.nodes.tolist()]
    else:
        listed = _listed(read, given)
    # Frames and solutions hold NaN for a node that is no region and has no value.
    for row in np.flatnonzero(read.is_extra):
        with suppress(TypeError, ValueError):  # `numbers` names what is no number
            listed[row] = None if np.isnan(listed[row]).all() else listed[row]
    return numbers(listed, lambda row: f"the value of {read.describe(row)}")


def _listed(read: WeightedGraph, values: Any) -> list[Any]:
    """Take a value for each node of the graph, or for its regions, which are the first rows."""
    counts = sorted({read.n_regions or len(read), len(read.graph)})
    is_list = isinstance(values, list | tuple)  # numpy would refuse a ragged one without a place
    shape = (len(values),) if is_list else np.shape(values)
    if not shape or shape[0] not in counts:
        expected = " regions or ".join(map(str, counts))
        raise HierarchyError(f"expected a value for each of {expected} nodes; got shape {shape}")
    check_list_order(values, read.graph, read.nodes)
    listed = list(values) if is_list else np.asarray(values).tolist()
    return listed[: len(read)] + [None] * (len(read) - len(listed))


def check_list_order(values: Any, graph: nx.Graph, nodes: Array) -> None:
    """Refuse a list for the rows `nodes` that a loop over the graph would give in another order."""
    if not isinstance(values, list | tuple):
        return
    rows = nodes[: len(values)].tolist()
    among = graph if len(values) == len(graph) else set(rows)
    for listed, row in zip((node for node in graph if node in among), rows, strict=False):
        if listed != row:
            raise HierarchyError(
                f"a list could follow the graph's order or that of the rows, and the graph lists "
                f"node {listed!r} where the rows have {row!r}; pass dict(zip(graph, values)) for "
                "the graph's order, or np.array(values) for that of the rows"
            )


def _computed(read: WeightedGraph, cue: Any) -> Floats:
    """Run a cue, or a function of one region, on each hierarchy. Other nodes get no value."""
    if not read.parts:
        raise HierarchyError(
            "a cue or a function needs the regions of a hierarchy; for this graph, give an "
            "attribute's name, a dict by node or an array"
        )
    if isinstance(cue, Scorer) and len(read.parts) == 1 and len(read) == read.n_regions:
        return cue(read.parts[0])
    listed: list[Any] = []
    for part in read.parts:
        listed.extend(cue(part) if isinstance(cue, Scorer) else map(cue, all_regions(part)))
    listed += [None] * (len(read) - len(listed))
    return numbers(listed, lambda row: f"the value of {read.describe(row)}")
