"""The second look at the subject of a large photo."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

import saltree
from saltree.backbones import Network
from saltree.errors import OptionError
from saltree.models import get_model

pytest.importorskip("onnx", reason="needs the extra deep")
decode = Network.__call__


def creature(size):
    """Return a small red body on thin legs, on a gray slope, and its mask."""
    canvas = Image.new("L", (1600, 1200))
    draw = ImageDraw.Draw(canvas)
    draw.ellipse((900, 500, 1160, 660), 255)
    for x in range(940, 1130, 36):
        draw.line((x, 620, x + (x - 1030) // 4, 770), 255, 5)
    mask = np.asarray(canvas.resize(size, Image.Resampling.BOX)) > 127
    ground = np.linspace(150, 210, size[1])[:, None, None]
    noise = np.random.default_rng(0).normal(0, 2, (*mask.shape, 3))
    return np.uint8(np.where(mask[..., None], (170, 40, 30), ground) + noise), mask


@pytest.fixture(scope="module")
def large():
    rgb, mask = creature((1600, 1200))
    return rgb, mask, *saltree.saliency(rgb, "dino", return_graph=True)


@pytest.fixture
def looks(monkeypatch):
    """Collect the pictures that the networks see."""
    seen = []

    def watched(network, rgb, *others):
        seen.append(rgb)
        return decode(network, rgb, *others)

    monkeypatch.setattr(Network, "__call__", watched)
    return seen


def test_thin_parts_come_out_better(large):
    rgb, mask, saliency, _ = large
    once = saltree.saliency(rgb, "dino", closer_look=False)
    assert np.sum((saliency > 0.5) != mask) < 0.7 * np.sum((once > 0.5) != mask)


def test_the_map_is_that_of_an_ordinary_graph(large, tmp_path):
    rgb, _, saliency, h = large
    h.validate()
    np.testing.assert_array_equal(saltree.render(h, guide=rgb), saliency)
    assert saltree.explain(h, pixel=(580, 1030)).value == pytest.approx(saliency[580, 1030])
    saltree.save(h, tmp_path / "h.saltree")
    again = saltree.saliency(tmp_path / "h.saltree", "dino", guide=rgb)
    np.testing.assert_allclose(again, saliency, atol=1e-4)
    assert h.graph["builder"] == get_model("dino").builder(rgb[::8, ::8]).graph["builder"]
    assert saltree.correct(h.copy(), background=[(580, 1030)])[580, 1030] < 0.01


def test_small_pictures_and_empty_ones_get_one_look(looks):
    saltree.saliency(creature((1000, 750))[0], "dino", closer_look=True)
    assert not saltree.saliency(np.zeros((1000, 1000)), "dino", closer_look=True).any()
    assert len(looks) == 2


def test_any_model_on_an_object_tree_can_look_closer(large, looks):
    cue = saltree.cues.DecoderSaliency()
    saltree.saliency(large[0], cue, "object_tree", fusion="none", closer_look=True)
    assert len(looks) == 2


def test_a_second_look_that_finds_something_else_is_dropped(large, monkeypatch):
    def blind(*arguments):
        seen.append(decoded := decode(*arguments))
        return decoded._replace(saliency=decoded.saliency * (len(seen) == 1))

    once = saltree.saliency(large[0], "dino", closer_look=False)
    seen = []
    monkeypatch.setattr(Network, "__call__", blind)
    np.testing.assert_array_equal(saltree.saliency(large[0], "dino", closer_look=True), once)


def test_the_setting_is_saved_and_used_or_refused(large, tmp_path):
    dino = get_model("dino")
    assert dino.closer_look
    assert not dino.replace(hierarchy="bpt").closer_look
    assert not get_model("boosted").closer_look
    saltree.save_model(dino.replace(closer_look=False), tmp_path / "m.json")
    assert not saltree.load_model(tmp_path / "m.json").closer_look
    with pytest.raises(OptionError, match="object_tree"):
        get_model("boosted").replace(closer_look=True)
    with pytest.raises(OptionError, match="True or False"):
        dino.replace(closer_look="yes")
    with pytest.raises(OptionError, match="already built"):
        saltree.saliency(large[3], "dino", closer_look=False)
