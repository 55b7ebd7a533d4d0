import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import saltree
from saltree import score
from saltree.cues import (
    CenterBoundaryPrior,
    ClusterSmoothing,
    ColorContrast,
    ColorDistribution,
    Columns,
    NeighborSmoothing,
    Normalized,
    Objectness,
    Products,
)
from saltree.cues.papers.objectness import (
    CELLS,
    MEASURES,
    measure_windows,
    sample_windows,
    spread_windows,
    window_probabilities,
)
from saltree.errors import CueError
from saltree.models.kong import KONG_CUES, features
from tests import pictures, reference

BLACK, WHITE, RED = (0, 0, 0), (255, 255, 255), (255, 0, 0)


def blocks(colors):
    """Return a stack whose finest level has a region for each color of a grid."""
    picture = np.array(colors, np.uint8)
    return saltree.bpt(picture, None, start="pixels").levels([picture.size // 3])


@given(st.one_of(pictures.pyramids(), pictures.trees()))
def test_the_features_work_on_every_shape(h):
    for graph in [h] if h.structure == "pyramid" else [h, h.levels(2)]:
        table = score(graph, features(), "features")
        assert table.shape == (len(graph), 15)
        assert 0 <= table.min() <= table.max() <= 1 + 1e-12


@pytest.mark.parametrize("cue", KONG_CUES, ids=lambda cue: cue.name)
def test_the_cues_pass_the_check(cue):
    assert saltree.check_cue(cue) is None


def test_contrast_of_white_between_two_blacks():
    term = 100 / 3 * np.exp(-((1 / 3) ** 2) / 0.4)
    scores = score(blocks([[BLACK, WHITE, BLACK]]), ColorContrast())
    np.testing.assert_allclose(scores, [term, 2 * term, term, 0], rtol=1e-5)


def test_distribution_counts_only_the_horizontal_spread():
    h = blocks([[BLACK, WHITE, RED, WHITE, BLACK]] * 4)
    # In columns, the variances of black, white and red are 4, 1 and 0.
    np.testing.assert_allclose(score(h, ColorDistribution())[:5], [0, 0.75, 1, 0.75, 0], atol=1e-6)


def test_center_boundary_of_a_white_center_and_a_white_corner():
    scores = score(
        blocks([[WHITE, BLACK, BLACK], [BLACK, WHITE, BLACK], [BLACK] * 3]), CenterBoundaryPrior(1)
    )
    sides = (200 / 3 * 200 / 3 * 100 * 100) ** 0.25
    np.testing.assert_allclose(scores[[4, 0, 1]], [sides, sides * np.exp(-2 / 9), 0], rtol=1e-5)


@pytest.mark.parametrize("center", [(0.3, 0.25), (0.7, 0.78)])
def test_objectness_follows_an_object_away_from_the_center(center):
    picture, disc = pictures.scene((120, 160), center=center)
    best = sample_windows()[window_probabilities(picture).argmax()] / CELLS
    box = np.array(reference.geometry(disc)["bbox"]) / np.tile(disc.shape, 2)
    np.testing.assert_allclose(best, box, atol=0.1)
    h = saltree.bpt(picture, 60, cost="ward")
    painted = saltree.paint(h, score(h, Objectness()), "leaves")
    assert painted[disc].min() > max(3 * painted[disc[::-1, ::-1]].mean(), painted[10, 80])


def test_window_measures_of_a_square():
    picture = np.zeros((128, 128, 3), np.uint8)
    windows = sample_windows()
    fitting = np.abs(windows - [8, 8, 20, 20]).sum(axis=1).argmin()
    top, left, bottom, right = windows[fitting] * 4
    picture[top:bottom, left:right] = RED
    measures = dict(zip(MEASURES, measure_windows(picture).T, strict=True))
    assert measures["color_contrast"][fitting] == pytest.approx(1)
    assert measures["straddling"].argmax() == fitting
    far = windows[:, 0] > bottom / 4 + 4
    for name in ("spectral_saliency", "edge_density"):
        assert measures[name][fitting] > 3 * measures[name][far].max()


def test_window_scores_add_up_over_their_cells():
    windows, expected = sample_windows()[:50], np.zeros((CELLS, CELLS))
    for weight, (top, left, bottom, right) in enumerate(windows):
        expected[top:bottom, left:right] += weight
    np.testing.assert_allclose(spread_windows(windows, np.arange(50.0)), expected)


def test_cluster_smoothing_mixes_within_a_color_only():
    h = blocks([[BLACK, WHITE, BLACK, WHITE]])
    for node, value in enumerate([0, 10, 4, 30, 7]):
        h.nodes[node]["mine"] = value
    np.testing.assert_allclose(score(h, ClusterSmoothing("mine", blend=0.5)), [1, 15, 3, 25, 7])


def test_neighbor_smoothing_follows_the_edges():
    h = blocks([[BLACK] * 3])
    for node, value in enumerate([0, 3, 12, 5]):
        h.nodes[node]["mine"] = value
    np.testing.assert_allclose(score(h, NeighborSmoothing("mine", blend=1)), [1.5, 5, 7.5, 5])
    h.remove_edge(1, 2)
    h.edges[0, 1]["weight"] = 2
    np.testing.assert_allclose(score(h, NeighborSmoothing("mine", blend=1)), [2, 1, 12, 5])


def test_normalizing_by_level(stack):
    scores = score(stack, Normalized("area", by_level=True))
    for step in reference.partitions(stack)[:-1]:
        areas = [stack.nodes[node]["area"] for node in sorted(step)]
        np.testing.assert_allclose(scores[sorted(step)], reference.stretched(areas))


def test_the_fifteen_products(tree):
    products, regions = Products(Columns([2, 3, 5, 7])), saltree.Regions(tree)
    assert products(regions)[0].tolist() == [
        2,
        3,
        5,
        7,
        6,
        10,
        14,
        15,
        21,
        35,
        30,
        42,
        70,
        105,
        210,
    ]
    assert products.columns(regions)[-2:] == ["3 * 5 * 7", "2 * 3 * 5 * 7"]
    with pytest.raises(CueError, match="lower the order"):
        Products(Columns([1] * 30))(regions)
