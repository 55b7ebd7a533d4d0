"""Pictures that are already cut out, and photos that only have transparent corners."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

import saltree
from saltree.batch import plan_maps
from tests import pictures


def logo(ink):
    picture = Image.new("RGBA", (240, 120))
    draw = ImageDraw.Draw(picture)
    draw.ellipse((10, 20, 90, 100), (220, 40, 30))
    draw.text((105, 45), "saltree", ink, font_size=30)
    return np.asarray(picture)


def trimmed():
    rows, columns = np.indices((200, 300))
    is_kept = np.hypot(rows / 100 - 1, columns / 150 - 1) < 1
    return saltree.cutout(saltree.demo_photo()[::2, ::2], is_kept)


def rounded(rgb, radius, margin=0):
    alpha = Image.new("L", rgb.shape[1::-1])
    box = margin, margin, alpha.width - 1 - margin, alpha.height - 1 - margin
    ImageDraw.Draw(alpha).rounded_rectangle(box, radius, 255)
    return np.dstack([rgb, alpha])


@pytest.fixture(params=["white", "black", "trimmed"])
def cut(request):
    rgba = trimmed() if request.param == "trimmed" else logo(request.param)
    return rgba * (rgba[..., 3:] > 0)


def test_all_that_is_visible_is_kept(cut):
    saliency, h = saltree.saliency(cut, return_graph=True)
    for each in (saliency, np.float32(saliency > 0.5), saliency * 0):
        np.testing.assert_array_equal(saltree.cutout(cut, each), cut)
    np.testing.assert_allclose(saltree.matte(cut, saliency), cut[..., 3] / 255, atol=1e-6)
    opacity = cut[..., 3].sum()
    assert saltree.crop(cut, saliency, margin=0)[..., 3].sum() == opacity
    assert sum(each[..., 3].sum() for each in saltree.object_cutouts(cut, h)) == opacity


def test_a_run_keeps_it_too(cut, tmp_path):
    Image.fromarray(cut).save(tmp_path / "a.png")
    folders = {
        f"write_{kind}": tmp_path / kind for kind in ("cutouts", "crops", "objects", "masks")
    }
    (result,) = plan_maps(tmp_path / "a.png", **folders).run(keep=True)
    written = {role: saltree.image.read_rgba(path) for role, path in result.outputs.items()}
    np.testing.assert_array_equal(written.pop("cutout"), cut)
    np.testing.assert_array_equal(written.pop("mask")[..., 0] > 0, cut[..., 3] > 0)
    assert written.pop("crop")[..., 3].sum() == cut[..., 3].sum()
    assert sum(each[..., 3].sum() for each in written.values()) == cut[..., 3].sum()


def test_a_mask_or_a_finished_matte_still_cuts_it():
    rgba, left = logo("white"), np.tile(np.arange(240) < 100, (120, 1))
    np.testing.assert_array_equal(saltree.cutout(rgba, left)[..., 3], rgba[..., 3] * left)
    assert saltree.cutout(rgba, left * 0.6, refine=False)[..., 3].max() == 153


def test_separate_subjects_are_separate_objects():
    rgba = np.zeros((80, 160, 4), np.uint8)
    rgba[20:60, 20:60], rgba[25:55, 100:130] = (200, 30, 30, 255), (30, 30, 200, 255)
    _, h = saltree.saliency(rgba, "soh", return_graph=True)
    assert sorted(len(each) for each in saltree.object_cutouts(rgba, h)) == [30, 40]


@pytest.mark.parametrize(("radius", "margin"), [(8, 0), (35, 0), (20, 6), (0, 6)])
def test_a_photo_with_rounded_corners_is_still_a_photo(radius, margin):
    rgb, disc = pictures.scene((150, 200))
    photo = rounded(rgb, radius, margin)
    kept = saltree.cutout(photo, disc * 0.9)[..., 3] > 127
    assert np.mean(kept != disc) < 0.005


@pytest.mark.parametrize("expand", [False, True])
@pytest.mark.parametrize("angle", [1, 5, 30, 45, 100])
@pytest.mark.parametrize("step", [1, 4])
def test_so_is_a_photo_that_was_turned(step, angle, expand):
    photo = Image.fromarray(rounded(saltree.demo_photo()[::step, ::step], 6))
    turned = photo.rotate(angle, Image.Resampling.BICUBIC, expand)
    assert not saltree.image.Picture.read(turned).is_cut_out


@pytest.mark.parametrize("shown", [np.s_[5, 5], np.s_[5], np.s_[4:6, 3:9]])
def test_a_dot_or_a_line_is_cut_out(shown):
    rgba = np.zeros((12, 12, 4), np.uint8)
    rgba[shown] = 255
    np.testing.assert_array_equal(saltree.cutout(rgba, np.zeros((12, 12))), rgba)
