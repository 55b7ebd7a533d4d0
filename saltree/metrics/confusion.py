"""Scores of a binary map, which depend only on four pixel counts."""

import math
from typing import NamedTuple, Self

import numpy as np

from saltree._internal.types import Array, Bools, Floats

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
