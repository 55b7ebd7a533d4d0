"""The binary partition tree (Vilaplana 2015, section 3.1)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from saltree._internal.options import check_choice, check_count
from saltree._internal.parts import set_field
from saltree._internal.types import Ints
from saltree.builders.base import Builder, check_tree_size
from saltree.builders.components import connect
from saltree.builders.merging import COLOR_COSTS, MergeCost, merge_by_color
from saltree.builders.superpixels import slic
from saltree.errors import OptionError
from saltree.graph import Hierarchy
from saltree.graph.assemble import assemble_tree, check_tree_options, number_labels
from saltree.graph.partition import Partition
from saltree.graph.raster import MAX_COSTLY_PIXELS, MAX_WORKING_PIXELS, Picture
from saltree.image import ImageLike
from saltree.image.grid import DEFAULT_WORKING_SIZE

STARTS = ("superpixels", "flat_zones", "pixels")
_SUPERPIXELS = 1200


@dataclass(frozen=True)
class BPT(Builder):
    """The builder of `saltree.bpt`, as a part of a model.

    Parameters
    ----------
    n_regions, start, n_superpixels, cost, adjacency, working_size : optional
        As in `saltree.bpt`.

    Examples
    --------
    >>> import saltree
    >>> builder = saltree.builders.BPT(n_regions=20, cost="area")
    >>> len(builder(saltree.demo_photo()).leaves)
    20
    """

    name = "bpt"

    n_regions: int | None = 100
    start: str | ArrayLike = "superpixels"
    n_superpixels: int | None = None
    cost: str | MergeCost = "ward_boundary"
    adjacency: str = "all"
    working_size: int | None = DEFAULT_WORKING_SIZE

    def __post_init__(self) -> None:
        check_tree_size(self.n_regions, self.adjacency, self.working_size)
        if not callable(self.cost):
            check_choice("cost", self.cost, COLOR_COSTS)
        if isinstance(self.start, str):
            check_choice("start", self.start, STARTS)
        elif self.working_size not in (None, DEFAULT_WORKING_SIZE):
            raise OptionError("working_size= does not go with labels, which keep their full size")
        else:
            set_field(self, "start", np.asarray(self.start))
        if self.n_superpixels is not None:
            check_count("n_superpixels", self.n_superpixels)
            if not (isinstance(self.start, str) and self.start == "superpixels"):
                raise OptionError('n_superpixels= goes with start="superpixels" only')

    def build(self, image: ImageLike) -> Hierarchy:
        if isinstance(self.start, str):
            limit = MAX_WORKING_PIXELS if self.start == "superpixels" else MAX_COSTLY_PIXELS
            picture = Picture.read(image, self.working_size, limit)
            labels, values = self._first_labels(picture, self.start), None
        else:
            picture = Picture.read(image, None)  # a smaller size would lose small regions
            labels, values = number_labels(self.start, picture)
        partition = Partition.measure(picture, labels)
        check_tree_options(self.n_regions, self.adjacency, len(partition))
        merges = merge_by_color(partition, self.cost)
        return assemble_tree(partition, *merges, self.n_regions, self.adjacency, values)

    def _first_labels(self, picture: Picture, start: str) -> Ints:
        if start == "flat_zones":
            colors = picture.rgb.astype(np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)
            return connect(colors, np.empty((0, 3), np.float32), 0)
        height, width = picture.grid.working_shape
        count = self.n_superpixels or max(_SUPERPIXELS, 3 * (self.n_regions or 0))
        if start == "pixels" or height * width <= 2 * count:
            return np.arange(height * width).reshape(height, width)
        return slic(picture.planes, count)


def bpt(
    image: ImageLike,
    n_regions: int | None = BPT.n_regions,
    *,
    start: str | ArrayLike = BPT.start,
    n_superpixels: int | None = BPT.n_superpixels,
    cost: str | MergeCost = BPT.cost,
    adjacency: str = BPT.adjacency,
    working_size: int | None = BPT.working_size,
) -> Hierarchy:
    """Build a binary partition tree by merging the most similar adjacent regions in CIELab.

    Parameters
    ----------
    image : path, PIL image or array
        The picture.
    n_regions : int or None
        Keep the top of the tree, with so many leaves, or fewer if the start has fewer regions.
        None keeps every region of the start.
    start : {"superpixels", "flat_zones", "pixels"} or array of int, H x W
        The partition that merging starts from. Each value of a label image is one region,
        at the full size, and a leaf that is one of those has that value as its ``label``.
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

    References
    ----------
    P. Salembier and L. Garrido, "Binary partition tree as an efficient representation for image
    processing, segmentation, and information retrieval", 2000. V. Vilaplana, "Saliency maps on
    image hierarchies", 2015, section 3.1.

    Examples
    --------
    >>> import saltree
    >>> len(saltree.bpt(saltree.demo_photo(), 20, cost="area").leaves)
    20
    """
    return BPT(n_regions, start, n_superpixels, cost, adjacency, working_size)(image)
