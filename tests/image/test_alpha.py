import numpy as np
import pytest
from PIL import Image

import saltree
from tests import pictures
from tests.layered import disc, iou
from tests.pictures import noise

MASK = disc()


def subject(colors, shown=MASK):
    """The colors within `shown`, over noise that alpha hides."""
    rgb = np.where(shown[..., None], colors, noise(shown.shape))
    return np.dstack([rgb, shown * 255]).astype(np.uint8)


@pytest.mark.parametrize("level", [255, 225, 203])
@pytest.mark.parametrize("model", ["compact", "boosted", "soh"])
def test_a_pale_subject_on_transparency_is_found(model, level):
    assert iou(saltree.saliency(subject(level), model) > 0.5, MASK) > 0.8


@pytest.mark.parametrize(
    "given_as",
    [np.asarray, Image.fromarray, lambda rgba: rgba / 255, lambda rgba: rgba[..., 2:]],
)
def test_a_white_subject_lies_over_black_and_keeps_its_shades(given_as):
    shades = np.linspace(241, 255, MASK.shape[1]).astype(int)[:, None].repeat(3, axis=1)
    expected = MASK[..., None] * shades
    np.testing.assert_array_equal(saltree.read_image(given_as(subject(shades))), expected)
    assert np.abs(pictures.exposed(given_as(subject(shades))) - expected).max() < 8


def test_a_white_logo_may_have_a_mark_but_a_white_card_is_only_a_ground():
    colors, card = np.full((*MASK.shape, 3), 255), np.pad(np.ones((86, 118), bool), 5)
    assert saltree.read_image(subject(colors, card))[0, 0].tolist() == [0, 0, 0]
    colors[45:51, 61:67] = 200, 0, 0
    assert saltree.read_image(subject(colors))[0, 0].tolist() == [0, 0, 0]
    assert saltree.read_image(subject(colors, card))[0, 0].tolist() == [255, 255, 255]


@pytest.mark.parametrize("color", [0, 128, (255, 255, 0)])
def test_any_other_subject_lies_over_white(color):
    expected = np.where(MASK[..., None], np.broadcast_to(color, 3), 255)
    np.testing.assert_array_equal(saltree.read_image(subject(color)), expected)


def test_a_white_subject_stays_white_in_its_cutout():
    rgba = subject(255)
    rgba[..., 3] = np.asarray(Image.fromarray(rgba[..., 3]).reduce(4).resize(MASK.shape[::-1]))
    rgba[..., :3] = 255
    cut = saltree.cutout(rgba, MASK.astype(float))
    assert cut[cut[..., 3] > 0, :3].min() > 250
