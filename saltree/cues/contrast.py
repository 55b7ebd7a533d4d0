"""Cues about how a region differs from those around it (Vilaplana 2015)."""

from abc import abstractmethod
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from saltree._internal.options import check_choice, check_flag, check_number
from saltree._internal.types import Array, Floats
from saltree.cues.base import Cue, CueLike, as_cue, scalar
from saltree.cues.distances import DistanceLike, as_distance, euclidean
from saltree.cues.priors import BoundaryPrior, CenterPrior
from saltree.errors import LimitError, OptionError
from saltree.graph import Regions

#: Every pair of so many nodes takes minutes.
MAX_COMPARED_NODES = 100_000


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
        if len(regions) > MAX_COMPARED_NODES:
            raise LimitError(
                f"global contrast compares all pairs, and {len(regions):,} nodes are past its "
                f"limit of {MAX_COMPARED_NODES:,}; keep fewer regions"
            )
        distance = as_distance(self.distance)
        height, width = regions.picture.grid.shape
        weight = regions["area"] / (height * width) * scalar(self.peer_weight, regions)
        contrast = np.zeros(len(regions))
        for i, j in regions.peer_pairs():
            nearness = np.exp(euclidean(regions.position, i, j) ** self.power / -self.sigma2)
            contrast += np.bincount(i, weight[j] * nearness * distance(regions, i, j), len(regions))
        return contrast


class _Formula(Cue):
    """A product of other cues under a name of its own."""

    @property
    @abstractmethod
    def _formula(self) -> Cue: ...

    def __post_init__(self) -> None:
        self._formula  # noqa: B018 (its parts check the options)

    @property
    def factors(self) -> list[Cue]:
        return self._formula.factors

    def compute(self, regions: Regions) -> Floats:
        return self._formula(regions)


@dataclass(frozen=True)
class SOH(_Formula):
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


@dataclass(frozen=True)
class PartitionContrast(_Formula):
    """The node score of saliency on a hierarchy of partitions: a contrast times `BoundaryPrior`.

    Parameters
    ----------
    contrast : {"global", "local"}
        `GlobalContrast` or `LocalContrast`.
    boundary_prior : bool
        False leaves the prior out.
    distance : {"sliced", "emd", "mean"}, Distance, or a function of two regions
        How different two regions are.
    sigma2 : float, optional
        The reach of the global contrast, by default 0.4.

    References
    ----------
    V. Vilaplana, "Saliency maps on image hierarchies", 2015, section 4.1.2.

    Examples
    --------
    >>> from saltree.cues import PartitionContrast
    >>> [factor.name for factor in PartitionContrast("local").factors]
    ['local_contrast', 'boundary_prior']
    """

    contrast: str = "global"
    boundary_prior: bool = True
    distance: DistanceLike = "sliced"
    sigma2: float | None = None

    @cached_property
    def _formula(self) -> Cue:
        check_choice("contrast", self.contrast, ("global", "local"))
        check_flag("boundary_prior", self.boundary_prior)
        cue: Cue = LocalContrast(self.distance)
        if self.contrast == "global":
            cue = GlobalContrast(self.distance, 0.4 if self.sigma2 is None else self.sigma2)
        elif self.sigma2 is not None:
            raise OptionError('sigma2= goes with contrast="global" only')
        return cue * BoundaryPrior() if self.boundary_prior else cue
