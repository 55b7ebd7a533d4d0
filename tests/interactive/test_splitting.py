import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from saltree._internal.jit import frozen
from saltree.interactive.select.pieces import seeds_around, split_leaves


def split(labels, light, seeds, reach):
    return split_leaves(labels, frozen([light, 0 * light, 0 * light], np.float32), seeds, reach)


@given(st.integers(0, 999), st.integers(1, 9), st.integers(1, 9), st.integers(1, 30))
def test_pieces_lie_within_their_leaves_and_hold_one_seed_at_most(seed, height, width, reach):
    generator = np.random.default_rng(seed)
    labels = generator.integers(-1, 3, (height, width)).repeat(2, 0).repeat(2, 1)
    seeds = generator.random(labels.shape) < 0.2
    pieces, leaf = split(labels, generator.random(labels.shape) * 9, seeds, reach)
    np.testing.assert_array_equal(np.append(leaf, -1)[pieces], labels)
    np.testing.assert_array_equal(np.unique(pieces[pieces >= 0]), np.arange(len(leaf)))
    assert np.bincount(pieces[seeds & (labels >= 0)]).max(initial=0) <= 1


def test_on_one_color_a_pixel_joins_the_nearest_seed_within_reach():
    seeds = np.random.default_rng(0).random((30, 40)) < 0.01
    pieces, _ = split(np.zeros((30, 40), int), np.zeros((30, 40)), seeds, 7)
    nearest = ndimage.distance_transform_cdt(~seeds, "taxicab")
    np.testing.assert_array_equal(pieces == 0, nearest >= 7)
    steps = np.abs(np.argwhere(pieces > 0) - np.argwhere(seeds)[pieces[pieces > 0] - 1]).sum(1)
    np.testing.assert_array_equal(steps, nearest[pieces > 0])


def test_pieces_part_where_the_color_changes():
    light, seeds = np.zeros((5, 20)), np.zeros((5, 20), bool)
    light[:, 4:], seeds[2, [0, 19]] = 100, True
    pieces, _ = split(np.zeros((5, 20), int), light, seeds, 99)
    np.testing.assert_array_equal(pieces, light > 0)


def test_seeds_thin_out_with_the_distance():
    seeds = np.zeros((40, 40), bool)
    seeds_around(np.array([[16, 16]]), 2, 1, seeds, finest=0)
    assert np.flatnonzero(seeds[16]).tolist() == [0, 8, 12, 14, 16, 18, 20, 24, 32]
