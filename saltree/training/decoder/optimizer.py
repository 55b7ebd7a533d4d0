"""Muon for the matrices and AdamW for the rest, which learns in fewer steps than AdamW alone.

K. Jordan et al., "Muon: An optimizer for hidden layers in neural networks", 2024.
"""

from typing import Any

import torch
from torch import Tensor, nn

_RATE, _DECAY, _MOMENTUM = 3e-3, 0.05, 0.95


class Optimizer:
    """Unlike PyTorch's own Muon, this one also takes the kernels of convolutions."""

    def __init__(self, network: nn.Module, dtype: torch.dtype) -> None:
        self.dtype = dtype
        self.matrices: list[Tensor] = []
        others: list[Tensor] = []
        for name, weights in network.named_parameters():
            if not weights.requires_grad:
                continue
            is_hidden = weights.ndim > 1 and weights.shape[1] > 3 and "head" not in name
            (self.matrices if is_hidden else others).append(weights)
        self.momenta = [torch.zeros_like(weights) for weights in self.matrices]
        self.adam = torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=0, fused=True)

    @torch.no_grad()
    def step(self, pace: float) -> None:
        """Follow the gradients, at this share of the full learning rate."""
        rate = self.adam.param_groups[0]["lr"] = pace * _RATE
        self.adam.step()
        for weights, momentum in zip(self.matrices, self.momenta, strict=True):
            assert weights.grad is not None
            momentum.lerp_(weights.grad, 1 - _MOMENTUM)
            update = _orthogonal(weights.grad.lerp(momentum, _MOMENTUM).flatten(1).to(self.dtype))
            size = 0.2 * max(update.shape) ** 0.5  # makes a step as large as one of AdamW
            weights.mul_(1 - rate * _DECAY).sub_(update.reshape(weights.shape), alpha=rate * size)

    def state_dict(self) -> dict[str, Any]:
        return {"momenta": self.momenta, "adam": self.adam.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.momenta = state["momenta"]
        self.adam.load_state_dict(state["adam"])


def _orthogonal(matrix: Tensor) -> Tensor:
    """Bring all singular values near 1, by five steps of a Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    x: Tensor = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x
