"""What the cues of the library share: named columns, and a partition to compare regions with."""

from abc import abstractmethod
from functools import cached_property
from itertools import product
from typing import Self

import numpy as np

from saltree._internal.jit import kernel
from saltree._internal.threads import one_thread
from saltree._internal.types import Array, Floats
from saltree.cues.base import Cue
from saltree.cues.library.pixels import color_codes, texture_codes
from saltree.errors import CueError
from saltree.graph import Regions
from saltree.graph.cuts import select_cut
from saltree.graph.schema import TREE
from saltree.graph.trees import gather_up, owners

SIDES = ("top", "left", "bottom", "right")
TINY = 1e-9

# Tables against so many regions keep time and memory linear in the size of the graph.
_MOST_REFERENCES = 200
_SIGMA_COLOR = 15.0


def combined(*parts: str) -> tuple[str, ...]:
    """Join one word of each part in every way, the last part varying fastest."""
    return tuple("_".join(words) for words in product(*map(str.split, parts)))


class Features(Cue):
    """The base of cues that give several named numbers."""

    @property
    def names(self) -> tuple[str, ...] | None:
        """The names of the features in their order, if they do not depend on the graph."""
        return None

    @abstractmethod
    def measure(self, regions: Regions) -> dict[str, Array]:
        """Return each feature's value for each row, or one value for all."""

    def table(self, regions: Regions) -> dict[str, Array]:
        """Return the result of `measure`, which is computed once for each read of the graph."""

        def measure() -> tuple[Cue, dict[str, Array]]:
            with one_thread("numpy"):
                table = self.measure(regions)
            if self.names is not None and table.keys() != set(self.names):
                odd = min(table.keys() ^ set(self.names))
                raise CueError(f"the names and the features of cue {self.name} differ in {odd!r}")
            return self, {name: table[name] for name in self.names or table}

        return regions.cached((Features, id(self)), measure)[1]

    def columns(self, regions: Regions) -> list[str]:
        return [f"{self.name}.{name}" for name in self.table(regions)]

    def compute(self, regions: Regions) -> Floats:
        table = self.table(regions)
        stacked = np.empty((len(table), len(regions)))
        for row, values in zip(stacked, table.values(), strict=True):
            row[:] = values
        return stacked.T


class Scene:
    """Every region of a merge tree against its references: the leaves, or a cut of 200 regions.

    Attributes
    ----------
    rows : ndarray of int
        The rows of the references.
    area, position, touches : ndarray
        Each reference's share of the image, its (y, x) in 0-1, and which `SIDES` it lies on.
    """

    def __init__(self, regions: Regions) -> None:
        regions.require("this cue", TREE)
        self.regions = regions
        self.chosen = select_cut(regions, min(_MOST_REFERENCES, int(regions.is_leaf.sum())))
        self.rows = np.flatnonzero(self.chosen)
        self.share = regions["area"] / regions["area"][-1]
        self.area, self.position = self.share[self.rows], regions.position[self.rows]
        self.touches = regions["bbox"][self.rows] == regions["bbox"][-1]

    @classmethod
    def of(cls, regions: Regions) -> Self:
        return regions.cached(cls.__name__, lambda: cls(regions))

    def lift(self, values: Floats) -> Floats:
        """Carry the references' values to all rows: by area to those above, and copied below."""
        parent, area = self.regions.parent, np.zeros(len(self.regions))
        area[self.rows] = self.area
        sums = np.zeros((len(area), *values.shape[1:]))
        sums[self.rows] = (values.T * self.area).T
        owner = owners(parent, self.chosen)
        source = np.where(owner < 0, np.arange(len(area)), owner)
        means: Floats = (gather_up(parent, sums)[source].T / gather_up(parent, area)[source]).T
        return means

    def mean(self, values: Floats) -> Floats:
        """Return the mean over the image of a value for each row."""
        return self.area @ values[self.rows]

    @cached_property
    def squared_reach(self) -> Floats:
        """The squared distance from each row's centroid to each reference's."""
        return _squared_distances(self.regions.position, self.position)

    def nearness(self, radius: float) -> Floats:
        """Return each reference's area, falling off with its distance from each row."""
        return self.regions.cached(
            (Scene, radius),
            lambda: (
                np.exp(np.maximum(self.squared_reach / -(radius**2), -30))
                * self.area.astype(np.float32)
            ),
        )

    @cached_property
    def color_gap(self) -> Floats:
        lab = self.regions["lab"]
        return np.sqrt(_squared_distances(lab, lab[self.rows]))

    @cached_property
    def colors(self) -> Floats:
        """Each row's histogram over a few hundred colors."""
        return self._histograms(color_codes(self.regions))

    @cached_property
    def textures(self) -> Floats:
        """Each row's histogram over the direction and strength of its gradients."""
        return self._histograms(texture_codes(self.regions))

    def _histograms(self, codes: Array) -> Floats:
        labels, n_codes = self.regions.labels, int(codes.max()) + 1
        cells = labels.layers[0].ravel() % len(labels.counts) * np.int64(n_codes) + codes
        counts = np.bincount(cells, minlength=len(labels.counts) * n_codes)
        counts = self.regions.gather(counts.reshape(-1, n_codes)).astype(np.float32)
        return counts / counts.sum(axis=1, keepdims=True)

    @cached_property
    def likeness(self) -> dict[str, Floats]:
        """How alike each row is to each reference, in 0-1, in three respects."""
        color, texture = (
            np.sqrt(each) @ np.sqrt(each[self.rows]).T for each in (self.colors, self.textures)
        )
        mean = np.exp(np.maximum(-np.square(self.color_gap / np.float32(_SIGMA_COLOR)), -30))
        return {"mean": mean, "color": color, "texture": np.square(np.square(texture))}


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


def weighted(weights: Floats, values: Floats) -> Floats:
    """Return the mean of the references' values under each row of weights."""
    sums: Floats = weights @ values.astype(weights.dtype)
    return (sums.T / (weights.sum(axis=1) + np.float32(1e-20))).T
