"""Statistics of per-pixel values within each label, and the range of values."""

from typing import Literal, Protocol, get_args

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from saltree._internal.arrays import as_array
from saltree._internal.jit import frozen, in_place_kernel
from saltree._internal.options import check_choice, check_count
from saltree._internal.types import Array, Bools, Floats, Ints
from saltree.errors import ImageError, OptionError
from saltree.graph.arrays.labels import Labels
from saltree.image import Grid

Pooling = Literal["mean", "variance", "min", "max", "histogram", "majority"]
_LABELS_AT_ONCE = 256


class Gather(Protocol):
    def __call__(self, by_label: Array, *, maximum: bool = False) -> Floats: ...


def pool_pixels(
    values: Array, how: Pooling, bins: int | Array, grid: Grid, labels: Labels, gather: Gather
) -> Floats:
    """Reduce `values` within each label, and let `gather` carry the results to all nodes.

    NaN is left out, and a node that has nothing else gets NaN.
    """
    check_choice("how", how, get_args(Pooling))
    at_working_size = values.shape[:2] == grid.working_shape
    images = labels.layers if at_working_size else np.stack([*map(grid.enlarge, labels.layers)])
    images, n_labels = frozen(images).reshape(len(images), -1), len(labels.counts)
    if how == "majority":
        return _majority(values.ravel(), images, n_labels, gather)

    def reduce(channel: Array, maximum: bool = False) -> Floats:
        by_label = np.full(n_labels, -np.inf if maximum else 0.0)
        _reduce(images, frozen(channel, np.float64), maximum, by_label)
        return gather(by_label, maximum=maximum)

    size = gather(labels.counts) if at_working_size else reduce(np.ones(images.shape[1]))

    def pool_channel(channel: Floats) -> Floats:
        count, known = size, ~np.isnan(channel)
        if not known.all():
            count = reduce(known)
            count[count == 0] = np.nan
        if how == "mean":
            return reduce(channel) / count
        if how == "variance":
            centered = channel - channel.sum(where=known) / max(known.sum(), 1)  # smaller squares
            return np.maximum(reduce(centered**2) / count - (reduce(centered) / count) ** 2, 0)
        if how in ("min", "max"):
            extreme = reduce(channel, True) if how == "max" else -reduce(-channel, True)
            return np.where(count > 0, extreme, np.nan)
        index, n_bins = _bin_indices(channel, bins)
        cells = images.astype(np.int64) % n_labels * n_bins + index
        counts = np.bincount(cells.ravel(), minlength=n_labels * n_bins)
        return gather(counts.reshape(n_labels, n_bins)) / count[:, None]

    channels = values.reshape(images.shape[1], -1).T
    pooled = [pool_channel(np.ascontiguousarray(each, np.float64)) for each in channels]
    return pooled[0] if values.ndim == 2 else np.column_stack(pooled)


def _majority(values: Ints, images: Ints, n_labels: int, gather: Gather) -> Array:
    """Return each node's most frequent value from 0 up, the lowest of equals, or else -1."""
    from scipy.sparse import csc_array

    # There are far fewer runs of equal pixels to sort than pixels.
    changes = (values[1:] != values[:-1]) | (images[:, 1:] != images[:, :-1]).any(axis=0)
    starts = np.flatnonzero(np.append(True, changes))
    lengths, known = np.diff(starts, append=len(values)), values[starts] >= 0
    found, columns = np.unique(values[starts[known]], return_inverse=True)
    rows = (images[:, starts[known]] % n_labels).ravel()
    sizes, columns = np.tile([lengths[known], columns], len(images))
    counts = csc_array((sizes, (rows, columns)), (n_labels, len(found)), float)
    most = gather(np.zeros(n_labels))
    best = np.full(len(most), -1)
    for start in range(0, len(found), _LABELS_AT_ONCE):  # there may be thousands of instances
        part = gather(counts[:, start : start + _LABELS_AT_ONCE].toarray(order="C"))
        best = np.where(part.max(axis=1) > most, found[start + part.argmax(axis=1)], best)
        most = np.maximum(most, part.max(axis=1))
    return best


def resized(values: Array, shape: tuple[int, ...]) -> Floats:
    """Resample each channel of per-pixel values. The result may be read-only."""
    if values.ndim not in (2, 3) or not values.size or values.dtype.kind not in "biuf":
        raise ImageError(f"expected H x W or H x W x C numbers; got shape {values.shape}")
    if values.ndim == 3:
        return np.dstack([resized(plane, shape) for plane in np.moveaxis(values, 2, 0)])
    plane = Image.fromarray(np.asarray(values, np.float32))
    return np.asarray(plane.resize((shape[1], shape[0]), Image.Resampling.BILINEAR))


def checked_pixels(values: ArrayLike, grid: Grid) -> Array:
    values = as_array(values)
    sizes = dict.fromkeys([grid.shape, grid.working_shape])
    if values.ndim not in (2, 3) or values.shape[:2] not in sizes or not values.size:
        raise ImageError(
            f"per-pixel values must have shape {' or '.join(map(str, sizes))}, "
            f"with or without a last axis of channels; got {values.shape}"
        )
    if values.dtype.kind not in "biuf" or not np.isfinite(values).all():
        raise ImageError("per-pixel values must be finite numbers")
    return values


def _bin_indices(channel: Floats, bins: int | Array) -> tuple[Ints, int]:
    if np.ndim(bins) == 0:
        check_count("bins", bins)
    elif np.ndim(bins) > 1 or np.size(bins) < 2 or not (np.diff(bins) > 0).all():
        raise OptionError("bins must be a count, or two or more rising edges")
    edges = np.histogram_bin_edges(channel, bins)
    return np.digitize(channel, edges[1:-1]), len(edges) - 1


@in_place_kernel
def _reduce(images: Ints, values: Floats, maximum: bool, result: Floats) -> None:
    for image in range(len(images)):
        for pixel in range(len(values)):
            label, value = images[image, pixel], values[pixel]
            if not np.isnan(value):
                result[label] = max(result[label], value) if maximum else result[label] + value


def grid_sums(labels: Labels, grid: Floats) -> Floats:
    """Return for each label the sum over its pixels of a grid of vectors, enlarged bilinearly."""
    y, x = (
        np.clip((np.arange(size) + 0.5) * cells / size - 0.5, 0, cells - 1)
        for size, cells in zip(labels.layers.shape[1:], grid.shape[:2], strict=True)
    )
    # The weight of each column of the grid in all the pixels to the left of each pixel.
    weights = (1 - np.abs(x[:, None] - np.arange(grid.shape[1]))).clip(0)
    before = np.vstack([np.zeros(grid.shape[1]), weights.cumsum(axis=0)])
    shares = np.zeros((len(labels.counts), grid.shape[0] + 1, grid.shape[1]), np.float32)
    reached = np.zeros(shares.shape[:2], bool)
    _add_shares(labels.runs, y, x, before, shares, reached)
    vectors = frozen(np.atleast_3d(grid), np.result_type(grid, np.float32))
    sums = np.zeros((len(shares), vectors.shape[2]), vectors.dtype)
    _add_vectors(shares, reached, vectors, sums)
    return sums


@in_place_kernel
def _add_vectors(shares: Floats, reached: Bools, grid: Floats, sums: Floats) -> None:
    for label in range(len(shares)):
        for row in range(grid.shape[0]):
            for column in range(grid.shape[1] if reached[label, row] else 0):
                share = shares[label, row, column]
                if share:
                    for k in range(grid.shape[2]):
                        sums[label, k] += share * grid[row, column, k]


@in_place_kernel
def _add_shares(
    runs: Ints, y: Floats, x: Floats, before: Floats, shares: Floats, reached: Bools
) -> None:
    """Add up the weight of each cell of the grid in each label, and flag the rows that have any."""
    for run in range(runs.shape[1]):
        label, row, start, stop = runs[0, run], runs[1, run], runs[2, run], runs[3, run]
        top, down = int(y[row]), y[row] - int(y[row])
        reached[label, top] = reached[label, top + 1] = True
        for column in range(int(x[start]), min(int(x[stop - 1]) + 2, before.shape[1])):
            weight = before[stop, column] - before[start, column]
            shares[label, top, column] += (1 - down) * weight
            shares[label, top + 1, column] += down * weight


def min_max(values: Floats, reference: Floats) -> Floats:
    """Scale each column so that `reference` would span 0-1. Where it is constant, give 0."""
    low, span = value_range(reference)
    scaled: Floats = np.divide(values - low, span, np.zeros_like(values), where=span > 0)
    return scaled


def value_range(values: Floats) -> tuple[Floats, Floats]:
    """Return each column's minimum, and how far above it the maximum is."""
    low, high = values.min(axis=0), values.max(axis=0)
    # Differences at the level of rounding are no contrast, and must not be stretched into one.
    varies = high - low > 64 * np.finfo(values.dtype).eps * np.maximum(abs(low), abs(high))
    return low, (high - low) * varies
