"""A map at a threshold: the scores of four pixel counts, all 256 at once, and Otsu's choice."""

from __future__ import annotations

import math
from typing import NamedTuple, Self

import numpy as np

from saltree._internal.types import Array, Bools, Floats, Ints
from saltree.image.masks import MaskLike, read_map_or_mask
from saltree.image.masks.rules import CUT
from saltree.image.samples import Tones

LEVELS = 256
BETA_SQUARED = 0.3
# Published S and E add this to denominators, which lowers the score of a very small object.
EPSILON = math.ulp(1.0)


class Confusion(NamedTuple):
    """The pixel counts of one binary map, or arrays of them with an entry per threshold."""

    hits: Array | int
    false_alarms: Array | int
    object_area: int
    area: int

    @classmethod
    def compare(cls, selected: Bools, mask: Bools) -> Self:
        """Count the pixels of one binary map against its mask."""
        hits = int(np.count_nonzero(selected & mask))
        false_alarms = int(np.count_nonzero(selected)) - hits
        return cls(hits, false_alarms, int(np.count_nonzero(mask)), mask.size)

    def precision(self) -> Floats:
        """Return the share of the selection that is object."""
        return ratio(self.hits, self.hits + self.false_alarms)

    def recall(self) -> Floats:
        """Return the share of the object that is selected."""
        return ratio(self.hits, self.object_area)

    def f_measure(self) -> Floats:
        """Return F with the field's usual stress on precision."""
        return f_measure(self.precision(), self.recall())

    def iou(self) -> Floats:
        """Return the intersection of selection and object over their union."""
        return ratio(self.hits, self.object_area + self.false_alarms)

    def e_measure(self) -> Floats:
        """Return the enhanced alignment of Fan et al. (2018)."""
        misses = self.object_area - self.hits
        rejections = self.area - self.object_area - self.false_alarms
        # Published scores divide by one pixel too few, so a perfect map scores just above 1.
        divisor = max(self.area - 1, 1)
        if self.object_area in (0, self.area):
            return ratio(self.hits + rejections, divisor)
        map_mean = (self.hits + self.false_alarms) / self.area
        mask_mean = self.object_area / self.area
        return ratio(
            self.hits * _enhanced_alignment(1 - map_mean, 1 - mask_mean)
            + self.false_alarms * _enhanced_alignment(1 - map_mean, -mask_mean)
            + misses * _enhanced_alignment(-map_mean, 1 - mask_mean)
            + rejections * _enhanced_alignment(-map_mean, -mask_mean),
            divisor,
        )


def f_measure(
    precision: Array | float, recall: Array | float, *, beta_squared: float = BETA_SQUARED
) -> Floats:
    """Return the weighted harmonic mean of precision and recall."""
    return ratio((1 + beta_squared) * precision * recall, beta_squared * precision + recall)


def ratio(part: Array | float, whole: Array | float) -> Floats:
    """Divide, taking 0 / 0 as 0."""
    return np.asarray(part / np.where(whole == 0, 1, whole))


def _enhanced_alignment(map_bias: Array | float, mask_bias: float) -> Array | float:
    alignment = 2 * map_bias * mask_bias / (map_bias**2 + mask_bias**2 + EPSILON)
    return (1 + alignment) ** 2 / 4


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


def level_histograms(saliency: Floats, mask: Bools) -> Ints:
    """Count the 8-bit tones of a map in 0-1: the background in row 0, the object in row 1."""
    bins = (saliency * (LEVELS - 1)).astype(np.int16) + mask * np.int16(LEVELS)
    return np.bincount(bins.ravel(), minlength=2 * LEVELS).reshape(2, LEVELS)


def threshold_curves(histograms: Ints) -> Curves:
    """Score the binary map that each threshold gives."""
    false_alarms, hits = np.cumsum(histograms[:, ::-1], axis=1)[:, ::-1]
    counts = Confusion(hits, false_alarms, int(hits[0]), int(histograms.sum()))
    return Curves(counts.precision(), counts.recall(), counts.f_measure(), counts.e_measure())


def otsu_threshold(histogram: Ints) -> int | None:
    """Return the level at which Otsu's bright class starts, or None if there is one level."""
    # scikit-image's would import scipy.ndimage, which takes a quarter of a run on one picture.
    levels = np.flatnonzero(histogram)
    if len(levels) < 2:
        return None
    shares = histogram[levels] / histogram.sum()
    dark, moment = shares.cumsum()[:-1], (shares * (levels - shares @ levels)).cumsum()[:-1]
    return int(levels[np.argmax(moment**2 / (dark * (1 - dark)))]) + 1


def binarize(saliency: MaskLike) -> Bools:
    """Return the pixels of a map in Otsu's bright class.

    A map that is constant, or nowhere above half of its range, has no object: Otsu's method would
    split even the faintest noise.

    Parameters
    ----------
    saliency : array, path or PIL image
        The map, of whole numbers or floats in 0-1. A mask of object and background stays as it is.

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


def bright_class(tones: Tones) -> Bools:
    """Like `binarize`, for what is known to be a map in 8 bits."""
    threshold = otsu_threshold(tones.counts)
    if threshold is None or not tones.counts[CUT + 1 :].any():
        return np.zeros(tones.pixels.shape, bool)
    return tones.pixels >= threshold
