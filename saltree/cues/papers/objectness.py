"""How likely a window is to bound an object (Alexe, Deselaers and Ferrari 2012).

The picture is resampled to a square, and windows have their corners on a lattice of cells, so that
each sum over a window is four lookups in an integral image. Naive Bayes joins four such measures.
"""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from saltree._internal.jit import frozen, summing_kernel
from saltree._internal.options import check_count
from saltree._internal.types import Bytes, Floats, Ints
from saltree.builders.segmenters.felzenszwalb import felzenszwalb
from saltree.cues.base import Cue
from saltree.graph import Regions
from saltree.image import rgb_to_lab

MEASURES = ("spectral_saliency", "color_contrast", "edge_density", "straddling")
CELLS = 32
_CELL = 4
_SIDE = CELLS * _CELL
N_WINDOWS = 4000
#: The log odds of naive Bayes, for equal bins of each measure.
WEIGHTS_FILE = Path(__file__).with_suffix(".json")

_EPSILON = 1e-9
_FULL_DENSITY = 4  # times the mean saliency
_SURROUND_SCALE, _CORE_SCALE = 1.5, 0.6
_LIGHT_STEP, _CHROMA_STEP, _CHROMA_BINS = 25.1, 16, 8
_EDGE_QUANTILE, _WEAKEST_EDGE = 0.85, 1.0
_SUPERPIXEL_K, _SUPERPIXEL_SIZE = 450, 40


@dataclass(frozen=True)
class Objectness(Cue):
    """The share of the best windows that cover a region, weighted by their probability.

    Each of 4,000 windows is measured by spectral saliency, color contrast to its surround, edge
    density along its rim, and how few superpixels it cuts. Naive Bayes, fitted on DUTS-TR, joins
    the four into the probability that it bounds an object. The windows are fixed, on a copy of
    128 x 128 pixels. Reads the pixels.

    Parameters
    ----------
    n_windows : int
        How many of the best windows count, up to all 4,000.

    References
    ----------
    D. Kong, L. Duan, P. Wu and W. Yang, "Salient region detection via feature combination and
    discriminative classifier", 2015, section 2.2.

    Alexe, Deselaers and Ferrari, 2012, for the four measures.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 10)
    >>> saltree.score(h, saltree.cues.Objectness()).shape
    (19,)
    """

    n_windows: int = 200

    def __post_init__(self) -> None:
        check_count("n_windows", self.n_windows)

    def compute(self, regions: Regions) -> Floats:
        probability = window_probabilities(regions.picture.rgb)
        best = np.argsort(-probability, kind="stable")[: self.n_windows]
        cells = spread_windows(sample_windows()[best], probability[best] / probability[best].sum())
        return regions.pool(cells, resize=True)


def window_probabilities(rgb: Bytes) -> Floats:
    """Return the probability that each of the sampled windows bounds an object."""
    model = _fitted()
    log_odds = np.full(len(sample_windows()), model["prior_log_odds"])
    for name, values in zip(MEASURES, measure_windows(rgb).T, strict=True):
        centers = (np.arange(len(model[name])) + 0.5) / len(model[name])
        log_odds += np.interp(values, centers, model[name])
    # The windows are ranked, so tiny probabilities must not round to 0, as they would by tanh.
    return np.asarray(1 / (1 + np.exp(-log_odds)))


@cache
def _fitted() -> Any:
    return json.loads(WEIGHTS_FILE.read_text("utf-8"))


@cache
def sample_windows() -> Ints:
    """Return (top, left, bottom, right) in cells, spread evenly over all windows of 3 or more."""
    spans = np.column_stack(np.triu_indices(CELLS + 1, 3))
    # Multiples of two irrational numbers fill the plane evenly, and need no random generator.
    plastic = 1.324717957244746
    points = np.outer(np.arange(N_WINDOWS), [1 / plastic, 1 / plastic**2]) % 1
    picks = (points * len(spans)).astype(int)
    return frozen(np.hstack([spans[picks[:, 0]], spans[picks[:, 1]]])[:, [0, 2, 1, 3]])


def measure_windows(rgb: Bytes) -> Floats:
    """Return the four `MEASURES` of each sampled window, each in 0-1."""
    square = np.array(Image.fromarray(rgb).resize((_SIDE, _SIDE), Image.Resampling.BOX))
    lab, windows = rgb_to_lab(square), sample_windows()
    area = _area(windows)

    salient = _spectral_residual(lab)
    inside = _sums(salient, windows)
    # As in the paper, a window scores its share of the saliency times its density.
    fullness = np.minimum(inside / area / (_FULL_DENSITY * salient.mean() + _EPSILON), 1)
    spectral = inside / max(salient.sum(), _EPSILON) * fullness

    gray = _CHROMA_BINS / 2 + 0.5  # in the middle of a bin
    red, yellow = np.clip(lab[1:] / _CHROMA_STEP + gray, 0, _CHROMA_BINS - 1).astype(np.int64)
    bins = ((lab[0] // _LIGHT_STEP).astype(np.int64) * _CHROMA_BINS + red) * _CHROMA_BINS + yellow
    contrast = _surround_contrast(_integral_counts(bins), windows, _scaled_windows(_SURROUND_SCALE))

    edges = np.hypot(*np.gradient(lab, axis=(1, 2))).sum(axis=0)
    edges = (edges > max(np.quantile(edges, _EDGE_QUANTILE), _WEAKEST_EDGE)).astype(np.float64)
    core = _scaled_windows(_CORE_SCALE)
    density = (_sums(edges, windows) - _sums(edges, core)) / np.maximum(area - _area(core), 1)

    superpixels = felzenszwalb(square, _SUPERPIXEL_K, min_size=_SUPERPIXEL_SIZE)
    straddling = _straddling(_integral_counts(superpixels), windows)
    return np.column_stack([spectral, contrast, density, 1 - straddling / area]).clip(0, 1)


def spread_windows(windows: Ints, scores: Floats) -> Floats:
    """Return, for each cell, the sum of the scores of the windows that cover it."""
    corners = np.zeros((CELLS + 1, CELLS + 1))
    top, left, bottom, right = windows.T
    np.add.at(corners, ((top, bottom), (left, right)), scores)
    np.subtract.at(corners, ((top, bottom), (right, left)), scores)
    return corners.cumsum(axis=0).cumsum(axis=1)[:-1, :-1]


def _area(windows: Ints) -> Ints:
    top, left, bottom, right = windows.T
    area: Ints = (bottom - top) * (right - left) * _CELL**2
    return area


@cache
def _scaled_windows(factor: float) -> Ints:
    windows = sample_windows()
    margin = np.rint((windows[:, 2:] - windows[:, :2]) * (factor - 1) / 2).astype(np.int64)
    return frozen(np.clip(windows + np.hstack([-margin, margin]), 0, CELLS))


def _integral(cells: Floats) -> Floats:
    table = np.zeros((CELLS + 1, CELLS + 1, *cells.shape[2:]), cells.dtype)
    table[1:, 1:] = cells.cumsum(axis=0).cumsum(axis=1)
    return table


def _block_sums(values: Floats, block: int) -> Floats:
    """Sum squares of the last two axes."""
    rows = sum(values[..., k::block, :] for k in range(block))
    return np.asarray(sum(np.asarray(rows)[..., k::block] for k in range(block)))


def _sums(values: Floats, windows: Ints) -> Floats:
    table = _integral(_block_sums(values, _CELL))
    top, left, bottom, right = windows.T
    sums: Floats = table[bottom, right] - table[top, right] - table[bottom, left] + table[top, left]
    return sums


def _integral_counts(codes: Ints) -> Floats:
    """Return an integral image of the pixels of each code that occurs."""
    numbers = np.cumsum(np.bincount(codes.ravel()) > 0) - 1
    index, n_codes = numbers[codes], numbers[-1] + 1
    cell = np.add.outer(np.arange(_SIDE) // _CELL * CELLS, np.arange(_SIDE) // _CELL)
    counts = np.bincount((cell * n_codes + index).ravel(), minlength=CELLS**2 * n_codes)
    return _integral(counts.reshape(CELLS, CELLS, -1).astype(np.float32))


def _spectral_residual(lab: Floats) -> Floats:
    """Hou and Zhang's saliency, summed over the channels and three scales."""
    from scipy.ndimage import gaussian_filter, uniform_filter

    total, small = np.zeros((_SIDE, _SIDE)), lab.astype(np.float64)
    for block in (2, 4, 8):
        small = _block_sums(small, 2) / 4
        spectrum = np.fft.fft2(small - small.mean(axis=(1, 2), keepdims=True))
        usual = np.exp(uniform_filter(np.log(np.abs(spectrum) + 1), (1, 3, 3), mode="wrap"))
        energy = np.abs(np.fft.ifft2(spectrum / usual)) ** 2
        smooth = gaussian_filter(energy.sum(axis=0), 1.0) / block**2
        total += smooth.repeat(block, axis=1).repeat(block, axis=0)
    return total


@summing_kernel
def _surround_contrast(counts: Floats, windows: Ints, surrounds: Ints) -> Floats:
    """The chi-square distance between the histograms of each window and of the ring around it."""
    contrast = np.zeros(len(windows))
    inner, ring = np.empty(counts.shape[2], np.float32), np.empty(counts.shape[2], np.float32)
    for w in range(len(windows)):
        n_inner = _window_counts(counts, windows, w, inner)
        n_ring = _window_counts(counts, surrounds, w, ring) - n_inner
        if n_ring > 0:
            total = np.float32(0)
            for k in range(len(inner)):
                p, q = inner[k] / n_inner, (ring[k] - inner[k]) / n_ring
                total += (p - q) ** 2 / (p + q + np.float32(_EPSILON))
            contrast[w] = total / 2
    return contrast


@summing_kernel
def _straddling(counts: Floats, windows: Ints) -> Floats:
    """The sum over superpixels of the lesser of their parts inside and outside each window."""
    straddling, inner = np.zeros(len(windows)), np.empty(counts.shape[2], np.float32)
    for w in range(len(windows)):
        _window_counts(counts, windows, w, inner)
        for k in range(len(inner)):
            straddling[w] += min(inner[k], counts[CELLS, CELLS, k] - inner[k])
    return straddling


@summing_kernel
def _window_counts(counts: Floats, windows: Ints, w: int, out: Floats) -> np.float32:
    top, left, bottom, right = windows[w, 0], windows[w, 1], windows[w, 2], windows[w, 3]
    total = np.float32(0)
    for k in range(len(out)):
        out[k] = counts[bottom, right, k] - counts[top, right, k]
        out[k] -= counts[bottom, left, k] - counts[top, left, k]
        total += out[k]
    return total
