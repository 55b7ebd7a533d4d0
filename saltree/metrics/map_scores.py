"""Every score of one saliency map."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from saltree._internal.options import check_flag
from saltree._internal.types import Array, Floats
from saltree.errors import ImageError
from saltree.graph.arrays.statistics import resized
from saltree.image import ImageLike
from saltree.image.decode.sources import named
from saltree.image.masks import Mask, MaskLike, MaskValues
from saltree.image.masks.maps import read_map
from saltree.metrics.boundary_iou import boundary_iou
from saltree.metrics.s_measure import s_measure
from saltree.metrics.thresholds import (
    Confusion,
    Curves,
    level_histograms,
    otsu_threshold,
    threshold_curves,
)
from saltree.metrics.weighted_f import weighted_f


@dataclass(frozen=True, eq=False)
class MapScores:
    """The scores of one map. It is small and picklable, so a worker can return it.

    Parameters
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
    boundary_iou : float
        The same, of the bands of map and mask that lie within 2% of the image's diagonal of their
        own outlines (Cheng et al. 2021). It is 0 if either is empty.

    Examples
    --------
    >>> scores = score_map(np.eye(4), np.eye(4, dtype=bool))
    >>> scores.mae, scores.iou_at_half
    (0.0, 1.0)
    """

    curves: Curves
    otsu_precision: float
    otsu_recall: float
    twice_mean_f: float
    weighted_f: float
    mae: float
    s_measure: float
    iou_at_half: float
    boundary_iou: float


def score_map(
    saliency: ImageLike,
    mask: MaskLike,
    *,
    rescale: bool = True,
    resize: bool = False,
    object_values: MaskValues = None,
    ignore_values: MaskValues = None,
) -> MapScores:
    """Score a saliency map against its mask, in time linear in the pixels.

    Parameters
    ----------
    saliency : path, PIL image or array
        The map, in gray. It is never changed.
    mask : path, PIL image, array or Mask
        The true mask, of any kind that `Mask.read` takes.
    rescale : bool
        Stretch the map so that its minimum is 0 and its maximum 1 before scoring, as PySODMetrics
        and published tables do. A constant map keeps its value.
    resize : bool
        Resize a map of another size to that of its mask, bilinearly.
    object_values, ignore_values : int, iterable of int or str, optional
        The mask's values for the object, and for pixels that count in no score.

    Returns
    -------
    MapScores
        The curves over all thresholds, and each single score.

    Raises
    ------
    ImageError
        If either cannot be read, the mask's meaning is in doubt, or the sizes differ.

    Notes
    -----
    With precision P and recall R, ``F = (1 + b) P R / (b P + R)``, where b is beta squared.

    Where a threshold selects nothing, precision, F and both IoUs are 0. For a mask without an
    object, recall, every F and both IoUs are 0, S is 1 minus the map's mean, and E is the share of
    the pixels that are not selected. For a mask that is all object, S is the map's mean, and E is
    the share that is selected.

    For Boundary IoU, a band is what d erosions by a 3 x 3 square remove, where d is 2% of the
    diagonal, rounded, and at least 1. The frame of the image counts as outline.

    Pixels that the mask ignores are in no sum, mean, extreme or threshold, and a mask that ignores
    all is refused. Weighted F still measures distances across them. Boundary IoU takes the diagonal
    of the box around the pixels that count. To find outlines, it takes an ignored pixel for object
    if the shorter of its runs of ignored pixels, in its row and its column, has object at both
    ends. If the runs are equally long, both must.

    References
    ----------
    Achanta et al. (2009), Frequency-tuned salient region detection.

    Margolin et al. (2014), How to evaluate foreground maps.

    Fan et al. (2017), Structure-measure: a new way to evaluate foreground maps.

    Fan et al. (2018), Enhanced-alignment measure for binary foreground map evaluation.

    Cheng et al. (2021), Boundary IoU: improving object-centric image segmentation evaluation.

    Examples
    --------
    >>> score_map(np.array([[0.0, 0.5]]), np.array([[0, 1]]), rescale=False).mae
    0.25
    """
    truth = Mask.read(mask, object_values=object_values, ignore_values=ignore_values)
    return score_pair(map_for(truth, saliency, mask, rescale=rescale, resize=resize), truth)


def map_for(
    truth: Mask, saliency: ImageLike, mask: object, *, rescale: bool, resize: bool
) -> Floats:
    """Return a new C-ordered map in 0-1 of a mask's size, which is 0 where that ignores pixels.

    Messages name `mask`, from which `truth` was read.
    """
    check_flag("rescale", rescale)
    check_flag("resize", resize)
    values, shape = read_map(saliency), truth.objects.shape
    if truth.counted is not None and not truth.counted.any():
        raise ImageError(f"the mask{named(mask)} ignores every pixel, so there is nothing to score")
    if values.shape != shape:
        if not resize:
            raise ImageError(
                f"the map{named(saliency)} is {values.shape[1]} x {values.shape[0]} pixels, but "
                f"the mask{named(mask)} is {shape[1]} x {shape[0]}; resize=True resizes the map"
            )
        values = np.ascontiguousarray(resized(values, shape), np.float64).clip(0, 1)
    if rescale:
        counted = counted_pixels(values, truth)
        low, high = counted.min(), counted.max()
        if low < high:
            values -= low
            values /= high - low
    if truth.counted is not None:
        values[~truth.counted] = 0
    return values


def counted_pixels(pixels: Array, mask: Mask) -> Array:
    """Return the pixels that count, as one row."""
    return pixels.reshape(1, -1) if mask.counted is None else pixels[mask.counted][None]


def score_pair(whole: Floats, truth: Mask) -> MapScores:
    """Score what `map_for` returns."""
    values, objects = counted_pixels(whole, truth), counted_pixels(truth.objects, truth)
    histograms = level_histograms(values, objects)
    curves = threshold_curves(histograms)
    otsu = otsu_threshold(histograms.sum(axis=0))
    twice_mean = min(2 * float(values.mean()), 1.0)
    return MapScores(
        curves=curves,
        otsu_precision=0.0 if otsu is None else float(curves.precision[otsu]),
        otsu_recall=0.0 if otsu is None else float(curves.recall[otsu]),
        twice_mean_f=float(Confusion.compare(values >= twice_mean, objects).f_measure()),
        weighted_f=weighted_f(whole, truth.objects),
        mae=float(np.abs(values - objects).mean()),
        s_measure=s_measure(whole, truth),
        iou_at_half=float(Confusion.compare(values > 0.5, objects).iou()),
        boundary_iou=boundary_iou(whole > 0.5, truth),
    )
