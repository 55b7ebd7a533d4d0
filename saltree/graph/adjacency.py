"""The one place where the adjacency of inner nodes is derived from that of the leaves."""

from typing import Any

import numpy as np

from saltree._internal.types import Bools, Floats, Ints
from saltree.graph.boundaries import Boundaries
from saltree.graph.contents import Edges
from saltree.graph.contraction import boundaries_at_all_scales
from saltree.graph.schema import ADJACENCY, CONTOUR, SIGMA_COLOR, SIGMA_CONTOUR, TREE
from saltree.graph.skeleton import Skeleton
from saltree.graph.trees import lowest_above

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
    first, second, length = boundaries
    if contour is None:
        weights = color_weights(lab, first, second)
    else:
        weights = np.exp(-contour / SIGMA_CONTOUR)
    lengths = np.rint(length).astype(np.int64)
    data = [
        {"kind": ADJACENCY, "weight": weight, "boundary": boundary}
        for weight, boundary in zip(weights.tolist(), lengths.tolist(), strict=True)
    ]
    if contour is not None:
        for edge, strength in zip(data, contour.tolist(), strict=True):
            edge[CONTOUR] = strength
    return data


def color_weights(lab: Floats, first: Ints, second: Ints) -> Floats:
    gaps = lab.take(first, axis=0) - lab.take(second, axis=0)
    return np.asarray(np.exp(-np.square(gaps).sum(axis=1) / SIGMA_COLOR**2))


def has_contours(regions: Skeleton) -> bool:
    """Tell whether the builder has put contours on the edges. It does so on all or none."""
    return any(CONTOUR in edge for edge in regions.adjacency.data[:1])


def derived_edges(regions: Skeleton, kept: Bools) -> Edges:
    """Make the adjacency edges that the rows `kept` need beside those of the graph."""
    pairs = _unrecorded(regions, kept)
    if not len(pairs.first):
        return Edges(regions.nodes, pairs.first, pairs.second, [])
    contour = None
    if has_contours(regions):
        contour = _unrecorded(regions, kept, by_contour=True).length / pairs.length.clip(1e-12)
    data = adjacency_data(pairs, regions["lab"], contour)
    return Edges(regions.nodes, pairs.first, pairs.second, data)


def partition_boundaries(regions: Skeleton, chosen: Bools) -> Boundaries:
    """Return the boundaries among the rows of a cut, as the adjacency edges give them."""
    return _stored(regions, chosen).joined(_unrecorded(regions, chosen))


def _stored(regions: Skeleton, chosen: Bools, by_contour: bool = False) -> Boundaries:
    """With `by_contour`, each length is multiplied by its contour. An edge without one has 0."""
    edges = regions.adjacency.among(chosen)
    factor = np.array([edge.get(CONTOUR, 0.0) for edge in edges.data]) if by_contour else 1
    return Boundaries(edges.first, edges.second, edges["boundary"] * factor)


def _unrecorded(regions: Skeleton, kept: Bools, by_contour: bool = False) -> Boundaries:
    """Return only the pairs that the graph never held, so that removed edges stay removed."""
    if regions.structure != TREE:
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
