"""Textons: clusters of the responses of a filter bank, found afresh in each image."""

from functools import cache

import numpy as np

from saltree._internal.jit import summing_kernel
from saltree._internal.types import Floats, Ints
from saltree.builders.ucm.filters import BLOCK, correlate, rotated_window

N_TEXTONS = 24
_SIGMA_ALONG, _SIGMA_ACROSS = 1.0, 0.6
_N_SAMPLES = 4096
_ROUNDS = 8


def textons(lightness: Floats) -> Ints:
    """Give each pixel the number of its texton."""
    bank = _filter_bank()
    responses = correlate(lightness, bank).reshape(len(bank), -1)
    chosen = np.random.default_rng(0).integers(lightness.size, size=_N_SAMPLES)
    centers = _k_means(responses.take(chosen, axis=1))
    return _nearest(np.ascontiguousarray(responses), centers).reshape(lightness.shape)


@cache
def _filter_bank() -> Floats:
    """Return an odd and an even filter for each orientation, and a center-surround one."""
    along, across = rotated_window(round(2.5 * _SIGMA_ALONG))
    u, v = along / _SIGMA_ALONG, across / _SIGMA_ACROSS
    spread = np.hypot(along, across)[:1] / _SIGMA_ACROSS / np.sqrt(2)
    squared = np.concatenate([u**2 + v**2, u**2 + v**2, spread**2])
    envelope = np.exp(-squared / 2) * (squared < 9)
    profile = np.concatenate([v, v**2, spread**2])
    profile -= np.average(profile, (1, 2), envelope, keepdims=True)
    bank: Floats = envelope * profile
    bank /= np.abs(bank).sum(axis=(1, 2), keepdims=True)
    return bank


def _k_means(samples: Floats) -> Floats:
    # Not scikit-learn's, whose sums depend on its thread count and whose import takes a second.
    centers = samples[:, :N_TEXTONS].T.copy()
    for _ in range(_ROUNDS):
        cluster = _nearest(samples, centers)
        sizes = np.bincount(cluster, minlength=N_TEXTONS)[:, None]
        sums = np.column_stack([np.bincount(cluster, each, N_TEXTONS) for each in samples])
        np.divide(sums, sizes, out=centers, where=sizes > 0)
    return centers


@summing_kernel
def _nearest(points: Floats, centers: Floats) -> Ints:
    n_dimensions, n_points = points.shape
    nearest = np.zeros(n_points, np.int32)
    least, squared = np.empty(BLOCK, np.float32), np.empty(BLOCK, np.float32)
    for start in range(0, n_points, BLOCK):
        found = nearest[start : start + BLOCK]
        least.fill(np.inf)
        for center in range(len(centers)):
            squared.fill(0)
            for dimension in range(n_dimensions):
                values, mean = points[dimension, start:], centers[center, dimension]
                for i in range(len(found)):
                    squared[i] += (values[i] - mean) * (values[i] - mean)
            for i in range(len(found)):
                found[i] = center if squared[i] < least[i] else found[i]
                least[i] = min(least[i], squared[i])
    return nearest
