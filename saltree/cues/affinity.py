"""A region distance as an edge weight."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from saltree._internal.options import check_number
from saltree._internal.types import Floats, Ints
from saltree.cues.distances import Distance, DistanceLike, as_distance
from saltree.graph import Regions


@dataclass(frozen=True)
class Affinity(Distance):
    """The value exp(-d^2 / sigma^2) of a region distance d, as the weight of an edge.

    Parameters
    ----------
    distance : {"sliced", "emd", "mean"}, Distance, or a function of two regions
        How different two regions are.
    sigma : float
        The distance at which the weight falls to 1/e. The builders' weights have the default.

    References
    ----------
    V. Vilaplana, "Saliency maps on image hierarchies", 2015, equation 12.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 10)
    >>> saltree.weigh(h, saltree.cues.Affinity("mean", sigma=20))
    """

    distance: DistanceLike = "sliced"
    sigma: float = 10.0

    def __post_init__(self) -> None:
        as_distance(self.distance)
        check_number("sigma", self.sigma)

    def compute(self, regions: Regions, i: Ints, j: Ints) -> Floats:
        return np.exp(-((as_distance(self.distance)(regions, i, j) / self.sigma) ** 2))
