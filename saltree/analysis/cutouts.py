"""A cut-out of each object of a scored graph."""

from __future__ import annotations

import math

import numpy as np
import scipy

from saltree._internal.options import check_count
from saltree._internal.types import Bytes, Ints
from saltree.analysis.objects import SalientObject, top_objects
from saltree.graph import Hierarchy
from saltree.image import Grid, ImageLike, Picture, to_bytes
from saltree.image.samples import Tones
from saltree.matting.cutouts import cutout, soft_cutout
from saltree.metrics.thresholds import bright_class
from saltree.models import render

#: An object is matted with this share of the picture's size around it.
_ROOM = 0.1


def object_cutouts(
    image: ImageLike,
    h: Hierarchy,
    n: int | None = None,
    *,
    min_share: float = 0.05,
    transparency: bool | None = None,
) -> list[Bytes]:
    """Cut out each object that `top_objects` finds, with soft edges and no empty border.

    Parameters
    ----------
    image : path, bytes, binary file, PIL image or array
        The full-size picture of the graph. If it is already cut out, each of its connected
        parts goes whole to one of the objects.
    h : Hierarchy
        A graph that a model has scored.
    n : int, optional
        The most objects to return. By default all.
    min_share : float
        Leave out objects whose mass is below this share of the first one's.
    transparency : bool, optional
        Whether the last of two or four channels is alpha. By default its values decide.

    Returns
    -------
    list of ndarray of uint8, each h x w x 4
        As from `saltree.cutout`, the most salient first. It is empty if nothing stands out.

    Raises
    ------
    HierarchyError
        If the graph is not scored.
    ImageError
        If the picture is not that of the graph.
    OptionError
        If an option is out of range.

    Examples
    --------
    >>> import numpy as np, saltree
    >>> picture = np.zeros((40, 80))
    >>> picture[10:30, 10:30] = picture[14:26, 50:62] = 1
    >>> _, h = saltree.saliency(picture, "soh", return_graph=True)
    >>> len(saltree.object_cutouts(picture, h))
    2
    """
    check_count("n", n, optional=True)
    found = top_objects(h, max(1, len(h)), min_share=min_share)
    picture, grid = Picture.read(image, transparency=transparency), h.picture.grid
    if picture.is_cut_out:
        return _shared_out(h.picture.read_guide(picture), found, grid)[:n]
    tones = to_bytes(render(h, guide=picture))
    if not found:
        return []
    owner = _owners(found, tones, grid)
    room, cutouts = math.ceil(_ROOM * math.sqrt(tones.size)), []
    for number, each in enumerate(found[:n], 1):
        top, left, bottom, right = each.bbox
        window = np.s_[max(0, top - room) : bottom + room, max(0, left - room) : right + room]
        cells = grid.cell_of(
            *(np.arange(side)[at] for side, at in zip(grid.shape, window, strict=True))
        )
        own = tones[window] * (owner == number)[np.ix_(*cells)]
        part = Picture(picture[window].rgba(picture.depth))
        cut = soft_cutout(part, own)
        if not cut[..., 3].any():  # too faint or too thin for a matte
            cut = cutout(part, each.mask[window])
        cutouts.append(_trimmed(cut))
    return cutouts


def _shared_out(picture: Picture, found: list[SalientObject], grid: Grid) -> list[Bytes]:
    """Give each connected part of a cut-out, whole, to the object that most of it is nearest to."""
    parts, n_parts = scipy.ndimage.label(grid.sample(picture.visible), np.ones((3, 3)))
    votes = np.zeros((n_parts + 1, len(found) + 1), int)
    np.add.at(votes, (parts, _nearest(_numbered(found, grid))), parts > 0)
    owner = _nearest(votes.argmax(axis=1)[parts])  # all 0 without objects: the whole is then one
    return [_trimmed(cutout(picture, grid.enlarge(owner == each))) for each in np.unique(owner)]


def _owners(found: list[SalientObject], tones: Bytes, grid: Grid) -> Ints:
    """Give each working pixel the number of the nearest object, or -1 for one that is left out."""
    owner = _numbered(found, grid)
    parts, _ = scipy.ndimage.label(bright_class(Tones(grid.sample(tones))))
    owner[(parts > 0) & ~np.isin(parts, parts[owner > 0])] = -1
    return _nearest(owner)


def _numbered(found: list[SalientObject], grid: Grid) -> Ints:
    """Give the working pixels of each object its number, from 1."""
    numbers = np.zeros(grid.working_shape, np.int32)
    for number, each in enumerate(found, 1):
        numbers[grid.sample(each.mask)] = number
    return numbers


def _nearest(numbers: Ints) -> Ints:
    """Replace each 0 with the nearest other number, if there is one."""
    places = scipy.ndimage.distance_transform_edt(
        numbers == 0, return_distances=False, return_indices=True
    )
    return np.asarray(numbers[tuple(places)])


def _trimmed(rgba: Bytes) -> Bytes:
    rows, columns = (np.flatnonzero(rgba[..., 3].any(axis)) for axis in (1, 0))
    return rgba[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1].copy() if len(rows) else rgba
