"""New graphs from a hierarchy. Each is a copy that holds the attributes of that moment."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import count, islice
from typing import Any

import networkx as nx
import numpy as np

from saltree._internal.types import Bools, Ints
from saltree.errors import OptionError
from saltree.graph.adjacency import derived_edges, has_contours
from saltree.graph.arrays.labels import Labels
from saltree.graph.arrays.trees import owners
from saltree.graph.cut import flag_nodes, label_image, select_cut
from saltree.graph.regions import Regions
from saltree.graph.schema import BUILDER, STACK, TREE
from saltree.graph.storage import put_edges, put_inclusion, put_nodes
from saltree.graph.table import Edges


def cut_graph(regions: Regions, chosen: Bools) -> nx.Graph:
    labels = regions.picture.grid.enlarge(label_image(regions, chosen, regions.nodes))
    graph = nx.Graph(labels=labels)
    put_nodes(graph, _nodes(regions, chosen))
    _put_partition_edges(graph, regions, chosen, regions.nodes)
    _carry_additions(graph, regions)
    if regions.other_nodes:  # those that no path links to the partition are no part of it
        for part in list(nx.connected_components(graph)):
            if part <= regions.other_nodes.keys():
                graph.remove_nodes_from(part)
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
    free_ids = (node for node in count() if node not in regions.other_nodes)
    copies: dict[Hashable, dict[int, int]] = defaultdict(dict)
    below: tuple[Bools, Ints] | None = None
    for level, chosen in enumerate(cuts):
        new_ids, ids = list(islice(free_ids, chosen.sum())), np.full(len(regions), -1)
        ids[chosen] = new_ids
        nodes = dict(zip(new_ids, _nodes(regions, chosen), strict=True))
        for new, (source, data) in nodes.items():
            data.update(level=level, source=source)
            copies[source][level] = new
        put_nodes(stack, ((new, data) for new, (_, data) in nodes.items()))
        _put_partition_edges(stack, regions, chosen, ids)
        if below is None:
            stack.graph["labels"] = Labels(label_image(regions, chosen, ids)[None])
        else:
            finer, finer_ids = below
            holders = ids[owners(regions.parent, chosen)[finer]]
            put_inclusion(stack, finer_ids[finer], holders, contour=has_contours(regions))
        below = chosen, ids
    _carry_additions(stack, regions, copies)
    return stack


def pruned(regions: Regions, tips: Bools) -> Any:
    """Drop everything below the rows `tips`."""
    owner = owners(regions.parent, tips | regions.is_leaf)
    leaves = owner == np.arange(len(regions))
    kept = leaves | (owner < 0)
    tree = _part(regions, kept, leaves)
    # A new leaf stands from the start, so it meets regions that were gone before its merge.
    derived = derived_edges(regions, leaves if regions.has_leaf_edges_only else kept)
    _put_copies(tree, derived, regions.nodes)
    _carry_additions(tree, regions)
    return tree


def subtree(regions: Regions, node: int) -> Any:
    regions.require("a subtree", TREE, STACK)
    kept = owners(regions.parent, flag_nodes(regions, [node])) >= 0
    part = _part(regions, kept, kept & regions.is_leaf)
    _carry_additions(part, regions)
    return part


def _part(regions: Regions, kept: Bools, leaves: Bools) -> Any:
    part = _empty_like(regions, labels=Labels(label_image(regions, leaves, regions.nodes)[None]))
    put_nodes(part, _nodes(regions, kept))
    for edges in (regions.inclusion, regions.adjacency):
        _put_copies(part, edges.among(kept), regions.nodes)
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


def _put_copies(graph: nx.Graph, edges: Edges, ids: Ints) -> None:
    put_edges(graph, ids[edges.first], ids[edges.second], map(dict.copy, edges.data))


def _put_partition_edges(graph: nx.Graph, regions: Regions, chosen: Bools, ids: Ints) -> None:
    for edges in (regions.adjacency.among(chosen), derived_edges(regions, chosen)):
        _put_copies(graph, edges, ids)


def _carry_additions(
    graph: nx.Graph, regions: Regions, copies: dict[Hashable, dict[int, int]] | None = None
) -> None:
    """Copy the user's nodes, and those edges whose ends remain.

    `copies` has each region's new id in each level, if the ids change.
    """
    put_nodes(graph, ((node, dict(data)) for node, data in regions.other_nodes.items()))
    for u, v, data in regions.other_edges:
        for pair in [(u, v)] if copies is None else _copied_ends(u, v, regions, copies):
            # Where the new graph needs an edge of its own, the cues must find that one.
            if all(node in graph for node in pair) and not graph.has_edge(*pair):
                graph.add_edges_from([(*pair, data)])


def _copied_ends(
    u: Hashable, v: Hashable, regions: Regions, copies: dict[Hashable, dict[int, int]]
) -> list[tuple[Hashable, Hashable]]:
    others = regions.other_nodes
    if u in others or v in others:
        first, second = ([end] if end in others else copies[end].values() for end in (u, v))
        return [(a, b) for a in first for b in second]
    of_u, of_v = copies[u], copies[v]
    shared: list[tuple[Hashable, Hashable]] = [(of_u[k], of_v[k]) for k in of_u if k in of_v]
    return shared or list(islice(zip(of_u.values(), of_v.values(), strict=False), 1))
