"""From a user's strokes to clamped leaves."""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from saltree._internal.arrays import as_array
from saltree._internal.types import Bools, Floats, Ints
from saltree.errors import OptionError
from saltree.graph import Regions
from saltree.image.decode.sources import is_file
from saltree.image.masks import Mask, MaskLike

#: An H x W mask or its file, a line through (row, column) points, or a list of such lines.
Stroke = ArrayLike | MaskLike


def clamps_of_strokes(
    regions: Regions, foreground: Stroke | None, background: Stroke | None
) -> Floats:
    """Return 1 or 0 for each leaf that has more pixels under one kind of stroke, else NaN."""
    pixels, inside = stroke_pixels(foreground, background, regions.picture.grid.shape)
    leaves = regions.labels.layers[0][regions.picture.grid.cell_of(*pixels.T)]
    held = leaves >= 0  # a stroke may leave a subtree
    return majority(regions.nodes.searchsorted(leaves[held]), inside[held], len(regions))


def stroke_pixels(
    foreground: Stroke | None, background: Stroke | None, shape: tuple[int, int]
) -> tuple[Ints, Bools]:
    """Return the (row, column) of each pixel under a stroke, and whether that is foreground."""
    both = [points_of([] if each is None else each, shape) for each in (foreground, background)]
    return np.vstack(both), np.repeat([True, False], list(map(len, both)))


def majority(rows: Ints, inside: Bools, n_rows: int) -> Floats:
    """Return 1 or 0 for each row that has more votes for one side, else NaN."""
    votes = np.bincount(rows, 2.0 * inside - 1, n_rows)
    return np.where(votes == 0, np.nan, votes > 0)


def points_of(stroke: Stroke, shape: tuple[int, int]) -> Ints:
    """Return the (row, column) of each pixel under a stroke."""
    if isinstance(stroke, list | tuple) and all(np.ndim(line) == 2 for line in stroke):
        return np.vstack([np.empty((0, 2), np.int64), *(points_of(one, shape) for one in stroke)])
    if isinstance(stroke, Image.Image | Mask) or is_file(stroke):
        stroke = Mask.read(stroke).objects
    array = as_array(stroke)
    if array.shape == shape and (array.dtype == bool or shape[1] != 2):
        return np.argwhere(Mask.read(array).objects)
    if array.dtype.kind not in "iuf" or array.ndim not in (1, 2) or array.shape[-1] != 2:
        raise OptionError(
            f"a stroke is a mask of shape {shape}, or (row, column) points; got shape {array.shape}"
        )
    return line_pixels(array.reshape(-1, 2), shape, "stroke")


def line_pixels(points: Floats, shape: tuple[int, int], what: str) -> Ints:
    """Return the pixels of the line through some (row, column) points."""
    corners = np.rint(points)
    outside = ~((corners >= 0) & (corners < shape)).all(axis=1)
    if outside.any():
        row, column = points[outside.argmax()]
        raise OptionError(
            f"the {what}'s (row, column) ({row:g}, {column:g}) is outside an image of shape {shape}"
        )
    legs = [np.linspace(a, b, int(np.abs(b - a).max()), False) for a, b in pairwise(corners)]
    return np.asarray(np.rint(np.vstack([*legs, corners[-1:]])), np.int64)
