import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.metrics import variation_of_information
from sklearn.metrics import rand_score

from saltree.errors import ImageError
from saltree.metrics import score_segmentation


def covering(labels, truth):
    total = 0
    for true in (truth == value for value in np.unique(truth)):
        regions = (labels == value for value in np.unique(labels))
        total += true.sum() * max((true & each).sum() / (true | each).sum() for each in regions)
    return total / truth.size


@given(st.integers(1, 9), st.integers(1, 9), st.integers(1, 3), st.integers(0, 2**16))
def test_scores_agree_with_independent_ones(height, width, n_references, seed):
    labels, *truths = np.random.default_rng(seed).integers(0, 5, (1 + n_references, height, width))
    expected = [
        (
            covering(labels, truth),
            rand_score(truth.ravel(), labels.ravel()),
            variation_of_information(truth, labels).sum(),
        )
        for truth in truths
    ]
    assert score_segmentation(labels, truths) == pytest.approx(np.mean(expected, axis=0))


def test_the_values_of_labels_do_not_matter():
    labels = np.random.default_rng(0).integers(0, 4, (6, 7))
    renamed = np.array([-5, 2**60, 0, 3])[labels]
    assert score_segmentation(labels.astype(np.uint8), renamed) == (1, 1, 0)
    assert score_segmentation(renamed, labels) == (1, 1, 0)


def test_covering_is_of_the_reference():
    whole, parts = np.zeros((1, 4), bool), np.array([[0, 0, 0, 1]])
    assert score_segmentation(parts, whole).covering == 0.75
    assert score_segmentation(whole, parts).covering == 0.625


def test_references_come_as_one_image_a_stack_or_an_iterable():
    labels, truth = np.random.default_rng(0).integers(0, 3, (2, 4, 5))
    expected = score_segmentation(labels, truth)
    for references in (truth.tolist(), [truth], np.stack([truth, truth]), iter([truth])):
        assert score_segmentation(labels, references) == expected


@pytest.mark.parametrize(
    ("labels", "references", "message"),
    [
        ([[0, 1]], [[0], [1]], "shape"),
        ([[0, 1]], [], "no reference"),
        ([[0, 1]], 3, "H x W"),
        ([0, 1], [[0, 1]], "H x W"),
        ([[0.5, 1]], [[0, 1]], "integers"),
    ],
)
def test_bad_input(labels, references, message):
    with pytest.raises(ImageError, match=message):
        score_segmentation(labels, references)
