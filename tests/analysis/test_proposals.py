import pickle
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import saltree
from saltree.errors import CueError, OptionError, StructureError
from tests import pictures


def iou(first, second):
    return (first & second).sum() / (first | second).sum()


def scores_of(h, seed):
    random = np.random.default_rng(seed)
    return {node: random.random() * (random.random() > 0.2) for node in h}


@given(pictures.trees(reduced=False), st.integers(0, 1000))
def test_the_order_is_that_of_a_greedy_search_on_masks(h, seed):
    left, masks = scores_of(h, seed), {node: h.mask(node) for node in h}
    for each in saltree.proposals(h, len(h), cue=dict(left)):
        assert each.score == pytest.approx(max(left.values())) == left[each.node]
        assert each.score > 0
        left = {node: left[node] * (1 - iou(masks[node], each.mask) ** 2) for node in h}
    assert not any(left.values())


@given(pictures.trees(adjacency=("all", "leaves")))
def test_each_proposal_is_a_node_of_any_tree(h):
    before = h.copy()
    found = saltree.proposals(h, 5)
    assert 0 < len(found) <= 5
    for each in found:
        np.testing.assert_array_equal(each.mask, h.mask(each.node))
        assert (each.bbox, each.nodes) == (h.nodes[each.node]["bbox"], [each.node])
        assert 0 < each.score <= 1
    assert dict(h.nodes) == dict(before.nodes)


@given(pictures.trees(), st.integers(0, 1000))
def test_without_overlap_they_are_the_best_of_all_disjoint_sets(h, seed):
    scores = scores_of(h, seed)

    def best(node):
        return max(scores[node] ** 2, sum(map(best, h.tree.successors(node))))

    found = saltree.proposals(h, len(h), cue=scores, overlap=False)
    assert np.max(sum(each.mask for each in found)) <= 1
    assert sum(each.score**2 for each in found) == pytest.approx(best(h.root))
    assert [each.score for each in found] == sorted((scores[e.node] for e in found), reverse=True)


@pytest.mark.parametrize("overlap", [True, False])
@pytest.mark.parametrize("build", [saltree.object_tree, saltree.bpt])
def test_the_coins_are_among_the_first_thirty(build, overlap):
    picture, coins = pictures.coins()
    found = saltree.proposals(build(picture), 30, overlap=overlap)
    assert pictures.n_matched(coins, found) == len(coins) == 24


def test_most_of_a_hundred_ellipses_are_among_the_first():
    picture, ellipses = pictures.ellipses()
    found = saltree.proposals(saltree.object_tree(picture), 150)
    assert pictures.n_matched(ellipses, found) >= 90


def test_the_object_comes_first_on_a_ucm_and_in_a_subtree():
    picture, mask = pictures.scene((96, 128))
    assert iou(saltree.proposals(saltree.ucm(picture), 1)[0].mask, mask) > 0.9
    h = saltree.bpt(picture, 40)
    node = saltree.upper_bound(h, mask).node
    assert iou(saltree.proposals(h.subtree(node), 1)[0].mask, mask) > 0.9


def test_the_ranking_does_not_depend_on_the_axes_of_an_embedding(photo):
    h = saltree.object_tree(photo, 60)
    regions, cue = saltree.Regions(h), saltree.cues.ObjectLikeness()
    scores, embedding = saltree.score(h, cue), regions["embedding"]
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(embedding.shape[1],) * 2))[0]
    regions.write("embedding", embedding @ turn + 3)
    np.testing.assert_allclose(saltree.score(h, cue), scores, atol=1e-3)
    assert saltree.proposals(h, 1)[0].node == regions.nodes[scores.argmax()]


def test_masks_are_made_on_request_and_outlast_the_graph():
    h = saltree.bpt(pictures.noise((1000, 1000)), 100, working_size=50)
    saltree.proposals(h, 1)
    tracemalloc.start()
    found = saltree.proposals(h, 100)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2e6  # two masks
    expected = h.mask(found[3].node)
    h.clear()
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(found))[3].mask, expected)


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"n": 0}, OptionError, "n must be"),
        ({"overlap": 0.5}, OptionError, "True or False"),
        ({"cue": -1}, CueError, "node 0 has -1"),
        ({"cue": "lab"}, CueError, "gives vectors"),
    ],
)
def test_bad_options_are_named(options, error, cause):
    with pytest.raises(error, match=cause):
        saltree.proposals(saltree.bpt(pictures.scene()[0], 5), **options)


def test_a_pyramid_is_refused():
    with pytest.raises(StructureError, match="needs a merge tree"):
        saltree.proposals(saltree.pyramid(pictures.scene()[0]))
