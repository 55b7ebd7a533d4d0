"""All 256 thresholds of a map at once, from a histogram on each side of the mask."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from PIL import Image

from saltree._internal.jit import kernel
from saltree._internal.types import Bools, Bytes, Floats, Ints
from saltree.image.masks import MaskLike, read_map_or_mask
from saltree.metrics.confusion import Confusion

LEVELS = 256


class Curves(NamedTuple):
    """Scores by threshold. Entry t selects the pixels with ``floor(255 * saliency) >= t``.

    Parameters
    ----------
    precision, recall : (256,) float array
        Zero where nothing is selected, or where there is nothing to find.
    f_measure : (256,) float array
        F with beta squared 0.3.
    e_measure : (256,) float array
        Enhanced alignment.

    Examples
    --------
    >>> from saltree.metrics import score_map
    >>> curves = score_map(np.array([[0.0, 1.0]]), np.array([[False, True]])).curves
    >>> curves.precision[[0, 255]].tolist()
    [0.5, 1.0]
    """

    precision: Floats
    recall: Floats
    f_measure: Floats
    e_measure: Floats


@kernel
def level_histograms(saliency: Floats, mask: Bools) -> Ints:
    """Count the 8-bit levels of a map in 0-1: the background in row 0, the object in row 1."""
    histograms = np.zeros((2, LEVELS), np.int64)
    for y in range(mask.shape[0]):
        for x in range(mask.shape[1]):
            histograms[int(mask[y, x]), int(saliency[y, x] * (LEVELS - 1))] += 1
    return histograms


def threshold_curves(histograms: Ints) -> Curves:
    """Score the binary map that each threshold gives."""
    false_alarms, hits = np.cumsum(histograms[:, ::-1], axis=1)[:, ::-1]
    counts = Confusion(hits, false_alarms, int(hits[0]), int(histograms.sum()))
    return Curves(counts.precision(), counts.recall(), counts.f_measure(), counts.e_measure())


def otsu_threshold(histogram: Ints) -> int | None:
    """Return the level at which Otsu's bright class starts, or None if there is one level."""
    from skimage.filters import threshold_otsu  # slow to import

    return int(threshold_otsu(hist=histogram)) + 1 if np.count_nonzero(histogram) > 1 else None


def binarize(saliency: MaskLike) -> Bools:
    """Return the pixels of a map in Otsu's bright class.

    A map that is constant, or nowhere above half of its range, has no object: Otsu's method would
    split even the faintest noise.

    Parameters
    ----------
    saliency : array, path or PIL image
        The map, of whole numbers or floats in 0-1. A mask comes back as it is.

    Returns
    -------
    H x W array of bool
        The bright one of the two classes of 8-bit levels with the most variance between them.

    Raises
    ------
    ImageError
        If it is neither a map nor a mask, as labels, colors and NaN are.

    References
    ----------
    Otsu (1979), A threshold selection method from gray-level histograms.

    Examples
    --------
    >>> binarize(np.array([[0.1, 0.2, 0.9]])).tolist()
    [[False, False, True]]
    """
    return bright_class(read_map_or_mask(saliency)[0])


def bright_class(levels: Bytes) -> Bools:
    """Like `binarize`, for what is known to be a map in 8 bits."""
    threshold = otsu_threshold(np.array(Image.fromarray(levels).histogram()))
    if threshold is None or levels.max() <= LEVELS // 2:
        return np.zeros(levels.shape, bool)
    return levels >= threshold
