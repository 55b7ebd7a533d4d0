"""Ultrametric contour maps in the double-size ``ucm2`` layout of the Berkeley benchmark.

For an H x W image the array is (2H + 1) x (2W + 1). Pixels lie at odd rows and columns and hold 0.
The entry between two pixels is the altitude at which their regions merge.
"""

from __future__ import annotations

import io
import os
from pathlib import Path

import numpy as np

from saltree._internal.files import PathLike
from saltree._internal.outputs import write_file
from saltree._internal.types import Array, Floats
from saltree.errors import FormatError
from saltree.graph import Hierarchy, Regions
from saltree.graph.arrays.partition import Partition
from saltree.graph.arrays.trees import common_ancestors, components
from saltree.graph.build import assemble_tree, merges_by_rank
from saltree.graph.cut import label_image, rising_altitudes
from saltree.image import ImageLike
from saltree.image.working import WorkingPicture

#: The strength of a merge at altitude 0, since 0 means that there is no contour.
_FAINTEST = 1e-9


def from_ucm2(
    image: ImageLike,
    ucm2: PathLike | Array,
    n_regions: int | None = None,
    *,
    adjacency: str = "all",
) -> Hierarchy:
    """Make a merge tree of an ultrametric contour map in Berkeley's ``ucm2`` layout.

    ``h.cut(altitude=t)`` then gives the regions of ``ucm2 <= t``.

    Parameters
    ----------
    image : path, array or PIL image
        The picture, as `saltree.read_image` takes it.
    ucm2 : array, (2H + 1) x (2W + 1), or path
        The map, or a MATLAB file of version 7 or older with a variable ``ucm2``.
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
        If the file cannot be read, or the map has another shape or a negative value.

    References
    ----------
    P. Arbeláez, M. Maire, C. Fowlkes and J. Malik, "Contour detection and hierarchical image
    segmentation", IEEE TPAMI 33(5), 2011.

    Examples
    --------
    >>> import saltree
    >>> photo = saltree.demo_photo()
    >>> ucm2 = saltree.io.to_ucm2(saltree.bpt(photo, 30))
    >>> len(saltree.io.from_ucm2(photo, ucm2, n_regions=10).leaves)
    10
    """
    picture = WorkingPicture.read(image, None)
    height, width = picture.grid.shape
    contours = np.asarray(_read(ucm2) if isinstance(ucm2, str | os.PathLike) else ucm2)
    if contours.shape != (2 * height + 1, 2 * width + 1):
        raise FormatError(
            f"the ucm2 of an image of shape {(height, width)} has shape "
            f"{(2 * height + 1, 2 * width + 1)}; got {contours.shape}"
        )
    if contours.dtype.kind not in "biuf" or not (np.isfinite(contours) & (contours >= 0)).all():
        raise FormatError("a ucm2 holds finite numbers, 0 or more")

    before, after = picture.grid.neighbor_pairs()
    strength = np.append(contours[1::2, 2:-1:2], contours[2:-1:2, 1::2]).astype(np.float64)
    is_open = strength == 0
    labels = components(height * width, before[is_open], after[is_open])
    partition = Partition.measure(picture, labels.reshape(height, width))
    strength = strength[~is_open]
    children, causes = merges_by_rank(
        partition, labels[before[~is_open]], labels[after[~is_open]], strength
    )
    return assemble_tree(partition, children, strength[causes], n_regions, adjacency)


def _read(path: PathLike) -> Array:
    from scipy.io import loadmat

    with Path(path).open("rb") as stream:
        try:
            variables = loadmat(stream, variable_names=["ucm2"])
        except Exception as error:  # SciPy raises many kinds, by where the file goes wrong
            raise FormatError(
                f"{os.fspath(path)} is not a MATLAB file of version 7 or older: {error}"
            ) from error
    if "ucm2" not in variables:
        raise FormatError(f"{os.fspath(path)} has no variable named ucm2")
    return np.asarray(variables["ucm2"])


def to_ucm2(
    h: Hierarchy | Regions, path: PathLike | None = None, *, overwrite: bool = False
) -> Floats:
    """Return the ultrametric contour map of a merge tree, in 0-1 as Berkeley's tools need it.

    Altitudes that fall are raised to the highest below them, so each threshold gives a cut. If
    they lie in 0-1 they are kept. Else they are shifted up until none is negative, and divided by
    the highest if that is above 1. A merge at 0 gets a tiny strength below all others, so that
    the regions of ``ucm2 == 0`` are the leaves.

    Parameters
    ----------
    h : Hierarchy or Regions
        A merge tree.
    path : path, optional
        Also write the map to this MATLAB file, as the variable ``ucm2``.
    overwrite : bool
        Also replace a file that saltree did not write as a ``ucm2``, or that has changed since.

    Returns
    -------
    ndarray, (2H + 1) x (2W + 1)
        Its entries ``[2::2, 2::2]`` are the same map at the size of the image.

    Raises
    ------
    StructureError
        If `h` is not a merge tree.
    DatasetError
        If such a file is in the way.

    References
    ----------
    P. Arbeláez, M. Maire, C. Fowlkes and J. Malik, "Contour detection and hierarchical image
    segmentation", IEEE TPAMI 33(5), 2011.

    Examples
    --------
    >>> import saltree
    >>> ucm2 = saltree.io.to_ucm2(saltree.bpt(saltree.demo_photo(), 30))
    >>> ucm2.shape, float(ucm2.max())
    ((801, 1201), 1.0)
    """
    regions = Regions.of(h)
    altitudes = _contour_strengths(rising_altitudes(regions))
    rows = label_image(regions, regions.is_leaf, np.arange(len(regions)))
    rows = regions.picture.grid.enlarge(rows).astype(np.int64) % len(regions)  # outside: the root
    contours = np.zeros(tuple(2 * side + 1 for side in rows.shape))
    for view, labels in ((contours, rows), (contours.T, rows.T)):
        differs = labels[:, :-1] != labels[:, 1:]
        merge = common_ancestors(regions.parent, labels[:, :-1][differs], labels[:, 1:][differs])
        view[1::2, 2:-1:2][differs] = altitudes[merge]
    across, down = contours[1::2, 2:-1:2], contours[2:-1:2, 1::2]
    contours[2:-1:2, 2:-1:2] = np.max([across[:-1], across[1:], down[:, :-1], down[:, 1:]], axis=0)
    contours = np.pad(contours[1:-1, 1:-1], 1, mode="edge")
    if path is not None:
        from scipy.io import savemat

        stream = io.BytesIO()
        savemat(stream, {"ucm2": contours}, do_compression=True)
        write_file(path, stream.getvalue(), "ucm2", overwrite)
    return contours


def _contour_strengths(altitudes: Floats) -> Floats:
    """Bring altitudes above 0 and up to 1, with their order and their ties."""
    scaled = altitudes - altitudes.min(initial=0)
    scaled /= scaled.max(initial=1)
    faintest = min(_FAINTEST, float(scaled[scaled > 0].min(initial=1)) / 2)
    return np.where(scaled > 0, scaled, faintest)
