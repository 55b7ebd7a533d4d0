import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from skimage import segmentation
from skimage.measure import label
from skimage.morphology import local_minima
from sklearn.metrics import adjusted_rand_score

from saltree.builders.segmenters.felzenszwalb import felzenszwalb
from saltree.builders.segmenters.slic import slic
from saltree.builders.segmenters.watershed import basins, crack_sites
from saltree.builders.ucm.filters import ANGLES
from saltree.graph.arrays.partition import Cracks
from saltree.image import Grid, rgb_to_lab
from tests import pictures


@given(st.integers(1, 12), st.integers(1, 12), st.sampled_from([2, 4, 1000]), st.integers(0, 999))
def test_each_regional_minimum_has_one_connected_basin(height, width, levels, seed):
    relief = np.random.default_rng(seed).integers(0, levels, (height, width)).astype(np.float32)
    floors = local_minima(np.pad(relief, 1, constant_values=levels), connectivity=1)[1:-1, 1:-1]
    minima, n_minima = ndimage.label(floors)
    labels = basins(relief)
    assert labels.max() + 1 == n_minima
    for basin in range(n_minima):
        assert len(set(minima[floors & (labels == basin)])) == 1
        assert ndimage.label(labels == basin)[1] == 1


def test_a_plateau_is_split_in_the_middle():
    assert basins(np.array([[0.0, 1, 1, 1, 1, 0]])).tolist() == [[0, 0, 0, 1, 1, 1]]


@pytest.mark.parametrize("orientation", range(len(ANGLES)))
def test_cracks_read_the_orientation_of_their_arc(orientation):
    y, x = np.mgrid[-20:20, -20:20]
    angle = ANGLES[orientation]
    labels = (y * np.cos(angle) + x * np.sin(angle) > 0.1).astype(np.int32)
    cracks = Cracks.find(labels, Grid.fit(labels.shape, None))
    read = crack_sites(np.ones((len(ANGLES), *labels.shape)), labels, cracks) // labels.size
    assert (read == orientation).mean() > 0.8


def test_superpixels_are_connected_and_follow_edges(photo):
    labels = slic(rgb_to_lab(photo), 300)
    assert label(labels, background=-1, connectivity=1).max() == labels.max() + 1
    assert 200 < labels.max() < 450
    picture, disc = pictures.scene((120, 160))
    labels = slic(rgb_to_lab(picture), 100)
    share = np.bincount(labels.ravel(), disc.ravel()) / np.bincount(labels.ravel())
    assert np.mean((share[labels] > 0.5) != disc) < 0.003


@pytest.mark.parametrize("k", [50, 300])
def test_felzenszwalb_is_scikit_images(photo, k):
    theirs = segmentation.felzenszwalb(photo, k, sigma=0.5, min_size=10)
    assert adjusted_rand_score(theirs.ravel(), felzenszwalb(photo, k).ravel()) > 0.999


@given(st.integers(1, 12), st.integers(1, 12), st.integers(0, 10**6))
def test_each_pixel_is_in_the_basin_of_its_lowest_neighbor(height, width, seed):
    relief = np.random.default_rng(seed).permutation(height * width).reshape(height, width)
    labels, cross = basins(relief), ndimage.generate_binary_structure(2, 1)
    lowest = ndimage.minimum_filter(relief, footprint=cross, mode="nearest")
    np.testing.assert_array_equal(labels, labels.ravel()[relief.ravel().argsort()[lowest]])
    assert list(dict.fromkeys(labels.ravel())) == list(range(labels.max() + 1))
