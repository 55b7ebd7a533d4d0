"""A region distance as an edge weight."""

from dataclasses import dataclass

import numpy as np

from saltree._internal.options import check_number
from saltree._internal.types import Floats, Ints
from saltree.cues.distances import Distance, DistanceLike, as_distance
from saltree.graph import Regions
from saltree.graph.schema import SIGMA_COLOR


@dataclass(frozen=True)
class Affinity(Distance):
    """exp(-d^2 / sigma^2) of a region distance d: the weight in Vilaplana's equation 12.

    Parameters
    ----------
    distance : {"sliced", "emd", "mean"}, Distance, or a function of two regions
        How different two regions are.
    sigma : float
        The distance at which the weight falls to 1/e.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 10)
    >>> saltree.weigh(h, saltree.cues.Affinity("mean", sigma=20))
    """

    distance: DistanceLike = "sliced"
    sigma: float = SIGMA_COLOR

    def __post_init__(self) -> None:
        as_distance(self.distance)
        check_number("sigma", self.sigma)

    def compute(self, regions: Regions, i: Ints, j: Ints) -> Floats:
        return np.exp(-((as_distance(self.distance)(regions, i, j) / self.sigma) ** 2))
