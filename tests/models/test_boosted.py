from pathlib import Path

import numpy as np
import pytest
from skimage import data

import saltree
from saltree.batch import train_recipe
from saltree.metrics import binarize
from saltree.training.decoder.views import empty_margin
from tests import pictures


def test_it_finds_the_object():
    picture, disc = pictures.scene((500, 640))
    result = saltree.saliency(picture, "boosted")
    assert np.mean(binarize(result) != disc) < 0.01


@pytest.mark.parametrize(
    "texture", [data.brick, data.grass, data.gravel, lambda: pictures.noise((200, 300))]
)
def test_a_texture_has_no_confident_object(texture):
    result = saltree.saliency(texture(), "boosted")
    assert np.mean(result > 0.5) < 0.01
    assert not binarize(result).any()


@pytest.mark.parametrize("shape", [(1, 1), (1, 50), (50, 1), (3, 3), (60, 80)])
def test_degenerate_pictures(shape):
    assert not saltree.saliency(np.full((*shape, 3), 0.3), "boosted").any()
    assert np.isfinite(saltree.saliency(pictures.noise(shape), "boosted")).all()


@pytest.mark.parametrize("name", ["boosted", "dino"])
def test_the_weights_are_under_3_mb(name):
    assert (
        Path(saltree.models.__file__).with_name("weights").joinpath(f"{name}.json").stat().st_size
        < 3e6
    )


def test_the_recipe_trains_a_model_that_can_be_saved(tmp_path):
    def redness(region):
        return region.lab[1]

    folders = pictures.write_data_set(tmp_path, 5)
    model = train_recipe("boosted", *folders, [redness], n_regions=20)
    saltree.save_model(model, tmp_path / "mine.json")
    picture, _ = pictures.scene(seed=9)
    loaded = saltree.load_model(tmp_path / "mine.json", [redness])
    np.testing.assert_array_equal(
        saltree.saliency(picture, loaded), saltree.saliency(picture, model)
    )
    assert model.training["validation"]["images"] == 1


def test_the_empty_margin_holds_no_object():
    mask = np.zeros((60, 100), bool)
    mask[10:50, 10:60] = True
    assert empty_margin(mask) == (slice(0, 60), slice(60, 100))
    assert empty_margin(mask.T) == (slice(60, 100), slice(0, 60))
    assert empty_margin(mask[:, :70]) is None
