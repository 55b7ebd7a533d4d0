"""The result of inference."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from saltree._internal.options import check_choice
from saltree._internal.types import Array, Floats
from saltree.inference.inversion import exact_variances
from saltree.inference.quadratic import Energy, is_missing
from saltree.inference.solvers import System


@dataclass(frozen=True, eq=False)
class Solution:
    """The result of inference. Its arrays have a row for each of `nodes`.

    Parameters
    ----------
    problem : Energy
        The energy that was minimized.
    mean : ndarray
        The values that minimize it, as vectors if the evidence is. A node that is no region, and
        has no evidence, no clamp and none of the chosen edges, has NaN.
    method : {"tree", "loopy", "cg", "direct"}
        The solver that ran.
    residuals : ndarray
        The residual max |b - J s| / max |b| after each iteration.
    bp_variance : ndarray or None
        The variances that belief propagation believes. With loops they are too small, often by
        far. Only "tree" and "loopy" have them.

    Examples
    --------
    >>> import networkx as nx, saltree
    >>> result = saltree.infer(nx.Graph([("a", "b")]), {"a": 1})
    >>> result.by_node(), result.by_node("variance")
    ({'a': 1.0, 'b': 1.0}, {'a': 1.0, 'b': 2.0})
    """

    problem: Energy = field(repr=False)
    mean: Floats = field(repr=False)
    method: str
    residuals: Floats = field(repr=False)
    bp_variance: Floats | None = field(repr=False)

    @property
    def nodes(self) -> Array:
        """The node of each row, in the order that `saltree.infer` states."""
        return self.problem.nodes

    @cached_property
    def energy(self) -> float:
        """The energy at `mean`."""
        return self.problem(self.mean)

    @property
    def iterations(self) -> int:
        """How many steps the solver took. It is 1 for the exact methods."""
        return len(self.residuals)

    @property
    def variance_is_exact(self) -> bool:
        """True, since `variance` is exact for every method."""
        return True

    @cached_property
    def variance(self) -> Floats:
        """Each node's true variance, 0 if clamped. With loops it is computed on first use."""
        if self.method == "tree" and self.bp_variance is not None:
            return self.bp_variance.copy()
        return all_variances(self.problem, exact_variances(self.problem.conditioned()))

    @cached_property
    def _system(self) -> System:
        """The prepared solver, for gradients. `solve` leaves its own here."""
        return System(self.problem.conditioned())

    def by_node(self, what: Literal["mean", "variance"] = "mean") -> dict[Any, Any]:
        """Return the means or the variances by node.

        Parameters
        ----------
        what : {"mean", "variance"}
            Which values to return.

        Returns
        -------
        dict
            The value of each node that has one. `saltree.paint` and networkx take such a dict.
        """
        check_choice("what", what, ("mean", "variance"))
        values = self.mean if what == "mean" else self.variance
        known = ~is_missing(values)
        return dict(zip(self.nodes[known].tolist(), values[known].tolist(), strict=True))


def all_variances(problem: Energy, of_free: Floats) -> Floats:
    """Add the rows that are not free: 0 where clamped, and NaN where a node takes no part."""
    variance = np.where(is_missing(problem.clamped), np.nan, 0.0)
    variance[problem.is_free] = of_free
    return variance
