"""SLIC superpixels (Achanta et al. 2012), arranged for SIMD."""

import math

import numpy as np

from saltree._internal.jit import kernel
from saltree._internal.types import Floats, Ints
from saltree.graph.arrays.trees import join, number_sets

_ITERATIONS, _COMPACTNESS = 4, 10.0

_SMALL_NEIGHBOR_PENALTY = 1e9


def slic(lab: Floats, n_segments: int, extra: Floats | None = None) -> Ints:
    """Cluster 3 x H x W Lab planes into about `n_segments` connected regions, numbered from 0.

    `extra` has further finite planes, K x H x W in the same units.
    """
    _, height, width = lab.shape
    step = max(1.0, math.sqrt(height * width / n_segments))
    n_rows = min(max(1, round(height / step)), n_segments)
    n_columns = min(max(1, round(n_segments / n_rows)), width)
    cell_row = np.arange(height) * n_rows // height
    cell_column = np.arange(width) * n_columns // width
    labels = np.add.outer(cell_row * n_columns, cell_column, dtype=np.int32)
    centers = np.zeros((n_rows * n_columns, 5 + (0 if extra is None else len(extra))), np.float32)
    area = height * width / len(centers)
    scale = np.float32(_COMPACTNESS / math.sqrt(area))
    # Every other row is enough to place the centers; only the last pass needs them all.
    stride = 2 if height >= 4 * n_rows else 1
    for remaining in reversed(range(_ITERATIONS)):
        _move_centers(lab, extra, labels, centers, scale, stride)
        _assign(
            lab, extra, labels, centers, scale, stride if remaining else 1, cell_row, cell_column
        )
    return connect(labels, np.hstack([centers[:, :3], centers[:, 5:]]), int(area / 4))


@kernel
def _move_centers(
    lab: Floats, extra: Floats | None, labels: Ints, centers: Floats, scale: np.float32, stride: int
) -> None:
    sums, counts = np.zeros(centers.shape), np.zeros(len(centers))
    for y in range(0, labels.shape[0], stride):
        for x in range(labels.shape[1]):
            label = np.uint32(labels[y, x])
            sums[label, 0] += lab[0, y, x]
            sums[label, 1] += lab[1, y, x]
            sums[label, 2] += lab[2, y, x]
            sums[label, 3] += y * scale
            sums[label, 4] += x * scale
            counts[label] += 1
            if extra is not None:
                for k in range(len(extra)):
                    sums[label, 5 + k] += extra[k, y, x]
    for center in range(len(centers)):
        if counts[center]:
            for k in range(centers.shape[1]):
                centers[center, k] = sums[center, k] / counts[center]


@kernel
def _assign(
    lab: Floats,
    extra: Floats | None,
    labels: Ints,
    centers: Floats,
    scale: np.float32,
    stride: int,
    cell_row: Ints,
    cell_column: Ints,
) -> None:
    """Give each pixel the nearest of the 3 x 3 centers that started around it."""
    height, width = labels.shape
    n_rows, n_columns = cell_row[-1] + 1, cell_column[-1] + 1
    # For SIMD, `spread` repeats the centers for each x: by row of centers (the last three), by
    # column (left, own, right) and by channel.
    spread, ids = np.empty((3, 3, 5, width), np.float32), np.empty((3, 3, width), np.int32)
    least = np.empty(width, np.float32)
    n_spread = 0
    for y in range(0, height, stride):
        while n_spread < min(cell_row[y] + 2, n_rows):
            slot = np.uint32(n_spread % 3)
            for shift in range(3):
                for x in range(width):
                    column = min(max(cell_column[x] + shift - 1, 0), n_columns - 1)
                    center = ids[slot, shift, x] = np.uint32(n_spread * n_columns + column)
                    for channel in range(4):
                        spread[slot, shift, channel, x] = centers[center, channel]
                    spread[slot, shift, 4, x] = centers[center, 4] - np.float32(x) * scale
            n_spread += 1
        for x in range(width):
            least[x] = np.inf
        down = np.float32(y) * scale
        for row in range(max(cell_row[y] - 1, 0), min(cell_row[y] + 2, n_rows)):
            slot = np.uint32(row % 3)
            for shift in range(3):
                for x in range(width):
                    d0 = lab[0, y, x] - spread[slot, shift, 0, x]
                    d1 = lab[1, y, x] - spread[slot, shift, 1, x]
                    d2 = lab[2, y, x] - spread[slot, shift, 2, x]
                    dy, dx = down - spread[slot, shift, 3, x], spread[slot, shift, 4, x]
                    distance = d0 * d0 + d1 * d1 + d2 * d2 + dy * dy + dx * dx
                    if extra is not None:  # decided when it is compiled
                        for k in range(len(extra)):
                            distance += (extra[k, y, x] - centers[ids[slot, shift, x], 5 + k]) ** 2
                    best, label, offered = least[x], labels[y, x], ids[slot, shift, x]
                    labels[y, x] = offered if distance < best else label
                    least[x] = distance if distance < best else best


@kernel
def connect(labels: Ints, colors: Floats, min_size: int) -> Ints:
    """Number the 4-connected pieces of the clusters, in place.

    A piece below `min_size` pixels joins the neighbor whose cluster has the closest color.
    The work is done on runs of equal labels, of which there are far fewer than pixels.
    """
    height, width = labels.shape
    flat = labels.reshape(-1)
    start, first_run = np.empty(len(flat) + 1, np.int64), np.empty(height + 1, np.int64)
    n_runs = 0
    for y in range(height):
        first_run[y], start[n_runs] = n_runs, y * width
        n_runs += 1
        for pixel in range(y * width + 1, (y + 1) * width):
            start[n_runs] = pixel
            n_runs += flat[pixel] != flat[pixel - 1]
    first_run[height], start[n_runs] = n_runs, len(flat)

    link = np.arange(n_runs)
    contacts = np.empty((3 * n_runs, 2), np.int32)
    n_contacts = 0
    for y in range(height):
        for run in range(first_run[y] + 1, first_run[y + 1]):
            contacts[n_contacts, 0], contacts[n_contacts, 1] = run - 1, run
            n_contacts += 1
        upper, lower = first_run[max(y - 1, 0)], first_run[y]
        while upper < first_run[y]:
            if flat[start[upper]] == flat[start[lower]]:
                join(link, upper, lower)
            else:
                contacts[n_contacts, 0], contacts[n_contacts, 1] = upper, lower
                n_contacts += 1
            lead = start[upper + 1] + width - start[lower + 1]
            upper += lead <= 0
            lower += lead >= 0

    size = np.zeros(n_runs, np.int64)
    for run in range(n_runs):
        link[run] = link[link[run]]  # links point to earlier runs, so this is the root
        size[link[run]] += start[run + 1] - start[run]
    host, least = np.full(n_runs, -1), np.full(n_runs, np.inf)
    for contact in range(n_contacts):
        for side in range(2):
            piece, other = link[contacts[contact, side]], link[contacts[contact, 1 - side]]
            if size[piece] < min_size:
                gap = _SMALL_NEIGHBOR_PENALTY if size[other] < min_size else 0.0
                for k in range(colors.shape[1]):
                    gap += (colors[flat[start[piece]], k] - colors[flat[start[other]], k]) ** 2
                if gap < least[piece]:
                    host[piece], least[piece] = other, gap
    for piece in range(n_runs):
        if host[piece] >= 0:
            join(link, piece, host[piece])

    number_sets(link)
    for run in range(n_runs):
        for pixel in range(start[run], start[run + 1]):
            flat[pixel] = link[run]
    return labels
