"""The mean and spread of the colors around each place, among pixels that are weighted."""

import numpy as np

from saltree._internal.jit import kernel
from saltree._internal.types import Floats

#: The weight, three sums of colors, and six of their products.
N_MOMENTS = 10
#: Beside a cell's own pixels, those of the next coarser level count so much.
_FROM_COARSER = 0.05


def gather(colors: Floats, weights: Floats, cell: int) -> Floats:
    """Return the moments of square cells, rows x columns x layers x `N_MOMENTS`, per pixel.

    `weights` is H x W x layers, such as one layer for the subject and one for its background.
    """
    return _gather(colors, np.ascontiguousarray(weights, np.float32), cell)


def spread(cells: Floats) -> list[Floats]:
    """Return the moments around each cell, and again for cells of 2, 4, ... times the side.

    Where a layer has no weight nearby, its colors come from farther away. This is the pull-push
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
    return _blurred(flat, values[0, 0].size).reshape(values.shape)


@kernel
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


@kernel
def solve(
    a: float, b: float, c: float, d: float, e: float, f: float, x: float, y: float, z: float
) -> tuple[float, float, float]:
    """Solve for (x, y, z) with the symmetric matrix whose upper rows are a b c, d e and f."""
    p, q, r = d * f - e * e, c * e - b * f, b * e - c * d
    s, t, u = a * f - c * c, b * c - a * e, a * d - b * b
    scale = 1 / (a * p + b * q + c * r)
    first, second = p * x + q * y + r * z, q * x + s * y + t * z
    return first * scale, second * scale, (r * x + t * y + u * z) * scale


@kernel
def _gather(colors: Floats, weights: Floats, cell: int) -> Floats:
    height, width, n_layers = weights.shape
    shape = -(-height // cell), -(-width // cell), n_layers, N_MOMENTS
    cells, share = np.zeros(shape, np.float32), np.float32(1 / cell**2)
    for y in range(height):
        row = y // cell
        for x in range(width):
            r, g, b = colors[y, x, 0], colors[y, x, 1], colors[y, x, 2]
            terms = np.float32(1), r, g, b, r * r, r * g, r * b, g * g, g * b, b * b
            for layer in range(n_layers):
                weight = weights[y, x, layer] * share
                if weight > 1e-9:
                    column = x // cell
                    for k in range(N_MOMENTS):
                        cells[row, column, layer, k] += weight * terms[k]
    return cells


@kernel
def _blurred(rows: Floats, depth: int) -> Floats:
    height, length = rows.shape
    result, line = np.empty((height, length), np.float32), np.empty(length + 2 * depth, np.float32)
    middle, right = line[depth:], line[2 * depth :]
    for y in range(height):
        above, own, below, done = (
            rows[max(y - 1, 0)],
            rows[y],
            rows[min(y + 1, height - 1)],
            result[y],
        )
        for k in range(length):
            middle[k] = above[k] + own[k] + own[k] + below[k]
        for k in range(depth):
            line[k], middle[length + k] = middle[k], line[length + k]
        for k in range(length):
            done[k] = (line[k] + middle[k] + middle[k] + right[k]) * np.float32(1 / 16)
    return result
