"""Statistics of per-pixel values within each label, and the range of values."""

from typing import Literal, Protocol, get_args

import numpy as np
from PIL import Image

from saltree._internal.jit import frozen, in_place_kernel, kernel
from saltree._internal.options import check_choice, check_count
from saltree._internal.types import Array, Floats, Ints
from saltree.errors import ImageError, OptionError
from saltree.graph.arrays.labels import Labels
from saltree.image import Grid

Pooling = Literal["mean", "variance", "min", "max", "histogram"]


class Gather(Protocol):
    def __call__(self, by_label: Array, *, maximum: bool = False) -> Floats: ...


def pool_pixels(
    values: Array, how: Pooling, bins: int | Array, grid: Grid, labels: Labels, gather: Gather
) -> Floats:
    """Reduce `values` within each label, and let `gather` carry the results to all nodes."""
    check_choice("how", how, get_args(Pooling))
    values = checked_pixels(values, grid)
    at_working_size = values.shape[:2] == grid.working_shape
    layers = labels.layers if at_working_size else np.stack([*map(grid.enlarge, labels.layers)])
    layers = frozen(layers).reshape(len(layers), -1)
    n_labels = len(labels.counts)
    channels = values.reshape(layers.shape[1], -1).T

    def reduce(channel: Array, maximum: bool = False) -> Floats:
        by_label = _reduce(layers, np.require(channel, np.float64, ["C", "W"]), n_labels, maximum)
        return gather(by_label, maximum=maximum)

    count = gather(labels.counts) if at_working_size else reduce(np.ones(layers.shape[1]))

    def pool_channel(channel: Array) -> Floats:
        if how == "mean":
            return reduce(channel) / count
        if how == "max":
            return reduce(channel, maximum=True)
        if how == "min":
            return -reduce(-channel.astype(np.float64), maximum=True)
        if how == "variance":
            centered = channel - channel.mean(dtype=np.float64)  # keeps the squares small
            return np.maximum(reduce(centered**2) / count - (reduce(centered) / count) ** 2, 0)
        index, n_bins = _bin_indices(channel.astype(np.float64), bins)
        cells = layers.astype(np.int64) % n_labels * n_bins + index
        counts = np.bincount(cells.ravel(), minlength=n_labels * n_bins)
        return gather(counts.reshape(n_labels, n_bins)) / count[:, None]

    pooled = [pool_channel(channel) for channel in channels]
    return pooled[0] if values.ndim == 2 else np.column_stack(pooled)


def pool_known(values: Floats, how: Pooling, grid: Grid, labels: Labels, gather: Gather) -> Floats:
    """Like `pool_pixels`, but leave out NaN. A node with nothing else gets NaN."""
    check_choice("how", how, ("mean", "variance", "min", "max"))

    def pool(channel: Array, how: Pooling = "mean") -> Floats:
        return pool_pixels(channel, how, 1, grid, labels, gather)

    def pool_channel(channel: Floats) -> Floats:
        known = ~np.isnan(channel)
        if known.all():
            return pool(channel, how)
        share = pool(known)
        share[share == 0] = np.nan
        if not known.any():
            return share
        if how in ("min", "max"):
            harmless = channel[known].max() if how == "min" else channel[known].min()
            return np.where(share > 0, pool(np.where(known, channel, harmless), how), np.nan)
        center = channel[known].mean(dtype=np.float64) if how == "variance" else 0.0
        centered = np.where(known, channel.astype(np.float64) - center, 0)
        mean = pool(centered) / share
        return mean if how == "mean" else np.maximum(pool(centered**2) / share - mean**2, 0)

    pooled = [pool_channel(each) for each in np.moveaxis(np.atleast_3d(values), 2, 0)]
    return pooled[0] if values.ndim == 2 else np.column_stack(pooled)


def resized(values: Array, shape: tuple[int, ...]) -> Floats:
    """Resample each channel of per-pixel values."""
    if values.ndim not in (2, 3) or not values.size or values.dtype.kind not in "biuf":
        raise ImageError(f"expected H x W or H x W x C numbers; got shape {values.shape}")
    planes = np.moveaxis(np.atleast_3d(values).astype(np.float32), 2, 0)
    size, method = (shape[1], shape[0]), Image.Resampling.BILINEAR
    stacked = np.dstack([np.asarray(Image.fromarray(each).resize(size, method)) for each in planes])
    return stacked.reshape(*shape, *values.shape[2:])


def checked_pixels(values: Array, grid: Grid) -> Array:
    values = np.asarray(values)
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


@kernel
def _reduce(layers: Ints, values: Floats, n_labels: int, maximum: bool) -> Floats:
    result = np.full(n_labels, -np.inf if maximum else 0.0)
    for layer in range(len(layers)):
        for pixel in range(len(values)):
            label, value = layers[layer, pixel], values[pixel]
            result[label] = max(result[label], value) if maximum else result[label] + value
    return result


def grid_sums(labels: Labels, grid: Floats) -> Floats:
    """Return for each label the sum over its pixels of a grid of vectors, enlarged bilinearly."""
    shape = grid.shape[:2]
    y, x = (
        np.clip((np.arange(size) + 0.5) * cells / size - 0.5, 0, cells - 1)
        for size, cells in zip(labels.layers.shape[1:], shape, strict=True)
    )
    shares = np.zeros((len(labels.counts), shape[0] + 1, shape[1] + 1), np.float32)
    _add_shares(labels.layers, y, x, shares)
    vectors = frozen(np.atleast_3d(grid), np.result_type(grid, np.float32))
    sums = np.zeros((len(shares), vectors.shape[2]), vectors.dtype)
    _add_vectors(shares, vectors, sums)
    return sums


@in_place_kernel
def _add_vectors(shares: Floats, grid: Floats, sums: Floats) -> None:
    for label in range(len(shares)):
        for row in range(grid.shape[0]):
            for column in range(grid.shape[1]):
                share = shares[label, row, column]
                if share:
                    for k in range(grid.shape[2]):
                        sums[label, k] += share * grid[row, column, k]


@in_place_kernel
def _add_shares(layers: Ints, y: Floats, x: Floats, shares: Floats) -> None:
    for layer in range(len(layers)):
        for row in range(len(y)):
            top, down = int(y[row]), y[row] - int(y[row])
            for column in range(len(x)):
                left, across = int(x[column]), x[column] - int(x[column])
                label = layers[layer, row, column]
                shares[label, top, left] += (1 - down) * (1 - across)
                shares[label, top, left + 1] += (1 - down) * across
                shares[label, top + 1, left] += down * (1 - across)
                shares[label, top + 1, left + 1] += down * across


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
