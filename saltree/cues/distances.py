"""How different two regions are. The built-in distances are in CIELab units."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias, Union

import numpy as np

from saltree._internal.jit import kernel, summing_kernel
from saltree._internal.options import check_choice, check_count
from saltree._internal.types import Bytes, Floats, Ints
from saltree.cues.histograms import (
    BIN_WIDTH,
    Signature,
    bin_colors,
    pixel_bins,
    signature,
    split_bins,
)
from saltree.errors import CueError
from saltree.graph import Region, Regions

DistanceLike: TypeAlias = Union["Distance", str, Callable[[Region, Region], float]]

# The six axes of an icosahedron are spread evenly over the sphere.
_GOLDEN = (1 + 5**0.5) / 2
_DIRECTIONS = np.array(
    [np.roll([0, sign, _GOLDEN], turn) for turn in range(3) for sign in (1, -1)]
) / np.hypot(1, _GOLDEN)
_SLICE_STEP = 2.0
_MASS_UNITS = 2**40


class Distance(ABC):
    """The base of region distances. Subclass it to compare many pairs at once."""

    @abstractmethod
    def compute(self, regions: Regions, i: Ints, j: Ints) -> Any:
        """Return the distance between rows ``i[k]`` and ``j[k]`` for each k."""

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
    """The Euclidean distance between mean colors. Reads ``lab``."""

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
        if self.signature_size is not None:
            check_count("signature_size", self.signature_size)


@dataclass(frozen=True)
class EMD(_HistogramDistance):
    """The exact Earth Mover's Distance between color signatures. Reads the pixels.

    Parameters
    ----------
    signature_size : int or None
        How many of each region's most frequent colors to keep. None keeps all.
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


def earth_movers(first: Signature, second: Signature) -> float:
    """Return the least mean Lab distance over which one signature's mass moves onto the other."""
    import pyemd  # slow to import, and not needed by default
    from scipy.spatial.distance import cdist

    bins = np.union1d(first.bins, second.bins)
    masses = np.zeros((2, len(bins)))
    for mass, (own, weights) in zip(masses, (first, second), strict=True):
        # Masses on a binary grid sum exactly; the solver refuses totals that differ by rounding.
        marks = np.rint(np.cumsum(weights) / weights.sum() * _MASS_UNITS) / _MASS_UNITS
        mass[bins.searchsorted(own)] = np.diff(marks, prepend=0)
    colors = bin_colors(bins)
    try:
        return float(pyemd.emd(masses[0], masses[1], cdist(colors, colors)))
    except ValueError as error:
        raise CueError(
            f"the exact EMD failed on {len(bins):,} colors ({error}); lower signature_size"
        ) from error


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
    """

    signature_size: int | None = None

    def compute(self, regions: Regions, i: Ints, j: Ints) -> Any:
        profiles = regions.cached(self, lambda: self._profiles(regions))
        return _city_block(profiles, i, j) * (2 * _SLICE_STEP / len(_DIRECTIONS))

    def _profiles(self, regions: Regions) -> Floats:
        """Return each region's cumulative histograms along all directions, end to end."""
        bins = pixel_bins(regions)
        axes = _DIRECTIONS * BIN_WIDTH / _SLICE_STEP
        ends = axes[..., None] * np.column_stack([bins.min(axis=1), bins.max(axis=1)])
        low, high = np.floor(ends.min(axis=2).sum(axis=1)) - 1, ends.max(axis=2).sum(axis=1) + 1
        starts = np.append(0, np.cumsum(np.ceil(high - low))).astype(np.int64)
        slices = np.column_stack([axes, starts[:-1] - low]).astype(np.float32)

        if self.signature_size is None:
            counts = np.zeros((len(regions.labels.counts), starts[-1]))
            for layer in regions.labels.layers:
                _project(bins, layer.ravel(), None, slices, counts)
            counts = regions.gather(counts)
        else:
            counts = np.zeros((len(regions), starts[-1]))
            for row in range(len(regions)):
                own, weights = signature(regions, row, self.signature_size)
                _project(split_bins(own), np.full(len(own), row), weights, slices, counts)
        return _cumulate(counts, starts)


@kernel
def _project(
    bins: Bytes, owner: Ints, weights: Floats | None, slices: Floats, counts: Floats
) -> None:
    light, red, yellow = bins[0], bins[1], bins[2]
    places = np.empty((len(_DIRECTIONS), 1024), np.uint32)
    for start in range(0, len(owner), 1024):  # blocks, so that projecting can use SIMD
        block = slice(start, start + 1024)
        x, y, z, owners = light[block], red[block], yellow[block], owner[block]
        for d in range(len(_DIRECTIONS)):
            along_x, along_y, along_z, offset = (
                slices[d, 0],
                slices[d, 1],
                slices[d, 2],
                slices[d, 3],
            )
            for k in range(len(x)):
                places[d, k] = np.int32(along_x * x[k] + along_y * y[k] + along_z * z[k] + offset)
        for k in range(len(x)):
            weight = 1.0 if weights is None else weights[start + k]
            for d in range(len(_DIRECTIONS)):
                counts[owners[k], places[d, k]] += weight


@kernel
def _cumulate(counts: Floats, starts: Ints) -> Floats:
    profiles = np.empty(counts.shape, np.float32)
    for row in range(len(counts)):
        for d in range(len(starts) - 1):
            for k in range(starts[d] + 1, starts[d + 1]):
                counts[row, k] += counts[row, k - 1]
            total = counts[row, starts[d + 1] - 1]
            for k in range(starts[d], starts[d + 1]):
                profiles[row, k] = counts[row, k] / total
    return profiles


@summing_kernel
def _city_block(profiles: Floats, i: Ints, j: Ints) -> Floats:
    distances = np.empty(len(i))
    for pair in range(len(i)):
        first, second, total = i[pair], j[pair], np.float32(0)
        for k in range(profiles.shape[1]):
            total += abs(profiles[first, k] - profiles[second, k])
        distances[pair] = total
    return distances


@dataclass(frozen=True)
class _FunctionDistance(Distance):
    function: Callable[[Region, Region], float]

    def __repr__(self) -> str:
        return getattr(self.function, "__name__", repr(self.function))

    def compute(self, regions: Regions, i: Ints, j: Ints) -> Any:
        pairs = zip(i.tolist(), j.tolist(), strict=True)
        return [self.function(Region(regions, a), Region(regions, b)) for a, b in pairs]


DISTANCES: dict[str, Distance] = {"sliced": SlicedEMD(), "emd": EMD(), "mean": MeanColor()}


def as_distance(value: DistanceLike) -> Distance:
    """Accept a `Distance`, a built-in one's name, or a function of two regions."""
    if isinstance(value, Distance):
        return value
    if isinstance(value, type):
        raise CueError(f"{value.__name__} is a class; pass {value.__name__}()")
    if callable(value):
        return _FunctionDistance(value)
    check_choice("distance", value, DISTANCES)
    return DISTANCES[value]
