import numpy as np
import pytest

import saltree
from saltree.builders import BPT
from saltree.errors import ImageError, OptionError
from saltree.models import get_model
from tests.layered import best_node, camouflage, depth_scene, disc, six_channels

RGB, DEPTH, MASK = depth_scene()


def same_tree(first, second):
    return np.array_equal(first.labels, second.labels) and set(first.edges) == set(second.edges)


@pytest.mark.parametrize("seed", range(3))
def test_an_object_in_depth_or_in_a_sixth_channel_is_a_node(seed):
    rgb, depth, mask = depth_scene(seed)
    assert best_node(saltree.bpt(rgb), mask) < 0.7
    assert best_node(saltree.bpt(rgb, layers={"depth": depth}), mask) > 0.95
    assert best_node(saltree.bpt(six_channels(seed)[0]), mask) > 0.95


@pytest.mark.parametrize("start", ["superpixels", "flat_zones", "pixels"])
@pytest.mark.parametrize("cost", ["ward_boundary", "ward", "area", "min_area"])
def test_every_start_and_cost_sees_a_layer(start, cost):
    mask = disc(shape=(60, 60))
    h = saltree.bpt(np.zeros((60, 60)), 2, start=start, cost=cost, layers={"x": mask})
    assert best_node(h, mask) > 0.95


def test_a_small_object_among_outliers_is_a_node():
    mask = np.zeros_like(MASK)
    mask[40:50, 60:70] = True
    layer = np.random.default_rng(0).normal(mask * 20.0)
    layer[5, 5] = 1e12
    assert best_node(saltree.bpt(RGB, layers={"x": layer}), mask) > 0.8


def test_units_do_not_matter():
    trees = [saltree.bpt(RGB, layers={"x": DEPTH * scale}) for scale in (1.0, -(2.0**-20))]
    assert same_tree(*trees)


@pytest.mark.parametrize("kind", ["normal", "uniform", "spikes", "many", "constant", "unknown"])
def test_a_layer_that_says_nothing_leaves_the_tree_as_it_is(kind):
    rng = np.random.default_rng(0)
    layer = {
        "normal": rng.normal(0, 1e6, MASK.shape),
        "uniform": rng.random(MASK.shape),
        "spikes": rng.random(MASK.shape) < 0.02,
        "many": rng.random((*MASK.shape, 20)),
        "constant": MASK * 0 + 7,
        "unknown": MASK * np.nan,
    }[kind]
    assert same_tree(saltree.bpt(RGB, layers={"x": layer}), saltree.bpt(RGB))


def test_enlarged_noise_does_not_hide_an_object_of_color():
    rgb = np.where(MASK[..., None], camouflage() + np.uint8([50, 0, 0]), camouflage())
    h = saltree.bpt(rgb, layers={"x": np.random.default_rng(0).random((48, 64))})
    assert best_node(h, MASK) > 0.95


@pytest.mark.parametrize("weights", [0, {"depth": 0}])
def test_a_weight_of_zero_leaves_a_layer_out(weights):
    h, plain = saltree.bpt(RGB, layers={"depth": DEPTH}, layer_weights=weights), saltree.bpt(RGB)
    assert same_tree(h, plain)
    assert h.graph["builder"] == plain.graph["builder"]
    assert list(h.picture.layers) == ["depth"]


def test_bad_weights_are_refused():
    with pytest.raises(ImageError, match="no layer 'dpeth'; it has 'depth'"):
        saltree.bpt(RGB, layers={"depth": DEPTH}, layer_weights={"dpeth": 2})
    for weights in (-1, "1", {"depth": np.nan}, [1, 2]):
        with pytest.raises(OptionError):
            BPT(layer_weights=weights)


def test_a_cost_reads_the_means_of_the_known_pixels():
    seen = {}

    def cost(a, b, boundary):
        seen.update({each.area: each.layers for each in (a, b)})
        return a.area + b.area

    depth = np.array([[np.nan, 2, np.nan, 4, 6, 8, 9]])
    layers = {"depth": depth, "two": np.dstack([np.ones((1, 7)), depth])}
    saltree.bpt(np.zeros((1, 7)), start=[[0, 1, 1, 2, 2, 2, 2]], cost=cost, layers=layers)
    assert np.isnan(seen[1]["depth"])
    assert seen[2] == seen[3] == {"depth": 2, "two": (1, 2)}
    assert seen[4] == {"depth": 6.75, "two": (1, 6.75)}


@pytest.mark.parametrize("build", [saltree.ucm, saltree.pyramid])
def test_other_builders_keep_layers_and_follow_the_colors(build):
    h = build(RGB, layers={"x": MASK})
    assert np.array_equal(h.picture.layers["x"], MASK)
    assert same_tree(h, build(RGB))


def test_your_own_builder_keeps_the_layers():
    def graph(builder):
        return saltree.saliency(RGB, "soh", builder, layers={"depth": DEPTH}, return_graph=True)[1]

    assert best_node(graph(lambda image: saltree.bpt(image, 20)), MASK) > 0.95
    assert list(graph(lambda image: saltree.bpt(image // 2, 20)).picture.layers) == ["depth"]


def test_a_shipped_model_keeps_the_tree_of_its_training():
    builder = get_model("boosted").builder
    assert builder.layer_weights == 0
    assert same_tree(builder(saltree.with_layers(RGB, {"depth": DEPTH})), builder(RGB))


def test_layers_that_could_not_change_the_map_are_refused():
    with pytest.raises(OptionError, match="would change nothing"):
        saltree.saliency(RGB, layers={"depth": DEPTH})
    # The model stretches these faint colors to the full range, so the layer must weigh more.
    h = saltree.saliency(
        RGB, "boosted", layers={"depth": DEPTH}, layer_weights=3, return_graph=True
    )[1]
    assert best_node(h, MASK) > 0.95
