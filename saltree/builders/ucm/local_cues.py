"""The local cues: gradients of brightness, color and texture at three scales."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from saltree._internal.types import Bytes, Floats
from saltree.builders.ucm.filters import (
    N_ORIENTATIONS,
    add_doubled,
    correlate,
    halve,
    rotated_window,
)
from saltree.builders.ucm.half_discs import FULL_VOTE, half_disc_gradients
from saltree.builders.ucm.textons import N_TEXTONS, textons

# Of the smallest disc. Each further scale doubles it, on a lattice twice as coarse.
RADII = {"brightness": 3, "red_green": 5, "yellow_blue": 5, "texture": 5}
N_SCALES = 3
_BIN_WIDTHS = (16.0, 7.0, 7.0)  # in units of L, a and b
_RIDGE_ALONG, _RIDGE_ACROSS = 1.5, 4.0

# For each scale, an array of cues x orientations x rows x columns.
Gradients = list[Floats]


def local_gradients(lab: Floats) -> Gradients:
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


def weighted_sum(gradients: Gradients, weights: Floats) -> Floats:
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
