"""Cues about where a region lies."""

from dataclasses import dataclass

import numpy as np

from saltree._internal.options import check_number
from saltree._internal.types import Floats
from saltree.cues.base import Cue
from saltree.graph import Regions


@dataclass(frozen=True)
class BoundaryPrior(Cue):
    """A weight in 0-1 that is low for regions on the image border.

    It is exp(-f / sigma2), where f is the share of a region's outline on the border. Reads
    ``border`` and ``perimeter``.

    Parameters
    ----------
    sigma2 : float
        The share at which the weight falls to 1/e.

    References
    ----------
    V. Vilaplana, "Saliency maps on image hierarchies", 2015, equation 5.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 10)
    >>> saltree.score(h, saltree.cues.BoundaryPrior()).shape
    (19,)
    """

    sigma2: float = 0.5

    def __post_init__(self) -> None:
        check_number("sigma2", self.sigma2)

    def compute(self, regions: Regions) -> Floats:
        return np.exp(-regions["border"] / regions["perimeter"] / self.sigma2)


@dataclass(frozen=True)
class CenterPrior(Cue):
    """A weight in 0-1 that is low for regions far from the image center.

    It is exp(-(d / radius)^power), where d is the RMS distance of a region's pixels to the center.
    The image spans 0-1 on both axes, so d is 0.41 for the whole of it. The defaults spare the
    middle, and suppress regions as spread out as that. Reads the labels.

    Parameters
    ----------
    radius : float
        The distance at which the weight falls to 1/e.
    power : float
        How steeply it falls there.

    References
    ----------
    V. Vilaplana, "Saliency maps on image hierarchies", 2015, w_c in equation 13.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 10)
    >>> saltree.score(h, saltree.cues.CenterPrior()).shape
    (19,)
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
