"""Layers through folders: the commands, and the functions behind them."""

import sys
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy.ndimage import gaussian_filter
from typer.testing import CliRunner

import saltree
from saltree.batch import plan_maps
from saltree.cli import app
from saltree.cues import SOH, Layer, LayerDistance
from saltree.errors import DatasetError, ImageError, OptionError
from tests.layered import best_node, depth_scene, disc, iou, six_channels
from tests.viz.inspector.pages import graph_of

CUES = """
from saltree.cues import SOH, Layer, LayerDistance
depth = SOH(LayerDistance("depth"))
sixth = SOH(LayerDistance("channels", channel=5))
near = -Layer("depth")
"""
LAYERS = {"depth": "depth"}


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("layer_cues.py").write_text(CUES)
    for name in ("images", "depth", "masks", "six"):
        Path(name).mkdir()
    for k in range(4):
        rgb, depth, mask = depth_scene(k)
        Image.fromarray(rgb).save(f"images/{k}.png")
        Image.fromarray(depth).save(f"depth/{k}_depth.png")
        Image.fromarray(mask).save(f"masks/{k}.png")
    np.save("six/0.npy", six_channels(0)[0])
    tifffile.imwrite(
        "six/1.tif", np.moveaxis(six_channels(1)[0], 2, 0) * np.uint16(16), metadata={"axes": "CYX"}
    )
    yield
    sys.modules.pop("layer_cues", None)


def run(command, status=0):
    result = CliRunner().invoke(app, command.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def overlap(path, seed):
    return iou(saltree.read_gray(path) > 0.5, disc(seed))


@pytest.mark.parametrize("cue", ["depth", "near"])
def test_run_finds_an_object_that_differs_only_in_depth(cue):
    run(f"run images -o maps --layer depth=depth --cue layer_cues:{cue}")
    assert min(overlap(f"maps/{k}.png", k) for k in range(4)) > 0.9


def test_run_finds_an_object_that_differs_only_in_a_sixth_channel():
    run("run six -o maps --cue layer_cues:sixth --write-cutouts cut")
    assert min(overlap(f"maps/{k}.png", k) for k in range(2)) > 0.9
    assert saltree.read_image("cut/0.png").shape == (96, 128, 3)


def test_saved_graphs_have_the_object_as_a_node_and_keep_their_layers():
    run("graph images/2.png six -o graphs --model soh")
    run("graph images/2.png -o d.saltree --model soh --layer depth=depth/2_depth.png")
    assert best_node(saltree.load("graphs/2.saltree"), disc(2)) < 0.7
    assert best_node(saltree.load("graphs/1.saltree"), disc(1)) > 0.95
    assert best_node(saltree.load("d.saltree"), disc(2)) > 0.95
    run("run d.saltree -o maps --cue layer_cues:depth")
    assert overlap("maps/d.png", 2) > 0.9


def test_weights_and_unknown_values_are_options():
    common = "graph images/0.png -o a.saltree --model none --layer depth=depth/0_depth.png"
    run(f"{common} --unknown depth=nan --set layer_weights.depth=2")
    h = saltree.load("a.saltree")
    assert h.picture.layers["depth"].min() == 0
    assert dict(h.graph["builder"]["layer_weights"]) == {"depth": 2}


def test_inspect_shows_a_cue_on_a_layer():
    run("inspect images/0.png -o a.html --layer depth=depth/0_depth.png --cue layer_cues:near")
    assert "near" in [each["name"] for each in graph_of(Path("a.html"))["attributes"]]


def test_a_doubtful_alpha_is_settled_by_an_option():
    Image.fromarray(six_channels()[0][..., [0, 1, 2, 5]]).save("four.png")
    assert "--no-transparency" in run("run four.png -o maps --model soh", 1)
    run("run four.png -o maps --model soh --no-transparency --write-cutouts cut")
    assert saltree.image.read_rgba("cut/four.png")[..., 3].max() == 255


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--layer depth", "NAME=DIR"),
        ("--layer a=depth --layer a=masks", "two of --layer"),
        ("--layer a=depth --unknown b=0", "no --layer"),
        ("--layer a=depth --unknown a=x", "a number"),
        ("--layer depth=depth", "would change nothing"),
        ("--layer depth=six --model soh", "no layer 'depth' in six for 2 file"),
        ("--layer depth=images --model soh", "its own layer"),
        ("--cue layer_cues:near", "no layer 'depth'; it has none: add it with --layer"),
    ],
)
def test_mistakes_are_named(options, cause):
    assert cause in run(f"run images -o maps {options}", 1)


def test_a_changed_layer_makes_its_map_anew():
    def new(**layers):
        return [r.is_new for r in plan_maps("images", "maps", model="soh", layers=layers).run()]

    new(depth="depth")
    Image.fromarray(depth_scene(9)[1]).save("depth/1_depth.png")
    assert new(depth="depth") == [False, True, False, False]
    assert all(new(depth=saltree.image.LayerSource("depth", unknown=1)))


def test_a_layer_is_never_replaced_nor_taken_for_a_picture():
    with pytest.raises(DatasetError, match="would replace the input"):
        plan_maps("images", "masks", model="soh", layers={"x": "masks"}, overwrite=True)
    Path("depth").rename("images/depth")
    assert len(plan_maps("images", "maps", model="soh", layers={"depth": "images/depth"})) == 4


def test_arrays_that_are_no_pictures_are_passed_over():
    np.save("images/0.npy", six_channels()[0])
    np.save("images/table.npy", np.ones((9, 9)))
    assert len(plan_maps("images", "maps").passed_over) == 2


def test_compare_gives_layers_to_models_and_functions_on_workers():
    methods = {
        "cue": SOH(LayerDistance("depth")),
        "function": lambda image: image.layers["depth"] < 2000,
        "colors": lambda image: image.mean(axis=2) / 255,
    }
    comparison = saltree.compare("images", "masks", methods, layers=LAYERS, jobs=2, report="out")
    cue, function, colors = (comparison.summary(name)["max_f"] for name in methods)
    assert min(cue, function) > 0.9 > 0.5 > colors
    with pytest.raises(OptionError, match="for all methods"):
        saltree.compare("images", "masks", [{"layers": LAYERS}])
    assert "depth" in run("eval masks --images images --layer depth=depth --cue layer_cues:depth")


def test_a_head_on_a_blurred_mask_beats_its_model():
    for k in range(4):
        saltree.write_png(f"hint/{k}.png", gaussian_filter(disc(k) * 1.0, 4))
    layers = {"hint": "hint"}
    head = saltree.train_head("boosted", "images", "masks", [Layer("hint")], layers=layers)
    scores = saltree.compare("images", "masks", {"old": "boosted", "new": head}, layers=layers)
    assert scores.summary("new")["max_f"] > scores.summary("old")["max_f"] + 0.2
    assert head.builder == saltree.models.get_model("boosted").builder
    assert head.training["validation"]["max_f"] > 0.8


def test_a_trained_model_asks_for_the_layers_that_its_tree_saw():
    run("train images masks -o m.json --hierarchy bpt --layer depth=depth --cue layer_cues:near")
    model = saltree.load_model("m.json")
    assert dict(model.builder.layer_weights) == {"depth": 1}
    assert model.training["validation"]["max_f"] > 0.9
    with pytest.raises(ImageError, match="no layer 'depth'"):
        saltree.saliency("images/0.png", model)


def test_a_trained_model_sees_a_layer_on_a_picture_of_one_color():
    options = {"hierarchy": "bpt", "layers": LAYERS, "reinforcement": None}
    model = saltree.train("images", "masks", [Layer("depth")], **options)
    _, depth, mask = depth_scene(7)
    assert iou(saltree.saliency(mask * 0.0, model, layers={"depth": depth}) > 0.5, mask) > 0.9


def test_graphs_that_layers_have_shaped_do_not_go_under_a_model_of_colors():
    size = {"n_regions": 200, "working_size": 250}
    saltree.batch.plan_graphs("images", "graphs", model="none", layers=LAYERS, **size).run()
    with pytest.raises(OptionError, match="not by the model's"):
        saltree.train_head("boosted", "graphs", "masks", [Layer("depth")])
    assert saltree.node_table("graphs", "masks", [Layer("depth")]).columns == ["depth"]


def test_a_recipe_crops_layers_with_its_empty_margins():
    shapes = set()

    @saltree.array_cue
    def nearest(regions):
        shapes.add(regions.picture.layers["depth"].shape)
        return Layer("depth", "min")(regions)

    saltree.training.train_recipe("boosted", "images", "masks", [nearest], layers=LAYERS, jobs=1)
    assert len(shapes) > 1
