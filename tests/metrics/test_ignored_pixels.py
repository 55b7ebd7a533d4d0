"""Pixels that a mask ignores count in no score."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from saltree.errors import ImageError
from saltree.metrics import Mask, score_map, segment_precision_recall
from saltree.metrics.evaluation import as_row


def all_scores(saliency, mask, segments, **options):
    by_segments = segment_precision_recall(saliency, mask, segments, **options)
    return np.append(as_row(score_map(saliency, mask, **options)), by_segments)


def random_case(seed, shape=(14, 17)):
    rng = np.random.default_rng(seed)
    return rng.uniform(0.2, 0.7, shape) ** 3, rng.random(shape) < 0.3, rng.integers(0, 99, shape)


@given(st.integers(0, 999), st.booleans(), st.sampled_from([0.0, 1.0]))
def test_the_map_under_ignored_pixels_changes_no_score(seed, rescale, value):
    saliency, objects, segments = random_case(seed)
    mask = Mask(objects, ~random_case(seed + 1)[1])
    changed = np.where(mask.counted, saliency, value)
    np.testing.assert_array_equal(
        all_scores(changed, mask, segments, rescale=rescale),
        all_scores(saliency, mask, segments, rescale=rescale),
    )


@given(st.integers(0, 999))
def test_an_ignored_margin_scores_as_if_it_were_cropped(seed):
    saliency, objects, segments = random_case(seed)
    objects[7:], objects[:, 10:] = False, False  # weighted F blurs over three pixels
    counted = np.zeros_like(objects)
    counted[:10, :13] = True
    np.testing.assert_allclose(
        all_scores(saliency, Mask(objects, counted), segments),
        all_scores(saliency[:10, :13], objects[:10, :13], segments[:10, :13]),
        atol=1e-12,
    )


def test_a_mask_that_ignores_everything_has_no_score():
    with pytest.raises(ImageError, match="ignores every pixel"):
        score_map(np.eye(3), np.full((3, 3), 7), ignore_values=7)
