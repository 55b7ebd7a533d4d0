"""Color histograms of regions in CIELab, and the Earth Mover's Distance between them."""

from typing import NamedTuple

import numpy as np

from saltree._internal.jit import kernel, summing_kernel
from saltree._internal.types import Bytes, Floats, Ints
from saltree.errors import CueError
from saltree.graph import Regions

N_BINS = 64
# Gray lies in the middle of a bin of a and b. Between two bins, rounding would split it.
FIRST_CENTER = np.array([0.0, -128.0, -128.0])
BIN_WIDTH = np.array([100 / (N_BINS - 1), 4.0, 4.0])
_BINS_PER_UNIT = (1 / BIN_WIDTH).astype(np.float32)[:, None]
_BIN_OF_ZERO = (0.5 - FIRST_CENTER / BIN_WIDTH).astype(np.float32)[:, None]

_MASS_UNITS = 2**40

# The six axes of an icosahedron are spread evenly over the sphere.
_GOLDEN = (1 + 5**0.5) / 2
_DIRECTIONS = np.array(
    [np.roll([0, sign, _GOLDEN], turn) for turn in range(3) for sign in (1, -1)]
) / np.hypot(1, _GOLDEN)
_SLICE_STEP = 2.0
_BLOCK = 1024


class Signature(NamedTuple):
    """A region's most frequent colors."""

    bins: Ints  # flat indices into the 64 x 64 x 64 bins, ascending
    weights: Floats  # they sum to 1


def pixel_bins(regions: Regions) -> Bytes:
    """Return the bin of each working pixel along L, a and b, 3 x n."""

    def quantize() -> Bytes:
        scaled = regions.picture.planes.reshape(3, -1) * _BINS_PER_UNIT
        scaled += _BIN_OF_ZERO
        return np.asarray(scaled, np.uint8)

    return regions.cached(pixel_bins, quantize)


def split_bins(bins: Ints) -> Bytes:
    """Turn flat bin indices into bins along L, a and b, 3 x n."""
    return np.array(np.unravel_index(bins, (N_BINS,) * 3), np.uint8)


def bin_colors(bins: Ints) -> Floats:
    """Return the Lab color at the middle of each flat bin index, n x 3."""
    colors: Floats = FIRST_CENTER + split_bins(bins).T * BIN_WIDTH
    return colors


def signature(regions: Regions, row: int, size: int | None) -> Signature:
    """Return the `size` fullest bins of a region, or all for None. Lower bins win ties."""

    def select() -> Signature:
        pixels = pixel_bins(regions)[:, regions.pixel_indices(row)]
        flat = np.ravel_multi_index(tuple(pixels), (N_BINS,) * 3)
        bins, counts = np.unique(flat, return_counts=True)
        top = np.sort(np.argsort(-counts, kind="stable")[:size])
        return Signature(bins[top], counts[top] / counts[top].sum())

    return regions.cached((signature, row, size), select)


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


def cumulative_profiles(regions: Regions, signature_size: int | None) -> Floats:
    """Return each region's cumulative histograms along all directions, end to end."""
    bins = pixel_bins(regions)
    axes = _DIRECTIONS * BIN_WIDTH / _SLICE_STEP
    ends = axes[..., None] * np.column_stack([bins.min(axis=1), bins.max(axis=1)])
    low, high = np.floor(ends.min(axis=2).sum(axis=1)) - 1, ends.max(axis=2).sum(axis=1) + 1
    starts = np.append(0, np.cumsum(np.ceil(high - low))).astype(np.int64)
    slices = np.column_stack([axes, starts[:-1] - low]).astype(np.float32)

    if signature_size is None:
        counts = np.zeros((len(regions.labels.counts), starts[-1]))
        for layer in regions.labels.layers:
            _project(bins, layer.ravel(), None, slices, counts)
        counts = regions.gather(counts)
    else:
        counts = np.zeros((len(regions), starts[-1]))
        for row in range(len(regions)):
            own, weights = signature(regions, row, signature_size)
            _project(split_bins(own), np.full(len(own), row), weights, slices, counts)
    sums = [each.cumsum(axis=1) for each in np.split(counts, starts[1:-1], axis=1)]
    return np.hstack([each / each[:, -1:] for each in sums], dtype=np.float32)


def sliced_distances(profiles: Floats, i: Ints, j: Ints) -> Floats:
    """Return twice the mean area between the cumulative histograms of rows i and j."""
    return _city_block(profiles, i, j) * (2 * _SLICE_STEP / len(_DIRECTIONS))


@kernel
def _project(
    bins: Bytes, owner: Ints, weights: Floats | None, slices: Floats, counts: Floats
) -> None:
    """Count each color in its owner's histograms. A row of `slices` maps it to one column."""
    light, red, yellow = bins[0], bins[1], bins[2]
    places = np.empty((len(_DIRECTIONS), _BLOCK), np.uint32)
    for start in range(0, len(owner), _BLOCK):  # blocks, so that projecting can use SIMD
        block = slice(start, start + _BLOCK)
        x, y, z, owners = light[block], red[block], yellow[block], owner[block]
        for d in range(len(_DIRECTIONS)):
            u, v, w, offset = slices[d, 0], slices[d, 1], slices[d, 2], slices[d, 3]
            for k in range(len(x)):
                places[d, k] = np.int32(u * x[k] + v * y[k] + w * z[k] + offset)
        for k in range(len(x)):
            weight = 1.0 if weights is None else weights[start + k]
            for d in range(len(_DIRECTIONS)):
                counts[owners[k], places[d, k]] += weight


@summing_kernel
def _city_block(profiles: Floats, i: Ints, j: Ints) -> Floats:
    distances = np.empty(len(i))
    for pair in range(len(i)):
        first, second, total = i[pair], j[pair], np.float32(0)
        for k in range(profiles.shape[1]):
            total += abs(profiles[first, k] - profiles[second, k])
        distances[pair] = total
    return distances
