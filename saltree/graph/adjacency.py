"""The adjacency of inner nodes, which follows from that of the leaves."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from saltree._internal.jit import in_place_kernel
from saltree._internal.types import Bools, Floats, Ints
from saltree.errors import LimitError
from saltree.graph.arrays.partition import Boundaries
from saltree.graph.arrays.trees import lowest_above, merges_of_parents
from saltree.graph.schema import ADJACENCY, CONTOUR, PYRAMID, SIGMA_COLOR, SIGMA_CONTOUR
from saltree.graph.table import Edges

if TYPE_CHECKING:
    from saltree.graph.regions import Regions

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
    """Return the boundaries between all regions of a merge tree that ever stand together.

    The leaves' `length` can have columns, each of which is summed along the boundaries.
    """
    unions, children = merges_of_parents(parent)
    sums = np.column_stack([leaves.length])

    def replay(room: int) -> tuple[int, Ints, Floats]:
        graph = Contraction.of(leaves.first, leaves.second, sums, len(parent))
        pairs, length = np.empty((2, room), np.int64), np.empty((room, sums.shape[1]))
        return _replay(graph, unions, children, pairs, length, MAX_ADJACENCY_EDGES), pairs, length

    count, _, _ = replay(0)
    if count > MAX_ADJACENCY_EDGES:
        raise LimitError(
            f"this tree has more than {MAX_ADJACENCY_EDGES:,} adjacency edges; "
            'keep fewer regions, or pass adjacency="leaves"'
        )
    _, pairs, length = replay(count)
    length = length.reshape(count, *leaves.length.shape[1:])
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
                for k in range(length.shape[1]):
                    length[count, k] = graph.sums[edge, k]
            count += 1
        if count > limit:
            break
    return count


_NONE = Boundaries(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))


def boundaries_among(parent: Ints, leaves: Boundaries, kept: Bools) -> Boundaries:
    """Return the boundaries among some nodes of a merge tree, from those among its leaves.

    The `kept` nodes are a cut, or a cut with all its ancestors. In the second case they are a
    tree of their own, and any two that stand together in a partition of it may touch.
    """
    if not (kept[leaves.first] & kept[leaves.second]).all():
        leaves = leaves.lifted(lowest_above(parent, kept))
    if not kept[-1]:
        return leaves
    rows, place = np.flatnonzero(kept), np.cumsum(kept) - 1
    first, second, length = boundaries_at_all_scales(
        np.append(place[parent[rows[:-1]]], -1),
        Boundaries(place[leaves.first], place[leaves.second], leaves.length),
    )
    return Boundaries(rows[first], rows[second], length)


def adjacency_data(
    boundaries: Boundaries, lab: Floats, contour: Floats | None = None
) -> list[dict[str, Any]]:
    """Return the attributes of a new adjacency edge for each boundary.

    Its weight follows from `contour`, the mean strength along it, or else from the two colors.
    """
    lengths = np.rint(boundaries.length).astype(np.int64).tolist()
    if contour is None:
        weights = color_weights(lab, boundaries.first, boundaries.second).tolist()
        return [
            {"kind": ADJACENCY, "weight": weight, "boundary": length}
            for weight, length in zip(weights, lengths, strict=True)
        ]
    weights = np.exp(-contour / SIGMA_CONTOUR).tolist()
    return [
        {"kind": ADJACENCY, "weight": weight, "boundary": length, CONTOUR: strength}
        for weight, length, strength in zip(weights, lengths, contour.tolist(), strict=True)
    ]


def color_weights(lab: Floats, first: Ints, second: Ints) -> Floats:
    gaps = lab.take(first, axis=0) - lab.take(second, axis=0)
    return np.asarray(np.exp(-np.square(gaps).sum(axis=1) / SIGMA_COLOR**2))


def has_contours(regions: Regions) -> bool:
    """Tell whether the builder has put contours on the edges. It does so on all or none."""
    return any(CONTOUR in edge for edge in regions.adjacency.data[:1])


def derived_edges(regions: Regions, kept: Bools) -> Edges:
    """Make the adjacency edges that the rows `kept` need beside those of the graph."""
    pairs, data = _unrecorded(regions, kept), []
    if len(pairs.first):
        contour = None
        if has_contours(regions):
            contour = _unrecorded(regions, kept, by_contour=True).length / pairs.length.clip(1e-12)
        data = adjacency_data(pairs, regions["lab"], contour)
    return Edges(regions.nodes, pairs.first, pairs.second, data, regions.structure)


def new_tree_edges(
    regions: Regions, rows: Ints, parent: Ints, holder: Ints, lab: Floats, has_grown: Bools
) -> tuple[Boundaries, list[dict[str, Any]]]:
    """Make the adjacency edges of a new tree that cannot be copied from the old one.

    Node k of the new tree comes from the row `rows[k]`, and has more pixels if it `has_grown`.
    `holder` has the new leaf of each old one.
    """

    def boundaries(by_contour: bool) -> Boundaries:
        leaves = _stored(regions, regions.is_leaf, by_contour).lifted(holder)
        return leaves if regions.has_leaf_edges_only else boundaries_at_all_scales(parent, leaves)

    first, second, length = boundaries(False)
    if regions.has_leaf_edges_only:
        recorded = regions.is_leaf[rows[first]] & regions.is_leaf[rows[second]]
    else:
        recorded = regions.stand_together(rows[first], rows[second])
    new = np.flatnonzero(~recorded | has_grown[first] | has_grown[second])
    pairs, contour = Boundaries(first[new], second[new], length[new]), None
    if has_contours(regions):
        contour = boundaries(True).length[new] / pairs.length.clip(1e-12)
    return pairs, adjacency_data(pairs, lab, contour)


def partition_boundaries(regions: Regions, chosen: Bools) -> Boundaries:
    """Return the boundaries among the rows of a cut, as the adjacency edges give them."""
    return _stored(regions, chosen).joined(_unrecorded(regions, chosen))


def _stored(regions: Regions, chosen: Bools, by_contour: bool = False) -> Boundaries:
    """With `by_contour`, each length is multiplied by its contour. An edge without one has 0."""
    edges = regions.adjacency.among(chosen)
    factor = np.array([edge.get(CONTOUR, 0.0) for edge in edges.data]) if by_contour else 1
    return Boundaries(edges.first, edges.second, edges["boundary"] * factor)


def _unrecorded(regions: Regions, kept: Bools, by_contour: bool = False) -> Boundaries:
    """Return only the pairs that the graph never held, so that removed edges stay removed."""
    if regions.structure == PYRAMID:
        return _NONE
    if not regions.has_leaf_edges_only:
        lowest = kept & (np.bincount(regions.parent[:-1], kept[:-1], len(kept)) == 0)
        if regions.birth[lowest].max() < regions.death[lowest].min():
            return _NONE  # they are a partition of the graph, and so are all later ones
    first, second, length = boundaries_among(
        regions.parent, _stored(regions, regions.is_leaf, by_contour), kept
    )
    if regions.has_leaf_edges_only:
        edges, size = regions.adjacency, len(regions)
        recorded = np.isin(first * size + second, edges.first * size + edges.second)
    else:
        recorded = regions.stand_together(first, second)
    return Boundaries(first[~recorded], second[~recorded], length[~recorded])
