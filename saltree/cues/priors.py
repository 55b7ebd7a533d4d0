"""Cues about where a region lies."""

from dataclasses import dataclass

import numpy as np

from saltree._options import check_number
from saltree._types import Floats
from saltree.cues.base import Cue
from saltree.graph import Regions


@dataclass(frozen=True)
class BoundaryPrior(Cue):
    """exp(-f / sigma2), where f is the share of a region's outline on the image border.

    Vilaplana's equation 5. Reads ``border`` and ``perimeter``.
    """

    sigma2: float = 0.5

    def __post_init__(self) -> None:
        check_number("sigma2", self.sigma2)

    def compute(self, regions: Regions) -> Floats:
        return np.exp(-regions["border"] / regions["perimeter"] / self.sigma2)


@dataclass(frozen=True)
class CenterPrior(Cue):
    """exp(-d^2 / sigma2), where d is the mean distance of a region's pixels to the image center.

    The image spans 0-1 on both axes. This is w_c of Vilaplana's equation 13. Reads the labels.
    """

    sigma2: float = 1 / 9

    def __post_init__(self) -> None:
        check_number("sigma2", self.sigma2)

    def compute(self, regions: Regions) -> Floats:
        height, width = regions.picture.grid.working_shape
        y, x = ((np.arange(size) + 0.5) / size - 0.5 for size in (height, width))
        squared = np.add.outer(y**2, x**2)
        distance = regions.pool(np.sqrt(squared, out=squared))
        return np.exp(distance * distance / -self.sigma2)
