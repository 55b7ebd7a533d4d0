"""Mattes of pictures whose true alpha is known, since the tests mix them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from scipy import ndimage
from threadpoolctl import threadpool_limits

import saltree
from saltree.errors import ImageError
from tests import pictures


def furry(side):
    """Return a brown ball with hair on a blurred green ground, and its true alpha."""
    rng, fine = np.random.default_rng(0), 2 * max(side, 600)
    canvas = Image.new("L", (fine, fine))
    draw = ImageDraw.Draw(canvas)
    draw.circle((fine / 2, fine / 2), 0.3 * fine, 255)
    for angle in rng.uniform(0, 2 * np.pi, 900):
        root = fine * (0.5 + 0.5j + 0.29 * np.exp(1j * angle))
        tip = root + fine * rng.uniform(0.02, 0.06) * np.exp(1j * rng.normal(angle, 0.2))
        draw.line([root.real, root.imag, tip.real, tip.imag], 255, fine // 600)
    alpha = np.asarray(canvas.resize((side, side), Image.Resampling.BOX)) / np.float32(255)
    patches = Image.fromarray(np.uint8(rng.normal((70, 170, 90), 15, (8, 8, 3))))
    ground = np.asarray(patches.resize((side, side), Image.Resampling.BICUBIC))
    mixed = ground + alpha[..., None] * (np.float32([120, 70, 40]) - ground)
    return np.uint8(mixed + rng.integers(0, 4, mixed.shape, np.uint8)), alpha


def blocky(alpha, factor):
    small = alpha.reshape(-1, factor, len(alpha) // factor, factor).mean((1, 3)) > 0.5
    return small.repeat(factor, 0).repeat(factor, 1)


@pytest.mark.parametrize(("side", "factor"), [(400, 4), (1600, 8)])
def test_hair_comes_back_and_the_rest_is_exact(side, factor):
    rgb, truth = furry(side)
    mask = blocky(truth, factor)
    alpha = saltree.matte(rgb, mask)
    assert alpha.dtype == np.float32
    assert np.abs(alpha - truth).mean() < 0.45 * np.abs(mask - truth).mean()
    depth = ndimage.distance_transform_edt(mask) + ndimage.distance_transform_edt(~mask)
    far = depth > side / 20 + 4
    np.testing.assert_array_equal(alpha[far], mask[far])


def test_a_large_matte_has_the_detail_of_its_pixels():
    y, x = np.indices((1501, 1703))
    disc = np.hypot(y - 700, x - 900) < 801  # it leaves the picture
    alpha = saltree.matte(np.where(disc[..., None], (0.9, 0.2, 0.1), (0.1, 0.3, 0.8)), disc)
    assert np.abs(alpha - disc).sum() < 0.15 * 2 * np.pi * 800  # of a pixel, along the outline


@pytest.mark.parametrize("side", [30, 230])
@pytest.mark.parametrize("colors", [((230, 230, 40), 90), ((30, 60, 200), 255), ((0, 0, 0), 255)])
def test_a_crisp_graphic_gets_no_haze(side, colors):
    mask = np.pad(np.ones((side, side), bool), side)
    alpha = saltree.matte(np.uint8(np.where(mask[..., None], *colors)), mask)
    assert np.abs(alpha - mask).sum() < 0.1 * 4 * side  # of a pixel, along the outline


def test_stripes_in_the_color_of_the_ground_stay():
    mask = np.pad(np.ones((200, 200), bool), 100)
    picture = 0.1 + 0.8 * mask
    picture[112:288, 112:288:12] = picture[112:288, 113:288:12] = 0.1
    assert saltree.matte(picture, mask)[110:290, 110:290].min() > 0.9


def test_an_object_that_the_map_doubts_does_not_fade():
    rgb, disc = pictures.scene((200, 200))
    assert pictures.outline_error(saltree.matte(rgb, disc * 0.6) > 0.5, disc) <= 1
    assert not saltree.matte(rgb, disc * 0.45).any()


def test_the_subject_holds_the_mask_of_a_dim_map():
    rgb, disc = pictures.scene((200, 200))
    dim = disc * 0.4
    dim[100, 100] = 1
    assert pictures.outline_error(saltree.matte(rgb, dim) > 0.5, disc) <= 1


@pytest.mark.parametrize("value", [False, True])
def test_a_mask_without_an_edge_stays(scene, value):
    assert (saltree.matte(scene, np.full(scene.shape[:2], value)) == value).all()


@given(st.integers(1, 40), st.integers(1, 40), st.integers(0, 999), st.sampled_from([256, 2, 1]))
def test_any_picture_and_map_give_an_alpha(height, width, seed, levels):
    rgb = pictures.noise((height, width), seed, levels)
    values = np.random.default_rng(seed).random((width, height)).T  # not contiguous
    rgb.flags.writeable = values.flags.writeable = False
    alpha = saltree.matte(rgb, values)
    assert alpha.shape == (height, width)
    assert ((alpha >= 0) & (alpha <= 1)).all()


@pytest.mark.parametrize("shape", [(1, 4_000_000), (4_000_000, 1)])
def test_one_long_row_or_column(shape):
    mask = np.arange(4_000_000).reshape(shape) > 1_000_000
    assert np.abs(saltree.matte(mask, mask) - mask).mean() < 1e-4


def test_the_type_of_a_map_and_the_threads_do_not_matter():
    rgb, truth = furry(200)
    levels = np.uint8(255 * truth)
    with threadpool_limits(1):
        expected = saltree.matte(rgb, levels)
    for values in (levels / 255, levels * np.uint16(257)):
        np.testing.assert_array_equal(saltree.matte(rgb, values), expected)


@pytest.mark.parametrize("function", [saltree.matte, saltree.cutout, saltree.crop])
@pytest.mark.parametrize("factor", [200.5, np.nan, -2, None, "mask.png"])
def test_what_is_no_map_or_mask_is_refused(function, factor):
    rgb, disc = pictures.scene()
    mask = disc.T if factor is None else factor if isinstance(factor, str) else disc * factor
    with pytest.raises(ImageError, match=r"the (map|mask)"):
        function(rgb, mask)
