import numpy as np
import pandas as pd
import pytest

import saltree
from saltree.errors import HierarchyError, OptionError
from tests import pictures, reference


@pytest.mark.parametrize(("how", "reduce"), [("mean", np.nanmean), ("max", np.nanmax)])
@pytest.mark.parametrize("shape", ["tree", "stack"])
def test_painting_along_the_ancestors(request, shape, how, reduce):
    h = request.getfixturevalue(shape)
    values = np.random.default_rng(0).normal(size=len(h))
    expected = reference.Vilaplana(h).over_regions(values, reduce)
    np.testing.assert_allclose(saltree.paint(h, values, how), expected, atol=1e-6)


def test_painting_leaves_and_cuts(tree):
    ids, cut = np.arange(len(tree)), tree.cut(4)
    np.testing.assert_array_equal(saltree.paint(tree, ids, "leaves"), tree.labels)
    np.testing.assert_array_equal(saltree.paint(tree, ids, cut=4), cut.graph["labels"])
    by_node = {node: node for node in cut}
    np.testing.assert_array_equal(saltree.paint(tree, by_node, cut=cut), cut.graph["labels"])
    assert tuple(saltree.paint(tree, "lab", cut=1)[0, 0]) == pytest.approx(tree.nodes[22]["lab"])
    assert np.ptp(saltree.paint(tree, "area", normalize=True)) == 1


def test_a_missing_value_is_named(tree):
    with pytest.raises(HierarchyError, match="node 1 has no value"):
        saltree.paint(tree, {0: 1.0}, "leaves")
    with pytest.raises(HierarchyError, match="no 'aera'; it has area"):
        saltree.paint(tree, "aera")


def test_a_guide_restores_the_edges_of_the_full_picture():
    picture, disc = pictures.scene((300, 400))
    h = saltree.bpt(picture, 2, working_size=50)
    blocky, guided = (saltree.paint(h, "area", guide=guide) for guide in (None, picture))
    assert np.sum((blocky == blocky.min()) != disc) > 400
    assert np.sum((guided == guided.min()) != disc) < 40


def test_a_cut_of_another_graph_is_refused(tree, stack):
    with pytest.raises(HierarchyError, match="cut is of another graph"):
        saltree.paint(stack, "area", cut=tree.cut(5))


@pytest.mark.parametrize("model", ["soh", "hp", "logistic"])
def test_painting_saliency_gives_the_models_map(scene, model):
    expected, h = saltree.saliency(scene, model, return_graph=True)
    np.testing.assert_allclose(saltree.paint(h, "saliency"), expected, atol=1e-6)


def test_a_pyramids_saliency_is_the_mean_of_its_levels(scene):
    h = saltree.pyramid(scene, 3)
    saltree.score(h, saltree.cues.SOH())
    saltree.fuse(h, "soh")
    np.testing.assert_allclose(saltree.paint(h, "saliency"), saltree.render(h), atol=1e-6)


def test_an_explicit_way_to_paint_saliency_wins(scene):
    _, h = saltree.saliency(scene, "soh", return_graph=True)
    by_node = dict(h.nodes(data="saliency"))
    np.testing.assert_array_equal(saltree.paint(h, "saliency", "mean"), saltree.paint(h, by_node))


def test_values_of_the_leaves_alone_point_to_lift(tree):
    with pytest.raises(HierarchyError, match=r"node 12 has no value to paint; saltree\.lift"):
        saltree.paint(tree, dict.fromkeys(tree.leaves, 0.5))


def test_a_cue_a_function_and_a_series_paint_like_their_scores(tree):
    scores = saltree.score(tree, saltree.cues.SOH())
    for values in (saltree.cues.SOH(), lambda region: region.soh, pd.Series(scores)[::-1]):
        np.testing.assert_array_equal(saltree.paint(tree, values), saltree.paint(tree, scores))


def test_a_way_to_paint_is_not_ignored_beside_a_cut(tree):
    with pytest.raises(OptionError, match="how= does not go with cut="):
        saltree.paint(tree, "area", "max", cut=3)
