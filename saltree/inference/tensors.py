"""The solve as a differentiable step of PyTorch, which is imported only when called."""

from functools import cache
from typing import Any

import numpy as np

from saltree.errors import OptionError
from saltree.graph.arrays.trees import components
from saltree.inference.gradients import gradients
from saltree.inference.infer import solve
from saltree.inference.quadratic import Energy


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
        evidence, confidence, coupling = gradients(context.solution, _array(of_mean))
        return tuple(
            None if each is None else torch.tensor(each).to(*kind)
            for each, kind in zip(
                (evidence, confidence, None, coupling), context.kinds, strict=True
            )
        )

    steps = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    return type("Solve", (torch.autograd.Function,), steps)


def _array(tensor: Any) -> Any:
    return tensor.detach().cpu().double().numpy().copy()


def _energy(*tensors: Any) -> Energy:
    evidence, confidence, ends, coupling = map(_array, tensors)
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
