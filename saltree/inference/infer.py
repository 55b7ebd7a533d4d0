"""Inference: the node values that minimize a graph's energy."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import networkx as nx
import numpy as np

from saltree._internal.options import check_choice
from saltree._internal.parts import set_field
from saltree._internal.types import Array, Floats
from saltree.graph.operations.join import forget_estimates, read_graph
from saltree.graph.schema import SALIENCY, check_keeps_features
from saltree.graph.values import Kinds, NodeValues
from saltree.inference.energy import Energy, energy, is_missing
from saltree.inference.solvers import Solver, System
from saltree.inference.solvers.factors import exact_variances
from saltree.inference.strokes import Stroke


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
        return _all_variances(self.problem, exact_variances(self.problem.conditioned()))

    @cached_property
    def _system(self) -> System:
        """The prepared solver, for gradients. `solve` stores its own here, if that is precise."""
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


def _all_variances(problem: Energy, of_free: Floats) -> Floats:
    """Add the rows that are not free: 0 where clamped, and NaN where a node takes no part."""
    variance = np.where(is_missing(problem.clamped), np.nan, 0.0)
    variance[problem.is_free] = of_free
    return variance


def infer(
    graph: nx.Graph,
    evidence: NodeValues,
    name: str | None = None,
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
    method: Solver = "auto",
    tol: float = 1e-10,
    max_iter: int = 10_000,
) -> Solution:
    """Find node values that stay near the evidence and agree along the graph's edges.

    They minimize ``sum(confidence * (s - evidence)**2) + sum(strength * weight * (s_i - s_j)**2)``.

    Arrays have a row for each node. Regions come first, in ascending order of id, and part by part
    in a joint graph. Then come the other integer nodes, ascending, and then the rest as the graph
    lists them. An array that you pass may end after the regions. A plain list is refused if the
    graph lists its nodes in another order.

    Parameters
    ----------
    graph : networkx.Graph
        A `Hierarchy`, a result of `join`, or any undirected graph with any node names. Parallel
        edges add up, and an edge from a node to itself has no effect.
    evidence : str, dict, Series, array, tensor, cue or function
        A node attribute's name, values by node or in the order of the rows, or a cue or a function
        of one region. A node without a value has no data term. Each entry of vectors is solved
        for alone, under the same couplings and confidences.
    name : str, optional
        Store the means as this node attribute.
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
    method : {"auto", "tree", "loopy", "cg", "direct"}
        Exact two-pass belief propagation, accelerated loopy belief propagation, preconditioned
        conjugate gradients, or a sparse direct solve. "auto" takes "tree" if the edges have no
        loop, else "cg", and "direct" if that does not converge.
    tol : float
        "loopy" and "cg" stop once the relative residual is at most this.
    max_iter : int
        The most iterations that they may take.

    Returns
    -------
    Solution
        The means and variances, and how the solver got there.

    Raises
    ------
    ConvergenceError
        If the method is "loopy" or "cg" and does not reach `tol` within `max_iter` iterations,
        or would suffer from rounding.
    HierarchyError
        If the graph is directed, a weight is negative or NaN, or a connected part has no evidence.
    OptionError
        If no edge has a kind or a weight that is named, an option is out of range, or a node of
        your own has evidence or a clamp but none of the edges that count.

    Notes
    -----
    The means solve J s = b, where J is the weighted graph Laplacian plus the confidences, and b is
    each confidence times its evidence. The covariance is the inverse of J. An iterative method also
    goes on until its estimated error is at most 100 `tol` of the largest value. "auto" gives "cg"
    300 iterations; on trees of 200 to 40,000 nodes it takes 20 to 60. With weak evidence, "cg" is
    preconditioned by approximate elimination (Kyng and Sachdeva 2016). "direct" grows faster than
    the number of edges, and suits long vectors on a small graph. It and the variances stay exact
    where terms are so weak that rounding would lose them.

    References
    ----------
    Y. Weiss and W. T. Freeman, "Correctness of belief propagation in Gaussian graphical models of
    arbitrary topology", Neural Computation 13(10), 2001.

    Examples
    --------
    >>> import networkx as nx, saltree
    >>> levels = saltree.bpt(saltree.demo_photo()).levels()
    >>> contrast = saltree.cues.GlobalContrast()
    >>> saltree.infer(levels, contrast, "fused", edges=("inclusion", "adjacency")).method
    'cg'
    >>> result = saltree.infer(nx.path_graph("abc"), {}, clamp={"a": 0, "c": 1})
    >>> result.by_node()
    {'a': 0.0, 'b': 0.5, 'c': 1.0}
    """
    read = read_graph(graph)
    problem = energy(
        read,
        evidence,
        edges=edges,
        inclusion=inclusion,
        adjacency=adjacency,
        strengths=strengths,
        weight=weight,
        confidence=confidence,
        clamp=clamp,
        foreground=foreground,
        background=background,
    )
    solution = solve(problem, method, tol, max_iter)
    if name is not None:
        check_keeps_features(read.graph, name)
        read.write(name, solution.mean)
        for row in np.flatnonzero(is_missing(solution.mean)):
            del read.data[row][name]
    if name == SALIENCY:
        forget_estimates(read.graph)
    return solution


def solve(
    problem: Energy, method: Solver = "auto", tol: float = 1e-10, max_iter: int = 10_000
) -> Solution:
    """Minimize an energy.

    Parameters
    ----------
    problem : Energy
        A result of `saltree.energy`.
    method : {"auto", "tree", "loopy", "cg", "direct"}
        Exact two-pass belief propagation, accelerated loopy belief propagation, preconditioned
        conjugate gradients, or a sparse direct solve. "auto" takes "tree" if the edges have no
        loop, else "cg", and "direct" if that does not converge.
    tol : float
        "loopy" and "cg" stop once the relative residual is at most this.
    max_iter : int
        The most iterations that they may take.

    Returns
    -------
    Solution
        The means and variances, and how the solver got there.

    Raises
    ------
    ConvergenceError
        If the method is "loopy" or "cg" and does not reach `tol` within `max_iter` iterations,
        or would suffer from rounding.
    OptionError
        If the method is "tree" and the edges form loops.

    References
    ----------
    Y. Weiss and W. T. Freeman, "Correctness of belief propagation in Gaussian graphical models of
    arbitrary topology", Neural Computation 13(10), 2001.

    Examples
    --------
    >>> import networkx as nx, saltree
    >>> energy = saltree.energy(nx.cycle_graph(3), [0, 0, 4])
    >>> saltree.inference.solve(energy, "direct").mean.round(6).tolist()
    [1.0, 1.0, 2.0]
    """
    free = problem.conditioned()
    system = System(free, method, tol, max_iter)
    mean, residuals = system.solve(free.information)
    if free is not problem:
        of_free, mean = mean, problem.clamped.copy()
        mean[problem.is_free] = of_free
    believed = None if system.bp_variance is None else _all_variances(problem, system.bp_variance)
    solution = Solution(problem, mean, system.method, residuals, believed)
    if method not in ("loopy", "cg") and tol <= 1e-10:  # precise enough for `gradients` to reuse
        set_field(solution, "_system", system)
    return solution
