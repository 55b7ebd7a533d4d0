"""The oriented watershed: basins of a contour map, and the strength of the arcs between them."""

import math

import numpy as np

from saltree._internal.jit import in_place_kernel, kernel
from saltree._internal.types import Bools, Floats, Ints
from saltree.graph.arrays.partition import Cracks
from saltree.graph.arrays.trees import components

_CHORD_REACH = 3


# With scikit-image's watershed, `soh` on a UCM takes 1.3 times as long.
def basins(relief: Floats) -> Ints:
    """Number the 4-connected catchment basins of a plane, one for each regional minimum."""
    # The pairs have room for one outlet a pixel, or two level neighbors.
    first, second = np.empty((2, 2 * relief.size), np.int64)
    flat, drains = np.ascontiguousarray(relief, np.float32).ravel(), np.empty(relief.size, np.bool_)
    count = _drainage(flat, relief.shape[1], drains, first, second)
    labels = components(relief.size, first[:count], second[:count])
    return labels.astype(np.int32).reshape(relief.shape)


def crack_sites(contours: Floats, labels: Ints, cracks: Cracks) -> Ints:
    """Return where each crack reads its strength, as flat indices into orientations x h x w.

    That is in the orientation that its arc has there, and at the stronger of its two pixels,
    since a thin ridge lies on one side only.
    """
    angles = _arc_angles(labels, cracks.before, cracks.after, _CHORD_REACH)
    orientation = np.rint(angles * len(contours) / np.pi).astype(np.intp) % len(contours)
    before, after = (orientation * labels.size + side for side in (cracks.before, cracks.after))
    return np.where(contours.take(before) >= contours.take(after), before, after)


@in_place_kernel
def _drainage(flat: Floats, width: int, drains: Bools, first: Ints, second: Ints) -> int:
    """Write pairs of pixels that share a basin, and return their number."""
    height = len(flat) // width
    count = 0
    for row in range(height):
        for column in range(width):
            pixel = outlet = row * width + column
            for other in _neighbors(row, column, height, width):
                outlet = other if flat[other] < flat[outlet] else outlet
            first[count], second[count], drains[pixel] = pixel, outlet, outlet != pixel
            count += outlet != pixel

    done = 0
    while done < count:  # a plateau drains toward its nearest rim, breadth first
        pixel = first[done]
        done += 1
        for other in _neighbors(pixel // width, pixel % width, height, width):
            if not drains[other] and flat[other] == flat[pixel]:
                first[count], second[count], drains[other] = other, pixel, True
                count += 1

    for pixel in range(len(flat)):  # what is left are the floors of the basins
        if not drains[pixel]:
            for other in _neighbors(pixel // width, pixel % width, height, width):
                if other > pixel and not drains[other]:
                    first[count], second[count] = pixel, other
                    count += 1
    return count


@in_place_kernel
def _neighbors(row: int, column: int, height: int, width: int) -> tuple[int, int, int, int]:
    """Return flat indices. The pixel stands in for a neighbor outside the image."""
    pixel = row * width + column
    return (
        pixel - width * (row > 0),
        pixel - (column > 0),
        pixel + (column < width - 1),
        pixel + width * (row < height - 1),
    )


@kernel
def _arc_angles(labels: Ints, before: Ints, after: Ints, reach: int) -> Floats:
    """Return the angle of the chord of each crack's arc, within `reach` pixels of the crack.

    The normals of the arc's cracks, all pointing into the same basin, add up to the chord's.
    """
    height, width = labels.shape
    angles = np.empty(len(before))
    for crack in range(len(before)):
        row, column = divmod(before[crack], width)
        end_row, end_column = divmod(after[crack], width)
        own, other = labels[row, column], labels[end_row, end_column]
        top, bottom = max(end_row - reach, 0), min(row + reach, height - 1)
        left, right = max(end_column - reach, 0), min(column + reach, width - 1)
        down = across = 0
        for y in range(top, bottom + 1):
            for x in range(left, right + 1):
                if labels[y, x] == own:
                    down += y < bottom and labels[y + 1, x] == other
                    down -= y > top and labels[y - 1, x] == other
                    across += x < right and labels[y, x + 1] == other
                    across -= x > left and labels[y, x - 1] == other
        angles[crack] = math.atan2(across, down)
    return angles
