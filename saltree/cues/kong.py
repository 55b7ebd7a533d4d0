"""Three of the four cues of Kong et al. 2015, section 2.2. The fourth is `Objectness`."""

from dataclasses import dataclass

import numpy as np

from saltree._internal.options import check_count, check_number
from saltree._internal.types import Floats
from saltree.cues.base import Cue
from saltree.cues.clustering import mixture_posteriors
from saltree.cues.contrast import GlobalContrast
from saltree.cues.distances import DistanceLike
from saltree.graph import Regions


@dataclass(frozen=True)
class ColorContrast(GlobalContrast):
    """Global contrast of mean colors, with the Gaussian spatial weight exp(-r^2 / sigma2)."""

    distance: DistanceLike = "mean"
    sigma2: float = 0.4
    power: float = 2.0


@dataclass(frozen=True)
class ColorDistribution(Cue):
    """How narrowly a region's color is spread across the image, in 0-1.

    A Gaussian mixture is fitted to the colors of a level's regions, or of a merge tree's leaves.
    Each component's horizontal variance, weighted by posterior and area, is scaled to 0-1. A region
    scores the sum over components of its posterior times one minus that variance. Reads ``lab``,
    ``area`` and ``centroid``, and ``bbox`` for the spread within a region.
    """

    n_components: int = 5

    def __post_init__(self) -> None:
        check_count("n_components", self.n_components)

    def compute(self, regions: Regions) -> Floats:
        lab, x = regions["lab"], regions.position[:, 1]
        box = regions["bbox"]
        within = ((box[:, 3] - box[:, 1]) / regions.picture.grid.shape[1]) ** 2 / 12
        scores = np.zeros(len(regions))
        for members, served in regions.partitions():
            colors = lab[members]
            queries = colors if served is members else lab[served]
            own, posteriors = mixture_posteriors(colors, queries, self.n_components)
            mass = own * regions["area"][members, None] + 1e-12
            mass /= mass.sum(axis=0)
            offsets = x[members, None] - x[members] @ mass
            variance = (mass * (offsets**2 + within[members, None])).sum(axis=0)
            if np.ptp(variance) > 0:
                scores[served] = posteriors @ ((variance.max() - variance) / np.ptp(variance))
        return scores


@dataclass(frozen=True)
class CenterBoundaryPrior(Cue):
    """exp(-r^2 / sigma2) times the geometric mean of a region's color distance to the four sides.

    Here r is the distance of its centroid from the image center. Its distance to a side is the
    mean over the regions of its level, or a merge tree's leaves, that touch that side. Reads
    ``lab``, ``centroid`` and ``bbox``.
    """

    sigma2: float = 0.25

    def __post_init__(self) -> None:
        check_number("sigma2", self.sigma2)

    def compute(self, regions: Regions) -> Floats:
        from scipy.spatial.distance import cdist

        lab, box = regions["lab"], regions["bbox"]
        touches = box == box[-1]  # the root's box is the image, or a subtree's frame
        product = np.ones(len(regions))
        for members, served in regions.partitions():
            for side in touches[members].T:
                if side.any():
                    product[served] *= cdist(lab[served], lab[members[side]]).mean(axis=1)
        central = np.exp(-np.square(regions.position - 0.5).sum(axis=1) / self.sigma2)
        scores: Floats = central * product**0.25
        return scores
