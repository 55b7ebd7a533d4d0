"""Minimizing a hierarchy's energy."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Literal, get_args

import numpy as np

from saltree._internal.options import check_choice, check_count, check_number
from saltree._internal.sparse import factorize
from saltree._internal.types import Floats, Ints
from saltree.errors import ConvergenceError, OptionError
from saltree.graph import Hierarchy, Regions
from saltree.graph.values import NodeValues
from saltree.inference.energy import Energy, read_energy
from saltree.inference.propagation import propagate_on_tree, propagate_with_loops, residual
from saltree.inference.strokes import Stroke

Solver = Literal["auto", "tree", "loopy", "direct"]

_COLUMNS_AT_ONCE = 64


@dataclass(frozen=True, eq=False)
class Solution:
    """The result of inference. Arrays are in ascending order of node id.

    Attributes
    ----------
    nodes : ndarray of int
    mean : ndarray
        The values that minimize the energy.
    energy : float
        The energy at `mean`.
    method : {"tree", "loopy", "direct"}
    residuals : ndarray
        max |b - J s| / max |b| after each iteration.
    """

    nodes: Ints = field(repr=False)
    mean: Floats = field(repr=False)
    energy: float
    method: str
    residuals: Floats = field(repr=False)
    _problem: Energy = field(repr=False)
    _free_variance: Callable[[], Floats] = field(repr=False)

    @property
    def iterations(self) -> int:
        """How many times the messages went up and down. It is 1 for the exact methods."""
        return len(self.residuals)

    @property
    def variance_is_exact(self) -> bool:
        """False for loopy propagation, whose variances are too small, often by far."""
        return self.method != "loopy"

    @cached_property
    def variance(self) -> Floats:
        """Each node's variance, 0 if clamped. The direct method needs a solve a node for it."""
        variance = np.zeros(len(self.nodes))
        variance[self._problem.is_free] = self._free_variance()
        return variance


def infer(
    h: Hierarchy,
    evidence: NodeValues,
    name: str | None = None,
    *,
    edges: str | Collection[str] | None = None,
    inclusion: float | None = None,
    adjacency: float | None = None,
    weight: str | None = "weight",
    confidence: NodeValues | float = 1.0,
    clamp: Mapping[int, float] | None = None,
    foreground: Stroke | None = None,
    background: Stroke | None = None,
    method: Solver = "auto",
    tol: float = 1e-10,
    max_iter: int = 10_000,
) -> Solution:
    """Find node values that stay near the evidence and agree along the graph's edges.

    They minimize ``sum(confidence * (s - evidence)**2) + sum(strength * weight * (s_i - s_j)**2)``.

    Parameters
    ----------
    evidence : str, mapping or array
        A node attribute's name, a dict by node, or an array in ascending order of id. A node
        without a value has no data term.
    name : str, optional
        Store the means as this node attribute.
    edges : {"inclusion", "adjacency"}, or both in a tuple
        The kinds of edge that join nodes: by default inclusion, and adjacency if it has a strength.
    inclusion, adjacency : float, optional
        The strength of each kind. The defaults are 1 and 1 for a stack or a pyramid, and 16 and
        1 for a merge tree.
    weight : str or None
        The edge attribute that the strength multiplies. None weighs all edges alike.
    confidence : float, str, mapping or array
        The weight of each data term. A single number applies to every node but the root.
    clamp : mapping, optional
        Hold these nodes at these values.
    foreground, background : mask or points, optional
        Hold the leaves under a stroke at 1 or at 0. A stroke is an H x W mask or its file,
        a line through (row, column) points, or a list of lines. A leaf under both goes with the
        majority.
    method : {"auto", "tree", "loopy", "direct"}
        Exact two-pass belief propagation, loopy belief propagation, or a sparse direct solve.
        "auto" takes "tree" if the edges have no loop, and else "loopy".
    tol, max_iter
        Loopy propagation stops once the relative residual is at most `tol`.

    Raises
    ------
    ConvergenceError
        If loopy propagation does not reach `tol` within `max_iter` iterations.
    HierarchyError
        If a weight is negative or NaN, or a connected part has no evidence.

    Examples
    --------
    >>> import saltree
    >>> levels = saltree.bpt(saltree.demo_photo()).levels()
    >>> _ = saltree.score(levels, saltree.cues.GlobalContrast(), "contrast")
    >>> saltree.infer(levels, "contrast", "fused", edges=("inclusion", "adjacency")).method
    'loopy'
    """
    regions = Regions(h)
    problem = read_energy(
        regions,
        evidence,
        edges=edges,
        inclusion=inclusion,
        adjacency=adjacency,
        weight=weight,
        confidence=confidence,
        clamp=clamp,
        foreground=foreground,
        background=background,
    )
    solution = solve(problem, method, tol, max_iter)
    if name is not None:
        regions.write(name, solution.mean)
    return solution


def solve(
    problem: Energy, method: Solver = "auto", tol: float = 1e-10, max_iter: int = 10_000
) -> Solution:
    """Minimize an `Energy`. The options are those of `infer`."""
    check_choice("method", method, get_args(Solver))
    check_number("tol", tol)
    check_count("max_iter", max_iter)
    free = problem.conditioned()
    if method == "auto":
        method = "loopy" if free.has_loops() else "tree"
    elif method == "tree" and free.has_loops():
        raise OptionError('these edges form loops; use method="loopy" or "direct"')

    if method == "loopy":
        values, variance, residuals = propagate_with_loops(free, tol, max_iter)
        if not (residuals[-1] <= tol and np.isfinite(variance).all()):
            raise ConvergenceError(
                f"loopy belief propagation left a residual of {residuals[-1]:.3g} after {max_iter} "
                f'iterations (tol={tol:g}); raise max_iter, or use method="direct"',
                residuals.tolist(),
            )
        free_variance = partial(np.array, variance)
    else:
        if method == "tree" or not len(free.nodes):
            values, variance = propagate_on_tree(free)
            free_variance = partial(np.array, variance)
        else:
            values = factorize(free.precision())(free.information)
            free_variance = partial(_inverse_diagonal, free)
        residuals = np.array([residual(free, values)])

    mean = problem.clamped.copy()
    mean[problem.is_free] = values
    return Solution(problem.nodes, mean, problem(mean), method, residuals, problem, free_variance)


def _inverse_diagonal(free: Energy) -> Floats:
    solver, n = factorize(free.precision()), len(free.nodes)
    return np.concatenate(
        [
            solver(np.eye(n, min(_COLUMNS_AT_ONCE, n - start), -start)).diagonal(-start).copy()
            for start in range(0, n, _COLUMNS_AT_ONCE)
        ]
    )
