"""Enlarging a working-size map so that its edges follow the full-size picture."""

import numpy as np

from saltree._jit import frozen, kernel
from saltree._types import Bytes, Floats, Ints
from saltree.graph.raster import Picture

# One working pixel of distance counts as much as this squared RGB difference.
_DISTANCE_COST = 100.0


def enlarge_along_edges(values: Floats, picture: Picture, guide: Bytes) -> Floats:
    """Give each input pixel the value of the nearby working pixel that it resembles most."""
    return _enlarge(np.array(values, np.float32), picture.rgb, frozen(guide), *picture.grid.edges)


@kernel
def _enlarge(values: Floats, small: Bytes, guide: Bytes, rows: Ints, columns: Ints) -> Floats:
    height, width = values.shape
    result = np.empty(guide.shape[:2], np.float32)
    near = np.empty((9, 6), np.float32)  # y, x, red, green, blue and value of each candidate
    for r in range(height):
        for c in range(width):
            count, is_flat = 0, True
            for y in range(max(r - 1, 0), min(r + 2, height)):
                for x in range(max(c - 1, 0), min(c + 2, width)):
                    near[count, 0], near[count, 1], near[count, 5] = y - r, x - c, values[y, x]
                    for channel in range(3):
                        near[count, 2 + channel] = small[y, x, channel]
                    is_flat &= values[y, x] == values[r, c]
                    count += 1
            for row in range(rows[r], rows[r + 1]):
                down = (row + 0.5 - rows[r]) / (rows[r + 1] - rows[r]) - 0.5
                for column in range(columns[c], columns[c + 1]):
                    value, least = values[r, c], np.inf
                    across = (column + 0.5 - columns[c]) / (columns[c + 1] - columns[c]) - 0.5
                    for k in range(0 if is_flat else count):
                        cost = _DISTANCE_COST * (
                            (near[k, 0] - down) ** 2 + (near[k, 1] - across) ** 2
                        )
                        for channel in range(3):
                            cost += (near[k, 2 + channel] - guide[row, column, channel]) ** 2
                        if cost < least:
                            value, least = near[k, 5], cost
                    result[row, column] = value
    return result
