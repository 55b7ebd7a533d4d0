"""Cues that need a network's attributes, and the names that those attributes take."""

import json
from pathlib import Path

import numpy as np
import pytest

import saltree
from saltree import cues, models
from saltree.backbones import Compact, Network, network
from saltree.backbones.compact import WEIGHTS
from saltree.errors import OptionError
from tests import pictures

RELEASED = Path(__file__).parents[1] / "released"


def sure(region):
    return region["decoder_saliency"] ** 2


@pytest.mark.parametrize("attribute", ["decoder_saliency", "embedding", "compact"])
def test_any_model_gives_a_cue_what_it_needs(photo, attribute):
    built = saltree.object_tree(photo, 20, auto_exposure=False)
    bare = built.copy()
    saltree.Regions(bare).erase([attribute])
    cue = cues.Needs(lambda region: np.sum(region[attribute]), attribute)
    models.Model(cue=2 * cue)(bare)
    found, expected = (saltree.Regions(h)[attribute] for h in (bare, built))
    np.testing.assert_allclose(found, expected, atol=1e-3)


def test_a_need_that_the_network_cannot_meet_is_refused():
    with pytest.raises(OptionError, match="attribute of the network compact"):
        cues.Needs(sure, "dino", "compact")


def test_a_file_of_format_2_still_gives_a_users_cue_what_its_class_gave(photo, tmp_path):
    data = json.loads((RELEASED / "models" / "compact-changed.json").read_text())
    data["parameters"]["cue"] = {"own": "sure", "parameters": {}, "bound": None}
    (tmp_path / "own.json").write_text(json.dumps(data))
    model = saltree.load_model(tmp_path / "own.json", [saltree.cue(sure)])
    expected = saltree.saliency(photo, model, cue=cues.DecoderSaliency("compact") ** 2)
    np.testing.assert_allclose(saltree.saliency(photo, model), expected, atol=1e-6)


def test_a_second_network_on_one_backbone_keeps_its_name(monkeypatch):
    monkeypatch.setitem(network.NETWORKS, "later", Compact())
    assert (Network("later").name, Network("later").features) == ("later", "compact")
    assert Network(Compact()).name == "compact2"
    on_later = models.soh.replace(hierarchy="object_tree", backbone="later")
    assert on_later.builder.network == Network("later")
    assert on_later.replace(backbone="compact2").builder.network == Network()


@pytest.mark.parametrize("name", ["embedding", "compact"])
@pytest.mark.parametrize("saved", [False, True])
def test_no_score_replaces_a_builders_features(scene, name, saved):
    h = saltree.load(RELEASED / "format-2.saltree") if saved else saltree.object_tree(scene, 9)
    before = saltree.Regions(h)[name]

    def named_alike(region):
        return 1

    named_alike.__name__ = name
    for arguments in (("area", name), (named_alike,)):
        with pytest.raises(OptionError, match="holds a network's features"):
            saltree.score(h, *arguments)
    np.testing.assert_array_equal(saltree.Regions(h)[name], before)


def test_those_names_are_free_on_a_graph_without_such_features(tree):
    for value in (1, 2):
        saltree.score(tree, value, "embedding")
    assert tree.nodes[0]["embedding"] == 2


def test_a_cue_finds_what_it_needs_without_a_model_and_leaves_the_graph_alone(photo, tmp_path):
    h = saltree.bpt(photo, 12)
    found = saltree.score(h, cues.Needs(sure))
    np.testing.assert_allclose(found, cues.DecoderSaliency("compact2")(saltree.Regions(h)) ** 2)
    assert found.max() > 0.5
    assert "decoder_saliency" not in h.nodes[0]
    table = saltree.node_table(*pictures.write_data_set(tmp_path, 2), [cues.Needs(sure)], jobs=1)
    assert table.features.any()


def test_two_networks_are_never_taken_for_each_other(photo):
    pytest.importorskip("onnx", reason="needs the extra deep")
    h = saltree.object_tree(photo, 20)
    expected = saltree.saliency(h)
    squares = cues.DecoderSaliency("dino") ** 2 - cues.DecoderSaliency("compact2") ** 2
    np.testing.assert_allclose(
        saltree.saliency(h, cues.Needs(sure, network="dino") - cues.Needs(sure)),
        saltree.saliency(h, squares),
        atol=1e-5,
    )
    saltree.score(h, cues.DecoderSaliency("dino"))
    assert h.graph["decoder"] == "dino"
    np.testing.assert_allclose(saltree.saliency(h), expected, atol=0.02)


def test_a_models_own_decoder_counts_on_any_graph(scene, tmp_path):
    shipped = (WEIGHTS / "compact2_decoder.onnx").read_bytes()
    (path := tmp_path / "mine.onnx").write_bytes(shipped + b"\x28\x02")  # another model_version
    default = models.get_model()
    mine = default.replace(decoder=path)
    assert mine.replace(hierarchy="bpt") == default.replace(hierarchy="bpt", decoder=path)
    assert mine.replace(hierarchy="bpt").network.decoder == str(path)
    for built, model, is_kept in [
        (default, mine, False),
        (mine, mine, True),
        (mine, default, True),
    ]:
        h = built.build(scene)
        saltree.score(h, 0, "decoder_saliency")
        assert model.score(h)["decoder_saliency"].any() != is_kept


@pytest.mark.parametrize("attribute", ["compact", "embedding"])
def test_a_trained_cue_never_reads_features_of_other_weights(tmp_path, photo, attribute):
    pictures.write_data_set(tmp_path, 2)
    folders = tmp_path / "images", tmp_path / "masks"
    model = saltree.train_head("compact", *folders, [attribute], validation=0, progress=False)
    maps, h = [], model.builder(photo)
    h.graph["weights_of"] = h.graph["weights_of"] | {attribute: "other"}
    for factor in (1, -3):
        regions = saltree.Regions(h)
        regions.write(attribute, factor * regions[attribute])
        maps.append(saltree.saliency(h, model))
    np.testing.assert_array_equal(*maps)
    with pytest.raises(OptionError, match="train it anew"):
        model.replace(backbone="dino")
