"""Oriented gradients: how much the histograms of the two halves of a disc differ."""

from functools import cache

import numpy as np

from saltree._internal.jit import kernel
from saltree._internal.types import Bytes, Floats, Ints
from saltree.builders.ucm.filters import BLOCK, N_ORIENTATIONS, mirror, rotated_window

# What one pixel adds to a histogram. Twice a disc of radius 6 then still fits in 16 bits.
FULL_VOTE = 128


def half_disc_gradients(votes: Bytes, radius: int) -> Floats:
    """Return the chi-squared distance, in 0-1, for each orientation and pixel.

    `votes` is bins x h x w. A pixel on the diameter counts half on each side.
    """
    _, height, width = votes.shape
    padded = mirror(votes, radius)
    stride = padded.shape[2]
    rows, columns, wedges, shares = _wedge_pixels(radius)
    distances = np.zeros((N_ORIENTATIONS, height, stride), np.float32)
    _chi_squared(
        padded.reshape(len(votes), -1),
        radius * stride + radius,
        rows * stride + columns,
        wedges,
        shares,
        distances.reshape(N_ORIENTATIONS, -1),
    )
    return distances[..., :width]


@cache
def _wedge_pixels(radius: int) -> tuple[Ints, Ints, Ints, Ints]:
    """List the pixels between each diameter and the next, in one half of the disc.

    Each has a share of 2, or of 1 in both wedges if it lies on a diameter.
    """
    along, across = rotated_window(radius)
    side = np.sign(across.round(9)).astype(np.int16)
    turned = np.concatenate([side[1:], -side[:1]])
    shares = (turned - side) * (np.hypot(along, across).round(9) <= radius)
    wedges, rows, columns = np.nonzero(shares > 0)
    return rows - radius, columns - radius, wedges.copy(), shares[shares > 0]


@kernel
def _chi_squared(
    votes: Bytes, center: int, offsets: Ints, wedges: Ints, shares: Ints, distances: Floats
) -> None:
    """Sum (g - h)^2 / (g + h) over the bins.

    g + h is the whole disc at every orientation, and turning the diameter changes g - h by one
    wedge and its opposite. So all orientations together read each pixel of the disc about once.
    """
    n_pixels = votes.shape[1] - 2 * center
    scale = np.float32(1 / (2 * FULL_VOTE * shares.sum()))
    excess = np.empty((N_ORIENTATIONS, BLOCK), np.int16)  # of each wedge over its opposite
    disc, difference = np.empty(BLOCK, np.int16), np.empty(BLOCK, np.int16)
    inverse = np.empty(BLOCK, np.float32)
    for start in range(0, n_pixels, BLOCK):
        size = min(BLOCK, n_pixels - start)
        for plane in votes:
            excess.fill(0)
            disc.fill(0)
            difference.fill(0)
            for k in range(len(offsets)):
                ahead = plane[start + center + offsets[k] :]
                behind = plane[start + center - offsets[k] :]
                wedge, share = excess[wedges[k]], shares[k]
                for i in range(size):
                    wedge[i] += share * (np.int16(ahead[i]) - np.int16(behind[i]))
                    disc[i] += share * (np.int16(ahead[i]) + np.int16(behind[i]))
            for i in range(size):
                inverse[i] = scale / max(np.float32(disc[i]), np.float32(1))
            for wedge in excess:
                for i in range(size):
                    difference[i] += wedge[i]
            for orientation in range(N_ORIENTATIONS):
                wedge, total = excess[orientation], distances[orientation, start:]
                for i in range(size):
                    gap = np.float32(difference[i])
                    total[i] += gap * gap * inverse[i]
                    difference[i] -= 2 * wedge[i]
