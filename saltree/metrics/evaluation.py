"""The scores of a data set of saliency maps."""

from __future__ import annotations

from dataclasses import fields
from typing import Any

import numpy as np

from saltree._internal.types import Floats
from saltree.errors import SaltreeError
from saltree.image import ImageLike
from saltree.image.masks import MaskLike
from saltree.metrics.map_scores import MapScores, score_map
from saltree.metrics.thresholds import LEVELS, Curves, f_measure

LOWER_IS_BETTER = ("mae",)
#: Each score's key, and its name in tables.
TITLES = {
    "max_f": "max F",
    "max_f_of_mean_pr": "max F of mean PR",
    "otsu_f1_of_mean_pr": "Otsu F1",
    "twice_mean_f": "F at 2x mean",
    "weighted_f": "weighted F",
    "mae": "MAE",
    "s_measure": "S",
    "max_e": "max E",
    "mean_e": "mean E",
    "iou_at_half": "IoU at 0.5",
    "boundary_iou": "boundary IoU",
    "segment_precision": "segment precision",
    "segment_recall": "segment recall",
    "segment_f_of_mean_pr": "segment F",
}

# A row holds a map's curves, then these scores, then perhaps the two by mean-shift segments.
_SCALARS = [field.name for field in fields(MapScores) if field.name != "curves"]
_BY_SEGMENTS = ["segment_precision", "segment_recall"]
_CURVES_END = len(Curves._fields) * LEVELS


def as_row(scores: MapScores) -> Floats:
    """Return all scores of a map as one vector, whose mean over maps `summarize` takes."""
    return np.concatenate([*scores.curves, [getattr(scores, name) for name in _SCALARS]])


def _curves(means: Floats) -> Curves:
    return Curves(*np.split(means[..., :_CURVES_END], len(Curves._fields), axis=-1))


def summarize(means: Floats) -> dict[str, Floats]:
    """Return the scores of a mean of rows, or of each of several, in the order of `TITLES`."""
    curves = _curves(means)
    scores = dict(zip([*_SCALARS, *_BY_SEGMENTS], means[..., _CURVES_END:].T, strict=False))
    scores |= {
        "max_f": curves.f_measure.max(axis=-1),
        "max_f_of_mean_pr": f_measure(curves.precision, curves.recall).max(axis=-1),
        "otsu_f1_of_mean_pr": f_measure(
            scores["otsu_precision"], scores["otsu_recall"], beta_squared=1
        ),
        "max_e": curves.e_measure.max(axis=-1),
        "mean_e": curves.e_measure.mean(axis=-1),
    }
    if _BY_SEGMENTS[0] in scores:
        scores["segment_f_of_mean_pr"] = f_measure(*(scores[key] for key in _BY_SEGMENTS))
    return {key: scores[key] for key in TITLES if key in scores}


class Evaluation:
    """Scores over a data set, gathered one map at a time in constant memory.

    Every image counts the same, whatever its size. ``len()`` gives the number added.

    Examples
    --------
    >>> evaluation = Evaluation()
    >>> evaluation.add(np.eye(4), np.eye(4, dtype=bool))
    >>> evaluation.summary()["max_f"]
    1.0
    """

    def __init__(self) -> None:
        self._count = 0
        self._sums = np.zeros(_CURVES_END + len(_SCALARS))

    def __len__(self) -> int:
        return self._count

    def add(self, saliency: ImageLike, mask: MaskLike, **options: Any) -> None:
        """Score a map, and count it in.

        Parameters
        ----------
        saliency, mask : path, PIL image or array
            As in `score_map`.
        **options
            Those of `score_map`, such as ``rescale``.

        Raises
        ------
        ImageError
            If either cannot be read, the mask's meaning is in doubt, or the sizes differ.
        """
        self.add_scores(score_map(saliency, mask, **options))

    def add_scores(self, scores: MapScores) -> None:
        """Count in a map that `score_map` has scored, such as in a worker.

        Parameters
        ----------
        scores : MapScores
            The result of `score_map`.
        """
        self._sums += as_row(scores)
        self._count += 1

    def curves(self) -> Curves:
        """Return the mean precision, recall, F and E at each threshold, from 0 up to 255.

        Returns
        -------
        Curves
            Four arrays of 256 means over the maps.

        Raises
        ------
        SaltreeError
            If no map has been added.
        """
        return _curves(self._means())

    def summary(self) -> dict[str, float]:
        """Return the scores of the data set, under the keys of `TITLES` and in their order.

        A key that ends in ``of_mean_pr`` averages precision and recall over the images and then
        takes F. The others average each image's own score. A ``max`` is over the 256 thresholds,
        with one threshold for all images.

        Returns
        -------
        dict of str to float
            Each score by its key.

        Raises
        ------
        SaltreeError
            If no map has been added.
        """
        return {key: float(value) for key, value in summarize(self._means()).items()}

    def _means(self) -> Floats:
        if not self._count:
            raise SaltreeError("there is nothing to score: no map has been added")
        return self._sums / self._count


def evaluation_of(rows: Floats) -> Evaluation:
    """Gather maps that are already scored, each as a row."""
    evaluation = Evaluation()
    evaluation._count, evaluation._sums = len(rows), rows.sum(axis=0)[: len(evaluation._sums)]
    return evaluation
