import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view

import saltree
from saltree.errors import ImageError, OptionError
from saltree.matting import crop_box
from tests import pictures


def block(top, left, bottom, right, shape=(100, 200)):
    mask = np.zeros(shape, bool)
    mask[top:bottom, left:right] = True
    return mask


@pytest.mark.parametrize(
    ("subject", "aspect", "margin", "expected"),
    [
        ((40, 90, 60, 130), None, 0, (40, 90, 60, 130)),
        ((40, 90, 60, 130), None, 0.1, (36, 86, 64, 134)),
        ((40, 90, 60, 130), "1:1", 0, (30, 90, 70, 130)),
        ((40, 90, 60, 130), "4", 0, (40, 70, 60, 150)),
        ((0, 0, 20, 40), 1, 0.25, (0, 0, 60, 60)),  # moved into the picture
        ((40, 90, 60, 130), 1, 1e300, (0, 60, 100, 160)),
        ((0, 0, 0, 0), 1, 0.1, (0, 50, 100, 150)),
    ],
)
def test_boxes(subject, aspect, margin, expected):
    assert crop_box(block(*subject), aspect, margin=margin) == expected


def test_a_speck_does_not_count_and_a_mast_does():
    mask = block(30, 60, 90, 180)
    mask[2, 2] = mask[25:30, 100] = True
    assert crop_box(mask, margin=0) == (25, 60, 90, 180)


@given(st.integers(0, 999), st.floats(0.05, 20), st.floats(0, 1))
def test_no_window_of_that_size_holds_more(seed, aspect, margin):
    rng, mask = np.random.default_rng(seed), np.zeros((24, 36), bool)
    for y, x, side in rng.integers(1, [24, 36, 9], (3, 3)):
        mask[y : y + side, x : x + side] = True
    top, left, bottom, right = crop_box(mask, aspect, margin=margin)
    height, width = bottom - top, right - left
    assert abs(width - aspect * height) <= (1 + aspect) / 2 + 1e-9
    best = sliding_window_view(mask, (height, width)).sum((2, 3)).max()
    assert mask[top:bottom, left:right].sum() == best


def test_a_crop_has_the_pictures_own_pixels():
    rgb, disc = pictures.scene()
    top, left, bottom, right = crop_box(disc, "3:4")
    for picture in (rgb, saltree.cutout(rgb, disc)):
        expected = picture[top:bottom, left:right]
        np.testing.assert_array_equal(saltree.crop(picture, disc, "3:4"), expected)


@pytest.mark.parametrize("aspect", [0, -1, "wide", "1:0", "-1:-2", "1:2:3", np.nan, True, (4, 3)])
def test_a_wrong_aspect_is_refused(aspect):
    with pytest.raises(OptionError, match="aspect"):
        crop_box(block(1, 1, 9, 9), aspect)


def test_a_wrong_margin_or_shape_is_refused():
    with pytest.raises(OptionError, match="margin"):
        crop_box(block(1, 1, 9, 9), margin=-1)
    with pytest.raises(ImageError, match="H x W"):
        crop_box(np.ones(4))
