"""The scores of a data set of saliency maps."""

from dataclasses import fields

import numpy as np

from saltree.errors import SaltreeError
from saltree.image import ImageLike
from saltree.metrics.confusion import f_measure
from saltree.metrics.map_scores import MapScores, score_map
from saltree.metrics.thresholds import LEVELS, Curves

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
}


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
        self._curve_sums = np.zeros((len(Curves._fields), LEVELS))
        self._sums = {field.name: 0.0 for field in fields(MapScores) if field.name != "curves"}

    def __len__(self) -> int:
        return self._count

    def add(self, saliency: ImageLike, mask: ImageLike, *, rescale: bool = True) -> None:
        """Score a map and count it in. The arguments are those of `score_map`."""
        self.add_scores(score_map(saliency, mask, rescale=rescale))

    def add_scores(self, scores: MapScores) -> None:
        """Count in a map that `score_map` has scored, such as in a worker."""
        self._curve_sums += scores.curves
        for name in self._sums:
            self._sums[name] += getattr(scores, name)
        self._count += 1

    def curves(self) -> Curves:
        """Return the mean precision, recall, F and E at each threshold, from 0 up to 255.

        Raises
        ------
        SaltreeError
            If no map has been added.
        """
        if not self._count:
            raise SaltreeError("there is nothing to score: no map has been added")
        return Curves(*(self._curve_sums / self._count))

    def summary(self) -> dict[str, float]:
        """Return the scores of the data set, under the keys of `TITLES` and in their order.

        A key that ends in ``of_mean_pr`` averages precision and recall over the images and then
        takes F. The others average each image's own score. A ``max`` is over the 256 thresholds,
        with one threshold for all images.

        Raises
        ------
        SaltreeError
            If no map has been added.
        """
        curves = self.curves()
        means = {name: total / self._count for name, total in self._sums.items()}
        otsu_f1 = f_measure(means["otsu_precision"], means["otsu_recall"], beta_squared=1)
        scores = means | {
            "max_f": float(curves.f_measure.max()),
            "max_f_of_mean_pr": float(f_measure(curves.precision, curves.recall).max()),
            "otsu_f1_of_mean_pr": float(otsu_f1),
            "max_e": float(curves.e_measure.max()),
            "mean_e": float(curves.e_measure.mean()),
        }
        return {key: scores[key] for key in TITLES}
