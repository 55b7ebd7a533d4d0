"""Shortest paths and random walks on the adjacency graph of the references."""

from functools import cached_property
from typing import Self

import numpy as np

from saltree._internal.jit import summing_kernel
from saltree._internal.types import Floats
from saltree.cues.features.pixels import gradient
from saltree.cues.features.references import References
from saltree.cues.features.weights import EPSILON
from saltree.graph import Regions

#: The geodesic distance where there is no shorter path.
UNREACHABLE = 1e3
_LEAST_STEP = 0.1
_COLOR_NOISE = 3
_SQUARED_CONTOUR_UNIT = 30
_WALK_SCALE = 10
_STOP_SHARE, _LEAST_STOP = 0.02, 1e-5


class ReferenceGraph:
    """The adjacency graph of the references, as tables with a row and a column for each.

    Attributes
    ----------
    length, contour : ndarray
        The length of the boundary between two references, and the mean gradient along it.
    color_distance : ndarray
        The Lab distance between their mean colors.
    """

    def __init__(self, regions: Regions) -> None:
        self.references = References.of(regions)
        cut = self.references.cut
        self.length = self._table(cut.boundaries.length)
        self.contour = self._table(cut.mean_along_boundaries(gradient(regions, 1)))
        self.color_distance = self.references.color_distance[cut.rows]

    @classmethod
    def of(cls, regions: Regions) -> Self:
        return regions.cached(f"{__name__}.{cls.__name__}", lambda: cls(regions))

    def _table(self, by_boundary: Floats) -> Floats:
        cut = self.references.cut
        first, second, _ = cut.boundaries
        table = np.zeros((len(cut), len(cut)), np.float32)
        table[first, second] = table[second, first] = by_boundary
        return table

    @cached_property
    def geodesics(self) -> dict[str, Floats]:
        """The least sum of color steps, and of squared contour strengths, between references."""
        costs = {
            "color": np.maximum(self.color_distance - _COLOR_NOISE, _LEAST_STEP),
            "contour": self.contour**2 / _SQUARED_CONTOUR_UNIT + _LEAST_STEP,
        }
        return {
            name: _shortest_paths(np.where(self.length > 0, cost, UNREACHABLE).astype(np.float32))
            for name, cost in costs.items()
        }

    @cached_property
    def walk_ends(self) -> Floats:
        """Where a random walk from each reference ends, that prefers long, weak boundaries."""
        ease = np.sqrt(self.length / (self.length.max() + EPSILON)) * np.exp(
            -(self.color_distance + self.contour) / _WALK_SCALE
        )
        stop = _STOP_SHARE * ease.sum(axis=1) + _LEAST_STOP
        return np.linalg.inv(np.diag(ease.sum(axis=1) + stop) - ease) * stop


@summing_kernel
def _shortest_paths(cost: Floats) -> Floats:
    via = np.empty(len(cost), np.float32)
    for k in range(len(cost)):
        cost[k, k] = 0
    for k in range(len(cost)):
        for j in range(len(cost)):
            via[j] = cost[k, j]
        for i in range(len(cost)):
            first = cost[i, k]
            for j in range(len(cost)):
                known, offered = cost[i, j], first + via[j]
                cost[i, j] = offered if offered < known else known
    return cost
