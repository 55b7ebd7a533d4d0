"""Gradients through the solve, which cost one more solve."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from saltree._internal.types import Floats
from saltree.errors import OptionError
from saltree.inference.solution import Solution


class Gradients(NamedTuple):
    """The gradient of a loss with respect to the arrays of an `Energy`, each in its shape.

    Parameters
    ----------
    evidence, confidence : ndarray
        For each row.
    coupling : ndarray
        For each edge.

    Examples
    --------
    >>> import networkx as nx, saltree
    >>> solution = saltree.infer(nx.path_graph(2), [0, 3])
    >>> saltree.inference.gradients(solution, [3, 0]).evidence.round(6).tolist()
    [2.0, 1.0]
    """

    evidence: Floats
    confidence: Floats
    coupling: Floats


def gradients(solution: Solution, of_mean: ArrayLike) -> Gradients:
    """Carry the gradient of a loss from the means back to the terms of their energy.

    Let u solve J u = `of_mean`, with u = 0 at clamped rows. Then the gradient is c_i u_i for the
    evidence y_i, u_i (y_i - s_i) for the confidence c_i, and -(u_i - u_j) (s_i - s_j) for the
    coupling of i and j.

    Parameters
    ----------
    solution : Solution
        A result of `saltree.infer` or `solve`.
    of_mean : array
        The gradient of your loss with respect to ``solution.mean``.

    Returns
    -------
    Gradients
        With respect to the arrays of ``solution.problem``.

    Raises
    ------
    OptionError
        If `of_mean` has another shape than the means, or is not finite where they are free.

    Examples
    --------
    >>> import networkx as nx, saltree
    >>> solution = saltree.infer(nx.path_graph(2), [0, 3])
    >>> saltree.inference.gradients(solution, [3, 0]).coupling.round(6).tolist()
    [1.0]
    """
    problem, given = solution.problem, np.asarray(of_mean, np.float64)
    free = problem.is_free
    if given.shape != solution.mean.shape or not np.isfinite(given[free]).all():
        raise OptionError(f"of_mean must be finite numbers of the shape {solution.mean.shape}")
    back = np.zeros(given.shape)
    back[free] = solution._system.solve(given[free])[0]
    u, s, y = (each.reshape(len(free), -1) for each in (back, solution.mean, problem.evidence))
    i, j = problem.first, problem.second
    return Gradients(
        (problem.confidence * back.T).T,
        (u * (y - np.nan_to_num(s))).sum(axis=1),
        ((u[j] - u[i]) * (s[i] - s[j])).sum(axis=1),
    )
