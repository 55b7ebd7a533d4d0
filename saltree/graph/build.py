"""Hierarchies from arrays."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from saltree._internal.arrays import numbered
from saltree._internal.jit import kernel
from saltree._internal.options import check_choice, check_count
from saltree._internal.types import Array, Floats, Ints
from saltree.errors import HierarchyError, ImageError, LimitError
from saltree.graph.adjacency import adjacency_data, boundaries_at_all_scales
from saltree.graph.arrays.labels import Labels, look_up
from saltree.graph.arrays.partition import (
    Boundaries,
    Partition,
    contact,
    inner_outlines,
    main_holders,
    overlaps,
)
from saltree.graph.arrays.trees import join, merged_means, owners, parents_of_merges, root_of
from saltree.graph.hierarchy import Hierarchy
from saltree.graph.schema import ADJACENCY_SCOPES, INCLUSION, LABEL, PYRAMID, TREE
from saltree.graph.storage import complete_edges, put_edges, put_inclusion, put_nodes
from saltree.graph.table import Table
from saltree.image import ImageLike, Layers, Picture
from saltree.image.working import WorkingPicture

MAX_REGIONS = 500_000


def from_merges(
    image: ImageLike,
    labels: ArrayLike,
    children: ArrayLike,
    altitudes: ArrayLike | None = None,
    *,
    n_regions: int | None = None,
    adjacency: str = "all",
    layers: Layers | None = None,
) -> Hierarchy:
    """Make a merge tree from a label image and a sequence of merges, at the image's full size.

    Parameters
    ----------
    image : path, PIL image or array
        The picture.
    labels : array of int, H x W
        Its N different values, in ascending order, become the leaves 0 to N - 1. A leaf that is
        one of these regions keeps its value as the attribute ``label``.
    children : array of int, (N - 1) x 2
        Merge i joins these two nodes into node N + i, as in scikit-learn and SciPy.
    altitudes : array of float, N - 1, optional
        The cost of each merge. The default counts the merges from 1.
    n_regions : int, optional
        Keep only the top of the tree, with so many leaves, and number its nodes afresh.
    adjacency : {"all", "leaves"}
        Give adjacency edges to the regions of every cut, or to the leaves only.
    layers : dict, optional
        Values beside the colors, by name, as in `saltree.with_layers`. The graph keeps them.

    Returns
    -------
    Hierarchy
        A merge tree.

    Raises
    ------
    ImageError
        If the labels are not whole numbers, or not of the image's size.
    HierarchyError
        If the merges do not make one binary tree over the labels.

    Examples
    --------
    >>> import numpy as np, saltree
    >>> labels = [[10, 10, 20], [30, 30, 20]]
    >>> h = saltree.from_merges(np.zeros((2, 3)), labels, [[0, 2], [1, 3]])
    >>> sorted(h.tree.edges)
    [(3, 0), (3, 2), (4, 1), (4, 3)]
    >>> h.nodes[2]["label"]
    30
    """
    picture = WorkingPicture.read(Picture.read(image, layers), None)
    leaves, values = number_labels(labels, picture)
    partition = Partition.measure(picture, leaves)
    n_merges = len(partition) - 1
    merges = np.asarray(children) if np.size(children) else np.empty((0, 2), np.int64)
    heights = np.arange(1.0, n_merges + 1) if altitudes is None else np.asarray(altitudes, float)
    if merges.shape != (n_merges, 2) or heights.shape != (n_merges,):
        raise HierarchyError(
            f"{n_merges + 1} labels need {n_merges} merges of two nodes, each with an altitude; "
            f"got shapes {merges.shape} and {heights.shape}"
        )
    if not np.array_equal(np.sort(merges, axis=None), np.arange(2 * n_merges)):
        raise HierarchyError(f"the merges must use each of the nodes 0 to {2 * n_merges - 1} once")
    early = merges.max(axis=1, initial=0) > n_merges + np.arange(n_merges)
    if early.any():
        raise HierarchyError(f"merge {early.argmax()} uses a node that does not exist yet")
    if not np.isfinite(heights).all():
        raise HierarchyError("altitudes must be finite")
    return assemble_tree(partition, merges.astype(np.int64), heights, n_regions, adjacency, values)


def number_labels(labels: ArrayLike, picture: WorkingPicture) -> tuple[Ints, Array]:
    """Number a user's label image from 0, at the working size. Also return each number's value."""
    labels = np.asarray(labels)
    if labels.shape != picture.grid.shape:
        raise ImageError(f"the labels have shape {labels.shape}; the image, {picture.grid.shape}")
    whole = labels.dtype.kind in "biu" or (
        labels.dtype.kind == "f" and np.isfinite(labels).all() and (labels % 1 == 0).all()
    )
    if not whole:
        raise ImageError("labels must be whole numbers")
    return numbered(picture.grid.sample(labels))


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


def check_tree_options(n_regions: int | None, adjacency: str, available: int) -> int:
    """Return how many leaves a tree over `available` regions keeps."""
    check_choice("adjacency", adjacency, ADJACENCY_SCOPES)
    check_count("n_regions", n_regions, optional=True)
    n_leaves = available if n_regions is None else min(int(n_regions), available)
    if n_leaves > MAX_REGIONS:
        raise LimitError(f"{n_leaves:,} leaves are past the limit of {MAX_REGIONS:,}")
    return n_leaves


def assemble_tree(
    partition: Partition,
    children: Ints,
    altitudes: Floats,
    n_regions: int | None,
    adjacency: str,
    label_values: Array | None = None,
    *,
    contours: Floats | None = None,
    means: Mapping[str, Floats] | None = None,
) -> Hierarchy:
    """Make the graph of the last merges over a partition: those that leave `n_regions` leaves.

    `label_values` has the user's own value for each region of the partition. A leaf that is
    exactly one of those regions keeps it as ``label``. `contours` has a strength for each crack,
    whose means the adjacency edges get. `means` has node attributes for each region of the
    partition, which are means over its working pixels.
    """
    n_leaves = check_tree_options(n_regions, adjacency, len(partition))
    whole = parents_of_merges(children)
    kept, parent, leaf = _top_of_tree(whole, n_leaves)
    moments, boundaries = partition.moments.merged(whole, kept), partition.boundaries.lifted(leaf)

    nodes = Table(moments.attributes(moments.border + inner_outlines(parent, boundaries)), str)
    nodes.write("altitude", np.append(np.zeros(n_leaves), altitudes[len(partition) - n_leaves :]))
    if label_values is not None:
        # The other nodes get None, since PyTorch Geometric requires the same attributes on all.
        alone, values = np.bincount(leaf)[leaf] == 1, np.full(len(parent), None)
        values[leaf[alone]] = list(map(int, label_values[alone].tolist()))
        nodes.write(LABEL, values)
    for name, values in (means or {}).items():
        merged = merged_means(values, partition.moments.n_pixels, whole)
        nodes.write(name, merged[kept].astype(values.dtype))

    labels = Labels(look_up(leaf.astype(np.int32), partition.labels)[None])
    labels.keep_footprints(partition.picture.grid, nodes.data[:n_leaves])
    h = Hierarchy(structure=TREE, adjacency=adjacency, picture=partition.picture, labels=labels)
    put_nodes(h, enumerate(nodes.data))
    put_inclusion(h, np.arange(len(parent) - 1), parent[:-1], contour=contours is not None)
    sums = [boundaries.length]
    if contours is not None:
        sums.append(partition.cracks.boundaries(contours).lifted(leaf).length)
    found = _for_edges(parent, boundaries._replace(length=np.column_stack(sums)), adjacency)
    boundaries = found._replace(length=found.length[:, 0])
    if contours is not None:
        contours = found.length[:, 1] / boundaries.length
    edges = adjacency_data(boundaries, moments.lab, contours)
    put_edges(h, boundaries.first, boundaries.second, edges)
    return h


def _top_of_tree(whole: Ints, n_leaves: int) -> tuple[Ints, Ints, Ints]:
    """Return the nodes that stay, their parents by new id, and the new leaf of each old one."""
    first_merge = len(whole) - (n_leaves - 1)
    is_kept = (whole >= first_merge) | (whole < 0)
    kept, new_id = np.flatnonzero(is_kept), np.cumsum(is_kept) - 1
    owner = owners(whole, is_kept & (np.arange(len(whole)) < first_merge))
    return kept, np.append(new_id[whole[kept[:-1]]], -1), new_id[owner[: len(whole) // 2 + 1]]


def _for_edges(parent: Ints, of_leaves: Boundaries, adjacency: str) -> Boundaries:
    """Return the boundaries that get an adjacency edge, in the order in which networkx lists them.

    Their dicts then lie in memory in that order, which nearly halves the read of a large graph.
    """
    found = boundaries_at_all_scales(parent, of_leaves) if adjacency == "all" else of_leaves
    order = found.first.argsort(kind="stable")
    return Boundaries(*(column[order] for column in found))


def assemble_pyramid(picture: WorkingPicture, images: Sequence[Ints]) -> Hierarchy:
    """Make the graph of working-size label images, finest first, each numbered from 0."""
    check_tree_options(None, "all", max(int(labels.max()) + 1 for labels in images))
    partitions = [Partition.measure(picture, each) for each in (*images, np.zeros_like(images[0]))]
    starts = np.cumsum([0, *map(len, partitions)]).tolist()
    labels = Labels(np.stack([each + start for each, start in zip(images, starts, strict=False)]))
    h = Hierarchy(structure=PYRAMID, adjacency="all", picture=picture, labels=labels)
    for level, (partition, start) in enumerate(zip(partitions, starts, strict=False)):
        moments, boundaries = partition.moments, partition.boundaries
        perimeter = moments.border + contact(boundaries, len(partition))
        attributes = (data | {"level": level} for data in moments.attributes(perimeter))
        put_nodes(h, enumerate(attributes, start))
        data = adjacency_data(boundaries, moments.lab)
        put_edges(h, boundaries.first + start, boundaries.second + start, data)

    for (fine, coarse), start in zip(pairwise(partitions), starts, strict=False):
        parents, held = main_holders(*overlaps(fine.labels, coarse.labels, picture.grid.edges))
        shares = held / fine.moments.area
        data = [{"kind": INCLUSION, "weight": each, "fraction": each} for each in shares.tolist()]
        put_edges(h, start + np.arange(len(fine)), start + len(fine) + parents, data)
    complete_edges(h)
    return h
