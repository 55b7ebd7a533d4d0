"""The quadratic energy of a hierarchy, read from its node and edge attributes."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from saltree._internal.options import check_choice, check_number
from saltree._internal.types import Bools, Floats, Ints
from saltree.errors import HierarchyError, OptionError
from saltree.graph import Hierarchy, Regions
from saltree.graph.schema import ADJACENCY, EDGE_KINDS, INCLUSION, PYRAMID, STACK, TREE
from saltree.graph.trees import components
from saltree.graph.values import NodeValues, node_values
from saltree.inference.strokes import Stroke, clamps_of_strokes

if TYPE_CHECKING:
    from scipy.sparse import csc_array

#: The default strength of each kind of edge, for each structure of graph.
STRENGTHS = {
    STACK: {INCLUSION: 1.0, ADJACENCY: 1.0},
    TREE: {INCLUSION: 16.0, ADJACENCY: 1.0},
    PYRAMID: {INCLUSION: 1.0, ADJACENCY: 1.0},
}


@dataclass(frozen=True, eq=False)
class Energy:
    """E(s) = sum of confidence * (s - evidence)^2 + sum over edges of coupling * (s_i - s_j)^2.

    It stands for the Gaussian with density proportional to exp(-E / 2). Make one with
    `saltree.energy`. Calling it on a value for each node gives E.

    Attributes
    ----------
    nodes : ndarray of int
        The node id of each row, ascending.
    evidence, confidence : ndarray
        For each row. A row without a data term has confidence 0.
    first, second, coupling : ndarray
        The two rows and the coupling of each edge.
    clamped : ndarray
        The value at which each row is held, and NaN where it is free.
    """

    nodes: Ints
    evidence: Floats
    confidence: Floats
    first: Ints
    second: Ints
    coupling: Floats
    clamped: Floats

    def __call__(self, values: Floats) -> float:
        data = self.confidence @ (values - self.evidence) ** 2
        return float(data + self.coupling @ (values[self.first] - values[self.second]) ** 2)

    @property
    def is_free(self) -> Bools:
        """Which rows are not clamped."""
        return np.isnan(self.clamped)

    @property
    def information(self) -> Floats:
        """The vector b of J s = b, whose solution minimizes an energy without clamps."""
        return self.confidence * self.evidence

    def precision(self) -> "csc_array":
        """Return the sparse matrix J of J s = b, for an energy without clamps."""
        from scipy.sparse import coo_array, diags_array

        links = coo_array((self.coupling, (self.first, self.second)), (len(self.nodes),) * 2)
        links = links + links.T
        return (diags_array(self.confidence + links.sum(axis=0)) - links).tocsc()

    def conditioned(self) -> Self:
        """Return the energy of the free nodes alone. Edges to clamped ones become data terms."""
        free = self.is_free
        if free.all():
            return self
        ends, others = np.append(self.first, self.second), np.append(self.second, self.first)
        pull = np.where(free[others], 0, np.tile(self.coupling, 2))
        confidence = self.confidence + np.bincount(ends, pull, len(free))
        information = self.information + np.bincount(
            ends, pull * np.nan_to_num(self.clamped[others]), len(free)
        )
        evidence = np.divide(information, confidence, np.zeros(len(free)), where=confidence > 0)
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

    def has_loops(self) -> bool:
        """Tell whether the edges are more than a forest."""
        n_parts = len(np.unique(components(len(self.nodes), self.first, self.second)))
        return len(self.first) > len(self.nodes) - n_parts


def energy(h: Hierarchy, evidence: NodeValues, **options: Any) -> Energy:
    """Return the energy that `saltree.infer` minimizes, given the same terms and clamps."""
    return read_energy(Regions(h), evidence, **options)


def read_energy(
    regions: Regions,
    evidence: NodeValues,
    *,
    edges: str | Collection[str] | None = None,
    inclusion: float | None = None,
    adjacency: float | None = None,
    weight: str | None = "weight",
    confidence: NodeValues | float = 1.0,
    clamp: Mapping[int, float] | None = None,
    foreground: Stroke | None = None,
    background: Stroke | None = None,
) -> Energy:
    if edges is None:
        edges = INCLUSION if adjacency is None else EDGE_KINDS
    kinds = [edges] if isinstance(edges, str) else list(edges)
    for kind in kinds:
        check_choice("edges", kind, EDGE_KINDS)
    tables = {INCLUSION: regions.inclusion, ADJACENCY: regions.adjacency}
    couplings: list[Floats] = []
    for kind, strength in ((INCLUSION, inclusion), (ADJACENCY, adjacency)):
        table = tables[kind]
        if kind not in kinds:
            if strength is not None:
                raise OptionError(f"a strength was given for {kind}, but edges= does not name it")
            couplings.append(np.zeros(len(table)))
            continue
        strength = STRENGTHS[regions.structure][kind] if strength is None else strength
        check_number(kind, strength, zero=True)
        couplings.append(strength * (table.nonnegative(weight) if weight else np.ones(len(table))))
    coupling = np.concatenate(couplings)
    first = np.concatenate([table.first for table in tables.values()])[coupling > 0]
    second = np.concatenate([table.second for table in tables.values()])[coupling > 0]

    values = _scalars(regions, evidence, "evidence")
    trust = np.where(np.isnan(values), 0, _read_confidence(regions, confidence))
    clamped = clamps_of_strokes(regions, foreground, background)
    for node, value in (clamp or {}).items():
        if not isinstance(value, Real) or not np.isfinite(value):
            raise OptionError(f"node {node} must be clamped to a finite number; got {value!r}")
        clamped[regions.row(node)] = value

    part = components(len(regions), first, second)
    anchored = np.bincount(part, (trust > 0) | ~np.isnan(clamped))[part] > 0
    if not anchored[-1] and np.count_nonzero(part == part[-1]) == 1 and not np.isnan(values[-1]):
        trust[-1], anchored[-1] = 1, True  # a root that is joined to nothing keeps its value
    if not anchored.all():
        row = int(anchored.argmin())
        raise HierarchyError(
            f"{regions.describe(row)} lies in a part of {np.count_nonzero(part == part[row])} "
            "node(s) with no evidence and no clamp, so its value is undetermined"
        )
    return Energy(
        regions.nodes, np.nan_to_num(values), trust, first, second, coupling[coupling > 0], clamped
    )


def _scalars(regions: Regions, values: NodeValues, role: str) -> Floats:
    column = node_values(regions, values)
    if column.ndim > 1:
        raise HierarchyError(f"the {role} must be one number a node, not a vector")
    return column


def _read_confidence(regions: Regions, confidence: NodeValues | float) -> Floats:
    if not isinstance(confidence, int | float | np.number):
        trust = np.nan_to_num(_scalars(regions, confidence, "confidence"))
        if (trust < 0).any():
            row = int(trust.argmin())
            raise HierarchyError(f"the confidence of {regions.describe(row)} is {trust[row]}")
        return trust
    check_number("confidence", confidence, zero=True)
    # The root has no peers, so a contrast says nothing about it.
    return np.where(regions.parent < 0, 0.0, confidence)
