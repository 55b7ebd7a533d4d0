from itertools import combinations

import numpy as np
import pytest
from hypothesis import given

import saltree
from tests import pictures, reference


def iou(a, b):
    return np.sum(a & b) / np.sum(a | b)


@pytest.mark.parametrize("build", [saltree.bpt, saltree.pyramid])
def test_two_objects_come_as_two_nodes(build):
    picture = np.full((80, 120, 3), 90, np.uint8)
    picture[25:55, 30:55], picture[30:50, 70:90] = (220, 30, 30), (220, 30, 30)
    _, h = saltree.saliency(build(picture), "soh", return_graph=True)
    first, second = saltree.top_objects(h, 2)
    np.testing.assert_allclose(
        [first.bbox, second.bbox], [(25, 30, 55, 55), (30, 70, 50, 90)], atol=2
    )
    assert not (first.mask & second.mask).any()
    assert first.score == pytest.approx(saltree.render(h)[first.mask].mean(), abs=1e-5)
    assert len(saltree.top_objects(h, 1)) == 1


def test_a_flat_picture_has_no_object():
    assert saltree.top_objects(saltree.models.soh(saltree.bpt(np.ones((9, 9))))) == []


@given(pictures.trees())
def test_the_bounds_are_those_of_a_full_search(h):
    h = h.prune(min(7, len(h.leaves)))
    truth = np.random.default_rng(0).random(h.image_shape) < 0.7
    truth[0, 0] = True
    best, leaves, labels = saltree.upper_bound(h, truth), h.leaves, h.labels
    assert best.node_iou == pytest.approx(max(iou(m, truth) for m in reference.masks(h).values()))
    assert best.node_iou == pytest.approx(iou(h.mask(best.node), truth))
    sets = (chosen for size in range(1, 8) for chosen in combinations(leaves, size))
    assert best.leaves_iou == pytest.approx(max(iou(np.isin(labels, s), truth) for s in sets))
    assert best.leaves_iou == pytest.approx(iou(np.isin(labels, best.leaves), truth))
