"""The quadratic energy of a graph, and how it is read from node and edge attributes."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING, Any, Self

import networkx as nx
import numpy as np

from saltree._internal.options import check_number
from saltree._internal.types import Array, Bools, Floats, Ints
from saltree.errors import HierarchyError, OptionError
from saltree.graph import Regions
from saltree.graph.arrays.trees import components
from saltree.graph.operations.join import read_graph
from saltree.graph.schema import ADJACENCY, INCLUSION, TREE
from saltree.graph.table import numbers
from saltree.graph.values import Kinds, NodeValues, WeightedGraph, graph_values, plain_values
from saltree.inference.strokes import Stroke, clamps_of_strokes

if TYPE_CHECKING:
    from scipy.sparse import csc_array

#: The default strength of the inclusion edges of a merge tree. That of all other edges is 1.
_TREE_INCLUSION = 16.0


def is_missing(values: Floats) -> Bools:
    """Flag the rows whose number or vector is NaN."""
    return np.asarray(np.isnan(values if values.ndim == 1 else values[:, 0]))


@dataclass(frozen=True, eq=False)
class Energy:
    """E(s) = sum of confidence * (s - evidence)^2 + sum over edges of coupling * (s_i - s_j)^2.

    It stands for the Gaussian with density proportional to exp(-E / 2). Make one with
    `saltree.energy`. Calling it on a value for each row gives E.

    Parameters
    ----------
    nodes : ndarray
        The node of each row, in the order that `saltree.infer` states.
    evidence, confidence : ndarray
        For each row. A row without a data term has confidence 0. The evidence can be vectors.
    first, second, coupling : ndarray
        The two rows and the coupling of each edge.
    clamped : ndarray
        The value at which each row is held, and NaN where it is not. It has the evidence's shape.

    Examples
    --------
    >>> import networkx as nx, numpy as np, saltree
    >>> energy = saltree.energy(nx.path_graph(2), [0, 1])
    >>> energy(np.array([0.5, 0.5]))
    0.5
    """

    nodes: Array
    evidence: Floats
    confidence: Floats
    first: Ints
    second: Ints
    coupling: Floats
    clamped: Floats

    def __call__(self, values: Floats) -> float:
        errors = np.where(self.confidence > 0, (values - self.evidence).T, 0)
        gaps = (values[self.first] - values[self.second]).T
        return float(np.sum(errors**2 * self.confidence) + np.sum(gaps**2 * self.coupling))

    @property
    def is_free(self) -> Bools:
        """Which rows are unknowns: they are not clamped, and have a data term or an edge."""
        has_term: Bools = self.confidence > 0
        has_term[self.first] = has_term[self.second] = True
        return np.asarray(is_missing(self.clamped) & has_term)

    @property
    def information(self) -> Floats:
        """The vector b of J s = b, whose solution minimizes an energy without clamps."""
        return (self.confidence * self.evidence.T).T

    def precision(self) -> csc_array:
        """Return the matrix J of J s = b. Clamps are not in it: call `conditioned` first.

        Returns
        -------
        scipy.sparse.csc_array
            The Laplacian of the couplings, plus the confidences on the diagonal.
        """
        from scipy.sparse import coo_array, diags_array

        links = coo_array((self.coupling, (self.first, self.second)), (len(self.nodes),) * 2)
        links = links + links.T
        return (diags_array(self.confidence + links.sum(axis=0)) - links).tocsc()

    def conditioned(self) -> Self:
        """Return the energy of the free nodes alone.

        Returns
        -------
        Energy
            It has no clamps. Edges to clamped nodes have become data terms.
        """
        free = self.is_free
        if free.all():
            return self
        ends, others = np.append(self.first, self.second), np.append(self.second, self.first)
        pull = np.where(free[others], 0, np.tile(self.coupling, 2))
        confidence = self.confidence + np.bincount(ends, pull, len(free))
        information, held = self.information, np.flatnonzero(pull)
        np.add.at(information, ends[held], (pull[held] * self.clamped[others[held]].T).T)
        evidence = (information.T / np.where(confidence > 0, confidence, 1)).T
        kept, row = free[self.first] & free[self.second], np.cumsum(free) - 1
        return replace(
            self,
            nodes=self.nodes[free],
            evidence=evidence[free],
            confidence=confidence[free],
            first=row[self.first[kept]],
            second=row[self.second[kept]],
            coupling=self.coupling[kept],
            clamped=self.clamped[free],
        )


def energy(
    graph: nx.Graph,
    evidence: NodeValues,
    *,
    edges: Kinds | None = None,
    inclusion: float | None = None,
    adjacency: float | None = None,
    strengths: Mapping[Any, float] | None = None,
    weight: str | None = "weight",
    confidence: NodeValues = 1.0,
    clamp: Mapping[Any, Any] | None = None,
    foreground: Stroke | None = None,
    background: Stroke | None = None,
) -> Energy:
    """Return the energy that `saltree.infer` minimizes, given the same terms and clamps.

    It is ``sum(confidence * (s - evidence)**2) + sum(strength * weight * (s_i - s_j)**2)``.

    Parameters
    ----------
    graph : networkx.Graph
        A `Hierarchy`, a result of `join`, or any undirected graph with any node names. Parallel
        edges add up, and an edge from a node to itself has no effect.
    evidence : str, dict, Series, array, tensor, cue or function
        A node attribute's name, values by node or in the order of the rows, or a cue or a function
        of one region. A node without a value has no data term.
    edges : str or tuple of str, optional
        The values of the edge attribute ``kind`` that count. On a hierarchy or a joint graph the
        default is inclusion, and each kind that is given a strength. On another it is all edges.
    inclusion, adjacency : float, optional
        The strengths of these kinds. The default is 16 for inclusion in a merge tree, and else 1.
    strengths : dict, optional
        The strength of any kind, as in ``{"similar": 2.0}``. The default is 1.
    weight : str or None
        The edge attribute that the strength multiplies. None weighs all edges alike. A missing
        one counts as 1, as in networkx, but a hierarchy's inclusion and adjacency edges need it.
    confidence : float, or as `evidence`
        The weight of each data term. A single number applies to every node but a hierarchy's root.
    clamp : dict, optional
        Hold these nodes at these numbers or vectors.
    foreground, background : array, path or list of points, optional
        Hold the leaves of a hierarchy under a stroke at 1 or at 0. A stroke is an H x W mask or its
        file, a line through (row, column) points, or a list of lines. A leaf under both goes with
        the majority.

    Returns
    -------
    Energy
        The terms as arrays, for `saltree.inference.solve`, for pgmpy or for a solver of your own.

    Raises
    ------
    HierarchyError
        If the graph is directed, a weight is negative or NaN, or a connected part has no evidence.
    OptionError
        If no edge has a kind or a weight that is named, an option is out of range, or a node of
        your own has evidence or a clamp but none of the edges that count.

    Examples
    --------
    >>> import networkx as nx, saltree
    >>> saltree.energy(nx.Graph([("a", "b")]), {"a": 1}).precision().toarray().tolist()
    [[2.0, -1.0], [-1.0, 1.0]]
    """
    read = graph if isinstance(graph, WeightedGraph) else read_graph(graph)
    if read.graph.is_directed():
        raise HierarchyError(
            "inference needs an undirected graph, since an edge pulls on both of its nodes; "
            "pass graph.to_undirected()"
        )
    if not len(read):
        raise HierarchyError("the graph has no nodes")
    chosen = _strengths(read, edges, strengths, {INCLUSION: inclusion, ADJACENCY: adjacency})
    first, second, coupling = _couplings(read, chosen, weight)
    values: Floats = graph_values(read, evidence).astype(np.float64)
    values = values.ravel() if values.size == len(read) else values
    trust = np.where(is_missing(values), 0, _confidence(read, confidence))
    values, clamped = _same_shape(values, _clamps(read, clamp, foreground, background))

    if read.is_extra.any():
        has_value = (trust > 0) & (not isinstance(evidence, Real))  # one number singles out no node
        _check_joined(read, chosen, has_value | ~is_missing(clamped))

    _anchor_parts(read, components(len(read), first, second), values, trust, clamped)
    values = np.where(np.isnan(values), 0, values)
    return Energy(read.nodes, values, trust, first, second, coupling, clamped)


def read_energy(regions: Regions, evidence: NodeValues, **terms: Any) -> Energy:
    """Return the `energy` of a hierarchy's regions alone, from a read that is already made."""
    return energy(WeightedGraph.of_regions(regions), evidence, **terms)


def _strengths(
    read: WeightedGraph,
    edges: Kinds | None,
    strengths: Mapping[Any, float] | None,
    keywords: dict[str, float | None],
) -> dict[Hashable, float | None]:
    """Return the kinds that count, each with its strength, or None for its default."""
    if not isinstance(strengths, Mapping | None):
        raise OptionError(f"strengths= takes a dict from kind to number; got {strengths!r:.60}")
    given = dict(strengths or {})
    for kind in read.check_kinds("strengths=", list(given)):
        check_number(f"the strength of {kind!r}", given[kind], zero=True)
    for kind, strength in keywords.items():
        if strength is not None:
            if kind in given:
                raise OptionError(f"the strength of {kind} is in both {kind}= and strengths=")
            read.check_kinds(f"{kind}=", kind)
            check_number(kind, strength, zero=True)
            given[kind] = strength
    if edges is None:
        edges = [INCLUSION, *given] if read.parts else [*read.kinds(), *given]
    kinds = read.check_kinds("edges=", edges)
    for kind in given:
        if kind not in kinds:
            raise OptionError(f"a strength was given for {kind}, but edges= does not name it")
    # The order of the edges affects rounding, so it must not depend on how the call lists them.
    kinds.sort(key=lambda kind: (kind != INCLUSION, str(kind)))
    return {kind: given.get(kind) for kind in kinds}


def _couplings(
    read: WeightedGraph, strengths: dict[Hashable, float | None], weight: str | None
) -> tuple[Ints, Ints, Floats]:
    """Return the two rows and the coupling of each pair of nodes that pull on each other."""
    sets = [(kind, edges) for kind in strengths for edges in read.edges(kind) if len(edges)]
    is_known = (weight in edges for _, edges in sets)
    if sets and weight not in (None, "weight") and not any(is_known):
        raise OptionError(f"weight= names {weight!r}, which none of these edges has")
    no_rows = np.empty(0, np.int64)
    columns: list[tuple[Ints, Ints, Floats]] = [(no_rows, no_rows, np.empty(0))]
    for kind, edges in sets:
        strength = strengths[kind]
        if strength is None:
            strength = _TREE_INCLUSION if (edges.structure, kind) == (TREE, INCLUSION) else 1.0
        weights = edges.filled(weight).nonnegative(weight) if weight else np.ones(len(edges))
        coupling = strength * weights
        pulls = (coupling > 0) & (edges.first != edges.second)
        columns.append((edges.first[pulls], edges.second[pulls], coupling[pulls]))
    first, second, coupling = map(np.concatenate, zip(*columns, strict=True))
    if read.graph.is_multigraph():
        pairs, pair = np.unique(np.sort([first, second], axis=0), axis=1, return_inverse=True)
        return pairs[0].copy(), pairs[1].copy(), np.bincount(pair.ravel(), coupling).astype(float)
    return first, second, coupling


def _check_joined(read: WeightedGraph, kinds: Iterable[Hashable], has_value: Bools) -> None:
    """Refuse evidence or a clamp on a user's own node that no edge of these kinds carries on."""
    is_idle = read.is_extra & has_value
    for kind in kinds:
        for edges in read.edges(kind):
            joins = edges.first != edges.second
            is_idle[edges.first[joins]] = is_idle[edges.second[joins]] = False
    if is_idle.any():
        node = read.nodes.item(is_idle.argmax())
        own = {kind: 1 for u, v, kind in read.graph.edges(node, data="kind") if u != v}
        remedy = f"make them count, as by strengths={own}" if own else "add an edge to it"
        raise OptionError(
            f"node {node!r} has evidence or a clamp, which would have no effect, since none of its "
            f"edges is of a kind that counts; {remedy}, or leave its value out"
        )


def _anchor_parts(
    read: WeightedGraph, part: Ints, values: Floats, trust: Floats, clamped: Floats
) -> None:
    """Refuse a connected part with no evidence and no clamp. A lone root gets the confidence 1."""
    size = np.bincount(part)[part]
    anchored = np.bincount(part, (trust > 0) | ~is_missing(clamped))[part] > 0
    for root in read.roots:
        if not anchored[root] and size[root] == 1 and not is_missing(values)[root]:
            trust[root], anchored[root] = 1, True
    anchored |= read.is_extra & (size == 1)  # a user's lone node takes no part
    if not anchored.all():
        row = int(anchored.argmin())
        raise HierarchyError(
            f"{read.describe(row)} lies in a part of {size[row]} "
            "node(s) with no evidence and no clamp, so its value is undetermined"
        )


def _same_shape(evidence: Floats, clamped: Floats) -> tuple[Floats, Floats]:
    """Give evidence and clamps one shape. One that is all NaN takes the shape of the other."""
    if is_missing(evidence).all():
        return np.full(clamped.shape, np.nan), clamped
    if is_missing(clamped).all():
        return evidence, np.full(evidence.shape, np.nan)
    if evidence.shape != clamped.shape:
        raise OptionError(
            f"the evidence has {evidence[0].size} number(s) a node, but the clamps or strokes "
            f"have {clamped[0].size}"
        )
    return evidence, clamped


def _confidence(read: WeightedGraph, confidence: NodeValues) -> Floats:
    given = plain_values(confidence)
    if isinstance(given, np.ndarray) and not given.ndim:
        given = given.item()
    if given is None or isinstance(given, Real):
        check_number("confidence", given, zero=True)
        trust: Floats = np.full(len(read), given, np.float64)
        trust[read.roots] = 0  # a root has no peers, so a contrast says nothing about it
        return trust
    trust = np.nan_to_num(graph_values(read, given)).astype(np.float64).ravel()
    if trust.size != len(read):
        raise HierarchyError("the confidence must be one number a node, not a vector")
    if (trust < 0).any():
        row = int(trust.argmin())
        raise HierarchyError(f"the confidence of {read.describe(row)} is {trust[row]}")
    return trust


def _clamps(
    read: WeightedGraph,
    clamp: Mapping[Any, Any] | None,
    foreground: Stroke | None,
    background: Stroke | None,
) -> Floats:
    clamped = np.full(len(read), np.nan)
    if foreground is not None or background is not None:
        if len(read.parts) != 1:
            raise OptionError(
                "foreground= and background= need the pixels of one hierarchy; "
                "hold the nodes of this graph with clamp="
            )
        clamped[: read.n_regions] = clamps_of_strokes(read.parts[0], foreground, background)
    held = {} if clamp is None else plain_values(clamp)
    if not isinstance(held, Mapping):
        raise OptionError(f"clamp= takes a dict from node to value; got {clamp!r:.60}")
    if not held:
        return clamped
    rows = [read.row(node) for node in held]
    try:
        values = numbers(list(held.values()), lambda k: f"the clamp of {read.describe(rows[k])}")
    except HierarchyError as error:
        raise OptionError(str(error)) from None
    if np.isnan(values).any():
        raise OptionError("a node must be clamped to a finite number or vector, not to None")
    if values.size > len(rows):
        if not np.isnan(clamped).all():
            raise OptionError("strokes hold nodes at a number, so clamp= cannot hold vectors")
        clamped = np.full((len(read), values.shape[1]), np.nan)
    clamped[rows] = values.reshape(clamped[rows].shape)
    return clamped
