"""The partition that the library's cues compare every region with."""

from functools import cached_property
from typing import Self

import numpy as np

from saltree._internal.jit import kernel
from saltree._internal.types import Array, Floats
from saltree.cues.features.pixels import color_codes, texture_codes
from saltree.cues.features.weights import floored_exp
from saltree.graph import Regions

# Tables against so many regions keep time and memory linear in the size of the graph.
_MOST_REFERENCES = 200
_SIGMA_COLOR = np.float32(15)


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
        return _squared_distances(self.regions.position, self.position)

    @cached_property
    def color_distance(self) -> Floats:
        """The Lab distance from each row's mean color to each reference's."""
        lab = self.regions["lab"]
        return np.sqrt(_squared_distances(lab, lab[self.rows]))

    @cached_property
    def colors(self) -> Floats:
        """Each row's histogram over a few hundred colors."""
        return _histograms(self.regions, color_codes(self.regions))

    @cached_property
    def textures(self) -> Floats:
        """Each row's histogram over the direction and strength of its gradients."""
        return _histograms(self.regions, texture_codes(self.regions))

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
        return np.asarray(np.sqrt(histograms) @ np.sqrt(histograms[self.rows]).T)


def _histograms(regions: Regions, codes: Array) -> Floats:
    n_labels, n_codes = len(regions.labels.counts), int(codes.max()) + 1
    cells = regions.labels.layers[0].ravel() % n_labels * np.int64(n_codes) + codes
    by_label = np.bincount(cells, minlength=n_labels * n_codes).reshape(-1, n_codes)
    counts = regions.gather(by_label).astype(np.float32)
    return counts / counts.sum(axis=1, keepdims=True)


@kernel
def _squared_distances(points: Floats, others: Floats) -> Floats:
    table = np.empty((len(points), len(others)), np.float32)
    for i in range(len(points)):
        for j in range(len(others)):
            squared = 0.0
            for k in range(points.shape[1]):
                squared += (points[i, k] - others[j, k]) ** 2
            table[i, j] = squared
    return table
