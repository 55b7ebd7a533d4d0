import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import saltree
from saltree.graph.operations.resample import at_working_size
from tests import pictures


@given(st.integers(0, 1000), st.integers(1, 30))
def test_every_region_keeps_a_cell_and_its_attributes(seed, size):
    labels = np.zeros((60, 70), int)
    labels.flat[np.random.default_rng(seed).integers(0, 150, 20)] = np.arange(1, 21)
    h = saltree.bpt(pictures.noise(labels.shape), None, start=labels)
    small = at_working_size(saltree.Regions(h), size)
    assert small.picture.rgb.size < h.picture.rgb.size
    np.testing.assert_array_equal(small.labels.nodes, h.leaves)
    np.testing.assert_array_equal(small["area"], saltree.Regions(h)["area"])


def test_outlines_are_those_of_the_smaller_labels():
    picture = pictures.scene((200, 200))[0]
    h = saltree.bpt(picture, 10, working_size=None)
    small = at_working_size(saltree.Regions(h), 50)
    children = saltree.io.to_linkage(h)[:, :2]
    anew = saltree.Regions(saltree.from_merges(picture, small.graph.labels, children))
    np.testing.assert_allclose(small["perimeter"], anew["perimeter"], rtol=0.05)


def test_a_region_that_gets_the_pixel_of_another_is_not_taken_for_renamed():
    labels = np.zeros((60, 70), int)
    labels[:2] = np.arange(1, 141).reshape(2, 70)
    h = saltree.bpt(pictures.noise(labels.shape), None, start=labels)
    small = at_working_size(saltree.Regions(h), 55)
    np.testing.assert_array_equal(small.labels.nodes, h.leaves)
