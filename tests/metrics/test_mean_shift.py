import numpy as np
import pytest

from saltree.errors import ImageError
from saltree.metrics import mean_shift_segments, score_map, segment_precision_recall
from saltree.metrics.evaluation import as_row, summarize
from tests import pictures


def test_segments_are_the_parts_of_the_scene():
    picture, disc = pictures.scene()
    picture[2:4, 2:5] = 255  # below the least size
    segments = mean_shift_segments(picture)
    assert np.bincount(segments.ravel()).min() >= 20
    np.testing.assert_array_equal(segments == segments[24, 32], disc)
    assert segments.max() < 4


def test_whole_segments_are_selected_above_twice_the_mean():
    saliency = np.array([[1, 0.5, 0.6, 0, 0, 0, 0, 0]])
    segments, mask = np.array([[0, 0, 1, 1, 2, 2, 2, 2]]), np.array([[1, 0, 1, 1, 1, 0, 0, 0]])
    assert segment_precision_recall(saliency, mask, segments) == (0.5, 0.25)


def test_the_papers_precision_and_recall_give_its_f():
    row = np.append(as_row(score_map(np.eye(2), np.eye(2))), [0.8524, 0.7794])
    assert summarize(row)["segment_f_of_mean_pr"] == pytest.approx(0.8343, abs=1e-4)


def test_segments_are_any_integers():
    saliency, mask = np.array([[1.0, 0, 0, 0]]), np.array([[1, 1, 0, 0]])
    assert segment_precision_recall(saliency, mask, [[-1, 2**50, 2**50, 2**50]]) == (1, 0.5)
    with pytest.raises(ImageError, match="the segments must be an array of integers"):
        segment_precision_recall(saliency, mask, saliency)
