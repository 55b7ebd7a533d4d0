"""The Boundary IoU of Cheng et al. (2021)."""

import math

import numpy as np

from saltree._internal.jit import kernel
from saltree._internal.types import Bools, Ints
from saltree.image.masks import Mask
from saltree.metrics.thresholds import Confusion

_SHARE_OF_DIAGONAL = 0.02


def boundary_iou(selected: Bools, truth: Mask) -> float:
    """Return the intersection over union of the bands just inside the outlines of two masks."""
    masks, counted = [selected, truth.objects], truth.counted
    if counted is None:
        bands = _bands(masks, selected.shape)
    else:
        size = _span(counted, axis=1), _span(counted, axis=0)
        bands = [band & counted for band in _bands(_fill_ignored(masks, counted), size)]
    return float(Confusion.compare(*bands).iou())


def _bands(masks: list[Bools], size: tuple[int, ...]) -> list[Bools]:
    depth = max(1, round(_SHARE_OF_DIAGONAL * math.hypot(*size)))
    return [_band(mask, depth) for mask in masks]


def _span(counted: Bools, axis: int) -> int:
    return int(np.ptp(np.flatnonzero(counted.any(axis)))) + 1


def _fill_ignored(masks: list[Bools], counted: Bools) -> list[Bools]:
    """Return the masks with each ignored pixel as object if it lies between object pixels.

    As background, ignored pixels inside an object would make a band. As object, an ignored
    outline would swallow one.
    """
    rows, columns = np.divmod(np.flatnonzero(~counted), counted.shape[1])
    filled = [mask.copy() for mask in masks]
    for mask in filled:
        row_length, in_row = _runs(mask, counted, rows, columns)
        column_length, in_column = _runs(mask.T, counted.T, columns, rows)
        in_row |= column_length < row_length  # only the shorter run has a say
        in_column |= row_length < column_length
        mask[rows, columns] = in_row & in_column
    return filled


@kernel
def _runs(mask: Bools, counted: Bools, rows: Ints, columns: Ints) -> tuple[Ints, Bools]:
    """Return the length of each ignored pixel's run in its row, and if both its ends are object.

    The pixels of each row must come from left to right.
    """
    height, width = mask.shape
    lengths, inside = np.empty(len(rows), np.int64), np.empty(len(rows), np.bool_)
    latest = np.empty(height, np.int64)
    for k in range(len(rows)):
        y, x = rows[k], columns[k]
        if x > 0 and not counted[y, x - 1]:
            lengths[k], inside[k] = lengths[latest[y]], inside[latest[y]]
            continue
        end = x
        while end < width and not counted[y, end]:
            end += 1
        lengths[k], latest[y] = end - x, k
        inside[k] = x > 0 and end < width and mask[y, x - 1] and mask[y, end]
    return lengths, inside


@kernel
def _band(mask: Bools, depth: int) -> Bools:
    """Return a mask without the centers of the squares of side 2 depth + 1 that fit in it."""
    height, width = mask.shape
    side = 2 * depth + 1
    band = mask.copy()
    above = np.zeros(width, np.int32)  # how many object pixels end at this row, in each column
    for y in range(height):
        n_tall = 0
        for x in range(width):  # this loop has no branch, so it runs on vectors
            above[x] = (above[x] + 1) * mask[y, x]
            n_tall += above[x] >= side
        x = 0
        while n_tall >= side:
            while above[x] < side:
                x += 1
            start = x
            while x < width and above[x] >= side:
                x += 1
            n_tall -= x - start
            if x - start >= side:
                band[y - depth, start + depth : x - depth] = False
    return band
