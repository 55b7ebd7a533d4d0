"""The regions that features compare every region with, and the tables that they share."""

from functools import cached_property
from typing import Self

import numpy as np

from saltree._internal.jit import kernel, summing_kernel
from saltree._internal.types import Array, Floats
from saltree.cues.features.pixels import color_histograms, gradient, texture_histograms
from saltree.graph import Regions

#: Keeps a division or a logarithm away from 0.
EPSILON = 1e-9
# Smaller weights would multiply to subnormal floats, which are slow.
_LEAST_EXPONENT = -30
_LEAST_TOTAL_WEIGHT = np.float32(1e-20)

# With a limit on the references, time and memory grow linearly with the size of the graph.
_MOST_REFERENCES = 200
_SIGMA_COLOR = np.float32(15)

#: The geodesic distance where there is no shorter path.
UNREACHABLE = 1e3
# The docstring of `BoundaryConnectivity` has the formulas that use these.
_LEAST_STEP = 0.1
_COLOR_NOISE = 3
_SQUARED_CONTOUR_UNIT = 30
_WALK_SCALE = 10
_STOP_SHARE, _LEAST_STOP = 0.02, 1e-5


def floored_exp(exponents: Floats) -> Floats:
    return np.exp(exponents.clip(_LEAST_EXPONENT, 0))


def weighted_mean(weights: Floats, values: Floats) -> Floats:
    """Return the mean of `values` under each row of weights, and 0 for a row of zeros."""
    sums: Floats = weights @ values.astype(weights.dtype)
    return (sums.T / (weights.sum(axis=1) + _LEAST_TOTAL_WEIGHT)).T


class References:
    """The leaves of a merge tree, or its cut of 200 regions, and how each row compares with them.

    Attributes
    ----------
    cut : Cut
        The references.
    rows : ndarray of int
        Their rows.
    area, position, touches : ndarray
        Each one's share of the image, its (y, x) in 0-1, and whether it lies on the top, left,
        bottom and right side.
    """

    def __init__(self, regions: Regions) -> None:
        regions.require("this cue", "tree")
        self.regions = regions
        self.cut = regions.cut(min(_MOST_REFERENCES, int(regions.is_leaf.sum())))
        self.rows = self.cut.rows
        self.area = regions["area"][self.rows] / regions["area"][-1]
        self.position = regions.position[self.rows]
        self.touches = regions["bbox"][self.rows] == regions["bbox"][-1]

    @classmethod
    def of(cls, regions: Regions) -> Self:
        return regions.cached(f"{__name__}.{cls.__name__}", lambda: cls(regions))

    def lift(self, table: dict[str, Array]) -> dict[str, Array]:
        """Carry features of the references to all rows: by area to those above, copied below."""
        return dict(zip(table, self.cut.lift(np.column_stack([*table.values()])).T, strict=True))

    def image_mean(self, values: Floats) -> Floats:
        """Return the mean over the image of a value for each row."""
        return self.area @ values[self.rows]

    def rank(self, values: Floats) -> Floats:
        """Return for each row the share of the image whose references have a lower value."""
        order = np.argsort(values[self.rows], kind="stable")
        below: Floats = np.append(0, np.cumsum(self.area[order]))
        return below[values[self.rows][order].searchsorted(values)]

    def nearness(self, radius: float) -> Floats:
        """Return each reference's area, falling off with its distance from each row."""
        area = self.area.astype(np.float32)
        return self.regions.cached(
            (References, radius), lambda: floored_exp(self._squared_offsets / -(radius**2)) * area
        )

    @cached_property
    def _squared_offsets(self) -> Floats:
        return _squared_distances(self.regions.position, self.position.T.copy())

    @cached_property
    def color_distance(self) -> Floats:
        """The Lab distance from each row's mean color to each reference's."""
        lab = self.regions["lab"]
        return np.sqrt(_squared_distances(lab, lab[self.rows].T.copy()))

    @cached_property
    def colors(self) -> Floats:
        """Each row's histogram over a few hundred colors."""
        return color_histograms(self.regions)

    @cached_property
    def textures(self) -> Floats:
        """Each row's histogram over the direction and strength of its gradients."""
        return texture_histograms(self.regions)

    @property
    def likeness(self) -> dict[str, Floats]:
        """How alike each row is to each reference, in 0-1, in three respects."""
        return self.color_likeness | {"texture": self._texture_likeness}

    @cached_property
    def color_likeness(self) -> dict[str, Floats]:
        mean = floored_exp(-np.square(self.color_distance / _SIGMA_COLOR))
        return {"mean": mean, "color": self._overlap(self.colors)}

    @cached_property
    def _texture_likeness(self) -> Floats:
        return np.square(np.square(self._overlap(self.textures)))

    def _overlap(self, histograms: Floats) -> Floats:
        roots = np.sqrt(histograms)
        return roots @ roots[self.rows].T


@kernel
def _squared_distances(points: Floats, columns: Floats) -> Floats:
    """Compare each row of `points` with each of the `columns`."""
    table, sums = np.empty((len(points), columns.shape[1]), np.float32), np.empty(columns.shape[1])
    for i in range(len(points)):
        sums.fill(0)
        for k in range(len(columns)):
            for j in range(len(sums)):
                sums[j] += (points[i, k] - columns[k, j]) ** 2
        for j in range(len(sums)):
            table[i, j] = sums[j]
    return table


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
