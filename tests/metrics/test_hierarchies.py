import numpy as np
import pytest
from hypothesis import given

import saltree
from saltree.errors import HierarchyError, ImageError, OptionError, StructureError
from saltree.metrics import HierarchyScores, match_regions, score_hierarchy, score_segmentation
from tests import reference
from tests.pictures import noise, random_tree, trees


def annotations(shape, count, seed=0):
    return list(np.random.default_rng(seed).integers(0, 3, (count, *shape)))


@given(trees())
def test_each_scale_has_the_scores_of_its_cut(h):
    references = annotations(h.image_shape, 2)
    counts, altitudes = [1, 2, 5, 99], [0, 100, 1e4]
    for scores, cuts in [
        (
            score_hierarchy(h, references, n_regions=counts),
            [h.cut(min(count, len(h.leaves))) for count in counts],
        ),
        (
            score_hierarchy(h, references, altitudes=altitudes),
            [h.cut(altitude=altitude) for altitude in altitudes],
        ),
    ]:
        expected = np.array([score_segmentation(cut.graph["labels"], references) for cut in cuts])
        np.testing.assert_allclose(scores.scores[0], expected, atol=1e-12)
        best = *expected.max(axis=0)[:2], expected.min(axis=0)[2]
        assert scores.best == scores.best_per_picture == pytest.approx(best)


def test_a_data_set_weighs_covering_by_pixels_and_the_others_by_picture():
    a = HierarchyScores(np.array([2, 9]), np.array([[[0.8, 0.9, 2], [0.4, 0.5, 1]]]), np.array([1]))
    b = HierarchyScores(np.array([2, 9]), np.array([[[0.2, 0.5, 3], [0.4, 0.7, 5]]]), np.array([3]))
    both = HierarchyScores.joined([a, b])
    assert both.best == pytest.approx((0.4, 0.7, 2.5))
    assert both.best_scales == {"covering": 9, "pri": 2, "voi": 2}
    assert both.best_per_picture == pytest.approx((0.5, 0.8, 2))


def test_bad_scales_and_references_are_named(tree, stack):
    truth = tree.labels
    for options, cause in [
        ({"n_regions": [3], "altitudes": [1]}, "either"),
        ({"n_regions": 5}, "a list"),
        ({"altitudes": []}, "a list"),
        ({"n_regions": [2.5]}, "whole number"),
    ]:
        with pytest.raises(OptionError, match=cause):
            score_hierarchy(tree, truth, **options)
    with pytest.raises(ImageError, match="shape"):
        score_hierarchy(tree, truth[1:])
    with pytest.raises(StructureError, match="this is a stack"):
        score_hierarchy(stack, truth)
    with pytest.raises(OptionError, match="same scales"):
        HierarchyScores.joined(score_hierarchy(tree, truth, n_regions=[k]) for k in (2, 3))
    by_count = score_hierarchy(tree, truth, n_regions=[3])
    by_altitude = HierarchyScores.joined([score_hierarchy(tree, truth, altitudes=[3])] * 2)
    with pytest.raises(OptionError, match="all by n_regions or all by altitudes"):
        HierarchyScores.joined([by_count, by_altitude])
    with pytest.raises(HierarchyError, match="a subtree does not"):
        score_hierarchy(tree.subtree(15), truth)


@pytest.mark.parametrize("seed", range(4))
def test_matches_are_the_best_of_all_pairs_of_masks(seed):
    picture = noise((13, 11), seed)
    a = saltree.bpt(picture, 15, start="pixels", working_size=9).prune(below=[20])
    b = saltree.bpt(picture, 12, start="pixels", working_size=7).levels([9, 4])
    for h, other in [(a, b), (b, a), (a, random_tree(seed, (13, 11)))]:
        own, theirs = reference.masks(h), reference.masks(other)
        for node, found, iou in zip(sorted(h), *match_regions(h, other), strict=True):
            each = {n: (own[node] & m).sum() / (own[node] | m).sum() for n, m in theirs.items()}
            assert iou == pytest.approx(max(each.values())) == each[found]


def test_a_pyramid_is_not_matched(tree, scene):
    with pytest.raises(StructureError, match="this is a pyramid"):
        match_regions(tree, saltree.pyramid(scene))
