from itertools import combinations

import numpy as np
import pytest
from hypothesis import given

import saltree
from tests import pictures, reference


def iou(a, b):
    return np.sum(a & b) / np.sum(a | b)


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


def test_a_read_has_the_bounds_of_its_graph(tree):
    mask = tree.mask(0)
    assert saltree.upper_bound(saltree.Regions(tree), mask) == saltree.upper_bound(tree, mask)
