"""The weighted F-measure of Margolin et al. (2014)."""

import numpy as np

from saltree._internal.jit import kernel
from saltree._internal.types import Bools, Floats, Ints
from saltree.metrics.thresholds import f_measure, ratio

_RADIUS = 3
_SIGMA = 5
_BELL = np.exp(-0.5 * (np.arange(-_RADIUS, _RADIUS + 1) / _SIGMA) ** 2)
_GAUSSIAN = _BELL / _BELL.sum()
# A false alarm costs 1 on the object and 2 far from it. The gap halves every 5 pixels.
# By squared distance; at the end of this table the gap is down to rounding.
_COSTS = 2 - 0.5 ** (np.sqrt(np.arange(1 << 16)) / 5)


def weighted_f(saliency: Floats, mask: Bools) -> float:
    """Return F1 with errors weighted by their neighbors and their distance from the object.

    An ignored pixel comes as background where the map is 0, which adds to no sum.
    """
    object_area = int(np.count_nonzero(mask))
    if object_area == 0:
        return 0.0
    errors, false_alarms = _spread_errors(saliency, mask, _nearest_rows(mask), _COSTS)
    hits = object_area - _sum_misses(errors, mask)
    return float(f_measure(ratio(hits, hits + false_alarms), hits / object_area, beta_squared=1))


# The next two functions are the two passes of an exact Euclidean distance transform. Which of
# several nearest pixels is taken changes the score; like SciPy, they take the leftmost, then the
# topmost.


@kernel
def _nearest_rows(mask: Bools) -> Ints:
    """Return the row of the nearest object pixel in each pixel's column, or -1 if it has none."""
    height, width = mask.shape
    rows = np.empty((height, width), np.int32)
    for y in range(height):
        for x in range(width):
            rows[y, x] = y if mask[y, x] else rows[y - 1, x] if y else -1
    for y in range(height - 2, -1, -1):
        for x in range(width):
            above, below = rows[y, x], rows[y + 1, x]
            if above < 0 or abs(below - y) < y - above:
                rows[y, x] = below
    return rows


@kernel
def _find_nearest_columns(rows: Ints, y: int, columns: Ints, starts: Ints) -> int:
    """Split row y into runs that share their nearest object pixel, and return their count.

    Run i covers ``starts[i]`` to ``starts[i + 1]``, and its pixel lies in ``columns[i]``.
    """
    width = len(rows)
    count = 0
    for x in range(width):
        if rows[x] < 0:
            continue
        start = 0
        while count:
            rival = columns[count - 1]
            lead = x**2 + (rows[x] - y) ** 2 - rival**2 - (rows[rival] - y) ** 2
            if lead >= 2 * (x - rival) * starts[count - 1]:
                start = int(lead / (2 * (x - rival))) + 1
                break
            count -= 1
        if start < width:
            columns[count], starts[count] = x, start
            count += 1
    starts[count] = width
    return count


@kernel
def _spread_errors(
    saliency: Floats, mask: Bools, rows: Ints, costs: Floats
) -> tuple[Floats, float]:
    """Give each pixel the error of its nearest object pixel, and sum the weighted false alarms.

    The errors come with a border of zeros as wide as the Gaussian's radius.
    """
    height, width = mask.shape
    errors = np.zeros((height + 2 * _RADIUS, width + 2 * _RADIUS), np.float64)
    columns, starts = np.empty(width, np.int64), np.empty(width + 1, np.int64)
    false_alarms = 0.0
    for y in range(height):
        for run in range(_find_nearest_columns(rows[y], y, columns, starts)):
            column = columns[run]
            row = rows[y, column]
            error = 1 - saliency[row, column]
            for x in range(starts[run], starts[run + 1]):
                errors[y + _RADIUS, x + _RADIUS] = error
                if not mask[y, x]:
                    squared = min((x - column) ** 2 + (y - row) ** 2, len(costs) - 1)
                    false_alarms += saliency[y, x] * costs[squared]
    return errors, false_alarms


@kernel
def _sum_misses(errors: Floats, mask: Bools) -> float:
    """Sum the errors on the object, each lowered to its Gaussian average where that is less."""
    height, width = mask.shape
    blurred_row = np.empty(width + 2 * _RADIUS, np.float64)
    misses = 0.0
    for y in range(height):
        for x in range(len(blurred_row)):
            average = 0.0
            for tap in range(2 * _RADIUS + 1):
                average += _GAUSSIAN[tap] * errors[y + tap, x]
            blurred_row[x] = average
        for x in range(width):
            if mask[y, x]:
                average = 0.0
                for tap in range(2 * _RADIUS + 1):
                    average += _GAUSSIAN[tap] * blurred_row[x + tap]
                misses += min(average, errors[y + _RADIUS, x + _RADIUS])
    return misses
