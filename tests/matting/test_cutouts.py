import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import saltree
from saltree import cutout
from saltree.errors import OptionError
from tests import pictures

RGB, DISC = pictures.scene()


def soft_disc(front, back, side=240):
    y, x = np.indices((side, side)) / side - 0.5
    alpha = ndimage.gaussian_filter(np.float32(np.hypot(y, x) < 0.4), side / 100)
    mixed = back + alpha[..., None] * np.subtract(front, back)
    return np.uint8(np.rint(mixed)), alpha


@pytest.mark.parametrize("one", [True, 1, 255, np.uint8(1), np.uint8(255), np.uint16(255), 1.0])
def test_a_mask_cuts_exactly(one):
    expected = np.insert(RGB, 3, 255, axis=2) * DISC[..., None]
    np.testing.assert_array_equal(cutout(RGB, DISC * one), expected)


def test_the_alpha_is_the_matte_and_only_mixed_pixels_change():
    rgb, truth = soft_disc((200, 60, 30), (20, 90, 220))
    rgba = cutout(rgb, truth > 0.5, refine=True)
    np.testing.assert_array_equal(rgba[..., 3], np.rint(255 * saltree.matte(rgb, truth > 0.5)))
    is_opaque = ndimage.binary_erosion(rgba[..., 3] == 255, np.ones((5, 5)))
    np.testing.assert_array_equal(rgba[is_opaque][:, :3], rgb[is_opaque])
    assert not rgba[rgba[..., 3] == 0].any()


@pytest.mark.parametrize("side", [240, 1300])
def test_a_true_matte_gives_the_true_colors(side):
    rgb, truth = soft_disc((200, 60, 30), (20, 90, 220), side)
    rgba = cutout(rgb, truth, refine=False)
    np.testing.assert_array_equal(rgba[..., 3], np.rint(255 * truth.astype(float)))
    assert (truth * np.abs(rgba[..., :3] - [200, 60, 30]).max(2))[rgba[..., 3] > 0].max() <= 4


@pytest.mark.parametrize("ground", [(0, 200, 30), (10, 50, 230), (250, 220, 0)])
def test_a_gray_subject_loses_the_tint_of_its_ground(ground):
    def tinted(rgba):
        return rgba[..., 3][np.ptp(rgba[..., :3], axis=2) > 20].sum()

    rgb, truth = soft_disc((128, 128, 128), ground)
    assert tinted(cutout(rgb, (truth > 0.5) * 0.9)) < 0.25 * tinted(cutout(rgb, truth > 0.5))


def test_a_slight_hue_on_a_dark_ground_makes_no_bright_rim():
    mask = np.pad(np.ones((40, 40), bool), 20)
    rgb = np.uint8(np.where(mask[..., None], 200, (20, 40, 25)))
    rgb[20, 20:60] = 195, 205, 197
    assert cutout(rgb, mask * 0.999, refine=False)[20, 20:60, :3].max() < 210


def test_alphas_multiply_and_what_rounds_to_none_is_erased():
    rgba = np.uint8([[[9, 9, 9, 100], [9, 9, 9, 255]]])
    assert cutout(rgba, [[0.5, 0.001]], refine=False).tolist() == [[[9, 9, 9, 50], [0, 0, 0, 0]]]


def test_hidden_colors_never_reach_a_cutout():
    shown = np.insert(RGB, 3, 255, axis=2)
    shown[:, :30, 3] = 0
    other = shown.copy()
    other[:, :30, :3] = 7
    first, second = (cutout(each, DISC * 0.9, transparency=True) for each in (shown, other))
    np.testing.assert_array_equal(first, second)


def test_refine_is_a_flag():
    with pytest.raises(OptionError, match="refine"):
        cutout(RGB, DISC, refine="no")


def test_colors_are_tagged_and_maps_are_not(tmp_path):
    for name, pixels in {"cut": cutout(RGB, DISC), "photo": RGB, "map": DISC}.items():
        saltree.write_png(tmp_path / f"{name}.png", pixels)
        with Image.open(tmp_path / f"{name}.png") as written:
            assert written.info.get("srgb") == (None if name == "map" else 0)
