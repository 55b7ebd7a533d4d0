"""An approximate factorization J = L D L' that is about as sparse as the graph.

Eliminating a node joins all of its neighbors to each other, and that is what makes an exact factor
dense. Here they are joined by a random tree whose expected couplings are the exact ones, so the
graph never gains edges. The draws are a fixed sequence, so the result is fixed too.

R. Kyng and S. Sachdeva, "Approximate Gaussian elimination for Laplacians", FOCS 2016, with the
sampling of Y. Gao, R. Kyng and D. Spielman, "Robust and practical solution of Laplacian equations
by approximate elimination", 2023.
"""

import numpy as np

from saltree._internal.jit import kernel
from saltree._internal.types import Array, Floats, Ints
from saltree.inference.energy import Energy
from saltree.inference.solvers.conjugate_gradients import Approximation
from saltree.inference.solvers.factors import Factors

# Multiples of the golden ratio spread evenly over 0-1, and stand in for random numbers.
_GOLDEN = (5**0.5 - 1) / 2


def approximate_inverse(free: Energy) -> Approximation:
    """Eliminate the nodes with the fewest edges first, and return the solve with those factors."""
    degree = np.bincount(np.append(free.first, free.second), minlength=len(free.nodes))
    # numpy sorts integers of up to 16 bits in linear time.
    order = np.argsort(degree.astype(np.min_scalar_type(degree.max(initial=0))), kind="stable")
    place = np.empty_like(order)
    place[order] = np.arange(len(order))
    edges = place[free.first], place[free.second], free.coupling.copy()
    return Factors(order, *_eliminate(free.confidence[order], *edges)).solve


@kernel
def _eliminate(
    ground: Floats, first: Ints, second: Ints, coupling: Floats
) -> tuple[Ints, Array, Floats, Floats]:
    """Return the columns of -L below its diagonal, in compressed form, and D.

    `ground` starts as the confidences. The arguments are overwritten.
    """
    n = len(ground)
    # Each edge waits in a list at its earlier node. A new edge takes the slot of a used one.
    head, following, later = np.full(n, -1), np.empty(len(first), np.int64), first
    for edge in range(len(first)):
        low, later[edge] = min(first[edge], second[edge]), max(first[edge], second[edge])
        following[edge], head[low] = head[low], edge
    start, pivots = np.zeros(n + 1, np.int64), np.empty(n)
    rows, shares = np.empty(n + 2 * len(first), np.uint32), np.empty(n + 2 * len(first))
    slot_of, slots, above = np.full(n, -1), np.empty(n, np.int64), np.empty(n + 1)
    chance = 0.0
    for node in range(n):
        count, edge = 0, head[node]
        while edge >= 0:
            if slot_of[later[edge]] < 0:
                slot_of[later[edge]], slots[count] = edge, edge
                count += 1
            else:
                coupling[slot_of[later[edge]]] += coupling[edge]
            edge = following[edge]
        _sort_by(slots, count, coupling)
        above[count] = 0
        for k in range(count - 1, -1, -1):
            above[k] = above[k + 1] + coupling[slots[k]]
        pivots[node] = pivot = ground[node] + above[0]

        at = start[node]
        start[node + 1] = at + count
        if at + count > len(rows):
            rows, shares = np.concatenate((rows, rows)), np.concatenate((shares, shares))
        for k in range(count):
            other, share = later[slots[k]], coupling[slots[k]] / pivot
            rows[at + k], shares[at + k], slot_of[other] = other, share, -1
            ground[other] += share * ground[node]
        for k in range(count - 1):
            chance = (chance + _GOLDEN) % 1
            low, high = k + 1, count - 1
            while low < high:  # a stronger neighbor, drawn in proportion to its coupling
                middle = (low + high + 1) >> 1
                if above[middle] > chance * above[k + 1]:
                    low = middle
                else:
                    high = middle - 1
            i, j, edge = np.int64(rows[at + k]), np.int64(rows[at + low]), slots[k]
            coupling[edge], later[edge] = shares[at + k] * above[k + 1], max(i, j)
            following[edge], head[min(i, j)] = head[min(i, j)], edge
    return start, rows, shares, pivots


@kernel
def _sort_by(items: Ints, count: int, keys: Floats) -> None:
    """Shell-sort the first items in place. Most lists are short, and argsort would allocate."""
    gap = count
    while gap > 1:
        gap = gap // 3 + 1 if gap > 12 else 1
        for k in range(gap, count):
            item, place = items[k], k
            while place >= gap and keys[items[place - gap]] > keys[item]:
                items[place] = items[place - gap]
                place -= gap
            items[place] = item
