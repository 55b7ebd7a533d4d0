"""The priors and contrasts of Vilaplana 2015."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from saltree._internal.options import check_choice, check_flag, check_number
from saltree._internal.types import Array, Floats
from saltree.cues.base import Cue, CueLike, as_cue, scalar
from saltree.cues.distances import DistanceLike, as_distance, euclidean
from saltree.cues.transforms import check_cue_field
from saltree.errors import LimitError, OptionError
from saltree.graph import Regions

#: Comparing all pairs of this many nodes takes minutes.
MAX_COMPARED_NODES = 100_000
_PARTITION_SIGMA2 = 0.4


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


@dataclass(frozen=True)
class LocalContrast(Cue):
    """How different a region is from its neighbors.

    It is the sum over the neighbors of their distance times boundary / perimeter, which is their
    share of the region's outline. Reads ``perimeter``, the adjacency edges and their ``boundary``.

    Parameters
    ----------
    distance : {"sliced", "emd", "mean"}, Distance, or a function of two regions
        How different two regions are.

    References
    ----------
    V. Vilaplana, "Saliency maps on image hierarchies", 2015, equations 1 and 2.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 10)
    >>> saltree.score(h, saltree.cues.LocalContrast()).shape
    (19,)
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
    """How different a region is from all its peers.

    It is the sum over the peers of their distance, times their share of the image, times
    exp(-r^power / sigma2). Here r is the distance between centroids, in an image that spans 0-1 on
    both axes. Reads ``area`` and ``centroid``. Time is quadratic in the nodes, and memory linear.

    Parameters
    ----------
    distance : {"sliced", "emd", "mean"}, Distance, or a function of two regions
        How different two regions are.
    sigma2 : float
        The reach of the spatial weight.
    peer_weight : cue or number
        A further weight for each peer.
    power : float
        The exponent of r. With 2 the spatial weight is a Gaussian.

    References
    ----------
    V. Vilaplana, "Saliency maps on image hierarchies", 2015, equations 3 and 4.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 10)
    >>> saltree.score(h, saltree.cues.GlobalContrast("mean", sigma2=0.4)).shape
    (19,)
    """

    distance: DistanceLike = "sliced"
    sigma2: float = 4.0
    peer_weight: CueLike = 1.0
    power: float = 1.0

    def __post_init__(self) -> None:
        as_distance(self.distance)
        check_number("sigma2", self.sigma2)
        check_cue_field(self, "peer_weight")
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
    """The node score of saliency over the hierarchy.

    It is ``boundary * center * GlobalContrast(distance, sigma2, peer_weight=boundary)``.

    Parameters
    ----------
    distance : {"sliced", "emd", "mean"}, Distance, or a function of two regions
        How different two regions are.
    sigma2 : float
        The reach of the global contrast.
    boundary, center : cue or number
        The priors, by default `BoundaryPrior` and `CenterPrior`. Give 1 to leave one out.

    References
    ----------
    V. Vilaplana, "Saliency maps on image hierarchies", 2015, equation 13.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 10)
    >>> saltree.score(h, saltree.cues.SOH(center=1)).shape
    (19,)
    """

    distance: DistanceLike = "sliced"
    sigma2: float = 4.0
    boundary: CueLike = field(default_factory=BoundaryPrior)
    center: CueLike = field(default_factory=CenterPrior)

    def __post_init__(self) -> None:
        check_cue_field(self, "boundary")
        check_cue_field(self, "center")
        super().__post_init__()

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
            sigma2 = _PARTITION_SIGMA2 if self.sigma2 is None else self.sigma2
            cue = GlobalContrast(self.distance, sigma2)
        elif self.sigma2 is not None:
            raise OptionError('sigma2= goes with contrast="global" only')
        return cue * BoundaryPrior() if self.boundary_prior else cue
