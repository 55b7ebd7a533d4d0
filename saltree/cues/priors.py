"""Cues about where a region lies."""

from dataclasses import dataclass

import numpy as np

from saltree._internal.options import check_number
from saltree._internal.types import Floats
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
    """exp(-(d / radius)^power), where d is the RMS distance of a region's pixels to the center.

    This is w_c of Vilaplana's equation 13. The image spans 0-1 on both axes, so d is 0.41 for the
    whole of it. The defaults spare the middle, and suppress regions as spread out as that. Reads
    the labels.
    """

    radius: float = 0.36
    power: float = 8.0

    def __post_init__(self) -> None:
        check_number("radius", self.radius)
        check_number("power", self.power)

    def compute(self, regions: Regions) -> Floats:
        height, width = regions.picture.grid.working_shape
        y, x = ((np.arange(size) + 0.5) / size - 0.5 for size in (height, width))
        distance = np.sqrt(regions.pool(np.add.outer(y**2, x**2)))
        prior: Floats = np.exp(-((distance / self.radius) ** self.power))
        return prior
