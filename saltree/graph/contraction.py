"""A region adjacency graph in arrays, whose regions merge in place."""

from typing import NamedTuple, Self

import numpy as np

from saltree._internal.jit import in_place_kernel
from saltree._internal.types import Floats, Ints
from saltree.errors import LimitError
from saltree.graph.boundaries import Boundaries
from saltree.graph.trees import merges_of_parents

MAX_ADJACENCY_EDGES = 5_000_000


class Contraction(NamedTuple):
    """Edge e has the half-edges 2e and 2e + 1, and each region keeps a linked list of its own."""

    ends: Ints  # the region of each half-edge; -1 once the edge is gone
    sums: Floats  # a row for each edge, added up when two edges become one
    head: Ints
    following: Ints
    edge_to: Ints  # for each region, its edge to the latest union that touched it
    touched: Ints  # the edges of the latest union

    @classmethod
    def of(cls, first: Ints, second: Ints, sums: Floats, n_nodes: int) -> Self:
        ends = np.column_stack([first, second]).ravel()
        head, following = np.full(n_nodes, -1), np.empty(len(ends), np.int64)
        _link(ends, head, following)
        return cls(ends, sums.copy(), head, following, np.zeros_like(head), np.empty_like(first))


@in_place_kernel
def _link(ends: Ints, head: Ints, following: Ints) -> None:
    for half in range(len(ends)):
        following[half], head[ends[half]] = head[ends[half]], half


@in_place_kernel
def contract(graph: Contraction, a: int, b: int, union: int) -> int:
    """Merge regions a and b. The union's edges are then the first so many of `graph.touched`."""
    ends, sums, head, following, edge_to, touched = graph
    count = 0
    for part in (a, b):
        half = head[part]
        while half >= 0:
            upcoming, edge, other = following[half], half >> 1, ends[half ^ 1]
            if other >= 0:
                twin = edge_to[other]
                if other == a or other == b:  # noqa: SIM109 (slower to compile)
                    ends[half] = ends[half ^ 1] = -1
                elif ends[2 * twin] + ends[2 * twin + 1] == union + other and (
                    ends[2 * twin] == union or ends[2 * twin] == other
                ):
                    for k in range(sums.shape[1]):
                        sums[twin, k] += sums[edge, k]
                    ends[half] = ends[half ^ 1] = -1
                else:
                    ends[half], edge_to[other], touched[count] = union, edge, edge
                    following[half], head[union] = head[union], half
                    count += 1
            half = upcoming
    return count


def boundaries_at_all_scales(parent: Ints, leaves: Boundaries) -> Boundaries:
    """Return the boundaries between all regions of a merge tree that ever stand together."""
    unions, children = merges_of_parents(parent)

    def replay(room: int) -> tuple[int, Ints, Floats]:
        graph = Contraction.of(leaves.first, leaves.second, leaves.length[:, None], len(parent))
        pairs, length = np.empty((2, room), np.int64), np.empty(room)
        return _replay(graph, unions, children, pairs, length, MAX_ADJACENCY_EDGES), pairs, length

    count, _, _ = replay(0)
    if count > MAX_ADJACENCY_EDGES:
        raise LimitError(
            f"this tree has more than {MAX_ADJACENCY_EDGES:,} adjacency edges; "
            'keep fewer regions, or pass adjacency="leaves"'
        )
    _, pairs, length = replay(count)
    return leaves.joined(Boundaries(pairs[0], pairs[1], length))


@in_place_kernel
def _replay(
    graph: Contraction, unions: Ints, children: Ints, pairs: Ints, length: Floats, limit: int
) -> int:
    count = 0
    for step in range(len(unions)):
        union = unions[step]
        for edge in graph.touched[: contract(graph, children[step, 0], children[step, 1], union)]:
            if count < len(length):
                pairs[0, count] = min(graph.ends[2 * edge], graph.ends[2 * edge + 1])
                pairs[1, count] = max(graph.ends[2 * edge], graph.ends[2 * edge + 1])
                length[count] = graph.sums[edge, 0]
            count += 1
        if count > limit:
            break
    return count
