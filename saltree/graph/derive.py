"""New graphs from a hierarchy. Each is a copy that holds the attributes of that moment."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import networkx as nx
import numpy as np

from saltree._internal.types import Bools, Ints
from saltree.errors import OptionError
from saltree.graph.boundaries import Boundaries
from saltree.graph.contraction import boundaries_at_all_scales
from saltree.graph.cuts import label_image, select_cut
from saltree.graph.raster import Labels
from saltree.graph.reading import Edges
from saltree.graph.regions import Regions
from saltree.graph.schema import BUILDER, STACK, TREE, Edge, adjacency_edges, inclusion_edges
from saltree.graph.trees import owners


def cut_graph(regions: Regions, chosen: Bools) -> nx.Graph:
    labels = regions.picture.grid.enlarge(label_image(regions, chosen, regions.nodes))
    graph = nx.Graph(labels=labels)
    graph.add_nodes_from(_nodes(regions, chosen))
    graph.add_edges_from(_partition_edges(regions, chosen, regions.nodes))
    return graph


def geometric_counts(n_levels: int, finest: int, coarsest: int) -> list[int]:
    """Return region counts in geometric progression. Too narrow a range gives fewer levels."""
    n_levels = min(n_levels, finest - coarsest + 1)
    counts = np.rint(np.geomspace(finest, coarsest, n_levels)).astype(int)
    # Rounding would repeat the small counts, so each level has at least one more than the next.
    return [int(count) for count in np.maximum(counts, coarsest + np.arange(n_levels)[::-1])]


def level_graph(regions: Regions, counts: Sequence[int]) -> Any:
    regions.require("a stack of levels", TREE)
    cuts = [select_cut(regions, count) for count in counts]
    if not cuts or len(set(counts)) < len(cuts):
        raise OptionError(f"levels need one or more different region counts; got {list(counts)}")
    cuts.sort(key=lambda chosen: -np.count_nonzero(chosen))
    cuts.append(regions.parent < 0)

    stack = _empty_like(regions, structure=STACK, adjacency="all")
    below: tuple[Bools, Ints] | None = None
    for level, chosen in enumerate(cuts):
        ids = np.cumsum(chosen) - 1 + len(stack)
        stack.add_nodes_from(
            (new, data | {"level": level, "source": source})
            for new, (source, data) in enumerate(_nodes(regions, chosen), len(stack))
        )
        stack.add_edges_from(_partition_edges(regions, chosen, ids))
        if below is None:
            stack.graph["labels"] = Labels(label_image(regions, chosen, ids)[None])
        else:
            finer, finer_ids = below
            parents = ids[owners(regions.parent, chosen)[finer]]
            stack.add_edges_from(inclusion_edges(finer_ids[finer], parents))
        below = chosen, ids
    return stack


def pruned(regions: Regions, tips: Bools) -> Any:
    """Drop everything below the rows `tips`."""
    owner = owners(regions.parent, tips | regions.is_leaf)
    leaves = owner == np.arange(len(regions))
    kept = leaves | (owner < 0)
    tree = _part(regions, kept, leaves)
    boundaries = regions.boundaries(regions.is_leaf).lifted(owner)
    if tree.graph["adjacency"] == "all":
        # A new leaf stands from the start, so it meets regions that were gone before its merge.
        rows, new_row = np.flatnonzero(kept), np.cumsum(kept) - 1
        parent = np.append(new_row[regions.parent[rows[:-1]]], -1)
        boundaries = boundaries_at_all_scales(parent, boundaries.lifted(new_row)).lifted(rows)
    tree.add_edges_from(_unrecorded_edges(regions, boundaries, regions.nodes))
    return tree


def subtree(regions: Regions, node: int) -> Any:
    regions.require("a subtree", TREE, STACK)
    kept = owners(regions.parent, np.arange(len(regions)) == regions.row(node)) >= 0
    return _part(regions, kept, kept & regions.is_leaf)


def _part(regions: Regions, kept: Bools, leaves: Bools) -> Any:
    part = _empty_like(regions, labels=Labels(label_image(regions, leaves, regions.nodes)[None]))
    part.add_nodes_from(_nodes(regions, kept))
    for edges in (regions.inclusion, regions.adjacency):
        part.add_edges_from(_edges_among(edges, kept, regions.nodes))
    return part


def _empty_like(regions: Regions, **changes: Any) -> Any:
    graph = type(regions.graph)()
    graph.graph.update(regions.graph.graph, **changes)
    graph.graph.pop(BUILDER, None)  # the builder would not give this graph
    return graph


def _nodes(regions: Regions, chosen: Bools) -> Iterator[tuple[int, dict[str, Any]]]:
    rows = np.flatnonzero(chosen)
    for node, row in zip(regions.nodes[rows].tolist(), rows.tolist(), strict=True):
        yield node, dict(regions.data[row])


def _edges_among(edges: Edges, chosen: Bools, ids: Ints) -> Iterable[Any]:
    index = np.flatnonzero(chosen[edges.first] & chosen[edges.second])
    data = (edges.data[edge] for edge in index.tolist())
    return zip(
        ids[edges.first[index]].tolist(), ids[edges.second[index]].tolist(), data, strict=True
    )


def _partition_edges(regions: Regions, chosen: Bools, ids: Ints) -> Iterator[Edge]:
    yield from _edges_among(regions.adjacency, chosen, ids)
    if regions.has_leaf_edges_only:
        yield from _unrecorded_edges(regions, partition_boundaries(regions, chosen), ids)


def partition_boundaries(regions: Regions, chosen: Bools) -> Boundaries:
    """Return the boundaries among the rows of a cut, as the adjacency edges give them."""
    if regions.has_leaf_edges_only:
        return regions.boundaries(regions.is_leaf).lifted(owners(regions.parent, chosen))
    return regions.boundaries(chosen)


def _unrecorded_edges(regions: Regions, boundaries: Boundaries, ids: Ints) -> Iterator[Edge]:
    """Make edges for the pairs that the source never held, so that removed edges stay removed."""
    first, second, length = boundaries
    if regions.has_leaf_edges_only:
        recorded = regions.is_leaf[first] & regions.is_leaf[second]
    else:
        recorded = regions.is_peer(first, second) | regions.is_peer(second, first)
    first, second, length = first[~recorded], second[~recorded], length[~recorded]
    lab = regions["lab"]
    return adjacency_edges(ids[first], ids[second], length, lab[first] - lab[second])
