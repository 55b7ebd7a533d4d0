"""Photos that use only the low bits of uint16."""

import numpy as np
import pytest
import tifffile
from PIL import Image

import saltree
from tests import pictures

RGB, DISC = pictures.scene()


def stored(rgb, bits):
    return np.rint(rgb / 255 * (2**bits - 1)).astype(np.uint16)


@pytest.mark.parametrize("function", [saltree.matte, saltree.cutout, saltree.crop])
@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
def test_any_depth_gives_the_result_of_8_bits(function, bits):
    np.testing.assert_array_equal(
        function(stored(RGB, bits), DISC * 0.9), function(RGB, DISC * 0.9)
    )


def test_files_and_pictures_with_layers(tmp_path):
    deep = stored(RGB, 12)
    tifffile.imwrite(tmp_path / "color.tif", deep)
    Image.fromarray(deep[..., 0]).save(tmp_path / "gray.png")
    for picture, expected in [
        (tmp_path / "color.tif", RGB),
        (tmp_path / "gray.png", RGB[..., 0]),
        (saltree.with_layers(deep, {"depth": DISC * 1.0}), RGB),
    ]:
        np.testing.assert_array_equal(saltree.cutout(picture, DISC), saltree.cutout(expected, DISC))


def test_each_object_is_as_bright():
    _, h = saltree.saliency(RGB, "soh", return_graph=True)
    found, expected = (saltree.object_cutouts(each, h)[0] for each in (stored(RGB, 12), RGB))
    np.testing.assert_array_equal(found, expected)


def test_hidden_colors_do_not_decide_the_depth():
    rgba = np.insert(stored(RGB, 12), 3, 65535, axis=2)
    rgba[0, 0] = 65535, 65535, 65535, 0
    found = saltree.cutout(rgba, DISC, transparency=True)
    np.testing.assert_array_equal(found, saltree.cutout(RGB, DISC))


def test_a_picture_that_is_truly_dark_stays_dark():
    dark = RGB // 8
    with_highlight = dark * np.uint16(257) + np.uint16(1)
    with_highlight[:2, :2] = 2**14
    for picture in (dark, dark / 255, dark * np.uint16(257), with_highlight):
        np.testing.assert_array_equal(saltree.cutout(picture, DISC)[DISC][:, :3], dark[DISC])
