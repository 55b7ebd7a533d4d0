import numpy as np
import pytest
from matplotlib.figure import Figure

import saltree
from saltree import viz
from saltree.metrics import Evaluation
from tests import pictures, reference

NAME = r"$\broken <b>$"


@pytest.fixture
def ax():
    figure = Figure()
    yield figure.add_subplot()
    figure.draw_without_rendering()


@pytest.fixture(params=["tree", "stack", "pyramid"])
def h(request, scene):
    return (
        saltree.pyramid(scene)
        if request.param == "pyramid"
        else request.getfixturevalue(request.param)
    )


def test_outlines_are_as_long_as_the_boundaries(scene, ax):
    h = saltree.bpt(scene, 12, working_size=30)
    segments = np.array(viz.plot_partition(h, 5, ax=ax).collections[0].get_segments())
    assert np.abs(np.diff(segments, axis=1)).sum() == sum(
        reference.stored_adjacency(h.cut(5)).values()
    )


def test_adjacency_lines_join_centroids(h, ax):
    cut = h.cut(len(h.leaves))
    lines = viz.plot_adjacency(h, ax=ax).collections[1].get_segments()
    np.testing.assert_allclose(
        lines, [[h.nodes[n]["centroid"][::-1] for n in e] for e in cut.edges]
    )


def test_the_tree_shows_each_nodes_value_under_its_parent(h, ax):
    values = saltree.score(h, "area", NAME)
    dots = viz.plot_tree(h, NAME, ax=ax).collections[1]
    np.testing.assert_array_equal(dots.get_array(), values)
    height = dots.get_offsets()[:, 1]
    assert all(height[parent] > height[child] for parent, child in h.tree.edges)
    assert len(viz.plot_tree(h, ax=ax).collections[-1].get_facecolors()) == len(h)


def test_cues_and_overlays_show_the_painted_values(tree, scene, ax):
    saltree.score(tree, "area", NAME)
    expected = saltree.paint(tree, NAME, normalize=True)
    np.testing.assert_array_equal(
        viz.plot_cues(tree, [NAME], ax=[ax])[0].images[0].get_array(), expected
    )
    below, above = viz.plot_overlay(scene, expected, ax=ax).images[-2:]
    np.testing.assert_array_equal(below.get_array(), scene)
    np.testing.assert_array_equal(above.get_array(), expected)


def test_pr_curves(ax):
    evaluation, (picture, disc) = Evaluation(), pictures.scene()
    evaluation.add(picture[..., 0], disc)
    viz.plot_pr_curves({NAME: evaluation}, ax=ax)
    np.testing.assert_array_equal(ax.lines[0].get_ydata(), evaluation.curves().precision)


def test_the_notebook_summary_escapes_names(h):
    h.nodes[0][NAME] = "text"
    page = h._repr_html_()
    assert "&lt;b&gt;" in page
    assert "<b>" not in page
    assert f"{len(h)} nodes" in page
