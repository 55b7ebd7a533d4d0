"""New graphs from a hierarchy. Each is a copy that holds the attributes of that moment."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import count, islice
from typing import Any

import networkx as nx
import numpy as np

from saltree._internal.types import Bools, Floats, Ints
from saltree.errors import HierarchyError, OptionError
from saltree.graph.adjacency import derived_edges, has_contours, new_tree_edges
from saltree.graph.arrays.labels import Labels, look_up
from saltree.graph.arrays.partition import Boundaries, Cracks, Moments, inner_outlines
from saltree.graph.arrays.trees import (
    common_ancestors,
    components,
    gather_up,
    lowest_above,
    merged_means,
    merges_of_parents,
    owners,
)
from saltree.graph.cut import flag_nodes, label_image, select_cut
from saltree.graph.regions import Regions
from saltree.graph.schema import (
    BUILDER,
    COUNTED_SHARE,
    EXPECTED_IOU,
    LABEL,
    NODE_SHAPES,
    OBJECT_SHARE,
    STACK,
    TREE,
    forget_derivation,
    network_attributes,
)
from saltree.graph.storage import put_edges, put_inclusion, put_nodes
from saltree.graph.table import Attributes, Edges, Table, subtable
from saltree.graph.values import NodeValues, node_numbers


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


def filtered(regions: Regions, keep: NodeValues) -> Any:
    regions.require("filtering", TREE)
    flags = node_numbers(regions, keep, "keep", regions.parent >= 0)[:-1]
    if len(odd := np.flatnonzero((flags != 0) & (flags != 1))):
        node = regions.describe(odd[0])
        raise HierarchyError(f"keep must be True or False, but is {flags[odd[0]]:g} for {node}")
    is_gone = regions.over_ancestors(np.append(flags == 0, False)) > 0
    n_children = np.bincount(regions.parent[:-1], ~is_gone[:-1], len(regions))
    # A region that has one child left is that child, once the child has grown.
    stays, is_tip = ~is_gone & (n_children != 1), ~is_gone & (n_children == 0)
    rows, place = np.flatnonzero(stays), np.cumsum(stays) - 1
    parent = np.append(place[lowest_above(regions.parent, stays)[regions.parent[rows[:-1]]]], -1)

    leaves, piece = regions.labeled, owners(regions.parent, is_gone | is_tip)
    group = components(len(regions), *piece[_strongest_bonds(regions, n_children == 1)])
    holder = np.full(len(regions), -1)
    holder[group[is_tip]] = place[is_tip]
    holder = holder[group[piece]]

    n_leaves = gather_up(parent, np.bincount(holder[leaves], minlength=len(rows)))
    has_grown = n_leaves > regions.over_descendants(regions.is_leaf)[rows]
    ids, places = regions.nodes[rows], label_image(regions, regions.is_leaf, holder)
    tree = _empty_like(regions, labels=Labels(look_up(np.append(ids, -1), places)[None]))
    nodes = dict(_nodes(regions, stays))
    grown = Table([nodes[node] for node in ids[has_grown].tolist()], str)
    measures = _measured(regions, places, parent, has_grown)
    for data, measured in zip(grown.data, measures, strict=True):
        data.update(measured, **({LABEL: None} if LABEL in data else {}))
    forest = np.append(holder[leaves], parent[:-1]) + len(leaves)
    for name, means in _pixel_means(regions, np.append(forest, -1)):
        grown.write(name, means[len(leaves) :][has_grown])
    _put_new_tree(tree, regions, nodes, rows, parent, holder, has_grown)
    _carry_additions(tree, regions)
    return tree


def _strongest_bonds(regions: Regions, merges: Bools) -> Ints:
    """Return, as 2 x n, the two leaves whose edge is heaviest across each of these merges."""
    edges = regions.adjacency.among(regions.is_leaf)
    unions, children = merges_of_parents(regions.parent)
    across = common_ancestors(regions.parent, edges.first, edges.second)
    found = np.flatnonzero(merges[across])
    bonds = subtable(edges, found)
    order = found[np.lexsort((-bonds["boundary"], -bonds["weight"]))]
    # Children that do not touch are joined by their last leaves.
    last = regions.over_descendants(regions.is_leaf * np.arange(len(regions)), "max").astype(int)
    pairs = np.hstack([[edges.first[order], edges.second[order]], last[children].T])
    merge, best = np.unique(np.append(across[order], unions), return_index=True)
    return pairs[:, best[merges[merge]]]


def _measured(regions: Regions, places: Ints, parent: Ints, wanted: Bools) -> list[Attributes]:
    """Measure some nodes of a tree, from the image of its leaves."""
    count, picture = len(parent), regions.picture
    # The pixels outside a subtree are a sibling of its root, so that they count in outlines.
    whole = np.append(parent[:-1], [count + 1, count + 1, -1])
    labels, rows = np.where(places < 0, count, places), np.flatnonzero(wanted)
    moments = Moments.measure(picture, labels, len(whole)).merged(whole, rows)
    outlines = inner_outlines(whole, Cracks.find(labels, picture.grid).boundaries())
    return moments.attributes(moments.border + outlines[rows])


def _pixel_means(regions: Regions, parent: Ints) -> Iterator[tuple[str, Floats]]:
    """Yield saltree's attributes that are means over pixels, for a new tree over the leaves."""
    leaves = subtable(regions, regions.labeled)
    names, counts = network_attributes(regions.graph), regions.labels.counts[regions.labels.nodes]
    for name in dict.fromkeys((*names, COUNTED_SHARE, OBJECT_SHARE)):
        if name in leaves.data[0]:
            weights = counts if name in names else leaves["area"]
            if name == OBJECT_SHARE and COUNTED_SHARE in leaves.data[0]:
                weights = weights * leaves[COUNTED_SHARE].clip(1e-300)  # all may be ignored
            yield name, merged_means(leaves[name], weights, parent).astype(leaves[name].dtype)


def reordered(regions: Regions, values: NodeValues) -> Any:
    regions.require("reordering", TREE)
    given = node_numbers(regions, values, "values", ~regions.is_leaf)
    altitudes = regions.over_descendants(np.nan_to_num(given, nan=-np.inf, neginf=-np.inf), "max")
    rows = np.argsort(np.where(regions.is_leaf, -np.inf, altitudes), kind="stable")
    place, leaves = rows.argsort(), regions.nodes[regions.is_leaf].tolist()
    free_ids = (node for node in count(leaves[-1] + 1) if node not in regions.other_nodes)
    ids = [*leaves, *islice(free_ids, len(leaves) - 1)]
    data = Table([regions.data[row].copy() for row in rows.tolist()], str)
    data.write("altitude", np.where(np.isnan(given), 0, altitudes)[rows])
    data.write("source", regions.nodes[rows])

    tree, nodes = _empty_like(regions), dict(zip(ids, data.data, strict=True))
    parent = np.append(place[regions.parent[rows[:-1]]], -1)
    _put_new_tree(tree, regions, nodes, rows, parent, place, np.zeros(len(rows), bool))
    ends = {end for u, v, _ in regions.other_edges for end in (u, v)} - regions.other_nodes.keys()
    _carry_additions(tree, regions, {end: {0: ids[place[regions.row(end)]]} for end in ends})
    return tree


def _put_new_tree(
    tree: nx.Graph,
    regions: Regions,
    nodes: dict[int, Attributes],
    rows: Ints,
    parent: Ints,
    holder: Ints,
    has_grown: Bools,
) -> None:
    """Add the nodes of a tree that has other merges, and its edges. See `new_tree_edges`."""
    ids, place = np.fromiter(nodes, np.int64), np.full(len(regions), -1)
    place[rows] = np.arange(len(rows))
    put_nodes(tree, nodes.items())
    forget_derivation(tree)  # the scores stay, but this tree did not give them
    upward = subtable(regions.inclusion, regions.inclusion.first.argsort()[rows[:-1]])
    put_edges(tree, ids[:-1], ids[parent[:-1]], map(dict.copy, upward.data))

    lab = Table(list(nodes.values()), lambda k: regions.describe(rows[k]), NODE_SHAPES)["lab"]
    pairs, data = new_tree_edges(regions, rows, parent, holder, lab, has_grown)
    old = regions.adjacency
    first, second = np.sort([place[old.first], place[old.second]], axis=0)
    is_leaf = np.bincount(parent[:-1], minlength=len(rows)) == 0
    stands = (first >= 0) & (is_leaf[second] | (second < parent[first]))
    is_changed = has_grown[first] | has_grown[second]
    same, changed = np.flatnonzero(stands & ~is_changed), np.flatnonzero(stands & is_changed)
    put_edges(tree, ids[first[same]], ids[second[same]], map(dict.copy, subtable(old, same).data))
    # An edge that is measured anew keeps the user's attributes.
    anew = pairs.find(Boundaries(first[changed], second[changed], np.zeros(len(changed))))
    for k, edge in zip(anew.tolist(), subtable(old, changed).data, strict=True):
        if k >= 0:
            data[k] = edge | data[k]
    put_edges(tree, ids[pairs.first], ids[pairs.second], data)


def _empty_like(regions: Regions, **changes: Any) -> Any:
    graph = type(regions.graph)()
    graph.graph.update(regions.graph.graph, **changes)
    graph.graph.pop(BUILDER, None)  # the builder would not give this graph
    graph.graph.pop(EXPECTED_IOU, None)  # its map may be another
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
