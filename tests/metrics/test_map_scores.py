"""The input rules of `score_map`, and the cases in which it has no reference."""

import dataclasses
import itertools
import pickle

import numpy as np
import pytest
from PIL import Image

from saltree.errors import ImageError
from saltree.metrics import score_map

SALIENCY = np.random.default_rng(0).integers(20, 200, (12, 16), np.uint8)
MASK = np.zeros((12, 16), bool)
MASK[3:8, 4:11] = True
WHITE = MASK * np.uint8(255)
GRAY_EDGES = WHITE.copy()
GRAY_EDGES[2, 4:11], GRAY_EDGES[3, 4:11] = 128, 129

MASK_FILES = {
    "1-bit": MASK,
    "0/1": MASK.astype(np.uint8),
    "0/255": WHITE,
    "0/255 in 16 bits": WHITE.astype(np.uint16),
    "RGB": np.dstack([WHITE] * 3),
    "red": WHITE[..., None] * np.uint8([1, 0, 0]),
    "gray edges": GRAY_EDGES,
}


def numbers(scores):
    curves, *scalars = dataclasses.astuple(scores)
    return np.concatenate([*curves, scalars])


def assert_usual_scores(saliency, mask):
    expected = numbers(score_map(SALIENCY, MASK))
    np.testing.assert_array_equal(numbers(score_map(saliency, mask)), expected)


@pytest.mark.parametrize("kind", MASK_FILES)
def test_masks_as_arrays_images_and_files(kind, tmp_path):
    picture, path = Image.fromarray(MASK_FILES[kind]), tmp_path / "mask.png"
    picture.save(path)
    for mask in (MASK_FILES[kind], picture, path, str(path)):
        assert_usual_scores(SALIENCY, mask)


@pytest.mark.parametrize("dtype", [*np.typecodes["AllInteger"], "float32", "float64"])
def test_masks_of_any_number_type(dtype):
    assert_usual_scores(SALIENCY, MASK.astype(dtype))


def test_wide_integer_mask_in_0_255():
    assert_usual_scores(SALIENCY, MASK * 255)


def test_maps_of_any_depth_and_layout(tmp_path):
    Image.fromarray(SALIENCY).save(tmp_path / "map.png")
    for saliency in (tmp_path / "map.png", SALIENCY / 255, SALIENCY * np.uint16(257)):
        assert_usual_scores(saliency, MASK)
    assert_usual_scores(np.asfortranarray(SALIENCY), np.asfortranarray(MASK))


def test_read_only_input_stays_unchanged():
    saliency = SALIENCY / 255
    saliency.flags.writeable = False
    assert_usual_scores(saliency, MASK)
    np.testing.assert_array_equal(saliency, SALIENCY / 255)


def test_rounding_errors_outside_0_1_are_clipped():
    assert score_map(np.where(MASK, 1 + 1e-7, -1e-7), MASK, rescale=False).mae == 0


def test_rescale_stretches_a_faint_map():
    faint = np.where(MASK, 0.4, 0.2)
    assert score_map(faint, MASK).iou_at_half == 1
    assert score_map(faint, MASK, rescale=False).iou_at_half == 0


def test_constant_map_keeps_its_value_and_has_no_otsu_split():
    scores = score_map(np.full(MASK.shape, 0.25), np.zeros_like(MASK))
    assert (scores.mae, scores.s_measure) == (0.25, 0.75)
    assert score_map(np.ones(MASK.shape), MASK).otsu_recall == 0


@pytest.mark.parametrize("shape", [(1, 1), (1, 4), (4, 1), (2, 3)])
def test_every_tiny_mask_has_defined_scores(shape):
    maps = [np.full(shape, level) for level in (0.0, 0.3, 1.0)]
    maps.append(np.random.default_rng(0).random(shape))
    for bits in itertools.product([False, True], repeat=shape[0] * shape[1]):
        for saliency in maps:
            values = numbers(score_map(saliency, np.reshape(bits, shape)))
            assert ((values >= 0) & (values <= 2)).all()


def test_s_measure_with_the_centroid_on_the_last_row():
    mask = np.zeros((6, 6), bool)
    mask[-1, 1:5] = True
    assert score_map(mask, mask).s_measure == pytest.approx(1)


def test_s_measure_of_flat_quadrants_does_not_depend_on_rounding():
    mask = np.zeros((30, 30), bool)
    mask[:15, :15] = True
    mask[15:, 15:] = True
    scores = [
        score_map(np.where(mask, 0.9, level), mask, rescale=False).s_measure
        for level in np.linspace(0.125, 0.126, 20)
    ]
    assert np.ptp(scores) < 1e-3


def test_sizes_that_differ_are_both_given(tmp_path):
    Image.fromarray(WHITE[:10]).save(tmp_path / "short.png")
    with pytest.raises(ImageError, match=r"map is 16 x 12 .*short\.png is 16 x 10"):
        score_map(SALIENCY, tmp_path / "short.png")


@pytest.mark.parametrize(
    ("saliency", "mask", "cause"),
    [
        (SALIENCY * 0.9, MASK, "must lie in 0-1"),
        (SALIENCY * np.nan, MASK, "NaN"),
        (SALIENCY, MASK - 1, "holds -1, 0, so any value"),
        (SALIENCY, np.zeros((0, 0), int), "empty"),
        ("missing.png", MASK, "missing.png"),
    ],
)
def test_bad_input_names_its_cause(saliency, mask, cause):
    with pytest.raises(ImageError, match=cause):
        score_map(saliency, mask)


def test_scores_are_small_and_picklable():
    scores = score_map(SALIENCY, MASK)
    pickled = pickle.dumps(scores)
    assert len(pickled) < 10_000
    np.testing.assert_array_equal(numbers(pickle.loads(pickled)), numbers(scores))
