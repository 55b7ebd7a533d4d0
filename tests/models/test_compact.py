"""The default model."""

import subprocess
import sys
import zlib
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from skimage import data

import saltree
from saltree.backbones import Compact, Network
from saltree.cues import CenterPrior, Context
from saltree.models import get_model
from tests import pictures


def iou(first, second):
    return (first & second).sum() / (first | second).sum()


def test_it_is_the_default_and_needs_no_extra(photo):
    np.testing.assert_array_equal(saltree.saliency(photo), saltree.saliency(photo, "compact"))
    code = """if True:
        import sys
        sys.modules.update(dict.fromkeys(["torch", "onnx", "huggingface_hub", "safetensors"]))
        import saltree
        print(saltree.saliency(saltree.demo_photo()).max() > 0.9)
    """
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"True"


def test_the_package_stays_under_twenty_megabytes():
    files = [each for each in Path(saltree.__file__).parent.rglob("*") if each.is_file()]
    shipped = [each for each in files if "__pycache__" not in each.parts]
    assert sum(len(zlib.compress(each.read_bytes(), 1)) for each in shipped) < 20e6


def test_it_finds_a_subject_that_leaves_the_frame():
    found = saltree.saliency(data.astronaut()[:330, 100:380]) > 0.5
    assert found[120, 120]  # the face
    assert found[315, 120]  # the suit, at the frame
    assert not found[15, 260]


@pytest.mark.parametrize(
    "change",
    [
        lambda rgb: rgb // 4,
        lambda rgb: rgb // 3 + 160,
        lambda rgb: rgb * np.uint16(16),
        lambda rgb: rgb.mean(axis=2) / 255,
    ],
    ids=["dark", "washed out", "12 bits", "gray"],
)
def test_exposure_and_color_hardly_matter(change):
    photo = data.astronaut()
    assert iou(saltree.saliency(change(photo)) > 0.5, saltree.saliency(photo) > 0.5) > 0.85


@pytest.mark.parametrize("level", [3, 128, 250])
def test_a_noisy_wall_stays_dark(level):
    wall = np.random.default_rng(0).normal(level, 1.5, (200, 300, 3)).clip(0, 255)
    assert saltree.saliency(wall.astype(np.uint8)).max() < 0.5


@pytest.mark.parametrize("ends", [(1, 0), (0, 1), (0.9, 0.1)])
def test_an_even_slope_stays_dark(ends):
    slope = np.tile(np.linspace(*ends, 400), (300, 1))
    assert not saltree.saliency(slope).any()
    assert not saltree.saliency(slope.T).any()


@pytest.mark.parametrize("build", [saltree.bpt, saltree.ucm])
def test_it_scores_any_merge_tree(build):
    picture, mask = pictures.scene((96, 128))
    assert iou(saltree.saliency(build(picture), "compact") > 0.5, mask) > 0.9


def test_it_reads_the_edited_attribute(photo):
    _, h = saltree.saliency(photo, return_graph=True)
    saltree.Regions(h).write("decoder_saliency", np.zeros(len(h)))
    assert saltree.saliency(h, "compact").max() < 0.5


@pytest.mark.skipif(not find_spec("onnx"), reason="needs the extra deep")
@pytest.mark.parametrize(("built", "model"), [("dino", "compact"), ("compact", "dino")])
def test_no_model_takes_the_other_decoders_saliency_for_its_own(photo, built, model):
    h = saltree.object_tree(photo, 50, backbone=built)
    bare = h.copy()
    saltree.Regions(bare).erase(["decoder_saliency"])
    result, scored = saltree.saliency(h, model, return_graph=True)
    np.testing.assert_array_equal(result, saltree.saliency(bare, model))
    assert (h.graph["decoder"], scored.graph["decoder"]) == (
        built,
        get_model(model).builder.network.name,
    )


def test_the_quick_context_is_a_part_of_the_whole(tree):
    regions = saltree.Regions(tree)
    whole, quick = (Context(CenterPrior(), each).table(regions) for each in (False, True))
    assert 20 < len(quick) < len(whole)
    for name, values in quick.items():
        np.testing.assert_array_equal(values, whole[name])


def test_its_recipe_and_its_file_give_a_model_of_its_kind(tmp_path, photo):
    pictures.write_data_set(tmp_path, 4)
    folders = tmp_path / "images", tmp_path / "masks"
    model = saltree.batch.train_recipe("compact", *folders, validation=0, progress=False)
    saltree.save_model(model, tmp_path / "model.json")
    loaded = saltree.load_model(tmp_path / "model.json")
    assert loaded.attribute == "probability"
    assert loaded.closer_look
    assert loaded.builder == get_model("compact").builder
    np.testing.assert_array_equal(saltree.saliency(photo, loaded), saltree.saliency(photo, model))


@pytest.mark.parametrize("width", [48, 64, 100])
def test_a_thumbnail_gives_the_map_of_its_photo(width):
    photo = Image.fromarray(saltree.demo_photo())
    size = width, width * 2 // 3
    whole = Image.fromarray(saltree.saliency(photo)).resize(size, Image.Resampling.BOX)
    expected = np.asarray(whole) > 0.5
    found = saltree.saliency(photo.resize(size, Image.Resampling.LANCZOS)) > 0.5
    assert (found & expected).sum() / (found | expected).sum() > 0.8


def test_a_thumbnail_is_enlarged_without_blur():
    small = saltree.demo_photo()[::5, 100:460:5][:72]
    enlarged = small.repeat(4, axis=0).repeat(4, axis=1)
    np.testing.assert_array_equal(Compact()(small), Compact()(enlarged))
    np.testing.assert_array_equal(*(Network()(each).saliency for each in (small, enlarged)))
