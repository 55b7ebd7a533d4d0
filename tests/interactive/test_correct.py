import numpy as np
import pytest

import saltree
from tests import pictures

STROKES = {"foreground": [(3, 3), (3, 20)], "background": (24, 32)}


@pytest.mark.parametrize("model", ["boosted", "soh", "hp"])
def test_strokes_are_obeyed_explained_and_can_be_taken_back(scene, model):
    before, h = saltree.saliency(scene, model, return_graph=True)
    assert saltree.correct(h, **STROKES)[40:, 55:].max() < 0.5
    after = saltree.correct(h, **STROKES, reach=3)
    assert (after[3, 10], after[24, 32]) == pytest.approx((1, 0))
    assert abs(after - before)[40:, 55:].max() < 0.1
    for pixel in ((3, 10), (8, 10), (24, 32)):
        assert saltree.explain(h, pixel=pixel).value == pytest.approx(after[pixel], abs=1e-6)
    np.testing.assert_allclose(saltree.correct(h), before, atol=1e-6)


def test_reach_sets_how_far_a_stroke_carries(scene, tmp_path):
    before, h = saltree.saliency(scene, "soh", return_graph=True)
    stroke = np.zeros(before.shape, bool)
    stroke[24, 32] = True
    saltree.write_png(tmp_path / "stroke.png", stroke)
    none, far = (saltree.correct(h, None, tmp_path / "stroke.png", reach=r) for r in (0, 100))
    np.testing.assert_array_equal(none != before, h.mask(h.region_at(24, 32)))
    assert far[pictures.scene()[1]].mean() < 0.5 * before[pictures.scene()[1]].mean()


def test_no_strokes_change_nothing_in_a_large_picture_or_after_an_edit(photo):
    before, h = saltree.saliency(photo, working_size=80, return_graph=True)
    del h.graph["fusion"]  # as from a user's model
    saltree.correct(h, **STROKES)
    np.testing.assert_array_equal(saltree.correct(h, guide=photo), before)
    saltree.correct(h, **STROKES)
    saltree.score(h, 0.5, "saliency")
    assert (saltree.correct(h) == 0.5).all()


def test_a_click_acts_as_a_stroke_on_one_pixel_and_overrules_strokes(scene):
    _, h = saltree.saliency(scene, "soh", return_graph=True)
    stroked = saltree.correct(h, (3, 3), (24, 32))
    clicks = [(3, 3, True), (24, 32, False)]
    np.testing.assert_array_equal(saltree.correct(h, clicks=clicks), stroked)
    np.testing.assert_array_equal(saltree.correct(h, (24, 32), clicks=clicks), stroked)


def test_a_box_clears_the_regions_outside_it():
    picture = np.zeros((40, 80), np.uint8)
    picture[10:30, 10:30] = picture[10:30, 50:70] = 255
    before, h = saltree.saliency(picture, "soh", return_graph=True)
    after = saltree.correct(h, box=(8, 8, 32, 32))
    assert (after[20, 20], after[20, 60]) == (before[20, 20], 0)
    assert saltree.correct(h, (20, 60), box=(8, 8, 32, 32))[20, 60] == 1
    assert before[20, 60] > 0.5
