"""The ultrametric contour map (Arbelaez, Maire, Fowlkes and Malik 2011, section 4)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from saltree._internal.options import check_flag
from saltree._internal.types import Floats, Ints
from saltree.builders.base import Builder, check_tree_size
from saltree.builders.merges import merge_by_contour
from saltree.builders.segmenters.watershed import basins, crack_sites
from saltree.builders.ucm.gpb import oriented_contours
from saltree.errors import ImageError
from saltree.graph import Hierarchy
from saltree.graph.arrays.partition import Partition
from saltree.graph.build import assemble_tree
from saltree.image import ImageLike, Layers, Picture, read_gray
from saltree.image.grid import DEFAULT_WORKING_SIZE, Grid
from saltree.image.working import MAX_COSTLY_PIXELS, WorkingPicture


@dataclass(frozen=True)
class UCM(Builder):
    """The builder of `saltree.ucm`, as a part of a model.

    Parameters
    ----------
    n_regions, contours, adjacency, working_size, auto_exposure : optional
        As in `saltree.ucm`.

    Examples
    --------
    >>> import saltree
    >>> saltree.models.soh.replace(builder=saltree.builders.UCM(50)).builder
    UCM(n_regions=50, contours=None, adjacency='all', working_size=400, auto_exposure=False)
    """

    name = "ucm"

    n_regions: int | None = 100
    contours: ImageLike | None = None
    adjacency: str = "all"
    working_size: int | None = DEFAULT_WORKING_SIZE
    auto_exposure: bool = False

    def __post_init__(self) -> None:
        check_tree_size(self.n_regions, self.adjacency, self.working_size)
        check_flag("auto_exposure", self.auto_exposure)

    def build(self, image: ImageLike) -> Hierarchy:
        picture = WorkingPicture.read(
            image, self.working_size, MAX_COSTLY_PIXELS, auto_exposure=self.auto_exposure
        )
        if self.contours is None:
            oriented = oriented_contours(picture.planes)
        else:
            oriented = _read_contours(self.contours, picture.grid)
        return assemble_tree(*merge_basins(picture, oriented), self.n_regions, self.adjacency)

    def _record(self, h: Hierarchy) -> dict[str, Any] | None:
        return super()._record(h) if self.contours is None else None  # they fit one picture only


def ucm(
    image: ImageLike,
    n_regions: int | None = UCM.n_regions,
    *,
    contours: ImageLike | None = None,
    adjacency: str = UCM.adjacency,
    working_size: int | None = UCM.working_size,
    layers: Layers | None = None,
    auto_exposure: bool = UCM.auto_exposure,
) -> Hierarchy:
    """Build a gPb-UCM: merge the watershed basins of a contour map, weakest boundary first.

    Parameters
    ----------
    image : path, PIL image or array
        The picture.
    n_regions : int or None
        Keep the top of the tree, with so many leaves, or fewer if there are fewer basins.
        None keeps every basin.
    contours : path, PIL image or array, H x W or H x W x K, optional
        Your own contour map in place of `saltree.gpb`, high on contours: floats in 0-1, or
        8 or 16 bits. Channel k of an array holds the contours that lie k * 180 / K degrees
        counterclockwise from the horizontal.
    adjacency : {"all", "leaves"}
        Give adjacency edges to the regions of every cut, or to the leaves only.
    working_size : int or None
        Analyze at most this number squared of pixels. None keeps the full size.
    layers : dict, optional
        Values beside the colors, by name, as in `saltree.with_layers`. The graph keeps them for
        cues, but the contours are those of the colors.
    auto_exposure : bool
        First stretch the picture's tones to the full range, so that exposure and bit depth do not
        matter. The graph keeps the stretched pixels.

    Returns
    -------
    Hierarchy
        A merge tree with the leaves 0 to N - 1, in which merge i made node N + i. A node's
        ``altitude`` is the mean strength of the boundary between its children. It lies in 0-1
        and never falls from one merge to the next.

    Notes
    -----
    The basins are those of each pixel's strongest orientation. A boundary then takes the strength
    in its own orientation, so a strong contour lends nothing to the boundaries that cross it.

    A basin must be enclosed by ridges. In your own `contours`, a line with a gap on a ground of
    exact zeros separates nothing, so blur such a map first. A reduced pixel takes the maximum of
    those that it stands for, so that thin lines stay closed.

    References
    ----------
    P. Arbelaez, M. Maire, C. Fowlkes and J. Malik, "Contour detection and hierarchical image
    segmentation", 2011, section 4.

    Examples
    --------
    >>> import saltree
    >>> len(saltree.ucm(saltree.demo_photo(), 20).leaves)
    20
    """
    builder = UCM(n_regions, contours, adjacency, working_size, auto_exposure)
    return builder(Picture.read(image, layers))


def merge_basins(picture: WorkingPicture, contours: Floats) -> tuple[Partition, Ints, Floats]:
    """Return the basins of orientations x h x w, and the children and altitude of each merge."""
    partition = Partition.measure(picture, basins(contours.max(axis=0)))
    strength = contours.take(crack_sites(contours, partition.labels, partition.cracks))
    children, altitudes = merge_by_contour(partition, strength)
    # A mean of boundaries is never below the weakest of them, except by rounding.
    return partition, children, np.maximum.accumulate(altitudes)


def _read_contours(contours: ImageLike, grid: Grid) -> Floats:
    is_oriented = isinstance(contours, np.ndarray) and contours.ndim == 3 and contours.size > 0
    channels = list(np.moveaxis(np.asarray(contours), 2, 0)) if is_oriented else [contours]
    return np.stack([_read_channel(channel, grid) for channel in channels])


def _read_channel(channel: ImageLike, grid: Grid) -> Floats:
    try:
        plane = read_gray(channel)
    except ImageError as error:
        raise ImageError(f"cannot use the contours: {error}") from error
    if plane.shape != grid.shape:
        raise ImageError(f"the contours have shape {plane.shape}; the image, {grid.shape}")
    if grid.is_reduced:  # by each cell's maximum, which keeps thin lines closed
        for axis, edges in enumerate(grid.edges):
            plane = np.maximum.reduceat(plane, edges[:-1], axis)
    return plane.clip(0, 1).astype(np.float32)
