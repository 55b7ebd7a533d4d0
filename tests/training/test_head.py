"""Heads on frozen models, seeds, and users' own backbones."""

import numpy as np
import pytest
from PIL import Image
from sklearn.ensemble import RandomForestClassifier

import saltree
from saltree.cli import main
from saltree.cues import BackboneFeatures, Features, Layer
from saltree.errors import CueError, OptionError
from saltree.models import get_model
from tests import pictures


@pytest.fixture
def folders(tmp_path):
    return pictures.write_data_set(tmp_path, 6)


def mark_the_left_edge(folders):
    """Make the truth something that no shipped model knows."""
    for path in folders[1].iterdir():
        Image.fromarray(np.tile(np.arange(64) < 16, (48, 1))).save(path)


def across(region):
    return region.position[1]


@pytest.mark.parametrize("name", ["boosted", "logistic", "hp"])
def test_a_head_keeps_tree_and_fusion_and_is_saved_whole(folders, tmp_path, scene, name):
    base, model = get_model(name), saltree.train_head(name, *folders, [across], validation=0)
    assert model == base.replace(cue=model.cue)
    saltree.save_model(model, tmp_path / "model.json")
    loaded = saltree.load_model(tmp_path / "model.json", [across])
    result, h = saltree.saliency(scene, loaded, return_graph=True)
    np.testing.assert_allclose(result, saltree.saliency(scene, model), atol=1e-5)
    assert np.mean((result > 0.5) != pictures.scene()[1]) < 0.03
    assert "across" in saltree.explain(h, 0).terms[0].factors


def test_a_useful_cue_beats_the_frozen_model(folders):
    mark_the_left_edge(folders)
    model = saltree.train_head("boosted", *folders, [across], validation=0)
    comparison = saltree.compare(*folders, {"base": "boosted", "head": model})
    assert comparison.difference("head")["max_f"].value > 0.15


@pytest.mark.parametrize("cues", [[], [saltree.array_cue(lambda regions: np.zeros(len(regions)))]])
def test_cues_that_say_nothing_leave_the_map_as_it_is(folders, cues):
    model, photo = saltree.train_head("boosted", *folders, cues), saltree.demo_photo()[::3, ::3]
    expected = saltree.saliency(photo, "boosted")
    np.testing.assert_allclose(saltree.saliency(photo, model), expected, atol=2e-3)


def test_a_layer_in_other_units_is_refused(folders, tmp_path, scene):
    millimeters = np.tile(np.linspace(900, 4000, 64), (48, 1))
    (tmp_path / "depth").mkdir()
    for path in folders[0].iterdir():
        np.save(tmp_path / "depth" / path.stem, millimeters)
    layers = {"depth": tmp_path / "depth"}
    model = saltree.train_head("boosted", *folders, [Layer("depth")], layers=layers)
    saltree.save_model(model, tmp_path / "model.json")

    def found(scale, **options):
        layers = {"depth": millimeters * scale}
        return saltree.saliency(scene, tmp_path / "model.json", layers=layers, **options)

    for scale in (0.2, 1, 5, np.nan):
        assert found(scale).shape == (48, 64)
    for scale in (1 / 1000, 255 / 4000, 1000):
        with pytest.raises(CueError, match=r"'depth' spans .* in the units of training"):
            found(scale)
    assert found(1000, feature_ranges=None).shape == (48, 64)


def test_a_builder_that_does_not_go_with_a_recipe_is_refused_at_once(folders):
    with pytest.raises(OptionError, match="does not go with this builder"):
        saltree.batch.train_recipe("boosted", *folders, hierarchy="pyramid")


def test_the_seed_decides_all_that_is_random(folders):
    mark_the_left_edge(folders)

    def fitted(seed):
        forest = RandomForestClassifier(3)
        model = saltree.train(*folders, ["lab"], forest, hierarchy="bpt", seed=seed, validation=0)
        return model.cue.classifier.feature_importances_

    np.testing.assert_array_equal(fitted(1), fitted(1))
    assert not np.array_equal(fitted(1), fitted(2))


def test_saved_graphs_must_be_those_of_the_frozen_model(folders, tmp_path):
    saltree.batch.plan_graphs(folders[0], tmp_path / "graphs", masks=folders[1], model="soh").run()
    assert saltree.train_head("soh", tmp_path / "graphs", None, [across]).training["images"] == 6
    with pytest.raises(OptionError, match="not by the model's BPT"):
        saltree.train_head("boosted", tmp_path / "graphs", None, [across])


def test_the_command_fits_a_head(folders, tmp_path):
    cue = ["--cue", "saltree.cues:CenterPrior", "-o", str(tmp_path / "model.json")]
    with pytest.raises(SystemExit, match="0"):
        main(["train", *map(str, folders), "--base", "boosted", "--seed", "3", *cue])
    model = saltree.load_model(tmp_path / "model.json")
    assert (model.cue.feature_names, model.training["seed"]) == (("learned", "center_prior"), 3)


def test_a_users_features_in_another_order_are_refused(folders, scene):
    order = ["light", "red"]

    class Mine(Features):
        def measure(self, regions):
            return {name: regions["lab"][:, int(name == "red")] for name in order}

    model = saltree.train(*folders, [Mine()], validation=0)
    order.reverse()
    with pytest.raises(CueError, match=r"trained with 'mine\.light' in column 0"):
        saltree.saliency(scene, model)


def network(rgb):
    return rgb[2::4, 2::4] / 255


def test_any_function_is_a_backbone(folders, tmp_path, scene):
    model = saltree.batch.train_recipe("dino", *folders, backbone=network, n_regions=30)
    saltree.save_model(model, tmp_path / "model.json")
    loaded = saltree.load_model(tmp_path / "model.json", [network])
    np.testing.assert_allclose(
        saltree.saliency(scene, loaded), saltree.saliency(scene, model), atol=1e-5
    )
    h = saltree.bpt(scene, 12)
    pooled = saltree.score(h, BackboneFeatures(lambda rgb: rgb), "pooled")
    np.testing.assert_allclose(pooled, saltree.pool(h, scene), rtol=1e-4)


def test_a_tensor_is_taken_and_features_that_come_first_are_refused(tree):
    torch = pytest.importorskip("torch")
    grid = torch.ones(32, 6, 8, requires_grad=True)
    assert saltree.score(tree, BackboneFeatures(lambda rgb: grid.permute(1, 2, 0))).shape == (
        23,
        32,
    )
    with pytest.raises(CueError, match="seem to come first"):
        saltree.score(tree, BackboneFeatures(lambda rgb: grid))
