from collections import Counter

import numpy as np
import pytest
from scipy.stats import wasserstein_distance, wasserstein_distance_nd

import saltree
from saltree.cues import EMD, SOH, SlicedEMD
from saltree.cues.distances import earth_movers
from saltree.cues.histograms import Signature
from saltree.errors import CueError
from tests import reference

WIDTH = np.array([100 / 63, 4, 4])


def slow_signature(h, mask, size):
    counts = Counter(map(tuple, np.floor(h.picture.lab[mask] / WIDTH + 0.5).tolist()))
    top = sorted(counts, key=lambda color: (-counts[color], color))[:size]
    return np.array(top) * WIDTH, [counts[color] for color in top]


def slow_emd(h, size):
    def distance(a, b):
        (p, p_weights), (q, q_weights) = slow_signature(h, a, size), slow_signature(h, b, size)
        return wasserstein_distance_nd(p, q, p_weights, q_weights)

    return distance


def test_soh_with_emd_is_that_of_a_linear_program(scene):
    h = saltree.bpt(scene, 6)
    slow = reference.Vilaplana(h, slow_emd(h, 12))
    np.testing.assert_allclose(saltree.score(h, SOH(EMD(12))), [*map(slow.soh, sorted(h))], 1e-6)


def test_soh_with_the_sliced_distance_is_that_of_scipys_projections(photo):
    h = saltree.bpt(photo[::2, ::2], 6)
    g = (1 + 5**0.5) / 2
    axes = np.array([(0, 1, g), (0, -1, g), (g, 0, 1), (g, 0, -1), (1, g, 0), (-1, g, 0)])

    def distance(a, b):
        (p, p_weights), (q, q_weights) = slow_signature(h, a, None), slow_signature(h, b, None)
        along = [wasserstein_distance(p @ u, q @ u, p_weights, q_weights) for u in axes]
        return 2 * np.mean(along) / np.hypot(1, g)

    slow = reference.Vilaplana(h, distance)
    np.testing.assert_allclose(saltree.score(h, SOH()), [*map(slow.soh, sorted(h))], rtol=0.01)


def test_the_sliced_distance_tracks_exact_emd(photo):
    regions = saltree.Regions(saltree.bpt(photo, 12))
    ((i, j),) = regions.peer_pairs()
    fast, exact = SlicedEMD(32)(regions, i, j), EMD(32)(regions, i, j)
    assert np.corrcoef(fast, exact)[0, 1] > 0.99
    assert fast.sum() == pytest.approx(exact.sum(), rel=0.1)


def test_a_signature_of_all_colors_is_the_whole_histogram(tree):
    whole = saltree.score(tree, SOH(SlicedEMD()))
    np.testing.assert_allclose(saltree.score(tree, SOH(SlicedEMD(10**6))), whole, rtol=1e-5)


def test_emd_with_empty_bins_float32_weights_and_no_common_color():
    first = Signature(np.array([0, 1, 2]), np.array([0.1, 0, 0.9], np.float32))
    second = Signature(np.array([5]), np.array([1], np.float32))
    assert earth_movers(first, second) == pytest.approx(4 * (0.1 * 5 + 0.9 * 3))
    assert earth_movers(first, first) == 0


def test_a_bad_distance_is_named(tree):
    with pytest.raises(CueError, match="gave -1 between node 0 and node 1"):
        saltree.score(tree, SOH(lambda a, b: -1))
