import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from saltree.metrics import Evaluation, Mask, score_map


def band(mask):
    depth = max(1, round(0.02 * np.hypot(*mask.shape)))
    return mask & ~ndimage.binary_erosion(mask, np.ones((3, 3)), iterations=depth)


def iou(a, b):
    return (a & b).sum() / max(1, (a | b).sum())


def blobs(generator, shape):
    return ndimage.gaussian_filter(generator.normal(size=shape), max(shape) / 12) > 0


def box(top, left, bottom, right):
    mask = np.zeros((150, 200), bool)  # the band is 5 pixels deep
    mask[top:bottom, left:right] = True
    return mask


def score(selected, objects, ignored=False):
    labels = np.where(ignored, 2, objects).astype(np.uint8)
    return score_map(selected, Mask.read(labels, object_values=1, ignore_values=2)).boundary_iou


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(1, 220), st.integers(1, 220), st.integers(0, 1000))
def test_it_equals_repeated_erosion(height, width, seed):
    generator = np.random.default_rng(seed)
    a, b = (blobs(generator, (height, width)) for _ in range(2))
    assert score_map(a, b).boundary_iou == pytest.approx(iou(band(a), band(b)))


def test_the_map_is_cut_at_half_and_images_count_the_same():
    truth, evaluation = box(30, 30, 120, 120), Evaluation()
    evaluation.add(0.5 + 0.1 * truth, truth, rescale=False)
    evaluation.add(0.5 * truth, truth, rescale=False)
    assert evaluation.summary()["boundary_iou"] == 0.5


@pytest.mark.parametrize(
    ("selected", "objects", "expected"), [(0, 0, 0), (0, 1, 0), (1, 0, 0), (1, 1, 1)]
)
def test_empty_and_full_masks(selected, objects, expected):
    a, b = (np.full((40, 40), value, bool) for value in (selected, objects))
    assert score_map(a, b).boundary_iou == expected


@pytest.mark.parametrize("ignored", [box(60, 60, 80, 90), box(0, 70, 150, 74)])
def test_ignored_pixels_within_an_object_make_no_band(ignored):
    a, b = box(30, 30, 120, 120), box(32, 33, 120, 126)
    assert score(a, b, ignored) == pytest.approx(iou(band(a) & ~ignored, band(b) & ~ignored))


@pytest.mark.parametrize("width", [1, 5, 20])
def test_an_ignored_outline_leaves_the_band_whole(width):
    truth = box(30, 30, 120, 120)
    outline = box(30 - width, 30 - width, 120 + width, 120 + width) & ~truth
    assert score(truth | outline, truth, outline) == 1
    short = box(32, 30, 120, 117)
    assert score(short, truth, outline) == pytest.approx(iou(band(short), band(truth)))


@pytest.mark.parametrize("seed", range(5))
def test_an_ignored_margin_is_a_crop_and_turning_changes_nothing(seed):
    generator = np.random.default_rng(seed)
    a, b, patches = (blobs(generator, (150, 200)) for _ in range(3))
    crop = np.s_[20:100, 50:]
    assert score(a, b, ~box(20, 50, 100, 200)) == score(a[crop], b[crop])
    assert score(a, b, patches) == score(*map(np.rot90, (a, b, patches)))
    assert score(b ^ patches, b, patches) == 1
