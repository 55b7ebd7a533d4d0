import numpy as np
import pytest
from scipy import linalg, ndimage

from saltree.builders.segmenters.watershed import basins
from saltree.builders.ucm import gpb
from saltree.builders.ucm.filters import ANGLES, add_doubled, correlate, halve
from saltree.builders.ucm.local_cues import FULL_VOTE, half_disc_gradients, textons
from saltree.graph.arrays.partition import Cracks
from saltree.image import Grid


def slow_half_discs(bins, n_bins, radius):
    padded = np.pad(bins, radius, "symmetric")
    y, x = np.mgrid[-radius : radius + 1, -radius : radius + 1]
    disc = y**2 + x**2 <= radius**2
    disc[radius, radius] = False
    result = np.zeros((len(ANGLES), *bins.shape))
    for k, row, column in np.ndindex(result.shape):
        window = padded[row : row + len(y), column : column + len(y)][disc]
        side = np.sign(np.round(y * np.cos(ANGLES[k]) + x * np.sin(ANGLES[k]), 9))[disc]
        g, h = (np.bincount(window, 1 + sign * side, n_bins) / disc.sum() for sign in (1, -1))
        result[k, row, column] = ((g - h) ** 2 / np.maximum(g + h, 1e-12)).sum() / 2
    return result


@pytest.mark.parametrize(("shape", "radius"), [((1, 1), 3), ((2, 9), 5), ((26, 33), 6)])
def test_half_discs_agree_with_histograms_of_pixels(shape, radius):
    bins = np.random.default_rng(0).integers(0, 4, shape)
    bins[:, shape[1] // 2 :] = 4  # a full bin is the hardest for 16-bit sums
    votes = (FULL_VOTE * (bins == np.arange(5)[:, None, None])).astype(np.uint8)
    expected = slow_half_discs(bins, 5, radius)
    np.testing.assert_allclose(half_disc_gradients(votes, radius), expected, atol=1e-6)


@pytest.mark.parametrize("shape", [(1, 1), (1, 6), (41, 38)])
def test_filters_agree_with_scipy(shape):
    rng = np.random.default_rng(0)
    plane, filters = rng.random(shape, np.float32), rng.integers(-1, 2, (2, 5, 5)) / 2
    expected = [ndimage.correlate(plane, taps, mode="reflect") for taps in filters]
    np.testing.assert_allclose(correlate(plane, filters), expected, atol=1e-5)

    votes = rng.integers(0, 256, (1, *shape), np.uint8)
    even = np.pad(votes[0], [(0, side % 2) for side in shape], "edge")
    means = even.reshape(len(even) // 2, 2, -1, 2).mean(axis=(1, 3))
    np.testing.assert_allclose(halve(votes)[0], means, atol=0.5)

    fine = np.ones((1, *shape), np.float32)
    add_doubled(fine, means[None].astype(np.float32))
    doubled = ndimage.zoom(means, 2, order=1, mode="nearest", grid_mode=True)
    np.testing.assert_allclose(fine[0], 1 + doubled[: shape[0], : shape[1]], rtol=1e-5)


def test_textons_tell_stripes_by_direction():
    y, x = np.mgrid[:40, :80]
    found = textons(np.where(x < 40, y // 2 % 2, x // 2 % 2).astype(np.float32) * 50)
    assert not set(found[6:-6, 6:34].flat) & set(found[6:-6, 46:-6].flat)


@pytest.mark.parametrize("shape", [(4, 5), (12, 14), (40, 50)])
def test_modes_agree_with_a_dense_solver(shape):
    rng = np.random.default_rng(0)
    cracks = Cracks.find(basins(rng.random(shape)), Grid.fit(shape, None))
    first, second, affinity = affinities = cracks.boundaries(rng.random(len(cracks.length)) ** 8)
    within = rng.random(second.max() + 1)
    between = np.diag(within)
    between[first, second] = between[second, first] = affinity
    degrees = np.diag(between.sum(axis=0))
    values, vectors = linalg.eigh(degrees - between, degrees)
    kept = slice(1, gpb.N_EIGENVECTORS + 1)
    found_values, found = gpb.smallest_modes(affinities, within)
    np.testing.assert_allclose(found_values, values[kept], rtol=1e-4)
    np.testing.assert_allclose(abs(found), abs(vectors.T[kept]), atol=1e-3)


def test_spb_prefers_a_closed_contour_to_a_stronger_stub():
    mpb = np.random.default_rng(0).random((60, 90), np.float32) / 20
    mpb[:, 30] = 0.4
    mpb[25:35, 60] = 0.8
    vertical = gpb.spectral_gradients(np.stack([mpb] * len(ANGLES)))[len(ANGLES) // 2]
    assert vertical[30, 28:33].max() > 3 * vertical[30, 58:63].max()


def test_spb_repeats_when_eigenvalues_do():
    mpb = np.zeros((len(ANGLES), 90, 90), np.float32)
    for row, column in np.ndindex(15, 15):  # equal rings on one ground make a star graph
        mpb[:, 6 * row + 1 : 6 * row + 4, 6 * column + 1 : 6 * column + 4] = 0.5
    mpb[:, 2::6, 2::6] = 0
    assert np.array_equal(gpb.spectral_gradients(mpb), gpb.spectral_gradients(mpb))
