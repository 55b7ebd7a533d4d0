"""A quadratic energy as arrays."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from saltree._internal.types import Array, Bools, Floats, Ints
from saltree.graph.arrays.trees import components

if TYPE_CHECKING:
    from scipy.sparse import csc_array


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

    def has_loops(self) -> bool:
        """Tell whether the edges are more than a forest.

        Returns
        -------
        bool
            False if two passes of belief propagation are exact.
        """
        if len(self.first) >= len(self.nodes) > 0:
            return True
        n_parts = len(np.unique(components(len(self.nodes), self.first, self.second)))
        return len(self.first) > len(self.nodes) - n_parts
