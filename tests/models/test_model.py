"""Models as values: their options are used or refused, and they print and save as they are."""

import dataclasses
import functools
import json
import pickle
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import saltree
from saltree import Regions, builders, cues, models
from saltree.errors import CueError, FormatError, LimitError, OptionError
from saltree.image import picture
from saltree.models import get_model
from tests import pictures

NAMES = ["boosted", "dino", "logistic", "soh", "hp"]


@pytest.mark.parametrize("name", NAMES)
def test_a_model_is_a_frozen_value_that_shows_its_parts(name):
    model = get_model(name)
    with pytest.raises(dataclasses.FrozenInstanceError):
        model.fusion = models.Max()
    changed = model.replace(working_size=123)
    assert changed != model == changed.replace(working_size=model.builder.working_size)
    assert len({model, changed, model.replace()}) == 2
    assert "working_size=123" in repr(changed)
    assert repr(model.fusion) in repr(model)
    assert len(repr(model)) < 700


def test_keywords_are_shorthand_for_the_typed_parts(scene):
    model = models.HPModel(
        builder=builders.UCM(n_regions=30),
        cue=cues.PartitionContrast("local", distance="mean"),
        fusion=models.LoopyPropagation(adjacency=2.0),
        levels=(20, 5),
    )
    options = {"hierarchy": "ucm", "n_regions": 30, "contrast": "local", "distance": "mean"}
    options |= {"fusion": "lbp", "adjacency_strength": 2.0, "levels": [20, 5]}
    assert models.hp.replace(**options) == model == pickle.loads(pickle.dumps(model))
    expected = saltree.saliency(scene, model)
    np.testing.assert_array_equal(saltree.saliency(scene, "hp", **options), expected)
    options["adjacency_strength"] = 50
    assert not np.allclose(saltree.saliency(scene, "hp", **options), expected)


def test_another_fusion_keeps_the_other_settings():
    boosted = get_model("boosted")
    assert boosted.replace(fusion="lbp").fusion == models.LoopyPropagation(
        stretch=False, inclusion=0.3
    )
    assert boosted.replace(fusion="lbp", inclusion=2).fusion.inclusion == 2
    assert boosted.replace(fusion="mean").fusion == models.Mean(stretch=False)
    assert boosted.replace(hierarchy="bpt") == boosted.replace(hierarchy=saltree.bpt) == boosted


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        ("soh", {"fusion": "lbp", "adjacency": 2.0}, "adjacency_strength="),
        ("soh", {"adjacency_strength": 2.0}, "unknown option 'adjacency_strength'"),
        ("soh", {"inclusion": 2.0}, "unknown option 'inclusion'"),
        ("soh", {"sigma_color": -5}, "sigma_color must be"),
        ("soh", {"sigma_color": 5}, 'only fusion="lbp"'),
        ("soh", {"sigma2": -1}, "sigma2 must be"),
        ("soh", {"start": "pixels", "n_superpixels": 50}, "n_superpixels= goes with"),
        ("hp", {"contrast": "local", "sigma2": 1.0}, "sigma2= goes with"),
        ("hp", {"cue": "area", "boundary_prior": False}, "unknown option 'boundary_prior'"),
        ("hp", {"levels": [5, 0]}, "levels must be"),
        (cues.SOH() * 2, {"distance": "mean"}, "unknown option 'distance'"),
        ("logistic", {"n_superpixels": 50}, 'segmenter="slic" only'),
        ("logistic", {"segmenter": "slic", "k": 50}, 'segmenter="felzenszwalb" only'),
        ("boosted", {"preset": "paper"}, "unknown option 'preset'"),
        ("boosted", {"backbone": "folder"}, "unknown option 'backbone'"),
        ("dino", {"device": "bogus"}, "device must be"),
        ("dino", {"backbone": np.sqrt}, "BackboneFeatures"),
        ("none", {"fusion": "max"}, "unknown option 'fusion'"),
        (models.Model, {}, "is a class"),
    ],
)
def test_an_option_without_effect_is_refused_before_any_work(model, options, cause):
    with pytest.raises(OptionError, match=cause):
        saltree.saliency("never opened.jpg", model, **options)


def test_an_option_reaches_a_cue_that_stands_for_a_model(scene):
    np.testing.assert_array_equal(
        saltree.saliency(scene, cues.SOH(), distance="mean"),
        saltree.saliency(scene, "soh", distance="mean"),
    )


def test_too_many_regions_are_refused_at_once():
    with pytest.raises(LimitError, match="n_regions=10,000,000"):
        saltree.saliency("never opened.jpg", n_regions=10_000_000)


def test_global_contrast_refuses_more_nodes_than_it_can_compare(tree, monkeypatch):
    monkeypatch.setattr("saltree.cues.papers.vilaplana.MAX_COMPARED_NODES", 22)
    with pytest.raises(LimitError, match="23 nodes"):
        saltree.saliency(tree, "soh")


def test_a_trained_cue_alone_points_to_the_changed_copy_which_ties(photo):
    model = get_model("boosted")
    with pytest.raises(OptionError, match=r"model\.replace\(cue="):
        saltree.saliency(photo, model.cue * 1)
    copy = model.replace(cue=model.cue * 1)
    np.testing.assert_array_equal(saltree.saliency(photo, copy), saltree.saliency(photo, model))


@given(st.floats(0.1, 50), st.floats(-3, 3))
def test_arithmetic_on_a_probability_gives_a_map_that_is_explained(factor, shift):
    model, scene = get_model("boosted"), pictures.scene((24, 32))[0]
    changed = model.replace(cue=model.cue * factor + shift, n_regions=20)
    result, h = saltree.saliency(scene, changed, return_graph=True)
    plain = saltree.saliency(scene, model, n_regions=20)
    assert np.corrcoef(result.ravel(), plain.ravel())[0, 1] > 0.9999
    assert saltree.explain(h, pixel=(12, 16)).value == pytest.approx(result[12, 16], abs=1e-5)


def small_tree(image, **keywords):
    return saltree.bpt(image, **{"n_regions": 9} | keywords)


def test_a_users_builder_takes_any_keyword_and_its_model_is_saved(scene, tmp_path):
    model = models.soh.replace(hierarchy=small_tree, cost="area", distance="mean")
    expected = saltree.saliency(saltree.bpt(scene, 9, cost="area"), "soh", distance="mean")
    saltree.save_model(model, tmp_path / "model.json")
    loaded = saltree.load_model(tmp_path / "model.json", [small_tree])
    assert loaded == model
    np.testing.assert_array_equal(saltree.saliency(scene, loaded), expected)
    with pytest.raises(CueError, match="'small_tree'"):
        saltree.load_model(tmp_path / "model.json")


def test_a_users_function_takes_its_own_keywords(scene):
    def mine(h, power=1, **rest):
        saltree.fuse(h, cues.SOH() ** power, **rest)
        return h

    np.testing.assert_array_equal(
        saltree.saliency(scene, mine, power=2, fusion="max", n_regions=9),
        saltree.saliency(scene, cues.SOH() ** 2, fusion="max", n_regions=9),
    )


@dataclasses.dataclass(frozen=True, kw_only=True)
class WithParent(models.Fusion):
    share: float = 0.5

    def fuse(self, regions, scores):
        return (1 - self.share) * scores + self.share * scores[regions.parent]

    def weights(self, regions, scores):
        shares = np.array([1 - self.share, self.share])
        return lambda row: (np.array([row, regions.parent[row]]), shares)


def test_a_users_fusion_explains_itself_also_in_a_saved_graph(scene, tmp_path):
    _, h = saltree.saliency(scene, "soh", fusion=WithParent(), share=0.2, return_graph=True)
    saltree.save(h, tmp_path / "a.saltree")
    leaf, parent, *others = saltree.explain(saltree.load(tmp_path / "a.saltree"), 0).terms
    assert leaf.weight == pytest.approx(4 * parent.weight)
    assert {term.weight for term in others} == {0}


@given(
    st.sampled_from(["soh", "hp"]),
    st.sampled_from([{}, {"preset": "paper"}, {"cue": cues.SOH() * "area" + 1}]),
    st.sampled_from([{}, {"fusion": "lbp", "sigma_color": 4}, {"fusion": "max", "stretch": False}]),
    st.sampled_from([{}, {"hierarchy": "ucm"}, {"hierarchy": "pyramid", "k": [9, 8]}]),
)
def test_any_changed_copy_is_saved_as_it_is(tmp_path_factory, name, cue, fusion, builder):
    model, path = get_model(name).replace(**cue, **fusion, **builder), tmp_path_factory.mktemp("m")
    saltree.save_model(model, path / "model.json")
    assert saltree.load_model(path / "model.json") == model


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"sharpness":2.5', '"sharpness":"1"', r"model\.cue: sharpness must be"),
        ('"n_regions":200', '"n_regions":"200"', r"model\.builder: n_regions must be"),
        ('"inclusion":0.3', '"inclusion":[1]', r"model\.fusion: inclusion must be"),
        ('["area","y",', '["y","area",', "trained with 'y' in column 0"),
    ],
)
def test_a_wrong_value_in_a_model_file_is_named_on_loading(tmp_path, old, new, cause):
    text = Path(models.__file__).with_name("weights").joinpath("boosted.json").read_text()
    assert json.loads(text)["version"] == 3
    (tmp_path / "model.json").write_text(text.replace(old, new))
    with pytest.raises(FormatError, match=cause):
        saltree.load_model(tmp_path / "model.json")


def test_a_larger_working_size_finds_the_same_object():
    large = np.asarray(Image.fromarray(saltree.demo_photo()).resize((1800, 1200)))
    large = (large + np.random.default_rng(0).normal(0, 4, large.shape)).clip(0, 255).astype("u1")
    usual = saltree.saliency(large) > 0.5
    full, h = saltree.saliency(large, working_size=None, return_graph=True)
    assert h.picture.rgb.shape == large.shape
    assert (usual & (full > 0.5)).sum() / (usual | (full > 0.5)).sum() > 0.6


def test_a_users_attributes_outlive_a_score_of_like_name(tree):
    saltree.score(tree, "area", "depth.mean")
    saltree.score(tree, cues.CenterPrior() * "area", "depth", factors=True)
    saltree.score(tree, 5, "correction")
    saltree.fuse(tree, "depth")
    assert list(saltree.explain(tree, 0).terms[0].factors) == ["center_prior", "area"]
    saltree.score(tree, 1, "depth")
    assert {"depth.mean", "correction"} <= tree.nodes[0].keys()
    assert "depth.area" not in tree.nodes[0]


def test_a_graph_of_format_1_is_explained_with_its_factors_and_scored_again():
    h = saltree.load(Path(__file__).parents[1] / "released" / "format-1.saltree")
    assert len(saltree.explain(h, 0).terms[0].factors) == 3
    assert "soh.center_prior" not in models.soh(h, cue="area").nodes[0]


@pytest.mark.parametrize("name", NAMES)
def test_a_shipped_model_equals_its_saved_copy_and_keeps_its_record(name, tmp_path):
    saltree.save_model(get_model(name), tmp_path / "model.json")
    assert saltree.load_model(tmp_path / "model.json") == get_model(name)
    get_model(name).training["note"] = 1
    assert "note" not in get_model(name).training
    assert "validation" not in get_model(name).replace(fusion="none").training


def channel(region, index):
    return region.lab[index]


def closure(index):
    return lambda region: region.lab[index]


def network(seed):
    torch = pytest.importorskip("torch")
    torch.manual_seed(seed)
    return cues.BackboneFeatures(torch.nn.Linear(3, 2))


@pytest.mark.parametrize("make", [lambda k: functools.partial(channel, index=k), closure, network])
def test_own_code_with_other_bound_values_is_refused(make, tmp_path):
    saltree.save_model(models.soh.replace(cue=make(1)), tmp_path / "model.json")
    assert saltree.load_model(tmp_path / "model.json", [make(1)]).attribute == "soh"
    with pytest.raises(CueError, match="other arguments or weights"):
        saltree.load_model(tmp_path / "model.json", [make(2)])


def test_the_keywords_of_a_partial_builder_are_settings(tmp_path):
    model = models.soh.replace(hierarchy=functools.partial(small_tree, cost="area"))
    saltree.save_model(model, tmp_path / "model.json")
    loaded = saltree.load_model(tmp_path / "model.json", [small_tree])
    assert repr(loaded.builder) == "small_tree(cost='area')"
    with pytest.raises(OptionError, match="unknown option 'inclusion'"):
        model.replace(inclusion=2)


def test_sigma_color_keeps_the_distance_of_the_affinity():
    model = models.soh.replace(fusion="lbp", affinity=cues.Affinity("mean", 3))
    assert model.replace(sigma_color=5).affinity == cues.Affinity("mean", 5)


def test_a_function_of_one_region_is_told_how_to_become_a_cue(scene):
    with pytest.raises(OptionError, match=r"saltree\.cue"):
        saltree.saliency(scene, closure(0))


def test_a_model_file_without_a_part_or_with_a_stray_entry_is_refused(tmp_path):
    saltree.save_model(models.soh.replace(fusion="max"), tmp_path / "model.json")
    data = json.loads((tmp_path / "model.json").read_text())
    fusion = data["parameters"].pop("fusion")
    for changed, cause in ((data, "lacks 'fusion'"), (data | {"fusion": fusion}, "stands beside")):
        (tmp_path / "model.json").write_text(json.dumps(changed))
        with pytest.raises(FormatError, match=cause):
            saltree.load_model(tmp_path / "model.json")


def mine(region):
    return region.lab[0]


def test_a_changed_copy_claims_only_what_is_true(tmp_path):
    def saved(model):
        saltree.save_model(model, tmp_path / "model.json")
        loaded = saltree.load_model(tmp_path / "model.json", [mine])
        return loaded.name, loaded.training.get("images"), "validation" in loaded.training

    model = get_model("boosted")
    images = model.training["images"]
    assert saved(model) == ("boosted", images, True)
    assert saved(model.replace(cue=mine)) == ("mine", None, False)
    assert saved(model.replace(cue=model.cue * mine)) == ("boosted * mine", images, False)
    assert saved(model.replace(sharpness=1)) == ("boosted", images, False)
    fused = saltree.load_model(Path(__file__).parents[1] / "released/models/learned-fusion.json")
    assert saved(fused.replace(stretch=False))[1] == 9
    assert saved(fused.replace(fusion="mean"))[1] is None


@pytest.mark.parametrize("name", ["compact", "logistic", "hp"])
def test_the_steps_of_a_model_give_its_map(scene, name):
    model = get_model(name)
    regions = model.score(model.build(scene))
    model.fuse(regions)
    np.testing.assert_array_equal(saltree.render(regions), saltree.saliency(scene, name))


def test_a_default_map_reads_its_picture_and_its_graph_once(scene, tmp_path):
    Image.fromarray(scene).save(path := tmp_path / "scene.png")
    with (
        mock.patch.object(picture, "decode", wraps=picture.decode) as decode,
        mock.patch.object(Regions, "__init__", autospec=True, side_effect=Regions.__init__) as read,
    ):
        saltree.saliency(path)
    assert [call.args[0] is path for call in decode.call_args_list].count(True) == 1
    assert read.call_count == 1


@pytest.mark.parametrize("unused", [{"fusion": models.Max()}, {"reinforcement": 0.1}])
def test_a_model_without_a_cue_refuses_what_only_follows_one(unused):
    with pytest.raises(OptionError, match="without a cue"):
        models.Model(cue=None, function=models.soh, **unused)
