"""Gaussian belief propagation.

A message is a Gaussian in its receiver's value, held as precision and information (precision
times mean). If node i's belief without j's message has precision p and information q, then across
an edge of coupling w it sends p w / (p + w) and q w / (p + w).
"""

from typing import NamedTuple, Self

import numpy as np

from saltree._internal.jit import kernel
from saltree._internal.types import Floats, Ints
from saltree.inference.quadratic import Energy


class Network(NamedTuple):
    """Each node's half-edges, in compressed rows, with the messages that arrive on them."""

    start: Ints
    neighbor: Ints
    reverse: Ints  # the half-edge that points the other way
    coupling: Floats
    own: Floats  # precision and information of each data term
    inbox: Floats  # precision and information of each message

    @classmethod
    def of(cls, energy: Energy) -> Self:
        owner, neighbor = (
            np.append(energy.first, energy.second),
            np.append(energy.second, energy.first),
        )
        order = np.argsort(owner, kind="stable")
        place = np.empty_like(order)
        place[order] = np.arange(len(order))
        return cls(
            np.append(0, np.cumsum(np.bincount(owner, minlength=len(energy.nodes)))),
            neighbor[order],
            np.roll(place, len(energy.first))[order],
            np.tile(energy.coupling, 2)[order],
            np.column_stack([energy.confidence, energy.information]),
            np.zeros((len(order), 2)),
        )


def propagate_on_tree(energy: Energy) -> tuple[Floats, Floats]:
    """Return exact means and variances on a forest: one pass inward, and one back out."""
    network = Network.of(energy)
    outward = _breadth_first(network.start, network.neighbor)
    _sweep(network, np.append(outward[::-1], outward))
    return _beliefs(network)


def propagate_with_loops(
    energy: Energy, tol: float, max_iter: int
) -> tuple[Floats, Floats, Floats]:
    """Sweep up and down the nodes until the residual is within `tol`, or `max_iter` times.

    Returns the means, the variances and the residual after each iteration.
    """
    network = Network.of(energy)
    upward = np.arange(len(energy.nodes))
    order, residuals = np.append(upward, upward[::-1]), []
    for _ in range(max_iter):
        _sweep(network, order)
        mean, variance = _beliefs(network)
        residuals.append(residual(energy, mean))
        if residuals[-1] <= tol and np.isfinite(variance).all():
            break
    return mean, variance, np.array(residuals)


def residual(energy: Energy, mean: Floats) -> float:
    """Return max |b - J s| over max |b|, for an energy without clamps."""
    return _residual(
        energy.confidence, energy.evidence, energy.first, energy.second, energy.coupling, mean
    )


@kernel
def _residual(
    confidence: Floats, evidence: Floats, first: Ints, second: Ints, coupling: Floats, mean: Floats
) -> float:
    force = np.empty(len(mean))
    scale = worst = 0.0
    for node in range(len(mean)):
        force[node] = confidence[node] * (evidence[node] - mean[node])
        scale = max(scale, abs(confidence[node] * evidence[node]))
    for edge in range(len(first)):
        pull = coupling[edge] * (mean[second[edge]] - mean[first[edge]])
        force[first[edge]] += pull
        force[second[edge]] -= pull
    for node in range(len(mean)):
        worst = np.maximum(worst, abs(force[node]))
    return worst / scale if scale else worst


@kernel
def _sweep(network: Network, order: Ints) -> None:
    """Let each node in turn send to all of its neighbors."""
    start, _, reverse, coupling, own, inbox = network
    # Sums from both ends leave out one message without a subtraction, which would lose digits.
    after = np.empty((len(inbox), 2))
    for node in order:
        precision = information = 0.0
        for half in range(start[node + 1] - 1, start[node] - 1, -1):
            after[half, 0], after[half, 1] = precision, information
            precision += inbox[half, 0]
            information += inbox[half, 1]
        precision, information = own[node, 0], own[node, 1]
        for half in range(start[node], start[node + 1]):
            others = precision + after[half, 0]
            passed = coupling[half] / (coupling[half] + others)
            inbox[reverse[half], 0] = passed * others
            inbox[reverse[half], 1] = passed * (information + after[half, 1])
            precision += inbox[half, 0]
            information += inbox[half, 1]


@kernel
def _beliefs(network: Network) -> tuple[Floats, Floats]:
    start, _, _, _, own, inbox = network
    mean, variance = np.empty(len(own)), np.empty(len(own))
    for node in range(len(own)):
        precision, information = own[node, 0], own[node, 1]
        for half in range(start[node], start[node + 1]):
            precision += inbox[half, 0]
            information += inbox[half, 1]
        mean[node] = information / precision if precision else 0.0
        variance[node] = 1 / precision
    return mean, variance


@kernel
def _breadth_first(start: Ints, neighbor: Ints) -> Ints:
    order, seen = np.empty(len(start) - 1, np.int64), np.zeros(len(start) - 1, np.bool_)
    done = count = 0
    for seed in range(len(order) - 1, -1, -1):
        if not seen[seed]:
            order[count], seen[seed] = seed, True
            count += 1
        while done < count:
            for other in neighbor[start[order[done]] : start[order[done] + 1]]:
                if not seen[other]:
                    order[count], seen[other] = other, True
                    count += 1
            done += 1
    return order
