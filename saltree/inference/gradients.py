"""Gradients through the solve, for numpy and for PyTorch."""

from __future__ import annotations

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from saltree._internal.arrays import as_array
from saltree._internal.types import Floats
from saltree.errors import OptionError
from saltree.graph.arrays.trees import components
from saltree.inference.energy import Energy
from saltree.inference.infer import Solution, solve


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


def solve_tensors(evidence: Any, confidence: Any, edge_index: Any, coupling: Any) -> Any:
    """Return the means of `saltree.infer` as a tensor that carries gradients.

    They minimize ``sum(confidence * (s - evidence)**2) + sum(coupling * (s_i - s_j)**2)``. The work
    is done on the CPU in float64, and the backward pass costs one more solve.

    Parameters
    ----------
    evidence : Tensor, N or N x K
        Of floats.
    confidence : Tensor, N
        0 or more, and above 0 somewhere in each connected part.
    edge_index : Tensor, 2 x E
        The two rows of each edge. An edge that is listed in both directions, as in PyTorch
        Geometric, counts twice.
    coupling : Tensor, E
        0 or more.

    Returns
    -------
    Tensor
        With the shape, type and device of the evidence. It has first derivatives only.

    Raises
    ------
    OptionError
        If the tensors do not fit each other or these ranges.

    Examples
    --------
    >>> import pytest, saltree
    >>> torch = pytest.importorskip("torch")
    >>> terms = torch.tensor([0.0, 3.0]), torch.ones(2), torch.tensor([[0], [1]]), torch.ones(1)
    >>> saltree.inference.solve_tensors(*terms)
    tensor([1., 2.])
    """
    if not all(hasattr(each, "detach") for each in (evidence, confidence, edge_index, coupling)):
        raise OptionError("all four arguments of solve_tensors must be tensors")
    if not evidence.is_floating_point():
        raise OptionError(f"the evidence must be floats; got {evidence.dtype}")
    return _function().apply(evidence, confidence, edge_index, coupling)


@cache
def _function() -> Any:
    import torch

    def forward(context: Any, *tensors: Any) -> Any:
        context.solution = solve(_energy(*tensors))
        context.kinds = [(each.device, each.dtype) for each in tensors]
        return torch.tensor(context.solution.mean).to(tensors[0])

    def backward(context: Any, of_mean: Any) -> tuple[Any, ...]:
        if torch.is_grad_enabled():  # a second derivative would lack the solve's part
            raise OptionError("solve_tensors has first derivatives only; leave out create_graph=")
        found, kinds = gradients(context.solution, as_array(of_mean)), context.kinds
        evidence, confidence, coupling = map(torch.tensor, found)
        return evidence.to(*kinds[0]), confidence.to(*kinds[1]), None, coupling.to(*kinds[3])

    steps = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    return type("Solve", (torch.autograd.Function,), steps)


def _energy(*tensors: Any) -> Energy:
    evidence, confidence, ends, coupling = (as_array(t).astype(np.float64) for t in tensors)
    n = confidence.size
    fits = evidence.ndim in (1, 2) and evidence.shape[:1] == confidence.shape and evidence.size
    if not (fits and coupling.ndim == 1 and ends.shape == (2, coupling.size)):
        shapes = ", ".join(str(tuple(each.shape)) for each in tensors)
        raise OptionError(f"expected the shapes N or N x K, N, 2 x E and E; got {shapes}")
    if not ((ends >= 0) & (ends < n) & (ends % 1 == 0)).all():
        raise OptionError(f"edge_index must hold rows from 0 to {n - 1}")
    weights = np.append(confidence, coupling)
    if not (np.isfinite(evidence).all() and np.isfinite(weights).all() and weights.min() >= 0):
        raise OptionError("all values must be finite, and confidences and couplings 0 or more")
    first, second = ends.astype(np.int64)
    part = components(n, first[coupling > 0], second[coupling > 0])
    if not (trust := np.bincount(part, confidence)[part]).all():
        raise OptionError(f"row {trust.argmin()} lies in a part whose confidences are all 0")
    free = np.full(evidence.shape, np.nan)
    return Energy(np.arange(n), evidence, confidence, first, second, coupling, free)
