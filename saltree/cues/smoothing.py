"""The two smoothing steps of Kong et al. 2015, for any cue or node attribute."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from saltree._internal.options import check_count, check_number, check_share
from saltree._internal.types import Floats
from saltree.cues.clustering import nearest_cluster
from saltree.cues.transforms import Transform
from saltree.errors import OptionError
from saltree.graph import Regions

_PAIRS_PER_BLOCK = 1 << 20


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
            colors = lab[members]
            queries = colors if served is members else lab[served]
            own, wanted = nearest_cluster(colors, queries, self.n_clusters)
            for cluster in np.unique(wanted):
                sources, targets = members[own == cluster], served[wanted == cluster]
                for rows in np.array_split(
                    targets, 1 + len(targets) * len(sources) // _PAIRS_PER_BLOCK
                ):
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
