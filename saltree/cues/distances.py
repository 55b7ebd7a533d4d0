"""How different two regions are. The built-in distances are in CIELab units."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias, Union

import numpy as np

from saltree._internal.jit import kernel
from saltree._internal.options import check_choice, check_count, check_number
from saltree._internal.types import Floats, Ints
from saltree.cues.histograms import cumulative_profiles, earth_movers, signature, sliced_distances
from saltree.errors import CueError
from saltree.graph import Region, Regions
from saltree.graph.region import all_regions

DistanceLike: TypeAlias = Union["Distance", str, Callable[[Region, Region], float]]


class Distance(ABC):
    """The base of region distances. Subclass it to compare many pairs at once.

    Calling a distance with the arguments of `compute` gives its checked result.

    Examples
    --------
    >>> import saltree
    >>> class Lightness(saltree.cues.Distance):
    ...     def compute(self, regions, i, j):
    ...         return abs(regions["lab"][i, 0] - regions["lab"][j, 0])
    >>> h = saltree.bpt(saltree.demo_photo(), 10)
    >>> saltree.score(h, saltree.cues.GlobalContrast(Lightness())).shape
    (19,)
    """

    @abstractmethod
    def compute(self, regions: Regions, i: Ints, j: Ints) -> Any:
        """Compare pairs of regions.

        Parameters
        ----------
        regions : Regions
            The read of the graph.
        i, j : ndarray of int
            The rows of the pairs.

        Returns
        -------
        array
            The distance between rows ``i[k]`` and ``j[k]`` for each k, finite and 0 or more.
        """

    def __call__(self, regions: Regions, i: Ints, j: Ints) -> Floats:
        distances = np.asarray(self.compute(regions, i, j))
        if distances.shape != i.shape or distances.dtype.kind not in "biuf":
            raise CueError(f"distance {self} must give one number for each pair of regions")
        wrong = ~(np.isfinite(distances) & (distances >= 0))
        if wrong.any():
            pair = wrong.argmax()
            raise CueError(
                f"distance {self} gave {distances[pair]} between "
                f"{regions.describe(i[pair])} and {regions.describe(j[pair])}"
            )
        return distances.astype(np.float64, copy=False)


@dataclass(frozen=True)
class MeanColor(Distance):
    """The Euclidean distance between mean colors. Reads ``lab``.

    Examples
    --------
    >>> import saltree
    >>> from saltree.cues import MeanColor, LocalContrast
    >>> saltree.score(saltree.bpt(saltree.demo_photo(), 3), LocalContrast(MeanColor())).shape
    (5,)
    """

    def compute(self, regions: Regions, i: Ints, j: Ints) -> Any:
        return euclidean(regions["lab"], i, j)


@kernel
def euclidean(points: Floats, i: Ints, j: Ints) -> Floats:
    distances = np.empty(len(i))
    for pair in range(len(i)):
        squared = 0.0
        for k in range(points.shape[1]):
            squared += (points[i[pair], k] - points[j[pair], k]) ** 2
        distances[pair] = np.sqrt(squared)
    return distances


@dataclass(frozen=True)
class _HistogramDistance(Distance):
    signature_size: int | None

    def __post_init__(self) -> None:
        check_count("signature_size", self.signature_size, optional=True)


@dataclass(frozen=True)
class EMD(_HistogramDistance):
    """The exact Earth Mover's Distance between color signatures. Reads the pixels.

    It is the least mean Lab distance over which one region's colors can be moved onto the other's.
    The colors are counted in 64 x 64 x 64 bins.

    Parameters
    ----------
    signature_size : int or None
        How many of each region's most frequent colors to keep. None keeps all.

    References
    ----------
    Y. Rubner, C. Tomasi and L. Guibas, "A metric for distributions with applications to image
    databases", ICCV 1998.

    Examples
    --------
    >>> import saltree
    >>> from saltree.cues import EMD, LocalContrast
    >>> saltree.score(saltree.bpt(saltree.demo_photo(), 3), LocalContrast(EMD(16))).shape
    (5,)
    """

    signature_size: int | None = 256

    def compute(self, regions: Regions, i: Ints, j: Ints) -> Any:
        def between(low: int, high: int) -> float:
            size = self.signature_size
            return regions.cached(
                (self, low, high),
                lambda: earth_movers(signature(regions, low, size), signature(regions, high, size)),
            )

        return list(map(between, np.minimum(i, j).tolist(), np.maximum(i, j).tolist()))


@dataclass(frozen=True)
class SlicedEMD(_HistogramDistance):
    """A fast stand-in for `EMD`: twice its mean along six directions in Lab. Reads the pixels.

    Along one direction, the distance is the area between two cumulative histograms. The factor 2
    makes up for the mean shortening of a projection.

    Parameters
    ----------
    signature_size : int or None
        How many of each region's most frequent colors to keep. The default keeps all, which is
        also the fastest.

    Examples
    --------
    >>> import saltree
    >>> from saltree.cues import SlicedEMD, LocalContrast
    >>> saltree.score(saltree.bpt(saltree.demo_photo(), 3), LocalContrast(SlicedEMD())).shape
    (5,)
    """

    signature_size: int | None = None

    def compute(self, regions: Regions, i: Ints, j: Ints) -> Any:
        profiles = regions.cached(self, lambda: cumulative_profiles(regions, self.signature_size))
        return sliced_distances(profiles, i, j)


@dataclass(frozen=True)
class _FunctionDistance(Distance):
    function: Callable[[Region, Region], float]

    def __repr__(self) -> str:
        return getattr(self.function, "__name__", repr(self.function))

    def compute(self, regions: Regions, i: Ints, j: Ints) -> Any:
        visited, pairs = list(all_regions(regions)), zip(i.tolist(), j.tolist(), strict=True)
        return [self.function(visited[a], visited[b]) for a, b in pairs]


DISTANCES: dict[str, Distance] = {"sliced": SlicedEMD(), "emd": EMD(), "mean": MeanColor()}


def as_distance(value: DistanceLike) -> Distance:
    """Accept a `Distance`, a built-in one's name, or a function of two regions."""
    if isinstance(value, Distance):
        return value
    if isinstance(value, type):
        raise CueError(f"distance {value.__name__} is a class; pass {value.__name__}()")
    if callable(value):
        return _FunctionDistance(value)
    check_choice("distance", value, DISTANCES)
    return DISTANCES[value]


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
