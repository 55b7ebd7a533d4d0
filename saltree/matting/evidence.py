"""What the colors and the mask around a pixel say of its alpha, as the columns of a table."""

import numpy as np

from saltree._internal.jit import in_place_kernel
from saltree._internal.types import Bools, Floats, Ints
from saltree.matting.moments import N_MOMENTS, blurred, gather, halved, interpolate, solve, spread

#: The variance of a color channel that counts as noise.
_NOISE = (2.5 / 255) ** 2
_N_COMPARED = 7


def from_mask(colors: Floats, mask: Floats, pixels: Ints) -> list[Floats]:
    """Compare pixels with the colors well inside and well outside a mask, for three margins."""
    columns, cell = [], 4
    shares = halved(halved(mask))
    moments = gather(colors, np.ones((*mask.shape, 1), np.float32), cell)
    for _ in range(3):
        around = blurred(shares)
        is_pure = np.dstack([around, 1 - around]) ** 32
        columns.append(_compared(colors, spread(moments * is_pure[..., None])[0], cell, pixels))
        shares, moments, cell = halved(shares), halved(moments), 2 * cell
    return columns


def from_alpha(colors: Floats, alpha: Floats, pixels: Ints) -> list[Floats]:
    """Compare pixels with what an estimate takes for subject and background, near and far."""
    levels = spread(gather(colors, sides(alpha), 2))
    levels += levels[-1:] * 4
    compared = [_compared(colors, levels[k], 2 << k, pixels) for k in (0, 2)]
    means = levels_of(colors, 4)
    shares = levels_of(alpha, 4)
    alike = [_alike(colors, means[k], shares[k], 1 << k, pixels) for k in (0, 2, 4)]
    around = surroundings(alpha, (0, 1, 2, 3, 4), pixels)
    return [*compared, *alike, around, surroundings(4 * alpha * (1 - alpha), (2, 4), pixels)]


def ways(values: Floats, inside: Bools, outside: Bools, pixels: Ints) -> Floats:
    """Return how much H x W x C values must change on the way from each side to each pixel.

    A speck beside the subject, or a dark stripe within it, lies behind an edge. Hair does not.
    """
    costs = np.full((*inside.shape, 2), 4, np.float32)
    for side, starts in enumerate((inside, outside)):
        costs[..., side][starts] = 0
    table = _table(pixels, 2)
    _travel(values, pixels, costs, table)
    return np.sqrt(table)


def sides(alpha: Floats) -> Floats:
    """Return how surely each pixel shows only the subject, and only the background."""
    weights = np.dstack([alpha, 1 - alpha])
    weights[weights < 0.05] = 0  # their powers would be subnormal numbers, which are slow
    for _ in range(3):
        weights *= weights
    return weights


def levels_of(values: Floats, count: int) -> list[Floats]:
    """Return values, and their means over cells of 2, 4, ... pixels."""
    levels = [values]
    for _ in range(count):
        levels.append(halved(levels[-1]))
    return levels


def surroundings(plane: Floats, levels: tuple[int, ...], pixels: Ints) -> Floats:
    """Return a plane's value at each pixel, and its means over about 2 ** level pixels around."""
    means = levels_of(plane, max(levels))
    around = [_table(pixels, 1) for _ in levels]
    for k, column in zip(levels, around, strict=True):
        _sample(blurred(means[k])[..., None], 1 << k, pixels, plane.shape[1], column)
    return np.hstack([plane.take(pixels)[:, None], *around])


def _table(pixels: Ints, n_columns: int) -> Floats:
    """Make room for a kernel's result. An allocation within a kernel is slow to compile."""
    return np.empty((len(pixels), n_columns), np.float32)


def _compared(colors: Floats, moments: Floats, cell: int, pixels: Ints) -> Floats:
    table, scratch = _table(pixels, _N_COMPARED), np.empty(2 * N_MOMENTS, np.float32)
    _compare(colors, moments.reshape(*moments.shape[:2], -1), cell, pixels, scratch, table)
    table[:, 1:] = np.log(table[:, 1:])
    return table


@in_place_kernel
def _sample(cells: Floats, cell: int, pixels: Ints, width: int, table: Floats) -> None:
    for k in range(len(pixels)):
        interpolate(cells, cell, pixels[k] // width, pixels[k] % width, table[k])


@in_place_kernel
def _compare(
    colors: Floats, cells: Floats, cell: int, pixels: Ints, m: Floats, table: Floats
) -> None:
    """Take the colors of both sides for Gaussians, and place each pixel between them.

    The columns are its place along Fisher's discriminant, from 0 to 1; the squared Mahalanobis
    distances of the sides, and of the pixel from the line between them; and for each side the
    pixel's distance and the side's weight. `m` is room for the moments at one pixel.
    """
    for k in range(len(pixels)):
        y, x = pixels[k] // colors.shape[1], pixels[k] % colors.shape[1]
        interpolate(cells, cell, y, x, m)
        rr = rg = rb = gg = gb = bb = dr = dg = db = r = g = b = 0.0
        for side in range(2):
            o = side * N_MOMENTS
            scale = 1 / (m[o] + 1e-30)
            mr, mg, mb = m[o + 1] * scale, m[o + 2] * scale, m[o + 3] * scale
            c0, c1 = m[o + 4] * scale - mr * mr + _NOISE, m[o + 5] * scale - mr * mg
            c2, c3 = m[o + 6] * scale - mr * mb, m[o + 7] * scale - mg * mg + _NOISE
            c4, c5 = m[o + 8] * scale - mg * mb, m[o + 9] * scale - mb * mb + _NOISE
            r, g, b = colors[y, x, 0] - mr, colors[y, x, 1] - mg, colors[y, x, 2] - mb
            u, v, w = solve(c0, c1, c2, c3, c4, c5, r, g, b)
            table[k, 3 + side], table[k, 5 + side] = 1 + u * r + v * g + w * b, m[o] + 1e-6
            rr, rg, rb, gg, gb, bb = rr + c0, rg + c1, rb + c2, gg + c3, gb + c4, bb + c5
            dr, dg, db = mr - dr, mg - dg, mb - db
        # Here d leads from the subject to the background, and r, g and b from there to the pixel.
        u, v, w = solve(rr, rg, rb, gg, gb, bb, dr, dg, db)
        apart, along = u * dr + v * dg + w * db + 0.05, -(u * r + v * g + w * b)
        u, v, w = solve(rr, rg, rb, gg, gb, bb, r, g, b)
        table[k, 0], table[k, 1] = min(max(along / apart, -0.5), 1.5), apart
        table[k, 2] = 1 + u * r + v * g + w * b - along * along / apart


def _alike(colors: Floats, means: Floats, shares: Floats, cell: int, pixels: Ints) -> Floats:
    cells = np.pad(np.dstack([means, shares]), ((2, 2), (2, 2), (0, 0)), "edge")
    table = _table(pixels, 3)
    _resemble(colors, cells, cell, pixels, table)
    table[:, 1:] = np.log(table[:, 1:])
    return table


@in_place_kernel
def _resemble(colors: Floats, cells: Floats, cell: int, pixels: Ints, table: Floats) -> None:
    """Weigh the 5 x 5 cells around each pixel by likeness of color, which needs no Gaussian.

    The columns are the cells' mean alpha, and the summed likeness of each side.
    """
    one, noise = np.float32(1), np.float32(8 * _NOISE)
    for k in range(len(pixels)):
        y, x = pixels[k] // colors.shape[1], pixels[k] % colors.shape[1]
        r, g, b = colors[y, x, 0], colors[y, x, 1], colors[y, x, 2]
        down, across = (y + 0.5) / cell, (x + 0.5) / cell
        top, left = int(down), int(across)
        inside = outside = np.float32(1e-7)
        for row in range(top, top + 5):
            # The window fades out, so that no cell's border shows in the matte.
            tall = np.float32(2.5 - abs(row - 1.5 - down))
            for column in range(left, left + 5):
                dr, dg = cells[row, column, 0] - r, cells[row, column, 1] - g
                db, share = cells[row, column, 2] - b, cells[row, column, 3]
                likeness = noise / (noise + dr * dr + dg * dg + db * db)
                likeness *= likeness * tall * np.float32(2.5 - abs(column - 1.5 - across))
                inside, outside = inside + likeness * share, outside + likeness * (one - share)
        table[k, 0], table[k, 1], table[k, 2] = inside / (inside + outside), inside, outside


@in_place_kernel
def _travel(values: Floats, pixels: Ints, costs: Floats, table: Floats) -> None:
    """Lower the costs of reaching the pixels, in a sweep down and a sweep up."""
    height, width, depth = values.shape
    for ahead in (1, -1):
        for step in range(len(pixels)):
            k = step if ahead > 0 else len(pixels) - 1 - step
            y, x = pixels[k] // width, pixels[k] % width
            first, second = costs[y, x, 0], costs[y, x, 1]
            for near in range(4):
                row, column = y + ahead * (near // 3 - 1), x + ahead * (near % 3 - 1)
                if 0 <= row < height and 0 <= column < width:
                    change = np.float32(0)
                    for c in range(depth):
                        change += abs(values[y, x, c] - values[row, column, c])
                    first = min(first, costs[row, column, 0] + change)
                    second = min(second, costs[row, column, 1] + change)
            costs[y, x, 0] = table[k, 0] = first
            costs[y, x, 1] = table[k, 1] = second
