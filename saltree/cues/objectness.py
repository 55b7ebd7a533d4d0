"""Objectness: how likely windows are to hold an object, carried to the regions."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from saltree._internal.options import check_count
from saltree._internal.types import Bools, Bytes, Floats, Ints
from saltree.cues.base import Cue
from saltree.cues.windows import CELLS, MEASURES, measure_windows, sample_windows, spread_windows
from saltree.graph import Regions
from saltree.graph.pooling import resized

_N_BINS = 20


@dataclass(frozen=True)
class Objectness(Cue):
    """The share of the best windows that cover a region, weighted by their probability.

    Each of 4,000 windows is measured by spectral saliency, color contrast to its surround, edge
    density along its rim, and how few superpixels it cuts. Naive Bayes, fitted on DUTS-TR, joins
    the four into the probability that it bounds an object. Reads the pixels.

    Parameters
    ----------
    n_windows : int
        How many of the best windows count.
    """

    n_windows: int = 200

    def __post_init__(self) -> None:
        check_count("n_windows", self.n_windows)

    def compute(self, regions: Regions) -> Floats:
        rgb = regions.picture.rgb
        probability = window_probabilities(rgb)
        best = np.argsort(-probability, kind="stable")[: self.n_windows]
        cells = spread_windows(sample_windows()[best], probability[best] / probability[best].sum())
        return regions.pool(resized(cells, rgb.shape[:2]))


def window_probabilities(rgb: Bytes) -> Floats:
    """Return the probability that each of the sampled windows bounds an object."""
    model = _fitted()
    log_odds = np.full(len(sample_windows()), model["prior_log_odds"])
    centers = (np.arange(_N_BINS) + 0.5) / _N_BINS
    for name, values in zip(MEASURES, measure_windows(rgb).T, strict=True):
        log_odds += np.interp(values, centers, model[name])
    return np.asarray(1 / (1 + np.exp(-log_odds)))


@cache
def _fitted() -> Any:
    return json.loads(files(__package__).joinpath("objectness.json").read_text("utf-8"))


def count_windows(rgb: Bytes, mask: Bools) -> Ints:
    """Return histograms of each measure, over the windows that miss and that bound an object.

    A window bounds an object if it overlaps the box of a part of the mask by an IoU of 0.5.
    """
    from scipy.ndimage import find_objects, label

    windows = sample_windows() / CELLS
    is_object = np.zeros(len(windows), np.int64)
    for rows, columns in find_objects(label(mask)[0]):
        box = np.array([rows.start, columns.start, rows.stop, columns.stop]) / np.tile(
            mask.shape, 2
        )
        sides = np.minimum(windows[:, 2:], box[2:]) - np.maximum(windows[:, :2], box[:2])
        common = sides.clip(0).prod(axis=1)
        areas = (windows[:, 2:] - windows[:, :2]).prod(axis=1) + (box[2:] - box[:2]).prod()
        is_object |= common >= 0.5 * (areas - common)
    bins = np.minimum(measure_windows(rgb) * _N_BINS, _N_BINS - 1).astype(np.int64)
    counts = np.zeros((2, len(MEASURES), _N_BINS), np.int64)
    np.add.at(counts, (is_object[:, None], np.arange(len(MEASURES)), bins), 1)
    return counts


def fit_naive_bayes(counts: Iterable[Ints]) -> dict[str, Any]:
    """Turn the results of `count_windows` into the contents of ``objectness.json``."""
    from scipy.optimize import isotonic_regression

    misses, hits = sum(counts, np.zeros((2, len(MEASURES), _N_BINS)))
    prior = np.log(hits.sum() / misses.sum())
    model = {"prior_log_odds": round(prior, 4)}
    for name, found, total in zip(MEASURES, hits, hits + misses + 1, strict=True):
        # Odds that rise with the measure let the rare high bins borrow from their neighbors.
        share = isotonic_regression(found / total, weights=total).x.clip(1e-4, 1 - 1e-4)
        model[name] = (np.log(share / (1 - share)) - prior).round(4).tolist()
    return model
