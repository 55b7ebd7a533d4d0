"""Gaussian belief propagation.

A message is a Gaussian in its receiver's value, held as precision and information (precision
times mean). If node i's belief without j's message has precision p and information q, then across
an edge of coupling w it sends p w / (p + w) and q w / (p + w). The precisions do not depend on the
evidence, so they are passed first, and serve any number of right-hand sides.
"""

import numpy as np

from saltree._internal.jit import in_place_kernel
from saltree._internal.types import Bools, Floats, Ints
from saltree.inference.energy import Energy

_SETTLED = 1e-8


class Propagation:
    """Messages on a graph. Calling it passes information in and back out, and gives the means.

    On a forest they are exact. With loops they are one step toward the exact ones.
    """

    def __init__(self, free: Energy, has_loops: bool, max_iter: int) -> None:
        n = len(free.nodes)
        owner, neighbor = np.append(free.first, free.second), np.append(free.second, free.first)
        halves = np.argsort(owner, kind="stable")
        place = np.empty_like(halves)
        place[halves] = np.arange(len(halves))
        # Each node's half-edges are a compressed row. The reverse of one points the other way.
        start = np.append(0, np.cumsum(np.bincount(owner, minlength=n)))
        reverse = np.roll(place, len(free.first))[halves]
        inward = np.arange(n) if has_loops else _breadth_first(start, neighbor[halves])[::-1]
        self._route = np.append(inward, inward[::-1]), start, reverse
        self._passed = np.empty(len(halves))

        coupling, inbox = np.tile(free.coupling, 2)[halves], np.zeros(len(halves))
        self.precision = free.confidence
        for _ in range(max_iter if has_loops else 1):
            before = self.precision
            self.precision = self._sweep(free.confidence, inbox, coupling)
            if (abs(self.precision - before) < _SETTLED * before).all():
                break

    def __call__(self, information: Floats) -> Floats:
        inbox = np.zeros(len(self._passed))
        believed = self._sweep(information, inbox, np.empty(0))
        return np.divide(believed, self.precision, believed, where=self.precision > 0)

    def _sweep(self, own: Floats, inbox: Floats, coupling: Floats) -> Floats:
        after, beliefs = np.empty(len(inbox)), np.empty(len(own))
        _send(*self._route, own, inbox, self._passed, coupling, after, beliefs)
        return beliefs


@in_place_kernel
def _send(
    order: Ints,
    start: Ints,
    reverse: Ints,
    own: Floats,
    inbox: Floats,
    passed: Floats,
    coupling: Floats,
    after: Floats,
    beliefs: Floats,
) -> None:
    """Let each node in turn send to all of its neighbors, and write the beliefs.

    Given couplings, the messages are precisions, and set the share w / (p + w) that each passes.
    """
    # Sums from both ends leave out one message without a subtraction, which would lose digits.
    for node in order:
        total = 0.0
        for half in range(start[node + 1] - 1, start[node] - 1, -1):
            after[half] = total
            total += inbox[half]
        total = own[node]
        for half in range(start[node], start[node + 1]):
            others = total + after[half]
            if len(coupling):
                passed[half] = coupling[half] / (coupling[half] + others)
            inbox[reverse[half]] = passed[half] * others
            total += inbox[half]
        beliefs[node] = total


def _breadth_first(start: Ints, neighbor: Ints) -> Ints:
    order = np.empty(len(start) - 1, np.int64)
    _visit(start, neighbor, np.zeros(len(order), np.bool_), order)
    return order


@in_place_kernel
def _visit(start: Ints, neighbor: Ints, seen: Bools, order: Ints) -> None:
    done = count = 0
    for seed in range(len(order) - 1, -1, -1):
        if not seen[seed]:
            order[count], seen[seed] = seed, True
            count += 1
        while done < count:
            for half in range(start[order[done]], start[order[done] + 1]):
                other = neighbor[half]
                if not seen[other]:
                    order[count], seen[other] = other, True
                    count += 1
            done += 1
