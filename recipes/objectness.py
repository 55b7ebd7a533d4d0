"""Fit the naive Bayes model of the objectness cue on images and masks, and write it."""

import json
from pathlib import Path

import numpy as np
from scipy.ndimage import find_objects, label
from scipy.optimize import isotonic_regression

from benchmarks.common import chosen_pairs, data_parser, results
from saltree import read_image
from saltree.cues.papers.objectness import (
    CELLS,
    MEASURES,
    WEIGHTS_FILE,
    measure_windows,
    sample_windows,
)
from saltree.metrics import read_mask

N_BINS = 20
LEAST_IOU = 0.5
LEAST_SHARE = 1e-4


def count_windows(rgb, mask):
    """Return histograms of each measure, over the windows that miss and that bound an object.

    A window bounds an object if it overlaps the box of a part of the mask by an IoU of 0.5.
    """
    windows = sample_windows() / CELLS
    is_object = np.zeros(len(windows), np.int64)
    for rows, columns in find_objects(label(mask)[0]):
        box = np.divide([rows.start, columns.start, rows.stop, columns.stop], mask.shape * 2)
        sides = np.minimum(windows[:, 2:], box[2:]) - np.maximum(windows[:, :2], box[:2])
        common = sides.clip(0).prod(axis=1)
        areas = (windows[:, 2:] - windows[:, :2]).prod(axis=1) + (box[2:] - box[:2]).prod()
        is_object |= common >= LEAST_IOU * (areas - common)
    bins = np.minimum(measure_windows(rgb) * N_BINS, N_BINS - 1).astype(np.int64)
    counts = np.zeros((2, len(MEASURES), N_BINS), np.int64)
    np.add.at(counts, (is_object[:, None], np.arange(len(MEASURES)), bins), 1)
    return counts


def fit_naive_bayes(counts):
    """Turn the results of `count_windows` into the contents of ``objectness.json``."""
    misses, hits = sum(counts, np.zeros((2, len(MEASURES), N_BINS)))
    prior = np.log(hits.sum() / misses.sum())
    model = {"prior_log_odds": round(prior, 4)}
    for name, found, total in zip(MEASURES, hits, hits + misses + 1, strict=True):
        # Odds that rise with the measure let the rare high bins borrow from their neighbors.
        share = isotonic_regression(found / total, weights=total).x
        share = share.clip(LEAST_SHARE, 1 - LEAST_SHARE)
        model[name] = (np.log(share / (1 - share)) - prior).round(4).tolist()
    return model


def count(pair):
    return count_windows(read_image(pair.image), read_mask(pair.mask))


def main():
    parser = data_parser(__doc__, count=2000)
    parser.add_argument("-o", type=Path, default=WEIGHTS_FILE)
    arguments = parser.parse_args()
    model = fit_naive_bayes(results(count, chosen_pairs(arguments), arguments.jobs))
    arguments.o.write_text(json.dumps(model) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
