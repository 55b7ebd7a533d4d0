"""The naive Bayes classifier that tells how likely a window is to bound an object."""

import json
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from saltree._internal.types import Bools, Bytes, Floats, Ints
from saltree.cues.windows import CELLS, MEASURES, measure_windows, sample_windows

_N_BINS = 20
_LEAST_IOU = 0.5
_LEAST_SHARE = 1e-4


def window_probabilities(rgb: Bytes) -> Floats:
    """Return the probability that each of the sampled windows bounds an object."""
    model = _fitted()
    log_odds = np.full(len(sample_windows()), model["prior_log_odds"])
    centers = (np.arange(_N_BINS) + 0.5) / _N_BINS
    for name, values in zip(MEASURES, measure_windows(rgb).T, strict=True):
        log_odds += np.interp(values, centers, model[name])
    # Unlike `logistic`, this form keeps tiny probabilities apart, and the windows are ranked.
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
        is_object |= common >= _LEAST_IOU * (areas - common)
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
        share = isotonic_regression(found / total, weights=total).x.clip(
            _LEAST_SHARE, 1 - _LEAST_SHARE
        )
        model[name] = (np.log(share / (1 - share)) - prior).round(4).tolist()
    return model
