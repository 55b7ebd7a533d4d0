"""The mean and spread of the colors around each place, among pixels that are weighted."""

import numpy as np

from saltree._internal.jit import in_place_kernel
from saltree._internal.types import Floats

#: The weight, three sums of colors, and six of their products.
N_MOMENTS = 10
#: Beside a cell's own pixels, those of the next coarser level count so much.
_FROM_COARSER = 0.05


def gather(colors: Floats, weights: Floats, cell: int) -> Floats:
    """Return the moments of square cells, rows x columns x sides x `N_MOMENTS`, per pixel.

    `weights` is H x W x sides, such as one side for the subject and one for its background.
    """
    height, width, n_sides = weights.shape
    cells = np.zeros((-(-height // cell), -(-width // cell), n_sides, N_MOMENTS), np.float32)
    _gather(colors, np.ascontiguousarray(weights, np.float32), cell, np.float32(1 / cell**2), cells)
    return cells


def spread(cells: Floats) -> list[Floats]:
    """Return the moments around each cell, and again for cells of 2, 4, ... times the side.

    Where a side has no weight nearby, its colors come from farther away. This is the pull-push
    interpolation of Gortler et al., "The Lumigraph", 1996.
    """
    if cells.shape[:2] == (1, 1):
        anything = np.array([1, 0, 0, 0, 0.1, 0, 0, 0.1, 0, 0.1], np.float32)
        return [cells + np.float32(1e-7) * anything]
    coarser = spread(halved(cells))
    height, width = cells.shape[:2]
    around = (coarser[0] * np.float32(_FROM_COARSER)).repeat(2, 1)[:, :width]
    joined = cells.copy()
    joined[::2] += around
    joined[1::2] += around[: height // 2]
    return [blurred(joined), *coarser]


def halved(values: Floats) -> Floats:
    """Return the means of 2 x 2 cells. An odd last row or column counts twice."""
    for _ in range(2):
        pairs = values[::2].copy(order="K")
        pairs[: len(values) // 2] += values[1::2]
        pairs[len(values) // 2 :] *= 2
        values = pairs.swapaxes(0, 1)
    return np.ascontiguousarray(values * np.float32(0.25))


def blurred(values: Floats) -> Floats:
    """Filter the first two axes with (1, 2, 1) / 4. The border repeats."""
    flat = np.ascontiguousarray(values, np.float32).reshape(len(values), -1)
    depth, result = values[0, 0].size, np.empty(flat.shape, np.float32)
    line = np.empty(flat.shape[1] + 2 * depth, np.float32)
    _blur(flat, depth, line, line[depth:], line[2 * depth :], result)
    return result.reshape(values.shape)


@in_place_kernel
def interpolate(cells: Floats, cell: int, y: int, x: int, found: Floats) -> None:
    """Read rows x columns x values bilinearly at a pixel, for cells of so many pixels."""
    row, column = max((y + 0.5) / cell - 0.5, 0.0), max((x + 0.5) / cell - 0.5, 0.0)
    top, left = int(row), int(column)
    bottom, right = min(top + 1, cells.shape[0] - 1), min(left + 1, cells.shape[1] - 1)
    down, across = np.float32(row - top), np.float32(column - left)
    for k in range(len(found)):
        upper = cells[top, left, k] + across * (cells[top, right, k] - cells[top, left, k])
        lower = cells[bottom, left, k] + across * (cells[bottom, right, k] - cells[bottom, left, k])
        found[k] = upper + down * (lower - upper)


@in_place_kernel
def solve(
    a: float, b: float, c: float, d: float, e: float, f: float, x: float, y: float, z: float
) -> tuple[float, float, float]:
    """Solve for (x, y, z) with the symmetric matrix whose upper rows are a b c, d e and f."""
    p, q, r = d * f - e * e, c * e - b * f, b * e - c * d
    s, t, u = a * f - c * c, b * c - a * e, a * d - b * b
    scale = 1 / (a * p + b * q + c * r)
    first, second = p * x + q * y + r * z, q * x + s * y + t * z
    return first * scale, second * scale, (r * x + t * y + u * z) * scale


@in_place_kernel
def _gather(colors: Floats, weights: Floats, cell: int, share: np.float32, cells: Floats) -> None:
    height, width, n_sides = weights.shape
    for y in range(height):
        row = y // cell
        for x in range(width):
            r, g, b = colors[y, x, 0], colors[y, x, 1], colors[y, x, 2]
            terms = np.float32(1), r, g, b, r * r, r * g, r * b, g * g, g * b, b * b
            for side in range(n_sides):
                weight = weights[y, x, side] * share
                if weight > 1e-9:
                    column = x // cell
                    for k in range(N_MOMENTS):
                        cells[row, column, side, k] += weight * terms[k]


@in_place_kernel
def _blur(
    rows: Floats, depth: int, left: Floats, middle: Floats, right: Floats, result: Floats
) -> None:
    """`left`, `middle` and `right` are views of one padded line, each a cell further along it."""
    height, length = rows.shape
    for y in range(height):
        above, below = max(y - 1, 0), min(y + 1, height - 1)
        for k in range(length):
            middle[k] = rows[above, k] + rows[y, k] + rows[y, k] + rows[below, k]
        for k in range(depth):
            left[k], middle[length + k] = middle[k], left[length + k]
        for k in range(length):
            result[y, k] = (left[k] + middle[k] + middle[k] + right[k]) * np.float32(1 / 16)
