"""The cues and smoothing steps of Kong et al. 2015. Their `Objectness` has its own file."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from saltree._internal.numerics import one_thread
from saltree._internal.options import check_count, check_number, check_share
from saltree._internal.types import Floats, Ints
from saltree.cues.base import Cue
from saltree.cues.distances import DistanceLike
from saltree.cues.papers.vilaplana import GlobalContrast
from saltree.cues.transforms import Transform
from saltree.errors import OptionError
from saltree.graph import Regions

_LEAST_MASS = 1e-12

_PAIRS_PER_BLOCK = 1 << 20


@dataclass(frozen=True)
class ColorContrast(GlobalContrast):
    """`GlobalContrast` of mean colors, with the Gaussian spatial weight exp(-r^2 / sigma2).

    Parameters
    ----------
    distance : {"sliced", "emd", "mean"}, Distance, or a function of two regions
        How different two regions are.
    sigma2 : float
        The reach of the spatial weight.
    peer_weight : cue or number
        A further weight for each peer.
    power : float
        The exponent of the distance r between centroids.

    References
    ----------
    D. Kong, L. Duan, P. Wu and W. Yang, "Salient region detection via feature combination and
    discriminative classifier", 2015, section 2.2.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 10)
    >>> saltree.score(h, saltree.cues.ColorContrast()).shape
    (19,)
    """

    distance: DistanceLike = "mean"
    sigma2: float = 0.4
    power: float = 2.0


@dataclass(frozen=True)
class ColorDistribution(Cue):
    """How narrowly a region's color is spread across the image, in 0-1.

    A Gaussian mixture is fitted to the colors of a level's regions, or of a merge tree's leaves.
    Each component's horizontal variance, weighted by posterior and area, is scaled to 0-1. A region
    scores the sum over components of its posterior times one minus that variance. Reads ``lab``,
    ``area`` and ``centroid``, and ``bbox`` for the variance within a region, which is width^2 / 12.

    Parameters
    ----------
    n_components : int
        How many Gaussians to fit, if there are so many colors.

    References
    ----------
    D. Kong, L. Duan, P. Wu and W. Yang, "Salient region detection via feature combination and
    discriminative classifier", 2015, section 2.2.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 10)
    >>> saltree.score(h, saltree.cues.ColorDistribution()).shape
    (19,)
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
            own, posteriors = _posteriors(lab[members], lab[served], self.n_components)
            mass = own * regions["area"][members, None] + _LEAST_MASS
            mass /= mass.sum(axis=0)
            offsets = x[members, None] - x[members] @ mass
            variance = (mass * (offsets**2 + within[members, None])).sum(axis=0)
            if np.ptp(variance) > 0:
                scores[served] = posteriors @ ((variance.max() - variance) / np.ptp(variance))
        return scores


@dataclass(frozen=True)
class CenterBoundaryPrior(Cue):
    """How central a region is, and how unlike the four sides of the image.

    It is exp(-r^2 / sigma2) times the geometric mean of its Lab distances to the sides. Here r is
    the distance of its centroid from the center of an image that spans 0-1. Its distance to a side
    is the mean over the regions of its level, or a merge tree's leaves, that touch that side. Reads
    ``lab``, ``centroid`` and ``bbox``.

    Parameters
    ----------
    sigma2 : float
        The reach of the weight around the center.

    References
    ----------
    D. Kong, L. Duan, P. Wu and W. Yang, "Salient region detection via feature combination and
    discriminative classifier", 2015, section 2.2.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 10)
    >>> saltree.score(h, saltree.cues.CenterBoundaryPrior()).shape
    (19,)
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


@dataclass(frozen=True)
class ClusterSmoothing(Transform):
    """Blend each value with the weighted mean over its k-means cluster of colors.

    The clusters are those of the region's level, or of a merge tree's leaves. A member weighs
    its area times exp(-d^2 / sigma^2) at the Lab distance d. Reads ``lab`` and ``area``.

    Parameters
    ----------
    cue : cue, function or attribute name
        What gives the values.
    n_clusters : int
        How many clusters to form, if there are so many colors.
    blend : float
        The share of the mean in the result, in 0-1.
    sigma : float
        The Lab distance at which a member's weight falls to 1/e.

    References
    ----------
    D. Kong, L. Duan, P. Wu and W. Yang, "Salient region detection via feature combination and
    discriminative classifier", 2015.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 10)
    >>> saltree.score(h, saltree.cues.ClusterSmoothing("perimeter", n_clusters=3)).shape
    (19,)
    """

    n_clusters: int = 8
    blend: float = 0.3
    sigma: float = 15.0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("n_clusters", self.n_clusters)
        check_share("blend", self.blend)
        check_number("sigma", self.sigma)

    def compute(self, regions: Regions) -> Floats:
        from scipy.spatial.distance import cdist

        values, lab = self.source(regions), regions["lab"]
        means = np.empty_like(values)
        for members, served in regions.partitions():
            own, wanted = _nearest_cluster(lab[members], lab[served], self.n_clusters)
            for cluster in np.unique(wanted):
                sources, targets = members[own == cluster], served[wanted == cluster]
                n_blocks = 1 + len(targets) * len(sources) // _PAIRS_PER_BLOCK
                for rows in np.array_split(targets, n_blocks):
                    squared = cdist(lab[rows], lab[sources], "sqeuclidean")
                    squared -= squared.min(axis=1, keepdims=True)  # so that not all underflow
                    weights = np.exp(squared / -(self.sigma**2)) * regions["area"][sources]
                    weights /= weights.sum(axis=1, keepdims=True)
                    means[rows] = np.einsum("ij,j...->i...", weights, values[sources])
        return values + self.blend * (means - values)


@dataclass(frozen=True)
class NeighborSmoothing(Transform):
    """Blend each value with the weighted mean over the region and its neighbors.

    The region itself weighs 1, and a neighbor the `weight` of their adjacency edge.

    Parameters
    ----------
    cue : cue, function or attribute name
        What gives the values.
    blend : float
        The share of the mean in the result, in 0-1.
    weight : str
        The edge attribute to read.

    References
    ----------
    D. Kong, L. Duan, P. Wu and W. Yang, "Salient region detection via feature combination and
    discriminative classifier", 2015.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 10)
    >>> saltree.score(h, saltree.cues.NeighborSmoothing("lab")).shape
    (19, 3)
    """

    blend: float = 1.0
    weight: str = "weight"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_share("blend", self.blend)
        if not isinstance(self.weight, str):
            raise OptionError(f"weight must name an edge attribute; got {self.weight!r:.60}")

    def compute(self, regions: Regions) -> Floats:
        values = self.source(regions)
        i, j, edges = regions.neighbor_pairs
        weights = edges.nonnegative(self.weight)
        shares = weights / (1 + np.bincount(i, weights, len(regions)))[i]
        smoothed = values.copy()
        np.add.at(smoothed, i, self.blend * (shares * (values[j] - values[i]).T).T)
        return smoothed


def _nearest_cluster(colors: Floats, queries: Floats, n_clusters: int) -> tuple[Ints, Ints]:
    """Run k-means on `colors`, and return the cluster of each of them and of each query."""
    from sklearn.cluster import KMeans

    with one_thread("sklearn.cluster"):
        model = KMeans(_at_most(n_clusters, colors), n_init=1, random_state=0).fit(colors)
        return model.labels_, model.predict(queries)


def _posteriors(colors: Floats, queries: Floats, n_components: int) -> tuple[Floats, Floats]:
    """Fit a Gaussian mixture to `colors`, and return their posteriors and those of the queries."""
    from sklearn.mixture import GaussianMixture

    n_components = _at_most(n_components, colors)
    if n_components == 1:
        return np.ones((len(colors), 1)), np.ones((len(queries), 1))
    with one_thread("sklearn.cluster"):
        # A variance of one Lab unit keeps a component from collapsing onto a single region.
        model = GaussianMixture(n_components, reg_covar=1.0, tol=1e-2, random_state=0).fit(colors)
        return model.predict_proba(colors), model.predict_proba(queries)


def _at_most(count: int, colors: Floats) -> int:
    return min(count, len(np.unique(colors.round(3), axis=0)))
