"""What release 46baf42 computed and wrote. The files here come from it, and are never made anew."""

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
def test_a_model_file_of_format_1_gives_its_map_also_when_saved_again(path, photo, tmp_path):
    skip_without_backbone(path.stem)
    own = [warmth, Channel(2)]
    model = saltree.load_model(path, own)
    saliency = saltree.saliency(photo, model)
    assert_is_pinned(saliency, path.stem)
    saltree.save_model(model, tmp_path / "again.json")
    again = saltree.load_model(tmp_path / "again.json", own)
    np.testing.assert_array_equal(saltree.saliency(photo, again), saliency)
    assert again.training == model.training
