"""The local cues of gPb: gradients of brightness, color and texture at three scales."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from saltree._internal.jit import kernel, summing_kernel
from saltree._internal.types import Bytes, Floats, Ints
from saltree.builders.ucm.filters import (
    BLOCK,
    N_ORIENTATIONS,
    add_doubled,
    correlate,
    halve,
    mirror,
    rotated_window,
)

# The radius of each cue's disc. Each further scale uses it on a lattice twice as coarse.
RADII = {"brightness": 3, "red_green": 5, "yellow_blue": 5, "texture": 5}
N_SCALES = 3
_BIN_WIDTHS = (16.0, 7.0, 7.0)  # in units of L, a and b
_RIDGE_ALONG, _RIDGE_ACROSS = 1.5, 4.0  # the half-axes of the window that smooths a gradient

# For each scale, an array of cues x orientations x rows x columns.
LocalCues = list[Floats]

# What one pixel adds to a histogram. Twice a disc of radius 6 then still fits in 16 bits.
FULL_VOTE = 128

N_TEXTONS = 24
_SIGMA_ALONG, _SIGMA_ACROSS = 1.0, 0.6  # of the textons' filters
_N_SAMPLES, _ROUNDS = 4096, 8  # of their k-means


def local_gradients(lab: Floats) -> LocalCues:
    """Measure each cue at each scale, from Lab planes."""
    shapes = [-(-np.array(lab.shape[1:]) // 2**scale) for scale in range(N_SCALES)]
    gradients = [np.empty((len(RADII), N_ORIENTATIONS, *shape), np.float32) for shape in shapes]
    for cue, (votes, radius) in enumerate(zip(_cue_votes(lab), RADII.values(), strict=True)):
        for cues in gradients:
            distances = half_disc_gradients(votes, radius)
            for target, plane, taps in zip(cues[cue], distances, _ridge_filters(), strict=True):
                target[:] = correlate(plane, taps[None])[0]
            votes = halve(votes)
    return gradients


def weighted_sum(gradients: LocalCues, weights: Floats) -> Floats:
    """Return orientations x h x w, for weights of scales x cues."""
    total: Floats = np.einsum("c,c...->...", weights[0].astype(np.float32), gradients[0])
    if weights[1:].any():
        add_doubled(total, weighted_sum(gradients[1:], weights[1:]))
    return total


def _cue_votes(lab: Floats) -> Iterator[Bytes]:
    for plane, bin_width in zip(lab, _BIN_WIDTHS, strict=True):
        yield _soft_votes(plane / bin_width)
    is_texton = textons(lab[0]) == np.arange(N_TEXTONS, dtype=np.int32)[:, None, None]
    yield is_texton.view(np.uint8) * np.uint8(FULL_VOTE)


def _soft_votes(positions: Floats) -> Bytes:
    """Share each pixel's vote among the three nearest bins, by a quadratic B-spline."""
    steps = 32  # in a bin
    index = np.rint(positions * steps).astype(np.intp)
    values = np.arange(index.min(), index.max() + 1) / steps
    bins = np.arange(round(values[0]) - 1, round(values[-1]) + 2)
    gap = np.abs(values - bins[:, None])
    share = np.where(gap < 0.5, 0.75 - gap**2, np.maximum(1.5 - gap, 0) ** 2 / 2)
    votes: Bytes = np.rint(FULL_VOTE * share).astype(np.uint8).take(index - index.min(), axis=1)
    return votes


@cache
def _ridge_filters() -> Floats:
    """Return Savitzky-Golay filters: the middle value of a parabola fitted across the contour."""
    along, across = rotated_window(int(max(_RIDGE_ACROSS, _RIDGE_ALONG)))
    inside = np.hypot(along / _RIDGE_ALONG, across / _RIDGE_ACROSS).round(9) <= 1
    filters = np.zeros(along.shape)
    for taps, window, distance in zip(filters, inside, across, strict=True):
        taps[window] = np.linalg.pinv(np.vander(distance[window], 3))[-1]
    return filters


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


def textons(lightness: Floats) -> Ints:
    """Give each pixel the number of its texton."""
    bank = _filter_bank()
    responses = correlate(lightness, bank).reshape(len(bank), -1)
    chosen = np.random.default_rng(0).integers(lightness.size, size=_N_SAMPLES)
    centers = _k_means(responses.take(chosen, axis=1))
    return _nearest(np.ascontiguousarray(responses), centers).reshape(lightness.shape)


@cache
def _filter_bank() -> Floats:
    """Return an odd and an even filter for each orientation, and a center-surround one."""
    along, across = rotated_window(round(2.5 * _SIGMA_ALONG))
    u, v = along / _SIGMA_ALONG, across / _SIGMA_ACROSS
    spread = np.hypot(along, across)[:1] / _SIGMA_ACROSS / np.sqrt(2)
    squared = np.concatenate([u**2 + v**2, u**2 + v**2, spread**2])
    envelope = np.exp(-squared / 2) * (squared < 9)
    profile = np.concatenate([v, v**2, spread**2])
    profile -= np.average(profile, (1, 2), envelope, keepdims=True)
    bank: Floats = envelope * profile
    bank /= np.abs(bank).sum(axis=(1, 2), keepdims=True)
    return bank


def _k_means(samples: Floats) -> Floats:
    # Not scikit-learn's, whose sums depend on its thread count and whose import takes a second.
    centers = samples[:, :N_TEXTONS].T.copy()
    for _ in range(_ROUNDS):
        cluster = _nearest(samples, centers)
        sizes = np.bincount(cluster, minlength=N_TEXTONS)[:, None]
        sums = np.column_stack([np.bincount(cluster, each, N_TEXTONS) for each in samples])
        np.divide(sums, sizes, out=centers, where=sizes > 0)
    return centers


@summing_kernel
def _nearest(points: Floats, centers: Floats) -> Ints:
    n_dimensions, n_points = points.shape
    nearest = np.zeros(n_points, np.int32)
    least, squared = np.empty(BLOCK, np.float32), np.empty(BLOCK, np.float32)
    for start in range(0, n_points, BLOCK):
        found = nearest[start : start + BLOCK]
        least.fill(np.inf)
        for center in range(len(centers)):
            squared.fill(0)
            for dimension in range(n_dimensions):
                values, mean = points[dimension, start:], centers[center, dimension]
                for i in range(len(found)):
                    squared[i] += (values[i] - mean) * (values[i] - mean)
            for i in range(len(found)):
                found[i] = center if squared[i] < least[i] else found[i]
                least[i] = min(least[i], squared[i])
    return nearest
