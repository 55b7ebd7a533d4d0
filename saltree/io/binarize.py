"""Merge sequences for hierarchies in which more than two regions may join at once."""

import numpy as np

from saltree._internal.jit import kernel
from saltree._internal.types import Floats, Ints
from saltree.graph.arrays.partition import Partition
from saltree.graph.arrays.trees import common_ancestors, gather_up, join, root_of


def merges_by_rank(
    partition: Partition, first: Ints, second: Ints, rank: Floats | Ints
) -> tuple[Ints, Ints]:
    """Join pairs of regions in ascending rank, and the closest colors first within a rank.

    Returns the children of each merge, and the index of the pair that caused it.
    """
    lab = partition.moments.lab
    order = np.lexsort((np.square(lab[first] - lab[second]).sum(axis=1), rank))
    children, causes = _merge_pairs(len(partition), first[order], second[order])
    return children, order[causes]


def merges_of_tree(partition: Partition, parent: Ints, altitudes: Floats) -> tuple[Ints, Floats]:
    """Split the nodes of any tree over the regions into merges of two, lowest altitude first."""
    n_nodes = len(parent)
    rank = np.argsort(np.argsort(gather_up(parent, altitudes, maximum=True), kind="stable"))
    first, second, _ = partition.boundaries
    # Children that touch merge first. A pair of leaves for each child then joins those left over.
    own_leaf = np.where(np.arange(n_nodes) < len(partition), np.arange(n_nodes), -1)
    leaf = gather_up(parent, own_leaf, maximum=True).astype(np.int64)
    node = np.append(common_ancestors(parent, first, second), parent[:-1])
    is_spare = np.arange(len(node)) >= len(first)
    first, second = np.append(first, leaf[:-1]), np.append(second, leaf[parent[:-1]])
    children, causes = merges_by_rank(partition, first, second, 2 * rank[node] + is_spare)
    return children, altitudes[node[causes]]


@kernel
def _merge_pairs(n_leaves: int, first: Ints, second: Ints) -> tuple[Ints, Ints]:
    link, node = np.arange(n_leaves), np.arange(n_leaves)
    children, causes = np.empty((n_leaves - 1, 2), np.int64), np.empty(n_leaves - 1, np.int64)
    step = 0
    for pair in range(len(first)):
        a, b = root_of(link, first[pair]), root_of(link, second[pair])
        if a != b:
            children[step, 0], children[step, 1], causes[step] = node[a], node[b], pair
            join(link, a, b)
            node[min(a, b)] = n_leaves + step
            step += 1
    return children, causes
