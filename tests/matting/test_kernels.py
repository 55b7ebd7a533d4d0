"""The compiled steps against numpy, SciPy and networkx."""

import networkx as nx
import numpy as np
import pytest
from scipy import ndimage

from saltree._internal.arrays import grown
from saltree.matting import evidence, moments

RNG = np.random.default_rng(0)
COLORS = np.float32(RNG.random((12, 12, 3)) - 0.5)
PIXELS = np.arange(144)


def test_blur_and_dilation_are_those_of_scipy():
    kernel = np.outer([1, 2, 1], [1, 2, 1])[..., None] / 16
    expected = ndimage.correlate(COLORS, kernel, mode="nearest")
    np.testing.assert_allclose(moments.blurred(COLORS), expected, atol=1e-6)
    mask = RNG.random((20, 30)) < 0.02
    np.testing.assert_array_equal(grown(mask, 3), ndimage.binary_dilation(mask, np.ones((7, 7))))


def test_surroundings_are_enlarged_bilinearly():
    plane = np.ascontiguousarray(COLORS[..., 0])
    cells = moments.blurred(plane.reshape(3, 4, 3, 4).mean((1, 3)))
    expected = ndimage.zoom(cells, 4, order=1, mode="nearest", grid_mode=True)
    found = evidence.surroundings(plane, (2,), PIXELS)
    np.testing.assert_allclose(found[:, 1], expected.ravel(), atol=1e-6)


def test_a_pixel_is_placed_by_fishers_discriminant():
    weights = np.float32(RNG.random((12, 12, 2))) ** 8
    found = evidence._compared(COLORS, moments.gather(COLORS, weights, 12), 12, PIXELS)
    colors, sides = COLORS.reshape(-1, 3), weights.reshape(-1, 2).T
    front, back = (np.average(colors, 0, side) for side in sides)
    spreads = [np.cov(colors.T, aweights=w, ddof=0) + evidence._NOISE * np.eye(3) for w in sides]
    direction = np.linalg.solve(sum(spreads), front - back)
    place = (colors - back) @ direction / ((front - back) @ direction + 0.05)
    np.testing.assert_allclose(found[:, 0], place.clip(-0.5, 1.5), atol=1e-4)
    squared = ((colors - front) @ np.linalg.inv(spreads[0]) * (colors - front)).sum(1)
    np.testing.assert_allclose(found[:, 3], np.log1p(squared), atol=1e-4)


def test_a_single_color_spreads_everywhere():
    weights = np.zeros((12, 12, 1), np.float32)
    weights[2, 3] = 1
    filled = moments.spread(moments.gather(COLORS, weights, 2))[0]
    assert np.abs(filled[..., 1:4] / filled[..., :1] - COLORS[2, 3]).max() < 1e-3


def test_two_sweeps_come_close_to_the_shortest_ways():
    colors, graph = COLORS / 8, nx.Graph()
    for y, x, dy, dx in np.ndindex(12, 12, 3, 3):
        if 0 <= y + dy - 1 < 12 and 0 <= x + dx - 1 < 12:
            near = y + dy - 1, x + dx - 1
            graph.add_edge((y, x), near, weight=np.abs(colors[y, x] - colors[near]).sum())
    lengths = nx.multi_source_dijkstra_path_length(graph, {(0, x) for x in range(12)})
    expected = np.array([lengths[place] for place in np.ndindex(12, 12)])
    top = np.indices((12, 12))[0] == 0
    found = evidence.ways(colors, top, top[::-1], PIXELS)[:, 0] ** 2
    assert (found >= expected - 1e-5).all()
    assert found.mean() == pytest.approx(expected.mean(), rel=0.05)
