"""Every score of one saliency map."""

from dataclasses import dataclass

import numpy as np

from saltree.image import ImageLike
from saltree.metrics.confusion import Confusion
from saltree.metrics.map_input import read_pair
from saltree.metrics.s_measure import s_measure
from saltree.metrics.thresholds import Curves, level_histograms, otsu_threshold, threshold_curves
from saltree.metrics.weighted_f import weighted_f


@dataclass(frozen=True, eq=False)
class MapScores:
    """The scores of one map. It is small and picklable, so a worker can return it.

    Attributes
    ----------
    curves : Curves
        Precision, recall, F and E at each of the 256 thresholds.
    otsu_precision, otsu_recall : float
        Of the bright class of Otsu's split. Both are zero for a constant map.
    twice_mean_f : float
        F (beta squared 0.3) of the pixels that reach twice the map's mean, or 1 if that is less.
    weighted_f : float
        The weighted F1 of Margolin et al. (2014).
    mae : float
        The mean absolute difference between map and mask.
    s_measure : float
        The structure measure of Fan et al. (2017).
    iou_at_half : float
        Intersection over union of the pixels above 0.5.
    """

    curves: Curves
    otsu_precision: float
    otsu_recall: float
    twice_mean_f: float
    weighted_f: float
    mae: float
    s_measure: float
    iou_at_half: float


def score_map(saliency: ImageLike, mask: ImageLike, *, rescale: bool = True) -> MapScores:
    """Score a saliency map against its mask, in time linear in the pixels.

    Parameters
    ----------
    saliency : path, PIL image or array
        An array holds bool, uint8, uint16, or floats in 0-1. It is never changed.
    mask : path, PIL image or array
        The object is what lies above half of the mask's largest value (129 and up, of 255), so
        bool, 0/1 and 0/255 mean the same. An array may be of any integer type.
    rescale : bool
        Stretch the map so that its minimum is 0 and its maximum 1 before scoring, as PySODMetrics
        and published tables do. A constant map keeps its value.

    Returns
    -------
    MapScores

    Raises
    ------
    ImageError
        If either cannot be read, or their sizes differ.

    Examples
    --------
    >>> score_map(np.array([[0.0, 0.5]]), np.array([[0, 1]]), rescale=False).mae
    0.25
    """
    values, objects = read_pair(saliency, mask, rescale=rescale)
    histograms = level_histograms(values, objects)
    curves = threshold_curves(histograms)
    otsu = otsu_threshold(histograms.sum(axis=0))
    twice_mean = min(2 * float(values.mean()), 1.0)
    return MapScores(
        curves=curves,
        otsu_precision=0.0 if otsu is None else float(curves.precision[otsu]),
        otsu_recall=0.0 if otsu is None else float(curves.recall[otsu]),
        twice_mean_f=float(Confusion.compare(values >= twice_mean, objects).f_measure()),
        weighted_f=weighted_f(values, objects),
        mae=float(np.abs(values - objects).mean()),
        s_measure=s_measure(values, objects),
        iou_at_half=float(Confusion.compare(values > 0.5, objects).iou()),
    )
