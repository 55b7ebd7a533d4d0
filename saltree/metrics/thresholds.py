"""All 256 thresholds of a map at once, from a histogram on each side of the mask."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from saltree._internal.jit import kernel
from saltree._internal.types import Array, Bools, Floats, Ints
from saltree.image import to_bytes
from saltree.metrics.confusion import Confusion, ratio

LEVELS = 256


class Curves(NamedTuple):
    """Scores by threshold. Entry t selects the pixels with ``floor(255 * saliency) >= t``.

    Attributes
    ----------
    precision, recall : (256,) float array
        Zero where nothing is selected, or where there is nothing to find.
    f_measure : (256,) float array
        F with beta squared 0.3.
    e_measure : (256,) float array
        Enhanced alignment.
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
    dark_area = np.cumsum(histogram, dtype=np.float64)
    dark_sum = np.cumsum(histogram * np.arange(LEVELS), dtype=np.float64)
    bright_area, bright_sum = dark_area[-1] - dark_area, dark_sum[-1] - dark_sum
    gap = ratio(bright_sum, bright_area) - ratio(dark_sum, dark_area)
    between_variance = dark_area * bright_area * gap**2
    return int(between_variance.argmax()) + 1 if between_variance.any() else None


def binarize(saliency: Array) -> Bools:
    """Return the pixels of a map in Otsu's bright class.

    The map holds uint8, or floats in 0-1. One that is constant, or nowhere above half of that
    range, has no object: Otsu's method would split even the faintest noise.
    """
    levels = saliency if saliency.dtype == np.uint8 else to_bytes(saliency)
    threshold = otsu_threshold(np.array(Image.fromarray(levels).histogram()))
    if threshold is None or levels.max() <= LEVELS // 2:
        return np.zeros(levels.shape, bool)
    return levels >= threshold
