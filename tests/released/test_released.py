"""What the releases computed and wrote. The files here come from them, and are never made anew.

Those of format 1 are from 46baf42, and those of format 2 from 3d95475.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import saltree
from saltree.models import get_model

HERE = Path(__file__).parent
FEATURES = np.load(HERE / "features.npz")


@saltree.cue
def warmth(region):
    return max(region.lab[1], 0)


@dataclass(frozen=True)
class Channel(saltree.Cue):
    index: int

    def compute(self, regions):
        return regions["lab"][:, self.index]


def assert_is_pinned(saliency, name):
    """Allow for a few regions that another processor's rounding moves, and for 8-bit products."""
    error = np.abs(saliency - np.asarray(Image.open(HERE / "maps" / f"{name}.png")) / 255)
    assert error.mean() < (0.015 if "dino" in name else 0.003)
    assert np.mean(error > 0.1) < (0.03 if "dino" in name else 0.002)


def skip_without_backbone(name):
    if "dino" in name:
        pytest.importorskip("onnx", reason="needs the extra deep")


@pytest.fixture
def regions(photo):
    """A tree that is stored, so that no tie in the merging can change it."""
    return saltree.Regions(saltree.from_merges(photo, FEATURES["labels"], FEATURES["children"]))


@pytest.mark.parametrize("name", ["boosted", "logistic", "soh", "hp"])
def test_a_shipped_model_gives_its_map(name):
    assert_is_pinned(saltree.saliency(saltree.demo_photo(), name, auto_exposure=False), name)


@pytest.mark.parametrize("name", ["boosted", "logistic"])
def test_each_named_feature_keeps_its_place_and_values(regions, name):
    features, pinned = get_model(name).cue.features, FEATURES[name]
    columns = FEATURES[f"{name}_columns"]
    assert features.columns(regions) == columns.tolist()
    is_off = np.abs(features(regions)[::10] - pinned) > 1e-3 * np.abs(pinned).max(axis=0) + 1e-6
    # Rounding can swap two nearly equal values, which moves their ranks.
    allowed = np.where(np.char.startswith(columns, "rank("), 2, 0)
    assert columns[is_off.sum(axis=0) > allowed].tolist() == []


def test_the_features_of_dino_keep_their_places(regions):
    skip_without_backbone("dino")
    found, pinned = saltree.cues.Dino()(regions)[::50], FEATURES["dino"]
    for part in np.split(np.arange(792), [384, 768]):
        assert np.corrcoef(found[:, part].ravel(), pinned[:, part].ravel())[0, 1] > 0.98


@pytest.mark.parametrize("path", sorted(HERE.glob("models/*.json")), ids=lambda path: path.stem)
def test_a_model_file_gives_its_map_also_when_saved_again(path, photo, tmp_path):
    skip_without_backbone(path.stem)
    own = [warmth, Channel(2)]
    model = saltree.load_model(path, own)
    saliency = saltree.saliency(photo, model)
    assert_is_pinned(saliency, path.stem)
    saltree.save_model(model, tmp_path / "again.json")
    again = saltree.load_model(tmp_path / "again.json", own)
    np.testing.assert_array_equal(saltree.saliency(photo, again), saliency)
    assert again.training == model.training


def test_the_graph_of_a_dark_picture_gives_its_map(photo):
    h = saltree.bpt(photo // 3, 80)
    assert_is_pinned(saltree.saliency(h, HERE / "models" / "compact.json"), "compact-dark")


def test_a_graph_of_format_2_opens_whole_also_when_saved_again(tmp_path):
    saltree.save(saltree.load(HERE / "format-2.saltree"), tmp_path / "again.saltree")
    depth = np.hypot(*(np.indices((50, 75)) - [[[20]], [[38]]]))
    for path in (HERE / "format-2.saltree", tmp_path / "again.saltree"):
        h = saltree.load(path)
        h.validate()
        assert (len(h), h.number_of_edges()) == (60, 337)
        assert h.nodes["note"] == {"text": "a cup, café"}
        assert h.edges["note", 3] == {"kind": "about", "weight": 0.5}
        assert sum(kind == "similar" for *_, kind in h.edges(data="kind")) == 43
        layer = h.picture.layers["depth"]
        assert np.isnan(layer[:6, :10]).all()
        np.testing.assert_allclose(layer[20::2, ::2], depth[10:], atol=0.6)
        regions = saltree.Regions(h)
        np.testing.assert_allclose(saltree.cues.Layer("depth")(regions), regions["depth"], 1e-5)
        assert_is_pinned(saltree.render(h), "graph-2")
        assert saltree.explain(h, pixel=(35, 72)).value == pytest.approx(saltree.render(h)[35, 72])


def test_a_graph_of_format_2_is_scored_and_selected_from_as_it_was(photo):
    h = saltree.load(HERE / "format-2.saltree")
    model = HERE / "models" / "compact.json"
    assert_is_pinned(saltree.saliency(h, model, guide=photo[::2, ::2]), "graph-2")
    found = saltree.select(h, [(35, 72, True)]) > 0.5  # by networks that have been fitted anew
    pinned = np.asarray(Image.open(HERE / "maps" / "graph-2-selected.png")) > 127
    assert (found & pinned).sum() / (found | pinned).sum() > 0.9


def test_a_graph_of_format_2_takes_a_closer_look(photo):
    h = saltree.load(HERE / "format-2.saltree")
    closer = saltree.look_closer(h, photo[::2, ::2], (58, 80, 82, 105))
    assert closer.graph["builder"] == h.graph["builder"]
    assert len(closer.leaves) > len(h.leaves)
    np.testing.assert_array_equal(closer.picture.layers["depth"], h.picture.layers["depth"])
