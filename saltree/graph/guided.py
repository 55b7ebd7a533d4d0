"""Enlarging a working-size map so that its edges follow the full-size picture."""

import numpy as np

from saltree._internal.jit import frozen, kernel
from saltree._internal.types import Bytes, Floats, Ints
from saltree.graph.raster import WorkingPicture
from saltree.image.exposed import Exposed

# One working pixel of distance counts as much as this squared RGB difference.
_DISTANCE_COST = 100.0


def enlarge_along_edges(values: Floats, picture: WorkingPicture, guide: Bytes) -> Floats:
    """Give each input pixel the value of the nearby working pixel that it resembles most."""
    values = np.array(values, np.float32)
    height, width = values.shape
    padded, varies = np.pad(values, 1, mode="edge"), np.zeros(values.shape, bool)
    for y, x in np.ndindex(3, 3):
        varies |= padded[y : y + height, x : x + width] != values
    result, (rows, columns) = picture.grid.enlarge(values), picture.grid.edges
    # The guide must have the levels of the working pixels that it is compared with.
    colors = Exposed.of(guide, picture.exposure) if picture.exposure else np.asarray(guide)
    for band, covered in picture.grid.bands():
        cells = np.flatnonzero(varies[band]) + band.start * width
        if len(cells):
            part, edges = frozen(colors[covered]), rows - covered.start
            _choose(values, cells, picture.rgb, part, edges, columns, result[covered])
    return result


@kernel
def _choose(
    values: Floats,
    cells: Ints,
    small: Bytes,
    guide: Bytes,
    rows: Ints,
    columns: Ints,
    result: Floats,
) -> None:
    height, width = values.shape
    near = np.empty((9, 6))  # y, x, red, green, blue and value of each candidate
    for cell in cells:
        r, c = divmod(cell, width)
        count = 0
        for y in range(max(r - 1, 0), min(r + 2, height)):
            for x in range(max(c - 1, 0), min(c + 2, width)):
                near[count, 0], near[count, 1], near[count, 5] = y - r, x - c, values[y, x]
                for channel in range(3):
                    near[count, 2 + channel] = small[y, x, channel]
                count += 1
        for row in range(rows[r], rows[r + 1]):
            down = (row + 0.5 - rows[r]) / (rows[r + 1] - rows[r]) - 0.5
            for column in range(columns[c], columns[c + 1]):
                across = (column + 0.5 - columns[c]) / (columns[c + 1] - columns[c]) - 0.5
                red, green, blue = (
                    guide[row, column, 0],
                    guide[row, column, 1],
                    guide[row, column, 2],
                )
                best, least = 0, np.inf
                for k in range(count):
                    dy, dx = near[k, 0] - down, near[k, 1] - across
                    cost = _DISTANCE_COST * (dy * dy + dx * dx)
                    d0, d1, d2 = near[k, 2] - red, near[k, 3] - green, near[k, 4] - blue
                    cost = cost + d0 * d0 + d1 * d1 + d2 * d2
                    best, least = (k, cost) if cost < least else (best, least)
                result[row, column] = near[best, 5]
