"""Minimizing a graph's energy."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import networkx as nx
import numpy as np

from saltree._internal.parts import set_field
from saltree.graph.operations.values import Kinds, NodeValues, WeightedGraph
from saltree.inference.energy import read_energy
from saltree.inference.quadratic import Energy, is_missing
from saltree.inference.solution import Solution, all_variances
from saltree.inference.solvers import Solver, System
from saltree.inference.strokes import Stroke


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
    lists them. An array that you pass may end after the regions.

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
    foreground, background : mask or points, optional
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
        If no edge has a kind or a weight that is named, or an option is out of range.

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
    read = WeightedGraph.read(graph)
    problem = read_energy(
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
        read.write(name, solution.mean)
        for row in np.flatnonzero(is_missing(solution.mean)):
            del read.data[row][name]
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
    mean = problem.clamped.copy()
    mean[slice(None) if free is problem else problem.is_free], residuals = system.solve(
        free.information
    )
    believed = None if system.bp_variance is None else all_variances(problem, system.bp_variance)
    solution = Solution(problem, mean, system.method, residuals, believed)
    if method not in ("loopy", "cg") and tol <= 1e-10:  # it then serves any right-hand side well
        set_field(solution, "_system", system)
    return solution
