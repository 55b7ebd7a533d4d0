import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import saltree
from saltree import viz
from saltree.errors import HierarchyError, OptionError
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


@pytest.fixture
def added(tree):
    tree.add_node("sun", centroid=(5, 9))
    tree.add_edge("sun", 1, kind="light", weight="strong")
    tree.add_edge(NAME, 0, kind=NAME)
    tree.add_edge(("frame", 1), NAME)
    far = next(leaf for leaf in tree.leaves[1:] if not tree.has_edge(0, leaf))
    tree.add_edge(0, far, kind="similar", weight=1e9)
    return tree


@pytest.mark.parametrize("plot", [viz.plot_adjacency, viz.plot_tree])
def test_own_nodes_and_kinds_are_named(added, ax, plot):
    plot(added, ax=ax)
    legend = [text.get_text() for text in ax.get_legend().get_texts()]
    assert legend == [repr(NAME), "light", "no kind", "similar"]
    assert [text.get_text() for text in ax.texts] == ["sun", repr(NAME), "('frame', 1)"]
    squares, lines = ax.collections[-1].get_offsets(), ax.collections[-3].get_segments()[0]
    np.testing.assert_allclose(lines[[0, -1]], squares[1:])
    assert all(min(ax.get_ylim()) < y < max(ax.get_ylim()) for _, y in squares)


def test_a_node_that_was_added_to_a_cut_is_drawn(tree, ax):
    cut = tree.cut(4)
    cut.add_edge(min(cut), "ground")
    assert [text.get_text() for text in viz.plot_adjacency(tree, cut, ax=ax).texts] == ["ground"]


def test_own_edges_leave_the_adjacency_as_it_is(added, scene, ax):
    plain = viz.plot_adjacency(saltree.bpt(scene, 12), ax=Figure().add_subplot()).collections[1]
    lines = viz.plot_adjacency(added, ax=ax).collections[1]
    np.testing.assert_array_equal(lines.get_segments(), plain.get_segments())
    np.testing.assert_array_equal(lines.get_linewidths(), plain.get_linewidths())
    assert ax.collections[-1].get_offsets()[0].tolist() == [9, 5]


@pytest.mark.parametrize(
    "form",
    [
        lambda areas: "area",
        lambda areas: dict(enumerate(areas)),
        lambda areas: areas,
        np.array,
        pd.Series,
        pd.DataFrame,
        lambda areas: lambda region: region.area,
        lambda areas: saltree.cue(lambda region: region.area),
    ],
)
def test_plots_take_every_form_of_values(added, ax, form):
    areas = [added.nodes[node]["area"] for node in range(23)]
    expected = saltree.paint(added, "area", normalize=True)
    for draw in (
        lambda values: viz.plot_cues(added, values, ax=ax),
        lambda values: viz.plot_cues(added, [values], ax=[ax]),
        lambda values: viz.plot_overlay(added, values, ax=ax),
    ):
        draw(form(areas))
        np.testing.assert_array_equal(ax.images[-1].get_array(), expected)
    assert viz.plot_tree(added, form(areas), ax=ax).collections[1].get_array().tolist() == areas


@pytest.mark.parametrize("model", ["soh", "boosted", "logistic"])
def test_saliency_is_plotted_as_the_models_map(scene, ax, model):
    saliency, h = saltree.saliency(scene, model, return_graph=True)
    viz.plot_cues(h, ["saliency"], ax=[ax])
    np.testing.assert_allclose(ax.images[0].get_array(), saliency, atol=1e-6)


def test_a_layer_takes_the_place_of_the_colors(tree, ax):
    bands = np.random.default_rng(0).random((48, 64, 5), np.float32)
    bands[:9, :9] = np.nan
    tree.graph["picture"] = replace(tree.picture, layers={"depth": bands[..., 0], "bands": bands})
    viz.plot_partition(tree, layer="depth", ax=ax)
    viz.plot_adjacency(tree, layer=("bands", 1), ax=ax)
    viz.plot_overlay(tree, "area", layer=("bands", 2), ax=ax)
    for channel in range(3):
        shown = ax.images[channel].get_array().filled(np.nan)
        np.testing.assert_array_equal(shown, bands[..., channel])
    for layer, cause in [
        ("heat", "'bands', 'depth'"),
        ("bands", "0 to 4"),
        (("depth", 1), "0 to 0"),
    ]:
        with pytest.raises(OptionError, match=cause):
            viz.plot_partition(tree, layer=layer, ax=ax)


def test_what_cannot_be_plotted_is_named(tree, scene, ax):
    with pytest.raises(HierarchyError, match="one number a region"):
        viz.plot_cues(tree, "bbox", ax=ax)
    with pytest.raises(OptionError, match="need a Hierarchy"):
        viz.plot_overlay(scene, "area", ax=ax)


@pytest.mark.parametrize(
    ("plot", "arguments"),
    [("partition", []), ("adjacency", []), ("tree", []), ("cues", ["area"]), ("overlay", ["area"])],
)
def test_a_read_is_plotted_as_its_graph(tree, plot, arguments):
    pixels = []
    for given in (tree, saltree.Regions(tree)):
        figure = Figure(figsize=(2, 2))
        getattr(viz, f"plot_{plot}")(given, *arguments, ax=figure.add_subplot())
        figure.savefig(stream := io.BytesIO(), format="rgba")
        pixels.append(stream.getvalue())
    assert pixels[0] == pixels[1]


def test_pr_curves(ax):
    evaluation, (picture, disc) = Evaluation(), pictures.scene()
    evaluation.add(picture[..., 0], disc)
    viz.plot_pr_curves({NAME: evaluation, "_mine": evaluation}, ax=ax)
    assert [text.get_text() for text in ax.get_legend().get_texts()] == [NAME, "_mine"]
    np.testing.assert_array_equal(ax.lines[0].get_ydata(), evaluation.curves().precision)


def binary_evaluation(hits, false_alarms):
    """Evaluate a map of an object of 100 pixels, in a picture of 1,000."""
    index = np.arange(1000).reshape(25, 40)
    marked = (index >= 100 - hits) & (index < 100 + false_alarms)
    evaluation = Evaluation()
    evaluation.add(marked.astype(float), index < 100)
    return evaluation


@pytest.mark.parametrize(
    ("counts", "recall", "precision"),
    [
        ([(75, 10)], 0.7, 0.8),
        ([(75, 10), (95, 80)], 0.7, 0.5),
        ([(100, 0)], 0.9, 0.9),
        ([(75, 10), (0, 50)], 0, 0),
    ],
)
def test_the_axes_of_pr_curves_fit_all_methods(ax, counts, recall, precision):
    viz.plot_pr_curves({str(each): binary_evaluation(*each) for each in counts}, ax=ax)
    assert ax.get_xlim() == pytest.approx((recall, 1))
    assert ax.get_ylim() == pytest.approx((precision, 1))


def test_pr_curves_keep_other_curves_in_view_and_limits_that_were_set():
    left, right = Figure().subplots(1, 2, sharey=True)
    right.set_xlim(0, 1)
    viz.plot_pr_curves({"poor": binary_evaluation(35, 45)}, ax=left)
    for ax in (left, right):
        viz.plot_pr_curves({"good": binary_evaluation(95, 5)}, ax=ax)
    assert left.get_xlim()[0] <= 0.35
    assert right.get_ylim()[0] <= 35 / 80
    assert right.get_xlim() == (0, 1)


def test_the_notebook_summary_escapes_names(h):
    h.nodes[0][NAME] = "text"
    page = h._repr_html_()
    assert "&lt;b&gt;" in page
    assert "<b>" not in page
    assert f"{len(h)} nodes" in page
