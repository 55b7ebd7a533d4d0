"""Merge trees to and from SciPy, Higra and nested label images. Leaf k is ``h.leaves[k]``."""

from __future__ import annotations

import heapq
import sys
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from saltree._internal.jit import kernel
from saltree._internal.types import Bools, Floats, Ints
from saltree.errors import FormatError, HierarchyError
from saltree.graph import Hierarchy, Regions, from_merges
from saltree.graph.arrays.partition import Partition
from saltree.graph.arrays.trees import (
    common_ancestors,
    gather_down,
    gather_up,
    lowest_above,
    merges_of_parents,
    parents_of_merges,
    root_of,
)
from saltree.graph.build import assemble_tree, check_tree_options, merges_by_rank, number_labels
from saltree.graph.cut import rising_altitudes
from saltree.graph.schema import TREE
from saltree.image import ImageLike
from saltree.image.working import WorkingPicture


def from_linkage(
    image: ImageLike,
    labels: ArrayLike,
    linkage: ArrayLike,
    n_regions: int | None = None,
    *,
    adjacency: str = "all",
) -> Hierarchy:
    """Make a merge tree of a SciPy linkage matrix over the regions of a label image.

    Parameters
    ----------
    image : path, array or PIL image
        The picture, as `saltree.read_image` takes it.
    labels : array of int, H x W
        Observation k is the region with the k-th smallest label.
    linkage : array, (N - 1) x 4
        The merges of the N regions. Their distances become the altitudes.
    n_regions : int, optional
        Keep only the top of the tree, with so many leaves.
    adjacency : {"all", "leaves"}
        Which regions get adjacency edges.

    Returns
    -------
    Hierarchy
        A merge tree at the full size of the image.

    Raises
    ------
    FormatError
        If the matrix does not have four columns.
    HierarchyError
        If its merges do not join the regions into one tree.

    Examples
    --------
    >>> import numpy as np, saltree
    >>> from scipy.cluster.hierarchy import linkage
    >>> gray = np.array([[0.0, 0.1, 0.9]])
    >>> h = saltree.io.from_linkage(gray, [[0, 1, 2]], linkage(gray.T))
    >>> h.cut(2).graph["labels"].tolist()
    [[3, 3, 2]]
    """
    matrix = np.asarray(linkage, np.float64)
    if matrix.ndim != 2 or matrix.shape[1] != 4:
        raise FormatError(f"a linkage matrix has four columns; got shape {matrix.shape}")
    return from_merges(
        image, labels, matrix[:, :2], matrix[:, 2], n_regions=n_regions, adjacency=adjacency
    )


def to_linkage(h: Hierarchy | Regions) -> Floats:
    """Return a merge tree as a SciPy linkage matrix.

    SciPy orders merges by height, so the heights rise strictly: an altitude that is not above all
    before it is raised to the next float above them. ``cut_tree`` and ``fcluster`` then give the
    partition of ``h.cut(k)`` for every k. If an altitude is negative, all are shifted up to 0.

    Parameters
    ----------
    h : Hierarchy or Regions
        A merge tree. Observation k is ``h.leaves[k]``.

    Returns
    -------
    ndarray, (N - 1) x 4
        The two children, the height and the number of leaves of each merge.

    Raises
    ------
    StructureError
        If `h` is not a merge tree.

    Examples
    --------
    >>> import saltree
    >>> from scipy.cluster.hierarchy import fcluster
    >>> h = saltree.bpt(saltree.demo_photo(), 30)
    >>> len(set(fcluster(saltree.io.to_linkage(h), 5, "maxclust")))
    5
    """
    regions = Regions.of(h)
    unions, children = _numbered_merges(regions)
    sizes = gather_up(regions.parent, regions.is_leaf)
    heights = _strictly_rising(np.maximum.accumulate(regions["altitude"][unions]))
    return np.column_stack([children, heights, sizes[unions]])


def _strictly_rising(altitudes: Floats) -> Floats:
    """Break the ties of sorted altitudes by the smallest steps that floats have."""
    heights = np.abs(altitudes - altitudes.min(initial=0), dtype=np.float64)
    heights[1:] = heights[1:].clip(min=sys.float_info.min)  # some programs read less as 0
    # The bits of a positive float, read as an integer, keep its order, and the next float has 1
    # more. So each height becomes at least that of any earlier one, plus the steps between them.
    steps = np.arange(len(heights))
    bits = np.maximum.accumulate(heights.view(np.int64) - steps) + steps
    return np.asarray(bits.view(np.float64))


def from_higra(
    image: ImageLike,
    tree: Any,
    altitudes: ArrayLike | None = None,
    n_regions: int | None = None,
    *,
    labels: ArrayLike | None = None,
    adjacency: str = "all",
) -> Hierarchy:
    """Make a merge tree of a Higra tree. A node with many children becomes several merges.

    In a max-tree, min-tree or tree of shapes, each component becomes a region with its altitude.
    The pixels that it adds to the components inside it become one leaf, of the same altitude.
    Smaller components merge first.

    Parameters
    ----------
    image : path, array or PIL image
        The picture, as `saltree.read_image` takes it.
    tree : higra.Tree
        A tree over the pixels, or over the regions of `labels`.
    altitudes : array, optional
        One for each node; they give the order of the merges. By default the nodes' order does,
        and a component's altitude is its depth in the tree.
    n_regions : int, optional
        Keep only the top of the tree, with so many leaves. Of components, keep so many main
        ones. Those go first whose pixels, set to the altitude around them, change least.
    labels : array of int, H x W, optional
        The leaf of each pixel, for a tree over regions: ``rag.vertex_map`` in the image's shape.
        By default the leaves are the pixels.
    adjacency : {"all", "leaves"}
        Which regions get adjacency edges.

    Returns
    -------
    Hierarchy
        A merge tree at the full size of the image.

    Raises
    ------
    FormatError
        If the tree has another number of leaves, or was built on a grid of another shape, or the
        altitudes do not fit its nodes.

    Examples
    --------
    >>> import higra, numpy as np, saltree
    >>> h = saltree.io.from_higra(np.zeros((1, 3)), higra.Tree([3, 3, 4, 4, 4]))
    >>> h.cut(2).graph["labels"].tolist()
    [[3, 3, 2]]
    """
    picture = WorkingPicture.read(image, None)
    shape = picture.grid.shape
    leaves = np.arange(shape[0] * shape[1]).reshape(shape) if labels is None else labels
    partition = Partition.measure(picture, number_labels(leaves, picture)[0])
    if tree.num_leaves() != len(partition):
        raise FormatError(
            f"the tree has {tree.num_leaves()} leaves, but there are {len(partition)} regions; "
            "labels= gives the leaf of each pixel"
        )
    # Higra notes on a tree the graph that it was built on, and on a grid its shape.
    grid = tuple(map(int, getattr(getattr(tree, "leaf_graph", None), "shape", ())))
    if labels is None and len(grid) == 2 and grid != shape:
        raise FormatError(f"the tree was built on a grid of shape {grid}; the image has {shape}")
    parent = np.append(tree.parents()[:-1], -1).astype(np.int64)
    is_of_components = tree.category().name == "ComponentTree"
    if altitudes is None and is_of_components:
        altitudes = gather_down(parent, parent >= 0)
    elif altitudes is None:
        altitudes = np.maximum(np.arange(len(parent)) - len(partition) + 1, 0)
    heights = np.asarray(altitudes, np.float64)
    if heights.shape != parent.shape or not np.isfinite(heights).all():
        raise FormatError(f"expected a finite altitude for each of {len(parent)} nodes")
    if is_of_components:
        return _component_tree(partition, parent, heights, n_regions, adjacency)
    merges = _binary_merges(partition, parent, heights, heights)
    return assemble_tree(partition, *merges, n_regions, adjacency)


def _component_tree(
    pixels: Partition, parent: Ints, altitudes: Floats, n_regions: int | None, adjacency: str
) -> Hierarchy:
    """Make a merge tree of the main components, each over a leaf of the pixels that it adds."""
    holder = parent[: len(pixels)] - len(pixels)
    parent, altitudes = (parent[len(pixels) :] - len(pixels)).clip(-1), altitudes[len(pixels) :]
    sizes = np.bincount(holder, pixels.moments.area, len(parent))
    n_leaves = check_tree_options(n_regions, adjacency, int(np.count_nonzero(sizes)))
    is_main = _main_components(parent, altitudes.copy(), sizes.astype(np.float64), n_leaves)
    main, place = np.flatnonzero(is_main), (np.cumsum(is_main) - 1)[lowest_above(parent, is_main)]
    own, leaf = np.unique(place[holder], return_inverse=True)
    leaves, heights = pixels.merged(leaf), altitudes[np.append(main[own], main)]
    above = np.append(np.append(own, place[parent[main[:-1]]]) + n_leaves, -1)
    areas = np.append(leaves.moments.area, gather_up(parent, sizes)[main])
    h = assemble_tree(leaves, *_binary_merges(leaves, above, areas, heights), None, adjacency)
    for node, altitude in enumerate(heights[:n_leaves].tolist()):
        h.nodes[node]["altitude"] = altitude
    return h


@kernel
def _main_components(parent: Ints, altitudes: Floats, sizes: Floats, count: int) -> Bools:
    """Flag so many components that, each at its altitude, are close to the whole picture.

    A component that goes gives its own pixels to the next one above, at that one's altitude. The
    one goes first that adds least to the squared error. Those without own pixels stay.
    """
    link, sums = np.arange(len(parent)), sizes * altitudes
    heap = [(-np.inf, node) for node in range(len(parent) - 1) if sizes[node]]
    n_left = np.count_nonzero(sizes)
    while n_left > count:
        known, node = heapq.heappop(heap)
        above = root_of(link, parent[node])
        own, new = altitudes[node], altitudes[above]
        cost = (own - new) * (2 * sums[node] - sizes[node] * (own + new))
        if cost > known:  # others have gone since it was priced
            heapq.heappush(heap, (cost, node))
            continue
        if sizes[above]:
            n_left -= 1
        elif parent[above] >= 0:
            heapq.heappush(heap, (-np.inf, above))
        link[node] = above
        sizes[above] += sizes[node]
        sums[above] += sums[node]
    is_main: Bools = link == np.arange(len(parent))
    return is_main


def to_higra(h: Hierarchy | Regions) -> tuple[Any, Floats]:
    """Return a merge tree as a Higra tree with its altitudes. It needs Higra.

    Parameters
    ----------
    h : Hierarchy or Regions
        A merge tree. Higra's leaf k is ``h.leaves[k]``.

    Returns
    -------
    tree : higra.Tree
        The same merges.
    altitudes : ndarray
        One for each node. Higra expects them to rise from 0 at the leaves. So each leaf has 0, each
        merge is raised to the highest merge below it, and if one is negative, all are shifted up.

    Raises
    ------
    StructureError
        If `h` is not a merge tree.

    Examples
    --------
    >>> import saltree
    >>> tree, altitudes = saltree.io.to_higra(saltree.bpt(saltree.demo_photo(), 30))
    >>> tree.num_leaves(), len(altitudes)
    (30, 59)
    """
    import higra

    regions = Regions.of(h)
    unions, children = _numbered_merges(regions)
    parent = parents_of_merges(children)
    parent[-1] = len(parent) - 1
    merges = rising_altitudes(regions)[unions]
    return higra.Tree(parent), np.append(np.zeros(len(unions) + 1), merges - merges.min(initial=0))


def _numbered_merges(regions: Regions) -> tuple[Ints, Ints]:
    """Return the rows of the merges, and their children numbered with the leaves first."""
    regions.require("this export", TREE)
    unions, children = merges_of_parents(regions.parent)
    number = np.argsort(np.argsort(~regions.is_leaf, kind="stable"))
    return unions, number[children]


def from_partitions(
    image: ImageLike,
    partitions: Iterable[ArrayLike],
    n_regions: int | None = None,
    *,
    adjacency: str = "all",
) -> Hierarchy:
    """Make a merge tree of nested label images, given in any order.

    With the finest as number 0, partition k is ``h.cut(altitude=k)``, and `Hierarchy.levels` with
    their region counts stacks them all. In between, touching regions of close color merge first.

    Parameters
    ----------
    image : path, array or PIL image
        The picture, as `saltree.read_image` takes it.
    partitions : list of arrays of int, H x W
        Each region of a finer one lies in one region of every coarser one.
    n_regions : int, optional
        Keep only the top of the tree, with so many leaves.
    adjacency : {"all", "leaves"}
        Which regions get adjacency edges.

    Returns
    -------
    Hierarchy
        A merge tree at the full size of the image.

    Raises
    ------
    HierarchyError
        If they are not nested. The message names the partitions, their labels and two pixels.

    Examples
    --------
    >>> import numpy as np, saltree
    >>> h = saltree.io.from_partitions(np.zeros((1, 4)), [[[0, 1, 2, 3]], [[0, 0, 1, 1]]])
    >>> len(h.cut(altitude=1))
    2
    """
    picture = WorkingPicture.read(image, None)
    given = [np.asarray(labels) for labels in partitions]
    if not given:
        raise HierarchyError("expected at least one label image")
    numbered = [number_labels(labels, picture)[0] for labels in given]
    counts = [int(labels.max()) + 1 for labels in numbered]
    order = sorted(range(len(given)), key=lambda index: -counts[index])
    starts = np.cumsum([counts[index] for index in order])

    parents = []  # all regions are numbered in a row, the finest partition first
    for start, (fine, coarse) in zip(starts, pairwise(order), strict=False):
        first_pixel = np.full(counts[fine], numbered[fine].size)
        np.minimum.at(first_pixel, numbered[fine].ravel(), np.arange(numbered[fine].size))
        holder = numbered[coarse].flat[first_pixel]
        strays = np.flatnonzero(holder[numbered[fine]] != numbered[coarse])
        if len(strays):
            pixels = np.array([first_pixel[numbered[fine].flat[strays[0]]], strays[0]])
            raise HierarchyError(_describe_straddle(given, fine, coarse, pixels))
        parents.append(start + holder)
    parent = np.concatenate([*parents, np.full(counts[order[-1]], starts[-1]), [-1]])
    altitudes = np.repeat(np.arange(len(order) + 1.0), np.diff([0, *starts, starts[-1] + 1]))
    partition = Partition.measure(picture, numbered[order[0]])
    merges = _binary_merges(partition, parent, altitudes, altitudes)
    return assemble_tree(partition, *merges, n_regions, adjacency)


def _describe_straddle(given: list[Ints], fine: int, coarse: int, pixels: Ints) -> str:
    places = [
        f"label {given[coarse].flat[pixel]} at {divmod(pixel, given[coarse].shape[1])}"
        for pixel in pixels.tolist()
    ]
    return (
        f"the partitions are not nested: label {given[fine].flat[pixels[0]]} of partition {fine} "
        f"meets two regions of partition {coarse}: {' and '.join(places)} (row, column)"
    )


def _binary_merges(
    partition: Partition, parent: Ints, order: Floats, altitudes: Floats
) -> tuple[Ints, Floats]:
    """Split the nodes of any tree over the regions into merges of two, lowest in `order` first."""
    n_nodes = len(parent)
    rank = np.argsort(np.argsort(gather_up(parent, order, maximum=True), kind="stable"))
    first, second, _ = partition.boundaries
    # Children that touch merge first. For those that do not, a spare pair links a leaf of each
    # child to a leaf of its parent.
    own_leaf = np.where(np.arange(n_nodes) < len(partition), np.arange(n_nodes), -1)
    leaf = gather_up(parent, own_leaf, maximum=True).astype(np.int64)
    node = np.append(common_ancestors(parent, first, second), parent[:-1])
    is_spare = np.arange(len(node)) >= len(first)
    first, second = np.append(first, leaf[:-1]), np.append(second, leaf[parent[:-1]])
    children, causes = merges_by_rank(partition, first, second, 2 * rank[node] + is_spare)
    return children, altitudes[node[causes]]
