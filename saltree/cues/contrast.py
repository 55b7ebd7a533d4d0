"""Cues about how a region differs from those around it (Vilaplana 2015)."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from saltree._internal.options import check_number
from saltree._internal.types import Array, Floats
from saltree.cues.base import Cue, CueLike, as_cue, scalar
from saltree.cues.distances import DistanceLike, as_distance, euclidean
from saltree.cues.priors import BoundaryPrior, CenterPrior
from saltree.graph import Regions


@dataclass(frozen=True)
class LocalContrast(Cue):
    """The distance to each neighbor, weighted by its share of the region's outline.

    Equations 1 and 2. Reads ``perimeter``, the adjacency edges and their ``boundary``.

    Parameters
    ----------
    distance : {"sliced", "emd", "mean"}, Distance, or a function of two regions
    """

    distance: DistanceLike = "sliced"

    def __post_init__(self) -> None:
        as_distance(self.distance)

    def compute(self, regions: Regions) -> Array:
        i, j, edges = regions.neighbor_pairs
        terms = edges["boundary"] * as_distance(self.distance)(regions, i, j)
        return np.bincount(i, terms, len(regions)) / regions["perimeter"]


@dataclass(frozen=True)
class GlobalContrast(Cue):
    """The distance to each peer, weighted by its share of the image and by exp(-r / sigma2).

    Here r is the distance between centroids, in an image that spans 0-1 on both axes. Equations
    3 and 4. Reads ``area`` and ``centroid``. Time is quadratic in the nodes, and memory linear.

    Parameters
    ----------
    distance : {"sliced", "emd", "mean"}, Distance, or a function of two regions
    sigma2 : float
    peer_weight : cue
        A further weight for each peer.
    power : float
        The spatial weight is exp(-r^power / sigma2).
    """

    distance: DistanceLike = "sliced"
    sigma2: float = 4.0
    peer_weight: CueLike = 1.0
    power: float = 1.0

    def __post_init__(self) -> None:
        as_distance(self.distance)
        check_number("sigma2", self.sigma2)
        check_number("power", self.power)

    def compute(self, regions: Regions) -> Floats:
        distance = as_distance(self.distance)
        height, width = regions.picture.grid.shape
        weight = regions["area"] / (height * width) * scalar(self.peer_weight, regions)
        contrast = np.zeros(len(regions))
        for i, j in regions.peer_pairs():
            nearness = np.exp(euclidean(regions.position, i, j) ** self.power / -self.sigma2)
            contrast += np.bincount(i, weight[j] * nearness * distance(regions, i, j), len(regions))
        return contrast


@dataclass(frozen=True)
class SOH(Cue):
    """The node score of saliency over the hierarchy, equation 13.

    It is ``boundary * center * GlobalContrast(distance, sigma2, peer_weight=boundary)``.
    Either prior can be any cue, or 1 to leave it out.
    """

    distance: DistanceLike = "sliced"
    sigma2: float = 4.0
    boundary: CueLike = field(default_factory=BoundaryPrior)
    center: CueLike = field(default_factory=CenterPrior)

    @cached_property
    def _formula(self) -> Cue:
        boundary = as_cue(self.boundary)
        return boundary * self.center * GlobalContrast(self.distance, self.sigma2, boundary)

    @property
    def factors(self) -> list[Cue]:
        return self._formula.factors

    def compute(self, regions: Regions) -> Floats:
        return self._formula(regions)
