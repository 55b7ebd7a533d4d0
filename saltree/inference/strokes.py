"""From a user's strokes to clamped leaves."""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from saltree._internal.types import Floats, Ints
from saltree.errors import OptionError
from saltree.graph import Regions
from saltree.image.masks import Mask, MaskLike
from saltree.image.streams import is_file

#: An H x W mask or its file, a line through (row, column) points, or a list of such lines.
Stroke = ArrayLike | MaskLike


def clamps_of_strokes(
    regions: Regions, foreground: Stroke | None, background: Stroke | None
) -> Floats:
    """Return 1 or 0 for each leaf that has more pixels under one kind of stroke, else NaN."""
    votes = _pixels_under(regions, foreground) - _pixels_under(regions, background)
    return np.where(votes == 0, np.nan, votes > 0)


def _pixels_under(regions: Regions, stroke: Stroke | None) -> Ints:
    if stroke is None:
        return np.zeros(len(regions), np.int64)
    grid = regions.picture.grid
    leaves = regions.labels.layers[0][grid.cell_of(*_points(stroke, grid.shape).T)]
    return np.bincount(regions.nodes.searchsorted(leaves[leaves >= 0]), minlength=len(regions))


def _points(stroke: Stroke, shape: tuple[int, int]) -> Ints:
    if isinstance(stroke, list | tuple) and all(np.ndim(line) == 2 for line in stroke):
        return np.vstack([np.empty((0, 2), np.int64), *(_points(line, shape) for line in stroke)])
    if isinstance(stroke, Image.Image | Mask) or is_file(stroke):
        stroke = Mask.read(stroke).objects
    array = np.asarray(stroke)
    if array.shape == shape and (array.dtype == bool or shape[1] != 2):
        return np.argwhere(Mask.read(array).objects)
    if array.dtype.kind not in "iuf" or array.ndim not in (1, 2) or array.shape[-1] != 2:
        raise OptionError(
            f"a stroke is a mask of shape {shape}, or (row, column) points; got shape {array.shape}"
        )
    corners = np.rint(array.reshape(-1, 2))
    outside = ~((corners >= 0) & (corners < shape)).all(axis=1)
    if outside.any():
        point = tuple(corners[outside.argmax()].tolist())
        raise OptionError(
            f"the stroke's (row, column) {point} is outside an image of shape {shape}"
        )
    legs = [np.linspace(a, b, int(np.abs(b - a).max()), False) for a, b in pairwise(corners)]
    return np.asarray(np.rint(np.vstack([*legs, corners[-1:]])), np.int64)
