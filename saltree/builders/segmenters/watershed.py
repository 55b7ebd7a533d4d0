"""The oriented watershed: basins of a contour map, and the strength of the arcs between them."""

import math

import numpy as np

from saltree._internal.jit import in_place_kernel, kernel
from saltree._internal.types import Bytes, Floats, Ints
from saltree.graph.arrays.partition import Cracks

_CHORD_REACH = 3
_NO_OUTLET = -1


# With scikit-image's watershed, `soh` on a UCM takes 1.3 times as long.
def basins(relief: Floats, zones: Bytes | None = None) -> Ints:
    """Number the 4-connected basins, one for each regional minimum, by their first pixels.

    Each pixel drains to its lowest neighbor, and a plateau toward its nearest rim. No basin crosses
    from one of the `zones` into another.
    """
    if zones is not None:  # in steps, so that no plateau spans two zones and zone 0 drains to none
        relief = relief + zones * np.float32(np.ptp(relief) + 1)
    # A frame that is higher than any pixel gives each of them four neighbors.
    framed = np.pad(np.asarray(relief, np.float32), 1, constant_values=np.inf)
    heights, width = framed.ravel(), framed.shape[1]
    outlets = np.zeros(len(heights), np.int32)
    _drain_slopes(heights, width, outlets)
    if zones is not None:
        _drain_within(np.pad(zones, 1).ravel(), heights, width, outlets)
    _drain_plateaus(heights, width, outlets, np.empty_like(outlets))
    labels = np.full(len(heights), -1, np.int32)
    _follow_outlets(outlets, width, labels)
    return np.ascontiguousarray(labels.reshape(framed.shape)[1:-1, 1:-1])


@in_place_kernel
def _drain_slopes(heights: Floats, width: int, outlets: Ints) -> None:
    """Give each pixel that has a lower neighbor the lowest one as its outlet."""
    above, left, own = heights, heights[width - 1 :], heights[width:]
    right, below, found = heights[width + 1 :], heights[2 * width :], outlets[width:]
    for i in range(len(below)):
        lowest = min(above[i], left[i], right[i], below[i])
        step = 1 if right[i] == lowest else width
        step = -1 if left[i] == lowest else step
        step = -width if above[i] == lowest else step
        found[i] = width + i + step if lowest < own[i] else _NO_OUTLET


@in_place_kernel
def _drain_within(zones: Bytes, heights: Floats, width: int, outlets: Ints) -> None:
    """Give the pixels of all zones but 0 their lowest lower neighbor in the same zone."""
    for pixel in range(len(zones)):
        if zones[pixel]:
            lowest = pixel
            for other in (pixel - width, pixel - 1, pixel + 1, pixel + width):
                if zones[other] == zones[pixel] and heights[other] < heights[lowest]:
                    lowest = other
            outlets[pixel] = _NO_OUTLET if lowest == pixel else lowest


@in_place_kernel
def _drain_plateaus(heights: Floats, width: int, outlets: Ints, queue: Ints) -> None:
    """Give the other pixels outlets. The first pixel of each basin's floor becomes its own."""
    above, left, own = heights, heights[width - 1 :], heights[width:]
    right, below = heights[width + 1 :], heights[2 * width :]
    count = np.int64(0)  # for a plain constant, numba would compile `_spread` once more
    for i in range(len(below)):
        is_level = own[i] == above[i] or own[i] == left[i] or own[i] == right[i]
        if (is_level or own[i] == below[i]) and outlets[width + i] != _NO_OUTLET:
            queue[count] = width + i
            count += 1
    _spread(heights, width, outlets, queue, count)
    for pixel in range(len(outlets)):
        if outlets[pixel] == _NO_OUTLET:
            outlets[pixel] = queue[0] = pixel
            _spread(heights, width, outlets, queue, np.int64(1))


@in_place_kernel
def _spread(heights: Floats, width: int, outlets: Ints, queue: Ints, count: np.int64) -> None:
    """Let each plateau drain into the first `count` pixels of the queue, breadth first."""
    done = 0
    while done < count:
        pixel = queue[done]
        done += 1
        for other in (pixel - width, pixel - 1, pixel + 1, pixel + width):
            if outlets[other] == _NO_OUTLET and heights[other] == heights[pixel]:
                outlets[other], queue[count] = pixel, other
                count += 1


@in_place_kernel
def _follow_outlets(outlets: Ints, width: int, labels: Ints) -> None:
    """Follow each pixel's outlets to a floor or a labeled pixel, and label that path."""
    # A sweep each way first shortens the paths, which takes no branches.
    for pixel in range(len(outlets)):
        outlets[pixel] = outlets[np.uint32(outlets[pixel])]
    for pixel in range(len(outlets) - 1, -1, -1):
        outlets[pixel] = outlets[np.uint32(outlets[pixel])]
    count = 0
    for start in range(width, len(labels) - width):
        end = np.uint32(start)
        while labels[end] < 0 and outlets[end] != end:
            end = np.uint32(outlets[end])
        if labels[end] < 0:
            labels[end] = count
            count += 1
        on_path = np.uint32(start)
        while on_path != end:
            labels[on_path] = labels[end]
            on_path = np.uint32(outlets[on_path])


def crack_sites(contours: Floats, labels: Ints, cracks: Cracks) -> Ints:
    """Return where each crack reads its strength, as flat indices into orientations x h x w.

    That is in the orientation that its arc has there, and at the stronger of its two pixels,
    since a thin ridge lies on one side only.
    """
    angles = _arc_angles(labels, cracks.before, cracks.after, _CHORD_REACH)
    orientation = np.rint(angles * len(contours) / np.pi).astype(np.intp) % len(contours)
    before, after = (orientation * labels.size + side for side in (cracks.before, cracks.after))
    return np.where(contours.take(before) >= contours.take(after), before, after)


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
