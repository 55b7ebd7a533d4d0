from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy import ndimage

import saltree
from saltree.batch import plan_graphs, plan_maps
from saltree.builders import BPT
from saltree.errors import OptionError
from saltree.graph.operations.expose import exposed
from saltree.models import get_model
from tests import pictures

# With levels that a quarter of the brightness keeps, the maps can be compared exactly.
PHOTO = saltree.demo_photo() // 4 * 4
SMALL = PHOTO[::3, ::3]
RAW = {"smooth": False, "products": 1}
CHANGES = {
    "dark": lambda rgb: rgb // 4,
    "washed out": lambda rgb: rgb // 4 + 150,
    "10 bits": lambda rgb: rgb * np.uint16(4),
    "12 bits": lambda rgb: rgb * np.uint16(16),
}


def assert_alike(found, expected):
    assert expected.max() > 0.5
    assert np.abs(found - expected).mean() < 0.01


@pytest.mark.parametrize("name", ["compact", "boosted", "logistic", "dino"])
def test_exposure_and_depth_do_not_matter(name):
    if name == "dino":
        pytest.importorskip("onnx", reason="needs the extra deep")
    expected = saltree.saliency(PHOTO, name)
    for change in CHANGES.values():
        assert_alike(saltree.saliency(change(PHOTO), name), expected)


@pytest.mark.parametrize("name", ["soh", "hp"])
def test_nor_do_they_matter_to_the_learned_fusion(name):
    expected = saltree.saliency(PHOTO, name, fusion="learned")
    for change in CHANGES.values():
        assert_alike(saltree.saliency(change(PHOTO), name, fusion="learned"), expected)
    assert not get_model(name).builder.auto_exposure
    assert not get_model(name).replace(fusion="learned", auto_exposure=False).builder.auto_exposure


@pytest.mark.parametrize("name", pictures.FLAT)
def test_a_nearly_flat_picture_has_nothing_salient(name):
    for picture in (pictures.flat(name), pictures.flat(name) * np.uint16(16)):
        assert saltree.saliency(picture, "boosted").max() < 0.5


def test_the_setting_prints_saves_and_outlasts_a_change_of_builder(tmp_path):
    on = get_model("boosted")
    off = on.replace(auto_exposure=False)
    assert "auto_exposure=True" in repr(on)
    saltree.save_model(off, tmp_path / "off.json")
    assert saltree.load_model(tmp_path / "off.json") == off != on
    assert on.replace(builder=BPT(50)).builder.auto_exposure
    assert not off.replace(hierarchy="object_tree").builder.auto_exposure
    with pytest.raises(OptionError, match="auto_exposure"):
        on.replace(auto_exposure="yes")


def test_it_is_off_in_the_papers_models_and_in_files_of_format_1():
    old = saltree.load_model(Path(__file__).parents[1] / "released" / "models" / "forest.json")
    for model in (old, "soh", "hp"):
        h = saltree.saliency(SMALL // 4, model, return_graph=True)[1]
        assert h.picture.rgb.max() < 64


@pytest.mark.parametrize("build", [saltree.bpt, saltree.ucm, saltree.pyramid])
def test_each_builder_can_stretch(build):
    h = build(SMALL * np.uint16(4), working_size=40, auto_exposure=True)
    assert h.picture.exposure == (0, 1008)
    assert h.graph["builder"]["auto_exposure"]
    plain = build(pictures.exposed(SMALL * np.uint16(4)), working_size=40)
    np.testing.assert_array_equal(h.picture.rgb, plain.picture.rgb)


def on_grid(rgb):
    labels = np.arange(20).reshape(4, 5).repeat(34, axis=0).repeat(40, axis=1)[: len(rgb)]
    return saltree.from_merges(rgb, labels, [[0, 1], *([k, k + 18] for k in range(2, 20))])


def test_a_stretched_copy_is_the_graph_of_the_stretched_picture_with_the_users_edits():
    dark, expected = on_grid(SMALL // 4), saltree.Regions(on_grid(pictures.exposed(SMALL // 4)))
    dark.nodes[3]["lab"] = tuple(np.add(dark.nodes[3]["lab"], (0, 0, 1e-2)))
    dark.edges[0, 1]["weight"] = 0.0
    found = exposed(saltree.Regions(dark))
    edit = (found.nodes == 3)[:, None] * [0, 0, 1e-2]
    np.testing.assert_allclose(found["lab"], expected["lab"] + edit, atol=1e-3)
    is_cut = found.adjacency.first + found.adjacency.second == 1
    weights = expected.adjacency["weight"] * ~is_cut
    np.testing.assert_allclose(found.adjacency["weight"], weights, atol=1e-2)


def test_a_users_dark_graph_is_scored_as_a_bright_one_and_keeps_its_colors():
    dark = on_grid(SMALL // 4)
    before = dark.copy()
    scored, bright = (get_model("boosted")(h) for h in (dark, on_grid(SMALL)))
    assert scored is dark
    assert (dark.picture, dark.nodes[0]["lab"]) == (before.picture, before.nodes[0]["lab"])
    assert dark.nodes[0].keys() == bright.nodes[0].keys()
    assert_alike(saltree.render(dark), saltree.render(bright))
    unstretched = saltree.saliency(before, "boosted", auto_exposure=False)
    assert np.abs(unstretched - saltree.render(bright)).mean() > 0.01


def test_a_run_on_12_bit_files_gives_the_map_also_from_saved_graphs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("images").mkdir()
    tifffile.imwrite("images/a.tif", PHOTO * np.uint16(16), photometric="rgb")
    plan_maps("images", "maps", write_cutouts="cut", model="boosted").run()
    assert_alike(saltree.read_gray("maps/a.png"), saltree.saliency(PHOTO, "boosted"))
    plan_graphs("images", "graphs", model="boosted").run()
    plan_maps("graphs", "again", images="images").run()
    np.testing.assert_array_equal(saltree.read_gray("again/a.png"), saltree.read_gray("maps/a.png"))
    cut = np.asarray(Image.open("cut/a.png"))
    kept = ndimage.binary_erosion(cut[..., 3] == 255, np.ones((5, 5)))  # the edge loses its tint
    np.testing.assert_allclose(cut[kept, :3], PHOTO[kept], atol=1)
    plan = plan_maps("images", "maps", model="boosted", auto_exposure=False)
    assert plan.run()[0].is_new


def test_training_and_comparing_see_12_bit_files_as_plain_ones(tmp_path):
    images, masks = pictures.write_data_set(tmp_path, 3)
    (deep := tmp_path / "deep").mkdir()
    for path in images.iterdir():
        samples = saltree.read_image(path) * np.uint16(16)
        tifffile.imwrite(deep / f"{path.stem}.tif", samples, photometric="rgb")
    tables = [saltree.node_table(folder, masks, ["lab"], **RAW) for folder in (images, deep)]
    np.testing.assert_allclose(tables[0].features, tables[1].features, atol=0.5)
    scores = [
        saltree.compare(folder, masks, {"b": "boosted"}).summary("b")["mae"]
        for folder in (images, deep)
    ]
    assert scores[0] == pytest.approx(scores[1], abs=0.002)
    assert saltree.train(deep, masks, ["lab"]).auto_exposure
    off = saltree.train(images, masks, ["lab"], auto_exposure=False)
    assert (off.auto_exposure, off.builder.auto_exposure) == (False, False)


def test_graphs_that_were_built_without_it_train_a_model_that_has_it(tmp_path):
    images, masks = pictures.write_data_set(tmp_path, 3)
    size = {"n_regions": 200, "working_size": 250}
    plan_graphs(images, tmp_path / "graphs", masks=masks, model="none", **size).run()
    assert saltree.train(tmp_path / "graphs", cues=["lab"]).builder.auto_exposure
    assert saltree.train_head("boosted", tmp_path / "graphs", masks, ["lab"]).auto_exposure
    stretched, plain = (
        saltree.node_table(tmp_path / "graphs", cues=["lab"], auto_exposure=each, **RAW).features
        for each in (True, False)
    )
    assert np.ptp(stretched[:, 1]) > 1.1 * np.ptp(plain[:, 1])
