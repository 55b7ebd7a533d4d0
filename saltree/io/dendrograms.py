"""Merge trees to and from SciPy and Higra. Their leaf k is the k-th of `Hierarchy.leaves`."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from saltree._internal.types import Floats, Ints
from saltree.errors import FormatError
from saltree.graph import Hierarchy, Regions, from_merges
from saltree.graph.assemble import assemble_tree, consecutive_labels
from saltree.graph.cuts import rising_altitudes
from saltree.graph.partition import Partition
from saltree.graph.raster import Picture
from saltree.graph.schema import TREE
from saltree.graph.trees import gather_up, merges_of_parents, parents_of_merges
from saltree.image import ImageLike
from saltree.io.binarize import merges_of_tree


def from_linkage(
    image: ImageLike,
    labels: ArrayLike,
    linkage: ArrayLike,
    n_regions: int | None = None,
    *,
    adjacency: str = "all",
) -> Hierarchy:
    """Make a merge tree of a SciPy linkage matrix over the regions of a label image.

    Observation k is the k-th smallest label. The options are those of `saltree.from_merges`.
    """
    matrix = np.asarray(linkage, np.float64)
    if matrix.ndim != 2 or matrix.shape[1] != 4:
        raise FormatError(f"a linkage matrix has four columns; got shape {matrix.shape}")
    return from_merges(
        image, labels, matrix[:, :2], matrix[:, 2], n_regions=n_regions, adjacency=adjacency
    )


def to_linkage(h: Hierarchy) -> Floats:
    """Return a merge tree as a SciPy linkage matrix."""
    regions = Regions(h)
    unions, children = _numbered_merges(regions)
    sizes = gather_up(regions.parent, regions.is_leaf)
    return np.column_stack([children, regions["altitude"][unions], sizes[unions]])


def from_higra(
    image: ImageLike,
    tree: Any,
    altitudes: ArrayLike | None = None,
    n_regions: int | None = None,
    *,
    labels: ArrayLike | None = None,
    adjacency: str = "all",
) -> Hierarchy:
    """Make a merge tree of a ``higra.Tree``. A node with many children becomes several merges.

    Parameters
    ----------
    altitudes : array, optional
        One for each node; they give the order of the merges. By default the nodes' order does.
    labels : array of int, H x W, optional
        The leaf of each pixel, for a tree over regions: ``rag.vertex_map`` in the image's shape.
        By default the leaves are the pixels.
    n_regions, adjacency
        As in `saltree.from_merges`.
    """
    picture = Picture.read(image, None)
    if labels is None:
        labels = np.arange(picture.rgb.size // 3).reshape(picture.grid.shape)
    partition = Partition.measure(picture, consecutive_labels(labels, picture))
    if tree.num_leaves() != len(partition):
        raise FormatError(
            f"the tree has {tree.num_leaves()} leaves, but there are {len(partition)} regions; "
            "labels= gives the leaf of each pixel"
        )
    parent = np.append(tree.parents()[:-1], -1).astype(np.int64)
    if altitudes is None:
        altitudes = np.maximum(np.arange(len(parent)) - len(partition) + 1, 0)
    heights = np.asarray(altitudes, np.float64)
    if heights.shape != parent.shape or not np.isfinite(heights).all():
        raise FormatError(f"expected a finite altitude for each of {len(parent)} nodes")
    return assemble_tree(
        partition, *merges_of_tree(partition, parent, heights), n_regions, adjacency
    )


def to_higra(h: Hierarchy) -> tuple[Any, Floats]:
    """Return a merge tree as a ``higra.Tree`` and its altitudes, made to rise as Higra expects."""
    import higra

    regions = Regions(h)
    unions, children = _numbered_merges(regions)
    parent = parents_of_merges(children)
    parent[-1] = len(parent) - 1
    return higra.Tree(parent), np.append(
        np.zeros(len(unions) + 1), rising_altitudes(regions)[unions]
    )


def _numbered_merges(regions: Regions) -> tuple[Ints, Ints]:
    """Return the rows of the merges, and their children numbered with the leaves first."""
    regions.require("this export", TREE)
    unions, children = merges_of_parents(regions.parent)
    number = np.argsort(np.argsort(~regions.is_leaf, kind="stable"))
    return unions, number[children]
