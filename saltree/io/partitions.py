"""Hierarchies from nested label images."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from saltree._internal.types import Ints
from saltree.errors import HierarchyError
from saltree.graph import Hierarchy
from saltree.graph.arrays.partition import Partition
from saltree.graph.build import assemble_tree, consecutive_labels
from saltree.graph.raster import WorkingPicture
from saltree.image import ImageLike
from saltree.io.binarize import merges_of_tree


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
    numbered = [consecutive_labels(labels, picture) for labels in given]
    counts = [int(labels.max()) + 1 for labels in numbered]
    order = sorted(range(len(given)), key=lambda index: -counts[index])
    starts = np.cumsum([counts[index] for index in order])

    parents = []
    for start, (fine, coarse) in zip(starts, pairwise(order), strict=False):
        _, first_pixel = np.unique(numbered[fine], return_index=True)
        holder = numbered[coarse].flat[first_pixel]
        strays = np.flatnonzero(holder[numbered[fine]] != numbered[coarse])
        if len(strays):
            pixels = np.array([first_pixel[numbered[fine].flat[strays[0]]], strays[0]])
            raise HierarchyError(_describe_straddle(given, fine, coarse, pixels))
        parents.append(start + holder)
    parent = np.concatenate([*parents, np.full(counts[order[-1]], starts[-1]), [-1]])
    altitudes = np.repeat(np.arange(len(order) + 1.0), np.diff([0, *starts, starts[-1] + 1]))
    partition = Partition.measure(picture, numbered[order[0]])
    children, heights = merges_of_tree(partition, parent, altitudes)
    return assemble_tree(partition, children, heights, n_regions, adjacency)


def _describe_straddle(given: list[Ints], fine: int, coarse: int, pixels: Ints) -> str:
    places = [
        f"label {given[coarse].flat[pixel]} at {divmod(pixel, given[coarse].shape[1])}"
        for pixel in pixels.tolist()
    ]
    return (
        f"the partitions are not nested: label {given[fine].flat[pixels[0]]} of partition {fine} "
        f"meets two regions of partition {coarse}: {' and '.join(places)} (row, column)"
    )
