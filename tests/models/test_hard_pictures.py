"""The two networks' models on pictures unlike their photos: frames, drawings and panoramas."""

from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage
from skimage import data

import saltree
from saltree.errors import CueError
from saltree.models import get_model

needs_deep = pytest.mark.skipif(not find_spec("onnx"), reason="needs the extra deep")
PHOTO = data.astronaut()[::2, ::2]


@pytest.fixture(params=["compact", pytest.param("dino", marks=needs_deep)])
def model(request):
    return request.param


def iou(first, second):
    return (first & second).sum() / (first | second).sum()


def lettering(draw):
    draw.text((40, 130), "Harbor 1908", 255, font_size=90)


def lines(draw):
    draw.ellipse((220, 40, 380, 200), outline=255, width=3)
    draw.line([(300, 200), (310, 300), (290, 380)], 255, 3)
    draw.polygon([(310, 300), (400, 250), (380, 310)], outline=255, width=3)


def discs(draw):
    for row, column in np.ndindex(5, 5):
        draw.circle((100 + 100 * column, 50 + 75 * row), 24, 255)


def drawing(shapes, paper, color):
    shapes(ImageDraw.Draw(alpha := Image.new("L", (600, 400))))
    picture = Image.new("RGB", alpha.size, paper)
    picture.paste(color, mask=alpha)
    return np.asarray(picture), np.asarray(alpha) / 255


@pytest.mark.parametrize("shapes", [lettering, lines, discs])
@pytest.mark.parametrize("colors", [("white", (20, 90, 40)), ("black", (250, 220, 90))])
def test_a_cut_out_keeps_the_ink_and_drops_the_ground_outside_it(model, shapes, colors):
    picture, ink = drawing(shapes, *colors)
    alpha = saltree.cutout(picture, saltree.saliency(picture, model))[..., 3] / 255
    assert np.minimum(alpha, ink).sum() > 0.95 * ink.sum()
    assert alpha[~ndimage.binary_fill_holes(ink)].mean() < 0.02


@pytest.mark.parametrize(("tone", "rows", "columns"), [(0, 100, 0), (255, 100, 0), (255, 40, 40)])
def test_bars_and_borders_hardly_matter(model, tone, rows, columns):
    widths = (rows, rows), (columns, columns)
    found = saltree.saliency(np.pad(PHOTO, (*widths, (0, 0)), constant_values=tone), model)
    assert iou(found > 0.5, np.pad(saltree.saliency(PHOTO, model) > 0.5, widths)) > 0.8


def test_a_timestamp_on_a_dark_photo_hardly_matters(model):
    dark = Image.fromarray(PHOTO // 8)
    ImageDraw.Draw(dark).text((8, 236), "2024-05-17 23:41", "white", font_size=12)
    assert iou(*(saltree.saliency(each, model) > 0.5 for each in (dark, PHOTO))) > 0.8


def test_coins_are_found_and_their_cloth_is_not():
    coins = data.coins()
    found = saltree.saliency(coins) > 0.5
    assert found[coins > 160].mean() > 0.9
    assert found[coins < 60].mean() < 0.1


def test_the_revision_decides_in_a_drawing_and_not_in_a_photo():
    cue = get_model("compact").cue
    for picture, differs in [(PHOTO, False), (drawing(lines, "white", (0, 0, 0))[0], True)]:
        regions = saltree.Regions(get_model("compact").build(picture))
        assert (cue(regions) != replace(cue, revision=None)(regions)).any() == differs
    with pytest.raises(CueError, match="a revision must be a Learned cue"):
        replace(cue, revision="probability")
