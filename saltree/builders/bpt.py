"""The binary partition tree (Vilaplana 2015, section 3.1)."""

import numpy as np
from numpy.typing import ArrayLike

from saltree._internal.options import check_choice, check_count
from saltree._internal.types import Ints
from saltree.builders.components import connect
from saltree.builders.merging import MergeCost, merge_by_color
from saltree.builders.record import recorded
from saltree.builders.superpixels import slic
from saltree.graph import Hierarchy
from saltree.graph.assemble import assemble_tree, check_tree_options, consecutive_labels
from saltree.graph.partition import Partition
from saltree.graph.raster import MAX_COSTLY_PIXELS, MAX_WORKING_PIXELS, Picture
from saltree.image import DEFAULT_WORKING_SIZE, ImageLike

STARTS = ("superpixels", "flat_zones", "pixels")
_SUPERPIXELS = 1200


@recorded
def bpt(
    image: ImageLike,
    n_regions: int | None = 100,
    *,
    start: str | ArrayLike = "superpixels",
    n_superpixels: int | None = None,
    cost: str | MergeCost = "ward_boundary",
    adjacency: str = "all",
    working_size: int | None = DEFAULT_WORKING_SIZE,
) -> Hierarchy:
    """Build a binary partition tree by merging the most similar adjacent regions in CIELab.

    Parameters
    ----------
    image : path, PIL image or array
    n_regions : int or None
        Keep the top of the tree, with so many leaves, or fewer if the start has fewer regions.
        None keeps every region of the start.
    start : {"superpixels", "flat_zones", "pixels"} or array of int, H x W
        The partition that merging starts from. Each value of a label image is one region.
    n_superpixels : int, optional
        About how many superpixels to start from: by default 1,200, or 3 * `n_regions` if
        that is more.
    cost : {"ward_boundary", "ward", "area", "min_area"} or callable
        For areas A and B, mean colors d apart and a common boundary of length L, these are
        AB/(A+B) d^2 / L, AB/(A+B) d^2, the paper's 2AB/(A+B) d, and min(A, B) d. Your own
        ``cost(a, b, boundary)`` gets two regions with `area` and `lab`, and L.
    adjacency : {"all", "leaves"}
        Give adjacency edges to the regions of every cut, or to the leaves only.
    working_size : int or None
        Analyze at most this number squared of pixels. None keeps the full size.

    Returns
    -------
    Hierarchy
        A merge tree with the leaves 0 to N - 1, in which merge i made node N + i.

    Examples
    --------
    >>> import saltree
    >>> len(saltree.bpt(saltree.demo_photo(), 20, cost="area").leaves)
    20
    """
    from_pixels = isinstance(start, str) and start != "superpixels"
    limit = MAX_COSTLY_PIXELS if from_pixels else MAX_WORKING_PIXELS
    picture = Picture.read(image, working_size, limit)
    n_pixels = picture.rgb.size // 3
    n_leaves = check_tree_options(n_regions, adjacency, n_pixels if n_regions else 1)
    if n_superpixels is None:
        n_superpixels = max(_SUPERPIXELS, 3 * n_leaves)
    check_count("n_superpixels", n_superpixels)
    partition = Partition.measure(picture, _first_labels(picture, start, n_superpixels))
    check_tree_options(n_regions, adjacency, len(partition))
    return assemble_tree(partition, *merge_by_color(partition, cost), n_regions, adjacency)


def _first_labels(picture: Picture, start: str | ArrayLike, n_superpixels: int) -> Ints:
    if not isinstance(start, str):
        return consecutive_labels(start, picture)
    check_choice("start", start, STARTS)
    shape = picture.grid.working_shape
    if start == "flat_zones":
        colors = picture.rgb.astype(np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)
        return connect(colors, np.empty((0, 3), np.float32), 0)
    if start == "pixels" or shape[0] * shape[1] <= 2 * n_superpixels:
        return np.arange(shape[0] * shape[1]).reshape(shape)
    return slic(picture.planes, n_superpixels)
